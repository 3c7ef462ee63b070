"""The command `suggest`, which proposes synonyms for the terms of a text or of a glossary."""

from collections.abc import Container, Iterator
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from lexigraft.concepts.definitions import ConceptsInput, read_concepts
from lexigraft.console import log
from lexigraft.corpus.corpus import Corpus
from lexigraft.corpus.occurrences import examples_of
from lexigraft.corpus.prepare import CorpusEvidence, settings_like
from lexigraft.corpus.quotes import Quote
from lexigraft.corpus.readers.inputs import CorpusInput
from lexigraft.errors import LexigraftError, require, require_range
from lexigraft.evaluation.held_out_links import NEAREST, both_ways, choose_held_out, synonym_rows
from lexigraft.io.guard import guarding_inputs
from lexigraft.io.sources import PathLike
from lexigraft.io.spreadsheets import check_sheet, write_sheet
from lexigraft.lexicon.forms import inflected_forms
from lexigraft.lexicon.knowledge import Knowledge, LexiconInput
from lexigraft.lexicon.lexicon import RELATIONS, Lexicon, term_identity
from lexigraft.lexicon.links import linked_pairs, term_rows
from lexigraft.results import Results, methods_paragraph
from lexigraft.runs.run import Run, VectorsInput, knowledge_beside, load_vectors
from lexigraft.runs.text import read_like
from lexigraft.suggestions.candidates import Ranker, Ranking
from lexigraft.suggestions.clues import Clues
from lexigraft.suggestions.short_sheet import Pair, best_pairs, direction_of
from lexigraft.text.vocabulary import Vocabulary
from lexigraft.vectors.vectors import Vectors

_FOR_A_TERM = 10
_FOR_A_CONCEPT = 50
_MOST_INFLECTIONS = 3
_USES_FOR_A_SPELLING, _MOST_TERMS_SAMPLED = 3, 5000
_SIDES = ("term", "candidate")
_METHODS = methods_paragraph(
    [
        "Candidate synonyms were ranked by the text's own statements (abbreviations in brackets, and phrases such as "
        "'also known as'), by their spelling, and by the cosine of their word vectors."
    ],
    None,
    ["Schwartz and Hearst (2003)"],
)


@guarding_inputs()
def suggest(
    vectors: VectorsInput,
    out: PathLike | None = None,
    *,
    lexicon: LexiconInput | None = None,
    concepts: ConceptsInput | None = None,
    corpus: CorpusInput | Corpus | None = None,
    topn: int | None = None,
    short: bool = False,
    with_steps: bool = False,
    language: str | None = None,
    limit: int | None = None,
    encoding: str | None = None,
    overwrite: bool = False,
) -> Results:
    """Propose synonyms and abbreviations, or further words for your concepts, in a sheet to review.

    Write yes under `accept`, and the sheet loads as a lexicon of those rows, or as concepts.

    Args:
        vectors: A vector file, run, checkpoint or name.
        out: The sheet to write: a .csv, .tsv or .xlsx file.
        lexicon: Names or files of the lexicons whose terms get candidates. Without any, the sheet is short.
        concepts: Concepts with their seeds, as `score` takes them. The sheet then has further words for each.
        corpus: A prepared corpus or text, which gives evidence and a sentence for each term. Default: a run's own.
        topn: Candidates for each term of the lexicon, which its inflected forms follow, or for each concept. Default:
            10 for a term, and 50 for a concept.
        short: List only the best few hundred pairs, and not candidates for each term.
        with_steps: Use a run's final vectors, and not those from the text alone.
        language: The language of named lexicons and of inflection. Default: English, or a run's own.
        limit: Load only this many first rows.
        encoding: The encoding of the files, if it is not UTF-8.
        overwrite: Replace `out` if it exists.
    """
    topn = (_FOR_A_TERM if concepts is None else _FOR_A_CONCEPT) if topn is None else topn
    require_range("topn", topn, 1)
    require(concepts is None or (lexicon is None and not short), "--concepts goes with neither --lexicon nor --short.")
    seeds = None if concepts is None else read_concepts(concepts, encoding)
    target = None if out is None else check_sheet(out, overwrite)
    run = Run.of(vectors)
    source = run.text_vectors if run and not with_steps else vectors
    loaded = load_vectors(source, limit=limit, encoding=encoding).without_zeros()
    vocabulary, language = loaded.vocabulary, language or loaded.tokenizer.language
    reading = {"language": language, "encoding": encoding} | (run.text.reading_options(corpus) if run else {})
    witness = None if corpus is None else CorpusEvidence(corpus, settings_like(vocabulary, **reading))
    knowledge = replace(knowledge_beside(vocabulary, run, encoding, witness), language=language).naming(lexicon)
    require(len(loaded) > 2, f"{len(loaded)} words are too few to suggest any.")
    known = None if lexicon is None else _usable(knowledge, vocabulary)
    text = read_like(witness.given, vocabulary, **reading) if witness else _own_corpus(run)
    if seeds is not None:
        from lexigraft.concepts.growing import suggest_for_concepts  # It loads Numba.

        if text is None:
            raise LexigraftError("Growing concepts needs the text. Give a run whose text is at hand, or a --corpus.")
        grown = suggest_for_concepts(seeds, text, loaded, topn)
        if target:
            write_sheet(target, grown)
        return grown
    if text is None or text.facts.documents is None:
        log.info("No text is at hand as it was written, so no abbreviations are found. Give one with --corpus.")
    if text is not None and not witness:
        loaded = _as_far_as_written(loaded, text, known)
        vocabulary = loaded.vocabulary
    clues = Clues(vocabulary, language, _lemmas(vocabulary, language, known), text, known is not None and not short)

    if known is None or short:
        pairs = best_pairs(loaded, clues, partial(_new_to, known))
        require(pairs, "Nothing was found that is worth suggesting. The text may be too small.")
    else:
        _report_recovery(run, loaded, synonym_rows(known, vocabulary), clues)
        pairs = list(_for_each_term(loaded, known, clues, topn))
        require(pairs, "The lexicon already links every word that is near its terms.")
    records = sheet_rows(
        pairs, loaded, text, {term for term in known.written if "_" not in term} if known is not None else ()
    )
    if target:
        write_sheet(target, records)
    return Results(records, _METHODS)


def _as_far_as_written(vectors: Vectors, text: Corpus, known: Lexicon | None) -> Vectors:
    """Drop the words that neither the text nor the lexicon has. A run's steps add some, such as `writeahead`."""
    written = set(text.words).union(known.keys if known is not None else ())
    if all(word in written for word in vectors.words):
        return vectors
    written.update(text.types)
    return vectors.select(np.array([row for row, word in enumerate(vectors.words) if word in written], np.int64))


def _usable(knowledge: Knowledge, vocabulary: Vocabulary) -> Lexicon:
    require(knowledge.named, "No lexicon was given.")
    known = knowledge.as_one()
    found, total = int((term_rows(known, vocabulary) >= 0).sum()), len(known.keys)
    require(found, f"The vectors have 0 of the lexicon's {total:,} terms. Check its language and spelling.")
    log.info("The vectors have %s of the lexicon's %s terms.", f"{found:,}", f"{total:,}")
    return known


def _new_to(known: Lexicon | None, pair: Pair) -> Pair | None:
    """The pair with the lexicon's term first, if it has one of the two and does not link them."""
    if known is None:
        return pair
    for term, other in (pair[:2], pair[1::-1]):
        if known.number_of(term_identity(term)) is not None:
            linked = {term_identity(each) for relation in RELATIONS for each in known.linked(term, relation)}
            return None if term_identity(other) in linked else pair._replace(term=term, candidate=other)
    return None


def _for_each_term(vectors: Vectors, known: Lexicon, clues: Clues, topn: int) -> Iterator[Pair]:
    rows = term_rows(known, vectors.vocabulary)
    terms = np.unique(rows[rows >= 0])
    synonyms, linked = both_ways(synonym_rows(known, vectors.vocabulary)), both_ways(linked_pairs(known, rows))
    spelt = dict(zip(reversed(rows.tolist()), reversed(known.written)))
    for ranking in Ranker(vectors.unit_rows(slice(None)), terms, clues, topn).rankings(
        terms.tolist(), synonyms, linked
    ):
        for row, score, kind in _offered(ranking, clues, topn):
            yield Pair(spelt[ranking.term], vectors.words[row], score, kind, clues.statement(ranking.term, row))


def _offered(ranking: Ranking, clues: Clues, topn: int) -> list[tuple[int, float, str]]:
    """The best candidates with their scores and kinds, and after them the term's inflected forms."""
    found = [
        (row, score, clues.kind(ranking.term, row))
        for row, score in zip(ranking.candidates.tolist(), ranking.scores.tolist())
    ]
    inflected = [each for each in found if each[2] == "inflection"]
    return [each for each in found if each[2] != "inflection"][:topn] + inflected[:_MOST_INFLECTIONS]


def _own_corpus(run: Run | None) -> Corpus | None:
    try:
        return run.corpus if run else None
    except LexigraftError as error:
        log.warning("The sheet has no sentences. %s", error)
        return None


def _lemmas(vocabulary: Vocabulary, language: str, lexicon: Lexicon | None) -> np.ndarray:
    """The row of each word's lemma, which may be its own."""
    pairs, lemmas = (
        inflected_forms(vocabulary, language, [] if lexicon is None else [lexicon]).pairs,
        np.arange(len(vocabulary)),
    )
    lemmas[pairs[::-1, 1]] = pairs[::-1, 0]
    return lemmas


def _report_recovery(run: Run | None, vectors: Vectors, pairs: np.ndarray, clues: Clues) -> None:
    """Say how often a term that the lexicon did not link would be offered one of its synonyms."""
    held = choose_held_out(pairs, 0)
    # Links that training has seen cannot be hidden afterwards.
    if not held or (run and run.recipe.trains_with_lexicon):
        return
    basis = "If these vectors were made with this lexicon, that flatters them."
    if run and run.recipe.specialize and run.recipe.method == "skipgram":
        vectors = run.text_vectors.crop(vectors.words)
        basis = "That is by the run's text alone, since its steps have seen the links."
    rankings = Ranker(vectors.unit_rows(slice(None)), np.array(list(held)), clues, NEAREST).rankings(list(held), {}, {})
    found = sum(
        any(row in held[each.term] for row, _, _ in _offered(each, clues, NEAREST)[:NEAREST]) for each in rankings
    )
    log.info(
        "Of %s terms whose links were all hidden, %.0f%% were offered a known synonym in the first %d. %s",
        f"{len(held):,}", 100 * found / len(held), NEAREST, basis,
    )  # fmt: skip


def sheet_rows(
    pairs: list[Pair], vectors: Vectors, corpus: Corpus | None, own_spellings: Container[str] = ()
) -> list[dict[str, Any]]:
    """Return the sheet's row for each pair.

    A sentence that joins the two terms is the candidate's. A term with no vector has its words' sum.
    The terms in `own_spellings` are written as they are given, and the others as the text writes them.
    """
    terms = list(dict.fromkeys(side for pair in pairs for side in pair[:2]))
    examples = (
        examples_of(terms, corpus, _USES_FOR_A_SPELLING if len(terms) <= _MOST_TERMS_SAMPLED else 1) if corpus else {}
    )
    rows, counts = {term: vectors.find(term) for term in terms}, vectors.vocabulary.counts
    units = {term: direction_of(term, vectors) for term in terms}

    def count(term: str) -> int | None:
        if counts is not None and rows[term] is not None and not (" " in term and term in examples):
            return int(counts[rows[term]])
        return examples[term].uses if term in examples else None

    def spelling(term: str) -> str:
        """Return a term as the text usually writes it. Of one that a sentence gave, only a first capital may go."""
        usual = examples[term].spelling if term in examples else ""
        if term in own_spellings:
            return term
        if vectors.vocabulary.exact(term) is None:
            return usual if usual[1:] == term[1:] else term
        return usual or term.replace("_", " ").strip() or term

    records = []
    for pair in pairs:
        sides = dict(zip(_SIDES, pair[:2]))
        record: dict[str, Any] = {side: spelling(term) for side, term in sides.items()}
        cosine = float(np.vdot(units[pair.term], units[pair.candidate]))
        record |= {"score": round(pair.score, 3), "cosine": round(cosine, 3), "kind": pair.kind}
        record |= {f"{side}_count": count(term) for side, term in sides.items()}
        if corpus:
            quotes = {side: examples[term].quote if term in examples else Quote("", "") for side, term in sides.items()}
            quotes["candidate"] = pair.statement.quote if pair.statement else quotes["candidate"]
            record |= {f"{side}_sentence": quote.text for side, quote in quotes.items()}
            record |= {f"{side}_document": quote.id for side, quote in quotes.items()}
        records.append(record | {"accept": ""})
    return records
