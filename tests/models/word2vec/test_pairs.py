from collections import Counter

import pytest
from synthetic import TOPICS, conllu

import lexigraft
from lexigraft import Lexicon, LexigraftError, PairSettings, SkipGramDataModule


def served(corpus, stage="train", lexicon=None, **settings):
    data = SkipGramDataModule(corpus, PairSettings(**{"sample": 0, "synonym_ratio": 0, **settings}), lexicon=lexicon)
    words, contexts = data.vocabulary.words, data.vocabulary.contexts
    batches = getattr(data, f"{stage}_dataloader")()
    return [
        (words[a], contexts[b], flag) for batch in batches for a, b, flag in zip(*(each.tolist() for each in batch))
    ]


def of_sentences(sentences):
    return lexigraft.prepare([sentence.split() for sentence in sentences], min_count=1, validation=0)


def lexicon_of(**links):
    lexicon = Lexicon()
    for word, others in links.items():
        lexicon.add(word, others.split())
    return lexicon


def test_windows_stay_within_a_sentence():
    pairs = served(of_sentences(["a b c", "d e"]), window=1)
    assert sorted(a + b for a, b, _ in pairs) == ["ab", "ba", "bc", "cb", "de", "ed"]


@pytest.mark.parametrize("sampling", ["focus", "pair"])
def test_a_contexts_chance_falls_with_its_distance(sampling):
    counts = Counter(
        b for a, b, _ in served(of_sentences(["a b c d e f"] * 3000), window=4, window_sampling=sampling) if a == "a"
    )
    assert [counts[word] / 3000 for word in "bcdef"] == pytest.approx([1, 0.75, 0.5, 0.25, 0], abs=0.03)


def test_subsampling_keeps_word2vecs_share():
    pairs = served(of_sentences(["a b"] * 10_000), window=1, sample=0.05)
    assert len(pairs) / 20_000 == pytest.approx((0.1**0.5 + 0.1) ** 2, abs=0.015)


@pytest.mark.parametrize("ratio", [0.12, 0.25, 0.37])
def test_the_synonym_ratio_is_the_share_of_all_pairs(corpus, ratio):
    pairs = served(corpus, lexicon=lexicon_of(**dict(zip(*TOPICS[:2]))), synonym_ratio=ratio)
    assert sum(flag for *_, flag in pairs) / len(pairs) == pytest.approx(ratio, abs=0.005)


def test_only_the_focus_is_replaced():
    pairs = served(of_sentences(["big dog"] * 50 + ["large x"]), lexicon=lexicon_of(big="large"), synonym_ratio=0.3)
    assert {(a, b) for a, b, flag in pairs if flag} - {("big", "x")} == {("large", "dog")}


@pytest.mark.parametrize(("choice", "share"), [("uniform", 0.5), ("frequency", 0.9)])
def test_the_choice_among_synonyms(choice, share):
    corpus = of_sentences(["big dog"] * 3000 + ["large x"] * 9 + ["huge x"])
    pairs = served(corpus, lexicon=lexicon_of(big="large huge"), synonym_ratio=0.3, synonym_choice=choice)
    chosen = [a for a, b, flag in pairs if flag and b == "dog"]
    assert chosen.count("large") / len(chosen) == pytest.approx(share, abs=0.04)


def test_tags_narrow_the_synonyms(write):
    def sentence(word, tag, other):
        return conllu([(word, tag, 0, "root"), (other, "DET", 1, "dep")])

    text = sentence("book", "VERB", "v") + sentence("book", "NOUN", "n") + sentence("book", "PROPN", "p")
    corpus = lexigraft.prepare(
        write("t.conllu", text * 30 + sentence("reserve", "DET", "tome")), min_count=1, validation=0
    )
    lexicon = Lexicon()
    lexicon.add("book", ["reserve"], pos="verb")
    lexicon.add("book", ["tome"], pos="noun")
    assert {(a, b) for a, b, flag in served(corpus, lexicon=lexicon, synonym_ratio=0.3) if flag} == {
        ("reserve", "v"),
        ("tome", "n"),
    }


def test_validation_pairs_are_natural(corpus, glossary):
    pairs = served(corpus, "val", lexigraft.load_lexicon(glossary), synonym_ratio=0.3)
    assert pairs
    assert not any(flag or a[:2] != b[:2] for a, b, flag in pairs)


def test_a_lexicon_that_matches_nothing_is_refused(corpus):
    with pytest.raises(LexigraftError, match="links no two"):
        served(corpus, lexicon=lexicon_of(big="large"), synonym_ratio=0.25)


@pytest.mark.parametrize(("mode", "count"), [("sampled", 200), ("all", 400)])
def test_lexicon_neighbours_as_extra_contexts(mode, count):
    pairs = served(
        of_sentences(["big dog"] * 200 + ["large huge"]), lexicon=lexicon_of(big="large huge"), lexicon_contexts=mode
    )
    extra = [b for a, b, flag in pairs if flag and a == "big"]
    assert len(extra) == count
    assert set(extra) == {"large", "huge"}


OPENING = [
    ("Australian", "ADJ", 2, "amod"),
    ("scientist", "NOUN", 3, "nsubj"),
    ("discovers", "VERB", 0, "root"),
    ("star", "NOUN", 3, "dobj"),
]
SPACY = [*OPENING, ("with", "ADP", 3, "prep"), ("telescope", "NOUN", 5, "pobj")]
UNIVERSAL = [*OPENING, ("with", "ADP", 6, "case"), ("telescope", "NOUN", 3, "obl")]


def dependency_pairs(write, rows, **settings):
    corpus = lexigraft.prepare(write("t.conllu", conllu(rows)), min_count=1, validation=0)
    return sorted(
        (a, b) for a, b, _ in served(corpus, **{"contexts": "dependency", "context_min_count": 1, **settings})
    )


@pytest.mark.parametrize("rows", [SPACY, UNIVERSAL])
def test_the_australian_scientist(write, rows):
    assert dependency_pairs(write, rows) == [
        ("australian", "scientist/amod-1"),
        ("discovers", "scientist/nsubj"),
        ("discovers", "star/dobj"),
        ("discovers", "telescope/prep_with"),
        ("scientist", "australian/amod"),
        ("scientist", "discovers/nsubj-1"),
        ("star", "discovers/dobj-1"),
        ("telescope", "discovers/prep_with-1"),
    ]


def test_relations_can_be_filtered_and_weighted(write):
    pairs = dependency_pairs(write, SPACY, relation_weights={"*": 0, "prep": 2})
    assert pairs == [("discovers", "telescope/prep_with")] * 2 + [("telescope", "discovers/prep_with-1")] * 2


def test_dependency_contexts_mix_with_windows(write):
    pairs = dependency_pairs(write, SPACY, contexts="both", window=1)
    assert {b for a, b in pairs if a == "star"} == {"discovers", "with", "discovers/dobj-1"}


def test_dependency_contexts_need_parses(corpus):
    with pytest.raises(LexigraftError, match="--annotate parse"):
        served(corpus, contexts="dependency")


def test_word2vecfs_pairs(write):
    corpus = lexigraft.prepare(
        write("p.txt", "cat sat/nsubj\ncat sat/nsubj\ncat rare/x\n"), format="pairs", min_count=1, validation=0
    )
    assert served(corpus, context_min_count=2) == [("cat", "sat/nsubj", False)] * 2
