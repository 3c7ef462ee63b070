"""Writing a lexicon's synonyms as Solr, Elasticsearch and OpenSearch read them."""

import re
from pathlib import Path

from lexigraft.errors import require
from lexigraft.io.atomic import write_text
from lexigraft.lexicon.lexicon import Lexicon


def write_solr(lexicon: Lexicon, path: Path) -> None:
    """A rule for each pair, since two synonyms of one term need not be synonyms of each other."""
    links = lexicon.only("synonyms").links
    pairs = dict.fromkeys((min(pair), max(pair)) for pair in zip(links.firsts.tolist(), links.seconds.tolist()))
    require(pairs, f"{path} was not written: the lexicon has no synonyms.")
    terms = [re.sub(r"[\\,=#]", r"\\\g<0>", each.replace("_", " ")) for each in lexicon.written]
    write_text(path, "".join(f"{terms[first]}, {terms[second]}\n" for first, second in pairs))
