"""The explorer and the reports of a run, an evaluation and a study, in a real browser."""

import json
import shutil

import pytest
from synthetic import QUICK, TOPICS, random_vectors

import lexigraft
from lexigraft.report import html
from lexigraft.runs.recipe import load_recipe

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")
MARKUP = "</script><img_src=x_onerror=alert(1)>"
pytestmark = pytest.mark.skipif(not CHROMIUM, reason="Chromium is not installed")


@pytest.fixture(scope="module")
def visit():
    from playwright.sync_api import sync_playwright

    faults = []

    def visit(path, width=1200, touch=False):
        for context in browser.contexts:
            context.close()
        size = {"width": width, "height": 700}
        page = browser.new_page(viewport=size, offline=True, has_touch=touch, is_mobile=touch)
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
    assert page.text_content("#word") == MARKUP.replace("_", " ")
    assert not page.locator("img").count()
    assert page.evaluate("document.documentElement.scrollWidth") <= 360
    search(page, "<b>absent</b>")
    assert "<b>absent</b>” is not among" in page.text_content("#status")

    ask_analogy(page, "w1", "w2", "w3")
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
    assert after[0] > before[0]
    assert after[1] > before[1]


WORDS = ["diabetes", "graves'_disease", "sjogren's_syndrome", "__init__", "糖尿病", "proteins", "1999", "type"]
WORDS += ["type_2_diabetes_mellitus", "type_1_diabetes", "hydroxychloroquine", *(f"w{n}" for n in range(300))]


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
        ("protein S", "proteins"),
        ("19.99", "1999"),
        ("Type 2 Diabetes", "type 2 diabetes mellitus"),
    ],
)
def test_a_word_is_found_as_people_type_it_and_the_page_says_how(visit, cropped, typed, shown):
    search(page := visit(cropped[1]), typed)
    assert page.text_content("#word") == shown
    assert (f"read as “{shown}”" in page.text_content("#status")) == (typed != shown)
    ask_analogy(page, "w1", typed, "w2")
    assert (f"read as “{shown}”" in page.text_content("#answers")) == (typed != shown)


def ask_analogy(page, *words):
    for box, word in zip("abc", words):
        page.fill(f"#{box}", word)
    page.keyboard.press("Enter")


def test_a_word_beyond_the_limit_has_a_short_list(visit, cropped):
    vectors, page = cropped[0], visit(cropped[1])
    search(page, "w299")
    expected = sorted(WORDS[:20], key=lambda word: -vectors.similarity("w299", word))[:5]
    assert [each.replace(" ", "_") for each in listed(page, "#columns")] == expected


def test_a_typo_in_an_analogy_gets_offers_and_no_box_is_emptied(visit, cropped):
    ask_analogy(page := visit(cropped[1]), "w1", "diabetis", "w2")
    assert "“diabetis” is not among" in page.text_content("#answers")
    page.locator("#answers .word").first.click()
    assert "w1 is to diabetes as w2 is to" in page.text_content("#answers")
    page.fill("#a", "half typ")
    search(page, "proteins")
    assert [page.input_value(f"#{box}") for box in "abc"] == ["half typ", "diabetes", "w2"]


def test_zooming_keeps_the_word_on_the_map(visit, cropped):
    page = visit(cropped[1])
    for word in WORDS[:4]:
        search(page, word)
        page.evaluate("for (let step = 0; step < 6; step++) byId('in').click()")
        assert page.evaluate("(wordMap.draw(), words[wordMap.labels[0].row])") == word


LABEL = """(place) => {
    wordMap.canvas.scrollIntoView();
    wordMap.draw();
    const { row, left, top, width } = wordMap.labels[place], canvas = wordMap.canvas.getBoundingClientRect();
    return [label(row), canvas.left + left + width / 2, canvas.top + top + LINE / 2];
}"""


def test_a_tap_on_a_phone_chooses_that_word_and_adds_one_step_to_the_history(visit, cropped):
    search(page := visit(cropped[1], width=390, touch=True), "diabetes")
    start, tapped = page.evaluate("history.length"), ["diabetes"]
    for place in range(1, 13):
        word, x, y = page.evaluate(LABEL, place)
        page.touchscreen.tap(x, y)
        tapped.append(word)
        page.wait_for_function(f"() => history.length >= {start + place}")
        assert page.text_content("#word") == word
        assert page.evaluate("history.length") == start + place
    for word in tapped[-2:-5:-1]:
        page.go_back()
        page.get_by_role("heading", name=word, exact=True).wait_for()


def swipe(page, fingers, down):
    """Drag fingers over the middle of the map, and return how far the page and the map moved."""
    state, device = "[scrollY, wordMap.y]", page.context.new_cdp_session(page)
    page.evaluate("wordMap.canvas.scrollIntoView()")
    before = page.evaluate(state)
    for step in range(9):
        points = [{"x": 150 + 80 * finger, "y": 350 + down * step / 8, "id": finger} for finger in range(fingers)]
        device.send("Input.dispatchTouchEvent", {"type": "touchMove" if step else "touchStart", "touchPoints": points})
    device.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})
    return [abs(now - then) for now, then in zip(page.evaluate(state), before)]


@pytest.mark.parametrize(("fingers", "moved"), [(1, [True, False]), (2, [False, True])])
def test_one_finger_scrolls_the_page_and_two_move_the_map(visit, cropped, fingers, moved):
    search(page := visit(cropped[1], width=390, touch=True), "diabetes")
    scrolled, panned = swipe(page, fingers, 200)
    assert [scrolled > 50, panned > 0.1] == moved
    assert page.text_content("#word") == "diabetes"


BROKEN = """() => {
    const broken = [], texts = document.createTreeWalker(document.querySelector("main"), NodeFilter.SHOW_TEXT);
    while (texts.nextNode()) {
        for (const { 0: word, index } of texts.currentNode.data.matchAll(/(?<!\\S)[<+-]?[\\w.,]{2,30}(?!\\S)/g)) {
            const range = new Range();
            range.setStart(texts.currentNode, index);
            range.setEnd(texts.currentNode, index + word.length);
            if (new Set([...range.getClientRects()].map((box) => box.top)).size > 1) broken.push(word);
        }
    }
    return broken;
}"""


def test_on_a_phone_words_are_whole_in_the_lists_and_the_boxes(visit, cropped):
    vectors, page = cropped[0], visit(cropped[1], width=390, touch=True)
    search(page, vectors.most_similar("hydroxychloroquine")[0][0])
    ask_analogy(page, "w1", "hydroxychloroquine", "w2")
    assert page.evaluate(BROKEN) == []
    assert page.evaluate("byId('b').scrollWidth <= byId('b').clientWidth")


@pytest.mark.parametrize(("media", "width"), [("screen", 390), ("screen", 730), ("print", 680)])
@pytest.mark.parametrize("columns", [3, 6, 9])
def test_no_table_breaks_a_word_or_a_number(visit, tmp_path, media, width, columns):
    cells = ["electroencephalography " * 9, "<0.001", html.Cell("1,234,567", "[-0.123, +0.456]"), "x" * 90] * 3
    html.write_page(tmp_path / "t.html", "t", [html.table(["neighbours"] * columns, [cells[:columns]])])
    page = visit(tmp_path / "t.html", width)
    page.emulate_media(media=media)
    assert page.evaluate(BROKEN) == []
    assert page.evaluate("document.documentElement.scrollWidth") <= width


def test_a_slip_gets_offers_and_the_address_keeps_what_is_shown(visit, cropped):
    search(page := visit(cropped[1]), "diabetis")
    assert listed(page, "#status") == ["diabetes"]
    ask_analogy(page, "w1", "w2", "w3")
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
    folder = tmp_path_factory.mktemp("pages")
    scored = {"evaluation.tasks": ["similarity"], "evaluation.similarity": str(benchmark_file)}
    run = folder / "<img src=x> a run with a long name"
    lexigraft.train(text_file, run, options=QUICK | scored | {"graft": True, "data.lexicon": glossary})
    lexigraft.evaluate(
        [run, random_vectors(TOPICS[0] + TOPICS[1])], similarity=benchmark_file, report=folder / "e.html"
    )
    entry = {
        "name": "<img>",
        "recipe": "default",
        "options": QUICK | {"model.dim": 100},
        "grid": {"data.window": [2, 3]},
    }
    plan = {"evaluation": {"tasks": ["similarity"], "similarity": str(benchmark_file)}, "runs": [entry]}
    (folder / "s.yaml").write_text(json.dumps(plan))
    study = lexigraft.study(folder / "s.yaml", text_file, folder / "study", options={"model.dim": 12})
    return {"run": run / "report.html", "study": study / "report.html", "evaluate": folder / "e.html"}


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


@pytest.mark.parametrize("name", ["run", "study", "evaluate"])
@pytest.mark.parametrize(("media", "width"), [("screen", 390), ("print", 700)])
def test_nothing_is_cut_and_no_name_is_markup(visit, reports, name, media, width):
    page = visit(reports[name], width)
    page.emulate_media(media=media)
    assert page.evaluate(CUT) == []
    assert page.evaluate(BROKEN) == []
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


def test_a_runs_first_screen_has_the_verdict_in_plain_words(visit, reports):
    verdict = visit(reports["run"], 390).locator("h1 + .verdict")
    assert verdict.locator("strong").last.bounding_box()["y"] < 700
    assert verdict.locator("strong").first.inner_text().startswith("glossary.txt moved 20 words")
    assert [word for word in ("steps", "graft", "3CosMul", "[") if word in verdict.inner_text()] == []


def test_an_evaluation_says_that_it_was_cropped(visit, reports):
    assert "cropped to the 60 words" in visit(reports["evaluate"]).inner_text("main")
