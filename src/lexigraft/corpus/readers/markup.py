"""Corpora in XML: MediaWiki dumps and the British National Corpus."""

import html
import re
from collections.abc import Iterator

from lexigraft.corpus.readers.wikitext import prose
from lexigraft.io.lines import composed
from lexigraft.io.sources import Source
from lexigraft.io.xml_streams import elements, local_name
from lexigraft.resources.extras import gensim_module
from lexigraft.text.sentences import OneSentence

_NAMESPACES_OF_EVERY_WIKI = ("file", "image", "category", "media", "bild")
_EMPHASIS_AND_HEADINGS = re.compile(r"'{2,}|={2,}|^[*#:;]+", re.MULTILINE)


def read_mediawiki(source: Source, word_rules: int) -> Iterator[str]:
    """The paragraphs of each article. Redirects and pages outside the main namespace are not articles."""
    namespaces = set(_NAMESPACES_OF_EVERY_WIKI)
    for element in elements(source, "page", "namespace"):
        fields = {local_name(each): each.text or "" for each in element.iter()}
        if local_name(element) == "namespace":
            namespaces.update(filter(None, [fields["namespace"].casefold()]))
        elif fields.get("ns", "0") == "0" and "redirect" not in fields:
            page = fields.get("text", "")
            text = prose(page, namespaces) if word_rules > 1 else _prose_of_version_1(page)
            yield from filter(None, map(str.strip, composed(text).split("\n")))


def _prose_of_version_1(page: str) -> str:
    """What was begun on a dump with those rules must get the same words again."""
    wiki = gensim_module("gensim.corpora.wikicorpus", "Reading a dump with word_rules 1")
    return _EMPHASIS_AND_HEADINGS.sub("", html.unescape(wiki.filter_wiki(page)))


def read_bnc(source: Source) -> Iterator[str]:
    """Each sentence's text. The BNC's own tags are not used, as in the thesis."""
    for sentence in elements(source, "s"):
        text = "".join(part.text or "" for part in sentence.iter() if local_name(part) in ("w", "c"))
        if text.strip():
            yield OneSentence(composed(text.strip()))
