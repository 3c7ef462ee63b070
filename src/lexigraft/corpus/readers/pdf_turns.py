"""Recording and recovering the page breaks inside a sentence of a PDF.

Such a sentence stays in one passage, which has the page on which it begins. Its anchor opens that page, and lists the
breaks: `page=19&turns=37:20` means that page 20 begins after 37 letters and digits. Spaces and hyphens are not counted,
since later cleaning may change them.
"""

from collections.abc import Iterator, Sequence
from itertools import accumulate

from lexigraft.corpus.passages import Place

_TURNS = "&turns="


def place_with_turns(parts: Sequence[tuple[str, Place]]) -> Place:
    """Return the first part's place, with the page breaks between the (text, place) `parts` encoded in its anchor."""
    letters = accumulate(sum(map(str.isalnum, text)) for text, _ in parts[:-1])
    turns = ",".join(f"{count}:{place.page}" for count, (_, place) in zip(letters, parts[1:]))
    first = parts[0][1]
    return first._replace(anchor=f"page={first.page}{_TURNS}{turns}") if turns else first


def parts_by_page(text: str, place: Place) -> Iterator[tuple[str, Place]]:
    """Split a passage at the page breaks in its anchor, and yield (text, place) for each page. No text is lost."""
    start = 0
    if place.page and place.anchor and _TURNS in place.anchor:
        turns, place = place.anchor.partition(_TURNS)[2].split(","), place._replace(anchor=None)
        letters = [at for at, character in enumerate(text) if character.isalnum()]
        for count, page in (map(int, turn.split(":")) for turn in turns):
            if 0 < count < len(letters):
                # Punctuation after the last space, such as a bracket, opens the new page.
                stop = max(text.rfind(" ", letters[count - 1], letters[count]), 0) or letters[count]
                yield text[start:stop], place
                start = stop
            place = place._replace(page=page) if count < len(letters) else place
    yield text[start:], place
