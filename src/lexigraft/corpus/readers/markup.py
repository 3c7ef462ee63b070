"""Corpora in XML: MediaWiki dumps and the British National Corpus."""

import html
import re
from collections.abc import Iterator

from lexigraft.io.lines import composed
from lexigraft.io.sources import Source
from lexigraft.io.xml_streams import elements, local_name
from lexigraft.text.sentences import OneSentence

_EMPHASIS_AND_HEADINGS = re.compile(r"'{2,}|={2,}|^[*#:;]+", re.MULTILINE)


def read_mediawiki(source: Source) -> Iterator[str]:
    """The paragraphs of each article. Redirects and pages outside the main namespace are not articles."""
    from gensim.corpora.wikicorpus import filter_wiki

    for page in elements(source, "page"):
        fields = {local_name(element): element.text or "" for element in page.iter()}
        if fields.get("ns", "0") == "0" and "redirect" not in fields:
            text = _EMPHASIS_AND_HEADINGS.sub("", html.unescape(filter_wiki(fields.get("text", ""))))
            yield from filter(None, map(str.strip, composed(text).split("\n")))


def read_bnc(source: Source) -> Iterator[str]:
    """Each sentence's text. The BNC's own tags are not used, as in the thesis."""
    for sentence in elements(source, "s"):
        text = "".join(part.text or "" for part in sentence.iter() if local_name(part) in ("w", "c"))
        if text.strip():
            yield OneSentence(composed(text.strip()))
