"""Which synonyms is a glossary missing?"""

import logging
import re
from collections.abc import Iterator
from dataclasses import replace
from difflib import SequenceMatcher
from typing import Any, cast

import numpy as np

from lexigraft.analysis.candidates import Ranker, Ranking
from lexigraft.analysis.examples import example_sentences
from lexigraft.corpus.corpus import Corpus
from lexigraft.corpus.prepare import Witness, open_corpus
from lexigraft.corpus.readers.inputs import CorpusInput
from lexigraft.corpus.settings import CorpusSettings
from lexigraft.errors import LexigraftError, require, require_range
from lexigraft.evaluation.held_out_links import NEAREST, both_ways, choose_held_out, synonym_rows
from lexigraft.io.guard import guarding_inputs
from lexigraft.io.run_folder import RunFolder
from lexigraft.io.sources import PathLike
from lexigraft.io.spreadsheets import check_sheet, write_sheet
from lexigraft.lexicon.forms import inflected_forms
from lexigraft.lexicon.knowledge import LexiconInput
from lexigraft.lexicon.lexicon import Lexicon
from lexigraft.lexicon.links import linked_pairs, term_rows
from lexigraft.text.vocabulary import Vocabulary
from lexigraft.training.knowledge import augments
from lexigraft.training.resume import recipe_of
from lexigraft.training.run_text import corpus_of
from lexigraft.vectors.knowledge import knowledge_beside
from lexigraft.vectors.load import VectorsInput, load_vectors
from lexigraft.vectors.vectors import Vectors

log = logging.getLogger(__name__)

_SPELT_ALIKE = 0.88
_MOST_INFLECTIONS = 3


@guarding_inputs()
def suggest(
    vectors: VectorsInput,
    out: PathLike | None = None,
    *,
    lexicon: LexiconInput,
    corpus: CorpusInput | Corpus | None = None,
    topn: int = 10,
    language: str | None = None,
    limit: int | None = None,
    encoding: str | None = None,
    overwrite: bool = False,
) -> list[dict[str, Any]]:
    """Rank the synonyms that a lexicon may be missing, in a sheet to review.

    Write yes under `accept`, and the sheet loads as a lexicon of those rows.

    Args:
        vectors: A vector file, run, checkpoint or name.
        out: The sheet to write: a .csv, .tsv or .xlsx file.
        lexicon: Names or files of the lexicons whose terms get candidates.
        corpus: A prepared corpus or text, from which each word gets a sentence. Default: a run's own.
        topn: Candidates for each term. Its inflected forms follow those.
        language: The language of named lexicons and of inflection. Default: English, or a run's own.
        limit: Load only this many first rows.
        encoding: The encoding of files that are not UTF-8.
        overwrite: Replace `out` if it exists.
    """
    require_range("topn", topn, 1)
    target = None if out is None else check_sheet(out, overwrite)
    loaded = load_vectors(vectors, limit=limit, encoding=encoding)
    loaded = loaded.without_zeros()
    vocabulary, language = loaded.vocabulary, language or loaded.tokenizer.language
    masked = vocabulary.tokenizer.mask_digits
    cutting = CorpusSettings(language=language, encoding=encoding, mask_digits=masked, min_count=1)
    witness = None if corpus is None else Witness(corpus, cutting)
    knowledge = replace(knowledge_beside(vocabulary, vectors, encoding, witness), language=language).naming(lexicon)
    require(knowledge.named, "No lexicon was given.")
    known = knowledge.as_one()
    rows = term_rows(known, vocabulary)
    terms = np.unique(rows[rows >= 0])
    require(len(terms), f"The vectors have 0 of the lexicon's {len(rows):,} terms. Check its language and spelling.")
    require(len(loaded) > 2, f"{len(loaded)} words are too few to suggest any.")
    log.info("The vectors have %s of the lexicon's %s terms.", f"{(rows >= 0).sum():,}", f"{len(rows):,}")
    text = _read_like(witness, vocabulary) if witness else _own_corpus(vectors)

    ranker, pairs = Ranker(loaded.unit_rows(slice(None)), terms), synonym_rows(known, vocabulary)
    linked = both_ways(linked_pairs(known, rows))
    lemmas = _lemmas(vocabulary, language, known)
    _report_recovery(vectors, loaded, pairs, lemmas)
    spelt = dict(zip(reversed(rows.tolist()), reversed(known.written)))
    rankings = ranker.rankings(terms.tolist(), both_ways(pairs), linked)
    records = [record for each in rankings for record in _records(each, spelt[each.term], vocabulary, lemmas, topn)]
    require(records, "The lexicon already links every word that is near its terms.")
    if text:
        _add_sentences(records, text)
    records = [{**record, "accept": ""} for record in records]
    if target:
        write_sheet(target, records)
    return records


def _own_corpus(source: VectorsInput) -> Corpus | None:
    if recipe_of(source) is None:
        return None
    try:
        return corpus_of(cast(PathLike, source))
    except LexigraftError as error:
        log.warning("The sheet has no sentences. %s", error)
        return None


def _read_like(text: Witness, vocabulary: Vocabulary) -> Corpus:
    """The corpus with the words and the terms that the vectors have."""
    terms = Lexicon()
    for word in vocabulary.words:
        if "_" in word:
            terms.number(word)
    return open_corpus(text.given, text.settings, [terms])


def _lemmas(vocabulary: Vocabulary, language: str, lexicon: Lexicon) -> np.ndarray:
    """The row of each word's lemma, which may be its own."""
    pairs, lemmas = inflected_forms(vocabulary, language, [lexicon]).pairs, np.arange(len(vocabulary))
    lemmas[pairs[::-1, 1]] = pairs[::-1, 0]
    return lemmas


def _report_recovery(source: VectorsInput, vectors: Vectors, pairs: np.ndarray, lemmas: np.ndarray) -> None:
    """Say how often a term that the lexicon did not link would be offered one of its synonyms."""
    held, recipe = choose_held_out(pairs, 0), recipe_of(source)
    if not held or (recipe and augments(recipe)):  # Links that training has seen cannot be hidden afterwards.
        return
    basis = "If these vectors were made with this lexicon, that flatters them."
    if recipe and recipe.specialize and recipe.method == "skipgram":
        vectors = load_vectors(
            RunFolder.holding(cast(PathLike, source)).path, table=vars(recipe.model)["vectors"]
        ).crop(vectors.words)
        basis = "That is by the run's text alone, since its steps have seen the links."
    ranker, found = Ranker(vectors.unit_rows(slice(None)), np.array(list(held))), 0
    for term, candidates, _, _ in ranker.rankings(list(held), {}, {}):
        found += not held[term].isdisjoint(candidates[lemmas[candidates] != lemmas[term]][:NEAREST].tolist())
    log.info(
        "Of %s terms whose links were all hidden, %.0f%% were offered a known synonym in the first %d. %s",
        f"{len(held):,}", 100 * found / len(held), NEAREST, basis,
    )  # fmt: skip


def _records(
    ranking: Ranking, term: str, vocabulary: Vocabulary, lemmas: np.ndarray, topn: int
) -> Iterator[dict[str, Any]]:
    words, counts = vocabulary.words, vocabulary.counts
    inflected = lemmas[ranking.candidates] == lemmas[ranking.term]
    for place in (*np.flatnonzero(~inflected)[:topn], *np.flatnonzero(inflected)[:_MOST_INFLECTIONS]):
        row = ranking.candidates[place]
        yield {
            "term": term.replace("_", " "),
            "candidate": words[row].replace("_", " ").strip() or words[row],
            "score": round(float(ranking.scores[place]), 3),
            "cosine": round(float(ranking.cosines[place]), 3),
            "kind": "inflection" if inflected[place] else _kind(words[ranking.term], words[row]),
            "term_count": None if counts is None else int(counts[ranking.term]),
            "candidate_count": None if counts is None else int(counts[row]),
        }


def _kind(term: str, candidate: str) -> str:
    """IL-6 and IL6 are one word, as tumour and tumor are. IL-6 and IL-8 are not."""
    first, second = (re.sub(r"[\W_]", "", word.casefold()) for word in (term, candidate))
    if first == second:
        return "spelling"
    may_be = first[:1] == second[:1] and abs(len(first) - len(second)) < 3 and (first + second).isalpha()
    return "spelling" if may_be and SequenceMatcher(None, first, second).ratio() >= _SPELT_ALIKE else "synonym"


def _add_sentences(records: list[dict[str, Any]], corpus: Corpus) -> None:
    sides = ("term", "candidate")
    sentences = example_sentences(corpus, {record[side] for record in records for side in sides})
    for record in records:
        for side in sides:
            if record[f"{side}_count"] is None and (row := corpus.vocabulary.find(record[side])) is not None:
                record[f"{side}_count"] = int(corpus.counts[row])
            record[f"{side}_sentence"] = sentences.get(record[side], "")
