"""What a run's report says, and that its command repeats the run."""

import re
import shlex
import shutil

import numpy as np
import pytest
from scipy.stats import spearmanr
from selectolax.lexbor import LexborHTMLParser
from synthetic import QUICK, TOPICS, topic_sentences

import lexigraft
from lexigraft.cli.main import main
from lexigraft.report.neighbours import probe_words
from lexigraft.text.vocabulary import Vocabulary

GRAFTED = QUICK | {"graft": True, "graft.wordnet": "never", "model.threads": 1}


def page_of(run):
    return LexborHTMLParser((run / "report.html").read_text("utf-8"))


def texts(node, selector):
    return [each.text(separator=" ", strip=True) for each in node.css(selector)]


@pytest.fixture(scope="module")
def harmed(corpus, benchmark_file, tmp_path_factory):
    """A run whose lexicon links words of different topics, which the benchmark scores as unlike."""
    folder = tmp_path_factory.mktemp("harmed")
    (folder / "wrong.txt").write_text("".join(f"{a} {b}\n" for t in (1, 3) for a, b in zip(TOPICS[t], TOPICS[t - 1])))
    scored = {"evaluation.tasks": ["similarity"], "evaluation.similarity": benchmark_file}
    lexigraft.train(corpus, folder / "run", options=GRAFTED | scored | {"data.lexicon": folder / "wrong.txt"})
    return folder / "run"


def test_a_score_that_really_fell_is_in_the_verdict(harmed, benchmark_file):
    run = lexigraft.Run(harmed)
    pairs = [line.split("\t") for line in benchmark_file.read_text().splitlines()]
    before, after = (
        spearmanr([vectors.similarity(a, b) for a, b, _ in pairs], [int(score) for _, _, score in pairs])[0]
        for vectors in (run.text_vectors, run.vectors)
    )
    assert after < before - 0.2
    page = page_of(harmed)
    (verdict,) = texts(page, "h1 + .verdict")
    assert "The finished vectors are worse than those from the text alone on some scores." in texts(
        page, "strong.worse"
    )
    assert f"word similarity (topics) by {before - after:.3f}" in verdict
    assert "wrong.txt moved 120 words, and that did harm." in texts(page, "strong.worse")
    assert "No score clearly fell" not in verdict
    assert f"{after:.3f} worse" in texts(page, "main > table .worse")


def test_every_difference_names_what_it_is_compared_with(harmed):
    signed = [cell for cell in page_of(harmed).css("td") if re.search(r"[-+]\d\.\d{3} ", cell.text())]
    assert signed
    for cell in signed:
        beside = [each.attributes["data-heading"] for each in cell.parent.css("td")]
        assert "against text alone" in cell.text() or "same run without it" in beside


def test_the_report_has_a_methods_paragraph(harmed, corpus):
    (methods,) = (each for each in texts(page_of(harmed), "p") if "References:" in each)
    assert f"of {corpus.word_count:,} words" in methods
    assert f"lexigraft {lexigraft.__version__}" in methods


@pytest.mark.parametrize("is_from_memory", [False, True])
def test_the_printed_command_repeats_the_run(is_from_memory, write, glossary, tmp_path, monkeypatch):
    sentences = topic_sentences(300)
    text = write("private/my texts/it's here.txt", "".join(" ".join(each) + "\n" for each in sentences))
    links = glossary.read_text().splitlines(keepends=True)
    lexicons = [str(write(f"private/{name}/terms.txt", "".join(links[at::2]))) for at, name in enumerate("ab")]
    options = GRAFTED | {"data.lexicon": lexicons[: 1 if is_from_memory else 2], "data.window": 3}
    monkeypatch.setenv("PL_GLOBAL_SEED", "7")  # As after Lightning's seed_everything, which no command records.
    first = lexigraft.train(
        sentences if is_from_memory else text, tmp_path / "run", options=options, deterministic=True
    )
    monkeypatch.delenv("PL_GLOBAL_SEED")
    printed = page_of(tmp_path / "run").css_first("pre").text()
    assert "private" not in printed

    for each in (text, tmp_path / "private/a/terms.txt", tmp_path / "private/a", tmp_path / "private/b"):
        (shutil.copytree if each.is_dir() else shutil.copy)(each, tmp_path / each.name)
    shutil.rmtree(tmp_path / "private")
    monkeypatch.chdir(tmp_path)
    if is_from_memory:
        exec(printed, {"lexigraft": lexigraft, "corpus": sentences})
    else:
        assert main(shlex.split(printed)[1:]) == 0
    again = lexigraft.Run("run-again").vectors
    assert again.words == first.words
    np.testing.assert_array_equal(again.matrix, first.matrix)


def test_the_terms_shown_are_the_fields_own_words():
    counts = {
        "the": 60_000,
        "people": 100,
        "u.s.": 900,
        "°": 800,
        "£": 700,
        "enzymes": 600,
        "enzyme": 500,
        "kinase": 90,
    }
    assert probe_words(Vocabulary(counts, np.array([*counts.values()]))) == ["enzymes", "kinase", "people"]
