import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from lexigraft.kernels import exchange
from lexigraft.kernels.engine import Band, PairBatch
from lexigraft.kernels.exchange import RowExchange
from lexigraft.models.word2vec.exchanging import ExchangeSchedule


def test_ranks_average_a_shared_lesson_and_keep_a_rare_words_whole_step():
    changes = torch.tensor([[[1.0, 0], [1, 0], [1, 0]], [[1, 0], [0, 0], [0, 1]]])
    merged = exchange.merge_by_agreement(changes.sum(0), changes.square().sum((0, 2)), 2)
    assert merged.tolist() == [[1, 0], [1, 0], [1, 1]]


@given(st.sampled_from([2, 8]), st.sampled_from([0.001, 0.1, 10]), st.integers(0, 100))
def test_on_a_quadratic_loss_ranks_end_where_one_process_does(ranks, effort, seed):
    torch.manual_seed(seed)
    scales = torch.tensor([30, 10, 3] + [0.5] * 37)
    partners = torch.linalg.qr(torch.randn(40, 40)).Q.T * scales[:, None]
    hessian, goal = exchange._CURVATURE * partners.T @ partners / 40, torch.randn(1, 40)

    def descent(time):
        return goal - goal @ torch.linalg.matrix_exp(-time * hessian)

    merged = exchange.merge_by_saturation(
        ranks * descent(effort), torch.tensor([effort]), exchange.principal_axes(partners), ranks
    )
    assert (merged - descent(ranks * effort)).norm() < 0.02 * merged.norm()


@pytest.fixture
def lone_rank(tmp_path):
    torch.distributed.init_process_group("gloo", f"file://{tmp_path}/store", rank=0, world_size=1)
    yield
    torch.distributed.destroy_process_group()


@pytest.mark.parametrize("noise", [None, torch.full((6,), 1 / 6)])
def test_what_is_learned_during_an_exchange_is_kept(lone_rank, noise):
    tables = torch.zeros(2, 6, 4)
    exchange = RowExchange(list(tables), noise)
    exchange.merge()
    tables[:, :2] += 1
    with exchange.merge_in_background():
        tables[:, 1:3] += 10
    exchange.merge()
    assert tables[:, :, 0].tolist() == [[1, 11, 10, 0, 0, 0]] * 2


def test_a_partial_exchange_sends_a_row_once_its_efforts_add_up(lone_rank):
    tables = torch.zeros(2, 3, 4)
    exchange, sent = RowExchange(list(tables), torch.zeros(3)), []
    words = torch.tensor([0, 0, 0, 1, 1, 2])
    for whole in (False, False, True):
        tables += 1
        exchange.count(PairBatch(words, words, words < 0), 0.4)
        exchange.merge(whole)
        sent.append(exchange._agreed[0][:, 0].tolist())
    assert sent == [[1, 0, 0], [2, 2, 0], [3, 3, 3]]
    assert tables.unique().tolist() == [3]


@pytest.mark.parametrize(("noise", "saving_steps"), [(None, range(2, 35, 2)), (torch.zeros(3), [16, 32])])
def test_ranks_may_save_only_after_a_whole_exchange(lone_rank, noise, saving_steps):
    tables, words = torch.zeros(2, 3, 4), torch.tensor([0])
    exchange, met = RowExchange(list(tables), noise), []
    exchanging = ExchangeSchedule(exchange, every=2)
    for step in range(1, 35):
        with exchanging.around_step(PairBatch(words, words, words < 0), 0.001, last_of_epoch=False):
            tables += 1
        if exchanging.just_synchronized:
            met.append(step)
    assert met == list(saving_steps)
    exchanging.synchronize()
    assert torch.equal(torch.stack(exchange._agreed), tables)


def test_a_band_counts_as_its_pairs_do():
    words, flags = torch.tensor([0, 1, -1], dtype=torch.int32), torch.zeros(3, dtype=torch.bool)
    band = Band(words[None], words, torch.tensor([4, 1, 0]), flags[None], 1, torch.tensor(2))
    for batch in (band, PairBatch(words[:2], words[:2].flip(0), flags[:2])):
        exchange = RowExchange(list(torch.zeros(2, 3, 4)), torch.tensor([0, 0, 1.0]))
        exchange.count(batch, 0.5)
        assert [each.tolist() for each in exchange._efforts] == [[0.5, 0.5, 0], [0.25, 0.25, 0.5]]
