"""Readers for corpora in XML: MediaWiki dumps and the British National Corpus (BNC)."""

import html
import re
from collections.abc import Collection, Iterator

from lexigraft.corpus.passages import Document, split_document
from lexigraft.corpus.readers.reading import Reading
from lexigraft.io.lines import normalize_nfc
from lexigraft.io.sources import Source
from lexigraft.io.xml_streams import elements, local_name
from lexigraft.text.sentences import OneSentence

_NAMESPACES_OF_EVERY_WIKI = ("file", "image", "category", "media", "bild")
_COMMENT = re.compile(r"<!--.*?(?:-->|$)", re.DOTALL)
_NOT_PROSE = "ref|references|math|chem|gallery|imagemap|timeline|score|source|syntaxhighlight|pre|code|table"
_MARK = re.compile(
    rf"(?P<open>\{{\{{|\[\[|^[ :]*\{{\||<(?:{_NOT_PROSE})\b[^<>]*(?<!/)>)"
    rf"|\}}\}}|\]\]|^ *\|\}}(?!\}})|</(?:{_NOT_PROSE}) *>",
    re.MULTILINE | re.IGNORECASE,
)
_OUTSIDE_LINK = re.compile(r"\[(?:https?:|ftp:)?//[^\s\[\]]*+ ?([^\[\]\n]*+)\]")
_TAG = re.compile(r"</?([a-zA-Z]++)[^<>]*+>")
_DECORATION = re.compile(r"'{2,}|={2,}|^[*#:;]+|__[A-Z]+__", re.MULTILINE)
_OTHER_WIKI = re.compile(r"[a-z]{2,3}(-[a-z]+)*|simple")
_KINDS = {"{{": "template", "}}": "template", "[[": "link", "]]": "link", "{|": "table", "|}": "table"}
_MAX_NESTING = 40


def read_mediawiki(source: Source, reading: Reading) -> Iterator[Document]:
    """Read a MediaWiki dump as one document per article. Redirects and other namespaces are skipped."""
    namespaces = set(_NAMESPACES_OF_EVERY_WIKI)
    for element in elements(source, "page", "namespace"):
        fields = {local_name(each): each.text or "" for each in element.iter()}
        if local_name(element) == "namespace":
            namespaces.update(filter(None, [fields["namespace"].casefold()]))
        elif fields.get("ns", "0") == "0" and "redirect" not in fields:
            text = wikitext_to_text(fields.get("text", ""), namespaces)
            own = {local_name(each): each.text or "" for each in element}  # A revision has an id too.
            paragraphs = list(filter(None, map(str.strip, normalize_nfc(text).split("\n"))))
            yield Document(own.get("id") or own.get("title", ""), paragraphs, {"title": own.get("title", "")})


def read_bnc(source: Source, reading: Reading) -> Iterator[Document]:
    """Read a British National Corpus XML file as one document of sentences."""
    return split_document(reading.name, _bnc_sentences(source))


def _bnc_sentences(source: Source) -> Iterator[str]:
    """Yield the text of each sentence in a British National Corpus (BNC) XML file.

    The file's part-of-speech tags are ignored, as in Ramírez Echavarría (2022).
    """
    for sentence in elements(source, "s"):
        text = "".join(part.text or "" for part in sentence.iter() if local_name(part) in ("w", "c"))
        if text.strip():
            yield OneSentence(normalize_nfc(text.strip()))


def wikitext_to_text(source: str, namespaces: Collection[str]) -> str:
    """Convert wikitext to plain text, dropping templates, tables, references and links into `namespaces`."""
    source = _COMMENT.sub("", source)
    kinds, parts, done = [""], [[""]], 0
    for mark in _MARK.finditer(source):
        parts[-1].append(source[done : mark.start()])
        done, kind = mark.end(), _delimiter_kind(mark[0])
        if mark["open"] and len(kinds) < _MAX_NESTING:
            kinds.append(kind)
            parts.append([])
        elif not mark["open"] and kind in kinds:
            while kinds.pop() != kind:  # What was opened inside and never closed ends here too.
                parts.pop()
            inside = "".join(parts.pop())
            parts[-1].append(_link_text(inside, namespaces) if kind == "link" else "")
    text = "".join(part for level in parts for part in level) + source[done:]
    text = _TAG.sub(lambda tag: " " if tag[1].lower() == "br" else "", _OUTSIDE_LINK.sub(r"\1", text))
    return html.unescape(_DECORATION.sub("", text))


def _delimiter_kind(mark: str) -> str:
    """Return what a wikitext delimiter opens or closes: "template", "link", "table" or an HTML tag's name."""
    return _KINDS.get(mark.strip(" :")) or re.findall(r"\w+", mark.lower())[0]


def _link_text(link: str, namespaces: Collection[str]) -> str:
    """Return the visible text of a `[[...]]` link, or nothing if it points into `namespaces` or to another wiki."""
    prefix, colon, _ = link.partition("|")[0].partition(":")
    if colon and (prefix.strip().casefold() in namespaces or ("|" not in link and _OTHER_WIKI.fullmatch(prefix))):
        return ""
    return link.rpartition("|")[2]
