"""Repeated sentences, such as retweets and boilerplate, whose copies are one piece of evidence between them."""

from collections.abc import Sequence

import numpy as np

from lexigraft.corpus.corpus import Corpus
from lexigraft.corpus.shard_merge import sentence_hashes
from lexigraft.groups.grouping import Grouping


def wordings_of(corpora: Sequence[Corpus]) -> np.ndarray:
    """Return a hash of each sentence's words, for the corpora end to end. It does not depend on the words' ids."""
    ids = {word: id for id, word in enumerate(sorted({word for corpus in corpora for word in corpus.types}))}
    tokens = (np.array([ids[word] for word in each.types], np.int32)[each.columns["tokens"]] for each in corpora)
    return np.concatenate([sentence_hashes(own, np.diff(each.offsets)) for own, each in zip(tokens, corpora)])


def drawn_ranks(wordings: np.ndarray, document_of_sentence: np.ndarray, grouping: Grouping) -> np.ndarray:
    """Return each document's place in a random order that is the same however the rows were sorted.

    The documents are first sorted by their text and by all that the design knows of them. Those that tie can change
    places without changing any result. Those that are left out come last.
    """
    texts = np.zeros(len(grouping.groups), np.uint64)
    np.add.at(texts, document_of_sentence, wordings)
    # A document that is a unit by itself may have got the unit's number from its row.
    units = np.where(np.bincount(grouping.units)[grouping.units] > 1, grouping.units, -1)
    trend = [] if grouping.trend is None else [grouping.trend]
    left_out = grouping.groups < 0
    order = np.lexsort([*trend, *(each.values for each in grouping.controls), units, grouping.groups, texts, left_out])
    np.random.default_rng(0).shuffle(order[: np.count_nonzero(~left_out)])
    return np.argsort(order)


def chosen_copies(wordings: np.ndarray, ranks: np.ndarray) -> np.ndarray:
    """Return for each sentence the place of the copy that stands for it, which is the one with the lowest rank."""
    order = np.argsort(ranks, kind="stable")
    _, firsts, numbers = np.unique(wordings[order], return_index=True, return_inverse=True)
    chosen = np.empty_like(order)
    chosen[order] = order[firsts][numbers]
    return chosen


def copies_as_units(corpus: Corpus) -> np.ndarray:
    """Number the documents, so that those with the same sentences have one number."""
    sizes = np.diff(np.append(corpus.documents.first_sentences(), len(corpus)))
    texts = np.zeros(len(sizes), np.uint64)
    np.add.at(texts, np.repeat(np.arange(len(sizes)), sizes), wordings_of([corpus]))
    return np.asarray(np.unique(texts, return_inverse=True)[1])
