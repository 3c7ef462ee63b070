"""Word's files and RTF give the text that a reader sees, with its sections."""

import random
from itertools import pairwise

import pytest
from made_documents import document_in, docx, run

from lexigraft import LexigraftError


def paragraph(content, properties=""):
    return f"<w:p><w:pPr>{properties}</w:pPr>{content}</w:p>"


def styled(style, text):
    return paragraph(run(text), f'<w:pStyle w:val="{style}"/>')


def mark(name, attributes=""):
    return f"<w:r><w:{name} {attributes}/></w:r>"


def field(instruction, result):
    begin, separate, end = (mark("fldChar", f'w:fldCharType="{kind}"') for kind in ("begin", "separate", "end"))
    return f"{begin}<w:r><w:instrText>IF </w:instrText></w:r>{instruction}{separate}{result}{end}"


def raised(text):
    return f'<w:r><w:rPr><w:vertAlign w:val="superscript"/></w:rPr><w:t>{text}</w:t></w:r>'


def table(content):
    return f"<w:tbl><w:tr><w:tc>{content}</w:tc></w:tr></w:tbl>"


RYE, BREAD = run("rye"), run("bread")
BOX = f"<w:txbxContent>{paragraph(run('oats'))}</w:txbxContent>"


@pytest.fixture
def read(write):
    return lambda body, **parts: document_in(write("a.docx", docx(body, **parts)))


@pytest.fixture
def read_rtf(write):
    return lambda body: document_in(write("a.rtf", ("{\\rtf1\\ansi " + body + "}").encode("latin-1")))


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        *((RYE + mark("br", f'w:type="{kind}"') + BREAD, "rye bread") for kind in ("page", "column", "textWrapping")),
        *((RYE + mark(name) + BREAD, "rye bread") for name in ("tab", "ptab", "cr")),
        *((RYE + mark(name) + BREAD, "ryebread") for name in ("softHyphen", "lastRenderedPageBreak")),
        (RYE + mark("noBreakHyphen") + BREAD, "rye-bread"),
        (f"<w:r><w:ruby><w:rt>{run('とう')}</w:rt><w:rubyBase>{run('東')}</w:rubyBase></w:ruby></w:r>", "東"),
        (field(field("", run("hidden")), RYE), "rye"),
        (f'<w:fldSimple w:instr="TITLE">{RYE}</w:fldSimple>', "rye"),
        (f"<w:moveFrom>{BREAD}</w:moveFrom><w:del>{BREAD}</w:del><w:moveTo>{RYE}</w:moveTo>", "rye"),
        (f"<w:sdt><w:sdtPr/><w:sdtContent><w:smartTag>{RYE}</w:smartTag></w:sdtContent></w:sdt>", "rye"),
        (f"<mc:AlternateContent><mc:Choice/><mc:Fallback>{RYE}</mc:Fallback></mc:AlternateContent>", "rye"),
        (BREAD + raised("12") + run(" on the 1") + raised("st"), "bread 12 on the 1st"),
    ],
)
@pytest.mark.parametrize("strict", [False, True])
def test_a_paragraph_gives_what_is_shown(read, content, expected, strict):
    assert read(paragraph(content), strict=strict).passages == [expected]


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        (table(paragraph(RYE) + table(paragraph(BREAD))), ["rye", "bread"]),
        (paragraph(RYE, "<w:rPr><w:del/></w:rPr>") + paragraph(BREAD), ["ryebread"]),
        (paragraph(run("R"), '<w:framePr w:dropCap="drop"/>') + paragraph(run("ye")), ["Rye"]),
        (paragraph(RYE, "<w:rPr><w:del/></w:rPr>"), ["rye"]),
        (
            paragraph(
                f"{RYE}<w:r><mc:AlternateContent><mc:Choice>{BOX}</mc:Choice><mc:Fallback>{BOX}</mc:Fallback>"
                f"</mc:AlternateContent></w:r>{BREAD}"
            ),
            ["oats", "ryebread"],
        ),
    ],
)
def test_each_paragraph_comes_once(read, body, expected):
    assert read(body).passages == expected


def test_the_main_part_may_have_any_name(read):
    assert read(paragraph(RYE), main="word/Document2.xml").passages == ["rye"]


def test_headings_are_sections_whatever_their_styles_are_called(read):
    styles = (
        '<w:style w:styleId="berschrift1"><w:name w:val="heading 1"/></w:style>'
        '<w:style w:styleId="Own"><w:name w:val="Own"/><w:basedOn w:val="berschrift1"/></w:style>'
        '<w:style w:styleId="Loop"><w:basedOn w:val="Loop"/></w:style>'
    )
    body = paragraph(RYE) + styled("berschrift1", "A") + styled("Loop", "oats") + styled("Own", "B") + paragraph(BREAD)
    assert [each.place.section for each in read(body, styles=styles).passages] == [None, "A", "A", "B", "B"]


def test_a_note_has_the_section_of_its_mark(read):
    body = styled("Heading1", "A") + paragraph(RYE + mark("endnoteReference", 'w:id="2"')) + styled("Heading1", "B")
    notes = (
        f'<w:endnote w:id="1" w:type="continuationNotice">{paragraph(run("continued"))}</w:endnote>'
        f'<w:endnote w:id="2">{paragraph(BREAD)}</w:endnote>'
    )
    assert [(each, each.place.section) for each in read(body, endnotes=notes).passages[3:]] == [("bread", "A")]


def test_lines_in_a_code_style_are_one_block_of_code(read):
    passages = read(styled("SourceCode", "a = 1") + styled("SourceCode", "b = 2") + styled("PostCode", "N1")).passages
    assert [(each, each.is_code) for each in passages] == [("a = 1 b = 2", True), ("N1", False)]


@pytest.mark.parametrize(("stated", "expected"), [("On Rye", "On Rye"), (None, "On Bread")])
def test_the_title_is_the_stated_one_or_else_the_shown_one(read, stated, expected):
    assert read(styled("Title", "On Bread"), title=stated).columns == {"title": expected}


def test_an_embedded_page_is_read(read):
    found = read(paragraph(RYE) + '<w:altChunk r:id="aFChunk"/>', aFChunk=("chunk.html", "<p>bread</p>"))
    assert found.passages == ["rye", "bread"]


def test_damaged_notes_cost_only_the_notes(read, warned):
    assert read(paragraph(RYE), footnotes="<w:footnote>").passages == ["rye"]
    assert "a.docx: word/footnotes.xml: malformed XML" in warned[0]


@pytest.mark.parametrize("body", ["<w:p>", "<w:p>" * 5000 + "</w:p>" * 5000], ids=["unclosed", "deep"])
def test_a_damaged_body_is_refused(read, body):
    with pytest.raises(LexigraftError, match="a.docx"):
        read(body)


@pytest.mark.parametrize("seed", range(5))
def test_text_is_the_same_however_it_is_cut_into_runs(read, read_rtf, seed):
    choose, text = random.Random(seed), "The baker's well-known café opens at 6, or so"
    cuts = [0, *sorted(choose.sample(range(len(text)), 12)), len(text)]
    pieces = [text[start:stop] for start, stop in pairwise(cuts)]
    wrappers = choose.choices(["ins", "hyperlink", "smartTag", "customXml", "dir"], k=len(pieces))
    assert read(paragraph("".join(f"<w:{a}>{run(b)}</w:{a}>" for a, b in zip(wrappers, pieces)))).passages == [text]
    assert read_rtf("".join(f"{{\\b {piece}}}" for piece in pieces)).passages == [text]


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        (r"rye\page bread\tab oats\line salt", ["rye bread oats salt"]),
        (r"a | b\cell c\cell\row", ["a | b", "c"]),
        (r'{\field{\*\fldinst{HYPERLINK "https://example.org"}}{\fldrslt{rye}}}', ["rye"]),
        (r"{\field{\*\fldinst EQ \\* jc2 \\o\\ad(\\s\\up 9(\u12392?),\u26481?)}{\fldrslt}}", ["東"]),
        (r"rye{\footnote\pard A note.} bread", ["rye bread", "A note."]),
        (r"{\shp{\*\shpinst{\sp{\sn a}{\sv 1}}{\shptxt oats\par}}{\shprslt oats\par}}rye", ["oats", "rye"]),
        (r"rye {\deleted old }bread{\header A head\par}", ["rye bread"]),
        (r"{\fonttbl{\f1\fcharset204 A;}{\f2\fcharset128 B;}}{\f1\'e4\'e0} {\f2\'83e}", ["да テ"]),
        ("\\ansicpg1251 \xe4\xe0", ["да"]),
        (r"\u-10179?\u-8704? {\uc2\u233\'65\'65t}", ["😀 ét"]),
        (r"{\upr{plain}{\*\ud{\u233?}}}", ["é"]),
        (r"{\pict\bin2 }}}rye {\b\*\cs7 bread}", ["rye bread"]),
        (r"bread{\super 12} \{a\\b\}", [r"bread 12 {a\b}"]),
    ],
)
def test_rtf_gives_what_is_shown(read_rtf, body, expected):
    assert read_rtf(body).passages == expected


def test_rtf_keeps_its_title_sections_and_code(read_rtf):
    head = r"{\stylesheet{Normal;}{\s1 heading 1;}{\s2 Source Code;}}{\info{\title On Rye}{\author Ann}}"
    found = read_rtf(head + r"\s1 Flour\par\pard rye\par\s2 a = 1\par")
    assert found.columns == {"title": "On Rye"}
    assert [(each.place.section, each.is_code) for each in found.passages] == [("Flour", False)] * 2 + [("Flour", True)]


@pytest.mark.parametrize(
    ("body", "said"), [("{rye", "its end is missing"), (r"rye} bread\par", "too soon"), (r"rye\'81", "1 character")]
)
def test_damaged_rtf_is_named(read_rtf, warned, body, said):
    assert read_rtf(body).passages[0].startswith("rye")
    assert said in warned[0]
