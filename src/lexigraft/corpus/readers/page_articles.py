"""Separating a web article from the teasers, bylines and forms around it, on pages that declare an article.

Manuals and forums declare articles too, so a rule is not applied where it would remove much of the page's text.
"""

import re
from collections.abc import Callable, Iterable
from itertools import pairwise

from selectolax.lexbor import LexborHTMLParser

from lexigraft.corpus.readers.page_blocks import (
    SHORTEST_PROSE,
    Block,
    Box,
    Layout,
    Measure,
    collapse_spaces,
    contains_range,
    coverage_counts,
    range_sums,
)

_ARTICLE_TYPE = re.compile(r'"@type"\s*+:\s*+\[?\s*+"\w{0,30}(Article|BlogPosting)"')
_BODY = re.compile(r"(?<!\S)(article|entry|post|story)(-|__)(body|content|text)(?!\S)")
_CLUTTER = re.compile(
    r"\b(ads?|advert\w*|sponsor\w*|promo|disclosure|newsletter|sign-?up|subscribe|subscription|share\w*|sharing|"
    r"related|recommended|trending|popular|read-?more|next-prev|prev-next|"
    r"byline|bio|authors?|timestamp|date|credit|tags)\b"
)
_SIDEBAR = re.compile(r"\b(side-?bar|rail)\b")
_COMMENTS = re.compile(r"\b(comments?|commentlist|reply|replies|answers?)\b")
# Classes such as `tag-ads` and `has-sidebar` do not say what an element is.
_TOPIC_OR_STATE = re.compile(r"(?<!\S)(tag|category|has|with|no)-\S*")
_WORD_START = re.compile(r"(?<=[a-z])(?=[A-Z])|_")
_ADVERTISEMENT = re.compile(r"\W*advert(isement)?\W*", re.IGNORECASE)
_POINTER = re.compile(r"\W*(tags?|read (more|also|next)|also read|related( \w+)?) ?:\W*", re.IGNORECASE)
_PARTS_OF_A_TEXT = frozenset(("p", "blockquote", "ul", "ol", "li", "dl", "dd", "table", "tr", "figure", "details"))

# These were tuned on sixty news pages, and on manuals that were marked up as articles.
_LEAST_SHARE_OF_PARAGRAPHS = 0.9
_LEAST_SHARE_OF_TEXT = 0.75
_LARGEST_SHARE_OF_CLUTTER = 0.25
_LONGEST_TEASER = 500
_MOST_BLOCKS_OF_A_TEASER = 8
_SHORTEST_HEADLINE = 20


def select_article_blocks(page: LexborHTMLParser, layout: Layout, numbers: list[int]) -> list[int]:
    """Filter the block indices in `numbers` down to the page's article, dropping adverts, bylines and teasers.

    All are returned if the page declares no article, or if no body is found. Titles, code, tables, comments and long
    paragraphs are kept outside the article's body too.
    """
    blocks, boxes = layout.blocks, layout.boxes
    bodies = [box for box in boxes if _is_declared_body(box)]
    if not (bodies or _declares_an_article(page)):
        return numbers

    def count_containing(some: Iterable[Box]) -> list[int]:
        """Count, for each block, how many of these boxes contain it."""
        return coverage_counts([box.blocks for box in some], len(blocks))

    everything = range(len(blocks))
    prose = _size_in_range(blocks, (number for number in numbers if blocks[number].is_paragraph))
    titles = _size_in_range(blocks, (number for number in numbers if blocks[number].tag == "h1"), lambda block: 1)
    parts = [(box, _class_names(box)) for box in boxes if not titles(box.blocks)]
    minor = [each for each in parts if prose(each[0].blocks) < _LARGEST_SHARE_OF_CLUTTER * prose(everything)]
    clutter = count_containing(box for box, names in minor if _CLUTTER.search(names) and not _COMMENTS.search(names))
    form = count_containing(box for box, names in minor if box.tag == "form" or "comment-respond" in names)
    teaser = count_containing(box for box, names in minor if _SIDEBAR.search(names) or _is_teaser(box, blocks))
    comment = count_containing(box for box, names in parts if _COMMENTS.search(names))
    own = [number for number in numbers if not (clutter[number] or teaser[number] or comment[number])]
    body = _find_body(layout, own, bodies, titles)
    if not body or (not bodies and 2 * prose(body) <= prose(everything)):
        return numbers
    strays = _size_in_range(blocks, (number for number in numbers if clutter[number] and blocks[number].is_paragraph))
    is_misnamed = strays(body) > (1 - _LEAST_SHARE_OF_PARAGRAPHS) * prose(body)
    article = next((box.blocks for box in boxes if box.tag == "article" and contains_range(box.blocks, body)), body)
    title = collapse_spaces(found.text()) if (found := page.css_first("title")) else ""

    def is_kept(number: int, block: Block) -> bool:
        """Return whether to keep the block at index `number`, given its kind and the page region that it lies in."""
        is_headline = block.is_heading and (number == body.start - 1 or title.startswith(block.text))
        if block.tag in ("h1", "td", "th") or is_headline or block.is_code:
            return True
        if form[number] and number not in body:
            return False
        if clutter[number]:
            return block.is_paragraph and bool(comment[number] or (is_misnamed and number in body))
        if number in body or (comment[number] and block.tag == "p"):
            return not (_POINTER if block.links else _ADVERTISEMENT).fullmatch(block.unlinked)
        is_text = block.is_data or len(block.unlinked) >= SHORTEST_PROSE
        return is_text and (number in article or not teaser[number])

    kept = [number for number in numbers if is_kept(number, blocks[number])]
    while len(kept) > 1 and _is_dangling_heading(blocks[kept[-1]]):
        kept.pop()
    return kept


def _declares_an_article(page: LexborHTMLParser) -> bool:
    """Return whether a page's Open Graph or JSON-LD metadata says that it is an article."""
    signs = page.css('meta[property="og:type"][content=article i], script[type="application/ld+json"]')
    return any(sign.tag == "meta" or _ARTICLE_TYPE.search(sign.text()) for sign in signs)


def _is_declared_body(box: Box) -> bool:
    """Return whether `itemprop`, or a class such as `entry-content`, marks a box as an article's body."""
    return box.attributes.get("itemprop") == "articleBody" or bool(_BODY.search(box.attributes.get("class") or ""))


def _find_body(layout: Layout, own: list[int], declared: list[Box], titles: Measure) -> range | None:
    """Return the range of blocks that is the article's body, or None if the `own` blocks have no paragraph.

    `own` has the indices of the blocks outside adverts, teasers and comments. `titles` counts the `h1` blocks in a
    range. The `declared` bodies are used if they hold over half of the text.

    Otherwise the body is the smallest box that holds nearly all of the text and is more than a section. The range also
    covers other boxes of the same class, which are further pieces of the text or other posts of a thread.
    """
    blocks, everything = layout.blocks, range(len(layout.blocks))
    text, prose = (
        _size_in_range(blocks, own),
        _size_in_range(blocks, (number for number in own if blocks[number].is_paragraph)),
    )
    if not prose(everything):
        return None
    if declared and 2 * text(_span(declared)) > text(everything):
        return _span(declared)
    holders = [
        box
        for box in layout.boxes
        if prose(box.blocks) >= _LEAST_SHARE_OF_PARAGRAPHS * prose(everything)
        and text(box.blocks) >= _LEAST_SHARE_OF_TEXT * text(everything)
    ]
    body = holders[0]
    for inner, outer in pairwise(holders):
        if inner.tag in _PARTS_OF_A_TEXT or (blocks[inner.blocks.start].is_heading and not titles(inner.blocks)):
            body = outer
    names = body.attributes.get("class")
    alike = [box for box in layout.boxes if names and box.attributes.get("class") == names and text(box.blocks)]
    return _span([body, *alike])


def _is_teaser(box: Box, blocks: list[Block]) -> bool:
    """Return whether a box holds little more than a headline that links to another page."""
    if len(box.blocks) > _MOST_BLOCKS_OF_A_TEASER:
        return False
    held = blocks[box.blocks.start : box.blocks.stop]
    return sum(len(block.text) for block in held) <= _LONGEST_TEASER and any(
        block.links and not block.unlinked and len(block.text) >= _SHORTEST_HEADLINE and "#" not in block.links[0]
        for block in held
    )


def _is_dangling_heading(last: Block) -> bool:
    """Return whether an article's last block is a short subheading, which therefore has no text under it."""
    return last.is_heading and last.tag != "h1" and len(last.text) < SHORTEST_PROSE


def _class_names(box: Box) -> str:
    """Return a box's CSS classes in lower case with hyphens between words, or "comments" if that is its id.

    Other ids are ignored, since they may be made from a heading. So are classes such as `tag-ads`.
    """
    classes = _TOPIC_OR_STATE.sub("", _WORD_START.sub("-", box.attributes.get("class") or "").lower())
    return "comments" if box.attributes.get("id") == "comments" else classes


def _size_in_range(
    blocks: list[Block], numbers: Iterable[int], size: Callable[[Block], int] = lambda block: len(block.unlinked)
) -> Measure:
    """Return a function that sums `size` over any range of blocks, counting only the indices in `numbers`.

    By default, a block's size is the length of its text outside links.
    """
    chosen = set(numbers)
    return range_sums(size(block) if number in chosen else 0 for number, block in enumerate(blocks))


def _span(boxes: list[Box]) -> range:
    """Return the smallest range of block indices that covers all the boxes."""
    return range(min(box.blocks.start for box in boxes), max(box.blocks.stop for box in boxes))
