"""What a user of Lightning expects of any module."""

import os
import sys

import numpy as np
import pytest
import pytorch_lightning as pl
import torch
from lightning_tools import Recording, fitted, skipgram, struct2seq, trainer
from pytorch_lightning.cli import LightningCLI
from synthetic import topic_contrast
from torch.utils.data import DataLoader

import lexigraft
from lexigraft import Evaluation, EvaluationSettings, LexigraftError, Row, SkipGram, SkipGramDataModule

SCORE = "similarity/topics/spearman_cosine"


@pytest.fixture(autouse=True)
def no_seed_or_determinism_is_left_behind():
    yield
    for name in ("PL_GLOBAL_SEED", "PL_SEED_WORKERS"):
        os.environ.pop(name, None)
    torch.use_deterministic_algorithms(False)


@pytest.fixture(params=[skipgram, struct2seq])
def make(request, parsed_corpus):
    return lambda **settings: request.param(parsed_corpus, **settings)


@pytest.fixture
def scoring(benchmark_file):
    return Evaluation(EvaluationSettings(tasks=["similarity"], similarity=[str(benchmark_file)]))


def score_of(vectors, benchmark_file):
    return lexigraft.evaluate(vectors, similarity=benchmark_file)[0].value


def test_seed_everything_decides_where_no_seed_is_given(make):
    found = []
    for seed in (1, 2, 1):
        pl.seed_everything(seed)
        found.append(fitted(*make(), max_steps=2).vectors().matrix)
    assert np.allclose(found[0], found[2], atol=1e-6)
    assert not np.allclose(found[0], found[1], atol=1e-3)


def test_one_datamodule_serves_a_sweep_of_seeds_unless_it_has_its_own(corpus):
    def first_batches(data):
        for seed in (1, 2):
            pl.seed_everything(seed)
            data.setup("fit")
            yield next(iter(data.train_dataloader())).focus

    assert not torch.equal(*first_batches(SkipGramDataModule(corpus)))
    assert torch.equal(*first_batches(SkipGramDataModule(corpus, seed=5)))


def test_a_logger_gets_the_settings_and_no_word(make, parsed_corpus):
    logger = Recording()
    model, data = make(dim=12)
    fitted(model, data, logger=logger, max_steps=1)
    assert (logger.config["model.dim"], logger.config["data.join_terms"]) == (12, True)
    assert (model.hparams.settings["dim"], data.hparams.corpus) == (12, str(parsed_corpus.path))
    assert logger.config["text.fingerprint"] == parsed_corpus.fingerprint
    assert parsed_corpus.words[0] not in str(logger.config)


def test_a_datamodule_reads_nothing_until_it_is_asked(tmp_path):
    for kind in (SkipGramDataModule, lexigraft.TreeDataModule):
        data = kind(tmp_path / "missing")
        with pytest.raises(LexigraftError, match="missing"):
            data.prepare_data()


def test_a_checkpoint_loads_with_overrides(make, tmp_path):
    model, data = make()
    fitted(model, data, max_steps=2).trainer.save_checkpoint(file := tmp_path / "a.ckpt")
    kind, faster = type(model), {"learning_rate": 0.07}
    whole = type(model.settings)(**vars(model.settings) | faster)
    for overrides in ({"settings": whole}, {"settings": faster}, faster):
        loaded = kind.load_from_checkpoint(file, map_location="cpu", strict=True, **overrides)
        assert loaded.settings == whole
        np.testing.assert_array_equal(loaded.vectors().matrix, model.vectors().matrix)
    assert type(data).load_from_checkpoint(file).settings == data.settings
    with pytest.raises(LexigraftError, match="Did you mean learning_rate"):
        kind.load_from_checkpoint(file, learning_rat=1)


class WithHead(SkipGram):
    def __init__(self, vocabulary, settings=None, classes=2):
        super().__init__(vocabulary, settings)
        self.save_hyperparameters()
        self.head = torch.nn.Linear(self.settings.dim, classes)


def test_a_subclass_keeps_its_arguments_and_may_load_fewer_weights(corpus, tmp_path):
    model, data = skipgram(corpus)
    fitted(model, data, max_steps=1).trainer.save_checkpoint(tmp_path / "plain.ckpt")
    with pytest.raises(LexigraftError, match="head.weight"):
        WithHead.load_from_checkpoint(tmp_path / "plain.ckpt")
    own = WithHead.load_from_checkpoint(tmp_path / "plain.ckpt", strict=False, classes=7)
    fitted(own, data, max_steps=1, logger=Recording()).trainer.save_checkpoint(tmp_path / "own.ckpt")
    assert WithHead.load_from_checkpoint(tmp_path / "own.ckpt").head.out_features == 7
    assert lexigraft.contexts(tmp_path / "own.ckpt", corpus.words[0])


def test_skipgram_predicts_vectors(corpus):
    model, data = skipgram(corpus)
    vectors = fitted(model, data).vectors()
    np.testing.assert_array_equal(torch.cat(trainer().predict(model, data)), vectors.matrix)
    (rows,) = trainer().predict(model, DataLoader(corpus.words[5:7], batch_size=2))
    np.testing.assert_array_equal(rows, vectors.matrix[5:7])


@pytest.mark.parametrize("attention", [False, True])
def test_struct2seq_predicts_sentences(parsed_corpus, attention):
    model, data = struct2seq(parsed_corpus, attention=attention)
    predicted = [text for batch in trainer().predict(model, data) for text in batch]
    assert predicted == model.eval().reconstruct(parsed_corpus)
    assert len(trainer().predict(model, data.test_dataloader())[0]) == 60


def test_curves_have_a_point_every_so_many_steps(make):
    logger = Recording()
    run = fitted(*make(), max_epochs=2, logger=logger, log_every_n_steps=3).trainer
    for name in ("train_loss_step", "learning_rate", "words_per_second"):
        assert len(logger.values(name)) == run.global_step // 3
        assert min(logger.values(name)) > 0
    assert len(logger.values("train_loss")) == 2
    assert run.progress_bar_metrics["loss"] > 0


def test_a_callback_sets_the_kernels_rate(corpus):
    def halt(trainer, model):
        trainer.optimizers[0].param_groups[0]["lr"] = 0.0

    model = fitted(*skipgram(corpus), callbacks=[pl.callbacks.LambdaCallback(on_train_start=halt)])
    assert not model.outputs.any()


@pytest.mark.parametrize(
    "options",
    [{"check_val_every_n_epoch": 2}, {"val_check_interval": 0.5}, {"max_steps": 40}, {"limit_val_batches": 0}],
    ids=str,
)
@pytest.mark.parametrize("validation", [0.05, 0])
def test_a_monitored_score_is_the_checkpoints_own(corpus, scoring, benchmark_file, tmp_path, options, validation):
    saving = pl.callbacks.ModelCheckpoint(tmp_path, monitor=SCORE, mode="max", save_top_k=-1)
    model, data = skipgram(corpus, pairs={"validation": validation}, learning_rate=0.002, schedule="constant")
    fitted(model, data, callbacks=[scoring, saving], max_epochs=4, **options)
    assert len(set(map(float, saving.best_k_models.values()))) > 1
    for file, score in saving.best_k_models.items():
        assert score == pytest.approx(score_of(file, benchmark_file), abs=1e-6)


def test_validate_and_test_return_the_scores(make, scoring, benchmark_file):
    model, data = make()
    expected = pytest.approx(score_of(model.vectors(), benchmark_file), abs=1e-6)
    run = trainer(callbacks=[scoring])
    assert run.validate(model, data, verbose=False)[0][SCORE] == expected
    assert run.test(model, data, verbose=False)[0][SCORE] == expected
    assert trainer(callbacks=[scoring]).validate(model, verbose=False)[0][SCORE] == expected


def test_a_task_may_be_a_function(corpus):
    def sizes(vectors):
        return [Row("own", "words", "count", len(vectors), 1, 1)]

    model = fitted(*skipgram(corpus), callbacks=[Evaluation(EvaluationSettings(tasks=[topic_contrast, sizes]))])
    logged, expected = model.trainer.callback_metrics, pytest.approx(topic_contrast(model.vectors()))
    assert (logged["topic_contrast"], logged["own/words/count"]) == (expected, 120)
    assert lexigraft.evaluate(model.vectors(), tasks=[topic_contrast])[0].value == expected


def test_a_recipe_cannot_name_a_function(corpus, tmp_path):
    with pytest.raises(LexigraftError, match="evaluation.tasks must be"):
        lexigraft.train(corpus, tmp_path, options={"evaluation.tasks": ["os.getcwd"]})


def test_specializing_a_default_models_vectors_gives_what_train_gives(tmp_path):
    from lexigraft.resources.packaged import DEMO_TEXT

    corpus = lexigraft.prepare(DEMO_TEXT, tmp_path / "corpus", subset=0.05)
    options = {"trainer.max_epochs": 2, "evaluation.tasks": []}
    trained = lexigraft.train(corpus, tmp_path / "run", options=options, deterministic=True)
    data = SkipGramDataModule(corpus)
    model = fitted(SkipGram(data.vocabulary), data, max_epochs=2, deterministic=True)
    np.testing.assert_array_equal(lexigraft.specialize(model.vectors()).matrix, trained.matrix)


def test_lightnings_command_line_trains_resumes_and_takes_an_optimiser(corpus, tmp_path, monkeypatch):
    class Cli(LightningCLI):
        def add_arguments_to_parser(self, parser):
            parser.link_arguments("data.vocabulary", "model.vocabulary", apply_on="instantiate")

    def run(*flags):
        data = [f"--data.corpus={corpus.path}", "--data.settings.sample=0", f"--trainer.default_root_dir={tmp_path}"]
        return Cli(SkipGram, SkipGramDataModule, args=["fit", *data, "--trainer.accelerator=cpu", *flags])

    monkeypatch.setattr(sys, "argv", ["cli"])
    first = run("--model.settings.dim=12", "--trainer.max_epochs=1")
    again = run("--trainer.max_epochs=2", f"--ckpt_path={first.trainer.checkpoint_callback.best_model_path}")
    assert (again.model.vectors().dim, again.trainer.global_step) == (12, 64)
    adam = run("--model.settings.dim=12", "--trainer.max_epochs=2", "--optimizer=Adam", "--optimizer.lr=0.02")
    assert isinstance(adam.trainer.optimizers[0], torch.optim.Adam)
    assert topic_contrast(adam.model.vectors()) > 0.5
