import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from torch.nn.functional import logsigmoid

from lexigraft import LexigraftError
from lexigraft.kernels import fused
from lexigraft.kernels.engine import PairBatch
from lexigraft.kernels.fused_groups import descend_groups, plan_groups
from lexigraft.kernels.noise import alias_table, draw_negatives, noise_distribution
from lexigraft.kernels.numba_engine import NumbaEngine, sharing_for
from lexigraft.kernels.settings import EngineSettings
from lexigraft.kernels.tiles import padded_table
from lexigraft.kernels.torch_engine import TorchEngine, update

ROWS = 24
SHARED, UNSHARED = sharing_for(0.025, 5), fused.Sharing()


def even_settings(rows, **changes):
    return EngineSettings(np.full(rows, 1 / rows), 5, True, 0.025, None, 1, False, None)._replace(**changes)


def autograd_step(inputs, outputs, focus, context, augmented, negatives, rate, partition, weight=1):
    """The definition. `negatives` has a row for each pair, and each counts by `weight`."""
    inputs, outputs = (
        torch.tensor(np.asarray(table), dtype=torch.float64, requires_grad=True) for table in (inputs, outputs)
    )
    rows = inputs[focus]
    if partition is not None:
        frozen = torch.as_tensor(augmented)[:, None] & (torch.arange(rows.shape[1]) >= partition)
        rows = torch.where(frozen, rows.detach(), rows)
    loss = -logsigmoid((rows * outputs[context]).sum(1)).sum()
    loss -= weight * logsigmoid(-(rows[:, None] * outputs[negatives]).sum(2)).sum()
    loss.backward()
    return loss.item(), *((table - rate * table.grad).detach().numpy() for table in (inputs, outputs))


@given(
    dim=st.sampled_from([1, 7, 16, 50, 300]),
    negatives=st.sampled_from([1, 2, 5, 7, 15, 20]),
    partitioned=st.booleans(),
    sharing=st.sampled_from([SHARED, SHARED._replace(rare_repeats=2, first_rare=2), UNSHARED]),
    seed=st.integers(0, 1000),
)
def test_the_kernel_follows_autograd(dim, negatives, partitioned, sharing, seed):
    generator = np.random.default_rng(seed)
    tables = tuple(padded_table(140, dim) for _ in range(2))
    for table in tables:
        table[:, :dim] = generator.normal(0, dim**-0.25, (140, dim))
    lengths = generator.integers(1, 14, 6)
    focus, augmented = (
        np.repeat(generator.integers(4, size=6, dtype=np.int32), lengths),
        np.repeat(generator.random(6) < 0.5, lengths),
    )
    runs = fused.plan_runs(focus, augmented, negatives, sharing)
    # Rows recur between runs. Within one they do not, since a row's second place sees the step of its first.
    context = np.resize(generator.permutation(20), len(focus)).astype(np.int32)
    drawn = np.resize(20 + generator.permutation(120), runs.negatives_needed).astype(np.int32)
    partition = dim // 2 if partitioned else None

    total, expected = 0.0, tables
    for start, stop, first, count in zip(runs.starts, runs.starts[1:], runs.firsts, runs.counts):
        pairs = (each[start:stop] for each in (focus, context, augmented))
        shared = np.tile(drawn[first : first + count], (stop - start, 1))
        loss, *expected = autograd_step(*expected, *pairs, shared, 0.02, partition, negatives / count)
        total += loss
    repeats = np.where(focus[runs.starts[:-1]] < sharing.first_rare, sharing.repeats, sharing.rare_repeats)
    assert (runs.counts * repeats >= np.diff(runs.starts) * negatives).all()
    assert fused.descend(tables, [focus, context, augmented], runs, drawn, negatives, 0.02, partition) == pytest.approx(
        total, rel=1e-4
    )
    np.testing.assert_allclose(tables, expected, atol=2e-4)


@given(
    dim=st.sampled_from([1, 16, 50, 300]),
    negatives=st.sampled_from([1, 5, 20]),
    partitioned=st.booleans(),
    seed=st.integers(0, 1000),
)
def test_groups_of_runs_follow_autograd(dim, negatives, partitioned, seed):
    generator = np.random.default_rng(seed)
    tables = tuple(padded_table(140, dim) for _ in range(2))
    for table in tables:
        table[:, :dim] = generator.normal(0, dim**-0.25, (140, dim))
    lengths = generator.integers(1, 14, 11)
    focus = np.repeat(generator.integers(9, size=11, dtype=np.int32), lengths)
    pairs = [focus, generator.integers(20, size=len(focus), dtype=np.int32), np.repeat(lengths % 2 == 0, lengths)]
    runs = fused.plan_runs(focus, pairs[2], negatives, SHARED)
    groups = plan_groups(focus, runs, SHARED.uses)
    drawn = np.resize(20 + generator.permutation(120), groups.negatives_needed + 1).astype(np.int32)
    partition = dim // 2 if partitioned else None

    total, expected, bounds = 0.0, tables, runs.starts[groups.starts]
    for start, stop, first, count in zip(bounds, bounds[1:], groups.firsts, groups.counts):
        own = [each[start:stop] for each in pairs]
        count += (len(set(own[1])) + count) % 2
        shared = np.tile(drawn[first : first + count], (stop - start, 1))
        loss, *expected = autograd_step(*expected, *own, shared, 0.02, partition, negatives / count)
        total += loss
    found = descend_groups(tables, pairs, runs, groups, drawn, negatives, 0.02, partition)
    assert found == pytest.approx(total, rel=1e-4)
    np.testing.assert_allclose(tables, expected, atol=2e-4)


@pytest.mark.parametrize(("rate", "repeats"), [(0.003, (9, 9)), (0.025, (9, 4)), (0.05, (5, 2)), (1, (1, 1))])
def test_higher_rates_and_rarer_words_share_less(rate, repeats):
    assert (sharing_for(rate, 5).repeats, sharing_for(rate, 5).rare_repeats) == repeats


def test_a_row_that_is_drawn_twice_takes_both_steps():
    tables = padded_table(1, 16), padded_table(2, 16)
    tables[0][0, 0] = 1
    pairs = [np.zeros(1, np.int32), np.zeros(1, np.int32), np.zeros(1, bool)]
    fused.descend(tables, pairs, fused.plan_runs(pairs[0], pairs[2], 2, UNSHARED), np.ones(2, np.int32), 2, 0.1, None)
    assert tables[1][:, 0] == pytest.approx([0.05, -0.1])


@pytest.mark.parametrize("partition", [None, 3])
def test_the_torch_engine_follows_autograd(partition):
    torch.manual_seed(0)
    tables, negatives = torch.randn(2, ROWS, 8), torch.randint(ROWS, (6, 5))
    pairs = PairBatch(*torch.randint(ROWS, (2, 6, 4)), torch.rand(6, 4) < 0.5)
    loss, *expected = autograd_step(
        *tables, *(each.flatten() for each in pairs), negatives.repeat_interleave(4, 0), 0.05, partition
    )
    assert update(*tables, pairs, negatives, 0.05, partition).item() == pytest.approx(loss, rel=1e-5)
    np.testing.assert_allclose(tables, expected, atol=1e-5)


def test_a_word_that_fills_a_batch_does_not_blow_up():
    torch.manual_seed(0)
    tables, size = torch.randn(2, 100, 16) / 4, 20_000
    engine = TorchEngine(even_settings(100, batch_size=size))
    batch = PairBatch(
        torch.zeros(size, dtype=torch.int32), torch.randint(3, (size,)), torch.zeros(size, dtype=torch.bool)
    )
    losses = [engine.step(*tables, batch, 0.05, seed).item() for seed in range(30)]
    assert losses[-1] < losses[0] / 2
    assert tables.abs().max() < 5


def test_negatives_follow_the_renormalised_power():
    counts = np.array([1000, 300, 16, 1, 0])
    drawn = draw_negatives(*alias_table(noise_distribution(counts, 0.75)), 200_000, 0)
    np.testing.assert_allclose(
        np.bincount(drawn.ravel(), minlength=5) / drawn.size, counts**0.75 / (counts**0.75).sum(), atol=0.005
    )


@pytest.mark.parametrize("threads", [2, 3, 5])
def test_deterministic_threads_give_the_same_bytes(threads):
    def train():
        generator = np.random.default_rng(0)
        tables = torch.from_numpy(generator.normal(0, 0.1, (2, 301, 32)).astype(np.float32))
        batch = PairBatch(
            *torch.from_numpy(generator.zipf(1.2, (2, 200_000)) % 301), torch.zeros(200_000, dtype=torch.bool)
        )
        loss = NumbaEngine(even_settings(301, threads=threads, deterministic=True)).step(*tables, batch, 0.025, 1)
        return loss, tables.numpy().tobytes()

    assert train() == train()


@pytest.mark.parametrize("bad", [-1, 10])
def test_an_id_outside_the_table_is_refused(bad):
    batch = PairBatch(torch.tensor([bad]), torch.tensor([0]), torch.tensor([False]))
    with pytest.raises(LexigraftError, match="outside the vocabulary"):
        NumbaEngine(even_settings(10)).step(*torch.zeros(2, 10, 16), batch, 0.1, 0)
