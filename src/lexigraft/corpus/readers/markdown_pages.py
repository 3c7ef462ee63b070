"""Turning Markdown into HTML, with the extensions that GitHub and MkDocs have made common."""

import html
import re
from functools import cache

from markdown_it import MarkdownIt
from markdown_it.rules_core import StateCore
from markdown_it.rules_inline import StateInline
from mdit_py_plugins.admon import admon_plugin
from mdit_py_plugins.anchors import anchors_plugin
from mdit_py_plugins.footnote import footnote_plugin

from lexigraft.errors import require
from lexigraft.io import limits

_FRONT_MATTER = re.compile(r"(---|\+\+\+) *\n(?:#.*\n| *\n)*+[\w-]+ *[:=](?s:.*?)\n(\1|\.\.\.) *(\n|\Z)")
_TITLE = re.compile(r"^title *[:=] *+([^>|\n].*)", re.MULTILINE)
_HEADING_ID = re.compile(r"\{:? ?#([\w.:-]++) ?\}\Z")
_NOTE_MARK = re.compile(r"\[\^([^\s\[\]]++)\]")
# Browsers show nothing after one of these until it is closed.
_HIDING_TAG = re.compile(
    r"<(/?)(button|dialog|footer|iframe|math|nav|noembed|noframes|noscript|object|script|search|select|style|svg|"
    r"template|textarea|title|audio|video|canvas)(?=[\s>])",
    re.IGNORECASE,
)


def markdown_page(text: str, name: str) -> tuple[str, str]:
    """Convert Markdown to HTML. Return the HTML, and the title from the front matter or an empty string."""
    text, title = text.replace("\r\n", "\n"), ""
    if front := _FRONT_MATTER.match(text):
        text, title = text[front.end() :], found[1].strip().strip("\"'") if (found := _TITLE.search(front[0])) else ""
    parser = _parser()
    tokens = parser.parse(text)
    # The parser drops whatever lies deeper than its limit, and says nothing.
    is_whole = all(token.level < limits.MAX_MARKUP_DEPTH - 1 for token in tokens)
    require(is_whole, f"{name}: Markdown nested {limits.MAX_MARKUP_DEPTH} deep cannot be read.")
    return _escape_unclosed_tags(parser.renderer.render(tokens, parser.options, {})), title


@cache
def _parser() -> MarkdownIt:
    """Build the Markdown parser, with tables, strikethrough, admonitions, heading anchors and footnotes."""
    parser = MarkdownIt("commonmark", {"maxNesting": limits.MAX_MARKUP_DEPTH}).enable(["table", "strikethrough"])
    parser.use(admon_plugin).use(anchors_plugin, max_level=6)
    parser.use(footnote_plugin, inline=False, move_to_end=False)
    parser.inline.ruler.at("footnote_ref", _skip_footnote_reference)
    for rule in ("footnote_reference_open", "footnote_reference_close"):
        parser.add_render_rule(rule, lambda *_: "")
    parser.core.ruler.before("inline", "own_ids", _apply_heading_ids)
    return parser


def _skip_footnote_reference(state: StateInline, silent: bool) -> bool:
    """Skip a reference such as `[^1]` to a defined footnote, and return whether there was one.

    This replaces the plugin's inline rule, which takes quadratic time on references that are never closed.
    """
    mark = _NOTE_MARK.match(state.src, state.pos, state.posMax)
    if not mark or f":{mark[1]}" not in state.env.get("footnotes", {}).get("refs", ()):
        return False
    state.pos = mark.end()
    return True


def _apply_heading_ids(state: StateCore) -> None:
    """Turn the `{#id}` at the end of each heading into the heading's `id` attribute."""
    for opening, heading in zip(state.tokens, state.tokens[1:]):
        if opening.type == "heading_open" and (found := _HEADING_ID.search(heading.content)):
            opening.attrSet("id", found[1])
            heading.content = heading.content[: found.start()]


def _escape_unclosed_tags(page: str) -> str:
    """Escape unclosed tags that would hide all the text after them, such as `<object>` in `git log <object>`."""
    last_ends = {tag[2].lower(): tag.start() for tag in _HIDING_TAG.finditer(page) if tag[1]}
    return _HIDING_TAG.sub(
        lambda tag: tag[0] if tag.start() <= last_ends.get(tag[2].lower(), -1) else html.escape(tag[0]), page
    )
