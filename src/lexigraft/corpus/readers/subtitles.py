"""The reader for subtitles and meeting transcripts: SubRip, WebVTT, YouTube's SubViewer and SubStation Alpha."""

import html
import re
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from lexigraft.corpus.passages import Document, Place, PlacedText
from lexigraft.corpus.readers.reading import Reading
from lexigraft.errors import require
from lexigraft.io.lines import normalize_nfc, read_document
from lexigraft.io.sources import Source

# Times are in seconds. Sentences run on from cue to cue, but not across a silence.
_SILENCE = 3
# A passage ends with the first sentence after this time, so that its start is near each of its words.
_USUAL_PASSAGE = 30
_LONGEST_PASSAGE = 90
_LONGEST_FLASH = 0.2
_LONGEST_JOINT = 0.1
_MOST_LINES_ROLLED = 4
_LEAST_SHARE_ROLLED = 0.2

_TIME = r"-?(?:\d{1,6}: ?){1,3}\d{1,3}(?:[,.]\d{1,9})?"
_TIMING = re.compile(rf"[ \t]*+({_TIME})[ \t]*+-{{1,3}} ?>[ \t]*+({_TIME})")
_CUE_ON_ONE_LINE = re.compile(rf"^(\d++) ({_TIME} --> {_TIME}) ", re.MULTILINE)
_SUBVIEWER_TIMING = re.compile(r"^(\d\d?:\d\d:\d\d\.\d++),(?=\d\d?:\d\d:\d\d\.\d++ *+$)", re.MULTILINE)
_NO_CUE = re.compile(r"(WEBVTT|NOTE|STYLE|REGION)(\s|$)")
_VOICE = re.compile(r"<v(?:\.[^\s<>]*+)?\s([^<>]*+)>")
_SPEAKER = re.compile(r"([^\W_][^:：!?]{0,60})(?:: |：)")
_MOST_WORDS_OF_A_NAME = 6
_LINE_BREAK = re.compile(r"<br ?/?>|\\N", re.IGNORECASE)
_MARKUP = re.compile(
    r"<(r[tp])\b[^<>]*+>[^<]*+(</\1>)?"  # A phonetic guide
    r"|</?(?:[bciusvp]|em|strong|font|span|div|lang|ruby|r[btp])(?:[.\s][^<>]*+)?>|<\d[\d:.,]*+>"
    r"|</[a-z]\w*+>|<(?P<tag>[a-z]\w*+)(?:\s[^<>]*+)?>(?=[^<]*+</(?P=tag)>)"  # Any other tag that is closed
    r"|\{(?:\\|[a-z]:)[^{}]*+\}",
    re.IGNORECASE,
)
_SUBSTATION_LINE = re.compile(r"^(\[Script Info\]|Dialogue: *+[\w=]*+,\d)", re.MULTILINE | re.IGNORECASE)
_SUBSTATION_FIELDS = ("layer", "start", "end", "style", "name", "marginl", "marginr", "marginv", "effect", "text")
_OVERRIDE = re.compile(r"\{([^{}]*+)\}")
_DRAWING_MODE = re.compile(r"\\p(\d)")
_SENTENCE_END = re.compile(r"[.!?…。！？؟।]\W{0,3}$")


class Cue(NamedTuple):
    """One subtitle, with its start and end in seconds. `lines` is its plain text, and `written` has the markup."""

    start: float
    end: float
    lines: list[str]
    written: str
    speaker: str = ""


def read_subtitles(source: Source, reading: Reading) -> Iterator[Document]:
    """Read subtitles as one document of passages with start times, without speakers' names and repeated captions."""
    text = re.sub(r"\r\n?", "\n", read_document(source, reading.encoding())).replace("\ufeff", "").lstrip()
    is_substation = bool(_SUBSTATION_LINE.search(text))
    cues = list(_substation_cues(text, reading) if is_substation else _timed_cues(text))
    is_empty = not text or is_substation or all(map(_NO_CUE.match, re.split(r"\n\n+", text.rstrip())))
    require(cues or is_empty, f"{source.name} holds no subtitles: it has no timing line such as 00:01.0 --> 00:02.0.")
    spoken = _without_repeats(_without_speakers([cue for cue in cues if cue.lines]))
    yield Document(reading.name, list(_passages(spoken)))


def _timed_cues(text: str) -> Iterator[Cue]:
    """Parse SubRip, WebVTT or SubViewer text into cues. Each runs from its timing line to the next cue's id."""
    text = _SUBVIEWER_TIMING.sub(r"\1 --> ", text)
    lines, is_webvtt = _CUE_ON_ONE_LINE.sub(r"\1\n\2\n", text).split("\n"), text.startswith("WEBVTT")
    timings = {at: found for at, line in enumerate(lines) if ">" in line and (found := _TIMING.match(line))}
    for at, following in pairwise([*timings, len(lines)]):
        body = lines[at + 1 : following]
        if following < len(lines):
            _drop_next_id(body, is_webvtt)
        first, *others = "\n".join(["", *body]).split("\n\n")
        written = "\n".join([first, *(block for block in others if not _NO_CUE.match(block.lstrip()))])
        plain = html.unescape(_MARKUP.sub("", _LINE_BREAK.sub("\n", written)).replace("\\h", " "))
        voice = _VOICE.search(written)
        start, end = map(_parse_timestamp, timings[at].groups())
        yield Cue(start, end, _lines(plain), written, voice[1] if voice else "")


def _drop_next_id(body: list[str], is_webvtt: bool) -> None:
    """Remove the next cue's number or name from the end of a cue's lines, in place."""
    filled = [at for at, line in enumerate(body) if line.strip()]
    if not filled:
        return
    last = filled[-1]
    is_number, is_by_timing = body[last].strip().isdecimal(), last == len(body) - 1
    stands_apart = last > 0 and not body[last - 1].strip()
    if is_by_timing:
        is_id = is_number or (stands_apart and (is_webvtt or len(body[last].split()) == 1))
    else:  # Some programs write a blank line after every line.
        is_id = is_number and stands_apart and len(filled) > 1
    if is_id:
        del body[last:]


def _substation_cues(text: str, reading: Reading) -> Iterator[Cue]:
    """Parse the dialogue of SubStation Alpha into cues, and report malformed lines.

    Karaoke is read from its template, and not from the many effect lines that are generated from that.
    """
    names, events = list(_SUBSTATION_FIELDS), []
    for number, line in enumerate(text.split("\n"), 1):
        kind, _, rest = line.strip().partition(":")
        if kind == "Format" and rest.lower().endswith("text"):
            names = [name.strip() for name in rest.lower().split(",")]
        elif kind in ("Dialogue", "Comment"):
            event = dict(zip(names, map(str.strip, rest.split(",", len(names) - 1))))
            if "text" in event and all(re.fullmatch(_TIME, event.get(name, "")) for name in ("start", "end")):
                events.append((kind, event.get("effect"), event))
            elif kind == "Dialogue":
                reading.lost(f"line {number}: its fields do not match the `Format` line")
    has_template = any(kind == "Comment" and effect == "karaoke" for kind, effect, _ in events)
    for kind, effect, event in events:
        if effect == "karaoke" if kind == "Comment" else not (has_template and effect == "fx"):
            plain = _LINE_BREAK.sub("\n", _without_overrides(event["text"])).replace("\\h", " ")
            yield Cue(
                _parse_timestamp(event["start"]),
                _parse_timestamp(event["end"]),
                _lines(_MARKUP.sub("", plain)),
                event["text"],
            )


def _without_overrides(text: str) -> str:
    """Remove SubStation's `{...}` override codes from a text, and the drawing commands that they switch on."""
    first, *rest = _OVERRIDE.split(text)
    kept, is_drawing = [first], False
    for override, following in zip(rest[::2], rest[1::2]):
        if modes := _DRAWING_MODE.findall(override):
            is_drawing = modes[-1] != "0"
        kept.append("" if is_drawing else following)
    return "".join(kept)


def _parse_timestamp(time: str) -> float:
    """Parse a timestamp such as `00:01:02,500` into seconds. A negative time gives 0."""
    fields = time.replace(",", ".").split(":")
    if len(fields) == 4 and "." in fields[3]:  # The hours are written twice.
        del fields[0]
    elif len(fields) == 4:  # Some programs write a colon before the milliseconds too.
        fields[2:] = [f"{fields[2]}.{fields[3].strip()}"]
    seconds = sum(float(field) * 60**place for place, field in enumerate(reversed(fields)))
    return 0.0 if time.startswith("-") else round(seconds, 3)


def _lines(text: str) -> list[str]:
    """Split text into its non-empty lines, normalised to NFC and with white space collapsed."""
    return [" ".join(words) for line in normalize_nfc(text).split("\n") if (words := line.split())]


def _without_speakers(cues: list[Cue]) -> list[Cue]:
    """Move a leading `Name: ` from each cue's text to its `speaker`, if most cues have one, as Zoom's do."""
    found = (_SPEAKER.match(cue.lines[0]) for cue in cues if not cue.speaker)
    names = [each[1] for each in found if each and len(each[1].split()) <= _MOST_WORDS_OF_A_NAME]
    if len(names) < 2 or 2 * len(names) <= len(cues):
        return cues
    known = set(names)

    def extract_speaker(cue: Cue) -> Cue:
        """Move a known speaker's name from the start of a cue's text to its `speaker`."""
        name = _SPEAKER.match(cue.lines[0])
        if not (name and name[1] in known):
            return cue
        return cue._replace(lines=_lines("\n".join(cue.lines)[name.end() :]), speaker=name[1])

    return [cue for cue in map(extract_speaker, cues) if cue.lines]


def _without_repeats(cues: list[Cue]) -> Iterator[Cue]:
    """Yield each cue without the text that was already on the screen. Words that are really said twice stay."""
    carried = [0, *(_repeated_prefix_length(before, cue) for before, cue in pairwise(cues))]
    in_part = sum(0 < size < len(" ".join(cue.lines)) for size, cue in zip(carried, cues))
    rolls = in_part >= _LEAST_SHARE_ROLLED * len(cues)
    shown: dict[tuple[str, str], Cue] = {}
    for size, cue in zip(carried, cues):
        text = " ".join(cue.lines)
        is_redrawn = (cue.speaker, text) in shown and _is_redrawn(shown[cue.speaker, text], cue)
        shown[cue.speaker, text] = cue
        yield cue._replace(lines=[] if is_redrawn else _lines(text[size if rolls else 0 :]))


def _repeated_prefix_length(before: Cue, cue: Cue) -> int:
    """Count the characters at a cue's start that repeat the last lines of the cue `before`, as in rolling captions."""
    if cue.speaker != before.speaker or not before.start <= cue.start <= before.end + _LONGEST_JOINT:
        return 0
    text = " ".join([*cue.lines, ""])
    endings = (" ".join(before.lines[-count:]) for count in range(_MOST_LINES_ROLLED, 0, -1))
    return next((len(ending) for ending in endings if text.startswith(f"{ending} ")), 0)


def _is_redrawn(earlier: Cue, cue: Cue) -> bool:
    """Return whether a cue with the same words as `earlier` is only another layer, frame or highlight of it."""
    gap = max(earlier.start, cue.start) - min(earlier.end, cue.end)
    is_flash = min(earlier.end - earlier.start, cue.end - cue.start) <= _LONGEST_FLASH
    return gap < -_LONGEST_JOINT or (gap <= _LONGEST_JOINT and (is_flash or earlier.written != cue.written))


def _passages(cues: Iterator[Cue]) -> Iterator[PlacedText]:
    """Join cues into passages with their start times.

    A passage ends at a silence, at a change of speaker, at the first sentence end after 30 seconds, or after 90
    seconds.
    """
    lines: list[str] = []
    start, end, speaker = 0.0, 0.0, ""
    for cue in cues:
        if lines and cue.lines:
            longest = _USUAL_PASSAGE if _SENTENCE_END.search(lines[-1][-4:]) else _LONGEST_PASSAGE
            if cue.start - end > _SILENCE or not 0 <= cue.start - start < longest or cue.speaker not in ("", speaker):
                yield PlacedText(" ".join(lines), Place(time=start))
                lines = []
        start, end = (start, max(end, cue.end)) if lines else (cue.start, cue.end)
        speaker = cue.speaker or speaker
        lines += cue.lines
    if lines:
        yield PlacedText(" ".join(lines), Place(time=start))
