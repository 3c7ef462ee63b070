"""A folder as it is: each kind of file gives its prose, or is skipped, or is named."""

import json
import os
import random
import textwrap

import pyarrow
import pytest
from made_documents import docx, pdf, run

import lexigraft
from lexigraft import LexigraftError
from lexigraft.evaluation.labelled_texts import labelled_texts

FIRST, SECOND = "The café opens at dawn.", "It shuts when the bread is gone."
EXPECTED = ["the café opens at dawn", "it shuts when the bread is gone"]
PNG = b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR"
MAIL = "From: ann@example.org\nSubject: Hours\nMIME-Version: 1.0\nContent-Type: text/{}; charset=utf-8\n\n{}"
QUOTE = "\nOn Monday, Ben <ben@example.org> wrote:\n> When does it open?\n> Tell me.\n"

FILES = {
    "a.pdf": pdf([[FIRST, SECOND]]),
    "a.docx": docx(
        f"<w:p>{run('The ca')}<w:ins>{run('fé opens')}</w:ins><w:del>{run(' late')}</w:del>{run(' at dawn.')}</w:p>"
        f"<w:tbl><w:tr><w:tc><w:p>{run(SECOND)}</w:p></w:tc></w:tr></w:tbl>"
    ),
    "page.html": "<!DOCTYPE html><html><head><title>Our hours</title><style>p {}</style></head><body>"
    "<nav>Home page</nav><script>var x = 1</script><h1>The <b>caf</b>&eacute; opens at dawn</h1>"
    f"<p>{SECOND}</p><ul>{'<li><a href=x>Go on</a>' * 3}</ul><footer>All rights</footer>",
    "latin.html": f'<meta charset="iso-8859-1"><p>{FIRST}<p>{SECOND}'.encode("cp1252"),
    "piece.htm": f'<div class="x">{FIRST}</div>'
    '<div>It shuts when <a href="https://example.org/a">the bread</a> is gone</div>',
    "a.md": "---\ntitle: Our hours\n---\n# The *café* opens at dawn\n\n```\nsome code\n```\n"
    "It shuts when [the bread](https://example.org/a)\nis gone. <https://example.org>\n",
    "a.srt": "1\n00:00:01,000 --> 00:00:02,000\n<i>The café</i>\nopens\n\n2\n00:00:02,000 --> 00:00:04,000\n"
    f"at dawn. {SECOND}\n",
    "a.vtt": f"WEBVTT\n\n00:01.000 --> 00:02.000\n{FIRST}\n\n00:09.000 --> 00:12.000\n{SECOND}\n",
    "a.rtf": r"{\rtf1\ansi\ansicpg1252{\fonttbl{\f0 Times New Roman;}}\f0 The caf\'e9 opens at dawn.\par "
    + SECOND
    + "}",
    "a.eml": MAIL.format("plain", f"{FIRST} It shuts\nwhen the bread is gone.\n{QUOTE}\n-- \nAnn of the bakery\n"),
    "html.eml": MAIL.format("html", f"<p>{FIRST}<p>{SECOND}<blockquote>When does it open?</blockquote>"),
    "a.mbox": "".join(f"From ann Mon Jan  3 2022\n{MAIL.format('plain', text)}\n{QUOTE}\n" for text in (FIRST, SECOND)),
    "records.json": json.dumps([{"id": 1, "text": FIRST}, {"id": 2, "text": SECOND}], indent=1),
    "compact.json": json.dumps([{"text": FIRST}, {"text": SECOND}]),
    "lines.json": json.dumps({"text": FIRST}) + "\n" + json.dumps({"text": SECOND}),
    "a.txt.zst": pyarrow.compress(f"{FIRST}\n{SECOND}\n".encode(), "zstd", asbytes=True),
}


@pytest.fixture
def read(tmp_path):
    def read(given, **options):
        corpus = lexigraft.prepare(given, tmp_path / "out", overwrite=True, min_count=1, **options)
        return [" ".join(words) for words in corpus]

    return read


@pytest.mark.parametrize("name", FILES)
def test_each_kind_gives_its_prose(write, read, name):
    assert read(write(name, FILES[name])) == EXPECTED


@pytest.mark.parametrize("name", [name for name in FILES if name not in ("a.md", "latin.html")])
def test_without_a_suffix_the_content_tells(write, read, name):
    assert read(write("file", FILES[name])) == EXPECTED


def test_a_folder_of_them_all_with_files_that_hold_no_text(write, read, tmp_path, warned):
    others = {"logo.png": PNG, "scan.pdf": pdf([[]]), "state.json": '{"open": true}', "blob.dat": b"\0\1\2"}
    for name, content in (FILES | others).items():
        write(f"papers/{name}", content)
    assert read(tmp_path / "papers") == EXPECTED * len(FILES)
    assert "Skipped 4 files with no text" in warned[0]
    assert "images: 1" in warned[0]


def test_a_text_may_begin_like_parquet(write, read):
    assert read(write("genes.txt", "PAR1 is a receptor\n")) == ["par1 is a receptor"]


WRAPPED = """The committee has gathered all of the relevant informa-
tion on this. Its main ﬁnding concerns only the right-
hand column of the table. No other part of the long re-
port was disputed by any of the members of the well-
known panel. They met again after that in the summer.
"""


@pytest.mark.parametrize("name", ["a.txt", "a.csv", "a.pdf"])
def test_split_words_and_ligatures_become_whole(write, read, name):
    content = {
        "a.txt": WRAPPED,
        "a.csv": f'id,text\n1,"{WRAPPED}"\n',
        "a.pdf": pdf([WRAPPED.replace("ﬁ", "fi").splitlines()]),
    }
    sentences = read(write(name, content[name]))
    assert len(sentences) == 4
    assert {"information", "finding", "right-hand", "report", "well-known"} <= set(" ".join(sentences).split())


@pytest.mark.parametrize("options", [{"tokenizer": "whitespace"}, {"format": "text"}])
def test_lines_stay_apart_where_the_user_says_so(read, options):
    assert any(sentence.endswith(("informa", "informa-")) for sentence in read(iter([WRAPPED]), **options))


def test_running_heads_and_page_numbers_are_no_sentences(write, read):
    words = " ".join(f"w{a}{b}" for a in "abcdefghijkl" for b in "abcdefghijklmnop")
    lines = textwrap.wrap(words, 70)
    pages = [
        [f"Annual Report of the Bakery {2 + at}", *lines[4 * at : 4 * at + 4], f"Page {2 + at} of 9"] for at in range(4)
    ]
    assert read(write("a.pdf", pdf(pages))) == [words]


def test_all_that_cannot_be_read_is_named_and_one_option_skips_it(write, read, tmp_path, warned):
    write("papers/good.txt", FIRST)
    bad = {"old.doc": b"\xd0\xcf\x11\xe0", "cut.pdf": FILES["a.pdf"][:60], "cut.docx": FILES["a.docx"][:200]}
    for name, content in (bad | {"late.txt": b"Fine at first.\nThen caf\xe9."}).items():
        write(f"papers/{name}", content)
    with pytest.raises(
        LexigraftError, match=r"(?s)4 inputs.*cut.docx.*cut.pdf.*late.txt.*old.doc.*as \.docx.*skip_unreadable"
    ):
        read(tmp_path / "papers")
    assert read(tmp_path / "papers", skip_unreadable=True) == EXPECTED[:1]
    assert "old.doc" in warned[0]


def test_a_subfolder_that_cannot_be_listed_is_named(write, read, tmp_path, monkeypatch):
    write("papers/good.txt", FIRST)
    write("papers/closed/a.txt", SECOND)
    scandir = os.scandir

    def refusing(path):  # Permissions would not stop the root user.
        if str(path).endswith("closed"):
            raise PermissionError(13, "Permission denied", os.fspath(path))
        return scandir(path)

    monkeypatch.setattr(os, "scandir", refusing)
    with pytest.raises(LexigraftError, match="closed: the folder cannot be listed"):
        read(tmp_path / "papers")
    assert read(tmp_path / "papers", skip_unreadable=True) == EXPECTED[:1]


def test_the_advice_on_one_files_encoding_garbles_no_other(write, read, tmp_path):
    for name, encoding in (("a", "utf-8"), ("b", "cp1252"), ("c", "utf-8")):
        write(f"papers/{name}.txt", FIRST.encode(encoding))
    with pytest.raises(LexigraftError) as raised:
        read(tmp_path / "papers")
    assert "--encoding" not in str(raised.value)
    advised = next(word for word in str(raised.value).split() if "::" in word)
    assert read([tmp_path / "papers", advised]) == EXPECTED[:1] * 3


def test_labelled_documents_are_never_taken_for_latin_1(write, tmp_path):
    write("docs/health/a.txt", "le cœur".encode("cp1252"))
    write("docs/law/b.txt", "la cour")
    with pytest.raises(LexigraftError, match=r"a\.txt.*docs::encoding=cp1252"):
        list(labelled_texts(tmp_path / "docs", None))
    assert next(labelled_texts(f"{tmp_path / 'docs'}::encoding=cp1252", None)).text == "le cœur"


def test_20_newsgroups_states_its_own_encoding(write, tmp_path):
    write("20news-bydate/a/1", "café".encode("latin-1"))
    write("20news-bydate/b/2", "tea")
    assert next(labelled_texts(tmp_path / "20news-bydate", None)).text == "café"


def test_vectors_take_an_encoding_after_their_path(write):
    assert lexigraft.load_vectors(f"{write('v.txt', 'café 1 2'.encode('cp1252'))}::encoding=cp1252").words == ["café"]


@pytest.mark.parametrize("name", ["t.txt", "t.tab", "folder/t.txt"])
def test_a_text_column_is_heeded_whatever_the_tables_name(write, read, tmp_path, name):
    write(name, f"author\tbody\nAnn Lee\t{FIRST}\nBen Roy\t{SECOND}\n")
    assert read(tmp_path / name.partition("/")[0], text_column="body") == EXPECTED


def test_a_text_column_that_no_file_has_is_refused(write, read, tmp_path):
    write("folder/t.txt", FIRST)
    with pytest.raises(LexigraftError, match="No table has"):
        read(tmp_path / "folder", text_column="body")


@pytest.mark.parametrize("name", ["a.pdf", "a.docx", "a.rtf", "a.eml", "a.srt", "records.json", "page.html"])
def test_damage_gives_text_or_a_message_that_names_the_file(write, read, name):
    choose, whole = random.Random(0), FILES[name] if isinstance(FILES[name], bytes) else FILES[name].encode()
    for _ in range(25):
        data = bytearray(whole[: choose.choice([len(whole), choose.randrange(len(whole))])])
        for _ in range(min(3, len(data))):
            data[choose.randrange(len(data))] = choose.randrange(128)
        try:
            assert read(write(name, bytes(data)))
        except LexigraftError as error:
            assert name in str(error)


def test_deep_html_is_refused(write, read):
    with pytest.raises(LexigraftError, match="nested over"):
        read(write("a.html", "<div>" * 100_000))
