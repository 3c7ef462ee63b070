"""Synonyms as Solr, Elasticsearch and OpenSearch read them."""

import re
from pathlib import Path

from lexigraft.errors import require
from lexigraft.io.atomic import write_text
from lexigraft.io.lines import read_lines
from lexigraft.io.sources import Source
from lexigraft.lexicon.formats.cells import as_term
from lexigraft.lexicon.formats.labels import heading_of
from lexigraft.lexicon.formats.sheet_columns import judge_header
from lexigraft.lexicon.lexicon import Lexicon
from lexigraft.lexicon.reading import FileOptions

_TOKEN = re.compile(r"=>|,|(?:\\.?|(?!=>)[^,\\])+")
_ESCAPE = re.compile(r"\\[\\,=#|]")
_BOOST = re.compile(r"(.*[^\\])\|(\d*\.?\d+)")
_ROWS_TO_A_HEADER = 8
_PLAIN_TERM = re.compile(r"[^\W\d_]\w*([ '-]\w+){0,4}")


def is_solr(lines: list[str], name: str) -> bool:
    """Nearly every line is a rule, and arrows, escapes, a notice or the name tell them from a plain list's lines."""
    rules = [line for line in lines if not line.startswith("#")]
    if any(
        line.startswith("#") and re.search("solr|elasticsearch|ASF licenses", line, re.IGNORECASE) for line in lines
    ):
        return not any("\t" in rule for rule in rules)
    fitting = sum(("," in rule or "=>" in rule) and not re.search(r'[\t;"]', rule) for rule in rules)
    marked = name == "synonyms.txt" or any("=>" in rule or _ESCAPE.search(rule) for rule in rules)
    headed = any(judge_header(rule.split(","), []) for rule in rules[:_ROWS_TO_A_HEADER] if "=>" not in rule)
    return marked and fitting > 0.8 * len(rules) and not headed


def read_solr(source: Source, lexicon: Lexicon, options: FileOptions) -> None:
    """The terms of a set are all synonyms. Across an arrow, each on the left is one of each on the right."""
    for number, line in read_lines(source, options.encoding):
        if rule := re.sub(r"(^\s*#|\s#\s).*", "", line).strip():
            lexicon.reading.counted["rules"] += 1
            sides: list[dict[str, float]] = [{}]
            for token in map(str.strip, _TOKEN.findall(rule)):
                if token == "=>":
                    sides.append({})
                elif token not in (",", ""):
                    term, boost = boosted.groups() if (boosted := _BOOST.fullmatch(token)) else (token, 1)
                    sides[-1][re.sub(r"\\(.)", r"\1", term)] = float(boost)
            require(len(sides) < 3, f"{source.name}, line {number}: a rule has at most one =>.")
            if len(sides) == 1:
                lexicon.add_set(sides[0])
                continue
            for left in sides[0]:
                for right, weight in sides[1].items():
                    lexicon.add(left, [right], weight=weight)


def write_solr(lexicon: Lexicon, path: Path) -> None:
    """A rule for each pair, since two synonyms of one term need not be synonyms of each other."""
    links = lexicon.only("synonyms").links
    pairs = dict.fromkeys((min(pair), max(pair)) for pair in zip(links.firsts.tolist(), links.seconds.tolist()))
    require(pairs, f"{path} was not written: the lexicon has no synonyms.")
    terms = [re.sub(r"[\\,=#|]", r"\\\g<0>", each.replace("_", " ")) for each in lexicon.written]
    rules = [f"{terms[first]}, {terms[second]}\n" for first, second in pairs]
    # Under another name, the file must read as the same terms. Plain words need no notice for that.
    plain = all(
        _PLAIN_TERM.fullmatch(terms[at]) and as_term(terms[at]) and not heading_of(terms[at])
        for pair in pairs
        for at in pair
    )
    notice = "" if plain or is_solr(rules[:100], "") else "# Synonyms for Solr, Elasticsearch and OpenSearch\n"
    write_text(path, notice + "".join(rules))
