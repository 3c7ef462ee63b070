"""Readers for email: single messages, as in a Maildir, and mbox files."""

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
from lexigraft.corpus.readers.replies import Envelope, strip_quoted_mail
from lexigraft.corpus.readers.web import parse_html
from lexigraft.corpus.readers.wrapping import unwrap_lines
from lexigraft.errors import EncodingError, LexigraftError, require
from lexigraft.io import limits
from lexigraft.io.file_options import OPTION_MARK
from lexigraft.io.lines import check_encoding, codec_of_label, encoding_from_bom, normalize_nfc, read_bytes
from lexigraft.io.sources import Source

_COLUMNS = {"title": "subject", "from": "from", "to": "to", "date": "date"}
_TEXT_TYPES = ("text/plain", "text/html", "text/markdown")
_ENCRYPTED_TYPES = ("multipart/encrypted", "application/pkcs7-mime", "application/x-pkcs7-mime")
_WIDEST_WRAPPED_LINE = 80
# A plain part of fewer words may only say that the message is in HTML.
_LONGEST_STUB = 50
# If a larger share of a part is undecodable, its declared encoding is wrong, and the rest is garbled too.
_MOST_UNDECODABLE = 0.25
_BYTES_AT_ONCE = 1 << 20
_LONGEST_SEPARATOR = 1200

# Not every program escapes a body's lines that begin with `From `, so a header must follow.
_SEPARATOR = re.compile(rb"\nFrom (?=[^\n]{0,1000}\n>?[!-9;-~]{1,100}:)(?=[^\n]*\d|\S+\s*\n)")
# Matches up to the last header that we use, since the body may follow with no blank line.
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
    """Read a file with one email message, such as `.eml` or `.emlx`, as one document."""
    data = read_bytes(source)
    if stated := re.match(rb"(\d{1,10}) *\n", data):  # Apple's .emlx gives the length, and has settings after it.
        data = data[stated.end() : stated.end() + int(stated[1])]
    yield _MessageReader(source.name, reading).document(data, reading.name)


def read_mbox(source: Source, reading: Reading) -> Iterator[Document]:
    """Read an mbox file as one document per message. An unreadable message is reported and skipped."""
    head = source.head.removeprefix(b"\xef\xbb\xbf").lstrip()
    require(
        head.startswith(b"From ") or not head,
        f"{source.name} is not an mbox file: it does not start with a `From ` line.",
    )
    check_encoding(reading.encoding())
    for number, data in enumerate(_split_mbox(source), 1):
        name, most = f"message {number}", limits.MAX_LINE_LENGTH
        try:
            require(len(data) <= most, f"{name}: over {most:,} bytes in one message.")
            yield _MessageReader(name, reading).document(_ESCAPED_FROM.sub(rb"\n\1", data), reading.id_of(number))
        except LexigraftError as error:
            reading.lost(_describe_error(error))


def _split_mbox(source: Source) -> Iterator[bytes]:
    """Yield the raw bytes of each message in an mbox file.

    A message over the size limit is truncated to just over the limit, so that the caller can reject it.
    """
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


def _describe_error(error: LexigraftError) -> str:
    """Return an error's message without its final full stop, with a hint on `::encoding=` for an encoding error."""
    if isinstance(error, EncodingError):
        return f"{error.problem[:-1]} (add the right encoding to the path, as in {OPTION_MARK}encoding={error.likely})"
    return str(error).removesuffix(".")


class _MessageReader:
    """A reader for one email message, which error messages call `name`.

    A MIME part that fails is reported and skipped. Its error is raised only if no other part has text.
    """

    def __init__(self, name: str, reading: Reading) -> None:
        self._name, self._reading = name, reading
        self._errors: list[LexigraftError] = []

    def document(self, data: bytes, id: str) -> Document:
        """Parse a raw message into a `Document`, with its subject, sender, recipients and date as columns."""
        try:
            message = _parse_message(data)
            paragraphs = self._paragraphs(message)
        except (ValueError, LookupError, TypeError, RecursionError) as error:
            raise LexigraftError(f"{self._name}: the message is damaged ({error}).") from None
        if self._errors and not paragraphs:
            raise self._errors[0]
        for failure in self._errors:
            self._reading.lost(f"a part of {_describe_error(failure)}")
        columns = {column: text for column, name in _COLUMNS.items() if (text := self._header(message, name))}
        with suppress(KeyError, ValueError, OverflowError):  # A date that cannot be parsed stays as written.
            columns["date"] = parsedate_to_datetime(columns["date"]).isoformat()
        return Document(id, paragraphs, columns)

    def _paragraphs(self, message: Message) -> list[str]:
        """Return the paragraphs that the sender wrote, without quoted mail, and then those of attached messages."""
        recipients = re.split(r"[\s<>,;\"]+", f"{self._header(message, 'to')} {self._header(message, 'cc')}")
        refers = "in-reply-to" in message or "references" in message
        subject, sender = self._header(message, "subject"), self._header(message, "from")
        envelope = Envelope(subject, sender, frozenset(each.lower() for each in recipients if each), refers)
        attached: list[Message] = []
        lines = strip_quoted_mail(self._lines(message, attached), envelope)
        own = _join_paragraphs(lines, self._reading)
        return own + [paragraph for each in attached for paragraph in self._paragraphs(each)]

    def _lines(self, part: Message, attached: list[Message]) -> list[str]:
        """Return the text lines that a mail program would show for a MIME part and the parts inside it.

        Attached messages are appended to `attached`. A part that fails gives no lines, and its error is recorded.
        """
        kind = part.get_content_type()
        try:
            require(kind not in _ENCRYPTED_TYPES, f"{self._name}: it is encrypted, or its signature hides the text.")
            if kind in ("message/rfc822", "message/global"):
                attached.append(_inner_message(part))
            elif kind.startswith("multipart/") and part.is_multipart():
                parts = cast(list[Message], part.get_payload())
                if kind == "multipart/alternative":
                    return self._best_alternative(parts, attached)
                return [line for each in parts for line in self._lines(each, attached)]
            elif kind.startswith("multipart/"):  # With no parts at all, its body is text.
                has_parts = re.search("^--.+\r?\ncontent-", str(part.get_payload()), re.MULTILINE | re.IGNORECASE)
                require(not has_parts, f"{self._name}: its parts lack the MIME boundary that its header declares.")
                return [*self._text_lines(part), ""]
            elif kind in _TEXT_TYPES and part.get_content_disposition() != "attachment":
                return [*self._text_lines(part), ""]
        except LexigraftError as error:
            self._errors.append(error)
        return []

    def _best_alternative(self, alternatives: list[Message], attached: list[Message]) -> list[str]:
        """Return the lines of the first `multipart/alternative` part, unless it is a stub and a later one is far
        longer.

        Messages that are attached inside the alternatives are appended to `attached`.
        """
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
        """Decode a plain or HTML part, by its transfer encoding and charset, into lines. Report undecodable bytes."""
        if transfer := re.search(r"[\w-]+", str(part.get("content-transfer-encoding", ""))):
            part.replace_header("content-transfer-encoding", transfer[0])  # A trailing space would break decoding.
        data = cast(bytes, part.get_payload(decode=True) or b"")
        is_cut = any(isinstance(defect, InvalidBase64LengthDefect) for defect in part.defects)
        require(not is_cut, f"{self._name}: its base64 is cut short.")
        encoding = encoding_from_bom(data) or self._encoding(part.get_content_charset())
        check_encoding(encoding)
        text = _replace_surrogates(normalize_nfc(data.decode(encoding, "replace")))
        lines = _visible_lines(re.sub(r"\r\n?", "\n", text).replace("\0", ""), part, self._name)
        if text.count("\ufffd") > data.count("\ufffd".encode()):  # The sender's text may already have U+FFFD.
            self._report_undecodable(lines, encoding)
        return lines

    def _report_undecodable(self, lines: list[str], encoding: str) -> None:
        """Record an error if `lines` have replacement characters, or raise it if they are over a quarter of the text.

        Only the visible text is counted, not the markup.
        """
        shown = "".join("".join(lines).split())
        wrong = shown.count("\ufffd")
        cause = f"{wrong:,} of {len(shown):,} characters are not valid {encoding}"
        if wrong > _MOST_UNDECODABLE * len(shown):
            raise EncodingError(self._name, cause)
        if wrong:
            self._errors.append(EncodingError(self._name, cause))

    def _encoding(self, label: str | None) -> str:
        """Return the encoding given after the path, or else the charset `label`'s, the setting's, or UTF-8."""
        return self._reading.encoding(codec_of_label(label)) or "utf-8"

    def _header(self, message: Message, name: str) -> str:
        """Return a header's decoded text on one line. An invalid byte becomes a replacement character, not an error."""

        def decode_words(found: re.Match[str]) -> str:
            """Decode RFC 2047 encoded words, such as `=?utf-8?q?...?=`. Return them unchanged if that fails."""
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
        return normalize_nfc(_replace_surrogates(" ".join(_ENCODED_WORDS.sub(decode_words, text).split())))


class _UnfoldingPolicy(Compat32):
    """An email policy that joins a header's folded lines, since a fold may split a MIME boundary.

    It extends `Compat32`, because the library's newer policy fails on many real headers.
    """

    def header_fetch_parse(self, name: str, value: str) -> str:
        """Return a header's value without line breaks. A very long `Content-` header is truncated."""
        # Parsing parameters takes time quadratic in their length.
        value = value[: limits.MAX_TOKEN_LENGTH] if name.lower().startswith("content-") else value
        return value.replace("\r", "").replace("\n", "")


def _parse_message(data: bytes) -> Message:
    """Parse bytes into an email message, after folding each malformed header line into the line above.

    The library would otherwise end the headers at such a line.
    """
    data = data.removeprefix(b"\xef\xbb\xbf").lstrip()
    if head := _HEAD.match(data):
        data = _BROKEN_HEADER.sub(b"\n ", head[0]) + data[head.end() :]
    return email.message_from_bytes(data, policy=_UnfoldingPolicy())


def _inner_message(part: Message) -> Message:
    """Return the message attached in a `message/rfc822` part, decoding it from base64 if needed.

    The library parses such a message without decoding it, and then finds only a body.
    """
    inner = cast(list[Message], part.get_payload())[0]
    if not inner.keys() and "base64" in str(part.get("content-transfer-encoding")).lower():
        inner["content-transfer-encoding"] = "base64"
        return _parse_message(cast(bytes, inner.get_payload(decode=True)))
    return inner


def _replace_surrogates(text: str) -> str:
    """Replace lone surrogates with `?`. UTF-7 can produce them, and no encoder accepts them."""
    return text if text.isascii() else text.encode(errors="replace").decode()


def _visible_lines(text: str, part: Message, name: str) -> list[str]:
    """Split a part's decoded text into visible lines.

    HTML is laid out as plain text. From plain text, image placeholders, links in angle brackets and encoded blocks are
    removed, and `format=flowed` lines are joined.
    """
    if part.get_content_subtype() == "html":
        return _html_lines(text, name)
    lines = _NO_TEXT.sub("", text).split("\n")
    if str(part.get_param("format")).lower() == "flowed":
        return _join_flowed_lines(lines, deletes_space=str(part.get_param("delsp")).lower() == "yes")
    return lines


def _join_flowed_lines(lines: list[str], deletes_space: bool) -> list[str]:
    """Join `format=flowed` lines (RFC 3676): one that ends in a space continues on the next at the same quote depth.

    With `deletes_space`, that final space is removed.
    """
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
    """Convert an HTML message to lines of plain text, with `>` before quoted lines and without hidden elements.

    The rules for replies in plain text then apply to HTML too.
    """
    page = parse_html(html, name)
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
    text = normalize_nfc(page.body.text() if page.body else "")
    text = re.sub(f"[{_BREAK}{_LINE_END}](?: ?{_LINE_END})*+", _BREAK, re.sub(r"[ \t\n]+", " ", text))
    lines, depth = [], 0
    for line in text.replace(_PARAGRAPH_END, 2 * _BREAK).split(_BREAK):
        depth += line.count(_QUOTE) - line.count(_UNQUOTE)
        words = line.replace(_QUOTE, "").replace(_UNQUOTE, "").split()
        lines.append(" ".join([">", *words] if depth > 0 else words))
    return lines


def _join_paragraphs(lines: list[str], reading: Reading) -> list[str]:
    """Join a message's hard-wrapped lines into paragraphs, and drop lines with no letter or digit.

    Wrapping is assumed, not detected, since mail programs also wrap notes that are too short to look wrapped. Lines are
    not joined if the settings forbid it.
    """
    lines = [line if any(map(str.isalnum, line)) else "" for line in lines]
    if not reading.may_unwrap:
        return list(filter(None, lines))
    apart = (each for line in lines for each in ((line, "") if _is_unwrapped(line) else (line,)))
    return [paragraph for _, paragraph in unwrap_lines(enumerate(apart), reading.settings.language)]


def _is_unwrapped(line: str) -> bool:
    """Return whether a line is too long to have been hard-wrapped.

    The last word is not counted, since no program breaks a long URL.
    """
    return len(line) > _WIDEST_WRAPPED_LINE and len(line.strip().rpartition(" ")[0] or line) > _WIDEST_WRAPPED_LINE
