"""The building blocks of every HTML page. Each function escapes its text, so users' text never becomes markup."""

import base64
import hashlib
import json
import os
import re
from collections.abc import Iterable, Mapping, Sequence
from html import escape
from pathlib import Path
from string import Template
from typing import Any, NamedTuple

from lexigraft.io.atomic import write_text

_TEMPLATES = Path(__file__).parent / "templates"
# A table with more columns, or whose longest words side by side have more letters, would not fit on A4 paper.
_MOST_COLUMNS = 6
_MOST_LETTERS = 80
# A longer run of characters, such as an address, fits in no phone's column. Only such a run may be broken.
_LONGEST_WORD = 30
_INTERVAL_OR_LONG = re.compile(rf"(\[[-+−\d.%]{{1,9}}, [-+−\d.%]{{1,9}}\]|\S{{{_LONGEST_WORD + 1},}})")
_FLAG = re.compile(r"(?<![\w-])--[a-z][\w.]{1,29}")
_PATH_START = re.compile(r"(?<![\w/\\.:~])(?:~|\.\.|[A-Za-z]:)?[/\\]")
_FOLDER = re.compile(r"[^/\\\n]{1,255}[/\\]")


class Cell(NamedTuple):
    """A table cell: `text` with a smaller `remark` below it. `mark` is `better`, `worse` or empty."""

    text: str
    remark: str = ""
    mark: str = ""


TextTable = tuple[Sequence[str], Sequence[Sequence[str | Cell]]]


def write_page(path: Path, title: str, parts: Iterable[str], scripts: Sequence[str] = (), data: Any = None) -> None:
    """Write a self-contained HTML page with a title and the given HTML `parts`.

    `scripts` are the names of script templates, which read `data`.
    """
    body = "\n".join(filter(None, parts))
    write_whole_page(path, title, f"<main>\n<h1>{escape(title)}</h1>\n{body}\n</main>", scripts, data)


def write_whole_page(path: Path, title: str, body: str, scripts: Sequence[str], data: Any, style: str = "") -> None:
    """Write a self-contained HTML page around a ready-made `body`, embedding the styles, scripts and JSON `data`.

    The page's content security policy allows only the embedded script, by its hash.
    """
    script = "".join(map(template, ["elements.js", *scripts])) if scripts else ""
    digest = base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()
    # Escaping `<` keeps a word such as `</script>` from ending the element that holds the data.
    packed = json.dumps(data, separators=(",", ":")).replace("<", "\\u003c")
    page = Template(template("page.html")).substitute(
        title=escape(title),
        style=template("page.css") + style,
        body=body,
        script_source=f"'sha256-{digest}'" if script else "'none'",
        scripts=f'<script id="data" type="application/json">{packed}</script>\n<script>{script}</script>'
        if script
        else "",
    )
    write_text(path, page)


def template(name: str) -> str:
    """Return the text of a file in the folder `templates`."""
    return (_TEMPLATES / name).read_text("utf-8")


def section(heading: str, *parts: str) -> str:
    """Return the HTML parts under an `h2` heading, or an empty string if they are all empty."""
    return f"<h2>{escape(heading)}</h2>\n" + "\n".join(filter(None, parts)) if any(parts) else ""


def subsection(heading: str, *parts: str) -> str:
    """Return the HTML parts under an `h3` heading."""
    return f"<h3>{escape(heading)}</h3>\n{''.join(parts)}"


def display_word(key: str) -> str:
    """Return a vocabulary key for display: `heart_attack` gets a space, and `__init__` stays as it is."""
    return key.replace("_", " ") if all(key.split("_")) else key


def collapsible(summary: str, *parts: str) -> str:
    """Return the HTML parts in a collapsed `details` element, or an empty string if they are all empty."""
    return f"<details><summary>{escape(summary)}</summary>\n{''.join(parts)}</details>" if any(parts) else ""


def paragraphs(texts: Iterable[str], faint: bool = False) -> str:
    """Return an HTML paragraph for each non-empty text, with folders removed from paths. `faint` greys them."""
    opening = '<p class="faint">' if faint else "<p>"
    return "".join(f"{opening}{_prose(text)}</p>\n" for text in texts if text)


def verdict(findings: Iterable[tuple[str, str, str]], remarks: Iterable[str] = ()) -> str:
    """Return the HTML of the verdict box that opens a page, or an empty string if there are no findings.

    Each finding is a headline, the sentences after it, and a mark (`better`, `worse` or empty).
    """
    items = "".join(
        f'<p><strong class="{mark}">{_prose(headline)}</strong> {_prose(rest)}</p>\n'
        for headline, rest, mark in findings
    )
    box = f'<section class="verdict"><h2>Verdict</h2>\n{items}{paragraphs(remarks, faint=True)}</section>'
    return box if items else ""


def command(text: str) -> str:
    """Return the HTML that shows a shell command, which one click selects, or an empty string for no command."""
    return f"<pre>{_prose(text)}</pre>" if text else ""


def facts(values: Mapping[str, str]) -> str:
    """Return an HTML definition list of the non-empty values, with folders removed from paths."""
    items = (
        f"<dt>{escape(name)}</dt><dd>{escape(without_folders(value))}</dd>\n" for name, value in values.items() if value
    )
    return f"<dl>{listed}</dl>" if (listed := "".join(items)) else ""


def figures(drawn: Iterable[tuple[str, str]]) -> str:
    """Return the HTML that lays out figures, each given as its SVG markup and its caption."""
    items = "".join(f"<figure><figcaption>{escape(caption)}</figcaption>{svg}</figure>\n" for svg, caption in drawn)
    return f'<div class="figures">{items}</div>' if items else ""


def table(headings: Sequence[str], lines: Sequence[Sequence[str | Cell]]) -> str:
    """Return an HTML table that breaks no word or number. If its columns cannot fit, each row becomes a block."""

    def row(cells: Sequence[str | Cell]) -> str:
        """Return the HTML of one table row, whose first cell is the row's heading."""
        others = (
            f'<td data-heading="{escape(heading)}">{_content(cell)}</td>'
            for heading, cell in zip(headings[1:], cells[1:])
        )
        return f'<tr><th scope="row">{_content(cells[0])}</th>{"".join(others)}</tr>\n'

    head = "".join(f"<th>{_escape_cell_text(heading)}</th>" for heading in headings)
    letters = sum(max(map(_longest_word, column)) for column in zip(headings, *lines))
    opening = '<table class="wide">' if len(headings) > _MOST_COLUMNS or letters > _MOST_LETTERS else "<table>"
    return f"{opening}<thead><tr>{head}</tr></thead><tbody>{''.join(map(row, lines))}</tbody></table>" if lines else ""


def _content(cell: str | Cell) -> str:
    """Return the HTML inside a table cell: its text, styled by its mark, and its remark in small print."""
    text, remark, mark = Cell(cell) if isinstance(cell, str) else cell
    main = f'<span class="{mark}">{_escape_cell_text(text)}</span>' if mark else _escape_cell_text(text)
    small = f"<small>{_escape_cell_text(remark)}</small>" if remark else ""
    return f"<div>{main}{small}</div>" if text or remark else ""


def _prose(text: str) -> str:
    """Escape running text, remove the folders from its paths, and keep each `--option` on one line."""
    return _FLAG.sub(r'<span class="whole">\g<0></span>', escape(without_folders(text)))


def _escape_cell_text(text: str) -> str:
    """Escape a cell's text, keep each interval on one line, and let only an overlong word be broken."""
    return "".join(
        f'<span class="{"whole" if " " in part else "long"}">{escape(part)}</span>' if place % 2 else escape(part)
        for place, part in enumerate(_INTERVAL_OR_LONG.split(text))
    )


def _longest_word(cell: str | Cell) -> int:
    """Return the length of a cell's longest unbreakable word or interval, up to `_LONGEST_WORD`."""
    text = cell if isinstance(cell, str) else f"{cell.text} {cell.remark}"
    return min(_LONGEST_WORD, max(map(len, [*text.split(), *_INTERVAL_OR_LONG.findall(text)]), default=0))


def without_folders(text: str) -> str:
    """Remove the leading folders from each path in the text, so that a shared page does not reveal them.

    Only folders that exist on this machine are removed. Their names may contain spaces.
    """
    kept, done = [], 0
    while start := _PATH_START.search(text, done):
        end = start.end()
        while (folder := _FOLDER.match(text, end)) and os.path.isdir(
            os.path.expanduser(text[start.start() : folder.end()])
        ):
            end = folder.end()
        kept.append(text[done : start.start() if end > start.end() or start[0][0] == "~" else end])
        done = end
    return "".join([*kept, text[done:]])
