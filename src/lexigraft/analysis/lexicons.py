"""The command `lexicon`, which reports what was read from a lexicon and how much of it occurs in a corpus."""

from contextlib import suppress
from dataclasses import replace
from typing import Any

import numpy as np

from lexigraft.console import log, quiet
from lexigraft.corpus.corpus import Corpus
from lexigraft.corpus.phrases import listed_terms_by_number
from lexigraft.corpus.prepare import CorpusEvidence, open_without_options, prepared_path
from lexigraft.corpus.readers.inputs import CorpusInput
from lexigraft.corpus.settings import CorpusSettings
from lexigraft.errors import LexigraftError, require
from lexigraft.io.guard import guarding_inputs
from lexigraft.io.sources import PathLike
from lexigraft.lexicon.bilingual.dictionary import Dictionary
from lexigraft.lexicon.cache import IsDictionary, LexiconCache
from lexigraft.lexicon.coverage import in_another_language, link_counts, sample_links
from lexigraft.lexicon.knowledge import Knowledge, LexiconInput
from lexigraft.lexicon.lexicon import RELATIONS, Lexicon
from lexigraft.lexicon.links import term_rows
from lexigraft.lexicon.load import save_lexicon
from lexigraft.text.term_matching import all_matches

_LACKING_SHOWN = 12


@guarding_inputs()
def describe_lexicon(
    lexicons: LexiconInput,
    *,
    corpus: CorpusInput | Corpus | None = None,
    language: str | None = None,
    encoding: str | None = None,
    format: str | None = None,
    columns: str | None = None,
    solr: PathLike | None = None,
    overwrite: bool = False,
) -> list[dict[str, Any]]:
    """Show what is read from each lexicon, what is skipped, and how many of its terms occur in a corpus.

    Args:
        lexicons: Names or files, which may be bilingual dictionaries.
        corpus: A prepared corpus, or anything that `prepare` takes.
        language: The language to load for a lexicon that is given by name, or from a file with several languages.
            Default: the corpus's, or English.
        encoding: The encoding of the lexicons, if it is not UTF-8.
        format: The files' format, if it cannot be detected from their content.
        columns: What a table's columns hold: `word,synonym,-,antonym`, or `Heading=word,Heading=synonym`.
        solr: Write their synonyms to this file, in Solr's format.
        overwrite: Replace that file if it exists.
    """
    prepared = None if corpus is None else prepared_path(corpus)
    language = language or (Corpus(prepared).settings.language if prepared else "en")
    evidence = None if corpus is None else CorpusEvidence(corpus, CorpusSettings(language=language))
    knowledge = Knowledge(language, encoding, LexiconCache(evidence, format=format, columns=columns)).with_lexicons(
        lexicons
    )
    require(knowledge.named, "No lexicon was given.")
    with quiet():  # Warnings are returned in the result instead.
        opened = [_open_source(item, knowledge) for item in knowledge.named]
    if solr is not None:
        save_lexicon(knowledge.merged_lexicon(), solr, overwrite=overwrite, format="solr")
        log.info("Wrote %s.", solr)
    text = open_without_options(evidence.given, evidence.settings) if evidence else None
    descriptions = []
    for lexicon, dictionary in opened:
        found = _summarise_lexicon(lexicon) | (
            {"corpus": _corpus_coverage(lexicon, text)} if text and lexicon.keys else {}
        )
        descriptions.append(found | ({"dictionary": _describe_dictionary(dictionary, text)} if dictionary else {}))
    return descriptions


def _open_source(item: PathLike | Lexicon, knowledge: Knowledge) -> tuple[Lexicon, Dictionary | None]:
    """Open a source, and return it as a lexicon and as a bilingual dictionary, or None if it is not one.

    A plain bilingual dictionary gives an empty lexicon. A non-English wordnet or Wiktionary file may give both.
    """
    as_dictionary = replace(knowledge, dictionary=str(item)).open_dictionary
    try:
        (lexicon,) = knowledge.with_lexicons(item).open_named()
    except IsDictionary:
        lexicon, dictionary = Lexicon(), as_dictionary()
        lexicon.reading = dictionary.reading
        return lexicon, dictionary
    if lexicon.reading.format in ("omw", "wn-lmf", "kaikki") and lexicon.reading.language not in ("en", None):
        with suppress(LexigraftError):
            return lexicon, as_dictionary()
    return lexicon, None


def _describe_dictionary(dictionary: Dictionary, corpus: Corpus | None) -> dict[str, Any]:
    """Return the summary from `describe_dictionary`, which is imported only when it is needed."""
    from lexigraft.analysis.dictionaries import describe_dictionary

    return describe_dictionary(dictionary, corpus)


def _summarise_lexicon(lexicon: Lexicon) -> dict[str, Any]:
    """Return a summary of a lexicon: its format, counts of terms and links, examples, notes and skipped entries."""
    reading, written, counts = lexicon.reading, lexicon.written, link_counts(lexicon)
    examples: dict[str, Any] = {
        relation: sample_links(lexicon, relation) for relation in RELATIONS if relation in counts
    }
    if lexicon.definitions:
        examples["definitions"] = [[written[each.term], each.text] for each in lexicon.definitions[:1]]
    return {
        "name": reading.name,
        "format": reading.format,
        "language": reading.language,
        "general": lexicon.general,
        "in_file": dict(reading.counted),
        "terms": len(lexicon.keys),
        "links": counts,
        "definitions": lexicon.definition_count,
        "forms": sum(map(len, lexicon.lemmas.values())),
        "examples": examples,
        "notes": list(reading.notes),
        "skipped": [{"why": why, "count": each.count, "first": each.example} for why, each in reading.skipped.items()],
    }


def _corpus_coverage(lexicon: Lexicon, corpus: Corpus) -> dict[str, Any]:
    """Return how well the corpus covers a lexicon: the terms and links found, and the most linked terms that are
    missing.

    A multi-word term counts as found if it is frequent enough to get a vector once its words are joined.
    """
    rows = term_rows(lexicon, corpus.vocabulary)
    ids = {word: row for row, word in enumerate(corpus.words)}
    unjoined = {term: own for term, own in listed_terms_by_number(lexicon, corpus).items() if rows[term] < 0}
    runs = list({tuple(ids[word] for word in each.words) for each in unjoined.values()})
    matches = all_matches(corpus.columns["tokens"], corpus.goes_on(), runs, len(corpus.types))
    frequent = {run for run, count in zip(runs, np.bincount(matches.terms)) if count >= corpus.settings.min_count}
    phrases = [term for term, each in unjoined.items() if tuple(ids[word] for word in each.words) in frequent]
    is_covered = rows >= 0
    is_covered[phrases] = True
    links = lexicon.links
    degrees = np.bincount(np.concatenate([links.firsts, links.seconds]), minlength=len(is_covered))
    lacking = np.flatnonzero(~is_covered)
    most_linked = lacking[np.argsort(-degrees[lacking], kind="stable")[:_LACKING_SHOWN]]
    return {
        "terms": int(is_covered.sum()),
        "share": float(is_covered.mean()),
        "need_phrases": len(phrases) if lexicon.general or corpus.facts.given_tokens else 0,
        "links": link_counts(lexicon, is_covered),
        "lacking": [lexicon.written[term] for term in most_linked],
        "another_language": in_another_language(lexicon, corpus.vocabulary),
    }
