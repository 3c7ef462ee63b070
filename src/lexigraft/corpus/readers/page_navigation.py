"""Separating a web page's content from its navigation.

The markup decides wherever it can. Having many links is never enough, since glossaries and tables have them too.
"""

import re
from collections.abc import Iterator
from itertools import groupby

from selectolax.lexbor import LexborHTMLParser

from lexigraft.corpus.readers.page_articles import select_article_blocks
from lexigraft.corpus.readers.page_blocks import (
    END_OF_SENTENCE,
    SHORTEST_PROSE,
    Block,
    Box,
    Layout,
    contains_range,
    coverage_counts,
    is_external_link,
    range_sums,
)

_NAVIGATION_SELECTOR = ", ".join((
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
    """Return a page's content blocks, without navigation, menus and the clutter around an article.

    If the page marks a main part, only blocks inside that are returned.
    """
    blocks = layout.blocks
    main = [box.blocks for box in layout.boxes if box.tag == "main" or box.attributes.get("role") == "main"]
    inside = coverage_counts(main or [range(len(blocks))], len(blocks))
    navigation = coverage_counts(list(_navigation_ranges(page, layout, main)), len(blocks))
    numbers = [number for number in range(len(blocks)) if inside[number] and not navigation[number]]
    kept = [
        blocks[number]
        for number in select_article_blocks(page, layout, numbers)
        if not _is_navigation_bar(blocks[number])
    ]
    return list(_without_menus(kept if main else _without_copyright(_without_masthead(kept)), trim_ends=not main))


def elements(page: LexborHTMLParser, selector: str) -> set[int]:
    """Return the `mem_id` of each element that a CSS selector finds."""
    return {node.mem_id for node in page.css(selector)}


def _navigation_ranges(page: LexborHTMLParser, layout: Layout, main: list[range]) -> Iterator[range]:
    """Yield the block ranges that are marked up as navigation, or that are named like it and have many links.

    A range is not yielded if it holds the `main` part, or most of the text outside links. An unclosed tag or a
    misleading class name would otherwise remove the page's text.
    """
    blocks, sizes = layout.blocks, _Sizes(layout.blocks)
    declared = elements(page, _NAVIGATION_SELECTOR)
    if any(box.tag == "footer" for box in layout.boxes):
        declared -= elements(page, _CONTENT)
    largest, half = max(main, key=len, default=None), sizes.unlinked(range(len(blocks))) / 2
    for box in layout.boxes:
        part = box.blocks
        if largest and contains_range(part, largest):
            continue
        if box.node.mem_id in declared:
            is_navigation = sizes.unlinked(part) <= max(_LONGEST_NAVIGATION, half)
        else:
            is_navigation = sizes.is_linked(part) and sizes.unlinked(part) <= half and _has_navigation_hint(box, blocks)
        if is_navigation:
            yield part


def _without_masthead(blocks: list[Block]) -> list[Block]:
    """Drop the blocks before the page's `h1` title, if they have many links and no prose."""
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
    """The text lengths of any range of blocks: in total, and outside links."""

    def __init__(self, blocks: list[Block]) -> None:
        """Compute the running totals of the blocks' lengths."""
        self._all = range_sums(len(block.text) for block in blocks)
        self.unlinked = range_sums(len(block.unlinked) for block in blocks)

    def is_linked(self, part: range) -> bool:
        """Return whether at least `_LEAST_LINKED_SHARE` of the text in a range of blocks is inside links."""
        return self.unlinked(part) <= (1 - _LEAST_LINKED_SHARE) * self._all(part)


def _is_navigation_bar(block: Block) -> bool:
    """Return whether a block is a navigation bar such as `Next: Arrays, Up: Top`.

    A sentence or a heading that links to the next page is not one.
    """
    if not block.has_paging_link:
        return False
    return not (
        block.is_heading
        or block.is_code
        or block.text.endswith(END_OF_SENTENCE)
        or len(block.unlinked) >= SHORTEST_PROSE
    )


def _has_navigation_hint(box: Box, blocks: list[Block]) -> bool:
    """Return whether a box's tag, class or id suggests navigation.

    The id of a box that starts with a heading is ignored, since it is usually made from that heading.
    """
    begins_with_heading = blocks[box.blocks.start].is_heading
    if box.tag == "aside" or (box.tag == "header" and not begins_with_heading):
        return True
    names = (box.attributes.get("class") or "").split() + (
        [] if begins_with_heading else [box.attributes.get("id") or ""]
    )
    hint = _HINT_IN_A_TABLE if box.tag in ("table", "tr", "td") else _HINT
    return box.tag != "body" and any(hint.search(name.lower()) for name in names)


def _without_menus(blocks: list[Block], trim_ends: bool) -> Iterator[Block]:
    """Yield the blocks, except runs of link-only blocks that are a table of contents or a menu.

    Menus are dropped only with `trim_ends`, and only before the first or after the last block of prose.
    """
    if not any(map(_is_only_links, blocks)):
        yield from blocks
        return
    prose = [number for number, block in enumerate(blocks) if _is_prose(block)]
    headings = {_letters(block) for block in blocks if block.is_heading}
    size = sum(len(block.text) for block in blocks)
    for is_bare, numbered in groupby(enumerate(blocks), lambda each: _is_only_links(each[1])):
        numbers, run = zip(*numbered)
        links = [link for block in run for link in block.links]
        if is_bare and prose and len(links) >= _FEWEST_LINKS_OF_A_MENU:
            if all("#" in link for link in links) and 2 * sum(_letters(each) in headings for each in run) > len(run):
                continue
            before = blocks[numbers[0] - 1] if numbers[0] else None
            is_introduced = before and (before.tag != "h1" if before.is_heading else before.text.endswith((":", "：")))
            is_at_an_end = trim_ends and not prose[0] < numbers[0] < prose[-1]
            is_minor = 2 * sum(len(block.text) for block in run) < size
            is_local = before is None or not any(map(is_external_link, links))
            if is_at_an_end and is_minor and is_local and not is_introduced:
                continue
        yield from run


def _is_only_links(block: Block) -> bool:
    """Return whether all of a block's words are in links.

    Headings and code do not count, nor does a cell or a definition with only one or two links.
    """
    if not block.links:
        return False
    is_data = block.is_data and len(block.links) < _FEWEST_LINKS_OF_A_MENU
    return not (is_data or block.is_heading or block.is_code or _LETTER.search(block.unlinked))


def _letters(block: Block) -> str:
    """Return only the letters of a block's text, case-folded, for comparing links with headings."""
    return "".join(_LETTER.findall(block.text)).casefold()


def _is_prose(block: Block) -> bool:
    """Return whether a block is long or ends like a sentence, and is not made only of links."""
    return not _is_only_links(block) and (block.text.endswith(END_OF_SENTENCE) or len(block.text) >= SHORTEST_PROSE)
