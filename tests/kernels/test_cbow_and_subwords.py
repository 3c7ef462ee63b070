import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from torch.nn.functional import logsigmoid

from lexigraft.kernels.engine import PairBatch
from lexigraft.kernels.fused_cbow import bag_starts, descend_bags, negatives_needed
from lexigraft.kernels.subwords import SubwordTables
from lexigraft.kernels.tiles import padded_table
from lexigraft.kernels.torch_engine import update_bags
from lexigraft.kernels.torch_subwords import TorchSubwords
from lexigraft.text.ngrams import NgramIndex

WORDS = ["walk", "walks", "walked", "talk", "talks", "größe", "größer", "x"]


def autograd_step(inputs, outputs, bags, rate, partition, whole=False):
    """Each bag is a focus word, its contexts, its negatives, and whether it comes from a lexicon."""
    inputs, outputs = (
        torch.tensor(np.asarray(each), dtype=torch.float64, requires_grad=True) for each in (inputs, outputs)
    )
    loss = 0
    for focus, contexts, negatives, augmented in bags:
        mean = inputs[contexts].mean(0)
        if whole:
            mean = mean.detach() + len(contexts) * (mean - mean.detach())
        if augmented and partition is not None:
            mean = torch.cat([mean[:partition], mean[partition:].detach()])
        loss = loss - logsigmoid(outputs[focus] @ mean) - logsigmoid(-outputs[negatives] @ mean).sum()
    loss.backward()
    return loss.item(), *((table - rate * table.grad).detach().numpy() for table in (inputs, outputs))


def some_bags(generator):
    lengths = generator.integers(1, 9, 5)
    focus, augmented = np.repeat(np.arange(5, dtype=np.int32), lengths), np.repeat(generator.random(5) < 0.5, lengths)
    return [focus, generator.integers(20, size=len(focus), dtype=np.int32), augmented]


@given(st.sampled_from([1, 7, 50]), st.sampled_from([1, 5, 20]), st.booleans(), st.booleans(), st.integers(0, 99))
def test_the_fused_cbow_follows_autograd(dim, negatives, partitioned, whole, seed):
    generator, partition = np.random.default_rng(seed), dim // 2 if partitioned else None
    tables = tuple(padded_table(140, dim) for _ in range(2))
    for table in tables:
        table[:, :dim] = generator.normal(0, dim**-0.25, (140, dim))
    pairs = focus, context, augmented = some_bags(generator)
    starts = bag_starts(focus, augmented)
    drawn = (20 + generator.permutation(120))[: negatives_needed(5, negatives, 2)].astype(np.int32)
    total, expected = 0.0, tables
    for bag in range(5):
        own = context[starts[bag] : starts[bag + 1]], drawn[bag * negatives // 2 :][:negatives], augmented[starts[bag]]
        loss, *expected = autograd_step(*expected, [(bag, *own)], 0.02, partition, whole)
        total += loss
    assert descend_bags(tables, pairs, starts, drawn, negatives, 2, 0.02, partition, whole) == pytest.approx(
        total, 1e-4
    )
    np.testing.assert_allclose(tables, expected, atol=2e-4)


@pytest.mark.parametrize("partition", [None, 3])
def test_the_torch_cbow_follows_autograd(partition):
    torch.manual_seed(0)
    tables, negatives = torch.randn(2, 24, 8), torch.randint(24, (5, 4))
    focus, context, augmented = some_bags(np.random.default_rng(0))
    bags = [(bag, context[focus == bag], negatives[bag], augmented[focus == bag][0]) for bag in range(5)]
    loss, *expected = autograd_step(*tables, bags, 0.05, partition)
    batch = PairBatch(torch.tensor(focus).long(), torch.tensor(context).long(), torch.tensor(augmented))
    assert update_bags(*tables, batch, negatives, 0.05, partition).item() == pytest.approx(loss, rel=1e-5)
    np.testing.assert_allclose(tables, expected, atol=1e-5)


def random_tables(index):
    generator = np.random.default_rng(0)
    sizes = len(WORDS), len(WORDS), len(index)
    return SubwordTables(*(torch.from_numpy(generator.normal(size=(size, 32)).astype(np.float32)) for size in sizes))


@pytest.mark.parametrize("fused", [True, False])
def test_a_word_is_its_row_plus_the_mean_of_its_ngrams(fused):
    index = NgramIndex(WORDS, 3, 3)
    tables = random_tables(index)
    TorchSubwords(index.own, 2, fused).compose_all(tables)
    # Of <wa, wal, alk and lk>, all four are shared. `x` has only <x>, which is not.
    walk = tables.ngrams[index.of(["walk"]).ids.tolist()]
    assert len(walk) == 4
    assert len(index.of(["größer"]).ids) == 4
    np.testing.assert_allclose(tables.composed[0], tables.own[0] + walk.mean(0), atol=1e-5)
    np.testing.assert_allclose(tables.composed[-1], tables.own[-1])


def test_a_change_is_handed_on_whole_and_alike_by_both_ways():
    index, results = NgramIndex(WORDS), []
    for fused in (True, False):
        tables, subwords = random_tables(index), TorchSubwords(index.own, 2, fused)
        subwords.compose_all(tables)
        before = tables.composed.clone()
        with subwords.around(tables, np.array([0, 3]), 0.05):
            tables.composed[1] += 1
        subwords.compose_all(tables)
        moved = (tables.composed - before).mean(1)
        assert moved[1] == pytest.approx(1, abs=1e-5)
        assert 0 < moved[3] < moved[0] < 1
        assert moved[5] == 0
        results.append(torch.cat(list(tables)))
    np.testing.assert_allclose(*results, atol=1e-5)
