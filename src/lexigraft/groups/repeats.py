"""Handling repeated sentences, such as retweets and boilerplate, so that all copies count as one observation."""

from collections.abc import Sequence

import numpy as np

from lexigraft.corpus.corpus import Corpus
from lexigraft.corpus.shard_merge import sentence_hashes
from lexigraft.groups.grouping import Grouping


def hash_sentences(corpora: Sequence[Corpus]) -> np.ndarray:
    """Return a hash of each sentence's words, for all the corpora in order. It does not depend on the words' ids."""
    ids = {word: id for id, word in enumerate(sorted({word for corpus in corpora for word in corpus.types}))}
    tokens = (np.array([ids[word] for word in each.types], np.int32)[each.columns["tokens"]] for each in corpora)
    return np.concatenate([sentence_hashes(own, np.diff(each.offsets)) for own, each in zip(tokens, corpora)])


def random_document_ranks(wordings: np.ndarray, document_of_sentence: np.ndarray, grouping: Grouping) -> np.ndarray:
    """Return each document's rank in a fixed random order that does not depend on the order of the input rows.

    Before the shuffle, documents are sorted by their sentence hashes (`wordings`), group, unit, controls and trend, so
    tied ones are interchangeable. Documents that are left out come last.
    """
    texts = np.zeros(len(grouping.groups), np.uint64)
    np.add.at(texts, document_of_sentence, wordings)
    # Ignore the numbers of single-document units, since they may depend on the order of the rows.
    units = np.where(np.bincount(grouping.units)[grouping.units] > 1, grouping.units, -1)
    trend = [] if grouping.trend is None else [grouping.trend]
    left_out = grouping.groups < 0
    order = np.lexsort([*trend, *(each.values for each in grouping.controls), units, grouping.groups, texts, left_out])
    np.random.default_rng(0).shuffle(order[: np.count_nonzero(~left_out)])
    return np.argsort(order)


def choose_copies(wordings: np.ndarray, ranks: np.ndarray) -> np.ndarray:
    """Return, for each sentence, the index of the lowest-ranked sentence with the same hash in `wordings`."""
    order = np.argsort(ranks, kind="stable")
    _, firsts, numbers = np.unique(wordings[order], return_index=True, return_inverse=True)
    chosen = np.empty_like(order)
    chosen[order] = order[firsts][numbers]
    return chosen


def copies_as_units(corpus: Corpus) -> np.ndarray:
    """Return a unit number for each document, such that documents with the same sentences share a number."""
    sizes = np.diff(np.append(corpus.documents.first_sentences(), len(corpus)))
    texts = np.zeros(len(sizes), np.uint64)
    np.add.at(texts, np.repeat(np.arange(len(sizes)), sizes), hash_sentences([corpus]))
    return np.asarray(np.unique(texts, return_inverse=True)[1])
