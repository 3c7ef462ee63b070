"""Corpora in XML: MediaWiki dumps and the British National Corpus."""

import html
import re
from collections.abc import Iterator
from xml.etree.ElementTree import Element

from defusedxml import DefusedXmlException
from defusedxml.ElementTree import ParseError, iterparse

from lexigraft.errors import LexigraftError, require
from lexigraft.io import limits
from lexigraft.io.lines import composed
from lexigraft.io.sources import Source
from lexigraft.text.sentences import OneSentence

_EMPHASIS_AND_HEADINGS = re.compile(r"'{2,}|={2,}|^[*#:;]+", re.MULTILINE)


def read_mediawiki(source: Source) -> Iterator[str]:
    """The paragraphs of each article. Redirects and pages outside the main namespace are not articles."""
    from gensim.corpora.wikicorpus import filter_wiki

    for page in _elements(source, "page"):
        fields = {_local_name(element): element.text or "" for element in page.iter()}
        if fields.get("ns", "0") == "0" and "redirect" not in fields:
            text = _EMPHASIS_AND_HEADINGS.sub("", html.unescape(filter_wiki(fields.get("text", ""))))
            yield from filter(None, map(str.strip, composed(text).split("\n")))


def read_bnc(source: Source) -> Iterator[str]:
    """Each sentence's text. The BNC's own tags are not used, as in the thesis."""
    for sentence in _elements(source, "s"):
        text = "".join(part.text or "" for part in sentence.iter() if _local_name(part) in ("w", "c"))
        if text.strip():
            yield OneSentence(composed(text.strip()))


def _local_name(element: Element) -> str:
    return element.tag.rpartition("}")[2]


def _elements(source: Source, wanted: str) -> Iterator[Element]:
    """Stream the `wanted` elements outside any header, freeing everything behind them."""
    open_elements: list[Element] = []
    inside = header = 0
    deepest = limits.MAX_MARKUP_DEPTH
    try:
        for event, element in iterparse(source.stream, events=("start", "end")):
            name = _local_name(element)
            step = 1 if event == "start" else -1
            inside += step * (name == wanted)
            header += step * (name == "teiHeader")
            if event == "start":
                open_elements.append(element)
                require(len(open_elements) <= deepest, f"{source.name}: XML nested over {deepest} deep.")
                continue
            open_elements.pop()
            if not inside:
                if name == wanted and not header:
                    yield element
                if open_elements:
                    open_elements[-1].remove(element)
    except DefusedXmlException:
        raise LexigraftError(f"{source.name} declares XML entities, which are never expanded. Remove them.") from None
    except (ParseError, LookupError, ValueError) as error:
        raise LexigraftError(f"{source.name}: malformed XML: {error}.") from None
