"""PDF and Word files, written by hand from their specifications, so that no reader checks its own library."""

import io
import zipfile
from xml.sax.saxutils import escape

from lexigraft.corpus.readers.inputs import Inputs
from lexigraft.corpus.settings import CorpusSettings


def shown(text):
    """Draw text in the current font, which is /F (Helvetica), /C (Courier) or /U (a map to any `letters`)."""
    return f"<{text.encode('cp1252').hex()}> Tj "


def pdf(pages, *, outline=(), title="", letters="", extra_page_keys=""):
    """Each page is a list of lines, or a string of drawing commands. An empty one has no text layer.

    `outline` has pairs of a title and a page's index. In the font /U, the codes from 33 on stand for `letters`.
    The font /B draws boxes, and has no map to Unicode. The font /J is Japanese, takes UTF-16 and is not embedded.
    The font /V is the same, but runs down the page.
    """

    def stream(content):
        return f"<< /Length {len(content)} >>\nstream\n{content}\nendstream"

    first_page, first_entry = 8, 8 + 2 * len(pages)
    kids = " ".join(f"{first_page + 2 * number} 0 R" for number in range(len(pages)))
    mapped = "".join(f"<{33 + at:02x}> <{each.encode('utf-16-be').hex()}>\n" for at, each in enumerate(letters))
    font = "<< /Type /Font /Subtype /Type1 /BaseFont /{} /Encoding /WinAnsiEncoding {} >>"
    boxes = (
        "<< /Type /Font /Subtype /Type3 /FontBBox [0 0 500 700] /FontMatrix [.001 0 0 .001 0 0] /FirstChar 0 "
        f"/LastChar 255 /Widths [{'500 ' * 256}] /Encoding << /Differences [0{'/xx' * 256}] >> "
        "/CharProcs << /xx 7 0 R >> >>"
    )
    japanese = (
        "<< /Type /Font /Subtype /Type0 /BaseFont /Absent /Encoding /UniJIS-UCS2-H /DescendantFonts [<< /Type /Font "
        "/Subtype /CIDFontType0 /BaseFont /Absent /FontDescriptor << /FontName /Absent /Flags 6 >> "
        "/CIDSystemInfo << /Registry (Adobe) /Ordering (Japan1) /Supplement 2 >> >>] >>"
    )
    objects = [
        "<< /Type /Catalog /Pages 2 0 R /Outlines 4 0 R >>",
        f"<< /Type /Pages /Kids [{kids}] /Count {len(pages)} >>",
        f"<< /Font << /F {font.format('Helvetica', '')} /C {font.format('Courier', '')} "
        f"/U {font.format('Courier', '/ToUnicode 6 0 R')} /B {boxes} /J {japanese} "
        f"/V {japanese.replace('UCS2-H', 'UCS2-V')} >> >>",
        f"<< /First {first_entry} 0 R >>" if outline else "<< >>",
        f"<< /Title ({title}) >>",
        stream(
            "begincmap 1 begincodespacerange <00> <ff> endcodespacerange\n"
            f"{len(letters)} beginbfchar\n{mapped}endbfchar endcmap"
        ),
        stream("500 0 0 0 400 700 d1 0 0 400 700 re f"),
    ]
    for lines in pages:
        commands = lines if isinstance(lines, str) else "".join(f"{shown(line)}T* " for line in lines)
        keys = f"/Parent 2 0 R /MediaBox [0 0 595 842] /Resources 3 0 R /Contents {len(objects) + 2} 0 R"
        objects += [f"<< /Type /Page {keys} {extra_page_keys} >>", stream(f"BT /F 10 Tf 14 TL 50 780 Td {commands} ET")]
    for number, (heading, page) in enumerate(outline, 1):
        following = f"/Next {first_entry + number} 0 R" if number < len(outline) else ""
        objects.append(f"<< /Title ({heading}) /Dest [{first_page + 2 * page} 0 R /Fit] {following} >>")
    data, offsets = b"%PDF-1.4\n", []
    for number, body in enumerate(objects, 1):
        offsets.append(len(data))
        data += b"%d 0 obj\n%s\nendobj\n" % (number, body.encode("latin-1"))
    table = b"xref\n0 %d\n0000000000 65535 f \n" % (len(objects) + 1) + b"".join(
        b"%010d 00000 n \n" % at for at in offsets
    )
    return (
        data
        + table
        + b"trailer\n<< /Size %d /Root 1 0 R /Info 5 0 R >>\nstartxref\n%d\n%%%%EOF\n" % (len(objects) + 1, len(data))
    )


def run(text):
    return f'<w:r><w:t xml:space="preserve">{escape(text)}</w:t></w:r>'


def docx(body, *, strict=False, main="word/document.xml", title=None, **parts):
    """`body` is WordprocessingML, such as `<w:p>` and its runs. So is each of the `parts`, such as `footnotes`.

    A part that is given as a pair of a file's name and its content is stored as it is.
    """
    schemas = "http://schemas.openxmlformats.org"
    word = "http://purl.oclc.org/ooxml/wordprocessingml/main" if strict else f"{schemas}/wordprocessingml/2006/main"
    office = "http://purl.oclc.org/ooxml/officeDocument" if strict else f"{schemas}/officeDocument/2006"
    spaces = f'xmlns:w="{word}" xmlns:r="{office}/relationships" xmlns:mc="{schemas}/markup-compatibility/2006"'

    def relationships(targets):
        listed = "".join(
            f'<Relationship Id="{kind}" Type="{office}/relationships/{kind}" Target="{target}"/>'
            for kind, target in targets.items()
        )
        return f'<Relationships xmlns="{schemas}/package/2006/relationships">{listed}</Relationships>'

    files = {
        kind: part if isinstance(part, tuple) else (f"{kind}.xml", f"<w:{kind} {spaces}>{part}</w:{kind}>")
        for kind, part in parts.items()
    }
    main_type = "application/vnd.openxmlformats-officedocument.wordprocessingml.document.main+xml"
    members = {
        "[Content_Types].xml": f'<Types xmlns="{schemas}/package/2006/content-types">'
        f'<Override PartName="/{main}" ContentType="{main_type}"/></Types>',
        "_rels/.rels": relationships({"officeDocument": main} | ({"core-properties": "/core.xml"} if title else {})),
        main: f"<w:document {spaces}><w:body>{body}</w:body></w:document>",
        f"word/_rels/{main.rpartition('/')[2]}.rels": relationships({kind: name for kind, (name, _) in files.items()}),
        **{f"word/{name}": content for name, content in files.values()},
    }
    if title:
        members["core.xml"] = f'<p xmlns:dc="http://purl.org/dc/elements/1.1/"><dc:title>{title}</dc:title></p>'
    stream = io.BytesIO()
    with zipfile.ZipFile(stream, "w") as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return stream.getvalue()


def document_in(path):
    """Read a file that is one document."""
    (document,) = Inputs(path, CorpusSettings()).documents()
    return document
