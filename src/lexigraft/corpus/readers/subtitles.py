"""Subtitles: SubRip, WebVTT and SubStation Alpha."""

from collections.abc import Iterator
from itertools import groupby

import pysubs2

from lexigraft.corpus.passages import Document
from lexigraft.corpus.readers.reading import Reading
from lexigraft.errors import LexigraftError
from lexigraft.io.lines import read_document
from lexigraft.io.sources import Source

# Sentences run on from cue to cue, but not across a silence of this many milliseconds.
_SILENCE = 3000


def read_subtitles(source: Source, reading: Reading) -> Iterator[Document]:
    text = read_document(source, reading.encoding())
    try:
        cues = [cue for cue in pysubs2.SSAFile.from_string(text.replace("\r\n", "\n")) if cue.is_text]
    except (pysubs2.Pysubs2Error, ValueError, LookupError, NotImplementedError) as error:
        raise LexigraftError(f"{source.name} holds no readable subtitles ({error}).") from None
    scenes: list[list[str]] = []
    end = -2 * _SILENCE
    for cue in cues:
        if cue.start - end > _SILENCE:
            scenes.append([])
        scenes[-1] += map(str.strip, cue.plaintext.splitlines())
        end = cue.end
    # Captions that scroll show each line twice.
    yield Document(reading.name, [" ".join(line for line, _ in groupby(filter(None, lines))) for lines in scenes])
