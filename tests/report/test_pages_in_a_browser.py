"""The pages, in a real browser."""

import json
import shutil

import pytest
from synthetic import QUICK, TOPICS, random_vectors

import lexigraft
from lexigraft.runs.recipe import load_recipe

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
    assert page.locator("h3").all_text_contents() == ["Before", "After"]
    assert listed(page, "li:has(.mark:text('synonym'))") == ["zcak"]
    assert set(listed(page, "#columns section:first-child")) <= set(TOPICS[0])
    before = page.evaluate("[wordMap.x, wordMap.zoom]")
    for key in ("ArrowRight", "+"):
        page.press("#map", key)
    after = page.evaluate("[wordMap.x, wordMap.zoom]")
    assert after[0] > before[0] and after[1] > before[1]


WORDS = ["diabetes", "graves'_disease", "sjogren's_syndrome", "__init__", "糖尿病", *(f"w{n}" for n in range(300))]


@pytest.fixture(scope="module")
def cropped(tmp_path_factory):
    vectors = random_vectors(WORDS, 16)
    return vectors, lexigraft.explore(vectors, tmp_path_factory.mktemp("page") / "map.html", limit=20)


def test_lists_are_those_of_neighbors_beyond_the_limit_and_the_map_labels_them(visit, cropped):
    vectors, page = cropped[0], visit(cropped[1], width=390)
    for word, found in lexigraft.neighbors(vectors, WORDS[:8]).items():
        search(page, word)
        assert page.evaluate("wordMap.marked.slice(1).map((row) => words[row])") == list(dict(found))
        assert [each.replace(" ", "_") for each in listed(page, "#columns")] == list(dict(found))
        assert page.evaluate("(wordMap.draw(), wordMap.marked.every((r) => wordMap.labels.some((l) => l.row === r)))")
    assert page.locator("#columns li").first.bounding_box()["y"] < 700


@pytest.mark.parametrize(
    ("typed", "shown"),
    [
        ("diabetes.", "diabetes"),
        ("Graves’ disease", "graves' disease"),
        ("Sjögren's syndrome", "sjogren's syndrome"),
        ("__init__", "__init__"),
        ("w299", "w299"),
    ],
)
def test_a_word_is_found_as_people_type_it(visit, cropped, typed, shown):
    search(page := visit(cropped[1]), typed)
    assert page.text_content("#word") == shown
    assert ("--limit" in page.text_content("#status")) == (typed == "w299")


def test_a_slip_gets_offers_and_the_address_keeps_what_is_shown(visit, cropped):
    search(page := visit(cropped[1]), "diabetis")
    assert listed(page, "#forms") == ["diabetes"]
    for box, word in zip("abc", ("w1", "w2", "w3")):
        page.fill(f"#{box}", word)
    page.keyboard.press("Enter")
    shown = page.inner_text("main")
    assert "approximate" in shown
    page.reload()
    assert page.inner_text("main") == shown
    page.goto(cropped[1].as_uri() + "#100%")
    page.get_by_text("“100%” is not among").wait_for()
    page.fill("#query", "dia")
    page.keyboard.press("ArrowDown")
    assert page.evaluate("document.activeElement.textContent") == "diabetes"


@pytest.fixture(scope="module")
def reports(tmp_path_factory, benchmark_file, glossary, text_file):
    folder, lines = tmp_path_factory.mktemp("pages"), text_file.read_text().splitlines()
    table = folder / "texts.csv"
    table.write_text("half,text\n" + "".join(f"<img {n % 2}>,{line}\n" for n, line in enumerate(lines)))
    scored = {"evaluation.tasks": ["similarity"], "evaluation.similarity": str(benchmark_file)}
    run = folder / "<img src=x> a run with a long name"
    lexigraft.train(table, run, options=QUICK | scored | {"graft": True, "data.lexicon": glossary})
    lexigraft.evaluate(
        [run, random_vectors(TOPICS[0] + TOPICS[1])], similarity=benchmark_file, report=folder / "e.html"
    )
    lexigraft.compare(run, run, report=folder / "c.html")
    lexigraft.usage(run, by="half", words=TOPICS[0][:2], report=folder / "u.html", passages=True)
    entry = {
        "name": "<img>",
        "recipe": "default",
        "options": QUICK | {"model.dim": 100},
        "grid": {"data.window": [2, 3]},
    }
    plan = {"evaluation": {"tasks": ["similarity"], "similarity": str(benchmark_file)}, "runs": [entry]}
    (folder / "s.yaml").write_text(json.dumps(plan))
    study = lexigraft.study(folder / "s.yaml", table, folder / "study", options={"model.dim": 12})
    names = {"evaluate": "e.html", "compare": "c.html", "usage": "u.html"}
    return {"run": run / "report.html", "study": study / "report.html"} | {k: folder / v for k, v in names.items()}


CUT = """() => {
    document.querySelectorAll("details").forEach((each) => (each.open = true));
    const width = document.documentElement.clientWidth;
    const outside = (inner, outer) => inner.left < outer.left - 1 || inner.right > outer.right + 1;
    const cells = [...document.querySelectorAll("td, th, dd, dt, p, h1, figure")].filter(
        (each) => outside(each.getBoundingClientRect(), { left: 0, right: width })
            || each.scrollWidth > each.clientWidth + 1);
    const labels = [...document.querySelectorAll("svg text")].filter((each) => {
        const box = each.getBoundingClientRect();
        return outside(box, each.closest("svg").getBoundingClientRect()) || box.height < 9;
    });
    return [...cells, ...labels].map((each) => each.textContent);
}"""


@pytest.mark.parametrize("name", ["run", "study", "evaluate", "compare", "usage"])
@pytest.mark.parametrize(("media", "width"), [("screen", 390), ("print", 700)])
def test_nothing_is_cut_and_no_name_is_markup(visit, reports, name, media, width):
    page = visit(reports[name], width)
    page.emulate_media(media=media)
    assert page.evaluate(CUT) == []
    assert "<img" in page.inner_text("main")
    assert page.locator("img").count() == 0


def test_a_study_states_its_runs_own_settings(visit, reports):
    page = visit(reports["study"])
    stated = list(zip(page.locator("dt").all_text_contents(), page.locator("dd").all_text_contents()))
    for config in reports["study"].parent.glob("runs/**/config.yaml"):
        recipe = load_recipe(config)
        assert {("model.dim", str(recipe.model.dim)), ("data.window", str(recipe.data.window))} <= set(stated)
    assert [value for name, value in stated if name == "model.dim"] == ["12"]
    assert "covers 40 of 40" in page.inner_text("main")


def test_a_runs_first_screen_has_the_verdict_and_then_the_users_terms(visit, reports):
    page = visit(reports["run"], 390)
    first = " ".join(each.inner_text() for each in page.locator("main > p").all() if each.bounding_box()["y"] < 700)
    for said in ("was trained for 2 epochs on texts.csv", "glossary.txt", "No score fell"):
        assert said in first
    assert "settle" in page.locator("main").inner_text().partition("Your terms")[0]
    assert set(page.locator("table").first.locator("tbody th").all_inner_texts()) <= set(TOPICS[0] + TOPICS[1])


def test_an_evaluation_says_that_it_was_cropped(visit, reports):
    assert "cropped to the 60 words" in visit(reports["evaluate"]).inner_text("main")
