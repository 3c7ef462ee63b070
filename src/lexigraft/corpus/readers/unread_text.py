"""Detecting a web page that gave far less text than it shows, by a count independent of the HTML reader."""

import re

_ENOUGH_BYTES = 2000  # A page that gave this many bytes of text is not checked.
_FEWEST_VISIBLE_BYTES = 1000  # A page that shows fewer bytes than this has little to lose.
_LEAST_SHARE = 0.1

_MARKUP = re.compile(
    rb"<!--.*?(?:-->|\Z)|<(script|style|svg|template|select|nav|footer)\b[^<>]*+(?<!/)>.*?(?:</\1|\Z)|&#?\w++;|"
    rb"""<[a-z/!?](?:[^>=]++|=\s*+(?:"[^"]*+"|'[^']*+')?)*+>?""",  # An attribute's value may hold `>`.
    re.IGNORECASE | re.DOTALL,
)
_ARTICLE = re.compile(rb"""content=["']?article\b|articleBody|"(?:(?:News)?Article|BlogPosting)\b""", re.IGNORECASE)
_LINK = re.compile(rb"<a\s[^<>]*?href(?:[^<]++|<(?!/?a\b))*+", re.IGNORECASE)


def lost_text_warning(page: bytes, text: str) -> str | None:
    """Return a warning if the extracted `text` is under a tenth of the HTML `page`'s visible text, or else None.

    Pages with little visible text, and those that gave plenty, never get the warning.
    """
    read = len("".join(text[: 2 * _ENOUGH_BYTES].split()).encode(errors="replace"))
    if read >= _ENOUGH_BYTES or b"\0" in page:  # UTF-16 cannot be searched as bytes.
        return None
    shown = _visible_size(page)
    if 0 < read < _LEAST_SHARE * shown and _ARTICLE.search(page):  # A short article may stand among many links.
        shown = _visible_size(_LINK.sub(b"", page))
    if shown < _FEWEST_VISIBLE_BYTES or read >= _LEAST_SHARE * shown:
        return None
    return f"only {read / shown:.0%} of its text was kept, and the rest looks like navigation or is hidden"


def _visible_size(page: bytes) -> int:
    """Count the bytes of a page's visible text, without markup, navigation and white space."""
    return len(b"".join(_MARKUP.sub(b"", page).split()))
