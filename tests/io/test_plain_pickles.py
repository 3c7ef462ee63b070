"""A pickle gives plain data, and nothing in it is run."""

import pickle

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays

import lexigraft
from lexigraft import LexigraftError, compat
from lexigraft.io.plain_pickles import as_array, read_pickle

PLAIN = st.recursive(
    st.none() | st.integers() | st.text() | st.binary(),
    lambda inner: st.lists(inner) | st.tuples(inner, inner) | st.dictionaries(st.text(), inner),
    max_leaves=9,
)


@given(PLAIN, st.sampled_from([2, 4, 5]))
def test_plain_data_comes_back(value, protocol):
    assert read_pickle(pickle.dumps(value, protocol), "f", ()) == value


@given(
    arrays(st.sampled_from(["f4", ">f8", "i8", "u1", "?", "U3"]), array_shapes()),
    st.booleans(),
    st.sampled_from([2, 4, 5]),
)
def test_arrays_come_back(array, by_columns, protocol):
    data = pickle.dumps(np.asfortranarray(array) if by_columns else array, protocol)
    np.testing.assert_array_equal(as_array(read_pickle(data, "f", ())), array)


@pytest.mark.parametrize(
    "name", ["os\nmkdir", "builtins\neval", "builtins\ngetattr", "numpy\nload", "gensim.utils\nunpickle"]
)
@pytest.mark.parametrize("load", [lexigraft.load_vectors, compat.Word2Vec.load, compat.KeyedVectors.load])
def test_any_other_name_is_refused_and_not_called(name, load, write, tmp_path):
    model = b"\x80\x02cgensim.models.word2vec\nWord2Vec\n)\x81}Vwv\n"
    with pytest.raises(LexigraftError, match="could run code"):
        load(write("m", model + f"c{name}\n(V{tmp_path / 'mark'}\ntRsb.".encode()))
    assert not (tmp_path / "mark").exists()


def test_an_array_is_never_made_of_pointers():
    record = read_pickle(pickle.dumps(np.zeros(1, "i8"), 4).replace(b"i8", b"O8"), "f", ())
    with pytest.raises(TypeError, match="O8"):
        as_array(record)


@pytest.mark.parametrize(
    "data",
    [
        b"\x80\x04)" + b"2\x86" * 60 + b".",
        b"\x80\x04)" + b"\x85" * 5000 + b".",
        b"\x80\x05\x96" + b"\xff" * 5 + bytes(3),
        b"\x80\x04](",
    ],
    ids=["shared tuples", "nested tuples", "a claim of a terabyte", "cut short"],
)
def test_a_bomb_or_a_cut_file_is_refused(data):
    with pytest.raises(LexigraftError):
        read_pickle(data, "f", ())
