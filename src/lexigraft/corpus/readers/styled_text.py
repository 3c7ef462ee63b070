"""Text runs and paragraph styles, shared by the Word and RTF readers."""

import re
from enum import Enum
from itertools import groupby
from typing import NamedTuple

from lexigraft.corpus.readers.superscripts import is_mark_after, is_mark_before
from lexigraft.io.lines import normalize_nfc


class Style(Enum):
    """A kind of paragraph. Each value is a regex for its style names, which Word stores in English."""

    HEADING = r"heading ?\d"
    TITLE = "title"
    CODE = r"(source|program|html)? ?(code|listing|preformatted)( ?(block|sample|listing|snippet))?|verbatim|macro"
    BODY = "body"


class Run(NamedTuple):
    """A stretch of a paragraph's text. `is_raised` is true for a superscript."""

    text: str
    is_raised: bool = False


def style_named(name: str) -> Style | None:
    """Return the kind of paragraph that a style name such as `Heading 1` means, or None if it is unknown."""
    return next((style for style in Style if re.fullmatch(style.value, name, re.IGNORECASE)), None) if name else None


def text_of(runs: list[Run]) -> str:
    """Join a paragraph's runs into one line, with a space between a word and a superscript such as a citation's."""
    pieces = [""]
    for is_raised, own in groupby((run for run in runs if run.text), lambda run: run.is_raised):
        text = "".join(run.text for run in own)
        is_apart = is_mark_after(pieces[-1], text) if is_raised else is_mark_before(pieces[-1], text)
        pieces.append(f" {text}" if is_apart else text)
    return normalize_nfc(" ".join("".join(pieces).split()))
