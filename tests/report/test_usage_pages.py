"""The pages of `usage`, `compare` and `score`, in a real browser."""

import shlex
import shutil
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest
from matplotlib.image import imread
from synthetic import QUICK, TOPICS

import lexigraft
from lexigraft.cli.main import main

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")
pytestmark = pytest.mark.skipif(not CHROMIUM, reason="Chromium is not installed")

BROKEN_NUMBERS = """() => {
    const broken = [], texts = document.createTreeWalker(document.querySelector("table"), NodeFilter.SHOW_TEXT);
    while (texts.nextNode()) {
        for (const number of texts.currentNode.data.matchAll(/[<-]?\\d[\\d.,]*\\d/g)) {
            const range = new Range();
            range.setStart(texts.currentNode, number.index);
            range.setEnd(texts.currentNode, number.index + number[0].length);
            if (new Set([...range.getClientRects()].map((box) => box.top)).size > 1) broken.push(number[0]);
        }
    }
    return broken;
}"""
# Texts that reach beyond the screen, or beyond the drawing that they are in.
CUT_OFF = """() => {
    const cut = [], texts = document.createTreeWalker(document.querySelector("main"), NodeFilter.SHOW_TEXT);
    while (texts.nextNode()) {
        const range = new Range(), drawing = texts.currentNode.parentElement.closest("svg")?.getBoundingClientRect();
        range.selectNodeContents(texts.currentNode);
        const box = range.getBoundingClientRect(), room = drawing ?? { left: 0, right: innerWidth };
        if (box.width && (box.left < room.left - 2 || box.right > room.right + 2)) cut.push(texts.currentNode.data);
    }
    return cut;
}"""
MARKUP = "<b id=mine>$x$&amp;</b>"
LONG = "Arbeitsgemeinschaftsvorsitzendenstellvertreterkonferenz"


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """Holds the runs and their pages. `mouse` changes its topic in 1990."""
    folder, generator = tmp_path_factory.mktemp("pages"), np.random.default_rng(0)

    def speech(year):
        lines = [generator.choice(TOPICS[topic], 12).tolist() for topic in (int(year >= 1990), 0, 1, 2, 3)]
        lines[0].insert(6, "mouse")
        return "\n".join(map(" ".join, lines))

    table = pd.DataFrame({"year": year, "text": speech(year)} for year in np.repeat(range(1970, 2010), 3))
    for name, part in {"my run": table, "early": table[table.year < 1990], "late": table[table.year >= 1990]}.items():
        part.to_csv(folder / f"{name}.csv", index=False)
        lexigraft.train(folder / f"{name}.csv", folder / name, options=QUICK | {"trainer.max_epochs": 3})
    asked = {"by": "year", "periods": 3, "where": "year>1970", "topn": 2}
    lexigraft.usage(folder / "my run", **asked, report=folder / "usage.html")
    lexigraft.compare(folder / "early", folder / "late", topn=5, report=folder / "compare.html")
    return folder


@pytest.fixture(scope="module")
def visit():
    from playwright.sync_api import sync_playwright

    faults = []

    def visit(path, word="", width=390, **options):
        page = browser.new_page(viewport={"width": width, "height": 700}, offline=True, **options)
        for event in ("pageerror", "dialog", "requestfailed", "console"):
            page.on(event, lambda fault: faults.append(fault))
        page.goto(path.as_uri())
        if word:
            page.fill("#query", word)
            page.keyboard.press("Enter")
        return page

    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=CHROMIUM)
        yield visit
    assert not faults


@pytest.fixture(scope="module")
def last(folder):
    """The record of the last word of the ranking."""
    word = [each for each in lexigraft.usage(folder / "my run", by="year", periods=3, where="year>1970") if each["p"]][
        -1
    ]
    return lexigraft.usage(folder / "my run", by="year", periods=3, where="year>1970", words=word["word"])[0]


def saved(page, figure, format, folder):
    with page.expect_download() as download:
        figure.get_by_role("button", name=f"Save as {format}").click()
    download.value.save_as(path := folder / download.value.suggested_filename)
    return path


@pytest.mark.parametrize(("name", "place"), [("usage", ".savable"), ("usage", "#found"), ("compare", ".savable")])
def test_a_figure_is_saved_black_on_white_from_a_dark_page(visit, folder, tmp_path, name, place):
    page = visit(folder / f"{name}.html", "mouse", color_scheme="dark")
    figure = page.locator(f"{place} figure").first
    svg = ElementTree.parse(saved(page, figure, "SVG", tmp_path))
    assert "mouse" in [each.text.partition(" (q")[0] for each in svg.iter("{http://www.w3.org/2000/svg}text")]
    pixels = imread(saved(page, figure, "PNG", tmp_path))
    assert pixels.shape[1] == 1800
    assert (pixels == 1).all(axis=2).mean() > 0.8
    assert (pixels[..., :3] == 0).all(axis=2).mean() > 0.005
    assert (pixels[..., 2] - pixels[..., 0] > 0.5).mean() > 0.0005


def test_any_word_has_its_trend_with_intervals(visit, folder, last):
    page = visit(folder / "usage.html", last["word"].upper())
    assert page.locator("#found figure svg").is_visible()
    assert "{value:z.3f} [{low:z.3f}, {high:z.3f}]".format(**last["groups"][2]["from_first"]) in page.inner_text(
        "#found"
    )


@pytest.mark.parametrize("name", ["usage", "compare"])
def test_the_box_is_on_a_phones_first_screen(visit, folder, name):
    assert visit(folder / f"{name}.html").locator("#query").bounding_box()["y"] < 500


def test_the_advised_command_gives_the_same_test_with_passages(visit, folder, last, monkeypatch):
    page = visit(folder / "usage.html", last["word"])
    monkeypatch.chdir(folder)
    assert main(shlex.split(page.inner_text("#found code"))[1:]) == 0
    advised = visit(folder / f"usage-{last['word']}.html", last["word"])
    assert advised.locator("#found blockquote").count() == 9
    assert advised.inner_text("#found p").partition(", q")[0] == page.inner_text("#found p").partition(", q")[0]


def test_named_words_all_get_a_figure_on_one_scale(visit, folder):
    words = ["mouse", *TOPICS[3][:13]]
    lexigraft.usage(folder / "my run", by="year", periods=2, words=words, report=folder / "named.html")
    figures = visit(folder / "named.html").locator(".savable figure")
    assert figures.locator("figcaption").all_text_contents() == words
    assert len({tuple(each.locator("[id^=ytick] text").all_text_contents()) for each in figures.all()}) == 1


def test_a_comparison_finds_a_word_beyond_its_table(visit, folder):
    ranked = lexigraft.compare(folder / "early", folder / "late", topn=0)
    page = visit(folder / "compare.html", ranked[20]["word"])
    assert f"number 21 of {len(ranked)}" in page.inner_text("#found")
    assert ", ".join(ranked[20]["second"]) in page.inner_text("#found")
    key = page.get_by_text(f"The table has 5 of the {len(ranked)} words")
    assert key.bounding_box()["y"] < page.locator("table").bounding_box()["y"]


@pytest.mark.parametrize("name", ["usage", "compare"])
def test_no_number_breaks_in_print(visit, folder, name):
    page = visit(folder / f"{name}.html", width=600)
    page.emulate_media(media="print")
    assert "<0.0001" in page.inner_text("table")
    assert page.evaluate(BROKEN_NUMBERS) == []
    assert page.get_by_text("Save as SVG").first.is_hidden()


@pytest.fixture(scope="module")
def named(folder):
    """Holds pages whose column, groups, ids, runs and concepts are named with markup and with one long word."""
    table, pages = pd.read_csv(folder / "my run.csv"), folder / "named"
    pages.mkdir()
    table[MARKUP] = np.where(table.year < 1990, MARKUP, LONG)
    table = table.assign(id=[f"{MARKUP}{LONG}{n}" for n in range(len(table))]).drop(columns="year")
    asked = {"corpus": table, "by": MARKUP, "passages": True}
    lexigraft.usage(folder / "my run", words=["mouse", LONG], report=pages / "usage.html", **asked)
    concepts = {MARKUP: TOPICS[0][:3], LONG: [*TOPICS[1][:3], LONG]}
    lexigraft.score(folder / "my run", concepts, report=pages / "score.html", **asked)
    runs = [
        shutil.copytree(folder / old, folder / new) for old, new in (("early", "<b id=mine>$x$&amp;"), ("late", LONG))
    ]
    lexigraft.compare(*runs, topn=5, report=pages / "compare.html")
    return pages


@pytest.mark.parametrize("name", ["usage", "compare", "score"])
def test_nothing_is_cut_off_on_a_phone(visit, named, name):
    page = visit(named / f"{name}.html", "" if name == "score" else "mouse")
    page.evaluate("document.querySelectorAll('details').forEach((each) => (each.open = true))")
    assert page.evaluate("document.documentElement.scrollWidth") <= 390
    assert page.evaluate(CUT_OFF) == []


@pytest.mark.parametrize("name", ["usage", "compare", "score"])
def test_users_names_stay_text(visit, named, name):
    page = visit(named / f"{name}.html", "" if name == "score" else "mouse")
    assert page.locator("#mine").count() == 0
    assert "<b id=mine>$x$&amp;" in page.inner_text("main")


@pytest.mark.parametrize("name", ["usage", "compare"])
def test_a_misspelt_word_is_offered_its_spelling(visit, folder, name):
    assert "Did you mean: mouse" in visit(folder / f"{name}.html", "muose").inner_text("#found")
