"""One word that is typed with different code points for the same mark has one key."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

import lexigraft
from lexigraft.text.stored_tokenizers import SecondTokenizer
from lexigraft.text.tokenizer import Tokenizer

SAME = [
    ("uk", "м'ясо м’ясо мʼясо м`ясо"),
    ("uz", "o'zbek oʻzbek o‘zbek o’zbek"),
    ("en", "O'Brien O´Brien O`Brien OʼBrien"),
    ("en", "IL-6 IL‐6 IL‑6 IL−6 IL–6 ＩＬ－６"),
    ("en", "μg µg"),
    ("en", "finding ﬁnding"),
    ("ro", "știință ştiinţă"),
    ("fa", "کیک كيك کـیک"),
    ("he", 'צה״ל צה"ל'),
    ("nl", "ijs ĳs"),
]


@pytest.mark.parametrize(("language", "spellings"), SAME)
def test_a_corpus_has_one_key_which_every_spelling_finds(language, spellings):
    corpus = lexigraft.prepare([spellings], language=language, min_count=1)
    assert len(corpus.words) == 1
    assert {corpus.vocabulary.find(word) for word in spellings.split()} == {0}


def test_a_lexicon_has_one_term(write):
    lexicon = lexigraft.load_lexicon(write("g.csv", "term,synonym\noʻzbek,a\no'zbek,b\n"))
    assert lexicon.synonyms("o‘zbek") == ["a", "b"]


def test_quotes_ranges_and_other_languages_letters_stay():
    assert Tokenizer().words("‘quoted’ `code` London–Paris ʻāina") == ["quoted", "code", "london", "paris", "ʻāina"]
    assert Tokenizer("tr").words("şey") == ["şey"]


def test_stored_vectors_keep_their_rules():
    assert SecondTokenizer("uk").words("мʼясо µg") == ["мʼясо", "µg"]


@given(st.text("aИש6'’ʼʻ`´-–−µﬁşيـ\"ｶﾞ ", max_size=12), st.sampled_from(["en", "ro", "fa"]))
def test_a_key_is_read_as_itself(text, language):
    tokenizer = Tokenizer(language)
    for word in tokenizer.words(text):
        assert tokenizer.normalize(word) == word
