"""A skip-gram that a subclass changes."""

import runpy
import sys
from pathlib import Path

import numpy as np
import pytest
import torch
from lightning_tools import Recording, fitted, skipgram, trainer
from synthetic import topic_contrast
from torch.utils.data import DataLoader, TensorDataset

import lexigraft
from lexigraft import LexigraftError, SkipGram, SkipGramSettings
from lexigraft.kernels.engine import PairBatch
from lexigraft.models.word2vec.pairs import PairVocabulary


def optimized_by(make):
    return type("Own", (SkipGram,), {"configure_optimizers": lambda self: make(self.parameters())})


Sgd = optimized_by(lambda weights: torch.optim.SGD(weights, 0.05))
Adam = optimized_by(lambda weights: torch.optim.Adam(weights, 0.02))


class SameLoss(SkipGram):
    def loss(self, batch):
        return super().loss(batch)


def one_step(kind, batch, options=None, **settings):
    """The tables before and after. With so many words, no negative is drawn twice."""
    words = [f"w{n}" for n in range(20_000)]
    chosen = {"dim": 10, "start": "thesis", "schedule": "constant", "learning_rate": 0.05, "engine": "torch"}
    model = kind(PairVocabulary(words, words, np.ones(len(words))), SkipGramSettings(**chosen | settings))
    before = [table.detach().clone() for table in (model.inputs, model.outputs)]
    fitted(model, DataLoader([batch], batch_size=None), **options or {})
    return before, [model.inputs.detach(), model.outputs.detach()]


DISTINCT = PairBatch(torch.arange(32), torch.arange(32, 64), torch.arange(32) % 2 == 0)
BAGS = DISTINCT._replace(focus=torch.arange(32) // 4, is_augmented=torch.arange(32) < 8)


@pytest.mark.parametrize(
    ("kind", "batch", "settings"),
    [
        (Sgd, DISTINCT, {}),
        (Sgd, DISTINCT, {"partition": 0.5}),
        (Sgd, BAGS, {"objective": "cbow", "partition": 0.5}),
        (SameLoss, DISTINCT, {"learning_rate": 0.01}),
    ],
    ids=["plain", "partition", "cbow", "shared negatives"],
)
def test_plain_sgd_takes_the_torch_engines_step(kind, batch, settings):
    (before, engine), (_, autograd) = (one_step(each, batch, **settings) for each in (SkipGram, kind))
    for start, expected, found in zip(before, engine, autograd):
        assert (expected - start).abs().max() > 1e-4
        torch.testing.assert_close(found, expected, rtol=0, atol=1e-7)


@pytest.mark.parametrize("kind", [Sgd, Adam])
def test_a_synonym_pair_moves_only_the_partition(kind):
    before, after = one_step(kind, DISTINCT, partition=0.5)
    moved = (after[0] != before[0])[:32, :10]
    assert moved[:, :5].all()
    assert moved[:, 5:].any(dim=1).tolist() == (~DISTINCT.is_augmented).tolist()


@pytest.mark.parametrize("algorithm", ["norm", "value"])
def test_sparse_gradients_are_clipped(algorithm):
    before, after = one_step(Sgd, DISTINCT, {"gradient_clip_val": 0.01, "gradient_clip_algorithm": algorithm})
    gradient = torch.cat([(start - end).flatten() for start, end in zip(before, after)]) / 0.05
    assert (gradient.norm() if algorithm == "norm" else gradient.abs().max()) == pytest.approx(0.01, rel=0.01)


def test_forward_gives_a_row_of_scores_for_each_pair(corpus):
    model, _ = skipgram(corpus, start="thesis")
    scores = model([torch.tensor([3, 4, 5]), torch.tensor([6, 7, 8])])
    assert scores.shape == (3, 6)
    torch.testing.assert_close(scores[:, 0], (model.inputs[3:6] * model.outputs[6:9]).sum(dim=1))


@pytest.mark.parametrize(
    ("kind", "settings", "sparse"),
    [
        (Adam, {}, False),
        (Adam, {"subwords": True}, False),
        (Adam, {"objective": "cbow"}, False),
        (optimized_by(lambda weights: torch.optim.SparseAdam(weights, 0.02)), {}, True),
        (optimized_by(lambda weights: torch.optim.SparseAdam(weights, 0.02)), {"subwords": True}, True),
        (SameLoss, {}, True),
    ],
)
def test_it_learns_with_the_gradients_that_the_optimiser_takes(corpus, kind, settings, sparse):
    model = fitted(*skipgram(corpus, kind, **settings), max_epochs=2, limit_val_batches=0)
    assert topic_contrast(model.vectors()) > 0.5
    assert model._sparse == sparse


@pytest.mark.parametrize("base", [SkipGram, optimized_by(lambda weights: torch.optim.SparseAdam(weights, 0.02))])
def test_a_dense_term_in_the_loss_has_its_effect(corpus, base):
    class Shrunk(base):
        def loss(self, batch):
            return super().loss(batch) + 4 * self.inputs.square().sum()

    plain, shrunk = (fitted(*skipgram(corpus, kind)).inputs.norm() for kind in (base, Shrunk))
    assert shrunk < 0.7 * plain


def test_accumulation_and_a_scheduler_work(corpus):
    class Halving(SkipGram):
        def configure_optimizers(self):
            adam = torch.optim.Adam(self.parameters(), 0.02)
            return [adam], [torch.optim.lr_scheduler.ExponentialLR(adam, 0.5)]

    logger = Recording()
    fitted(*skipgram(corpus, Halving), max_epochs=2, accumulate_grad_batches=4, log_every_n_steps=4, logger=logger)
    assert logger.values("learning_rate") == [0.02, 0.02, 0.01, 0.01]


def test_the_run_says_that_autograd_trains_it(corpus, monkeypatch):
    said = []
    monkeypatch.setattr("lexigraft.models.word2vec.module.rank_zero_info", said.append)
    fitted(*skipgram(corpus, Adam), max_steps=1)
    assert said == [
        "Own is trained by autograd, and not by the faster fused kernel, because of your `configure_optimizers`."
    ]


def test_a_frozen_table_stays(corpus):
    model, data = skipgram(corpus)
    before = model.inputs.requires_grad_(False).clone()
    fitted(model, data)
    assert torch.equal(model.inputs, before)
    assert model.outputs.any()


class ManualPenalty(SkipGram):
    def training_step(self, batch, batch_idx):
        super().training_step(batch, batch_idx)
        self.manual_backward(self.inputs.square().sum())


class BarePenalty(SkipGram):
    def training_step(self, batch, batch_idx):
        self.inputs.square().sum().backward()
        super().training_step(batch, batch_idx)


class ReturnedLoss(SkipGram):
    def training_step(self, batch, batch_idx):
        return self.inputs.square().sum()


@pytest.mark.parametrize("kind", [ManualPenalty, BarePenalty, ReturnedLoss])
def test_what_the_kernel_cannot_follow_is_refused_with_the_method_to_override(corpus, kind):
    with pytest.raises(LexigraftError, match="Override `loss`"):
        fitted(*skipgram(corpus, kind))


def test_a_named_engine_is_not_dropped_in_silence(corpus):
    with pytest.raises(LexigraftError, match="numba engine cannot train with your `configure_optimizers`"):
        fitted(*skipgram(corpus, Adam, engine="numba"))


@pytest.mark.parametrize("kind", [SkipGram, Adam])
@pytest.mark.parametrize("form", ["three", "two", "named"])
def test_any_dataloader_of_the_documented_tensors_serves(corpus, kind, form):
    model, data = skipgram(corpus, kind)
    columns = [torch.cat(each).long() for each in zip(*data.train_dataloader())]
    batches = DataLoader(TensorDataset(*columns[: 2 if form == "two" else 3]), batch_size=1000)
    if form == "named":
        batches = DataLoader([dict(zip(PairBatch._fields, batch)) for batch in batches], batch_size=None)
    trainer().fit(model, batches)
    assert topic_contrast(model.vectors()) > 0.5


def test_another_kind_of_batch_is_refused(corpus):
    with pytest.raises(LexigraftError, match="focus words, contexts"):
        trainer().fit(skipgram(corpus)[0], DataLoader(torch.zeros(30, 3), batch_size=3))


def test_the_example_runs(corpus, tmp_path, monkeypatch):
    example = Path(__file__).parents[3] / "examples" / "own_loss.py"
    monkeypatch.setenv("PL_GLOBAL_SEED", "0")
    monkeypatch.setattr(sys, "argv", [example.name, str(corpus.path), str(tmp_path / "v.bin")])
    runpy.run_path(str(example), run_name="__main__")
    assert len(example.read_text().splitlines()) < 40
    assert topic_contrast(lexigraft.load_vectors(tmp_path / "v.bin")) > 0.3
