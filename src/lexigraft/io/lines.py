"""The one place that turns bytes into lines: byte-order marks, encodings and line ends."""

import codecs
import io
import unicodedata
from collections.abc import Iterator

from lexigraft.errors import EncodingError, LexigraftError
from lexigraft.io import limits
from lexigraft.io.sources import Source

# UTF-32's little-endian mark begins with UTF-16's, so it comes first.
_MARKS = (
    (codecs.BOM_UTF8, "utf-8-sig"),
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)


def composed(text: str) -> str:
    """The form in which composed and decomposed accents are equal."""
    return text if text.isascii() else unicodedata.normalize("NFC", text)


def marked_encoding(head: bytes) -> str | None:
    return next((name for mark, name in _MARKS if head.startswith(mark)), None)


def check_encoding(encoding: str | None) -> None:
    try:
        b"\n\n\n\n".decode(encoding or "utf-8", "ignore")
    except (LookupError, ValueError):
        raise LexigraftError(f"{encoding!r} is not an encoding. Try utf-8, cp1252 or latin-1.") from None


def head_text(source: Source, encoding: str | None = None) -> str:
    """The start of the file, decoded leniently, for telling its format."""
    check_encoding(encoding)
    text = source.head.decode(marked_encoding(source.head) or encoding or "utf-8", "replace")
    return text.replace("\r\n", "\n").replace("\r", "\n")


def read_lines(
    source: Source,
    encoding: str | None = None,
    *,
    compose: bool = True,
    cut_at: int | None = None,
    replace_errors: bool = False,
) -> Iterator[tuple[int, str]]:
    """Each line's number and its text without the line end.

    With `cut_at`, a longer line comes in pieces that end at a space, so that memory stays bounded.
    """
    check_encoding(encoding)
    encoding = marked_encoding(source.head) or encoding or "utf-8"
    # Bad bytes become lone surrogates, which lets the error name their line.
    errors = "replace" if replace_errors else "surrogateescape"
    stream = io.TextIOWrapper(source.stream, encoding, errors, newline=None)
    limit = cut_at or limits.MAX_LINE_LENGTH
    number, carried = 1, ""
    try:
        while line := carried + (piece := stream.readline(limit)):
            ended = piece.endswith("\n") or len(piece) < limit
            carried = ""
            if not ended:
                if not cut_at:
                    raise LexigraftError(f"{source.name}, line {number}: over {limit:,} characters long.")
                cut = max(line.rfind(" "), line.rfind("\t"), line.rfind("。"), line.rfind("\u3000")) + 1
                if cut:
                    line, carried = line[:cut], line[cut:]
            line = line.removesuffix("\n")
            if "\0" in line:
                cause = f"line {number}: holds a NUL byte, so it is no plain text, or is UTF-16 with no byte-order mark"
                raise EncodingError(source.name, cause, "utf-16-le")
            if not line.isascii():
                _check_decoded(line, source.name, number, encoding)
                # Files joined with `cat` keep their marks.
                line = composed(line.lstrip("\ufeff")) if compose else line
            yield number, line
            number += ended
    except UnicodeError as error:
        raise LexigraftError(f"{source.name}, near line {number}: not valid {encoding} ({error}).") from None


def _check_decoded(line: str, name: str, number: int, encoding: str) -> None:
    try:
        line.encode()
    except UnicodeEncodeError as error:
        cause = (
            f"line {number}: byte 0x{ord(line[error.start]) & 0xFF:02X} is not valid {encoding.removesuffix('-sig')}"
        )
        raise EncodingError(name, cause) from None


def read_document(source: Source, encoding: str | None) -> str:
    """A whole small file."""
    return decoded(read_bytes(source), source.name, encoding)


def read_bytes(source: Source, most: int = limits.MAX_LINE_LENGTH) -> bytes:
    data = bytearray()
    while piece := source.stream.read(1 << 20):  # One read of the most would reserve as much for any file.
        data += piece
        if len(data) > most:
            raise LexigraftError(f"{source.name}: over {most:,} bytes in one document.")
    return bytes(data)


def decoded(data: bytes, name: str, encoding: str | None) -> str:
    check_encoding(encoding)
    encoding = marked_encoding(data) or encoding or "utf-8"
    try:
        return composed(data.decode(encoding))
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise EncodingError(name, f"line {line}: byte 0x{data[error.start]:02X} is not valid {encoding}") from None
