"""Reading and writing the synonym files of Solr, Elasticsearch and OpenSearch."""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import takewhile
from pathlib import Path

from lexigraft.console import Tally, printable
from lexigraft.errors import require
from lexigraft.io.atomic import write_text
from lexigraft.io.lines import read_lines
from lexigraft.io.sources import Source
from lexigraft.io.spreadsheets import remove_bidi_controls
from lexigraft.lexicon.formats.cells import without_stress
from lexigraft.lexicon.formats.sheet_columns import judge_header
from lexigraft.lexicon.lexicon import MOST_LINKED_IN_A_SET, Lexicon, term_identity
from lexigraft.lexicon.reading import FileOptions

NOTICE = "# Synonyms for Solr, Elasticsearch and OpenSearch"
_TOKEN = re.compile(r"=>|,|(?:\\.?|(?!=>)[^,\\])+")
_ESCAPE = re.compile(r"\\[\\,=#|]")
_BOOST = re.compile(r"(.*[^\\])\|(\d*\.?\d+)")
_COMMENT = re.compile(r"^\s*+#.*|\s#\s.*")
_SPACE_AROUND_MARK = re.compile(r"(?:(?<!\s)\s++)?(=>|,)\s*+")
# Matches a table's separators and empty cells. A quote after a digit means inches, and a bar before one is a boost.
_FOREIGN_MARK = re.compile(r'[\t;]|,,|(?<!\d)"|(?<!\\)\|(?![\d.])')
_ROWS_TO_A_HEADER = 8
_LEAST_SHARE_OF_RULES = 0.8

Sides = list[dict[str, float]]
"""The terms of a set, or those on each side of an arrow, with their boosts."""


def is_solr(lines: list[str], name: str) -> bool:
    """Return whether a file's lines are Solr synonym rules.

    Nearly all must have the form of a rule. To rule out a plain list, there must also be an arrow, an escape, a comment
    typical of Solr's files, or the file name `synonyms.txt`.
    """
    rules = [_SPACE_AROUND_MARK.sub(r"\1", rule) for rule in map(_without_comment, lines) if rule]
    if any(
        line.startswith("#") and re.search("solr|elasticsearch|ASF licenses", line, re.IGNORECASE) for line in lines
    ):
        return sum("\t" not in rule for rule in rules) >= _LEAST_SHARE_OF_RULES * len(rules)
    fitting = sum(("," in rule or "=>" in rule) and not _FOREIGN_MARK.search(rule) for rule in rules)
    marked = name == "synonyms.txt" or any("=>" in rule or _ESCAPE.search(rule) for rule in rules)
    above_arrows = takewhile(lambda rule: "=>" not in rule, rules[:_ROWS_TO_A_HEADER])
    headed = any(judge_header(rule.split(","), []) for rule in above_arrows)
    return marked and fitting > _LEAST_SHARE_OF_RULES * len(rules) and not headed


def read_solr(source: Source, lexicon: Lexicon, options: FileOptions) -> None:
    """Read Solr synonym rules into `lexicon`, keeping each rule's text too.

    A set links all its terms. A rule with `=>` links each term on the left with each term on the right.
    """
    for number, line in read_lines(source, options.encoding):
        if rule := _without_comment(line):
            lexicon.reading.counted["rules"] += 1
            sides = _parse_rule(rule)
            require(len(sides) < 3, f"{source.name}, line {number}: a rule has at most one =>.")
            if not all(sides):
                lexicon.reading.skip("rules left out, as one side has no term", f"line {number}")
                continue
            lexicon.solr_rules.append(rule)
            if len(sides) == 1:
                lexicon.add_set(sides[0])
                continue
            for left in sides[0]:
                for right, weight in sides[1].items():
                    lexicon.add(left, [right], weight=weight)


def keep_spellings(lexicon: Lexicon, term: str, synonyms: list[str]) -> None:
    """Record a Solr rule for each synonym that differs from `term` only as `pg dump` does from `pg_dump`.

    The lexicon treats such a pair as one term, but a search engine treats it as two.
    """
    for other in synonyms:
        if other.count("_") != term.count("_") and term_identity(other) == term_identity(term):
            lexicon.solr_rules.append(f"{_escape(term)}, {_escape(other)}")


def write_solr(lexicon: Lexicon, path: Path) -> None:
    """Write the lexicon's synonyms as Solr rules. Rules with control characters, which no query has, are left out."""
    rules, unprintable = [], Tally("rules left out, as they hold control characters")
    for rule in dict.fromkeys(rule for part in lexicon.split_parts() for rule in _format_rules(part)):
        if printable(shown := remove_bidi_controls(rule)) == shown:
            rules.append(shown)
        else:
            unprintable.add(printable(rule[:80]))
    unprintable.warn(path)
    require(
        rules,
        f"{path} was not written: the lexicon has no synonyms. "
        "Solr's format holds only synonyms, so choose another format.",
    )
    write_text(path, "".join(f"{line}\n" for line in (NOTICE, *rules)))


def _format_rules(lexicon: Lexicon) -> Iterator[str]:
    """Yield the Solr rules that the lexicon was read from, and then one rule for each remaining pair of synonyms.

    Pairs are not gathered into sets, since two synonyms of one term need not be synonyms of each other.
    """
    links = lexicon.only("synonyms").links
    pairs = list(zip(links.firsts.tolist(), links.seconds.tolist()))
    unwritten = Counter(map(frozenset, pairs))
    for rule in lexicon.solr_rules:
        sides = _parse_rule(rule)
        own = {pair: frozenset(map(lexicon.number_of, map(_key, pair))) for pair in _linked_pairs(sides)}
        kept = [pair for pair, terms in own.items() if terms in unwritten or len(set(map(_key, pair))) == 1]
        if len(kept) == len(own):
            yield " ".join(rule.split())
        else:  # Some of the rule's links were removed after it was read.
            yield from ((", " if len(sides) == 1 else " => ").join(map(_escape, pair)) for pair in kept)
        unwritten.subtract(own[pair] for pair in kept)
    # In wordnets and published word lists, an underscore stands for a space.
    is_spaced = lexicon.general and lexicon.reading.format not in ("sheet", "xlsx", "solr")
    terms = [_escape(term.replace("_", " ") if is_spaced else term) for term in lexicon.written]
    for first, second in pairs:
        if unwritten[frozenset((first, second))] <= 0:
            continue
        if lexicon.one_way:
            yield f"{terms[first]} => {terms[first]}, {terms[second]}"
        else:
            yield f"{terms[min(first, second)]}, {terms[max(first, second)]}"


def _linked_pairs(sides: Sides) -> Iterator[tuple[str, str]]:
    """Yield the pairs of terms that `read_solr` links for a rule."""
    if len(sides) > 1:
        yield from ((left, right) for left in sides[0] for right, boost in sides[1].items() if boost)
        return
    members = list({_key(term): term for term in sides[0]}.values())
    for place, member in enumerate(members):
        yield from ((other, member) for other in members[: min(place, MOST_LINKED_IN_A_SET)])


def _parse_rule(rule: str) -> Sides:
    """Parse a Solr rule into one mapping from terms to boosts for each side of its arrow. A set has only one side."""
    sides: Sides = [{}]
    for token in map(str.strip, _TOKEN.findall(rule)):
        if token == "=>":
            sides.append({})
        elif token not in (",", ""):
            term, boost = boosted.groups() if "|" in token and (boosted := _BOOST.fullmatch(token)) else (token, 1)
            sides[-1][re.sub(r"\\(.)", r"\1", term) if "\\" in term else term] = float(boost)
    return sides


def _key(term: str) -> str:
    """Return a term's lexicon key, ignoring stress marks."""
    return term_identity(without_stress(term))


def _without_comment(line: str) -> str:
    return _COMMENT.sub("", line).strip()


def _escape(term: str) -> str:
    """Collapse a term's whitespace, and escape the characters that are special in a Solr rule."""
    return re.sub(r"[\\,=#|]", r"\\\g<0>", " ".join(term.split()))
