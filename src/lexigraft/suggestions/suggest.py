"""The command `suggest`, which proposes synonyms for the terms of a text or of a glossary."""

from collections.abc import Container, Iterator
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from lexigraft.concepts.definitions import ConceptsInput, read_concepts
from lexigraft.console import log
from lexigraft.corpus.corpus import Corpus
from lexigraft.corpus.occurrences import find_examples
from lexigraft.corpus.prepare import CorpusEvidence, settings_like
from lexigraft.corpus.quotes import Quote
from lexigraft.corpus.readers.inputs import CorpusInput
from lexigraft.errors import LexigraftError, require, require_range
from lexigraft.evaluation.held_out_links import NEAREST, choose_held_out, partners_by_row, synonym_rows
from lexigraft.io.guard import guarding_inputs
from lexigraft.io.sources import PathLike
from lexigraft.io.spreadsheets import check_sheet, write_sheet
from lexigraft.lexicon.forms import inflected_forms
from lexigraft.lexicon.knowledge import Knowledge, LexiconInput
from lexigraft.lexicon.lexicon import RELATIONS, Lexicon, term_identity
from lexigraft.lexicon.links import linked_pairs, term_rows
from lexigraft.results import Results, methods_paragraph
from lexigraft.runs.run import Run, VectorsInput, knowledge_for_vectors, load_vectors
from lexigraft.runs.text import open_like_vocabulary
from lexigraft.suggestions.candidates import Ranker, Ranking
from lexigraft.suggestions.clues import SynonymEvidence
from lexigraft.suggestions.short_sheet import Pair, best_pairs, term_unit_vector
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

    Write yes in the column `accept` for the rows that you want. The sheet then loads as a lexicon, or as concepts.

    Args:
        vectors: A vector file, run, checkpoint or name.
        out: The sheet to write: a .csv, .tsv or .xlsx file.
        lexicon: Names or files of the lexicons whose terms get candidates. Without one, the sheet lists the best few
            hundred pairs of the whole text.
        concepts: Concepts with their seed words, as `score` takes them. The sheet then has further words for each.
        corpus: A prepared corpus or text, which gives evidence and an example sentence for each term. Default: the
            run's text.
        topn: How many candidates to list for each lexicon term or each concept. A term's inflected forms are listed
            after its candidates. Default: 10 for a term, and 50 for a concept.
        short: List only the best few hundred pairs, instead of candidates for each term.
        with_steps: Use a run's final vectors, after its specialisation steps, instead of those from the text alone.
        language: The language of named lexicons and of inflection. Default: the run's language, or English.
        limit: Load only the first this many vectors.
        encoding: The encoding of the files, if it is not UTF-8.
        overwrite: Replace `out` if it exists.
    """
    topn = (_FOR_A_TERM if concepts is None else _FOR_A_CONCEPT) if topn is None else topn
    require_range("topn", topn, 1)
    require(
        concepts is None or (lexicon is None and not short), "--concepts cannot be combined with --lexicon or --short."
    )
    seeds = None if concepts is None else read_concepts(concepts, encoding)
    target = None if out is None else check_sheet(out, overwrite)
    run = Run.of(vectors)
    source = run.text_vectors if run and not with_steps else vectors
    loaded = load_vectors(source, limit=limit, encoding=encoding).without_zeros()
    vocabulary, language = loaded.vocabulary, language or loaded.tokenizer.language
    reading = {"language": language, "encoding": encoding} | (run.text.reading_options(corpus) if run else {})
    evidence = None if corpus is None else CorpusEvidence(corpus, settings_like(vocabulary, **reading))
    knowledge = replace(knowledge_for_vectors(vocabulary, run, encoding, evidence), language=language).with_lexicons(
        lexicon
    )
    require(len(loaded) > 2, f"Suggestions need vectors for at least 3 words, and these have {len(loaded)}.")
    known = None if lexicon is None else _load_lexicon(knowledge, vocabulary)
    text = open_like_vocabulary(evidence.given, vocabulary, **reading) if evidence else _open_run_corpus(run)
    if seeds is not None:
        from lexigraft.concepts.growing import suggest_for_concepts  # It loads Numba.

        if text is None:
            raise LexigraftError(
                "Suggesting words for concepts needs the text. Give it with --corpus, or give a run that still has it."
            )
        grown = suggest_for_concepts(seeds, text, loaded, topn)
        if target:
            write_sheet(target, grown)
        return grown
    if text is None or text.facts.documents is None:
        log.info("The original text is not available, so no abbreviations can be found. Give it with --corpus.")
    if text is not None and not evidence:
        loaded = _drop_added_words(loaded, text, known)
        vocabulary = loaded.vocabulary
    clues = SynonymEvidence(
        vocabulary, language, _lemma_rows(vocabulary, language, known), text, known is not None and not short
    )

    if known is None or short:
        pairs = best_pairs(loaded, clues, partial(_keep_if_new, known))
        require(pairs, "Nothing was found that is worth suggesting. The text may be too small.")
    else:
        _report_recovery(run, loaded, synonym_rows(known, vocabulary), clues)
        pairs = list(_suggest_for_each_term(loaded, known, clues, topn))
        require(pairs, "There is nothing to suggest: the lexicon already links every word that is near its terms.")
    records = sheet_rows(
        pairs, loaded, text, {term for term in known.written if "_" not in term} if known is not None else ()
    )
    if target:
        write_sheet(target, records)
    return Results(records, _METHODS)


def _drop_added_words(vectors: Vectors, text: Corpus, known: Lexicon | None) -> Vectors:
    """Return the vectors without the words that neither the text nor the lexicon has.

    A run's steps add such words, for example `writeahead`.
    """
    written = set(text.words).union(known.keys if known is not None else ())
    if all(word in written for word in vectors.words):
        return vectors
    written.update(text.types)
    return vectors.select(np.array([row for row, word in enumerate(vectors.words) if word in written], np.int64))


def _load_lexicon(knowledge: Knowledge, vocabulary: Vocabulary) -> Lexicon:
    """Merge the named lexicons into one and return it, after logging how many of its terms the vocabulary has.

    Raise an error if no lexicon was named, or if the vocabulary has none of its terms.
    """
    require(knowledge.named, "No lexicon was given.")
    known = knowledge.merged_lexicon()
    found, total = int((term_rows(known, vocabulary) >= 0).sum()), len(known.keys)
    require(found, f"The vectors have 0 of the lexicon's {total:,} terms. Check its language and spelling.")
    log.info("The vectors have %s of the lexicon's %s terms.", f"{found:,}", f"{total:,}")
    return known


def _keep_if_new(known: Lexicon | None, pair: Pair) -> Pair | None:
    """Return the pair with the lexicon's term first, or None if the lexicon has neither term or already links them.

    Without a lexicon, the pair is returned unchanged.
    """
    if known is None:
        return pair
    for term, other in (pair[:2], pair[1::-1]):
        if known.number_of(term_identity(term)) is not None:
            linked = {term_identity(each) for relation in RELATIONS for each in known.linked(term, relation)}
            return None if term_identity(other) in linked else pair._replace(term=term, candidate=other)
    return None


def _suggest_for_each_term(vectors: Vectors, known: Lexicon, clues: SynonymEvidence, topn: int) -> Iterator[Pair]:
    """Yield the best `topn` candidates, and a few inflected forms, for each lexicon term that has a vector."""
    rows = term_rows(known, vectors.vocabulary)
    terms = np.unique(rows[rows >= 0])
    synonyms, linked = (
        partners_by_row(synonym_rows(known, vectors.vocabulary)),
        partners_by_row(linked_pairs(known, rows)),
    )
    spelt = dict(zip(reversed(rows.tolist()), reversed(known.written)))
    for ranking in Ranker(vectors.unit_rows(slice(None)), terms, clues, topn).rankings(
        terms.tolist(), synonyms, linked
    ):
        for row, score, kind in _top_candidates(ranking, clues, topn):
            yield Pair(spelt[ranking.term], vectors.words[row], score, kind, clues.statement(ranking.term, row))


def _top_candidates(ranking: Ranking, clues: SynonymEvidence, topn: int) -> list[tuple[int, float, str]]:
    """Return the best `topn` candidates as (row, score, kind), followed by a few of the term's inflected forms."""
    found = [
        (row, score, clues.kind(ranking.term, row))
        for row, score in zip(ranking.candidates.tolist(), ranking.scores.tolist())
    ]
    inflected = [each for each in found if each[2] == "inflection"]
    return [each for each in found if each[2] != "inflection"][:topn] + inflected[:_MOST_INFLECTIONS]


def _open_run_corpus(run: Run | None) -> Corpus | None:
    """Return the run's corpus, or None if there is no run. If the corpus cannot be opened, warn and return None."""
    try:
        return run.corpus if run else None
    except LexigraftError as error:
        log.warning("The sheet has no example sentences, because the run's text could not be opened. %s", error)
        return None


def _lemma_rows(vocabulary: Vocabulary, language: str, lexicon: Lexicon | None) -> np.ndarray:
    """Return the row of each word's lemma. A word that is no inflected form maps to its own row."""
    pairs, lemmas = (
        inflected_forms(vocabulary, language, [] if lexicon is None else [lexicon]).pairs,
        np.arange(len(vocabulary)),
    )
    lemmas[pairs[::-1, 1]] = pairs[::-1, 0]
    return lemmas


def _report_recovery(run: Run | None, vectors: Vectors, pairs: np.ndarray, clues: SynonymEvidence) -> None:
    """Log how well the suggestions work: hide some terms' known synonyms, and count how many terms get one back.

    `pairs` has the rows of the known synonyms. Nothing is logged if the run was trained with a lexicon.
    """
    held = choose_held_out(pairs, 0)
    # Links that training has seen cannot be hidden afterwards.
    if not held or (run and run.recipe.trains_with_lexicon):
        return
    basis = "If these vectors were made with this lexicon, the figure is too optimistic."
    if run and run.recipe.specialize and run.recipe.method == "skipgram":
        vectors = run.text_vectors.crop(vectors.words)
        basis = "The check used the vectors from the run's text alone, since its later steps have seen the synonyms."
    rankings = Ranker(vectors.unit_rows(slice(None)), np.array(list(held)), clues, NEAREST).rankings(list(held), {}, {})
    found = sum(
        any(row in held[each.term] for row, _, _ in _top_candidates(each, clues, NEAREST)[:NEAREST])
        for each in rankings
    )
    log.info(
        "As a check, the known synonyms of %s terms were hidden, and %.0f%% of those terms got one back among their "
        "first %d suggestions (higher is better). %s",
        f"{len(held):,}", 100 * found / len(held), NEAREST, basis,
    )  # fmt: skip


def sheet_rows(
    pairs: list[Pair], vectors: Vectors, corpus: Corpus | None, own_spellings: Container[str] = ()
) -> list[dict[str, Any]]:
    """Build the sheet's row for each pair, with its score, cosine, counts and, given a corpus, example sentences.

    If a sentence links the two terms, it is shown as the candidate's sentence. A term without a vector uses the sum of
    its words' vectors. The terms in `own_spellings` are written as given, and the others as the text writes them.
    """
    terms = list(dict.fromkeys(side for pair in pairs for side in pair[:2]))
    examples = (
        find_examples(terms, corpus, _USES_FOR_A_SPELLING if len(terms) <= _MOST_TERMS_SAMPLED else 1) if corpus else {}
    )
    rows, counts = {term: vectors.find(term) for term in terms}, vectors.vocabulary.counts
    units = {term: term_unit_vector(term, vectors) for term in terms}

    def count(term: str) -> int | None:
        """Return a term's count from the vocabulary, or else from the corpus, or None if neither has it."""
        if counts is not None and rows[term] is not None and not (" " in term and term in examples):
            return int(counts[rows[term]])
        return examples[term].uses if term in examples else None

    def spelling(term: str) -> str:
        """Return the spelling to show for a term, which is normally the text's usual one.

        A term in `own_spellings` is unchanged. A term that is not a vocabulary key may change only in its first letter.
        """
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
