"""Distances between random, contextual and synonymous word pairs (Ramírez Echavarría 2022, section 3.4.4)."""

from collections.abc import Iterator
from functools import cache

import numpy as np

from lexigraft.corpus.corpus import Corpus
from lexigraft.evaluation.items import pair_similarities
from lexigraft.evaluation.task import Task, TaskData
from lexigraft.evaluation.tasks.synonyms import synonym_pairs
from lexigraft.lexicon.lexicon import Lexicon
from lexigraft.scores.row import FEWEST_ITEMS, Z_95, ItemScores, Row, mean_of, no_score
from lexigraft.vectors.vectors import Vectors

BASE_WORDS = 1642
_CHUNK = 1 << 22

PairGroups = dict[str, list[tuple[str, str]]]


def sample_groups(words: list[str], lexicon: Lexicon, corpus: Corpus | None, seed: int) -> PairGroups:
    """Sample words that have a synonym, and pair each with a random word, an adjacent word and a synonym.

    Return the pairs under `random`, `contextual` and `synonym`. Without a corpus there are no contextual pairs.
    """
    generator = np.random.default_rng(seed)
    if corpus:
        known = set(words)
        words = [word for word in corpus.words if word in known] or words
    synonyms = synonym_pairs(lexicon, words, BASE_WORDS, seed)
    bases = [word for word, _ in synonyms]
    random = []
    for word in bases:
        taken = {word, *lexicon.synonyms(word, language=None)}
        drawn = (words[row] for row in generator.integers(len(words), size=8))
        random += [(word, other) for other in drawn if other not in taken][:1]
    contextual = _adjacent_words(corpus, bases, set(words), generator) if corpus else []
    return {"random": random, "contextual": contextual, "synonym": synonyms}


def _adjacent_words(
    corpus: Corpus, bases: list[str], known: set[str], generator: np.random.Generator
) -> list[tuple[str, str]]:
    """Pair each of the `bases` with a `known` word directly before or after a random one of its occurrences."""
    tokens, offsets, size = corpus.columns["tokens"], corpus.offsets, len(corpus.words)
    wanted = set(bases)
    is_base, is_known = (np.array([word in each for word in corpus.words] + [False]) for each in (wanted, known))
    best, partner = np.zeros(size), np.full(size, -1)
    for start in range(0, len(tokens), _CHUNK):
        places = start + np.flatnonzero(is_base[np.minimum(tokens[start : start + _CHUNK], size)])
        beside = places + generator.choice([-1, 1], len(places))
        sentences = np.searchsorted(offsets, places, side="right")
        inside = (beside >= offsets[sentences - 1]) & (beside < offsets[sentences])
        words, others = tokens[places[inside]], np.minimum(tokens[beside[inside]], size)
        draws = generator.random(len(words)) * (is_known[others] & (others != words))
        np.maximum.at(best, words, draws)
        won = (draws == best[words]) & (draws > 0)
        partner[words[won]] = others[won]
    return [(corpus.words[word], corpus.words[partner[word]]) for word in np.flatnonzero(partner >= 0)]


def distances(vectors: Vectors, groups: PairGroups, lexicon: str) -> list[Row]:
    """Return rows with each group's mean cosine distance and mean Euclidean distance.

    The rows keep each pair's distance, for violin plots. `lexicon` names the source of the synonyms.
    """
    rows = []
    for group, pairs in groups.items():
        covered, measures = pair_similarities(vectors, pairs)
        for measure, values in (("cosine", 1 - measures["cosine"]), ("euclidean", -measures["euclidean"])):
            names, counts = ("distances", group, f"mean_{measure}_distance"), (len(covered), len(pairs))
            if len(covered) < FEWEST_ITEMS:
                reason = "contextual pairs need a corpus; give --corpus" if group == "contextual" and not pairs else ""
                rows.append(no_score(*names, *counts, reason))
                continue
            mean, deviation = float(values.mean()), float(values.std(ddof=1))
            half = Z_95 * deviation / len(values) ** 0.5
            source = f"pairs from {lexicon}; " if group == "synonym" else ""
            note = f"{source}median {np.median(values):.3f}, standard deviation {deviation:.3f}"
            evidence = ItemScores(covered, values, values, mean_of)
            rows.append(Row(*names, mean, *counts, mean - half, mean + half, note, evidence=evidence))
    return rows


def distance_tasks(data: TaskData) -> Iterator[Task]:
    """Yield the distances task if a lexicon is available. Its pairs are sampled when it first runs."""
    if data.has_lexicon:
        groups = cache(lambda: sample_groups(data.words, data.lexicon, data.corpus, data.settings.seed))
        yield Task("distances", lambda vectors, _: distances(vectors, groups(), data.lexicon_name))
