"""Mail: single messages, as in a Maildir, and mbox files."""

import email
import re
from collections.abc import Iterator
from contextlib import suppress
from email.errors import HeaderParseError, InvalidBase64LengthDefect
from email.header import decode_header
from email.message import Message
from email.policy import Compat32
from email.utils import parsedate_to_datetime
from functools import partial
from typing import cast

from lexigraft.corpus.passages import Document
from lexigraft.corpus.readers.reading import Reading
from lexigraft.corpus.readers.replies import Envelope, own_lines
from lexigraft.corpus.readers.web import parsed
from lexigraft.corpus.readers.wrapping import unwrapped
from lexigraft.errors import EncodingError, LexigraftError, require
from lexigraft.io import limits
from lexigraft.io.file_options import OPTION_MARK
from lexigraft.io.lines import check_encoding, codec_of_label, composed, marked_encoding, read_bytes
from lexigraft.io.sources import Source

_COLUMNS = {"title": "subject", "from": "from", "to": "to", "date": "date"}
_TEXT_TYPES = ("text/plain", "text/html", "text/markdown")
_ENCRYPTED_TYPES = ("multipart/encrypted", "application/pkcs7-mime", "application/x-pkcs7-mime")
_WIDEST_WRAPPED_LINE = 80
# A plain part of fewer words may only say that the message is in HTML.
_LONGEST_STUB = 50
# With more of its characters undecodable, a part is in another encoding, and the rest of it is wrong too.
_MOST_UNDECODABLE = 0.25
_BYTES_AT_ONCE = 1 << 20
_LONGEST_SEPARATOR = 1200

# Not every program escapes a body's lines that begin with `From `, so a header must follow.
_SEPARATOR = re.compile(rb"\nFrom (?=[^\n]{0,1000}\n>?[!-9;-~]{1,100}:)(?=[^\n]*\d|\S+\s*\n)")
# Up to the last of the headers that are read, since a body may follow with no blank line.
_HEAD = re.compile(rb"(?:(?!--)[^\r\n]++\r?\n){1,1000}(?=(?:content-t[a-z-]++|subject|from|date):)", re.IGNORECASE)
_BROKEN_HEADER = re.compile(rb"\n(?![ \t]|[!-9;-~]++:|\Z)")
_ESCAPED_FROM = re.compile(rb"\n>(>*From )")
_ENCODED_WORDS = re.compile(r"(?:=\?[!->@-~]++\?[bq]\?[ ->@-~]*+\?=(?:\s++(?==\?))?){1,1000}+", re.IGNORECASE)
# What programs write into a plain part in the place of pictures and links, and blocks of encoded data.
_NO_TEXT = re.compile(
    r"\[(cid|image):[^\[\]\n]*+\]|<(https?://|mailto:|tel:)[^<>\s]*+>"
    r"|^-----BEGIN PGP SIGNED MESSAGE-----\n(Hash: .*\n)?"
    r"|^-----BEGIN PGP [A-Z ]++-----\n(?:(?!-----).*\n)*+-----END PGP .*"
    r"|^-{14} next part -{14}\n.* was scrubbed\.\.\.(?:\n.+)*+"  # Mailman's archives
    r"|^begin [0-7]{3} .*\n(?:[ -`]*+\n)++end$",
    re.MULTILINE,
)
_HIDDEN = "head, title, script, style, template, rt, [hidden], [style*='display:none'], [style*='display: none']"
_LINES = "div, li, dt, dd, tr, pre, p[class*=Mso]"
_PARAGRAPHS = "p:not([class*=Mso]), h1, h2, h3, h4, h5, h6, table, ul, ol, blockquote, section, article, center"
_LINE_END, _PARAGRAPH_END, _BREAK, _QUOTE, _UNQUOTE = "\x1d", "\x1e", "\x1f", "\x0e", "\x0f"


def read_mail(source: Source, reading: Reading) -> Iterator[Document]:
    data = read_bytes(source)
    if stated := re.match(rb"(\d{1,10}) *\n", data):  # Apple's .emlx gives the length, and has settings after it.
        data = data[stated.end() : stated.end() + int(stated[1])]
    yield _MessageReader(source.name, reading).document(data, reading.name)


def read_mbox(source: Source, reading: Reading) -> Iterator[Document]:
    """Read each message of a mailbox. One that cannot be read is reported, and costs only itself."""
    head = source.head.removeprefix(b"\xef\xbb\xbf").lstrip()
    require(head.startswith(b"From ") or not head, f"{source.name} is no mbox file.")
    check_encoding(reading.encoding())
    for number, data in enumerate(_messages(source), 1):
        name, most = f"message {number}", limits.MAX_LINE_LENGTH
        try:
            require(len(data) <= most, f"{name}: over {most:,} bytes in one message.")
            yield _MessageReader(name, reading).document(_ESCAPED_FROM.sub(rb"\n\1", data), reading.id_of(number))
        except LexigraftError as error:
            reading.lost(_described(error))


def _messages(source: Source) -> Iterator[bytes]:
    """Yield the messages of an mbox. Of one that is over the limit, only enough is kept to show that."""
    held, searched = bytearray(), 0
    for piece in iter(partial(source.stream.read, _BYTES_AT_ONCE), b""):
        held += piece
        start = 0
        for end in [found.start() + 1 for found in _SEPARATOR.finditer(held, searched)]:
            if held[start:end].strip():
                yield bytes(held[start:end])
            start = end
        del held[:start]
        del held[limits.MAX_LINE_LENGTH : -_LONGEST_SEPARATOR]
        searched = max(0, len(held) - _LONGEST_SEPARATOR)
    if held.strip():
        yield bytes(held)


def _described(error: LexigraftError) -> str:
    if isinstance(error, EncodingError):
        return f"{error.problem[:-1]} (an encoding may follow the path, as in {OPTION_MARK}encoding={error.likely})"
    return str(error).removesuffix(".")


class _MessageReader:
    """Reads one message, which errors call `name`. A part that fails is reported, unless no other has text."""

    def __init__(self, name: str, reading: Reading) -> None:
        self._name, self._reading = name, reading
        self._errors: list[LexigraftError] = []

    def document(self, data: bytes, id: str) -> Document:
        try:
            message = _parsed_message(data)
            paragraphs = self._paragraphs(message)
        except (ValueError, LookupError, TypeError, RecursionError) as error:
            raise LexigraftError(f"{self._name}: the message is damaged ({error}).") from None
        if self._errors and not paragraphs:
            raise self._errors[0]
        for failure in self._errors:
            self._reading.lost(f"a part of {_described(failure)}")
        columns = {column: text for column, name in _COLUMNS.items() if (text := self._header(message, name))}
        with suppress(KeyError, ValueError, OverflowError):  # What is no date stays as it was written.
            columns["date"] = parsedate_to_datetime(columns["date"]).isoformat()
        return Document(id, paragraphs, columns)

    def _paragraphs(self, message: Message) -> list[str]:
        """Return what a message's sender wrote, and after it the messages that are attached."""
        recipients = re.split(r"[\s<>,;\"]+", f"{self._header(message, 'to')} {self._header(message, 'cc')}")
        refers = "in-reply-to" in message or "references" in message
        subject, sender = self._header(message, "subject"), self._header(message, "from")
        envelope = Envelope(subject, sender, frozenset(each.lower() for each in recipients if each), refers)
        attached: list[Message] = []
        lines = own_lines(self._lines(message, attached), envelope)
        own = _as_paragraphs(lines, self._reading)
        return own + [paragraph for each in attached for paragraph in self._paragraphs(each)]

    def _lines(self, part: Message, attached: list[Message]) -> list[str]:
        """Return the lines of each part that a mail program shows, and add whole messages to `attached`."""
        kind = part.get_content_type()
        try:
            require(kind not in _ENCRYPTED_TYPES, f"{self._name}: it is encrypted, or signed in a closed form.")
            if kind in ("message/rfc822", "message/global"):
                attached.append(_inner_message(part))
            elif kind.startswith("multipart/") and part.is_multipart():
                parts = cast(list[Message], part.get_payload())
                if kind == "multipart/alternative":
                    return self._fullest(parts, attached)
                return [line for each in parts for line in self._lines(each, attached)]
            elif kind.startswith("multipart/"):  # With no parts at all, its body is text.
                has_parts = re.search("^--.+\r?\ncontent-", str(part.get_payload()), re.MULTILINE | re.IGNORECASE)
                require(not has_parts, f"{self._name}: its parts lack the boundary that its header states.")
                return [*self._text_lines(part), ""]
            elif kind in _TEXT_TYPES and part.get_content_disposition() != "attachment":
                return [*self._text_lines(part), ""]
        except LexigraftError as error:
            self._errors.append(error)
        return []

    def _fullest(self, alternatives: list[Message], attached: list[Message]) -> list[str]:
        """Return the lines of the first alternative, unless it is a stub and a later one has far more."""
        best: list[str] = []
        words, messages = 0, list[Message]()
        for part in alternatives:
            lines = self._lines(part, own := list[Message]())
            if (count := sum(len(line.split()) for line in lines)) > 2 * words:
                best, words = lines, count
            messages = messages or own
            if words > _LONGEST_STUB:
                break
        attached += messages
        return best

    def _text_lines(self, part: Message) -> list[str]:
        if transfer := re.search(r"[\w-]+", str(part.get("content-transfer-encoding", ""))):
            part.replace_header("content-transfer-encoding", transfer[0])  # With a space after it, it is not heeded.
        data = cast(bytes, part.get_payload(decode=True) or b"")
        is_cut = any(isinstance(defect, InvalidBase64LengthDefect) for defect in part.defects)
        require(not is_cut, f"{self._name}: its base64 is cut short.")
        encoding = marked_encoding(data) or self._encoding(part.get_content_charset())
        check_encoding(encoding)
        text = _encodable(composed(data.decode(encoding, "replace")))
        lines = _shown_lines(re.sub(r"\r\n?", "\n", text).replace("\0", ""), part, self._name)
        if text.count("\ufffd") > data.count("\ufffd".encode()):  # The sender may have written the mark itself.
            self._report_undecodable(lines, encoding)
        return lines

    def _report_undecodable(self, lines: list[str], encoding: str) -> None:
        """Report the characters that were replaced, or refuse a part that has too many. Markup does not count."""
        shown = "".join("".join(lines).split())
        wrong = shown.count("\ufffd")
        cause = f"bytes that are not valid {encoding} stand for {wrong:,} of {len(shown):,} characters"
        if wrong > _MOST_UNDECODABLE * len(shown):
            raise EncodingError(self._name, cause)
        if wrong:
            self._errors.append(EncodingError(self._name, cause))

    def _encoding(self, label: str | None) -> str:
        return self._reading.encoding(codec_of_label(label)) or "utf-8"

    def _header(self, message: Message, name: str) -> str:
        """Return a header's text. A byte that is wrong in it shows as a mark, and does not cost the message."""

        def words(found: re.Match[str]) -> str:
            with suppress(HeaderParseError, LookupError):
                return "".join(
                    data.decode(self._encoding((label or "").partition("*")[0]), "replace")
                    for data, label in decode_header(found[0])
                )
            return found[0]

        text = message.get(name, "")
        with suppress(LookupError, TypeError, ValueError):
            encoding = self._encoding(message.get_content_charset())
            text = text if text.isascii() else text.encode("ascii", "surrogateescape").decode(encoding, "replace")
        return composed(_encodable(" ".join(_ENCODED_WORDS.sub(words, text).split())))


class _Unfolding(Compat32):
    """Joins a header's lines, which may part a boundary. The library's newer policy fails on many real headers."""

    def header_fetch_parse(self, name: str, value: str) -> str:
        # Parsing parameters takes time by the square of their length.
        value = value[: limits.MAX_TOKEN_LENGTH] if name.lower().startswith("content-") else value
        return value.replace("\r", "").replace("\n", "")


def _parsed_message(data: bytes) -> Message:
    """Parse a message. The library ends the headers at a broken line, so such a line is folded into the one above."""
    data = data.removeprefix(b"\xef\xbb\xbf").lstrip()
    if head := _HEAD.match(data):
        data = _BROKEN_HEADER.sub(b"\n ", head[0]) + data[head.end() :]
    return email.message_from_bytes(data, policy=_Unfolding())


def _inner_message(part: Message) -> Message:
    """Return an attached message. The library parses one even if it is still in base64, and finds only a body."""
    inner = cast(list[Message], part.get_payload())[0]
    if not inner.keys() and "base64" in str(part.get("content-transfer-encoding")).lower():
        inner["content-transfer-encoding"] = "base64"
        return _parsed_message(cast(bytes, inner.get_payload(decode=True)))
    return inner


def _encodable(text: str) -> str:
    """Replace the half characters that UTF-7 can spell, which no encoder accepts."""
    return text if text.isascii() else text.encode(errors="replace").decode()


def _shown_lines(text: str, part: Message, name: str) -> list[str]:
    if part.get_content_subtype() == "html":
        return _html_lines(text, name)
    lines = _NO_TEXT.sub("", text).split("\n")
    if str(part.get_param("format")).lower() == "flowed":
        return _unflowed(lines, deletes_space=str(part.get_param("delsp")).lower() == "yes")
    return lines


def _unflowed(lines: list[str], deletes_space: bool) -> list[str]:
    """Join each line that ends in a space to the next one with as many marks of quotation, as RFC 3676 says."""
    joined: list[list[str]] = []
    open_marks = None
    for line in lines:
        marks = line[: len(line) - len(line.lstrip(">"))]
        text = line[len(marks) :].removeprefix(" ")
        if marks != open_marks or text == "-- ":
            joined.append([f"{marks} " if marks else ""])
        flows = text.endswith(" ") and text != "-- "
        joined[-1].append(text[:-1] if flows and deletes_space else text)
        open_marks = marks if flows else None
    return list(map("".join, joined))


def _html_lines(html: str, name: str) -> list[str]:
    """Lay out HTML as a plain part has it, with `>` before what is quoted, so that one set of rules serves both."""
    page = parsed(html, name)
    for node in reversed(page.css(_HIDDEN)):
        node.decompose()
    for node in page.css("pre"):
        for inner in [each for each in node.traverse(include_text=True) if each.is_text_node]:
            inner.replace_with((inner.text_content or "").replace("\n", _BREAK))
    for selector, before, after in (
        (_LINES, _LINE_END, _LINE_END),
        (_PARAGRAPHS, _PARAGRAPH_END, _PARAGRAPH_END),
        ("br", _BREAK, ""),
        ("td, th, img", " ", " "),
        ("hr", _LINE_END + "_" * 10, _LINE_END),
        # Gmail indents the sender's own text with a blockquote that has no border.
        ("blockquote:not([style*='border:none']):not([style*='border: none'])", _QUOTE + _BREAK, _BREAK + _UNQUOTE),
    ):
        for node in page.css(selector):
            node.insert_before(before)
            node.insert_after(after)
    text = composed(page.body.text() if page.body else "")
    text = re.sub(f"[{_BREAK}{_LINE_END}](?: ?{_LINE_END})*+", _BREAK, re.sub(r"[ \t\n]+", " ", text))
    lines, depth = [], 0
    for line in text.replace(_PARAGRAPH_END, 2 * _BREAK).split(_BREAK):
        depth += line.count(_QUOTE) - line.count(_UNQUOTE)
        words = line.replace(_QUOTE, "").replace(_UNQUOTE, "").split()
        lines.append(" ".join([">", *words] if depth > 0 else words))
    return lines


def _as_paragraphs(lines: list[str], reading: Reading) -> list[str]:
    """Join the lines that a mail program has wrapped. Such programs wrap even a note too short to look wrapped."""
    lines = [line if any(map(str.isalnum, line)) else "" for line in lines]
    if not reading.may_unwrap:
        return list(filter(None, lines))
    apart = (each for line in lines for each in ((line, "") if _is_unwrapped(line) else (line,)))
    return [paragraph for _, paragraph in unwrapped(enumerate(apart), reading.settings.language)]


def _is_unwrapped(line: str) -> bool:
    """Tell whether a line is too long to have been wrapped. No program breaks a long address."""
    return len(line) > _WIDEST_WRAPPED_LINE and len(line.strip().rpartition(" ")[0] or line) > _WIDEST_WRAPPED_LINE
