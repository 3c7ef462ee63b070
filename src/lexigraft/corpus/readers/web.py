"""HTML and Markdown."""

import re
from collections import Counter
from collections.abc import Iterator

from markdown_it import MarkdownIt
from selectolax.lexbor import LexborHTMLParser, LexborNode

from lexigraft.corpus.passages import Document
from lexigraft.corpus.readers.reading import Reading
from lexigraft.errors import LexigraftError
from lexigraft.io import limits
from lexigraft.io.lines import composed, head_text, read_document
from lexigraft.io.sources import Source

NOT_PROSE = (
    "script, style, noscript, template, svg, math, iframe, object, select, button, textarea, rt, nav, footer, "
    "pre:has(code), [hidden], [role=navigation], [role=contentinfo], [role=banner], [role=search]"
)
_BLOCKS = (
    "p, div, li, dt, dd, td, th, caption, h1, h2, h3, h4, h5, h6, pre, blockquote, section, article, header, aside, "
    "figcaption, summary, address, center, hr, ul, ol, dl, table"
)
_FEWEST_LINKS_OF_A_MENU = 3
_TAG = re.compile(r"<(/?)([a-z][\w:-]*+)(?:[^<>/]++|/(?!>))*+(/?)>")
_CLOSE_THEMSELVES = ("a", "p", "li", "dt", "dd", "tr", "td", "th", "option", "br", "hr", "img", "input", "meta", "link")
_END_OF_BLOCK = "\u2029"
_STATED_ENCODING = re.compile(
    r"""<(?:meta\b[^<>]{0,300}?charset|\?xml\b[^<>]{0,100}?encoding) *= *["']?([\w-]+)""", re.IGNORECASE
)
# Browsers read pages that state these in Windows' larger encoding, and pages rely on that.
_AS_BROWSERS_READ = {"iso-8859-1": "cp1252", "us-ascii": "cp1252"}
_FRONT_MATTER = re.compile(r"\A(---|\+\+\+) *\n[\w-]+ *[:=].*?\n(\1|\.\.\.) *(\n|\Z)", re.DOTALL)


def read_html(source: Source, reading: Reading) -> Iterator[Document]:
    stated = found[1].lower() if (found := _STATED_ENCODING.search(head_text(source))) else ""
    page = parsed(read_document(source, reading.encoding(_AS_BROWSERS_READ.get(stated, stated))), source.name)
    title = " ".join(node.text().split()) if (node := page.css_first("head > title")) else ""
    yield Document(reading.name, paragraphs_of(page), {"title": composed(title)} if title else {})


def read_markdown(source: Source, reading: Reading) -> Iterator[Document]:
    text = _FRONT_MATTER.sub("", read_document(source, reading.encoding()).replace("\r\n", "\n"))
    html = MarkdownIt("commonmark").enable(["table", "strikethrough"]).render(text)
    yield Document(reading.name, paragraphs_of(parsed(html, source.name)))


def parsed(html: str, name: str) -> LexborHTMLParser:
    """The parser's time for a tag grows with the number of open ones, so too many of those are refused first."""
    unclosed, depth, deepest = Counter[str](), 0, limits.MAX_HTML_DEPTH
    for closes, tag, is_empty in _TAG.findall(html.lower()):
        if tag not in _CLOSE_THEMSELVES and (not is_empty or tag == "div") and (not closes or unclosed[tag]):
            unclosed[tag] += -1 if closes else 1
            depth += -1 if closes else 1
            if depth > deepest:
                raise LexigraftError(f"{name}: HTML nested over {deepest:,} deep.")
    return LexborHTMLParser(html)


def paragraphs_of(page: LexborHTMLParser, unwanted: str = NOT_PROSE) -> list[str]:
    """The prose of a page's `main` part or else its body, without menus, scripts, code and bare addresses."""
    for node in reversed(page.css(unwanted)):
        node.decompose()
    for link in reversed(page.css("a[href]")):
        if link.text().strip() == (link.attributes["href"] or "").removeprefix("mailto:"):
            link.decompose()
    for node in reversed(page.css("p, ul, ol, dl")):
        if _is_menu(node):
            node.decompose()
    for node in page.css(_BLOCKS):
        node.insert_before(_END_OF_BLOCK)
        node.insert_after(_END_OF_BLOCK)
    for node in page.css("br, img"):
        node.insert_before(" ")
    roots = page.css("main") or ([page.body] if page.body else [])
    blocks = (block for root in roots for block in composed(root.text()).split(_END_OF_BLOCK))
    return list(filter(None, (" ".join(block.split()) for block in blocks)))


def _is_menu(node: LexborNode) -> bool:
    """Whether it is mostly links and no sentence, as a table of contents or `Next, Previous, Up` is."""
    links = node.css("a[href]")
    if len(links) < _FEWEST_LINKS_OF_A_MENU:
        return False
    text = node.text(strip=True)
    return 2 * sum(len(link.text(strip=True)) for link in links) > len(text) and not text.endswith((".", "!", "?"))
