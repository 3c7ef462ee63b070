"""Decoding bytes into text and lines: byte-order marks, encodings and line ends."""

import codecs
import io
import re
import unicodedata
from collections.abc import Iterator

import webencodings

from lexigraft.errors import EncodingError, LexigraftError, require
from lexigraft.io import limits
from lexigraft.io.sources import Source

# UTF-32's little-endian mark begins with UTF-16's, so it comes first.
_BYTE_ORDER_MARKS = (
    (codecs.BOM_UTF8, "utf-8-sig"),
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)
# Browsers decode these with larger tables than Python's codecs of the same names have.
_LARGER_CODECS = {"gbk": "gb18030", "iso-2022-jp": "iso2022_jp_ext"}
_LABEL_OF_MAIL_ONLY = re.compile(r"utf-7|utf-32|iso-2022-kr|hz-gb-2312|(cp|ibm)\d+", re.IGNORECASE)
_CHARACTERS_AT_ONCE = 1 << 15
_LONGEST_BLANK_RUN = 1000


def normalize_nfc(text: str) -> str:
    """Normalise text to Unicode NFC, so that composed and decomposed accents compare equal."""
    return text if text.isascii() else unicodedata.normalize("NFC", text)


def encoding_from_bom(head: bytes) -> str | None:
    """Return the encoding indicated by a byte-order mark at the start of `head`, or None if there is none."""
    return next((name for mark, name in _BYTE_ORDER_MARKS if head.startswith(mark)), None)


def codec_of_label(label: str | None) -> str | None:
    """Return the Python codec that browsers and mail programs mean by a charset label, or None if it is unknown."""
    if not (label and label.isascii()):
        return None
    found = webencodings.lookup(label)
    if found is None or found.name in ("replacement", "x-user-defined"):
        return label if _LABEL_OF_MAIL_ONLY.fullmatch(label) else None
    return _LARGER_CODECS.get(found.name) or str(found.codec_info.name)


def check_encoding(encoding: str | None) -> None:
    """Raise an error if Python knows no text encoding by this name. None is accepted."""
    try:
        b"\n\n\n\n".decode(encoding or "utf-8", "ignore")
    except (LookupError, ValueError):
        raise LexigraftError(f"{encoding!r} is not an encoding. Try utf-8, cp1252 or latin-1.") from None


def head_text(source: Source, encoding: str | None = None) -> str:
    """Decode the start of a file for format detection, replacing invalid bytes and normalising line ends."""
    check_encoding(encoding)
    text = source.head.decode(encoding_from_bom(source.head) or encoding or "utf-8", "replace")
    return text.replace("\r\n", "\n").replace("\r", "\n")


def read_lines(
    source: Source,
    encoding: str | None = None,
    *,
    compose: bool = True,
    cut_at: int | None = None,
    replace_errors: bool = False,
) -> Iterator[tuple[int, str]]:
    """Yield each line's number and its text without the line end. A byte-order mark overrides `encoding`.

    With `cut_at`, a longer line comes in pieces that end at a space, so that memory stays bounded. `compose` normalises
    the text to NFC. Invalid bytes are an error, unless `replace_errors` is set. Of a run of thousands of blank lines,
    only some are yielded.
    """
    check_encoding(encoding)
    encoding = encoding_from_bom(source.head) or encoding or "utf-8"
    # Bad bytes become lone surrogates, which lets the error name their line.
    errors = "replace" if replace_errors else "surrogateescape"
    stream = io.TextIOWrapper(source.stream, encoding, errors, newline=None)
    limit = cut_at or limits.MAX_LINE_LENGTH

    def check_line(line: str, number: int) -> str:
        """Return a line, normalised if `compose` is set. Raise `EncodingError` if it has a NUL or undecodable byte."""
        if "\0" in line:
            cause = f"line {number}: holds a NUL byte, so the file is binary, or is UTF-16 with no byte-order mark"
            raise EncodingError(source.name, cause, "utf-16-le")
        if line.isascii():
            return line
        _check_decoded(line, source.name, number, encoding)
        return normalize_nfc(line.lstrip("\ufeff")) if compose else line  # Files joined with `cat` keep their marks.

    first, rest = 1, ""
    try:
        # Reads double in size while a line goes on, so that it is copied only a few times.
        while piece := stream.read(min(max(_CHARACTERS_AT_ONCE, len(rest)), limit - len(rest))):
            text = rest + piece
            if text.isspace() and (count := text.count("\n")) > _LONGEST_BLANK_RUN:
                yield first, ""
                first, rest = first + count, text.rpartition("\n")[2]
                continue
            *lines, rest = text.split("\n")
            if text.isascii() and "\0" not in text:
                yield from enumerate(lines, first)
            else:
                for number, line in enumerate(lines, first):
                    yield number, line if line.isascii() and "\0" not in line else check_line(line, number)
            first += len(lines)
            if len(rest) == limit:
                require(
                    cut_at,
                    f"{source.name}, line {first}: the line is over the limit of {limit:,} characters. "
                    "Split it into shorter lines.",
                )
                cut = max(map(rest.rfind, " \t。\u3000")) + 1 or limit
                yield first, check_line(rest[:cut], first)
                rest = rest[cut:]
    except UnicodeError as error:
        raise LexigraftError(f"{source.name}, near line {first}: not valid {encoding} ({error}).") from None
    if rest:
        yield first, check_line(rest, first)


def _check_decoded(line: str, name: str, number: int, encoding: str) -> None:
    """Raise `EncodingError`, naming the line and the byte, if a line has a byte that was escaped as undecodable."""
    try:
        line.encode()
    except UnicodeEncodeError as error:
        cause = (
            f"line {number}: byte 0x{ord(line[error.start]) & 0xFF:02X} is not valid {encoding.removesuffix('-sig')}"
        )
        raise EncodingError(name, cause) from None


def read_document(source: Source, encoding: str | None) -> str:
    """Read and decode a whole file, which must be within the size limit for one document."""
    return decode_bytes(read_bytes(source), source.name, encoding)


def read_bytes(source: Source, most: int = limits.MAX_LINE_LENGTH) -> bytes:
    """Read a whole file as bytes, and raise an error if it has more than `most`."""
    data = bytearray()
    while piece := source.stream.read(1 << 20):  # One read of `most` bytes would allocate that much.
        data += piece
        if len(data) > most:
            raise LexigraftError(f"{source.name}: over {most:,} bytes in one document. Split it into smaller files.")
    return bytes(data)


def decode_bytes(data: bytes, name: str, encoding: str | None) -> str:
    """Decode bytes to NFC text, by their byte-order mark, or else `encoding`, or else UTF-8.

    An invalid byte raises `EncodingError`, with the file's `name` and the line.
    """
    check_encoding(encoding)
    encoding = encoding_from_bom(data) or encoding or "utf-8"
    try:
        return normalize_nfc(data.decode(encoding))
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise EncodingError(name, f"line {line}: byte 0x{data[error.start]:02X} is not valid {encoding}") from None
