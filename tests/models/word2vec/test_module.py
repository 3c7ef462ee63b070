import math

import numpy as np
import pytest
import pytorch_lightning as pl
from synthetic import QUICK, TOPICS, random_vectors, topic_contrast

import lexigraft
from lexigraft import LexigraftError, PairSettings, SkipGram, SkipGramDataModule, SkipGramSettings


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
    model, _ = fit(corpus, pretrained=start, learning_rate=1e-12, start="thesis", epochs=1)
    np.testing.assert_allclose(model.vectors("input").matrix, np.vstack([start.matrix, np.zeros((70, 20))]), atol=1e-6)
    with pytest.raises(LexigraftError, match="20 dimensions, not 30"):
        fit(corpus, pretrained=start, dim=30)


def test_divergence_stops_the_run_and_exports_nothing(corpus, tmp_path):
    with pytest.raises(LexigraftError, match="diverged.*learning_rate"):
        lexigraft.train(corpus, tmp_path, options=QUICK | {"model.learning_rate": 1e6})
    assert not (tmp_path / "vectors.bin").exists()
