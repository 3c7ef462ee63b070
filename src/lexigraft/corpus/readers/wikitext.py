"""The prose in a MediaWiki page's source."""

import html
import re
from collections.abc import Collection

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
_DEEPEST = 40


def prose(source: str, namespaces: Collection[str]) -> str:
    """Without templates, tables, references, and links into `namespaces`, such as those of files and categories."""
    source = _COMMENT.sub("", source)
    kinds, parts, done = [""], [[""]], 0
    for mark in _MARK.finditer(source):
        parts[-1].append(source[done : mark.start()])
        done, kind = mark.end(), _kind(mark[0])
        if mark["open"] and len(kinds) < _DEEPEST:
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


def _kind(mark: str) -> str:
    return _KINDS.get(mark.strip(" :")) or re.findall(r"\w+", mark.lower())[0]


def _link_text(link: str, namespaces: Collection[str]) -> str:
    prefix, colon, _ = link.partition("|")[0].partition(":")
    if colon and (prefix.strip().casefold() in namespaces or ("|" not in link and _OTHER_WIKI.fullmatch(prefix))):
        return ""
    return link.rpartition("|")[2]
