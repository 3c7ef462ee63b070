import errno
import os

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from peers import KeyedVectors
from synthetic import random_vectors

from lexigraft import LexigraftError, Vectors, export, load_vectors

SAMPLE = random_vectors('the US us café <script> =1+1 "quoted" 猫')


def from_keyed(keyed):
    return keyed.index_to_key, keyed.vectors


def from_projector(path):
    return path.with_name("v.metadata.tsv").read_text("utf-8").splitlines(), np.loadtxt(
        path, np.float32, delimiter="\t"
    )


TOOLS = {
    "v.bin": lambda path: from_keyed(KeyedVectors.load_word2vec_format(path, binary=True)),
    "v.bin.gz": lambda path: from_keyed(KeyedVectors.load_word2vec_format(path, binary=True)),
    "v.txt": lambda path: from_keyed(KeyedVectors.load_word2vec_format(path)),
    "v.glove": lambda path: from_keyed(KeyedVectors.load_word2vec_format(path, no_header=True)),
    "v.kv": lambda path: from_keyed(KeyedVectors.load(str(path))),
    "v.npz": lambda path: (np.load(path)["words"].tolist(), np.load(path)["vectors"]),
    "v.tsv": from_projector,
}


@pytest.mark.parametrize("name", TOOLS)
def test_each_format_loads_in_its_tool(tmp_path, name):
    words, matrix = TOOLS[name](export(SAMPLE, tmp_path / name))
    assert words == SAMPLE.words
    np.testing.assert_array_equal(matrix, SAMPLE.matrix)


def test_tensorboard_takes_the_projector_files(tmp_path):
    from tensorboard.plugins.projector.projector_plugin import _read_tensor_tsv_file

    np.testing.assert_array_equal(_read_tensor_tsv_file(str(export(SAMPLE, tmp_path / "v.tsv"))), SAMPLE.matrix)


def test_spacy_init_vectors(tmp_path):
    import spacy
    from spacy.cli import app
    from typer.testing import CliRunner

    result = CliRunner().invoke(
        app, ["init", "vectors", "en", str(export(SAMPLE, tmp_path / "v.txt")), str(tmp_path / "nlp")]
    )
    assert result.exit_code == 0, result.output
    np.testing.assert_array_equal(spacy.load(tmp_path / "nlp").vocab["café"].vector, SAMPLE["café"])


@st.composite
def vector_sets(draw, forbidden):
    keys = st.text(st.characters(exclude_categories=["Cs"], exclude_characters=forbidden), min_size=1, max_size=6)
    words = draw(
        st.lists(keys | st.sampled_from(["1", "2", "0.5", "nan", "#", "\u2028"]), min_size=1, max_size=6, unique=True)
    )
    values = st.floats(allow_nan=False, allow_infinity=False, width=32) | st.sampled_from([1.0, 2.0])
    return Vectors(words, draw(arrays(np.float32, (len(words), draw(st.integers(2, 4))), elements=values)))


@pytest.mark.parametrize("name", TOOLS)
@given(data=st.data())
def test_any_keys_and_values_round_trip(tmp_path, name, data):
    vectors = data.draw(vector_sets("\0" if name in ("v.npz", "v.kv") else "\0 \t\n\r\ufeff"))
    path = export(vectors, tmp_path / name, overwrite=True)
    loaded = Vectors(*TOOLS[name](path)) if name == "v.kv" else load_vectors(path)
    assert loaded.words == vectors.words
    np.testing.assert_array_equal(loaded.matrix, vectors.matrix)


def test_a_space_in_a_key_is_rewritten_and_reported(tmp_path, warned):
    assert TOOLS["v.bin"](export(random_vectors(["new york", "a"]), tmp_path / "v.bin"))[0] == ["new_york", "a"]
    assert "'new york' to 'new_york'" in warned[0]
    with pytest.raises(LexigraftError, match="would both be the key 'new_york'"):
        export(random_vectors(["new york", "new_york"]), tmp_path / "clash.bin")


def test_nan_is_never_written(tmp_path):
    with pytest.raises(LexigraftError, match="'a' holds nan"):
        export(Vectors(["a"], [[np.nan]]), tmp_path / "v.bin")
    assert not list(tmp_path.iterdir())


def test_an_existing_file_stays_whole(write, monkeypatch):
    def full_disk(descriptor):
        raise OSError(errno.ENOSPC, "No space left on device")

    path = write("v.bin", "old")
    with pytest.raises(LexigraftError, match="--overwrite"):
        export(SAMPLE, path)
    monkeypatch.setattr(os, "fsync", full_disk)
    with pytest.raises(LexigraftError, match="No space left"):
        export(SAMPLE, path, overwrite=True)
    assert path.read_text() == "old"
    assert list(path.parent.iterdir()) == [path]


def test_export_crops_to_a_word_list(write, tmp_path):
    export(SAMPLE, tmp_path / "v.txt", vocabulary=write("words.txt", "café 12\nus\n"))
    assert load_vectors(tmp_path / "v.txt").words == ["US", "us", "café"]
