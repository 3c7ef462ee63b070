"""Bands, made here on the CPU, against the pairs that the Numba code lists."""

from collections import Counter

import numpy as np
import pytest
import torch
from synthetic import TOPICS, pairs_of

import lexigraft
from lexigraft import PairSettings
from lexigraft.lexicon.knowledge import Knowledge
from lexigraft.models.word2vec.device_text import DeviceText
from lexigraft.models.word2vec.sources import PairSources


def both(corpus, parts=1, **changes):
    """The pairs of the whole corpus, from bands and as listed."""
    settings = PairSettings(**{"sample": 0, "synonym_ratio": 0, **changes})
    sources, sentences = PairSources(corpus, settings), np.arange(len(corpus))
    sources.link(settings.knowledge(Knowledge()))
    on_device, synonyms = sources.on_device(torch.device("cpu"), sentences)
    text = DeviceText(on_device, sentences, settings, synonyms)
    bands = [text.band(index, parts, 3, index) for index in range(parts)]
    pairs = [pair for band in bands for pair in pairs_of(band)]
    assert sum(band.pairs for band in bands) == len(pairs)
    return pairs, list(zip(*(each.tolist() for each in sources.augmented(sentences, 0))))


def test_a_window_of_one_gives_the_same_pairs(corpus):
    banded, listed = both(corpus, window=1)
    assert Counter(banded) == Counter(listed)


def test_parts_lose_only_the_pairs_at_their_joints(corpus):
    banded, listed = map(Counter, both(corpus, parts=7, window=1))
    assert not banded - listed
    assert (listed - banded).total() <= 2 * 6


@pytest.mark.parametrize("changes", [{}, {"window_sampling": "pair"}, {"sample": 1e-3}, {"window": 15}])
def test_windows_stay_in_their_sentence_and_give_as_many_pairs(corpus, changes):
    banded, listed = both(corpus, **changes)
    assert len(banded) == pytest.approx(len(listed), rel=0.05)
    assert all(corpus.words[focus][:2] == corpus.words[context][:2] for focus, context, _ in banded)


@pytest.mark.parametrize("choice", ["uniform", "frequency"])
def test_synonyms_take_their_share_and_their_words_contexts(corpus, glossary, choice):
    banded, _ = both(corpus, synonym_ratio=0.25, lexicon=[str(glossary)], synonym_choice=choice)
    augmented = [(corpus.words[focus], corpus.words[context]) for focus, context, flag in banded if flag]
    assert len(augmented) / len(banded) == pytest.approx(0.25, abs=0.015)
    assert {word for word, _ in augmented} == {*TOPICS[0][:10], *TOPICS[1][:10]}
    assert {(word[:2], context[:2]) for word, context in augmented} == {("zb", "zc"), ("zc", "zb")}


def test_given_pairs_are_kept_as_they_are(write, tmp_path):
    lines = "".join(f"word{n % 7} context{n % 5}\n" for n in range(200))
    banded, listed = both(lexigraft.prepare(write("p.txt", lines), tmp_path / "pairs", format="pairs"), parts=3)
    assert Counter(banded) == Counter(listed)
    assert len(banded) == 200
