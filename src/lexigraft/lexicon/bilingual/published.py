"""Readers that extract a bilingual dictionary from Wiktionary, or from a wordnet aligned with the English one."""

import re
from typing import Any

from lexigraft.errors import LexigraftError, require
from lexigraft.io.json_lines import json_records
from lexigraft.io.lines import normalize_nfc
from lexigraft.io.sources import Source
from lexigraft.io.xml_streams import elements
from lexigraft.lexicon.bilingual.dictionary import Dictionary, words_in
from lexigraft.lexicon.formats.dictionaries import forms_of, omw_rows, without_reading_aids
from lexigraft.lexicon.languages import choose_language, short_code
from lexigraft.lexicon.reading import FileOptions
from lexigraft.lexicon.synsets import packaged_ids

_OFFSET = re.compile(r"(\d{8})-([nvars])$")
# The interlingual index numbers WordNet 3.0's synsets in this order.
_CLASSES_BY_ILI = "arvn"


def read_aligned_table(source: Source, dictionary: Dictionary, options: FileOptions) -> None:
    """Read an Open Multilingual Wordnet table into `dictionary`, with English synsets as each lemma's translations."""
    numbers = {id: number for number, id in enumerate(packaged_ids())}
    rows = omw_rows(source, dictionary.reading, options)
    _add_senses(
        dictionary, [(text, numbers.get(_parse_synset_id(synset))) for _, synset, kind, text in rows if kind == "lemma"]
    )


def read_aligned_lmf(source: Source, dictionary: Dictionary, options: FileOptions) -> None:
    """Read a WN-LMF wordnet into `dictionary`, with English synsets as each lemma's translations.

    A synset is matched by its id in the interlingual index, or else by the offset in its own id.
    """
    ids = packaged_ids()
    numbers: dict[str, int] = {id: number for number, id in enumerate(ids)}
    in_order = sorted(ids, key=lambda id: (_CLASSES_BY_ILI.index(id[-1]), id))
    numbers |= {f"i{place}": numbers[id] for place, id in enumerate(in_order, 1)}
    members: dict[str, list[tuple[str, str]]] = {}
    ilis: dict[str, str] = {}
    for element in elements(source, "LexicalEntry", "Synset", inherited="language"):
        if (lemma := element.find("Lemma")) is None:
            ilis[element.get("id", "")] = element.get("ili", "")
        else:
            word, own = normalize_nfc(lemma.get("writtenForm", "")), short_code(element.get("language", ""))
            members.setdefault(own, []).extend((word, sense.get("synset", "")) for sense in element.iter("Sense"))
            dictionary.forms |= {normalize_nfc(form.get("writtenForm", "")): word for form in element.iter("Form")}
    language = choose_language(members.keys() - {""}, options, source.name)
    dictionary.reading.language = language if language in members else None
    senses = members.get(language) or members.get("", [])
    _add_senses(
        dictionary, [(word, numbers.get(ilis.get(synset) or _parse_synset_id(synset))) for word, synset in senses]
    )


def _parse_synset_id(synset: str) -> str:
    """Extract the WordNet offset and part of speech, such as `02084071-n`, from a synset id. Return "" if absent."""
    found = _OFFSET.search(synset)
    return f"{found[1]}-{found[2].replace('s', 'a')}" if found else ""


def _add_senses(dictionary: Dictionary, senses: list[tuple[str, int | None]]) -> None:
    """Add pairs of a word and an English synset number to `dictionary`, skipping those whose number is None.

    Raise an error unless over half have a number, since the wordnet is then not aligned with WordNet 3.0.
    """
    found = sum(number is not None for _, number in senses)
    require(
        2 * found > len(senses),
        f"{dictionary.reading.name} is not aligned with WordNet 3.0: only {found:,} of its {len(senses):,} senses are "
        "there. It cannot be used as a dictionary, but you can give it as a lexicon.",
    )
    dictionary.aligned, dictionary.pivot_language = True, "en"
    for word, number in senses:
        if number is None:
            dictionary.reading.skip("senses that the English WordNet lacks", word, expected=True)
        else:
            dictionary.add([word.replace("_", " ")], [number])


def read_wiktionary(source: Source, dictionary: Dictionary, options: FileOptions, pivot_language: str) -> None:
    """Read translations into `dictionary` from a Wiktionary dump in kaikki.org's format.

    Entries in the text's language give their glosses or translations. Entries in `pivot_language` give their
    translations into the text's language, which are added in reverse.
    """
    language, others = short_code(options.language or options.usual_language), set()
    for line, entry in json_records(source, options.encoding):
        code = short_code(str(entry.get("lang_code", language)))
        try:
            if "word" in entry and code == language:
                _add_text_language_entry(entry, dictionary, pivot_language)
            elif "word" in entry and code == pivot_language:
                dictionary.add(_translations(entry, language), words_in(entry["word"]))
            else:
                others.add(code)
        except (TypeError, AttributeError, KeyError):
            raise LexigraftError(f"{source.name}, line {line}: not a valid kaikki.org Wiktionary entry.") from None
        dictionary.reading.counted["entries"] += 1
    require(
        dictionary.entries or not others,
        f"{source.name} has no translations for the language {language}. It has entries in "
        f"{', '.join(sorted(others)[:20])}. Check the text's language.",
    )
    dictionary.reading.language, dictionary.pivot_language = language, pivot_language


def _add_text_language_entry(entry: dict[str, Any], dictionary: Dictionary, pivot_language: str) -> None:
    """Add the inflected forms and translations of a Wiktionary entry in the text's language to `dictionary`.

    Glosses serve as translations only if the entry lists none, because an edition that lists translations writes its
    glosses in the entry's own language.
    """
    word, senses = normalize_nfc(entry["word"]), entry.get("senses", ())
    for form in forms_of(entry):
        dictionary.forms.setdefault(form, word)
    for sense in senses:
        for lemma in (*sense.get("form_of", ()), *sense.get("alt_of", ())):
            dictionary.forms[word] = without_reading_aids(lemma["word"], entry.get("lang_code", ""))
    if any(each.get("translations") for each in (entry, *senses)):
        dictionary.add([word], _translations(entry, pivot_language))
    else:
        glosses = [
            each["glosses"][-1] for each in senses if each.get("glosses") and not each.keys() & {"form_of", "alt_of"}
        ]
        dictionary.add([word], words_in("\n".join(glosses)))


def _translations(entry: dict[str, Any], language: str) -> list[str]:
    """Return the translations into `language` that a Wiktionary entry and its senses list."""
    listed = [each for holder in (entry, *entry.get("senses", ())) for each in holder.get("translations", ())]
    wanted = [each for each in listed if short_code(each.get("lang_code") or each.get("code") or "") == language]
    return words_in("\n".join(without_reading_aids(each.get("word", ""), language) for each in wanted))
