import numpy as np
import pytest

import lexigraft


@pytest.mark.parametrize("collect", [tuple, iter, np.array, lambda paths: dict(enumerate(paths)).values()])
def test_any_iterable_of_sources_scores_as_a_list_does(tmp_path, collect):
    random, words = np.random.default_rng(0), list("abcdefghijklmnopqrstuvwx")
    paths = [str(tmp_path / name) for name in ("first.npz", "second.npz")]
    for path in paths:
        np.savez(path, words=words, vectors=random.normal(size=(len(words), 4)).astype(np.float32))
    pairs = tmp_path / "pairs.tsv"
    pairs.write_text("".join(f"{words[0]}\t{word}\t{score}\n" for score, word in enumerate(words[1:])))

    def scores(sources):
        return [(row.vectors, row.value) for row in lexigraft.evaluate(sources, similarity=[str(pairs)])]

    expected = scores(paths)
    assert set(paths) <= {name for name, _ in expected}
    assert scores(collect(paths)) == expected
