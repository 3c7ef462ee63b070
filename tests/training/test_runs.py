import errno
import json
import os
from pathlib import Path

import numpy as np
import pytest
import torch
from lightning_tools import wandb_records
from peers import KeyedVectors
from synthetic import QUICK, TOPICS, topic_sentences

import lexigraft
from lexigraft import LexigraftError, load_vectors
from lexigraft.evaluation.tasks import similarity
from lexigraft.io.atomic import lock_folder
from lexigraft.training.callbacks.saving import Saving

SCORE = "similarity/topics/spearman_cosine"


def metrics(run):
    return json.loads((run / "metrics.json").read_text())


@pytest.fixture(scope="module")
def scored(benchmark_file):
    return QUICK | {"evaluation.tasks": ["similarity"], "evaluation.similarity": [benchmark_file]}


@pytest.fixture(scope="module")
def run(text_file, scored, glossary, tmp_path_factory):
    folder = tmp_path_factory.mktemp("runs")
    (folder / "posts.txt").write_text(
        "".join(f"{n % 4} {' '.join(words)}\n" for n, words in enumerate(topic_sentences(200)))
    )
    options = scored | {
        "data.lexicon": glossary,
        "data.synonym_ratio": 0.1,
        "model.partition": 0.5,
        "wandb.mode": "offline",
    }
    options |= {"evaluation.tasks": ["similarity", "distances", "documents"], "evaluation.lexicon": glossary}
    options |= {"evaluation.documents": folder / "posts.txt", "evaluation.sample": 10, "evaluation.full": True}
    lexigraft.train(text_file, folder / "<script>$x$", options=options)
    return folder / "<script>$x$"


def test_the_folder_and_its_checkpoint_serve_as_vectors(run):
    keyed = KeyedVectors.load_word2vec_format(run / "vectors.bin", binary=True)
    for source in (run, run / "checkpoints" / "last.ckpt"):
        vectors = load_vectors(source)
        assert (vectors.words, vectors.partition) == (keyed.index_to_key, 10)
        np.testing.assert_array_equal(vectors.matrix, keyed.vectors)
    assert torch.load(run / "checkpoints" / "last.ckpt", weights_only=True)["global_step"] == 64


def test_input_output_or_summed_vectors(run):
    inputs, outputs, summed = (load_vectors(run, table=table).matrix for table in ("input", "output", "sum"))
    np.testing.assert_allclose(inputs + 0.5 * outputs, summed, atol=1e-5)
    assert not np.allclose(inputs, outputs)


def test_every_epoch_is_scored_on_a_sample_and_the_end_in_full(run):
    found = metrics(run)
    wanted = {"train_loss", "val_loss", SCORE, f"first/{SCORE}", f"rest/{SCORE}", "documents/posts/wmd_knn_accuracy"}
    assert [wanted <= set(epoch) for epoch in found["epochs"]] == [True, True]
    assert {row["total"] for row in found["final"] if row["task"] == "documents"} == {40}
    assert found["lexicon_pairs"]["topics"] == {"held": 0, "total": 40}


def test_the_report_is_self_contained_and_escaped(run):
    page = (run / "report.html").read_text("utf-8")
    assert "<h1>&lt;script&gt;$x$</h1>" in page
    assert page.count("<svg") == page.count("<figcaption>") > 2
    assert not any(mark in page for mark in ("<script", "src=", "<link", 'href="http'))


def test_wandb_reads_the_offline_run_back(run):
    (log,) = run.glob("wandb/offline-run-*/*.wandb")
    history = wandb_records(run)["history"]
    for name in ("train_loss", SCORE):
        assert [point[name] for point in history if name in point] == [epoch[name] for epoch in metrics(run)["epochs"]]
    assert list(log.parent.glob("files/media/images/**/violins*.png"))
    assert list(log.parent.glob("files/media/table/neighbours*"))


def test_a_run_is_not_overwritten_unasked(run, corpus):
    before = (run / "vectors.bin").read_bytes()
    with pytest.raises(LexigraftError, match="already holds a run"):
        lexigraft.train(corpus, run, options=QUICK)
    assert (run / "vectors.bin").read_bytes() == before


def test_two_writers_cannot_share_a_run(corpus, tmp_path):
    with lock_folder(tmp_path), pytest.raises(LexigraftError, match="Another process is writing"):
        lexigraft.train(corpus, tmp_path, options=QUICK, resume=True)


def test_a_changed_corpus_setting_or_lexicon_is_named_and_refused(corpus, parsed_corpus, write, tmp_path):
    lexicon = write("l.txt", f"{TOPICS[0][0]},{TOPICS[0][1]}\n")
    lexigraft.train(corpus, tmp_path / "run", options=QUICK | {"data.lexicon": lexicon, "data.synonym_ratio": 0.01})
    with pytest.raises(LexigraftError, match="model.dim was 20 and is now 30"):
        lexigraft.train(corpus, tmp_path / "run", options={"model.dim": 30}, resume=True)
    with pytest.raises(LexigraftError, match="the corpus has changed"):
        lexigraft.train(parsed_corpus, tmp_path / "run", resume=True)
    write("l.txt", f"{TOPICS[0][0]},{TOPICS[0][2]}\n")
    with pytest.raises(LexigraftError, match="the lexicon has changed"):
        lexigraft.train(corpus, tmp_path / "run", resume=True)


def test_a_prepared_corpus_follows_options_that_it_can(corpus, tmp_path):
    assert (
        len(lexigraft.train(corpus, tmp_path / "a", options=QUICK | {"corpus.min_count": 175}))
        == (corpus.counts >= 175).sum()
    )
    with pytest.raises(LexigraftError, match="prepared with lowercase True"):
        lexigraft.train(corpus, tmp_path / "b", options=QUICK | {"corpus.lowercase": False})


def test_a_checkpoint_is_selected_by_any_score(corpus, tmp_path):
    options = QUICK | {"checkpoint.select": "train_loss", "checkpoint.direction": "max"}
    vectors = lexigraft.train(corpus, tmp_path, options=options)
    assert torch.load(tmp_path / "checkpoints" / "best.ckpt")["epoch"] == 0
    np.testing.assert_array_equal(vectors.matrix, load_vectors(tmp_path / "checkpoints" / "best.ckpt").matrix)


def test_a_failed_evaluation_does_not_kill_the_run(corpus, scored, tmp_path, monkeypatch, warned):
    monkeypatch.setattr(similarity, "similarity", lambda *_: 1 / 0)
    lexigraft.train(corpus, tmp_path, options=scored)
    assert metrics(tmp_path)["finished"]
    assert len(warned) == 1
    assert "similarity failed" in warned[0]


def test_a_recipes_own_callbacks_and_loggers(corpus, tmp_path):
    stopping = {
        "class_path": "pytorch_lightning.callbacks.EarlyStopping",
        "init_args": {"monitor": "val_loss", "stopping_threshold": 9},
    }
    logger = {"class_path": "pytorch_lightning.loggers.CSVLogger", "init_args": {"save_dir": str(tmp_path)}}
    lexigraft.train(
        corpus, tmp_path / "run", options=QUICK | {"trainer.callbacks": [stopping], "trainer.logger": [logger]}
    )
    assert len(metrics(tmp_path / "run")["epochs"]) == 1
    assert "train_loss" in next(tmp_path.rglob("metrics.csv")).read_text()


def test_specialisation_is_part_of_the_run(corpus, glossary, tmp_path):
    vectors = lexigraft.train(
        corpus, tmp_path, options=QUICK | {"specialize": [{"method": "retrofit", "lexicon": str(glossary)}]}
    )
    assert vectors.similarity(TOPICS[0][0], TOPICS[1][0]) > 0.5
    np.testing.assert_array_equal(load_vectors(tmp_path / "checkpoints" / "last.ckpt").matrix, vectors.matrix)


def test_a_full_disk_leaves_the_last_checkpoint_loadable(corpus, tmp_path, monkeypatch):
    def fill_the_disk(self, trainer, *_):
        def save(checkpoint, stream):
            stream.write(b"half")
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

        if trainer.global_step == 5:
            patch.setattr(torch, "save", save)

    with (
        monkeypatch.context() as patch,
        pytest.raises(LexigraftError, match="No space left.*earlier file is unchanged"),
    ):
        patch.setattr(Saving, "on_train_batch_start", fill_the_disk)
        lexigraft.train(corpus, tmp_path, options=QUICK | {"checkpoint.every_seconds": 0})
    assert [Path(name) for name in os.listdir(tmp_path / "checkpoints")] == [Path("last.ckpt")]
    assert torch.load(tmp_path / "checkpoints" / "last.ckpt")["global_step"] == 5
    lexigraft.train(corpus, tmp_path, resume=True)
    assert metrics(tmp_path)["finished"]


def test_a_run_without_validation_gives_no_warning(text_file, tmp_path, recwarn):
    lexigraft.train(text_file, tmp_path / "run", options=QUICK | {"data.validation": 0})
    assert "val_loss" not in metrics(tmp_path / "run")["epochs"][0]
    assert not [each for each in recwarn if "Total length" in str(each.message)]
