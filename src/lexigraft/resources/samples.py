"""The files that the manual's guides use, written out from the package."""

import html
import lzma
import re
import shutil
from pathlib import Path

from lexigraft.errors import require
from lexigraft.io.sources import PathLike
from lexigraft.resources.packaged import CONCEPTS, CREDITS, DEMO_TEXT, DICTIONARY, GLOSSARY, NOVELS, SPEECHES

_ARTICLE = re.compile(r'<doc url="(.*?)" title="(.*?)">\n(.*?)</doc>', re.DOTALL)
_PAGE = """<!doctype html>
<html lang="en">
<meta charset="utf-8">
<title>{title}</title>
{paragraphs}
<footer>By <a href="{address}">Wikipedia's contributors</a>, under CC BY-SA 3.0.</footer>
</html>
"""


def write_samples(folder: PathLike) -> Path:
    """Write the small texts, word lists and dictionary that the manual's guides use, and return their folder.

    Args:
        folder: A folder that is new or empty.
    """
    target = Path(folder).expanduser()
    is_free = not target.exists() or (target.is_dir() and not any(target.iterdir()))
    require(is_free, f"{target} already exists. Name a new folder for the samples.")
    _write_articles(target / "articles")
    for packed in (SPEECHES, NOVELS, DICTIONARY):
        (target / packed.stem).write_bytes(lzma.decompress(packed.read_bytes()))
    for sheet in (GLOSSARY, CONCEPTS):
        shutil.copyfile(sheet, target / sheet.name)
    shutil.copyfile(CREDITS, target / "LICENSE.txt")
    return target


def _write_articles(folder: Path) -> None:
    """Write each Wikipedia article of the packaged demo text to its own HTML file in a new `folder`."""
    folder.mkdir(parents=True)
    for address, title, text in _ARTICLE.findall(lzma.decompress(DEMO_TEXT.read_bytes()).decode()):
        if paragraphs := "\n".join(f"<p>{html.escape(line)}</p>" for line in text.splitlines()):
            name = "-".join(re.findall(r"[a-z0-9]+", html.unescape(title).lower()))
            page = _PAGE.format(title=title, paragraphs=paragraphs, address=address)
            (folder / f"{name}.html").write_text(page, "utf-8")
