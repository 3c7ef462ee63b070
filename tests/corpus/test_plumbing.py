"""Compression, lines, JSON and DataFrames arrive whole, or are refused for their true cause."""

import json
import random
import struct
import zipfile

import numpy as np
import pandas as pd
import pyarrow
import pytest

import lexigraft
from lexigraft import LexigraftError
from lexigraft.corpus.readers.inputs import Inputs
from lexigraft.corpus.settings import CorpusSettings
from lexigraft.io import json_lines, limits, lines
from lexigraft.io.file_options import distinct_tails
from lexigraft.io.sources import WORD, document_sources, single_source

FRAME = pyarrow.compress(b"rye and oats\n", "zstd", asbytes=True)


def texts(given, **options):
    return [text for document in Inputs(given, CorpusSettings(**options)).documents() for text in document.passages]


def items(path):
    with single_source(path) as source:
        return list(json_lines.json_items(source, None))


@pytest.mark.parametrize(
    "data",
    [
        b"\x28\xb5\x2f\xfd\x00" + bytes([(30 - 10) << 3, 13 << 3 | 1, 0, 0]) + b"rye and oats\n",
        b"\x50\x2a\x4d\x18" + struct.pack("<II", 4, len(FRAME)) + FRAME,
    ],
    ids=["a long window", "a skippable frame"],
)
def test_zstd_is_read_in_its_rarer_forms(write, data):
    assert texts(write("a.txt.zst", data)) == ["rye and oats"]


def test_zstd_that_is_cut_short_is_refused(write):
    with pytest.raises(LexigraftError, match="cut short"):
        texts(write("a.txt.zst", FRAME[:-3]))


def test_a_word_package_is_known_by_its_main_parts_type(tmp_path):
    with zipfile.ZipFile(path := tmp_path / "letter", "w") as package:
        package.writestr("[Content_Types].xml", '<a b="application/vnd.ms-word.document.macroEnabled.main+xml"/>')
        package.writestr("word/document2.xml", "")
    assert [source.package for source in document_sources(path, [path], print)] == [WORD]


@pytest.mark.parametrize("seed", range(20))
def test_lines_are_the_same_however_they_are_read_in(write, monkeypatch, seed):
    draw = random.Random(seed)
    monkeypatch.setattr(lines, "_CHARACTERS_AT_ONCE", draw.randint(1, 40))
    written = ["".join(draw.choices("aé ", k=draw.choice([0, 3, 50]))) for _ in range(30)]
    joined = {}
    with single_source(write("a.txt", "".join(line + draw.choice(["\n", "\r\n"]) for line in written))) as source:
        for number, piece in lines.read_lines(source, cut_at=draw.randint(5, 60)):
            joined[number] = joined.get(number, "") + piece
    assert joined == dict(enumerate(written, 1))


def test_a_flood_of_blank_lines_is_passed_over_and_counted(write):
    with single_source(write("a.txt", "rye" + "\n" * 3_000_000 + "oats")) as source:
        found = list(lines.read_lines(source))
    assert len(found) < 100_000
    assert found[-1] == (3_000_001, "oats")


@pytest.mark.parametrize("seed", range(20))
def test_an_array_is_streamed_as_python_would_load_it(write, monkeypatch, seed):
    draw = random.Random(seed)
    monkeypatch.setattr(json_lines, "_CHARACTERS_AT_ONCE", draw.randint(1, 40))
    values = [float("nan"), -float("inf"), 2**64, -1.5e-30, None, True, 'a "b" ], é\n😀', [1, {"c": []}]]
    records = [{"text": "rye and oats", "other": draw.choice(values)} for _ in range(20)]
    written = json.dumps(records, indent=draw.choice([None, 1]))
    assert json.dumps(items(write("a.json", written))) == json.dumps(records)


@pytest.mark.parametrize("written", ['[\n{"a": 1}\n{"a": 2}]', '[\n{"a": 1},\n{"a": ', '[\n"a",\n"b"', '[\n"a"\n] "b"'])
def test_bad_json_is_refused_with_its_line(write, written):
    with pytest.raises(LexigraftError, match="line 3: not valid JSON"):
        items(write("a.json", written))


@pytest.mark.parametrize("name", ["a.json", "a.jsonl"])
@pytest.mark.parametrize("depth", [limits.MAX_MARKUP_DEPTH, 100_000])
def test_json_obeys_the_limit_on_nesting(write, name, depth):
    record = '{"text": "rye", "x": ' + "[" * depth + "]" * depth + "}"
    with pytest.raises(LexigraftError, match="nested over"):
        texts(write(name, f"[{record}]" if name == "a.json" else record))


def test_many_brackets_are_no_deep_nesting(write):
    assert texts(write("a.jsonl", json.dumps({"text": "rye", "x": [["["]] * 500}))) == ["rye"]


def test_an_empty_table_does_not_stop_a_folder(write, tmp_path, warned):
    write("texts/a.csv", "")
    write("texts/b.txt", "rye")
    assert texts(tmp_path / "texts") == ["rye"]
    assert "empty files: 1" in warned[0]


def test_a_frame_that_lacks_the_named_column_is_refused():
    with pytest.raises(LexigraftError, match="no column 'body'"):
        texts(pd.DataFrame({"title": ["rye"]}), text_column="body")


def test_a_frame_is_encoded_by_its_rows_and_a_missing_text_as_zeros():
    vectors = lexigraft.Vectors(["rye", "oats"], np.eye(2))
    frame = pd.DataFrame({"year": [1, 2, 3], "Text": ["rye", None, "oats"]})
    np.testing.assert_array_equal(vectors.encode(frame), vectors.encode(["rye", "", "oats"]))
    np.testing.assert_array_equal(vectors.embed(frame[["Text"]]), [[1, 0], [0, 0], [0, 1]])


@pytest.mark.parametrize("given", [pd.DataFrame({"a": ["rye"], "b": ["oats"]}), [{"text": "rye"}], [7]])
def test_what_is_no_text_is_not_encoded(given):
    with pytest.raises(LexigraftError, match="text"):
        lexigraft.Vectors(["rye", "oats"], np.eye(2)).encode(given)


def test_paths_keep_as_many_folders_as_tell_them_apart():
    assert distinct_tails(["/a/x/f", "/b/x/f", "/b/y/f", "/b/g", "/b/g"]) == ["a/x/f", "b/x/f", "y/f", "g", "g"]


def test_a_zip_with_a_damaged_name_is_refused_as_damaged(tmp_path):
    with zipfile.ZipFile(path := tmp_path / "a.zip", "w") as archive:
        archive.writestr("blé.txt", "rye and oats")
    path.write_bytes(path.read_bytes().replace("é".encode(), b"\xff\xff"))
    with pytest.raises(LexigraftError, match="archive is damaged"):
        texts(path)
