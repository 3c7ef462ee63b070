"""The page, in a real browser."""

import shutil

import pytest
from synthetic import TOPICS, random_vectors

import lexigraft

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")
MARKUP = "</script><img_src=x_onerror=alert(1)>"
pytestmark = pytest.mark.skipif(not CHROMIUM, reason="Chromium is not installed")


@pytest.fixture(scope="module")
def visit():
    from playwright.sync_api import sync_playwright

    faults = []

    def visit(path, width=1200):
        page = browser.new_page(viewport={"width": width, "height": 700}, offline=True)
        for event in ("pageerror", "dialog", "requestfailed", "console"):
            page.on(event, lambda fault: faults.append(fault))
        page.goto(path.as_uri())
        return page

    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=CHROMIUM)
        yield visit
    assert not faults


def search(page, text):
    page.fill("#query", text)
    page.keyboard.press("Enter")


def listed(page, place):
    return page.locator(f"{place} .word").all_text_contents()


def test_searching_following_analogies_and_markup(visit, tmp_path):
    vectors = random_vectors([MARKUP, "heart_attack", *(f"w{n}" for n in range(60))], 16)
    page = visit(lexigraft.explore(vectors, tmp_path / "map.html"), width=360)
    search(page, "Heart Attack")
    nearest = [word for word, _ in vectors.most_similar("heart_attack")]
    assert listed(page, "#columns") == [word.replace("_", " ") for word in nearest]
    page.locator("#columns .word").first.focus()
    page.keyboard.press("Enter")
    assert page.text_content("#word") == nearest[0].replace("_", " ")
    page.go_back()
    page.get_by_role("heading", name="heart attack").wait_for()

    search(page, MARKUP)
    assert page.text_content("#word") == MARKUP.replace("_", " ") and not page.locator("img").count()
    assert page.evaluate("document.documentElement.scrollWidth") <= 360
    search(page, "<b>absent</b>")
    assert "<b>absent</b>” is not among" in page.text_content("#status")

    for box, word in zip("abc", ("w1", "w2", "w3")):
        page.fill(f"#{box}", word)
    page.keyboard.press("Enter")
    assert listed(page, "#answers")[0] == vectors.most_similar(positive=["w2", "w3"], negative=["w1"])[0][0]


def test_a_run_shows_both_sides_and_the_map_moves_by_keyboard(visit, corpus, glossary, tmp_path):
    options = {"model.dim": 20, "data.sample": 0, "trainer.max_epochs": 2, "evaluation.tasks": []}
    lexigraft.train(corpus, tmp_path / "run", options=options | {"data.lexicon": glossary})
    page = visit(lexigraft.explore(tmp_path / "run", tmp_path / "map.html"))
    search(page, "zbak")
    assert page.locator("h3").all_text_contents() == ["final", "text alone"]
    assert listed(page, "li:has(.mark)") == ["zcak"] and set(listed(page, "section:last-child")) <= set(TOPICS[0])
    before = page.evaluate("[wordMap.x, wordMap.zoom]")
    for key in ("ArrowRight", "+"):
        page.press("#map", key)
    after = page.evaluate("[wordMap.x, wordMap.zoom]")
    assert after[0] > before[0] and after[1] > before[1]
