"""Mail: single messages and mbox files. Of each message, only what its sender wrote is read."""

import email
import email.policy
import mailbox
import re
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path
from typing import Any

from lexigraft.corpus.passages import Document
from lexigraft.corpus.readers.reading import Reading
from lexigraft.corpus.readers.web import NOT_PROSE, paragraphs_of, parsed
from lexigraft.corpus.readers.wrapping import paragraphs_in, unwrapped
from lexigraft.errors import EncodingError, LexigraftError, require
from lexigraft.io.lines import decoded, read_bytes
from lexigraft.io.sources import Source

_COLUMNS = {"title": "subject", "from": "from", "to": "to", "date": "date"}
_QUOTED_IN_HTML = "blockquote, .gmail_quote, .moz-cite-prefix, .moz-signature, #divRplyFwdMsg, #divRplyFwdMsg ~ *"
# A signature, or the start of an earlier message that is copied with no marks, as Outlook does.
_END_OF_OWN_TEXT = re.compile(
    r"^(-- ?|-{2,} ?(Original Message|Ursprüngliche Nachricht|Message d'origine) ?-{2,} *|"
    r"(_{10,}\n)?(From|Von|De) ?: .*\n(Sent|Date|Gesendet|Envoyé) ?: .*)$",
    re.MULTILINE | re.IGNORECASE,
)
_QUOTED = re.compile(r"[ \t]*(?:\|? ?|[A-Z]{2,3})>(?!From )")
_WIDEST_WRAPPED_LINE = 80


def read_mail(source: Source, reading: Reading) -> Iterator[Document]:
    yield _document(read_bytes(source), reading.name, source.name, reading)


def read_mbox(source: Source, reading: Reading) -> Iterator[Document]:
    require(source.head.lstrip().startswith(b"From ") or not source.head, f"{source.name} is no mbox file.")
    with tempfile.TemporaryDirectory() as folder:  # The library needs a plain file.
        with open(copy := Path(folder, "mbox"), "wb") as stream:
            shutil.copyfileobj(source.stream, stream)
        with closing(mailbox.mbox(copy)) as box:
            for number, key in enumerate(box.iterkeys(), 1):
                yield _document(box.get_bytes(key), reading.id_of(number), source.name, reading)


def _document(data: bytes, id: str, name: str, reading: Reading) -> Document:
    try:
        message = email.message_from_bytes(data.removeprefix(b"\xef\xbb\xbf"), policy=email.policy.default)
        body = message.get_body(("plain", "html"))
        columns = {column: _header(message, header) for column, header in _COLUMNS.items() if header in message}
    except (ValueError, LookupError, AttributeError, TypeError, RecursionError, OverflowError) as error:
        raise LexigraftError(f"{name}: the message {id} is damaged ({error}).") from None
    return Document(id, [] if body is None else _own_paragraphs(body, name, reading), columns)


def _header(message: Any, name: str) -> str:
    date = getattr(message[name], "datetime", None)
    return date.isoformat() if date else str(message[name]).encode(errors="replace").decode()


def _own_paragraphs(body: Any, name: str, reading: Reading) -> list[str]:
    stated = body.get_content_charset()
    encoding = reading.encoding(None if stated in ("us-ascii", "unknown-8bit") else stated)
    try:
        text = decoded(body.get_payload(decode=True) or b"", name, encoding).replace("\r\n", "\n")
    except EncodingError:
        raise
    except LexigraftError as error:
        raise LexigraftError(f"{name}: {error}") from None
    if body.get_content_subtype() == "html":
        return paragraphs_of(parsed(text, name), f"{NOT_PROSE}, {_QUOTED_IN_HTML}")
    lines = _without_quotes(_END_OF_OWN_TEXT.split(text, 1)[0].split("\n"))
    # Mail programs wrap even a note that is too short to look wrapped.
    if reading.may_unwrap and max(map(len, lines), default=0) <= _WIDEST_WRAPPED_LINE:
        return [paragraph for _, paragraph in unwrapped(enumerate(lines), reading.settings.language)]
    return paragraphs_in("\n".join(lines), reading)


def _without_quotes(lines: list[str]) -> list[str]:
    """Without quoted lines, and without a line such as `On Monday, Ann wrote:` before them."""
    own: list[str] = []
    quoting = False
    for line in lines:
        if not _QUOTED.match(line):
            own.append(line.removeprefix(">"))
            quoting = quoting and not line.strip()
        elif not quoting:
            _drop_attribution(own)
            own.append("")
            quoting = True
    return own


def _drop_attribution(lines: list[str]) -> None:
    while lines and not lines[-1].strip():
        lines.pop()
    if lines and lines[-1].rstrip().endswith(":"):
        lines.pop()
        if lines and re.match(r"(On|Am|Le|El|In article) .*[\d@]", lines[-1]):  # It was wrapped.
            lines.pop()
