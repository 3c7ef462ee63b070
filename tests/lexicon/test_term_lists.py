"""Lists of terms, and how lines with spaces are told from a headword with its neighbours."""

import random

import pytest
from synthetic import QUICK, links

import lexigraft
from lexigraft import LexigraftError, load_lexicon, save_lexicon
from lexigraft.compat import Word2Vec

WORDS = [f"z{a}{b}" for a in "bcdfghjk" for b in "aeiou"]
TERMS = [f"q{word} x{word}" for word in WORDS[:10]]
NEVER_TOGETHER = [f"x{word} q{word}" for word in WORDS[:10]]
BRIEF = QUICK | {"corpus.language": "xx", "trainer.max_epochs": 1}


def sentences():
    choose = random.Random(0)
    return [" ".join([*choose.sample(WORDS, 3), choose.choice(TERMS), *choose.sample(WORDS, 3)]) for _ in range(300)]


@pytest.fixture
def text(write):
    return write("text.txt", "\n".join(sentences()))


def described(path, text):
    return lexigraft.describe_lexicon(path, corpus=text, language="xx")[0]


def test_wordnet_knows_english_terms_without_a_text(write):
    lexicon = load_lexicon(write("terms.txt", "heart attack\nbreast cancer\nfever\n"))
    assert (lexicon.written, links(lexicon)) == (["heart attack", "breast cancer", "fever"], set())


@pytest.mark.parametrize(
    ("lines", "format"), [(TERMS, "terms"), (TERMS[:3] + NEVER_TOGETHER[:7], "terms"), (NEVER_TOGETHER, "lists")]
)
def test_the_text_decides(write, text, lines, format):
    assert described(write("l.txt", "\n".join(lines)), text)["format"] == format


def test_punctuation_between_words_is_no_evidence(write):
    text = write("text.txt", "qa (xa) and qb, xb again\n" * 9)
    assert described(write("l.txt", "qa xa\nqb xb\n"), text)["format"] == "lists"


def test_mixed_evidence_is_refused_with_both_formats(write, text):
    path = write("l.txt", "\n".join(TERMS[:1] + NEVER_TOGETHER[:9]))
    with pytest.raises(LexigraftError, match=r"10%.*::format=terms.*::format=lists"):
        described(path, text)
    assert described(f"{path}::format=terms", text)["terms"] == 10


@pytest.mark.parametrize("first", ["# lexigraft-lexicon 2", "[synonyms]"])
def test_a_version_or_a_section_means_links(write, first):
    assert links(load_lexicon(write("l.txt", f"{first}\nheart attack\n"))) == {"attack~heart"}


def test_no_evidence_means_links(write):
    assert links(load_lexicon(write("l.txt", "qa xa\n"))) == {"qa~xa"}


@pytest.mark.parametrize("content", ["fever\ngout\n", "term,synonyms\nfever,\ngout,\n", "Term\nfever\ngout\n"])
def test_terms_with_no_links_are_kept_and_saved(write, tmp_path, content):
    save_lexicon(load_lexicon(write("l.csv", content)), tmp_path / "saved.txt")
    assert load_lexicon(tmp_path / "saved.txt").written == ["fever", "gout"]


@pytest.mark.parametrize("read_once", [False, True])
def test_listed_terms_get_vectors(write, text, tmp_path, read_once):
    options = BRIEF | {"data.lexicon": write("l.txt", "\n".join(TERMS))}
    vectors = lexigraft.train(iter(sentences()) if read_once else text, tmp_path / "run", options=options)
    assert {term.replace(" ", "_") for term in TERMS} <= set(vectors.words)


def test_prepare_joins_them_in_text_that_can_be_read_once(write, tmp_path):
    corpus = lexigraft.prepare(iter(sentences()), tmp_path / "c", lexicon=write("l.txt", "\n".join(TERMS)), subset=0.5)
    assert len(corpus.terms) == len(TERMS)
    assert len(corpus) == len(lexigraft.prepare(sentences(), subset=0.5))


def test_a_run_goes_on_reading_its_list_as_terms(write, text, tmp_path):
    path = write("l.txt", "\n".join(TERMS))
    lexigraft.train(text, tmp_path / "run", options=BRIEF | {"data.lexicon": path, "data.join_terms": False})
    # These vectors alone give no evidence, and the lines would be links.
    with pytest.raises(LexigraftError, match="only lists terms"):
        lexigraft.specialize(tmp_path / "run", lexicon=path)


def test_listed_terms_get_suggestions(write, text, tmp_path):
    path = write("l.txt", "\n".join(TERMS))
    lexigraft.train(text, tmp_path / "run", options=BRIEF | {"data.lexicon": path})
    assert {each["term"] for each in lexigraft.suggest(tmp_path / "run", lexicon=path)} == set(TERMS)


def test_a_gensim_model_consults_its_sentences(write):
    with pytest.raises(LexigraftError, match="only lists terms"):
        Word2Vec([each.split() for each in sentences()], lexicon=write("l.txt", "\n".join(TERMS)))
