import itertools

import pytest
from hypothesis import given
from hypothesis import strategies as st

from lexigraft import Lexicon, LexigraftError, load_lexicon, save_lexicon
from lexigraft.lexicon.knowledge import Knowledge
from lexigraft.lexicon.links import link_rows
from lexigraft.text.vocabulary import Vocabulary

USF = "<html><pre>\nCUE, TARGET, NORMED?, #G\nBIG, {}, YES, 150\n</pre></html>\n"


@pytest.fixture(scope="module")
def wordnet():
    return load_lexicon("wordnet")


@pytest.mark.parametrize(
    ("content", "antonyms"),
    [
        ("big large huge\n", []),
        ("big large\nbig huge\n", []),
        ("# A note\nbig: large, huge\n", []),
        ("big\tlarge\t0.9\nbig\thuge\t0.7\n", []),
        ('My glossary;;\nword;synonym;\n"Big";large;\n;;\nbig;huge;\n', []),
        ("word,other,relation\nbig,large,synonym\nbig,huge,synonym\nbig,small,antonym\n", ["small"]),
        ("[synonyms adjective]\nbig large huge\n[antonyms]\nsmall big\n", ["small"]),
        ("UTF-8\nbig|2\n(adj)|large|size (generic term)\n(adj)|huge (similar term)|small (antonym)\n", ["small"]),
        ("[JJ] ||| big ||| large ||| p=1 ||| 0-0\n[JJ] ||| huge ||| big ||| p=2 ||| 0-0\n", []),
    ],
)
def test_forms_of_lexicon(write, content, antonyms):
    lexicon = load_lexicon(write("lexicon", content))
    assert (lexicon.synonyms("big"), lexicon.antonyms("big")) == (["huge", "large"], antonyms)


def test_mythes_names_its_encoding(write):
    assert load_lexicon(write("th.dat", "ISO8859-1\ncafé|1\n(noun)|thé\n".encode("latin-1"))).synonyms("thé") == [
        "café"
    ]


def test_the_usf_norms(write):
    write("usf/A-B", USF.format("LARGE"))
    lexicon = load_lexicon(write("usf/C", USF.format("HUGE")).parent)
    assert lexicon.synonyms("big") == ["huge", "large"]
    assert len(lexicon) == 3


def test_wordnet_needs_no_download(wordnet):
    assert "automobile" in wordnet.synonyms("car")
    assert "cold" in wordnet.antonyms("hot")


def test_inflected_words_find_their_lemmas_synonyms(wordnet):
    assert "automobile" in wordnet.synonyms("cars")
    assert "purchase" in wordnet.synonyms("bought")


def test_a_part_of_speech_narrows_the_choice(wordnet):
    assert "reserve" in wordnet.synonyms("book", "verb")
    assert "reserve" not in wordnet.synonyms("book", "noun")


def test_other_languages_come_from_open_multilingual_wordnet():
    from lexigraft.resources.nltk_data import find

    if find("corpora/omw-1.4", "corpora/omw-2.0") is None:
        pytest.skip("needs `lexigraft download omw`")
    assert "automobile" in load_lexicon("wordnet:fr").synonyms("voitures", language="fr")


def test_held_out_pairs_do_not_return_through_inflection(write):
    lexicon = load_lexicon(write("l.txt", "walk stroll hike\nrun jog\n"))
    (lexicon,) = (
        Knowledge()
        .with_lexicons(lexicon)
        .with_held_out([write("pairs.txt", "stroll walking 5\nhike walk 4\n")], [write("words.txt", "jog swim 1\n")])
        .lexicons
    )
    words = ["walk", "walking", "stroll", "hike", "run", "jog"]
    linked = {frozenset((words[a], words[b])) for a, b in link_rows(lexicon, Vocabulary(words), language="en").pairs()}
    assert linked == {frozenset(("walk", "stroll")), frozenset(("walk", "walking"))}


WORDS = st.text(st.characters(exclude_categories=["Cs", "Cc", "Cf", "Z"]), min_size=1, max_size=4)


@given(st.lists(st.tuples(WORDS, WORDS, st.sampled_from(["synonyms", "antonyms"]), st.sampled_from(["noun", "any"]))))
def test_a_saved_lexicon_loads_unchanged(tmp_path, links):
    lexicon = Lexicon()
    for word, other, relation, pos in [("a", "b", "synonyms", "any"), *links]:
        lexicon.add(word, [other], relation, pos)
    save_lexicon(lexicon, tmp_path / "saved.txt", overwrite=True)
    loaded = load_lexicon(tmp_path / "saved.txt")
    assert sorted(loaded.keys) == sorted(lexicon.keys)
    for key, relation, pos in itertools.product(lexicon.keys, ["synonyms", "antonyms"], ["noun", "verb"]):
        assert loaded.neighbours(key, relation, pos, None) == lexicon.neighbours(key, relation, pos, None)


@pytest.mark.parametrize(("content", "message"), [("# one\n", "links no words"), ("a b\n[rhymes]\n", "line 2")])
def test_bad_lexicons(write, content, message):
    with pytest.raises(LexigraftError, match=message):
        load_lexicon(write("lexicon", content))


def test_a_misspelt_name():
    with pytest.raises(LexigraftError, match="Did you mean wordnet"):
        load_lexicon("wordnte")
