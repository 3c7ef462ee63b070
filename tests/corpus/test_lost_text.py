"""`prepare` names the files that give little of their text, and does not train on text that is not language."""

import pytest
from made_documents import document_in, docx, pdf, run

import lexigraft
from lexigraft import LexigraftError
from lexigraft.corpus.readers.gibberish import is_symbol_soup, is_unprintable

PROSE = "The cat sat down here and the dog ran off to fetch a stick from the garden of the house. " * 2


def in_unmapped_font(code_of):
    return pdf([f"/B 5 Tf <{bytes(map(code_of, PROSE)).hex()}> Tj"])


GIBBERISH = {
    "glyph numbers.pdf": in_unmapped_font(lambda letter: ord(letter) - 29),
    "order of first use.pdf": in_unmapped_font(lambda letter: 1 + list(dict.fromkeys(PROSE)).index(letter)),
    "wrong map.pdf": pdf([["".join(chr(33 + list(dict.fromkeys(PROSE)).index(letter)) for letter in PROSE[:88])]]),
    "private codes.docx": docx(f"<w:p>{run(''.join(chr(0xF000 + ord(letter)) for letter in PROSE))}</w:p>"),
}


@pytest.mark.parametrize("name", GIBBERISH)
def test_gibberish_is_named_and_not_trained_on(write, tmp_path, warned, name):
    write(f"papers/{name}", GIBBERISH[name])
    write("papers/good.txt", "rye bread")
    assert list(lexigraft.prepare(tmp_path / "papers", tmp_path / "out", min_count=1)) == [["rye", "bread"]]
    assert "not language" in warned[0]
    assert name in warned[0]


@pytest.mark.parametrize("name", GIBBERISH)
def test_gibberish_alone_is_refused(write, name):
    with pytest.raises(LexigraftError, match="not language"):
        document_in(write(name, GIBBERISH[name]))


def test_an_unmapped_font_whose_codes_are_letters_is_read(write):
    assert document_in(write("a.pdf", in_unmapped_font(ord))).passages == [PROSE.strip()]


def test_a_page_of_gibberish_costs_only_that_page(write, warned):
    codes = bytes(ord(letter) - 29 for letter in PROSE).hex()
    assert document_in(write("a.pdf", pdf([["Rye bread."], f"/B 5 Tf <{codes}> Tj"]))).passages == ["Rye bread."]
    assert "page 2 of 2: text that is not language" in warned[0]


@pytest.mark.parametrize(
    "text",
    [
        "我们今天下午一起去了学校的图书馆里看书。",
        "วันนี้อากาศดีมากเราไปเดินเล่นกัน",
        "ᏣᎳᎩ ᎦᏬᏂᎯᏍᏗ ᎣᏏᏲ",
        "!Xóõ ǂ'Amkoe k'a:t'e' ts'i'-'a",
        "12.5% (3.1) -0.25 $1,200.00 3/4 [1.2, 3.4] - -",
        "Rye . . . . . . . . . 12 Oats ............ 14",
        "w1 w2 xqzt bcdfg",
        "if (a[i] != b[j]) { n += f(&x, *y); }",
    ],
)
def test_no_language_or_table_is_taken_for_gibberish(text):
    assert not is_unprintable(f"{text} " * 20)
    assert not is_symbol_soup(f"{text} " * 20)


def test_plain_text_is_never_judged(write):
    text = "\ue001\ue002\ue003 " * 50 + "\ue004"
    assert list(document_in(write("a.txt", text)).passages) == [text]


def test_a_page_that_gives_little_of_its_text_is_named(write, warned):
    document_in(write("a.html", f"<p>Rye bread.</p><div hidden>{PROSE * 20}</div>"))
    assert "a.html: only 0% of its text was kept" in warned[0]


def test_scripts_are_not_text_that_a_page_has_lost(write, warned):
    document_in(write("a.html", f"<p>Rye bread.</p><script>{PROSE * 20}</script>"))
    assert not warned


def test_documents_with_no_text_are_named_and_pictures_are_counted(write, tmp_path, warned):
    for name, content in {"scan.pdf": pdf([[]]), "blank.docx": docx(""), "logo.png": b"\0", "a.txt": "a b"}.items():
        write(f"papers/{name}", content)
    lexigraft.prepare(tmp_path / "papers", tmp_path / "out", min_count=1)
    assert [name in warned[0] for name in ("scan.pdf", "blank.docx", "logo.png")] == [True, True, False]


def test_a_glossary_among_the_texts_is_skipped_but_a_table_of_texts_is_not(tmp_path, warned):
    (tmp_path / "a.txt").write_text("The lake is not far from the town.\n" * 10)
    (tmp_path / "terms.csv").write_text("Term,Synonyms\nlake,pond\n")
    assert lexigraft.prepare(tmp_path).documents.ids == ["a.txt"]
    assert "glossaries: 1" in warned[0]
    (tmp_path / "posts.csv").write_text("name,body\nAnn,We went to the lake.\n")
    with pytest.raises(lexigraft.LexigraftError, match="posts.csv: no header has a column 'text'"):
        lexigraft.prepare(tmp_path)


def test_a_report_goes_on_after_the_headers_that_it_cites(write):
    cited = "  From: Ann <ann@example.org>\n  Date: 3 May 2021 10:00\n  To: bo@example.org\n  Subject: Lunch\n"
    report = write("r.eml", f"From: a@example.org\nSubject: Failure\n\nYou sent this.\n\n{cited}\nThe disk is full.\n")
    assert lexigraft.prepare(report, min_count=1).documents[0].text == "You sent this.\nThe disk is full."


def test_subviewer_gives_its_words_and_times(write):
    talk = write("t.sbv", "0:00:01.000,0:00:02.000\nGood morning.\n\n0:01:00.500,0:01:02.000\nWe begin now.\n")
    passages = lexigraft.prepare(talk, min_count=1).documents.passages()
    assert [(each.text, each.place.time) for each in passages] == [("Good morning.", 1), ("We begin now.", 60.5)]
