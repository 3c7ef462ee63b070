"""Corpora in XML: MediaWiki dumps and the British National Corpus."""

from collections.abc import Iterator

from lexigraft.corpus.passages import Document, in_pieces
from lexigraft.corpus.readers.reading import Reading
from lexigraft.corpus.readers.wikitext import prose
from lexigraft.io.lines import composed
from lexigraft.io.sources import Source
from lexigraft.io.xml_streams import elements, local_name
from lexigraft.text.sentences import OneSentence

_NAMESPACES_OF_EVERY_WIKI = ("file", "image", "category", "media", "bild")


def read_mediawiki(source: Source, reading: Reading) -> Iterator[Document]:
    """Each article. Redirects and pages outside the main namespace are not articles."""
    namespaces = set(_NAMESPACES_OF_EVERY_WIKI)
    for element in elements(source, "page", "namespace"):
        fields = {local_name(each): each.text or "" for each in element.iter()}
        if local_name(element) == "namespace":
            namespaces.update(filter(None, [fields["namespace"].casefold()]))
        elif fields.get("ns", "0") == "0" and "redirect" not in fields:
            text = prose(fields.get("text", ""), namespaces)
            own = {local_name(each): each.text or "" for each in element}  # A revision has an id too.
            paragraphs = list(filter(None, map(str.strip, composed(text).split("\n"))))
            yield Document(own.get("id") or own.get("title", ""), paragraphs, {"title": own.get("title", "")})


def read_bnc(source: Source, reading: Reading) -> Iterator[Document]:
    return in_pieces(reading.name, _bnc_sentences(source))


def _bnc_sentences(source: Source) -> Iterator[str]:
    """Each sentence's text. The BNC's own tags are not used, as in the thesis."""
    for sentence in elements(source, "s"):
        text = "".join(part.text or "" for part in sentence.iter() if local_name(part) in ("w", "c"))
        if text.strip():
            yield OneSentence(composed(text.strip()))
