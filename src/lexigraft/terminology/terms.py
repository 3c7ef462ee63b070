"""The command `terms`, which lists the terms of a field, best first."""

from collections.abc import Iterator
from typing import Any

from lexigraft.console import log, pluralize, progress, quiet
from lexigraft.corpus.corpus import Corpus
from lexigraft.corpus.language import OtherLanguage, check_language
from lexigraft.corpus.prepare import (
    can_be_read_again,
    open_documents,
    prepared_path,
    restore_original_words,
    settings_as_written,
)
from lexigraft.corpus.readers.inputs import CorpusInput, is_running_text
from lexigraft.corpus.word_classes import tagged_words
from lexigraft.errors import require, require_range
from lexigraft.io.guard import guarding_inputs
from lexigraft.io.sources import PathLike
from lexigraft.io.spreadsheets import check_sheet, write_sheet
from lexigraft.lexicon.knowledge import LexiconInput
from lexigraft.lexicon.lexicon import Lexicon
from lexigraft.results import Results, methods_paragraph
from lexigraft.runs.run import Run, RunInput, knowledge_for_vectors
from lexigraft.terminology.evidence import TermEvidence, gather_evidence
from lexigraft.terminology.finding import MOST_WORDS_RANKED, FoundTerm, find_terms
from lexigraft.terminology.words import CorpusWords
from lexigraft.text.function_words import stop_words
from lexigraft.text.keyness import reference_frequencies

_FEWEST_WORDS = 20_000
_PAPERS = ("Justeson and Katz (1995)", "Bouma (2009)", "Schwartz and Hearst (2003)")


@guarding_inputs()
def terms(
    texts: CorpusInput | Corpus | RunInput,
    out: PathLike | None = None,
    *,
    language: str | None = None,
    topn: int = 500,
    lexicon: LexiconInput | None = None,
    encoding: str | None = None,
    overwrite: bool = False,
) -> Results:
    """List the words and phrases that are the terms of a text's field, best first. It needs no training.

    Each row has the term as the text usually writes it, its variants and abbreviation, its count, its number of
    documents, and an example passage with its location. Write yes in the column `accept` for the terms that you want.
    The sheet then loads as a lexicon, and `train` makes one token of each of those terms.

    Args:
        texts: Files, folders, a prepared corpus or a run. In Python, also texts in memory or a DataFrame.
        out: The sheet to write: a .csv, .tsv or .xlsx file.
        language: The language's code, or xx for any that is written with spaces. Default: the run's, or detected.
        topn: How many terms to list, or 0 for all.
        lexicon: Names or files of glossaries. The column `in_glossary` marks the terms that they have.
        encoding: The encoding of the files, if it is not UTF-8.
        overwrite: Replace `out` if it exists.
    """
    require_range("topn", topn, 0)
    settings_as_written(language=language or "en", encoding=encoding)  # Validate both before any text is read.
    target = None if out is None else check_sheet(out, overwrite)
    only = texts[0] if isinstance(texts, list | tuple) and len(texts) == 1 else texts
    run = None if is_running_text(only) else Run.of(only)
    source = run.corpus if run else _open_text(texts, language, encoding)
    language = language or source.settings.language
    glossary = None
    if lexicon is not None:
        knowledge = knowledge_for_vectors(source.vocabulary, run, encoding, source.side_by_side).with_lexicons(lexicon)
        require(knowledge.named, "No lexicon was given.")
        glossary = knowledge.merged_lexicon()

    with progress("Finding terms", None):
        corpus = restore_original_words(source)
        words = CorpusWords(corpus, language)
        found = find_terms(corpus, words, language, tagged_words(source), topn)
        require(
            found, f"No term occurs more than once in these {pluralize(corpus.word_count, 'word')}. Give more text."
        )
        evidence = gather_evidence(found, corpus, words, language)
    _report_limits(corpus, language)
    rows = list(map(_make_row, found, evidence))
    if glossary is not None:
        _mark_known(rows, glossary, words)
    rows = [row | {"accept": ""} for row in rows]
    if target:
        write_sheet(target, list(map(_format_for_sheet, rows)))
    return Results(rows, _describe_methods(corpus, language))


def _open_text(given: CorpusInput | Corpus, language: str | None, encoding: str | None) -> Corpus:
    """Open a text or a prepared corpus, keeping its case. If no language is given, detect one that is not English."""
    given = [*given] if isinstance(given, Iterator) else given
    settings = settings_as_written(language=language or "en", encoding=encoding)
    corpus = open_documents(given, settings, own_options=("language", "encoding"))
    if prepared_path(given):
        return corpus
    try:
        check_language(corpus, named=language is not None)
    except OtherLanguage as found:
        if not can_be_read_again(given, settings):
            raise
        found.announce("--language")
        with quiet():  # The first reading has reported on the files.
            return _open_text(given, found.language, encoding)
    return corpus


def _report_limits(corpus: Corpus, language: str) -> None:
    """Log what limits the ranking: missing reference frequencies, too little text, or the use of a sample."""
    if not reference_frequencies(language):
        guessed = "" if stop_words(language) else " Its stop words were guessed from the text."
        log.warning(
            "The language %s has no reference frequencies to compare the text with, so expect more everyday words "
            "among the terms.%s", language, guessed,
        )  # fmt: skip
    if corpus.word_count < _FEWEST_WORDS:
        log.warning(
            "The text has only %s. Below %s words, few terms are repeated, so the ranking is unreliable.",
            pluralize(corpus.word_count, "word"), f"{_FEWEST_WORDS:,}",
        )  # fmt: skip
    if corpus.word_count > MOST_WORDS_RANKED:
        log.info(
            "Terms were ranked on an evenly spaced sample of %s words. Their counts are for the whole text.",
            f"{MOST_WORDS_RANKED:,}",
        )


def _make_row(term: FoundTerm, evidence: TermEvidence) -> dict[str, Any]:
    """Build the result row for one term, with its score, counts, variants, and an example passage and its location."""
    usual, *variants = evidence.spellings
    quote, place, _ = evidence.citation
    return {
        "term": usual,
        "score": round(term.score, 3),
        "count": evidence.uses,
        "documents": evidence.documents,
        "variants": [*variants, *filter(None, [term.long_form])],
        "abbreviation": term.abbreviation,
        "passage": quote.text,
        "document": quote.id,
        **place._asdict(),
    }


def _mark_known(rows: list[dict[str, Any]], glossary: Lexicon, words: CorpusWords) -> None:
    """Set `in_glossary` in each row to whether the glossary has the term or its abbreviation, and log the total."""
    known = set(map(words.key_of, glossary.written))
    for row in rows:
        forms = [row["term"], *row["variants"], row["abbreviation"] or row["term"]]
        row["in_glossary"] = not known.isdisjoint(map(words.key_of, forms))
    log.info(
        "The glossary has %s of these %s.", f"{sum(row['in_glossary'] for row in rows):,}", pluralize(len(rows), "term")
    )


def _format_for_sheet(row: dict[str, Any]) -> dict[str, Any]:
    """Format a result row for a spreadsheet: variants joined by semicolons, and `in_glossary` as "yes" or blank."""
    marks = {"in_glossary": "yes" if row["in_glossary"] else ""} if "in_glossary" in row else {}
    return row | {"variants": "; ".join(row["variants"])} | marks


def _describe_methods(corpus: Corpus, language: str) -> str:
    """Return the paragraph, for a paper's methods section, that describes how the terms were ranked."""
    keyness = (
        "their words' keyness against wordfreq's frequencies"
        if reference_frequencies(language)
        else "their words' length and burstiness, as the language had no reference frequencies"
    )
    sample = f" The ranking used an even sample of {MOST_WORDS_RANKED:,} words." * (
        corpus.word_count > MOST_WORDS_RANKED
    )
    return methods_paragraph(
        [
            f"Candidate terms were the recurring noun phrases of up to five words in a text of {corpus.word_count:,} "
            f"words (language: {language}). They were ranked by {keyness}, their frequency and spread, the normalised "
            f"pointwise mutual information of their words, their grammatical surroundings and their spelling.{sample}"
        ],
        None,
        _PAPERS,
    )
