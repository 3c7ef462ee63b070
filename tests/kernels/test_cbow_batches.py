import json

import pytest

import lexigraft
from lexigraft.kernels.torch_engine import default_batch_size
from lexigraft.resources.packaged import DEMO_TEXT


@pytest.mark.slow
def test_cbow_at_a_gpus_batch_is_level_with_the_fused_kernel_on_real_text(tmp_path):
    corpus, losses = lexigraft.prepare(DEMO_TEXT, tmp_path / "corpus"), []
    as_on_a_gpu = {"model.engine": "torch", "model.torch_batch": default_batch_size("cuda", True, len(corpus.words))}
    for name, engine in (("fused", {}), ("torch", as_on_a_gpu)):
        options = {"model.dim": 32, "trainer.max_epochs": 3, "trainer.accelerator": "cpu", "evaluation.tasks": []}
        lexigraft.train(corpus, tmp_path / name, config="cbow", options=options | engine)
        losses.append(json.loads((tmp_path / name / "metrics.json").read_text())["epochs"][-1]["val_loss"])
    assert losses[1] == pytest.approx(losses[0], abs=0.03)
