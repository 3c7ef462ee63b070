import numpy as np
import pytest
import torch
from synthetic import QUICK, QUICK_TREES, topic_contrast

import lexigraft
from lexigraft.kernels.engine import PairBatch
from lexigraft.kernels.exchange import RowExchange
from lexigraft.kernels.settings import EngineSettings
from lexigraft.kernels.torch_engine import TorchEngine, update
from lexigraft.models.struct2seq.gradients import average_gradients
from lexigraft.training.callbacks.saving import Saving

pytestmark = pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a GPU")

ON_GPU = {"trainer.accelerator": "cuda"}


def random_batch(shape, rows=500):
    generator = torch.Generator().manual_seed(0)
    focus, context = torch.randint(rows, (2, *shape), generator=generator)
    return PairBatch(focus, context, focus % 3 == 0)


def test_update_equals_the_cpus():
    torch.manual_seed(0)
    tables, pairs, negatives = torch.randn(2, 500, 32) / 4, random_batch((64, 16)), torch.randint(500, (64, 5))
    on_gpu = tables.cuda()
    loss = update(*on_gpu, PairBatch(*(each.cuda() for each in pairs)), negatives.cuda(), 0.05, 8)
    torch.testing.assert_close(loss.cpu(), update(*tables, pairs, negatives, 0.05, 8))
    torch.testing.assert_close(on_gpu.cpu(), tables)


def test_step_never_waits_for_the_device():
    engine = TorchEngine(EngineSettings(np.full(500, 1 / 500), 5, True, 0.05, 8, 1, False, None))
    tables, batch = torch.randn(2, 500, 32).cuda() / 4, PairBatch(*(each.cuda() for each in random_batch((100_003,))))
    engine.step(*tables, batch, 0.05, 0)
    torch.cuda.set_sync_debug_mode("error")
    try:
        loss = engine.step(*tables, batch, 0.05, 1)
    finally:
        torch.cuda.set_sync_debug_mode("default")
    assert loss.isfinite()


def test_skipgram_learns_and_loads_on_a_cpu(corpus, tmp_path):
    vectors = lexigraft.train(corpus, tmp_path, options=QUICK | ON_GPU)
    assert topic_contrast(vectors) > 0.5
    np.testing.assert_array_equal(lexigraft.load_vectors(tmp_path / "checkpoints" / "last.ckpt").matrix, vectors.matrix)


@pytest.mark.parametrize(
    "changes", [{}, {"trainer.precision": "bf16-mixed"}, {"model.teacher_forcing": 0.5, "model.softmax_samples": 0}]
)
def test_struct2seq_learns(parsed_corpus, tmp_path, changes):
    options = QUICK_TREES | ON_GPU | changes | {"trainer.max_epochs": 6}
    assert topic_contrast(lexigraft.train(parsed_corpus, tmp_path, config="struct2seq", options=options)) > 0.5


@pytest.mark.parametrize(("config", "options"), [("skipgram", QUICK), ("struct2seq", QUICK_TREES)])
def test_deterministic_run_resumes_to_the_same_bytes(parsed_corpus, tmp_path, monkeypatch, config, options):
    def run(name, **more):
        return lexigraft.train(
            parsed_corpus, tmp_path / name, config=config, options=options | ON_GPU, deterministic=True, **more
        )

    def signal_at_step_seven(self, trainer, *_):
        self._signal = 15 * (trainer.global_step == 7)

    with monkeypatch.context() as patch, pytest.raises(lexigraft.Interrupted):
        patch.setattr(Saving, "on_train_batch_start", signal_at_step_seven)
        run("stopped")
    np.testing.assert_array_equal(run("stopped", resume=True).matrix, run("whole").matrix)


def test_nccl_takes_both_models_collectives(tmp_path):
    torch.distributed.init_process_group("nccl", f"file://{tmp_path}/store", rank=0, world_size=1)
    try:
        table = torch.zeros(10, 4, device="cuda", requires_grad=True)
        torch.nn.functional.embedding(torch.tensor([1, 1, 7]).cuda(), table, sparse=True).sum().backward()
        average_gradients([table])
        exchange = RowExchange([table])
        table.data += table.grad.to_dense()
        exchange.merge()
    finally:
        torch.distributed.destroy_process_group()
    assert table[:, 0].tolist() == [0, 2, 0, 0, 0, 0, 0, 1, 0, 0]
