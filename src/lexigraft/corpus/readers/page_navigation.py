"""Telling a web page's navigation from its content.

The markup decides wherever it can. Being made of links is never enough, since glossaries and tables are too.
"""

import re
from collections.abc import Iterator
from itertools import groupby

from selectolax.lexbor import LexborHTMLParser

from lexigraft.corpus.readers.page_articles import article_of
from lexigraft.corpus.readers.page_blocks import (
    END_OF_SENTENCE,
    SHORTEST_PROSE,
    Block,
    Box,
    Layout,
    covered,
    holds,
    leaves_the_site,
    range_sums,
)

_DECLARED = ", ".join((
    # HTML's and ARIA's own landmarks.
    "nav, search, footer, dialog, [role=navigation], [role=contentinfo], [role=banner], [role=search], [role=dialog]",
    "[role=menu], [role=menubar], [role=doc-toc], aside:has(> label), aside:has(input[type=search])",
    # Names that mean the same on any site.
    ".footer, div#footer:not(.section), .site-footer, .navbar, .breadcrumb, .breadcrumbs, .tagline",
    "div.copyright, .toc, #toc:not(section, .section, h1, h2, h3, h4, h5, h6)",
    ".navheader, .navfooter, .docnav, .list-of-tables, .list-of-figures, .list-of-examples",  # DocBook
    ".toctree-wrapper, .contents.topic, .sphinxsidebar",  # Sphinx
    ".nav-panel, table.menu, .section-toc, .mini-toc, .contents-heading, .contents-heading + div",  # Texinfo
    "div#top:has(+ .header, + .contents, + #MSearchSelectWindow)",  # Doxygen
    "#titlearea, .header > .summary, .navpath, .qindex",
    ".topNav, .subNav, .bottomNav, .legalCopy",  # Javadoc
    ".navbox, .printfooter, .catlinks, #siteSub, #jump-to-nav, #mw-navigation",  # MediaWiki
    "div.navigation:not(.section), table.navigation, .ChildLinks",  # LaTeX2HTML and gtk-doc
    "#page-content > #quickview",  # Apache
    "p[class^=MsoToc]",  # Word
))  # fmt: skip
# A footer may also hold a quotation's source or the notes.
_CONTENT = "blockquote footer, figure footer, footer[class*=footnote], footer:has(> [class*=footnote])"
_HINT = re.compile(
    r"nav(?![a-z])|navi|navbar|menu|sidebar|footer|breadcrumb|pager|pagination|(?<![a-z])(toc|tags|path)(?![a-z])|"
    r"banner|masthead|toolbar|dropdown|picker|share|sharing|social|related|widget|page-?header|site-?header"
)
_HINT_IN_A_TABLE = re.compile(r"nav(?![a-z])|navi|navbar|footer")  # A table of related things is data.
_COPYRIGHT = re.compile(r"(copyright |© ?|\(c\) ?){1,2}(19|20)\d\d", re.IGNORECASE)
_LETTER = re.compile(r"[^\W\d_]")

# These were chosen on the manuals of twenty Debian packages, and on sixty pages of news.
_LEAST_LINKED_SHARE = 0.3
_FEWEST_LINKS_OF_A_MENU = 3
_LONGEST_NAVIGATION = 1000
_LONGEST_COPYRIGHT = 150


def content_of(page: LexborHTMLParser, layout: Layout) -> list[Block]:
    """Return the blocks of the page's main part, or else all of them, without the navigation."""
    blocks = layout.blocks
    main = [box.blocks for box in layout.boxes if box.tag == "main" or box.attributes.get("role") == "main"]
    inside = covered(main or [range(len(blocks))], len(blocks))
    navigation = covered(list(_navigation(page, layout, main)), len(blocks))
    numbers = [number for number in range(len(blocks)) if inside[number] and not navigation[number]]
    kept = [blocks[number] for number in article_of(page, layout, numbers) if not _is_bar(blocks[number])]
    return list(_without_menus(kept if main else _without_copyright(_without_masthead(kept)), trim_ends=not main))


def elements(page: LexborHTMLParser, selector: str) -> set[int]:
    """Return the `mem_id` of each element that a CSS selector finds."""
    return {node.mem_id for node in page.css(selector)}


def _navigation(page: LexborHTMLParser, layout: Layout, main: list[range]) -> Iterator[range]:
    """Find the parts that are declared as navigation, or are named like it and have many links.

    A tag that was never closed, or a name that means something else, must not cost the page its text. So a part stays
    if it holds the main part, or most of the text outside links.
    """
    blocks, sizes = layout.blocks, _Sizes(layout.blocks)
    declared = elements(page, _DECLARED)
    if any(box.tag == "footer" for box in layout.boxes):
        declared -= elements(page, _CONTENT)
    largest, half = max(main, key=len, default=None), sizes.unlinked(range(len(blocks))) / 2
    for box in layout.boxes:
        part = box.blocks
        if largest and holds(part, largest):
            continue
        if box.node.mem_id in declared:
            is_navigation = sizes.unlinked(part) <= max(_LONGEST_NAVIGATION, half)
        else:
            is_navigation = sizes.is_linked(part) and sizes.unlinked(part) <= half and _hints(box, blocks)
        if is_navigation:
            yield part


def _without_masthead(blocks: list[Block]) -> list[Block]:
    """Drop what stands before the page's title, if it has many links and no prose."""
    title = next((number for number, block in enumerate(blocks) if block.tag == "h1" or _is_prose(block)), 0)
    if title and blocks[title].tag == "h1" and _Sizes(blocks[:title]).is_linked(range(title)):
        return blocks[title:]
    return blocks


def _without_copyright(blocks: list[Block]) -> list[Block]:
    """Drop a line of copyright at the end of a page, unless a heading or a colon introduces it."""
    if len(blocks) < 2 or blocks[-2].is_heading or blocks[-2].text.endswith(":") or blocks[-1].is_code:
        return blocks
    return blocks[:-1] if len(blocks[-1].text) <= _LONGEST_COPYRIGHT and _COPYRIGHT.match(blocks[-1].text) else blocks


class _Sizes:
    """Measures the text of any range of blocks, and the part of it that lies outside links."""

    def __init__(self, blocks: list[Block]) -> None:
        self._all = range_sums(len(block.text) for block in blocks)
        self.unlinked = range_sums(len(block.unlinked) for block in blocks)

    def is_linked(self, part: range) -> bool:
        return self.unlinked(part) <= (1 - _LEAST_LINKED_SHARE) * self._all(part)


def _is_bar(block: Block) -> bool:
    """Tell a line such as `Next: Arrays, Up: Top` from a sentence or a heading that links to the next page."""
    if not block.turns_the_page:
        return False
    return not (
        block.is_heading
        or block.is_code
        or block.text.endswith(END_OF_SENTENCE)
        or len(block.unlinked) >= SHORTEST_PROSE
    )


def _hints(box: Box, blocks: list[Block]) -> bool:
    """Tell whether an element's tag or name suggests navigation. A section's id is only made from its heading."""
    begins_with_heading = blocks[box.blocks.start].is_heading
    if box.tag == "aside" or (box.tag == "header" and not begins_with_heading):
        return True
    names = (box.attributes.get("class") or "").split() + (
        [] if begins_with_heading else [box.attributes.get("id") or ""]
    )
    hint = _HINT_IN_A_TABLE if box.tag in ("table", "tr", "td") else _HINT
    return box.tag != "body" and any(hint.search(name.lower()) for name in names)


def _without_menus(blocks: list[Block], trim_ends: bool) -> Iterator[Block]:
    """Drop the runs of bare links that no markup declares: a table of contents, or a menu at an end of the page."""
    if not any(map(_is_bare_links, blocks)):
        yield from blocks
        return
    prose = [number for number, block in enumerate(blocks) if _is_prose(block)]
    headings = {_letters(block) for block in blocks if block.is_heading}
    size = sum(len(block.text) for block in blocks)
    for is_bare, numbered in groupby(enumerate(blocks), lambda each: _is_bare_links(each[1])):
        numbers, run = zip(*numbered)
        links = [link for block in run for link in block.links]
        if is_bare and prose and len(links) >= _FEWEST_LINKS_OF_A_MENU:
            if all("#" in link for link in links) and 2 * sum(_letters(each) in headings for each in run) > len(run):
                continue
            before = blocks[numbers[0] - 1] if numbers[0] else None
            is_introduced = before and (before.tag != "h1" if before.is_heading else before.text.endswith((":", "：")))
            is_at_an_end = trim_ends and not prose[0] < numbers[0] < prose[-1]
            is_minor = 2 * sum(len(block.text) for block in run) < size
            is_local = before is None or not any(map(leaves_the_site, links))
            if is_at_an_end and is_minor and is_local and not is_introduced:
                continue
        yield from run


def _is_bare_links(block: Block) -> bool:
    """Tell whether a block has no words but its links'. A definition or a cell with one link is data."""
    if not block.links:
        return False
    is_data = block.is_data and len(block.links) < _FEWEST_LINKS_OF_A_MENU
    return not (is_data or block.is_heading or block.is_code or _LETTER.search(block.unlinked))


def _letters(block: Block) -> str:
    return "".join(_LETTER.findall(block.text)).casefold()


def _is_prose(block: Block) -> bool:
    return not _is_bare_links(block) and (block.text.endswith(END_OF_SENTENCE) or len(block.text) >= SHORTEST_PROSE)
