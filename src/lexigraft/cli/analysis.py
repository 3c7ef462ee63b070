"""The commands `explore` and `lexicon` in a terminal."""

import json
from collections.abc import Iterator
from typing import Any

from lexigraft.analysis.explore import explore
from lexigraft.analysis.lexicons import describe_lexicon
from lexigraft.cli.flags import Parser
from lexigraft.console import log, printable


def explore_shell(arguments: list[str]) -> None:
    """Run `explore` with command-line arguments, and log the path of the page that it wrote."""
    parser = Parser(explore, "VECTORS --out FILE.html")
    parser.add("vectors", metavar="VECTORS")
    parser.add("--out", required=True, metavar="FILE.html")
    parser.add_keywords(lexicon={"nargs": "+", "action": "extend"})
    log.info("Wrote %s.", explore(**parser.read(arguments)))


def lexicon_shell(arguments: list[str]) -> None:
    """Run the `lexicon` command with command-line arguments, and print each lexicon's description as text or JSON."""
    parser = Parser(describe_lexicon, "NAME|FILE... [--corpus CORPUS] [--json]", "lexicon")
    parser.add("lexicons", nargs="+", metavar="NAME|FILE")
    parser.add("--json", action="store_true", help="Print one JSON list, with an object for each lexicon.")
    parser.add_keywords(corpus={"nargs": "+"}, solr={"metavar": "FILE"})
    given = parser.read(arguments)
    as_json = given.pop("json", False)
    descriptions = describe_lexicon(**given)
    if as_json:
        print(json.dumps(descriptions, indent=1))
    else:
        print("\n\n".join("\n".join(map(printable, _lexicon_lines(each))) for each in descriptions))


def _lexicon_lines(found: dict[str, Any]) -> Iterator[str]:
    """Yield the printed lines that describe one lexicon: its counts, examples, skipped entries and corpus coverage."""
    kind = "a general lexicon" if found["general"] else "your own lexicon"
    yield f"{found['name']}: {found['format']}, taken as {kind if found['terms'] else 'a bilingual dictionary'}"
    if found["in_file"]:
        yield f"  in the file  {_counts(found['in_file'])}"
    if found["terms"]:
        yield f"  terms        {found['terms']:,}"
    counts = {**found["links"], "definitions": found["definitions"], "forms": found["forms"]}
    for name, count in counts.items():
        examples = "; ".join(f"{first} ~ {second[:80]}" for first, second in found["examples"].get(name, ()))
        if count:
            yield f"  {name:12} {count:<9,} {examples}".rstrip()
    yield from (f"  {note}" for note in found["notes"])
    for each in found["skipped"]:
        yield f"  skipped      {each['count']:<9,} {each['why']} (first: {each['first']})"
    if held := found.get("corpus"):
        yield f"  The corpus holds {held['terms']:,} of the terms ({held['share']:.1%})."
        yield f"  Links between those terms: {_counts(held['links']) or 'none'}."
        if held["need_phrases"]:
            yield f"  {held['need_phrases']:,} of those terms have several words, and need --corpus.phrases true."
        if held["lacking"]:
            yield f"  It lacks, among others: {'; '.join(held['lacking'])}."
        if held["another_language"]:
            yield "  The lexicon seems to be in another language than the corpus."
    if "dictionary" in found:
        yield from _dictionary_lines(found["dictionary"])


def _dictionary_lines(found: dict[str, Any]) -> Iterator[str]:
    """Yield the printed lines that describe a bilingual dictionary: its size, examples and corpus coverage."""
    yield f"  For --data.dictionary: {found['headwords']:,} headwords with {found['translations']:,} translations."
    for headword, translations in found["examples"]:
        yield f"    {headword}: {', '.join(translations)}"
    if held := found["corpus"]:
        yield (
            f"  It translates {held['words']:,} of the corpus's words or their lemmas: {held['share']:.1%} of the "
            f"vocabulary, and {held['share_of_text']:.1%} of the text."
        )
        if held["lacking"]:
            yield f"  The commonest words that it lacks: {', '.join(held['lacking'])}."


def _counts(counts: dict[str, int]) -> str:
    """Format named counts as `name 1,234, other 5`."""
    return ", ".join(f"{name} {count:,}" for name, count in counts.items())
