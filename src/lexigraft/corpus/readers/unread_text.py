"""Noticing a web page that gave far less text than it shows, by a count that does not rest on the page's reader."""

import re

# A page that gave this many bytes is not looked at again. One that shows fewer than the second has little to lose.
_ENOUGH = 2000
_LITTLE = 1000
_LEAST_SHARE = 0.1

_MARKUP = re.compile(
    rb"<!--.*?(?:-->|\Z)|<(script|style|svg|template|select|nav|footer)\b[^<>]*+(?<!/)>.*?(?:</\1|\Z)|&#?\w++;|"
    rb"""<[a-z/!?](?:[^>=]++|=\s*+(?:"[^"]*+"|'[^']*+')?)*+>?""",  # An attribute's value may hold `>`.
    re.IGNORECASE | re.DOTALL,
)
_ARTICLE = re.compile(rb"""content=["']?article\b|articleBody|"(?:(?:News)?Article|BlogPosting)\b""", re.IGNORECASE)
_LINK = re.compile(rb"<a\s[^<>]*?href(?:[^<]++|<(?!/?a\b))*+", re.IGNORECASE)


def shortfall(page: bytes, text: str) -> str | None:
    """Say how little of a page's visible text was read, or return None if that was a fair share."""
    read = len("".join(text[: 2 * _ENOUGH].split()).encode(errors="replace"))
    if read >= _ENOUGH or b"\0" in page:  # UTF-16 cannot be searched as bytes.
        return None
    shown = _shown(page)
    if 0 < read < _LEAST_SHARE * shown and _ARTICLE.search(page):  # A short article may stand among many links.
        shown = _shown(_LINK.sub(b"", page))
    if shown < _LITTLE or read >= _LEAST_SHARE * shown:
        return None
    return f"only {read / shown:.0%} of its text was kept, and the rest looks like navigation or is hidden"


def _shown(page: bytes) -> int:
    return len(b"".join(_MARKUP.sub(b"", page).split()))
