"""The parts of which every page is made. Each takes text, and gives markup in which that text stays text."""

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
# With more, a table's rows are laid out as blocks, so that none is cut on paper.
_MOST_COLUMNS = 6
_PATH_START = re.compile(r"(?<![\w/\\.:~])(?:~|\.\.|[A-Za-z]:)?[/\\]")
_FOLDER = re.compile(r"[^/\\\n]{1,255}[/\\]")


class Cell(NamedTuple):
    """`text` with a smaller `remark` below it. `mark` is `better`, `worse` or empty."""

    text: str
    remark: str = ""
    mark: str = ""


TextTable = tuple[Sequence[str], Sequence[Sequence[str | Cell]]]


def write_page(path: Path, title: str, parts: Iterable[str], scripts: Sequence[str] = (), data: Any = None) -> None:
    """One file that loads nothing else. `scripts` are templates' names, and read `data`."""
    body = "\n".join(filter(None, parts))
    write_whole_page(path, title, f"<main>\n<h1>{escape(title)}</h1>\n{body}\n</main>", scripts, data)


def write_whole_page(path: Path, title: str, body: str, scripts: Sequence[str], data: Any, style: str = "") -> None:
    script = "".join(map(template, ["elements.js", *scripts])) if scripts else ""
    digest = base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()
    # No word can then end the element that holds it.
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
    return (_TEMPLATES / name).read_text("utf-8")


def section(heading: str, *parts: str) -> str:
    """Nothing, if it has no content."""
    return f"<h2>{escape(heading)}</h2>\n" + "\n".join(filter(None, parts)) if any(parts) else ""


def subsection(heading: str, *parts: str) -> str:
    return f"<h3>{escape(heading)}</h3>\n{''.join(parts)}"


def spelt(key: str) -> str:
    """A key as people write it: `heart_attack` has a space, and `__init__` stays as it is."""
    return key.replace("_", " ") if all(key.split("_")) else key


def folded(summary: str, *parts: str) -> str:
    return f"<details><summary>{escape(summary)}</summary>\n{''.join(parts)}</details>" if any(parts) else ""


def paragraphs(texts: Iterable[str], faint: bool = False) -> str:
    opening = '<p class="faint">' if faint else "<p>"
    return "".join(f"{opening}{escape(without_folders(text))}</p>\n" for text in texts if text)


def facts(values: Mapping[str, str]) -> str:
    items = (
        f"<dt>{escape(name)}</dt><dd>{escape(without_folders(value))}</dd>\n" for name, value in values.items() if value
    )
    return f"<dl>{listed}</dl>" if (listed := "".join(items)) else ""


def figures(drawn: Iterable[tuple[str, str]]) -> str:
    """Each figure is an SVG with its caption."""
    items = "".join(f"<figure><figcaption>{escape(caption)}</figcaption>{svg}</figure>\n" for svg, caption in drawn)
    return f'<div class="figures">{items}</div>' if items else ""


def table(headings: Sequence[str], lines: Sequence[Sequence[str | Cell]]) -> str:
    def row(cells: Sequence[str | Cell]) -> str:
        others = (
            f'<td data-heading="{escape(heading)}">{_content(cell)}</td>'
            for heading, cell in zip(headings[1:], cells[1:])
        )
        return f'<tr><th scope="row">{_content(cells[0])}</th>{"".join(others)}</tr>\n'

    head = "".join(f"<th>{escape(heading)}</th>" for heading in headings)
    opening = '<table class="wide">' if len(headings) > _MOST_COLUMNS else "<table>"
    return f"{opening}<thead><tr>{head}</tr></thead><tbody>{''.join(map(row, lines))}</tbody></table>" if lines else ""


def _content(cell: str | Cell) -> str:
    text, remark, mark = Cell(cell) if isinstance(cell, str) else cell
    main = f'<span class="{mark}">{escape(text)}</span>' if mark else escape(text)
    return f"<div>{main}<small>{escape(remark)}</small></div>" if remark else main


def without_folders(text: str) -> str:
    """Remove from each path in the text the folders that exist above its file. A folder's name may hold spaces."""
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
