"""The fit to documents, as a list of its stages. Its result has a row for each word, which a text sums."""

from functools import cached_property

import numpy as np
from scipy.sparse import csr_array

from lexigraft.console import counted, log
from lexigraft.corpus.corpus import Corpus
from lexigraft.errors import require
from lexigraft.kernels.sparse_rows import weighted_sums
from lexigraft.lexicon.knowledge import Knowledge
from lexigraft.retrieval.cloze import fitted_rows, latent_rows
from lexigraft.retrieval.collection import Collection, passages_of
from lexigraft.retrieval.synonyms import Variant, variants_in
from lexigraft.specialization.spaces import normalize, require_narrow, row_blocks
from lexigraft.specialization.step import SearchSettings, Step
from lexigraft.text.vocabulary import Vocabulary
from lexigraft.vectors.vectors import Vectors, unit_length

# Past these, the rarest get no row. BM25 still finds them.
_MOST_STEMS = 100_000
_MOST_NEW_WORDS = 150_000
# The weight of a word that no document holds, beside a middling word's.
_WEIGHT_OF_A_GUESS = 0.5
_STEMS_FOR_THE_MAP = 20_000


class FitToDocuments(Step):
    def __init__(self, settings: SearchSettings, vocabulary: Vocabulary, knowledge: Knowledge, corpus: Corpus) -> None:
        self._settings, self._documents, self._tokenizer = settings, corpus.documents, corpus.vocabulary.tokenizer
        # A general lexicon's synonyms are of other senses too, and harm search.
        self.lexicons = [each for each in knowledge.lexicons if not each.general]

    @cached_property
    def collection(self) -> Collection:
        return Collection(passages_of(self._documents), self._tokenizer)

    def apply(self, vectors: Vectors, seed: int) -> Vectors:
        require_narrow(vectors.dim, "search")
        collection, settings, generator = self.collection, self._settings, np.random.default_rng(seed)
        require(collection.stems, "The documents have no words but stop words, so nothing can be fitted to them.")
        log.info("Fitting to %s.", counted(len(self._documents), "document"))
        stems = np.sort(np.argsort(collection.rarity, kind="stable")[:_MOST_STEMS])
        variants = variants_in(collection, self.lexicons)
        vocabulary = _extended(vectors.vocabulary, collection, variants)
        parts = _stems_of(vocabulary.words, collection, stems)
        prior = _prior(vectors, parts[: len(vectors)])

        start = latent_rows(collection, stems, settings.width, generator)
        _add_prior(start, prior, settings.prior, generator)
        table = fitted_rows(collection, stems, start, settings.rounds, generator)
        matrix = weighted_sums(parts, table)
        _guess_absent_words(matrix, vectors, collection, prior, table)
        _blend_synonyms(matrix, vocabulary, collection, variants, stems, table)

        fitted = Vectors(vocabulary.words, matrix, summed=True)
        fitted.vocabulary = vocabulary
        return fitted


def _extended(given: Vocabulary, collection: Collection, variants: list[Variant]) -> Vocabulary:
    """The given words, then the documents' other words by frequency, and then the glossary's other terms."""
    found = collection.reader.word_counts()
    new = sorted(found.keys() - set(given.words), key=lambda word: (-found[word], word))[:_MOST_NEW_WORDS]
    words = list(dict.fromkeys([*given.words, *new, *(key for each in variants for key in each.keys)]))
    counts = np.array([found.get(word, 0) for word in words], np.int64)
    if given.counts is not None:
        counts[: len(given)] = given.counts
    return Vocabulary(words, counts, collection.reader.tokenizer)


def _stems_of(words: list[str], collection: Collection, stems: np.ndarray) -> csr_array:
    """A row for each word, which counts its stems among `stems`."""
    return collection.numbered([collection.reader.stems.of(word) for word in words]).counts(len(collection.stems))[
        :, stems
    ]


def _prior(vectors: Vectors, parts: csr_array) -> np.ndarray:
    """For each stem, the mean direction of its words by their frequency, centred. Zero if it has no word."""
    plain = parts.multiply((vectors.vocabulary.frequencies * (parts.sum(axis=1) == 1))[:, None]).astype(np.float32)
    used = np.flatnonzero(plain.sum(axis=1))
    prior = normalize(weighted_sums(plain.tocsr()[used].T.tocsr(), np.ascontiguousarray(vectors.unit_rows(used))))
    known = prior.any(axis=1)
    if known.sum() > 1:
        prior[known] -= prior[known].mean(axis=0)
    return prior


def _add_prior(start: np.ndarray, prior: np.ndarray, weight: float, generator: np.random.Generator) -> None:
    """Add the given vectors, turned at random so that they overlie no one latent direction."""
    sizes = start.shape[1], prior.shape[1]
    turn = np.linalg.qr(generator.standard_normal((max(sizes), min(sizes))))[0]
    turn = (turn.T if sizes[0] > sizes[1] else turn) * weight * np.sqrt(max(sizes))
    for part in row_blocks(len(start)):
        start[part] += prior[part] @ turn.astype(np.float32)


def _guess_absent_words(
    matrix: np.ndarray, given: Vectors, collection: Collection, prior: np.ndarray, table: np.ndarray
) -> None:
    """A given word that no document holds gets a row by ridge regression, so that a query may use it."""
    empty = np.flatnonzero(~matrix[: len(given)].any(axis=1)).tolist()
    absent = np.array([row for row in empty if collection.reader.stems.of(given.words[row])], np.int64)
    known = np.flatnonzero(prior.any(axis=1))[:_STEMS_FOR_THE_MAP]
    if not (len(absent) and len(known)):
        return
    sources = prior[known]
    mapping = np.linalg.solve(
        sources.T @ sources + np.eye(given.dim, dtype=np.float32), sources.T @ unit_length(table[known])
    )
    length = _WEIGHT_OF_A_GUESS * np.median(np.linalg.norm(table[known], axis=1))
    centre = given.unit_rows(slice(_STEMS_FOR_THE_MAP)).mean(axis=0)
    for part in row_blocks(len(absent)):
        units = given.unit_rows(absent[part])
        matrix[absent[part]] = length * unit_length((units - centre) @ mapping) * units.any(axis=1, keepdims=True)


def _blend_synonyms(
    matrix: np.ndarray,
    vocabulary: Vocabulary,
    collection: Collection,
    variants: list[Variant],
    stems: np.ndarray,
    table: np.ndarray,
) -> None:
    """A term points halfway between its own words and its synonyms' mean, and weighs as the heavier of the two."""

    if not variants:
        return
    terms = list(dict.fromkeys(term for each in variants for term in (each.stems, *each.synonyms)))
    rows = dict(zip(terms, weighted_sums(collection.numbered(terms).counts(len(collection.stems))[:, stems], table)))
    blended = {}
    for variant in variants:
        own, theirs = rows[variant.stems], np.array([rows[term] for term in variant.synonyms])
        direction = unit_length(unit_length(theirs).mean(axis=0)) + variant.occurs * unit_length(own)
        blended[variant.stems] = unit_length(direction) * max(
            np.linalg.norm(own), np.linalg.norm(theirs, axis=1).mean()
        )
    for row, word in enumerate(vocabulary.words):
        if (own_stems := tuple(collection.reader.stems.of(word))) in blended:
            matrix[row] = blended[own_stems]
