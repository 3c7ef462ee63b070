"""The GPU kernel: on a GPU if there is one, and otherwise in Triton's interpreter."""

import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st
from synthetic import QUICK, TOPICS, pairs_of, topic_contrast, topic_sentences
from torch.nn.functional import softplus

import lexigraft
from lexigraft.kernels.engine import Band, PairBatch
from lexigraft.kernels.engines import choose_engine
from lexigraft.kernels.settings import EngineSettings

triton_engine = pytest.importorskip("lexigraft.kernels.triton_engine")

DEVICE = torch.device("cuda" if torch.cuda.is_available() else "cpu")
ROWS, NEGATIVE, RATE = 300, 299, 1e-5


def engine_settings(noise=None, **changes):
    noise = np.eye(ROWS)[NEGATIVE] if noise is None else noise
    return EngineSettings(noise, 5, True, RATE, None, 1, False, None)._replace(**changes)


def random_band(places, window, layers, generator):
    focus = generator.integers(-1, 200, (layers, places))
    inside = [sum(1 << k for k in range(2 * window + 1) if 0 <= i + k - window < places) for i in range(places)]
    masks = generator.integers(1 << (2 * window + 1), size=places) & np.array(inside)
    arrays = focus, generator.integers(200, size=places), masks
    flags = torch.tensor(generator.random((layers, places)) < 0.5, device=DEVICE)
    band = Band(*(torch.tensor(each, dtype=torch.int32, device=DEVICE) for each in arrays), flags, window, 0)
    return band._replace(pairs=len(pairs_of(band)))


def random_tables(dim, seed=0):
    return (torch.randn(2, ROWS, dim, generator=torch.Generator().manual_seed(seed)) * dim**-0.25).to(DEVICE)


def assert_follows_autograd(batch, pairs, dim, partition, negatives, rate):
    tables = random_tables(dim)
    inputs, outputs = before = tables.double().cpu().requires_grad_()
    focus, context, augmented = torch.tensor(pairs, dtype=torch.int64).reshape(-1, 3).T
    frozen = augmented.bool()[:, None] & (torch.arange(dim) >= (dim if partition is None else partition))
    rows = torch.where(frozen, inputs[focus].detach(), inputs[focus])
    loss = (softplus(-(rows * outputs[context]).sum(1)) + negatives * softplus(rows @ outputs[NEGATIVE])).sum()
    loss.backward()

    engine = triton_engine.TritonEngine(engine_settings(partition=partition, negatives=negatives))
    assert engine.step(*tables, batch, 0.0, 0).item() == pytest.approx(loss.item(), rel=2e-3)
    assert torch.equal(tables.cpu().double(), before)
    assert engine.step(*tables, batch, rate, 0).item() == pytest.approx(loss.item(), rel=0.03)
    for moved, gradient in zip(before.detach() - tables.cpu(), before.grad):
        assert (moved / rate - gradient).norm() <= 0.03 * gradient.norm()


@settings(max_examples=12)
@given(
    shape=st.sampled_from([(16, 1), (80, 5), (304, 5), (48, 15)]),
    places=st.integers(1, 70),
    layers=st.integers(1, 3),
    partition=st.sampled_from([None, 7]),
    negatives=st.sampled_from([1, 5]),
    seed=st.integers(0, 100),
)
def test_bands_follow_autograd(shape, places, layers, partition, negatives, seed):
    band = random_band(places, shape[1], layers, np.random.default_rng(seed))
    # A few pairs' steps at the usual rate would be lost in the rounding of 32 bits.
    rate = RATE * max(1, 200 / max(1, band.pairs))
    assert_follows_autograd(band, pairs_of(band), shape[0], partition, negatives, rate)


def test_listed_pairs_follow_autograd():
    pairs = np.random.default_rng(0).integers([200, 200, 2], size=(77, 3))
    focus, context, flags = torch.tensor(pairs, device=DEVICE).T
    assert_follows_autograd(PairBatch(focus, context, flags.bool()), pairs.tolist(), 32, 9, 5, RATE)


def test_several_passes_add_up_to_one_step(monkeypatch):
    monkeypatch.setattr(triton_engine, "_LONGEST_RUN_STEP", 13 * RATE)
    band = random_band(40, 5, 1, np.random.default_rng(0))
    assert_follows_autograd(band, pairs_of(band), 80, None, 5, RATE)


def test_negatives_follow_the_noise():
    noise = np.zeros(ROWS)
    noise[-4:] = 0.6, 0.25, 0.1, 0.05
    inputs, outputs = torch.zeros(2, ROWS, 16, device=DEVICE)
    inputs[0, 0] = 1
    zeros = torch.zeros(640, dtype=torch.int32, device=DEVICE)
    triton_engine.TritonEngine(engine_settings(noise)).step(
        inputs, outputs, PairBatch(zeros, zeros, zeros > 0), RATE, 3
    )
    np.testing.assert_allclose(-outputs[1:, 0].cpu() / (RATE * 0.5 * 5 * 640), noise[1:], atol=0.02)


def test_a_word_that_fills_a_batch_does_not_blow_up():
    tables, size = random_tables(16), 100_000 if DEVICE.type == "cuda" else 64
    zeros = torch.zeros(size, dtype=torch.int32, device=DEVICE)
    batch = PairBatch(zeros, torch.arange(size, device=DEVICE) % 3, zeros > 0)
    engine = triton_engine.TritonEngine(engine_settings(np.full(ROWS, 1 / ROWS)))
    losses = [engine.step(*tables, batch, 0.05, seed).item() for seed in range(15)]
    assert losses[-1] < losses[0] / 2
    assert tables.abs().max() < 10


@pytest.mark.slow
def test_a_run_learns_with_synonyms_and_a_partition(tmp_path):
    (tmp_path / "synonyms.txt").write_text("".join(" ".join(topic[:6]) + "\n" for topic in TOPICS))
    options = QUICK | {"model.engine": "triton", "trainer.accelerator": DEVICE.type, "model.learning_rate": 0.05}
    options |= {"data.synonym_ratio": 0.1, "data.lexicon": [str(tmp_path / "synonyms.txt")], "model.partition": 0.5}
    vectors = lexigraft.train(topic_sentences(500), tmp_path / "run", config="skipgram", options=options)
    assert topic_contrast(vectors) > 0.5


@pytest.mark.parametrize(
    ("change", "named"),
    [
        ({"cbow": True}, "CBOW"),
        ({"subwords": True}, "subwords"),
        ({"deterministic": True}, "deterministic"),
        ({"share_negatives": False}, "share_negatives false"),
    ],
)
def test_what_the_kernel_does_not_cover_goes_to_torch_with_a_reason(change, named, monkeypatch, caplog):
    monkeypatch.setattr(torch.cuda, "get_device_capability", lambda device: (9, 0))
    cuda = torch.device("cuda")
    assert choose_engine("auto", cuda, engine_settings()) == "torch"
    assert choose_engine("triton", cuda, engine_settings()) == "triton"
    with caplog.at_level("WARNING", "lexigraft"):
        assert choose_engine("triton", cuda, engine_settings(**change)) == "torch"
    assert named in caplog.text


def test_the_kernel_is_refused_on_a_cpu(monkeypatch):
    monkeypatch.delenv("TRITON_INTERPRET", raising=False)
    with pytest.raises(lexigraft.LexigraftError, match="the device cpu"):
        choose_engine("triton", torch.device("cpu"), engine_settings())


@pytest.mark.slow
def test_the_kernels_compile_for_ampere_and_hopper(tmp_path):
    environment = {name: value for name, value in os.environ.items() if name != "TRITON_INTERPRET"}
    command = [sys.executable, Path(__file__).with_name("compile_triton.py")]
    done = subprocess.run(
        command, env=environment | {"TRITON_CACHE_DIR": str(tmp_path)}, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
    assert done.stdout.splitlines() == [f"{name} sm_{gpu}" for name in ("count_visits", "descend") for gpu in (80, 90)]
