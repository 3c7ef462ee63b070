"""Reading the manual's pages: their blocks of code, and the commands in them."""

import re
import shlex
from pathlib import Path

ROOT = Path(__file__).parents[1]
DOCS = ROOT / "docs"
PAGES = [*sorted(ROOT.glob("*.md")), *sorted(DOCS.rglob("*.md"))]


def name_of(page):
    return page.relative_to(ROOT).as_posix()


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", page.read_text("utf-8"), re.DOTALL)


def commands_in(block):
    """The arguments of each lexigraft command in a block for the shell."""
    return [shlex.split(line, comments=True) for line in re.findall(r"\blexigraft (.*)", block.replace("\\\n", ""))]


def review(sheet):
    """Accept the first three suggestions, as a reader would."""
    sheet.write_text(re.sub(r",$", ",yes", sheet.read_text("utf-8"), count=3, flags=re.MULTILINE), "utf-8")
