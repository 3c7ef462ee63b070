"""What was understood of a lexicon, and how much of it a corpus holds."""

from contextlib import suppress
from dataclasses import replace
from typing import Any

import numpy as np

from lexigraft.console import log, quiet
from lexigraft.corpus.corpus import Corpus
from lexigraft.corpus.phrases import listed_by_term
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
    """Show what is read from each lexicon, what is skipped, and how much of it a corpus holds.

    Args:
        lexicons: Names or files, which may be bilingual dictionaries.
        corpus: A prepared corpus, or anything that `prepare` takes.
        language: The language of names, and the one to read from a file that has several. Default: the
            corpus's, or English.
        encoding: The encoding of the lexicons, if it is not UTF-8.
        format: The files' format, where their content does not tell.
        columns: What a table's columns hold: `word,synonym,-,antonym`, or `Heading=word,Heading=synonym`.
        solr: Write their synonyms to this file, in Solr's format.
        overwrite: Replace that file if it exists."""
    prepared = None if corpus is None else prepared_path(corpus)
    language = language or (Corpus(prepared).settings.language if prepared else "en")
    witness = None if corpus is None else CorpusEvidence(corpus, CorpusSettings(language=language))
    knowledge = Knowledge(language, encoding, LexiconCache(witness, format=format, columns=columns)).naming(lexicons)
    require(knowledge.named, "No lexicon was given.")
    with quiet():  # What would be a warning is part of the result.
        opened = [_opened(item, knowledge) for item in knowledge.named]
    if solr is not None:
        save_lexicon(knowledge.as_one(), solr, overwrite=overwrite, format="solr")
        log.info("Wrote %s.", solr)
    text = open_without_options(witness.given, witness.settings) if witness else None
    descriptions = []
    for lexicon, dictionary in opened:
        found = _description(lexicon) | ({"corpus": _held(lexicon, text)} if text and lexicon.keys else {})
        descriptions.append(found | ({"dictionary": _as_dictionary(dictionary, text)} if dictionary else {}))
    return descriptions


def _opened(item: PathLike | Lexicon, knowledge: Knowledge) -> tuple[Lexicon, Dictionary | None]:
    """A bilingual dictionary is an empty lexicon. A wordnet or Wiktionary may be both."""
    as_dictionary = replace(knowledge, dictionary=str(item)).open_dictionary
    try:
        (lexicon,) = knowledge.naming(item).as_given()
    except IsDictionary:
        lexicon, dictionary = Lexicon(), as_dictionary()
        lexicon.reading = dictionary.reading
        return lexicon, dictionary
    if lexicon.reading.format in ("omw", "wn-lmf", "kaikki") and lexicon.reading.language not in ("en", None):
        with suppress(LexigraftError):
            return lexicon, as_dictionary()
    return lexicon, None


def _as_dictionary(dictionary: Dictionary, corpus: Corpus | None) -> dict[str, Any]:
    from lexigraft.analysis.dictionaries import describe_dictionary

    return describe_dictionary(dictionary, corpus)


def _description(lexicon: Lexicon) -> dict[str, Any]:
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


def _held(lexicon: Lexicon, corpus: Corpus) -> dict[str, Any]:
    """A term counts as held if it would have a vector once terms are joined."""
    rows = term_rows(lexicon, corpus.vocabulary)
    ids = {word: row for row, word in enumerate(corpus.words)}
    waiting = {term: own for term, own in listed_by_term(lexicon, corpus).items() if rows[term] < 0}
    runs = list({tuple(ids[word] for word in each.words) for each in waiting.values()})
    matches = all_matches(corpus.columns["tokens"], corpus.goes_on(), runs, len(corpus.types))
    frequent = {run for run, count in zip(runs, np.bincount(matches.terms)) if count >= corpus.settings.min_count}
    phrases = [term for term, each in waiting.items() if tuple(ids[word] for word in each.words) in frequent]
    held = rows >= 0
    held[phrases] = True
    links = lexicon.links
    degrees = np.bincount(np.concatenate([links.firsts, links.seconds]), minlength=len(held))
    lacking = np.flatnonzero(~held)
    most_linked = lacking[np.argsort(-degrees[lacking], kind="stable")[:_LACKING_SHOWN]]
    return {
        "terms": int(held.sum()),
        "share": float(held.mean()),
        "need_phrases": len(phrases) if lexicon.general or corpus.facts.given_tokens else 0,
        "links": link_counts(lexicon, held),
        "lacking": [lexicon.written[term] for term in most_linked],
        "another_language": in_another_language(lexicon, corpus.vocabulary),
    }
