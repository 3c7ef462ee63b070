"""Readers for HTML and Markdown."""

import re
from collections import Counter
from collections.abc import Iterator
from html import escape

from selectolax.lexbor import LexborHTMLParser

from lexigraft.corpus.passages import LONGEST_PLACE, NOWHERE, Document, Place, PlacedText
from lexigraft.corpus.readers.markdown_pages import markdown_page
from lexigraft.corpus.readers.page_blocks import Block, collapse_spaces, layout_of
from lexigraft.corpus.readers.page_navigation import content_of, elements
from lexigraft.corpus.readers.reading import NoText, Reading
from lexigraft.errors import LexigraftError
from lexigraft.io import limits
from lexigraft.io.lines import codec_of_label, head_text, read_document
from lexigraft.io.sources import Source

_NOT_TEXT = ", ".join((
    "button:not(h2 > *, h3 > *, h4 > *, h5 > *, dt > *, [aria-expanded][class*=accordion])",
    "[hidden]:not([hidden=until-found], [role=tabpanel]), .sr-only, .visually-hidden, .screen-reader-text, .skip-link",
    # What is printed beside the words: links to headings and to notes, and the numbers of lines.
    ".headerlink, span.permalink, .mw-editsection, .mw-jump-link, .mw-cite-backlink, .msocomanchor",
    "[role=doc-noteref], [role=doc-backlink], a.footnote-reference, sup.reference, .linenos, .lineno, div.ttc",
))  # fmt: skip

_VOID = ("area", "base", "br", "col", "embed", "hr", "img", "input", "link", "meta", "param", "source", "track", "wbr")
_CLOSE_THEMSELVES = frozenset((*_VOID, "a", "p", "li", "dt", "dd", "tr", "td", "th", "option"))
_FORMATTING = frozenset(("b", "big", "code", "em", "font", "i", "nobr", "s", "small", "strike", "strong", "tt", "u"))
_FREE_COPIES = 1_000_000
_TAG = re.compile(r"<(/?)([a-z][\w:-]*+)([^<>]*+)>")
# The slash of `<a href=docs/>` belongs to the address.
_SELF_CLOSED = re.compile(r"""<([a-zA-Z][\w:-]*+)(?:/|\s[^<>]*+(?<=[\s"']/))>""")
_CDATA = re.compile(r"<!\[CDATA\[(.*?)(?:\]\]>|\Z)", re.DOTALL)
_LABEL = re.compile(
    r"""<!--.*?(?:-->|\Z)|<(?:meta\b[^<>]{0,300}?charset|\?xml\b[^<>]{0,100}?encoding)\s*+=\s*+["']?\s*+([\w.:-]+)""",
    re.IGNORECASE | re.DOTALL,
)


def read_html(source: Source, reading: Reading) -> Iterator[Document]:
    """Read an HTML page as one document, without its navigation. Raise `NoText` if nothing else is left."""
    html = read_document(source, reading.encoding(_stated_encoding(head_text(source))))
    if source.suffix in (".xhtml", ".xml") or html.startswith("<?xml"):
        html = _CDATA.sub(lambda section: escape(section[1]), html)
    page = parse_html(html, source.name)
    if not (blocks := _content_blocks(page)):
        raise NoText(source.name, "web pages that are empty or only navigation")
    title = page.css_first("title:not(svg title)")
    yield _document(reading.name, blocks, collapse_spaces(title.text()) if title else "")


def read_markdown(source: Source, reading: Reading) -> Iterator[Document]:
    """Read a Markdown file as one document."""
    html, title = markdown_page(read_document(source, reading.encoding()), source.name)
    yield _document(reading.name, _content_blocks(parse_html(html, source.name)), title)


def parse_html(html: str, name: str) -> LexborHTMLParser:
    """Parse HTML or XHTML, and raise an error, which mentions `name`, if it is nested too deeply.

    Self-closed tags such as `<title/>` are treated as empty. By HTML's rules they would contain all that follows.
    """
    html = _SELF_CLOSED.sub(lambda tag: tag[0] if tag[1].lower() in _VOID else f"{tag[0][:-2]}></{tag[1]}>", html)
    if html.count("<") - html.count("</") > limits.MAX_HTML_DEPTH:
        _refuse_deep_nesting(html, name)
    return LexborHTMLParser(html)


def _content_blocks(page: LexborHTMLParser) -> list[Block]:
    """Return the content blocks of a parsed page, without hidden elements and navigation."""
    if page.body is None:
        return []
    return content_of(page, layout_of(page.body, elements(page, _NOT_TEXT)))


def _document(id: str, blocks: list[Block], title: str) -> Document:
    """Build a `Document` with one passage per block, each with its section heading and anchor.

    If `title` is empty, the first `h1` heading is the title.
    """
    passages, section, place = [], None, NOWHERE
    for block in blocks:
        if block.is_heading and len(block.text) <= LONGEST_PLACE:
            section = block.text
            title = title or (section if block.tag == "h1" else "")
        if section is not place.section or block.anchor is not place.anchor:  # Passages share one place, for speed.
            place = Place(section=section, anchor=block.anchor)
        passages.append(PlacedText(block.text, place, block.is_code))
    return Document(id, passages, {"title": title} if title else {})


def _stated_encoding(head: str) -> str | None:
    """Return the codec for the charset that a page declares in `head`, or None if it declares no known one.

    Any UTF label gives UTF-8, since a page whose label can be read as ASCII is not UTF-16.
    """
    codec = codec_of_label(next(filter(None, _LABEL.findall(head)), None))
    return "utf-8" if codec and codec.lower().startswith("utf") else codec


def _refuse_deep_nesting(html: str, name: str) -> None:
    """Raise an error if a page leaves so many tags open that parsing it would be too slow.

    The parser's work for each tag grows with the number of open tags. It also copies the open formatting tags into each
    new paragraph, up to three identical ones.
    """
    unclosed, depth, deepest = Counter[str](), 0, limits.MAX_HTML_DEPTH
    formats, open_formats, copies_left = set[str](), 0, _FREE_COPIES + len(html)
    for closes, tag, attributes in _TAG.findall(html.lower()):
        if closes and tag == "ruby":  # `</ruby>` also closes the ruby tags inside it.
            depth -= sum(unclosed.pop(part, 0) for part in ("rb", "rp", "rt"))
        if tag not in _CLOSE_THEMSELVES and (not closes or unclosed[tag]):
            step = -1 if closes else 1
            unclosed[tag] += step
            depth += step
            if depth > deepest:
                raise LexigraftError(f"{name}: HTML nested over {deepest:,} deep cannot be read.")
            if tag in _FORMATTING:
                formats.add(tag + attributes)
                open_formats += step
                continue
        if open_formats and (copies_left := copies_left - min(open_formats, 3 * len(formats))) < 0:
            raise LexigraftError(
                f"{name}: the HTML leaves {open_formats:,} formatting tags open, too many to parse. Close them."
            )
