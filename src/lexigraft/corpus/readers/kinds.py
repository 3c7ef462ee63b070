"""The table of corpus formats, and the detection of a file's format."""

import mimetypes
import re
from collections.abc import Callable, Iterator
from pkgutil import resolve_name
from typing import NamedTuple, cast

from lexigraft.corpus.passages import Document
from lexigraft.corpus.readers.conllu import PLUS_COLUMNS
from lexigraft.corpus.readers.reading import NoText, Reading
from lexigraft.corpus.readers.wrapping import looks_wrapped
from lexigraft.corpus.settings import CorpusSettings
from lexigraft.errors import LexigraftError, require
from lexigraft.io.lines import encoding_from_bom, head_text
from lexigraft.io.sources import WORD, Source
from lexigraft.io.tables import table_in

Reader = Callable[[Source, Reading], Iterator[Document]]


class Format(NamedTuple):
    """A corpus format: its reader as `module:function`, and its file suffixes, separated by spaces.

    The reader is named and not imported, so that only the libraries that are needed are loaded.
    """

    reader: str
    suffixes: str = ""


FORMATS = {
    "text": Format("plain:read_plain"),
    "wrapped": Format("plain:read_wrapped"),
    "wikiextractor": Format("plain:read_wikiextractor"),
    "pairs": Format("plain:read_pairs"),
    "conllu": Format("conllu:read_conllu", ".conllu .conllup .conll"),
    "mediawiki": Format("markup:read_mediawiki"),
    "bnc": Format("markup:read_bnc"),
    "jsonl": Format("columns:read_jsonl", ".jsonl .ndjson"),
    "json": Format("columns:read_json"),
    "csv": Format("columns:read_csv", ".csv .tsv .tab .xlsx"),
    "parquet": Format("columns:read_parquet", ".parquet"),
    "pdf": Format("pdf:read_pdf", ".pdf"),
    "docx": Format("word_processors:read_docx", ".docx .docm .dotx .dotm"),
    "rtf": Format("word_processors:read_rtf", ".rtf"),
    "html": Format("web:read_html", ".html .htm .xhtml"),
    "markdown": Format("web:read_markdown", ".md .markdown .mdown"),
    "subtitles": Format("subtitles:read_subtitles", ".srt .vtt .sbv .ass .ssa"),
    "mail": Format("mail:read_mail", ".eml .emlx"),
    "mbox": Format("mail:read_mbox", ".mbox"),
}
_BY_SUFFIX = {suffix: name for name, format in FORMATS.items() for suffix in format.suffixes.split()}
_SAVE_AS = {
    ".doc": ".docx",
    ".pages": ".docx",
    ".xls": ".xlsx",
    ".msg": ".eml",
    ".ppt": "PDF",
    ".ps": "PDF",
    ".djvu": "PDF",
}
_MEDIA = {"image": "images", "audio": "sound files", "video": "videos"}
_PAGE_PARTS = (".css", ".js")
# Without the system's own table, so that every machine agrees.
_TYPES = mimetypes.MimeTypes()

_CONLLU_WORD = re.compile(r"^1(\t[^\t\n]*){9}$", re.MULTILINE)
_ARTICLE = re.compile(r'<doc( \w+="[^"\n]*")+ *>')
_HTML = re.compile(r"(<\?xml[^>]*>\s*)?(<!--.*?-->\s*)*+<(!doctype html|html|head|body)\b", re.IGNORECASE | re.DOTALL)
_HTML_BLOCK = re.compile(r"<(div|p|h[1-6]|ul|table|article|section)\b[^<>]*>.*</\1>", re.IGNORECASE | re.DOTALL)
_JSON_LINE = re.compile(r'\{\s*"[^"\n]*"\s*:.*(\}\s*(\n\s*\{|$)|$)')
_JSON = re.compile(r'(\[\s*)?\{\s*"[^"\n]*"\s*:')
_CUE = re.compile(r"WEBVTT\b|\[Script Info\]|(\d+ *\n)?\d\d?:\d\d:\d\d[,.]\d+ --> ")
_MAIL_HEADERS = re.compile(r"(?:[!-9;-~]+:.*\n(?:[ \t].*\n)*+){2,}+\n")


def reader_of(format: str) -> Reader:
    """Import and return the reader function for a format's name."""
    return cast(Reader, resolve_name(f"lexigraft.corpus.readers.{FORMATS[format].reader}"))


def format_of(source: Source, reading: Reading) -> str:
    """Return the name of a file's format: from the `format` setting, or else the suffix, or else the content.

    Files such as images raise `NoText`, even if the setting names a format.
    """
    _reject_non_text(source)
    if reading.settings.format != "auto":
        return reading.settings.format
    if source.package:
        return "docx" if source.package == WORD else "csv"
    if source.suffix in _BY_SUFFIX:
        return _BY_SUFFIX[source.suffix]
    return _binary_format(source, reading) or _text_format(
        source, head_text(source, reading.encoding()).lstrip(), reading
    )


def _reject_non_text(source: Source) -> None:
    """Raise `NoText` for media, style sheets and scripts, and an error for unsupported formats such as `.doc`."""
    if source.suffix in _SAVE_AS:
        raise LexigraftError(f"{source.name} is in a format that cannot be read. Save it as {_SAVE_AS[source.suffix]}.")
    kind = (_TYPES.types_map[True].get(source.suffix) or "").partition("/")[0]
    # Text may have such a suffix by chance, as `corpus.au` has.
    if kind in _MEDIA and (_is_binary(source.head) or source.suffix in (".svg", ".png", ".jpg", ".jpeg", ".gif")):
        raise NoText(source.name, _MEDIA[kind])
    if source.suffix in _PAGE_PARTS:
        raise NoText(source.name, "style sheets and scripts")


def _is_binary(head: bytes) -> bool:
    """Return whether a file's first bytes have a NUL byte and no byte-order mark."""
    return b"\0" in head[:4096] and not encoding_from_bom(head)


def _binary_format(source: Source, reading: Reading) -> str | None:
    """Return "pdf" or "parquet" if the file starts with that signature, or None if it should be read as text.

    An old Office file raises an error. Any other binary file raises `NoText`, unless it is the only input, ends in
    `.txt` or has a given encoding.
    """
    head = source.head
    if re.match(rb"%PDF-\d\.\d *([\r\n%]|$)", head):
        return "pdf"
    if head.startswith(b"PAR1") and _is_binary(head):
        return "parquet"
    require(
        not head.startswith(b"\xd0\xcf\x11\xe0"), f"{source.name} is an old Office file. Save it as .docx or .xlsx."
    )
    if _is_binary(head) and source.suffix != ".txt" and not (reading.alone or reading.encoding()):
        raise NoText(source.name, "files that are not text")
    return None


def _text_format(source: Source, head: str, reading: Reading) -> str:
    """Detect a text file's format from `head`, its decoded start. The fallback is "wrapped" or "text".

    XML of an unknown kind raises an error.
    """
    if head.startswith("<"):
        if _ARTICLE.match(head):
            return "wikiextractor"
        if "<mediawiki" in head:
            return "mediawiki"
        if re.search(r"<(bncDoc|wtext|stext)\b|<w [^>]*c5=", head):
            return "bnc"
        if _HTML.match(head) or _HTML_BLOCK.match(head):
            return "html"
        require(
            not (re.match(r"<\?xml|<!doctype", head, re.IGNORECASE) or source.suffix == ".xml"),
            f"{source.name} is XML, but neither a MediaWiki dump nor the BNC. Give --format html for the text between "
            "its tags, or --format text to read it as it is.",
        )
    if _JSON_LINE.match(head):
        return "jsonl"
    if _JSON.match(head) or (source.suffix == ".json" and re.match(r'\[\s*["\[\]]|\{', head)):
        return "json"
    if _CONLLU_WORD.search(head) or PLUS_COLUMNS.match(head):
        return "conllu"
    if head.startswith("{\\rtf"):
        return "rtf"
    if _CUE.match(head):
        return "subtitles"
    if _is_mail(head.partition("\n")[2] if head.startswith("From ") else head):
        return "mbox" if head.startswith("From ") else "mail"
    if _is_table(head, reading):
        return "csv"
    return "wrapped" if reading.may_unwrap and looks_wrapped(head) else "text"


def _is_mail(head: str) -> bool:
    """Return whether a text starts with email headers: `From`, and a subject, date, message id or MIME version."""
    headers = found[0].lower() if (found := _MAIL_HEADERS.match(head)) else ""
    return all(
        re.search(f"^({names}):", headers, re.MULTILINE) for names in ("from", "subject|date|message-id|mime-version")
    )


def _is_table(head: str, reading: Reading) -> bool:
    """Return whether the start of a file looks like a table whose header has the text column and others.

    The only input also counts as a table if the user has set `text_column`.
    """
    column = reading.settings.text_column
    if reading.alone and column != CorpusSettings.text_column:
        return True
    lines = head.split("\n", 20)[:20]
    heading = re.compile(rf'(^|[\t;,|])"?{re.escape(column)}"?($|[\t;,|])', re.IGNORECASE)
    if not any(heading.search(line) for line in lines):
        return False
    from lexigraft.corpus.readers.columns import text_table

    table = table_in(enumerate(line.replace('"', "") for line in lines), "", text_table(column), None)
    return len(table.header) > 1 and all(len(heading.split()) < 4 for heading in table.header)
