"""Our reader and writer of .npz archives agree with NumPy's, and notice damage."""

import io
import zipfile

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays

from lexigraft.io.array_archives import read_archive, write_archive

ARRAYS = arrays(st.sampled_from(["<f4", ">i8", "<U3", "?"]), array_shapes(min_dims=0, max_dims=3, min_side=0))


@given(ARRAYS, st.sampled_from([np.savez, np.savez_compressed]), st.booleans())
def test_what_numpy_wrote_is_read_whole(array, save, by_columns):
    array, stream = array.T if by_columns else array, io.BytesIO()
    save(stream, first=array, skipped=np.ones(3))
    found = read_archive(stream, skip=["skipped"])
    assert list(found) == ["first"]
    np.testing.assert_array_equal(found["first"], array, strict=True)


def test_a_large_array_with_gaps_is_read_by_numpy_and_by_us(tmp_path):
    array = np.random.default_rng(0).random((3000, 112), np.float32)[:, :100]
    with open(tmp_path / "a.npz", "wb") as stream:
        write_archive({"rows": array}, stream)
    ours = read_archive(tmp_path / "a.npz")["rows"]
    np.testing.assert_array_equal(np.load(tmp_path / "a.npz")["rows"], array)
    np.testing.assert_array_equal(ours, array)
    assert ours.flags.writeable


def test_one_changed_bit_is_noticed():
    stream = io.BytesIO()
    np.savez(stream, rows=np.zeros(400_000, np.float32))
    damaged = bytearray(stream.getvalue())
    damaged[len(damaged) // 2] ^= 1
    with pytest.raises(zipfile.BadZipFile, match="checksum"):
        read_archive(io.BytesIO(damaged))


def test_python_objects_are_never_loaded():
    stream = io.BytesIO()
    np.savez(stream, rows=np.array([{}, {}]))
    with pytest.raises(ValueError, match="Python objects"):
        read_archive(stream)
