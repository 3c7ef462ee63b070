import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.sparse import csr_array

from lexigraft.vectors import nearest


@settings(max_examples=40)
@given(st.integers(0, 1000), st.sampled_from([0, 1, 3, 100]))
@pytest.mark.parametrize("layout", [np.asarray, csr_array])
def test_blocks_give_what_sorting_every_row_gives(monkeypatch, layout, seed, topn):
    monkeypatch.setattr(nearest, "_COSINES_AT_ONCE", 20)
    monkeypatch.setattr(nearest, "_sample_size", lambda count: count + 3)
    generator = np.random.default_rng(seed)
    # Whole numbers make exact ties, and some rows of zeros.
    matrix, queries = (generator.integers(-1, 2, (rows, 3)).astype(np.float32) for rows in (50, 7))
    norms = np.abs(matrix).max(axis=1) * 2
    excluded = [generator.integers(60, size=number) for number in range(7)]
    found = list(nearest.nearest_rows(layout(matrix), norms, queries, topn, excluded))
    assert len(found) == len(queries)
    for query, left_out, (rows, cosines) in zip(queries, excluded, found):
        scores = matrix @ query / 2
        expected = [row for row in np.argsort(-scores, kind="stable") if norms[row] and row not in left_out][:topn]
        assert rows.tolist() == expected
        assert cosines.tolist() == scores[expected].tolist()
