"""Dictionaries within larger resources: wordnets that are aligned with the English one, and Wiktionary."""

import re
from typing import Any

from lexigraft.errors import LexigraftError, require
from lexigraft.io.json_lines import json_records
from lexigraft.io.lines import composed
from lexigraft.io.sources import Source
from lexigraft.io.xml_streams import elements
from lexigraft.lexicon.bilingual.dictionary import Dictionary, words_in
from lexigraft.lexicon.formats.dictionaries import forms_of, omw_rows, without_reading_aids
from lexigraft.lexicon.languages import chosen_language, short_code
from lexigraft.lexicon.reading import FileOptions
from lexigraft.lexicon.synsets import packaged_ids

_OFFSET = re.compile(r"(\d{8})-([nvars])$")
# The interlingual index numbers WordNet 3.0's synsets in this order.
_CLASSES_BY_ILI = "arvn"


def read_aligned_table(source: Source, dictionary: Dictionary, options: FileOptions) -> None:
    numbers = {id: number for number, id in enumerate(packaged_ids())}
    rows = omw_rows(source, dictionary.reading, options)
    _add_senses(dictionary, [(text, numbers.get(_id_in(synset))) for _, synset, kind, text in rows if kind == "lemma"])


def read_aligned_lmf(source: Source, dictionary: Dictionary, options: FileOptions) -> None:
    """A synset is known by its place in the interlingual index, or by the offset in its id."""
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
            word, own = composed(lemma.get("writtenForm", "")), short_code(element.get("language", ""))
            members.setdefault(own, []).extend((word, sense.get("synset", "")) for sense in element.iter("Sense"))
            dictionary.forms |= {composed(form.get("writtenForm", "")): word for form in element.iter("Form")}
    language = chosen_language(members.keys() - {""}, options, source.name)
    dictionary.reading.language = language if language in members else None
    senses = members.get(language) or members.get("", [])
    _add_senses(dictionary, [(word, numbers.get(ilis.get(synset) or _id_in(synset))) for word, synset in senses])


def _id_in(synset: str) -> str:
    found = _OFFSET.search(synset)
    return f"{found[1]}-{found[2].replace('s', 'a')}" if found else ""


def _add_senses(dictionary: Dictionary, senses: list[tuple[str, int | None]]) -> None:
    found = sum(number is not None for _, number in senses)
    require(
        2 * found > len(senses),
        f"{dictionary.reading.name} is not aligned with WordNet 3.0: only {found:,} of its {len(senses):,} senses are "
        "there. It may still serve as a lexicon.",
    )
    dictionary.aligned, dictionary.pivot_language = True, "en"
    for word, number in senses:
        if number is None:
            dictionary.reading.skip("senses that English lacks", word, expected=True)
        else:
            dictionary.add([word.replace("_", " ")], [number])


def read_wiktionary(source: Source, dictionary: Dictionary, options: FileOptions, pivot_language: str) -> None:
    """From kaikki.org: the language's entries give glosses or translations, and the pivot's give translations."""
    language, others = short_code(options.language or options.usual_language), set()
    for line, entry in json_records(source, options.encoding):
        code = short_code(str(entry.get("lang_code", language)))
        try:
            if "word" in entry and code == language:
                _add_own_entry(entry, dictionary, pivot_language)
            elif "word" in entry and code == pivot_language:
                dictionary.add(_translations(entry, language), words_in(entry["word"]))
            else:
                others.add(code)
        except (TypeError, AttributeError, KeyError):
            raise LexigraftError(f"{source.name}, line {line}: not an entry in kaikki's form.") from None
        dictionary.reading.counted["entries"] += 1
    require(
        dictionary.entries or not others,
        f"{source.name} has no translations for the language {language}, but entries in "
        f"{', '.join(sorted(others)[:20])}. Check the text's language.",
    )
    dictionary.reading.language, dictionary.pivot_language = language, pivot_language


def _add_own_entry(entry: dict[str, Any], dictionary: Dictionary, pivot_language: str) -> None:
    """An edition that lists an entry's translations writes its glosses in the entry's own language."""
    word, senses = composed(entry["word"]), entry.get("senses", ())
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
    listed = [each for holder in (entry, *entry.get("senses", ())) for each in holder.get("translations", ())]
    wanted = [each for each in listed if short_code(each.get("lang_code") or each.get("code") or "") == language]
    return words_in("\n".join(without_reading_aids(each.get("word", ""), language) for each in wanted))
