import bz2
import gzip
import io
import lzma
import tarfile
import unicodedata
import zipfile

import pytest

import lexigraft
from lexigraft import LexigraftError
from lexigraft.evaluation.documents import read_documents
from lexigraft.io import limits
from lexigraft.io.lines import read_lines
from lexigraft.io.sources import single_source, sources
from lexigraft.io.word_pairs import read_word_pairs
from lexigraft.runs.recipe import load_recipe


def zipped(data, name="inner.txt"):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr(name, data)
        archive.writestr("__MACOSX/._inner.txt", b"\0\5")
    return buffer.getvalue()


FORMS = {
    "plain": str.encode,
    "utf-8 mark": lambda text: text.encode("utf-8-sig"),
    "utf-16": lambda text: text.encode("utf-16"),
    "utf-16 big-endian": lambda text: ("\ufeff" + text).encode("utf-16-be"),
    "crlf": lambda text: text.replace("\n", "\r\n").encode(),
    "cr": lambda text: text.replace("\n", "\r").encode(),
    "no final newline": lambda text: text.rstrip().encode(),
    "blank lines": lambda text: ("\n" + text.replace("\n", "\n\n")).encode(),
    "decomposed": lambda text: unicodedata.normalize("NFD", text).encode(),
    "gzip": lambda text: gzip.compress(text.encode()),
    "bzip2": lambda text: bz2.compress(text.encode()),
    "bzip2 in two streams": lambda text: bz2.compress(text.encode()[:5]) + bz2.compress(text.encode()[5:]),
    "bzip2 in a zip": lambda text: zipped(bz2.compress(text.encode())),
    "xz": lambda text: lzma.compress(text.encode()),
    "zip": lambda text: zipped(text.encode()),
}


def read_corpus(path, **options):
    return list(lexigraft.prepare(path, path.parent / "out", tokenizer="whitespace", min_count=1, **options))


READERS = {
    "vectors": (
        "2 2\ncafé 1 2\nthé 3 4\n",
        lambda path, **o: lexigraft.load_vectors(path, **o)["thé"].tolist(),
        [3, 4],
    ),
    "corpus": ("un café\ndu thé\n", read_corpus, [["un", "café"], ["du", "thé"]]),
    "lexicon": (
        "café moka\nthé café\n",
        lambda path, **o: lexigraft.load_lexicon(path, **o).synonyms("café"),
        ["moka", "thé"],
    ),
    "benchmark": (
        "café\tthé\t7\nun\tdu\t1\n",
        lambda path, **o: read_word_pairs(path, **o).pairs,
        [("café", "thé"), ("un", "du")],
    ),
    "documents": (
        "a café\na café café\nb thé\nb thé thé\n",
        lambda path, **o: read_documents(path, **o).words,
        ["café", "thé"],
    ),
}


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("reader", READERS)
def test_every_reader_takes_every_form(write, reader, form):
    text, read, expected = READERS[reader]
    assert read(write("my [été] data/file (1).dat", FORMS[form](text))) == expected


@pytest.mark.parametrize("form", FORMS)
def test_a_recipe_takes_every_form(write, form):
    assert load_recipe(write("r.yaml", FORMS[form]("extends: default\nwandb:\n  name: café\n"))).wandb.name == "café"


@pytest.mark.parametrize("reader", READERS)
def test_windows_1252_is_named_and_then_read(write, reader):
    text, read, expected = READERS[reader]
    path = write("file.dat", text.encode("cp1252"))
    with pytest.raises(LexigraftError, match=r"file.dat, line \d.*--encoding cp1252"):
        read(path)
    assert read(path, encoding="cp1252") == expected


def lines_of(path):
    with single_source(path) as source:
        return [text for _, text in read_lines(source)]


@pytest.mark.parametrize("form", ["gzip", "bzip2", "xz", "zip"])
def test_a_cut_archive_is_an_error(write, form):
    data = FORMS[form]("".join(f"line {n}\n" for n in range(50_000)))
    with pytest.raises(LexigraftError, match="damaged or cut short"):
        lines_of(write("cut", data[: len(data) // 2]))


def test_a_changed_byte_in_bzip2_is_an_error(write):
    data = bytearray(FORMS["bzip2"]("".join(f"line {n}\n" for n in range(5000))))
    data[len(data) // 2] ^= 1
    with pytest.raises(LexigraftError, match="damaged or cut short"):
        lines_of(write("changed", bytes(data)))


def test_progress_through_bzip2_follows_the_file(write):
    path = write("long", bz2.compress("".join(f"line {n}\n" for n in range(500_000)).encode(), 1))
    with single_source(path) as source:
        at_first = source.consumed()
        source.stream.read()
        assert 0 < at_first < source.consumed() == path.stat().st_size


def test_expansion_and_nesting_are_limited(write, monkeypatch):
    monkeypatch.setattr(limits, "FREE_EXPANSION", 100_000)
    with pytest.raises(LexigraftError, match="expands to over"):
        lines_of(write("large.bz2", bz2.compress(b"a\n" * 2_000_000)))
    data = b"text"
    for _ in range(limits.MAX_CONTAINER_DEPTH + 1):
        data = gzip.compress(data)
    with pytest.raises(LexigraftError, match="layers"):
        lines_of(write("nested.gz", data))


def test_an_archive_is_read_in_place(tmp_path):
    path = tmp_path / "inner" / "texts.tar"
    path.parent.mkdir()
    with tarfile.open(path, "w") as archive:
        member = tarfile.TarInfo("../outside.txt")
        member.size = 4
        archive.addfile(member, io.BytesIO(b"text"))
    assert [source.stream.read() for source in sources(path)] == [b"text"]
    assert [file for file in tmp_path.rglob("*") if file.is_file()] == [path]
