"""PDF, as pdftotext and MuPDF's mutool agree on it, so that one program's own faults are not counted.

This is more lenient than `pdf.py`: a word on which the two differ cannot be lost. Quote the figures of both.
"""

import subprocess
import tempfile
from pathlib import Path

from compare_readers import words

from reference_readers import Reference, pdf

SUFFIXES = pdf.SUFFIXES


def read(path: Path) -> Reference:
    """Return the words that both programs find as the prose, and allow those that only one of them finds."""
    poppler = pdf.read(path)
    prose, running = words(poppler.prose), words(poppler.allowed)
    mupdf = words(_mutool(path))
    both, either = prose & mupdf, (prose + running) | mupdf
    return Reference(" ".join(both.elements()), " ".join((either - both).elements()))


def _mutool(path: Path) -> str:
    """Return MuPDF's text. Like pdftotext, it joins the words that a line's end has split, so no halves are allowed."""
    with tempfile.TemporaryDirectory() as folder:
        text = Path(folder, "text.txt")
        command = ["mutool", "convert", "-O", "dehyphenate", "-o", text, path]
        subprocess.run(command, capture_output=True, check=True, timeout=600)
        return text.read_text("utf-8", "replace")
