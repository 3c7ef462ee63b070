"""Reading a PDF's pages and outline with PDFium. The worker process imports this module, and not the whole reader."""

import ctypes
import math
import re
from collections import defaultdict
from collections.abc import Iterator
from contextlib import closing
from functools import partial
from itertools import repeat
from typing import Any, NamedTuple

import numpy as np
import pypdfium2
import pypdfium2.raw as pdfium

from lexigraft.corpus.readers.pdf_lines import FIRST_UNSPACED_CODE, Array, Characters, Line, lines_of

_ANNOTATIONS_WITH_TEXT = (pdfium.FPDF_ANNOT_FREETEXT, pdfium.FPDF_ANNOT_WIDGET)
_KANA_BLOCK = 0x30  # It also has the punctuation of Chinese.
_NO_WIDTH = 0.01
_DIRECTION_SAMPLES = 9
_DEEPEST_OUTLINE = 64
_LONGEST_HEADING_NUMBER = 12  # As in "Appendix B.2", which a page may print and the outline leave out.
_NOT_LETTERS = re.compile(r"[\W_]+")


def _without_type_checks(function: Any) -> Any:
    """Wrap a PDFium function so that ctypes does not check its arguments' types, which makes calls twice as fast."""
    untyped: Any = ctypes.PYFUNCTYPE(ctypes.c_int)(ctypes.cast(function, ctypes.c_void_p).value or 0)
    untyped.argtypes = None
    return untyped


_get_box = _without_type_checks(pdfium.FPDFText_GetLooseCharBox)
_has_map_error = _without_type_checks(pdfium.FPDFText_HasUnicodeMapError)
_BOXES = (pdfium.FS_RECTF * 4096)()
_BOX_POINTERS = list(map(ctypes.byref, _BOXES))


class PdfInfo(NamedTuple):
    """A PDF's page count and title, which are known before its pages are read. `problem` says why it cannot open."""

    pages: int = 0
    title: str = ""
    problem: str = ""


class Page(NamedTuple):
    """The lines of one PDF page, and whether reading the page failed."""

    lines: list[Line]
    is_damaged: bool = False


class _Heading(NamedTuple):
    """An entry of a PDF's outline. `y` is the height on the page that it points to."""

    title: str
    y: float | None


def pages_of(data: bytes, first: int) -> Iterator[PdfInfo | Page]:
    """Open a PDF from bytes, and yield a `PdfInfo`, followed by a `Page` for each page from index `first` on.

    If the PDF cannot be opened, only the `PdfInfo` is yielded, with the reason.
    """
    try:
        pdf = pypdfium2.PdfDocument(data)
    except pypdfium2.PdfiumError as error:
        yield PdfInfo(problem=str(error))
        return
    with pdf:
        yield PdfInfo(len(pdf), _read_utf16(partial(pdfium.FPDF_GetMetaText, pdf, b"Title")))
        if pdf.get_formtype() == pdfium.FORMTYPE_ACRO_FORM:
            pdf.init_forms()
        outline = _outline(pdf)
        for index in range(first, len(pdf)):
            try:
                yield Page(_page_lines(pdf, index, outline[index]))
            except pypdfium2.PdfiumError:
                yield Page([], is_damaged=True)


def _read_utf16(getter: Any) -> str:
    """Return the string from a PDFium function that fills a buffer with UTF-16, with white space collapsed.

    pypdfium2's wrappers are not used, because they fail on a lone surrogate.
    """
    buffer = ctypes.create_string_buffer(getter(None, 0))
    getter(buffer, len(buffer))
    return " ".join(buffer.raw.decode("utf-16-le", "ignore").replace("\0", "").split())


def _outline(pdf: Any) -> dict[int, list[_Heading]]:
    """Return the outline's entries by the index of their page."""
    outline = defaultdict(list)
    for entry in pdf.get_toc(max_depth=_DEEPEST_OUTLINE):
        title, target = _read_utf16(partial(pdfium.FPDFBookmark_GetTitle, entry)), entry.get_dest()
        if title and target:
            mode, view = target.get_view()
            at = {pdfium.PDFDEST_VIEW_XYZ: 1, pdfium.PDFDEST_VIEW_FITH: 0}.get(mode, len(view))
            outline[target.get_index()].append(_Heading(title, view[at] or None if at < len(view) else None))
    return outline


def _page_lines(pdf: Any, index: int, headings: list[_Heading]) -> list[Line]:
    """Extract the lines of the page at `index`, and mark those at which the outline's `headings` begin.

    The page is first rotated so that most of its text is horizontal.
    """
    with closing(_load_page(pdf, index)) as page, np.errstate(all="ignore"):
        text, codes, boxes = _characters(page)
        may_lack_glyphs = len(codes) < pdfium.FPDFPage_CountObjects(page) or (codes >> 8 == _KANA_BLOCK).any()
        if may_lack_glyphs and _reveal_missing_glyphs(page):
            text, codes, boxes = _characters(page)
        # PDFium sorts what stands side by side from left to right, which shuffles lines that do not run across.
        turns = _turns_to_read(text, codes, boxes)
        extra_turns = (turns - page.get_rotation() // 90) % 4
        if extra_turns:
            page.set_rotation(90 * turns)
            text, codes, boxes = _characters(page)

        def baseline_of(at: int) -> float:
            """Return the y of the baseline of character `at` on the rotated page, increasing downwards."""
            x, y = ctypes.c_double(), ctypes.c_double()
            pdfium.FPDFText_GetCharOrigin(text.raw, at, x, y)
            return (-y.value, x.value, y.value, -x.value)[turns]

        frame, size = page.get_bbox(), page.get_size()
        is_unmapped = partial(_has_map_error, ctypes.byref(text.raw.contents))
        lines = lines_of(
            Characters(codes, _to_page_coordinates(boxes, frame, turns), size, extra_turns, baseline_of, is_unmapped)
        )
    if lines and headings:
        _mark_sections(lines, headings, frame[3], size[1])
    return lines


def _characters(page: Any) -> tuple[Any, Array, Array]:
    """Return PDFium's text page, the UTF-16 code of each character, and the characters' bounding boxes."""
    text = page.get_textpage()
    count = text.count_chars()
    return text, _codes(text, count), _boxes(text, count)


def _turns_to_read(text: Any, codes: Array, boxes: Array) -> int:
    """Return the quarter turns clockwise after which most of the text runs across the page.

    Upright characters that follow each other down the page are Chinese or Japanese in columns, read from the right.
    """
    left, top, right, _ = boxes
    drawn = np.flatnonzero(right > left)
    if not len(drawn):
        return 0
    samples = drawn[:: len(drawn) // _DIRECTION_SAMPLES + 1].tolist()
    angles = [round(-2 * pdfium.FPDFText_GetCharAngle(text.raw, at) / math.pi) % 4 for at in samples]
    turns = max(range(4), key=angles.count)
    unspaced = drawn[codes[drawn] >= FIRST_UNSPACED_CODE]
    if turns or 2 * len(unspaced) < len(drawn):
        return turns
    goes_down = -np.diff(top[unspaced]) > abs(np.diff(left[unspaced]))
    return 3 if 2 * goes_down.sum() > len(unspaced) else 0


def _load_page(pdf: Any, index: int) -> Any:
    """Load a page. If it has form fields or free-text annotations, flatten it so that their text is extracted too."""
    page = pdf[index]
    for number in range(pdfium.FPDFPage_GetAnnotCount(page)):
        annotation = pdfium.FPDFPage_GetAnnot(page.raw, number)
        kind = pdfium.FPDFAnnot_GetSubtype(annotation)
        pdfium.FPDFPage_CloseAnnot(annotation)
        if kind in _ANNOTATIONS_WITH_TEXT:
            pdfium.FPDFPage_Flatten(page, pdfium.FLAT_NORMALDISPLAY)
            page.close()
            return pdf[index]
    return page


def _reveal_missing_glyphs(page: Any) -> bool:
    """Give a stroke to a page's zero-width text objects so that PDFium extracts them. Return whether there were any.

    Such text is common in Chinese and Japanese, when neither the file nor the machine has the font.
    """
    found, bounds = False, [ctypes.c_float() for _ in range(4)]
    for index in range(pdfium.FPDFPage_CountObjects(page)):
        drawn = pdfium.FPDFPage_GetObject(page.raw, index)
        is_text = pdfium.FPDFPageObj_GetType(drawn) == pdfium.FPDF_PAGEOBJ_TEXT
        if is_text and pdfium.FPDFPageObj_GetBounds(drawn, *bounds) and bounds[2].value - bounds[0].value < _NO_WIDTH:
            pdfium.FPDFTextObj_SetTextRenderMode(drawn, pdfium.FPDF_TEXTRENDERMODE_STROKE)
            pdfium.FPDFPageObj_SetStrokeWidth(drawn, 1)
            pdfium.FPDFPageObj_Transform(drawn, 1, 0, 0, 1, 0, 0)  # This makes PDFium measure it again.
            found = True
    return found


def _codes(text: Any, count: int) -> Array:
    """Return an array with exactly one UTF-16 code for each of the `count` characters of a PDFium text page."""
    codes = np.zeros(2 * count + 1, np.uint16)
    written = pdfium.FPDFText_GetText(text, 0, count, codes.ctypes.data_as(ctypes.POINTER(ctypes.c_ushort)))
    if written == count + 1:
        return codes[:count]
    # PDFium has left some control characters out, so that the rest no longer match their boxes.
    wide = np.fromiter(map(pdfium.FPDFText_GetUnicode, repeat(text.raw), range(count)), np.uint32, count)
    for at in np.flatnonzero(wide == 2).tolist():
        if pdfium.FPDFText_IsHyphen(text.raw, at):
            wide[at] = 0xFFFE
    return np.where(wide > 0xFFFF, 0xFFFD, wide).astype(np.uint16)


def _boxes(text: Any, count: int) -> Array:
    """Return the characters' boxes as four rows: left, top, right and bottom.

    A box has the character's advance width and its font's height.
    """
    boxes, handle = np.zeros((4, count), np.float32), ctypes.byref(text.raw.contents)
    for start in range(0, count, len(_BOXES)):
        size = len(list(map(_get_box, repeat(handle), range(start, count), _BOX_POINTERS)))
        boxes[:, start : start + size] = np.frombuffer(_BOXES, np.float32).reshape(-1, 4)[:size].T
    return boxes


def _to_page_coordinates(boxes: Array, frame: tuple[float, ...], turns: int) -> Array:
    """Convert boxes from PDF coordinates to distances from the top left of the page after `turns` quarter turns.

    The turns are clockwise. `frame` is the page's bounding box.
    """
    width, height = frame[2] - frame[0], frame[3] - frame[1]
    left, top, right, bottom = boxes[0] - frame[0], frame[3] - boxes[1], boxes[2] - frame[0], frame[3] - boxes[3]
    for _ in range(turns):
        left, top, right, bottom, width, height = height - bottom, left, height - top, right, height, width
    return np.stack([left, top, right, bottom])


def _mark_sections(lines: list[Line], headings: list[_Heading], page_top: float, height: float) -> None:
    """Set `section`, in place, on the line where each outline heading begins.

    That is the nearest line that matches the heading's title, or else the first at the height that the heading points
    to.
    """
    spelt = [_NOT_LETTERS.sub("", line.text.casefold()) for line in lines]
    for title, y in headings:
        wanted, top = _NOT_LETTERS.sub("", title.casefold()), 0 if y is None else (page_top - y) / height
        matches = [
            at
            for at, own in enumerate(spelt)
            if (own.endswith(wanted) and len(own) <= len(wanted) + _LONGEST_HEADING_NUMBER)
            or (2 * len(own) > len(wanted) and own in wanted)
        ]
        if found := matches or [at for at, line in enumerate(lines) if line.bottom >= top]:
            at = min((abs(lines[at].top - top), at) for at in found)[1]
            lines[at] = lines[at]._replace(section=title)
