import pickle
import struct
import tracemalloc

import numpy as np
import pytest
from peers import KeyedVectors
from synthetic import random_vectors

import lexigraft
from lexigraft import LexigraftError, load_vectors


def as_dict(vectors):
    return dict(zip(vectors.words, vectors.matrix.tolist()))


def binary(records, between=b"", header=None, code="f"):
    body = b"".join(key + b" " + struct.pack(f"<2{code}", *row) + between for key, row in records)
    return (header or b"%d 2\n" % len(records)) + body


AB = {"a": [1, 2], "b": [3, 4]}
RECORDS = [(b"a", (1, 2)), (b"b", (3, 4))]


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        ("a 1 2\nb 3 4\n", AB),
        ("2 2\na 1 2 \nb\t3\t4\t\n", AB),
        ("2 2\na 1e0 0.2E+1\nb  +3.  4\n", AB),
        ("1 2\nnew york 1 2\n", {"new york": [1, 2]}),
        ("3 1\na\u00a0b 1\nc\u0085 2\n\u2028d 3\n", {"a\u00a0b": [1], "c\u0085": [2], "\u2028d": [3]}),
        ("US 1 2\nus 3 4\n", {"US": [1, 2], "us": [3, 4]}),
        ("2 2\n10 1 2\nnan 3 4\n", {"10": [1, 2], "nan": [3, 4]}),
        (binary(RECORDS), AB),
        (binary(RECORDS, b"\n"), AB),
        (binary(RECORDS, code="e"), AB),
    ],
)
def test_forms_that_load(write, content, expected):
    assert list(as_dict(load_vectors(write("v", content))).items()) == list(expected.items())


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("2 1\na 1\n", "says 2 vectors, but the file holds 1"),
        ("1 1\na 1\nb 2\n", "says 1 vectors, but the file holds 2"),
        ("2 2\na 1 2\nb 3\n", "line 3: 'b' has 1 values, not 2"),
        ("a 1 2\nb nan 4\n", "'b' holds nan or inf"),
        ("a 1 2\nb 1e300 4\n", "'b' holds nan or inf"),
        (binary([(b"a", (1, float("inf")))]), "'a' holds nan or inf"),
        (binary(RECORDS)[:-3], "cut short inside record 2"),
        (binary(RECORDS, header=b"1000000000000 2\n"), "says 1,000,000,000,000 vectors, but the file holds 2"),
        ("1 1000000000\na 1\n", "outside the limits"),
        ("x" * 20_000 + " 1 2\n", "a key is over"),
        (binary([(b"a", (1, 2)), (b"caf\xc3", (3, 4))]), "record 2.*--replace_errors"),
        ((793712314).to_bytes(4, "little") + bytes(40), "fastText model that is cut short"),
        ("", "holds no vectors"),
        ("Dear reader, hello.\n", "Is this a vector file"),
    ],
    ids=lambda value: repr(value)[:30],
)
def test_forms_that_are_refused(write, content, message):
    with pytest.raises(LexigraftError, match=message):
        load_vectors(write("v", content))


def test_a_repeated_key_keeps_its_first_row(write, warned):
    assert as_dict(load_vectors(write("v", "a 1 2\nb 3 4\na 5 6\na 7 8\n"))) == AB
    assert len(warned) == 1
    assert "2 (first: 'a')" in warned[0]


def test_bad_bytes_can_be_replaced(write):
    assert load_vectors(write("v", binary([(b"caf\xc3", (1, 2))])), replace_errors=True).words == ["caf\ufffd"]


def test_hellinger_pcas_two_files(write):
    write("hpca/vocab.txt", "a\nb\n")
    rows = write("hpca/words.txt", "1.0 2.0\n3.0 4.0\n")
    assert as_dict(load_vectors(rows)) == as_dict(load_vectors(rows.parent)) == AB


class LeavesAMark:
    def __init__(self, path):
        self.path = path

    def __reduce__(self):
        return self.path.touch, ()


def test_nothing_is_unpickled(tmp_path, write):
    import torch

    marker = LeavesAMark(tmp_path / "mark")
    torch.save({"lexigraft": marker}, tmp_path / "model.ckpt")
    np.savez(tmp_path / "model.npz", words=np.array([marker]), vectors=np.eye(1))
    for path in (write("model.kv", pickle.dumps(marker)), tmp_path / "model.ckpt", tmp_path / "model.npz"):
        with pytest.raises(LexigraftError, match="pickle"):
            load_vectors(path)
    assert not marker.path.exists()


@pytest.mark.parametrize("is_binary", [True, False])
def test_gensims_files_load_whole_or_cropped(tmp_path, is_binary):
    original = random_vectors([f"w{n}é" for n in range(3000)], dim=50)
    keyed = KeyedVectors(50)
    keyed.add_vectors(original.words, original.matrix)
    keyed.save_word2vec_format(tmp_path / "v", binary=is_binary)
    assert as_dict(load_vectors(tmp_path / "v")) == as_dict(original)
    assert load_vectors(tmp_path / "v", limit=7).words == original.words[:7]
    assert load_vectors(tmp_path / "v", vocabulary=["W2999É", "w5é", "absent"]).words == ["w5é", "w2999é"]


def test_cropping_streams(tmp_path):
    path = lexigraft.export(lexigraft.Vectors(map(str, range(60_000)), np.ones((60_000, 300))), tmp_path / "large.bin")
    tracemalloc.start()
    words = load_vectors(path, vocabulary=["59999"]).words
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert words == ["59999"]
    assert peak < path.stat().st_size / 2


def test_queries_agree_with_gensim():
    vectors = random_vectors(map(str, range(200)))
    keyed = KeyedVectors(8)
    keyed.add_vectors(vectors.words, vectors.matrix)
    assert dict(vectors.most_similar("7")) == pytest.approx(dict(keyed.most_similar("7")), abs=1e-6)
    assert vectors.similarity("1", "2") == pytest.approx(keyed.similarity("1", "2"), abs=1e-6)


def test_case_is_matched_as_written_then_lower_then_any():
    vectors = random_vectors("US us Paris new_york")
    assert [vectors.find(word) for word in ("US", "Us", "paris", "New York", "rome")] == [0, 1, 2, 3, None]
