import numpy as np
import pytest
import torch
from synthetic import TOPICS, random_vectors

import lexigraft
from lexigraft import LexigraftError, Vectors, export, load_vectors, specialize
from lexigraft.kernels.margins import margin_gradient
from lexigraft.specialization.spaces import blend_spaces
from lexigraft.vectors.vectors import unit_length

METHODS = ["retrofit", "skipgram", "attract-repel"]
VECTORS = random_vectors(["US", "big", "us", "large", "small", "Huge", *(f"w{n}" for n in range(200))], dim=20)


@pytest.fixture
def lexicon(write):
    return write("l.txt", "big large huge\n[antonyms]\nbig small\n")


def test_retrofitting_by_hand(write):
    vectors = Vectors(["a", "b", "c", "alone"], [[2, 0], [0, 3], [0, -1], [3, 4]])
    once = specialize(vectors, method="retrofit", lexicon=write("l.txt", "a b\nb c\n"), iterations=1, alpha=3, beta=1)
    np.testing.assert_allclose(once.matrix, [[0.75, 0.25], [0.125, 0.625], [0, -0.5], [0.6, 0.8]], atol=1e-6)


def test_one_way_links_come_from_a_headwords_last_line(write):
    vectors = Vectors(["a", "b", "c"], [[1, 0], [0, 1], [0, -1]])
    result = specialize(vectors, method="retrofit", lexicon=write("l.txt", "a c\n\nA b\n"), one_way=True)
    np.testing.assert_allclose(result.matrix, [[0.5, 0.5], [0, 1], [0, -1]], atol=1e-6)
    with pytest.raises(LexigraftError, match="one_way needs files"):
        specialize(vectors, method="retrofit", lexicon="wordnet", one_way=True)


def test_retrofitting_reaches_the_solution_of_its_linear_system(write):
    links = np.random.default_rng(0).random((30, 30)) < 0.1
    links = (links | links.T | np.eye(30, k=1, dtype=bool) | np.eye(30, k=-1, dtype=bool)) & ~np.eye(30, dtype=bool)
    vectors = random_vectors((f"w{n}" for n in range(30)), dim=70)
    lexicon = write("l.txt", "".join(f"w{a} w{b}\n" for a, b in np.argwhere(links)))
    expected = np.linalg.solve(2 * np.eye(30) - links / links.sum(axis=1, keepdims=True), unit_length(vectors.matrix))
    np.testing.assert_allclose(specialize(vectors, method="retrofit", lexicon=lexicon).matrix, expected, atol=1e-3)


@pytest.mark.parametrize("method", METHODS)
def test_synonyms_approach_and_keys_stay(tmp_path, lexicon, method):
    source = export(VECTORS, tmp_path / "in.txt")
    before = source.read_bytes()
    specialize(source, tmp_path / "out.bin", method=method, lexicon=lexicon, iterations=20)
    result = load_vectors(tmp_path / "out.bin")
    assert result.words == VECTORS.words
    assert source.read_bytes() == before
    gains = [result.similarity("big", word) - VECTORS.similarity("big", word) for word in ("large", "Huge")]
    assert min(gains) > 0
    assert sum(gains) > 0.3


def test_antonyms_move_apart(lexicon):
    result = specialize(VECTORS, method="attract-repel", lexicon=lexicon, iterations=20)
    assert result.similarity("big", "small") < VECTORS.similarity("big", "small") - 0.1


@pytest.mark.parametrize("method", METHODS)
def test_a_partition_confines_the_change(lexicon, method):
    result = specialize(VECTORS, method=method, lexicon=lexicon, partition=0.25)
    np.testing.assert_array_equal(result.matrix[:, 5:], VECTORS.matrix[:, 5:])
    assert result.partition == 5
    assert not np.allclose(result["big"][:5], VECTORS["big"][:5])


@pytest.mark.parametrize(("sign", "margin"), [(1.0, 0.1), (-1.0, 0.0)])
def test_attract_repel_follows_autograd(sign, margin):
    batch = torch.randn(12, 4, generator=torch.Generator().manual_seed(0), requires_grad=True)
    units, loss = torch.nn.functional.normalize(batch), 0
    for word in range(12):
        rival = max(sign * units[word] @ units[other].detach() for other in range(12) if other // 2 != word // 2)
        loss += torch.relu(margin + rival - sign * units[word] @ units[word ^ 1])
    found = margin_gradient(batch.detach().numpy(), np.arange(12), 12, sign, margin)
    np.testing.assert_allclose(found, torch.autograd.grad(loss, batch)[0], atol=1e-5)


def test_joining_blends_the_cosines():
    original, moved = (unit_length(random_vectors("a b c d e", dim=8, seed=seed).matrix) for seed in (0, 1))
    both = blend_spaces(original, moved, 0.3)
    assert both.shape == (5, 8)
    np.testing.assert_allclose(both @ both.T, 0.3 * original @ original.T + 0.7 * moved @ moved.T, atol=1e-5)


def test_benchmark_pairs_can_be_held_out(write, lexicon):
    result = specialize(VECTORS, method="retrofit", lexicon=lexicon, exclude_pairs=write("b.txt", "large big 9\n"))
    np.testing.assert_allclose(result["large"], unit_length(VECTORS["large"]))


def test_a_lexicon_that_shares_no_word_is_an_error(write):
    with pytest.raises(LexigraftError, match="links no two"):
        specialize(VECTORS, method="retrofit", lexicon=write("l.txt", "grand gros\n"))


def test_the_input_is_never_overwritten(tmp_path, lexicon):
    source = export(VECTORS, tmp_path / "in.bin")
    with pytest.raises(LexigraftError, match="is the input"):
        specialize(source, source, lexicon=lexicon, overwrite=True)


def test_one_way_refuses_another_format(write):
    with pytest.raises(LexigraftError, match="is in the format ppdb"):
        specialize(VECTORS, method="retrofit", lexicon=write("l.txt", "[JJ] ||| big ||| large ||| p=1\n"), one_way=True)


def test_another_methods_option_is_refused(lexicon):
    with pytest.raises(LexigraftError, match="alpha is an option of retrofit, not graft"):
        specialize(VECTORS, lexicon=lexicon, alpha=2)


def test_keyed_vectors_serve_as_vectors(benchmark_file, glossary):
    vectors = random_vectors([word for topic in TOPICS for word in topic])
    ours, gensims = (lexigraft.specialize(each, lexicon=glossary) for each in (vectors, vectors.to_gensim()))
    np.testing.assert_array_equal(ours.matrix, gensims.matrix)
    ours, gensims = (lexigraft.evaluate(each, similarity=benchmark_file) for each in (vectors, vectors.to_gensim()))
    assert [row.value for row in ours] == [row.value for row in gensims]
