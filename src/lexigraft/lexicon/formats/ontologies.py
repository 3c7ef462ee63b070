"""Readers for ontologies, which give each concept several names: OBO, SKOS and UMLS's MRCONSO."""

import io
import json
import re
from collections.abc import Iterable, Iterator
from itertools import accumulate
from typing import Any

from defusedxml import DefusedXmlException
from defusedxml.ElementTree import iterparse

from lexigraft.errors import LexigraftError, require
from lexigraft.io import limits
from lexigraft.io.file_options import OPTION_MARK
from lexigraft.io.lines import head_text, normalize_nfc, read_lines
from lexigraft.io.sources import Source
from lexigraft.lexicon.coverage import SURELY_ENGLISH, english_share
from lexigraft.lexicon.formats.labels import add_related
from lexigraft.lexicon.languages import choose_language, short_code
from lexigraft.lexicon.lexicon import Lexicon
from lexigraft.lexicon.reading import FileOptions

OBO_HEAD = re.compile(r"\A(?:\s*!.*\n)*\s*format-version:|^\[Term\]\s*\nid:", re.MULTILINE)
MRCONSO_HEAD = re.compile(r"^C\w\d{6}\|[A-Z]{3}\|")
RDF_HEAD = re.compile(
    r"(?:\s*+#.*+)*+\s*+(?:(?i:@?prefix|@?base)\s.*<|(?:<[^>\s]+>|_:\w+)\s+(?:<\w+:|a\s)|<(?s:.*)<(\w+:)?RDF\b|<(\w+:)?RDF\b)"
)

_QUOTED = re.compile(r'"((?:[^"\\]|\\.)*)"\s*(EXACT|BROAD|NARROW|RELATED)?')
# A tag and its value, which may be followed by modifiers in braces, and by a comment.
_OBO_LINE = re.compile(r'([^:]+):\s*+((?:"(?:[^"\\]|\\.)*+")?+.*?)(?:\s\{[^{}]*+\})?(?:\s!.*)?', re.DOTALL)
_SINGLE_TAGS = ("id", "name", "def", "is_obsolete")
# OBO's default scope is RELATED, which it uses for loose synonyms.
_SCOPES = {"EXACT": "synonyms", "BROAD": "broader", "NARROW": "narrower", "RELATED": "related"}
# Coding notes in SNOMED's and ICD's names, which do not occur in ordinary text.
_CODERS_NOTE = re.compile(
    r"\s*\((disorder|finding|morphologic abnormality|qualifier value|procedure|substance|organism|body structure)\)"
    r"|\s*\[(Ambiguous|dup|obs)\]|^\[[A-Z]\]|\s\[[A-Z]\]$|, NOS\b| NOS(?=\s*($|[(\[]))"
)
# Matches a bracket, or a span whose brackets do not count: a string, an IRI, an escape or a comment.
_TURTLE_BRACKET = re.compile(rb"""([][()])|("{3}|'{3}|"|')(?:\\.|.)*?(?:\2|\Z)|<[^<>\s]*>|\\.|#[^\n]*""", re.DOTALL)
_UNTAGGED = "und"  # The standard code for an undetermined language.
_SKOS = "http://www.w3.org/2004/02/skos/core#"
_SKOS_XL = "http://www.w3.org/2008/05/skos-xl#"


def read_obo(source: Source, lexicon: Lexicon, options: FileOptions) -> None:
    """Read an OBO ontology's names, synonyms, parents and definitions into `lexicon`, skipping obsolete terms."""
    reading = lexicon.reading
    current = {}
    for term in _merge_stanzas(_term_stanzas(source, options)):
        reading.counted.update(terms=1, synonyms=len(term.get("synonym", ())))
        if term.get("is_obsolete") == "true":
            reading.skip("obsolete terms", term.get("id", ""), expected=True)
        elif term.get("name"):
            current[term.get("id")] = term
        else:
            reading.skip("terms without a name", term.get("id", ""))
    for term in current.values():
        name = _clean_name(term["name"])
        exact = [name]
        for text, scope in _synonyms(term, source.name):
            if scope == "EXACT":
                exact.append(text)
            else:
                add_related(lexicon, name, [text], _SCOPES[scope])
        lexicon.add_set(exact)
        parents = (current.get(parent.split()[0]) for parent in term.get("is_a", ()) if parent)
        lexicon.add(name, [_clean_name(parent["name"]) for parent in parents if parent], "broader")
        if definition := _QUOTED.match(term.get("def", "")):
            lexicon.add_definition(name, _unescape(definition[1]).replace("_", " "))


def _term_stanzas(source: Source, options: FileOptions) -> list[dict[str, Any]]:
    """Parse an OBO file into a dict of tags for each `[Term]` stanza. A tag that may repeat has a list of values."""
    terms: list[dict[str, Any]] = []
    stanza: dict[str, Any] = {}
    for number, line in read_lines(source, options.encoding):
        line = line.strip()
        if line.startswith("["):
            stanza = {}
            if line.startswith("[Term]"):
                terms.append(stanza)
        elif line and not line.startswith("!"):
            if not (found := _OBO_LINE.fullmatch(line)):
                raise LexigraftError(f"{source.name} is not valid OBO: line {number} has no tag: {line[:60]!r}.")
            tag, value = found.groups()
            if tag in _SINGLE_TAGS:
                stanza[tag] = value
            else:
                stanza.setdefault(tag, []).append(value)
    return terms


def _merge_stanzas(terms: list[dict[str, Any]]) -> list[dict[str, Any]]:
    """Merge the OBO stanzas that share an id. Any name after the first becomes an exact synonym."""
    merged: dict[Any, dict[str, Any]] = {}
    for number, term in enumerate(terms):
        whole = merged.setdefault(term.get("id", number), {})
        if "name" in whole and "name" in term:
            whole.setdefault("exact_synonym", []).append(json.dumps(term["name"], ensure_ascii=False))
        for tag, value in term.items():
            whole[tag] = whole.get(tag, []) + value if isinstance(value, list) else whole.get(tag, value)
    return list(merged.values())


def _synonyms(term: dict[str, Any], name: str) -> Iterator[tuple[str, str]]:
    """Yield the text and scope, such as `EXACT`, of each synonym of an OBO term. Errors cite the file `name`."""
    for tag, default in {"synonym": "RELATED", **{f"{scope.lower()}_synonym": scope for scope in _SCOPES}}.items():
        for value in term.get(tag, ()):
            found = _QUOTED.match(value)
            if not found:
                raise LexigraftError(f"{name}: a synonym of {term.get('id')} is not in quotes: {value[:60]}")
            yield _clean_name(found[1]), found[2] or default


def _clean_name(text: str) -> str:
    """Clean a concept's name by decoding its escapes and removing coding notes such as `(disorder)` and `NOS`."""
    return _CODERS_NOTE.sub("", _unescape(" ".join(text.split()))).strip()


def _unescape(text: str) -> str:
    """Decode OBO's backslash escapes. Those for a newline, a tab and a space all become a space."""
    return re.sub(r"\\(.)", lambda found: " " if found[1] in "ntW" else found[1], text)


def read_mrconso(source: Source, lexicon: Lexicon, options: FileOptions) -> None:
    """Read UMLS's MRCONSO table into `lexicon`, making each concept's current names in one language synonyms."""
    names: dict[str, dict[str, list[str]]] = {}
    wanted = short_code(options.language or options.usual_language)
    for number, line in read_lines(source, options.encoding):
        if line.strip():
            fields = line.split("|")
            require(len(fields) >= 17, f"{source.name}, line {number}: MRCONSO has 18 fields, not {len(fields)}.")
            lexicon.reading.counted["rows"] += 1
            language = short_code(fields[1])
            # Other languages are kept only until the one asked for turns up.
            if wanted in names and language != wanted:
                lexicon.reading.skip("rows in other languages", f"line {number}", expected=True)
            elif fields[16] in ("O", "E", "Y"):
                lexicon.reading.skip("suppressed or obsolete names", f"line {number}", expected=True)
            else:
                names.setdefault(language, {}).setdefault(fields[0], []).append(_clean_name(fields[14]))
    language = lexicon.reading.language = choose_language(names, options, source.name)
    for concept in names.get(language, {}).values():
        lexicon.reading.counted["concepts"] += 1
        lexicon.add_set(concept)


def read_skos(source: Source, lexicon: Lexicon, options: FileOptions) -> None:
    """Read one language of a SKOS vocabulary into `lexicon`.

    A concept's labels become synonyms. Its definitions and its broader and related concepts attach to its first label.
    Deprecated concepts are skipped.
    """
    import rdflib

    graph = _parse_rdf(source, options.encoding)

    def pairs(name: str, base: str = _SKOS) -> list[tuple[Any, Any]]:
        """Return the sorted subject and object pairs of the RDF predicate `base + name`."""
        return sorted(graph.subject_objects(rdflib.URIRef(base + name)), key=lambda pair: tuple(map(str, pair)))

    forms = dict(pairs("literalForm", _SKOS_XL))
    labels = [
        (concept, forms.get(label, label))
        for name in ("prefLabel", "altLabel", "hiddenLabel")
        for concept, label in pairs(name) + pairs(name, _SKOS_XL)
    ]
    # Many vocabularies give a concept's main name as rdfs:label.
    preferred = {concept for concept, _ in pairs("prefLabel") + pairs("prefLabel", _SKOS_XL)}
    unnamed = (
        {concept for concept, _ in labels} | set(graph.subjects(rdflib.RDF.type, rdflib.SKOS.Concept))
    ) - preferred
    main = pairs("label", str(rdflib.RDFS))
    labels = [each for each in main if each[0] in unnamed] + labels + [each for each in main if each[0] in preferred]
    schemes = set(graph.subjects(rdflib.RDF.type, rdflib.SKOS.ConceptScheme))
    labels = [
        (concept, label) for concept, label in labels if isinstance(label, rdflib.Literal) and concept not in schemes
    ]
    require(labels, f"{source.name} is RDF, but has no SKOS labels. Export an OWL ontology as OBO.")
    language, untagged = _choose_languages(labels, options, source.name)
    lexicon.reading.language = None if language == _UNTAGGED else language

    def is_wanted(text: Any) -> bool:
        """Return whether an RDF literal is in the language being read."""
        return short_code(text.language or untagged) == language

    retired = {concept for concept, flag in graph.subject_objects(rdflib.OWL.deprecated) if str(flag).lower() == "true"}
    names: dict[Any, list[str]] = {}
    for concept, label in labels:
        if concept in retired:
            lexicon.reading.skip("labels of deprecated concepts", str(label), expected=True)
        elif is_wanted(label):
            names.setdefault(concept, []).append(normalize_nfc(str(label)))
        elif label.language:
            lexicon.reading.skip("labels in other languages", str(label), expected=language != _UNTAGGED)
        else:
            why = f"labels left out, as they name no language ({OPTION_MARK}language={_UNTAGGED} reads those alone)"
            lexicon.reading.skip(why, str(label))
    typed = set(graph.subjects(rdflib.RDF.type, rdflib.SKOS.Concept))
    lexicon.reading.counted["concepts"] += len(typed or names)
    for own in names.values():
        lexicon.add_set(own)
    # A file may state each link from both sides.
    broader = dict.fromkeys(pairs("broader") + [(child, parent) for parent, child in pairs("narrower")])
    related = dict.fromkeys((min(pair, key=str), max(pair, key=str)) for pair in pairs("related"))
    for relation, links in (("broader", broader), ("related", related)):
        for first, second in links:
            if first in names and second in names:
                add_related(lexicon, names[first][0], names[second][:1], relation)
    for concept, text in pairs("definition"):
        if concept in names and isinstance(text, rdflib.Literal) and is_wanted(text):
            lexicon.add_definition(names[concept][0], str(text))


def _choose_languages(labels: list[tuple[Any, Any]], options: FileOptions, name: str) -> tuple[str, str]:
    """Return the language to read from a SKOS file, and the language to assume for labels that have no tag.

    Either may be `und`, for undetermined. `labels` has pairs of a concept and an RDF literal.
    """
    wanted = short_code(options.language or options.usual_language)
    tagged = {short_code(label.language) for _, label in labels if label.language}
    bare = [str(label) for _, label in labels if not label.language]
    if not tagged or wanted == _UNTAGGED:
        return _UNTAGGED, _UNTAGGED
    first_labels = dict(reversed(labels)).values()
    mostly_bare = 2 * sum(not label.language for label in first_labels) > len(first_labels)
    if bare and english_share(bare) > SURELY_ENGLISH and (mostly_bare or "en" in tagged):
        untagged = "en"
    elif len(tagged) == 1 and not mostly_bare:
        untagged = min(tagged)
    else:
        untagged = _UNTAGGED
    # A few tagged labels must not take the place of the whole vocabulary.
    named_in_wanted = {concept for concept, label in labels if short_code(label.language or "") == wanted}
    if mostly_bare and not options.language and 2 * len(named_in_wanted) <= len(first_labels):
        return untagged, untagged
    return choose_language(tagged | {untagged} - {_UNTAGGED}, options, name), untagged


def _check_nesting(data: bytes, is_xml: bool, name: str) -> None:
    """Raise an error if RDF/XML or Turtle data is nested too deeply.

    Parsing the XML here also rejects entity declarations, which rdflib would expand.
    """
    if is_xml:
        events = iterparse(io.BytesIO(data), events=("start", "end"))
        steps: Iterable[int] = (1 if event == "start" else -1 for event, _ in events)
    else:
        steps = (1 if found[1] in b"[(" else -1 for found in _TURTLE_BRACKET.finditer(data) if found[1])
    deepest = limits.MAX_MARKUP_DEPTH
    require(all(depth <= deepest for depth in accumulate(steps)), f"{name}: nested over {deepest} deep.")


def _parse_rdf(source: Source, encoding: str | None) -> Any:
    """Parse an RDF/XML or Turtle file into an rdflib graph, rejecting XML entities and excessive nesting."""
    import rdflib

    is_xml = bool(re.search(r"<(\w+:)?RDF\b", head_text(source, encoding)))
    data = source.stream.read() if is_xml else "\n".join(line for _, line in read_lines(source, encoding)).encode()
    try:
        _check_nesting(data, is_xml, source.name)
        return rdflib.Graph().parse(data=data, format="xml" if is_xml else "turtle")
    except LexigraftError:
        raise
    except DefusedXmlException:
        raise LexigraftError(
            f"{source.name} declares XML entities, which are never expanded. Save it as Turtle."
        ) from None
    except Exception as error:  # Each of rdflib's parsers raises different exception types.
        raise LexigraftError(f"{source.name} is not valid RDF: {' '.join(str(error).split())[:200]}") from None
