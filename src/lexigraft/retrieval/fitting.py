"""Fitting word vectors to a collection of documents, so that a text's vector is the sum of its words' rows."""

from functools import cache, cached_property, partial, reduce
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from lexigraft.console import log, pluralize
from lexigraft.corpus.corpus import Corpus
from lexigraft.errors import require
from lexigraft.kernels.sparse_rows import weighted_sums
from lexigraft.lexicon.knowledge import Knowledge
from lexigraft.lexicon.lexicon import Lexicon
from lexigraft.retrieval.cloze import add_prior, latent_rows, train_cloze_rows
from lexigraft.retrieval.collection import Collection, WeightedStems
from lexigraft.retrieval.glossary import Glossary, Term, glossaries_among
from lexigraft.retrieval.keys import KeyReader, frequencies_in, weight_in_language
from lexigraft.retrieval.passages import all_passages, documents_in
from lexigraft.specialization.spaces import normalize, require_narrow, row_blocks
from lexigraft.specialization.step import SearchSettings, Step
from lexigraft.text.tokenizer import term_key
from lexigraft.text.vocabulary import MOST_TERM_WORDS, Vocabulary
from lexigraft.vectors.vectors import Vectors, unit_length

# Beyond these limits, the rarest stems and words get no vector. BM25 still finds them.
_MOST_STEMS = 100_000
_MOST_NEW_WORDS = 150_000
# The vector length of a word that no document contains, relative to the median length.
_WEIGHT_OF_A_GUESS = 0.5
_STEMS_FOR_THE_MAP = 20_000


class FitToDocuments(Step):
    """The specialization step `search`, which fits the vectors to the corpus's documents."""

    def __init__(self, settings: SearchSettings, vocabulary: Vocabulary, knowledge: Knowledge, corpus: Corpus) -> None:
        self._settings, self._documents, self._tokenizer = settings, corpus.documents, corpus.vocabulary.tokenizer
        self.lexicons = glossaries_among(knowledge.lexicons)

    @cached_property
    def _collection(self) -> Collection:
        """Tokenise the passages of the corpus's documents."""
        return Collection(all_passages(documents_in(self._documents)), KeyReader(self._tokenizer))

    def apply(self, vectors: Vectors, seed: int) -> Vectors:
        log.info("Fitting to %s.", pluralize(len(self._documents), "document"))
        return fit_to(self._collection, vectors, self.lexicons, self._settings, seed)


def fit_to(
    collection: Collection, vectors: Vectors, lexicons: list[Lexicon], settings: SearchSettings, seed: int
) -> Vectors:
    """Train search vectors on a collection, with the given `vectors` as a prior, and return them.

    The vocabulary is extended with the documents' words and the glossary's terms. Words that no document has get an
    estimated row, and each glossary term is blended with its synonyms.
    """
    require_narrow(vectors.dim, "search")
    frequencies = frequencies_in(collection.reader.tokenizer.language)
    text, generator = WeightedStems.of(collection, frequencies), np.random.default_rng(seed)
    require(text.weights.any(), "The documents have no words, so search vectors cannot be trained on them.")
    holders = np.bincount(text.counts.indices, minlength=len(text.weights))
    stems = np.sort(np.argsort(-holders, kind="stable")[: min(_MOST_STEMS, np.count_nonzero(holders))])
    variants = _terms_with_synonyms(collection, text, Glossary.of(lexicons, collection.reader, frequencies))
    vocabulary = _extend_vocabulary(vectors.vocabulary, collection, variants)
    stems_of_words = list(map(collection.reader.stems.of, vocabulary.words))
    parts = collection.numbered(stems_of_words).counts(len(holders))[:, stems]
    prior = _stem_priors(vectors, parts[: len(vectors)])

    start = latent_rows(text, stems, settings.width, generator)
    add_prior(start, prior, settings.prior, generator)
    table = train_cloze_rows(text, stems, start, settings.rounds, generator)
    matrix = weighted_sums(parts, table)
    absent = [
        row
        for row in np.flatnonzero(~matrix[: len(vectors)].any(axis=1)).tolist()
        if stems_of_words[row]
        and collection.numbers.keys().isdisjoint(stems_of_words[row])
        and weight_in_language(vectors.words[row], frequencies) == 1
    ]
    _guess_absent_words(matrix, vectors, np.array(absent, np.int64), prior, table)
    _blend_synonyms(matrix, vocabulary, collection, variants, stems, table)

    fitted = Vectors(vocabulary.words, matrix, summed=True)
    fitted.vocabulary = vocabulary
    return fitted


class _GlossaryTerm(NamedTuple):
    """A glossary term that has a synonym in the documents.

    `stems` is the term, `words` are its vocabulary keys, `synonyms` are its synonyms that occur in the documents, and
    `occurs` says whether the term itself does.
    """

    stems: Term
    words: list[str]
    synonyms: list[Term]
    occurs: bool


def _terms_with_synonyms(collection: Collection, text: WeightedStems, glossary: Glossary) -> list[_GlossaryTerm]:
    """Return the glossary terms that have a synonym in the documents. All-capital acronyms are left out."""
    if not glossary.synonyms:
        return []
    reader, postings = collection.reader, text.counts.tocsc()
    words = {term: list(map(reader.tokenizer.words, written)) for term, written in glossary.written.items()}
    stems = {term: tuple(stem for word in own[0] for stem in reader.stems.of(word)) for term, own in words.items()}

    @cache
    def occurs(term: Term) -> bool:
        """Return whether some passage contains all of the term's stems."""
        if not all(stem in collection.numbers for stem in term):
            return False
        spans = (slice(*postings.indptr[collection.numbers[stem] :][:2]) for stem in set(term))
        holders = sorted(filter(len, (postings.indices[span] for span in spans)), key=len)
        return bool(holders and len(reduce(partial(np.intersect1d, assume_unique=True), holders)))

    variants = (
        _GlossaryTerm(
            stems[term],
            sorted({term_key(each) for each in words[term] if 0 < len(each) <= MOST_TERM_WORDS}),
            [stems[other] for other in others if occurs(stems[other])],
            occurs(stems[term]),
        )
        for term, others in glossary.synonyms.items()
        if not term[0].isupper()  # A row cannot tell WHO from who.
    )
    return [variant for variant in variants if variant.synonyms]


def _extend_vocabulary(given: Vocabulary, collection: Collection, variants: list[_GlossaryTerm]) -> Vocabulary:
    """Return a vocabulary of the given words, then the documents' other words by frequency, then new glossary terms."""
    found = collection.words
    new = sorted(found.keys() - set(given.words), key=lambda word: (-found[word], word))[:_MOST_NEW_WORDS]
    words = list(dict.fromkeys([*given.words, *new, *(word for each in variants for word in each.words)]))
    counts = np.array([found[word] for word in words], np.int64)
    if given.counts is not None:
        counts[: len(given)] = given.counts
    return Vocabulary(words, counts, collection.reader.tokenizer)


def _stem_priors(vectors: Vectors, parts: csr_array) -> np.ndarray:
    """Return a prior vector for each stem: the centred, frequency-weighted mean direction of its words' `vectors`.

    `parts` is a word-by-stem count matrix. Only words with a single stem count, and a stem with none gets zeros.
    """
    plain = parts.multiply((vectors.vocabulary.frequencies * (parts.sum(axis=1) == 1))[:, None]).astype(np.float32)
    used = np.flatnonzero(plain.sum(axis=1))
    prior = normalize(weighted_sums(plain.tocsr()[used].T.tocsr(), np.ascontiguousarray(vectors.unit_rows(used))))
    known = prior.any(axis=1)
    if known.sum() > 1:
        prior[known] -= prior[known].mean(axis=0)
    return prior


def _guess_absent_words(
    matrix: np.ndarray, given: Vectors, absent: np.ndarray, prior: np.ndarray, table: np.ndarray
) -> None:
    """Fill the `absent` rows of `matrix`, whose words no document has, so that queries can still use those words.

    Their `given` vectors are mapped by a ridge regression from the stems' `prior` to their trained `table`.
    """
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
    variants: list[_GlossaryTerm],
    stems: np.ndarray,
    table: np.ndarray,
) -> None:
    """Rotate each glossary term's row of `matrix` halfway towards the mean of its synonyms, in place.

    A term that the documents lack takes its synonyms' direction. Its length becomes the larger of its own and its
    synonyms' mean length.
    """
    if not variants:
        return
    terms = list(dict.fromkeys(term for each in variants for term in (each.stems, *each.synonyms)))
    rows = dict(zip(terms, weighted_sums(collection.numbered(terms).counts(len(collection.numbers))[:, stems], table)))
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
