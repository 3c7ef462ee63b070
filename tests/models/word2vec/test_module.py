import math
from types import SimpleNamespace

import numpy as np
import pytest
import pytorch_lightning as pl
import torch
from synthetic import QUICK, TOPICS, random_vectors, topic_contrast

import lexigraft
from lexigraft import LexigraftError, PairSettings, SkipGram, SkipGramDataModule, SkipGramSettings
from lexigraft.kernels import memory


def fit(corpus, pairs=None, callbacks=(), pretrained=None, epochs=2, **settings):
    data = SkipGramDataModule(corpus, PairSettings(**{"sample": 0, "synonym_ratio": 0, **(pairs or {})}))
    model = SkipGram(data.vocabulary, SkipGramSettings(**{"dim": 20, **settings}), pretrained=pretrained)
    trainer = pl.Trainer(
        max_epochs=epochs,
        accelerator="cpu",
        logger=False,
        enable_checkpointing=False,
        enable_progress_bar=False,
        callbacks=list(callbacks),
    )
    trainer.fit(model, data)
    return model, trainer


def glossary_cosine(vectors):
    return np.mean([vectors.similarity(a, b) for a, b in zip(TOPICS[0][:10], TOPICS[1])])


@pytest.mark.parametrize(
    ("rates", "shares"),
    [
        ({"learning_rate": 0.1}, True),
        ({"learning_rate": 0.1, "schedule": "constant"}, False),
        ({"learning_rate": 0.1, "final_learning_rate": 0.05}, False),
        ({"learning_rate": 0.005, "schedule": "constant"}, True),
    ],
)
def test_negatives_are_shared_only_if_the_rate_ends_low(corpus, rates, shares):
    asked, fresh = (fit(corpus, epochs=1, threads=1, share_negatives=each, **rates)[0] for each in (True, False))
    assert torch.equal(asked.inputs, fresh.inputs) != shares


@pytest.mark.parametrize("engine", ["numba", "torch"])
def test_a_users_own_trainer_learns_the_topics(corpus, benchmark_file, engine):
    scoring = lexigraft.Evaluation(lexigraft.EvaluationSettings(tasks=["similarity"], similarity=[str(benchmark_file)]))
    model, trainer = fit(corpus, callbacks=[scoring], engine=engine)
    assert topic_contrast(model.vectors()) > 0.5
    assert trainer.callback_metrics["similarity/topics/spearman_cosine"] > 0.8
    assert abs(trainer.callback_metrics["val_loss"] - trainer.callback_metrics["train_loss"]) < 0.2


def test_losses_are_means_for_each_pair(corpus):
    _, trainer = fit(corpus, learning_rate=1e-12, epochs=1)
    # Output vectors start at zero, so each of the six guesses is even.
    assert [trainer.callback_metrics[name].item() for name in ("train_loss", "val_loss")] == pytest.approx(
        [6 * math.log(2)] * 2, rel=1e-4
    )


def test_synonyms_draw_words_together_within_their_partition(corpus, glossary):
    augmented = {"synonym_ratio": 0.15, "lexicon": [str(glossary)]}
    assert glossary_cosine(fit(corpus, augmented)[0].vectors()) > glossary_cosine(fit(corpus)[0].vectors()) + 0.4
    parted = fit(corpus, augmented, partition=0.5)[0].vectors()
    assert glossary_cosine(parted.part(0, 10)) > glossary_cosine(parted.part(10, 20)) + 0.3


def test_a_pretrained_start(corpus):
    start = random_vectors(corpus.words[:50], dim=20)
    model, _ = fit(corpus, pretrained=start, learning_rate=1e-12, start="thesis", center=False, epochs=1)
    np.testing.assert_allclose(model.vectors("input").matrix, np.vstack([start.matrix, np.zeros((70, 20))]), atol=1e-6)
    with pytest.raises(LexigraftError, match="20 dimensions, not 30"):
        fit(corpus, pretrained=start, dim=30)


def test_divergence_stops_the_run_and_exports_nothing(corpus, tmp_path):
    with pytest.raises(LexigraftError, match="diverged.*learning_rate"):
        lexigraft.train(corpus, tmp_path, options=QUICK | {"model.learning_rate": 1e6})
    assert not (tmp_path / "vectors.bin").exists()


@pytest.mark.parametrize("device", ["cpu", "cuda"])
def test_tables_that_do_not_fit_are_refused_with_their_size(corpus, monkeypatch, device):
    monkeypatch.setattr(memory, "free_bytes", lambda asked: 9_600_000 if asked.type == device else 10**12)
    vocabulary = SkipGramDataModule(corpus, PairSettings(synonym_ratio=0)).vocabulary
    strategy = SimpleNamespace(root_device=torch.device(device))
    with pytest.raises(LexigraftError, match=r"240 rows of 20,000 .* need 0.02 GB.*model.dim to 10,000 or less"):
        model = SkipGram(vocabulary, SkipGramSettings(dim=20_000))
        model.trainer = SimpleNamespace(strategy=strategy, precision="32-true", world_size=1)
        model.setup("fit")


def test_the_room_for_several_ranks_counts_ddps_copy(corpus, monkeypatch):
    model = SkipGram(SkipGramDataModule(corpus).vocabulary, SkipGramSettings(dim=100))
    monkeypatch.setattr(memory, "free_bytes", lambda device: int(4.5 * 240 * 100 * 4))
    strategy = SimpleNamespace(root_device=torch.device("cuda"))
    model.trainer = SimpleNamespace(strategy=strategy, precision="32-true", world_size=2)
    with pytest.raises(LexigraftError, match="model.dim to 90 or less"):
        model.setup("fit")
