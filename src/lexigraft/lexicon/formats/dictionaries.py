"""Readers for wordnets and Wiktionary: Open Multilingual Wordnet's tables, WN-LMF, and kaikki's JSON Lines."""

import re
import unicodedata
from collections.abc import Collection
from typing import Any
from xml.etree.ElementTree import Element

from lexigraft.errors import LexigraftError, require
from lexigraft.io.json_lines import json_records
from lexigraft.io.lines import normalize_nfc, read_lines
from lexigraft.io.sources import Source
from lexigraft.io.xml_streams import elements
from lexigraft.lexicon.formats.cells import without_stress
from lexigraft.lexicon.formats.labels import POS_LABELS, add_related
from lexigraft.lexicon.languages import choose_language, short_code, text_spellings
from lexigraft.lexicon.lexicon import MOST_LINKED_IN_A_SET, Lexicon, PartOfSpeech
from lexigraft.lexicon.reading import FileOptions, Reading

OMW_LINE = re.compile(r"^\d{8}-[nvars]\t(\w+:)?(lemma|def|exe)\b")

_LMF_RELATIONS = {
    "hypernym": "broader", "instance_hypernym": "broader", "hyponym": "narrower", "similar": "similar",
    "also": "related", "antonym": "antonyms",
}  # fmt: skip
_KAIKKI_RELATIONS = {
    "synonyms": "synonyms", "antonyms": "antonyms", "hypernyms": "broader", "hyponyms": "narrower",
    "related": "related", "coordinate_terms": "related",
}  # fmt: skip
_MOST_LANGUAGES_KEPT = 3
_LENGTH, _TONE = re.compile("[\u0304\u0306]"), re.compile("(?i)(?<=[aeiourаеиоур])[\u0300\u0301\u0304\u030f\u0311]")
_READING_AIDS = {"la": _LENGTH, "grc": _LENGTH, "ang": _LENGTH, "sh": _TONE, "sl": _TONE}
_NO_FORMS = {"table-tags", "inflection-template", "class", "auxiliary", "romanization", "multiword-construction"}


def omw_rows(source: Source, reading: Reading, options: FileOptions) -> list[tuple[str, str, str, str]]:
    """Parse an Open Multilingual Wordnet table, and return its rows in the chosen language.

    Each is a tuple of language, synset id, type (such as `lemma` or `def`) and text. The row count and the language are
    recorded in `reading`.
    """
    rows = []
    for number, line in read_lines(source, options.encoding):
        if line.strip() and not line.startswith("#"):
            fields = line.rstrip().split("\t")
            require(len(fields) > 2, f"{source.name}, line {number}: expected a synset, a type and a lemma.")
            code, _, kind = fields[1].rpartition(":")
            rows.append((short_code(code), fields[0], kind, fields[2] if kind == "lemma" else fields[-1]))
    reading.counted["rows"] += len(rows)
    present = {row[0] for row in rows} - {""}
    language = choose_language(present, options, source.name)
    reading.language = language if present else None
    return [row for row in rows if row[0] in ("", language)]


def read_omw(source: Source, lexicon: Lexicon, options: FileOptions) -> None:
    """Read an Open Multilingual Wordnet table into `lexicon`, as sets of synonyms with their definitions."""
    rows = omw_rows(source, lexicon.reading, options)
    synsets: dict[str, list[str]] = {}
    for _, synset, kind, text in rows:
        if kind == "lemma":
            synsets.setdefault(synset, []).extend(text_spellings(text))
    for synset, lemmas in synsets.items():
        lexicon.add_set(lemmas, _word_class(synset[-1]))
    for _, synset, kind, text in rows:
        if kind == "def":
            for lemma in synsets.get(synset, ()):
                lexicon.add_definition(lemma, text)


def read_lmf(source: Source, lexicon: Lexicon, options: FileOptions) -> None:
    """Read one language of a WN-LMF file into `lexicon`: its synonyms, other relations, forms and definitions."""
    by_language: dict[str, list[Element]] = {}
    for element in elements(source, "LexicalEntry", "Synset", inherited="language"):
        language = short_code(element.get("language", ""))
        if _should_keep_language(language, by_language, options):
            by_language.setdefault(language, []).append(element)
    language = choose_language(by_language.keys() - {""}, options, source.name)
    lexicon.reading.language = language if language in by_language else None
    # The words of each synset and of each sense, by id.
    members: dict[str, list[str]] = {}
    classes: dict[str, PartOfSpeech] = {}
    pointers, definitions = [], []
    for element in by_language.get(language) or by_language.get("", []):
        own = element.get("id", "")
        if (lemma := element.find("Lemma")) is not None:
            lexicon.reading.counted["entries"] += 1
            words, pos = (
                text_spellings(normalize_nfc(lemma.get("writtenForm", ""))),
                _word_class(lemma.get("partOfSpeech", "")),
            )
            for word in words:
                lexicon.add_forms(word, [form.get("writtenForm", "") for form in element.iter("Form")], pos)
            for sense in element.iter("Sense"):
                members.setdefault(sense.get("synset", ""), []).extend(words)
                members[sense.get("id", "")], classes[sense.get("synset", "")] = words, pos
                pointers += [(sense.get("id", ""), link.attrib) for link in sense.iter("SenseRelation")]
        else:
            lexicon.reading.counted["synsets"] += 1
            pointers += [(own, link.attrib) for link in element.iter("SynsetRelation")]
            definitions += [(own, each.text or each.get("gloss", "")) for each in element.iter("Definition")]
    for synset, pos in classes.items():
        lexicon.add_set(members[synset], pos)
    for own, link in pointers:
        if relation := _LMF_RELATIONS.get(link.get("relType", "")):
            others = members.get(link.get("target", ""), [])[:MOST_LINKED_IN_A_SET]
            for word in members.get(own, [])[:MOST_LINKED_IN_A_SET]:
                add_related(lexicon, word, others, relation, classes.get(own, "any"))
        else:
            lexicon.reading.skip("links of other types", link.get("relType", ""), expected=True)
    for synset, text in definitions:
        for word in members.get(synset, ()):
            lexicon.add_definition(word, text)


def is_kaikki(head: str) -> bool:
    """Return whether a file's first line looks like a Wiktionary entry in kaikki.org's JSON Lines format."""
    first = head.lstrip().partition("\n")[0]
    return first.startswith("{") and bool(re.search(r'"(senses|lang_code|etymology_text|head_templates)"\s*:', first))


def read_kaikki(source: Source, lexicon: Lexicon, options: FileOptions) -> None:
    """Read the entries of one language from a kaikki.org Wiktionary dump into `lexicon`."""
    by_language: dict[str, Lexicon] = {}
    for line, entry in json_records(source, options.encoding):
        language = short_code(str(entry.get("lang_code", options.language or options.usual_language)))
        if "word" not in entry:
            lexicon.reading.skip("redirects", f"line {line}", expected=True)
        elif not _should_keep_language(language, by_language, options):
            lexicon.reading.skip("entries in other languages", f"line {line}", expected=True)
        else:
            own = by_language[language] = by_language[language] if language in by_language else Lexicon()
            own.reading.counted["entries"] += 1
            try:
                _add_entry(entry, own)
            except (TypeError, AttributeError, KeyError):
                raise LexigraftError(f"{source.name}, line {line}: not a valid kaikki.org Wiktionary entry.") from None
    lexicon.reading.language = language = choose_language(by_language, options, source.name)
    if language in by_language:
        lexicon.extend(by_language[language])
        lexicon.reading.counted.update(by_language[language].reading.counted)


def _should_keep_language(language: str, kept: Collection[str], options: FileOptions) -> bool:
    """Return whether to keep an entry in `language`, given the languages `kept` so far.

    A dump of all languages is too large to hold, so a few others are kept only until the requested one appears.
    """
    wanted = short_code(options.language or options.usual_language)
    return language == wanted or (wanted not in kept and (language in kept or len(kept) < _MOST_LANGUAGES_KEPT))


def _add_entry(entry: dict[str, Any], lexicon: Lexicon) -> None:
    """Add a Wiktionary entry's forms, links and definitions to `lexicon`, giving later senses lower weights."""
    word, pos = entry["word"], POS_LABELS.get(entry.get("pos", ""), "any")

    def words_under(holder: dict[str, Any], field: str) -> list[str]:
        """Return the words under `field` of an entry or a sense, without stress and length marks."""
        return [
            without_reading_aids(each.get("word", ""), entry.get("lang_code", "")) for each in holder.get(field, ())
        ]

    lexicon.add_forms(word, forms_of(entry), pos)
    for rank, holder in enumerate([entry, *entry.get("senses", ())]):
        weight = 1 / max(1, rank)  # Later senses are rarer.
        for field, relation in _KAIKKI_RELATIONS.items():
            add_related(lexicon, word, words_under(holder, field), relation, pos, weight)
        for lemma in filter(None, words_under(holder, "form_of")):
            lexicon.add_forms(lemma, [word], pos)
        lexicon.add(word, words_under(holder, "alt_of"), "synonyms", pos, weight)
        # "plural of mouse" defines nothing.
        if holder.get("glosses") and not (holder.get("form_of") or holder.get("alt_of")):
            lexicon.add_definition(word, holder["glosses"][-1], weight)


def forms_of(entry: dict[str, Any]) -> list[str]:
    """Return the inflected forms in one of Wiktionary's entries, as ordinary text spells them."""
    forms = (each.get("form", "") for each in entry.get("forms", ()) if _NO_FORMS.isdisjoint(each.get("tags", ())))
    plain = (without_reading_aids(form, entry.get("lang_code", "")) for form in forms)
    return [form for form in plain if form not in ("-", entry["word"])]


def without_reading_aids(word: str, language: str) -> str:
    """Remove the marks of stress, length and vowels that Wiktionary adds everywhere but in an entry's own title."""
    if word.isascii():
        return word
    if aids := _READING_AIDS.get(language):
        word = aids.sub("", unicodedata.normalize("NFD", word))
    return "".join(text_spellings(without_stress(normalize_nfc(word)))[-1:])


def _word_class(code: str) -> PartOfSpeech:
    """Convert a wordnet's part-of-speech code, such as `n` or `s`, to its name. An unknown code gives `any`."""
    return POS_LABELS.get("a" if code == "s" else code, "any")
