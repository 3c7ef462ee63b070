"""Lexicons in their publishers' formats: MyThes, PPDB, the USF norms and FrameNet."""

import re
from itertools import islice

from lexigraft.errors import LexigraftError
from lexigraft.io.lines import head_text, read_lines
from lexigraft.io.sources import Source
from lexigraft.lexicon.lexicon import Lexicon, PartOfSpeech
from lexigraft.resources.nltk_data import framenet_reader

MYTHES_HEAD = re.compile(r"([A-Za-z][\w-]+) *\n[^\n]*\|\d+ *\n[^\n]*\|")
USF_HEAD = re.compile(r"^\W*CUE\W+TARGET\W+NORMED", re.MULTILINE | re.IGNORECASE)

_LABELS: dict[str, PartOfSpeech] = {
    "noun": "noun", "n": "noun", "verb": "verb", "v": "verb", "adj": "adjective", "a": "adjective", "adv": "adverb",
}  # fmt: skip
_PENN: dict[str, PartOfSpeech] = {"NN": "noun", "VB": "verb", "JJ": "adjective", "RB": "adverb"}
_NOTE = re.compile(r"\s*\(([^)]*)\)")
_NOT_SYNONYMS = {"generic term", "related term", "oberbegriff", "unterbegriff"}


def read_mythes(source: Source, lexicon: Lexicon, encoding: str | None) -> None:
    word, remaining = "", 0
    encoding = (encoding or head_text(source).split()[0]).lower().removeprefix("microsoft-")
    for number, line in islice(read_lines(source, encoding), 1, None):
        first, *rest = line.strip().split("|")
        if not line.strip():
            continue
        if not remaining:
            if len(rest) != 1 or not re.fullmatch("[0-9]{1,9}", rest[0]):
                raise LexigraftError(f"{source.name}, line {number}: expected `word|count`, not {line[:60]!r}.")
            word, remaining = _NOTE.sub("", first), int(rest[0])
            continue
        remaining -= 1
        pos = _LABELS.get(first.strip("() ").lower(), "any")
        for entry in rest:
            notes = {note.lower() for note in _NOTE.findall(entry)}
            if not notes & _NOT_SYNONYMS:
                lexicon.add(word, [_NOTE.sub("", entry)], "antonyms" if "antonym" in notes else "synonyms", pos)
    if remaining:
        raise LexigraftError(f"{source.name} is cut short: {word!r} lacks {remaining} of its meanings.")


def read_ppdb(source: Source, lexicon: Lexicon, encoding: str | None) -> None:
    for number, line in read_lines(source, encoding):
        if line.strip():
            fields = [field.strip() for field in line.split("|||")]
            if len(fields) < 3:
                raise LexigraftError(f"{source.name}, line {number}: expected `[TAG] ||| word ||| paraphrase`.")
            # Rows with a gap such as [NN,1] are rules of grammar. PPDB 2.0 ends each row with its entailment.
            if "[" not in fields[1] and fields[-1] != "Independent":
                relation = "antonyms" if fields[-1] == "Exclusion" else "synonyms"
                lexicon.add(fields[1], [fields[2]], relation, _PENN.get(fields[0][1:3], "any"))  # type: ignore[arg-type]


def read_usf(source: Source, lexicon: Lexicon, encoding: str | None) -> None:
    # The published files mark missing values with a Latin-1 character; their words are ASCII.
    for number, line in read_lines(source, encoding or "latin-1"):
        if line.strip() and not line.lstrip().startswith("<") and not USF_HEAD.match(line):
            fields = line.split(",")
            if len(fields) < 3:
                raise LexigraftError(f"{source.name}, line {number}: expected `CUE, TARGET, ...`.")
            lexicon.add(fields[0].strip('" '), [fields[1].strip('" ')])


def frame_members() -> dict[str, list[tuple[str, PartOfSpeech]]]:
    """The words that evoke each of FrameNet's frames."""
    members: dict[str, list[tuple[str, PartOfSpeech]]] = {}
    reader = framenet_reader()
    for frame in reader.frames():
        units = (name.rpartition(".") for name in frame.lexUnit)
        words = [(re.sub(r"[ _]*[(\[].*?[)\]]", "", word), _LABELS.get(label, "any")) for word, _, label in units]
        members[frame.name] = words
    return members


def framenet_lexicon() -> Lexicon:
    """Words that evoke the same frame, as Faruqui et al. (2015) link them."""
    lexicon = Lexicon()
    for members in frame_members().values():
        for place, (word, _) in enumerate(members):
            lexicon.add(word, [other for other, _ in members[:place]])
    return lexicon
