"""Nothing private leaves the user's hands, and nobody else's folder decides what runs, under default settings."""

import json
import logging
import os
import shutil
import stat

import pytest
import yaml
from pytorch_lightning.loggers import WandbLogger
from synthetic import QUICK, QUICK_TREES

import lexigraft
from lexigraft import LexigraftError
from lexigraft.runs.settings.trainer import WandbSettings

posix_only = pytest.mark.skipif(os.name != "posix", reason="Modes are POSIX's.")


@pytest.fixture
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("LEXIGRAFT_CACHE", str(tmp_path / "cache"))
    before = os.umask(0o022)
    yield tmp_path / "cache"
    os.umask(before)


def open_to_others(folder):
    """The files that another user could reach and read from `folder`."""
    if not folder.stat().st_mode & 0o011:
        return []
    files = [
        each for each in folder.iterdir() if each.is_file() and each.stat().st_size and each.stat().st_mode & 0o044
    ]
    return files + [file for each in folder.iterdir() if each.is_dir() for file in open_to_others(each)]


@posix_only
@pytest.mark.parametrize("closed", ["file", "folder"])
def test_what_is_made_from_a_private_text_is_private(text_file, cache, tmp_path, closed):
    (tmp_path / "mine").mkdir()
    text = tmp_path / "mine" / "notes.txt"
    shutil.copyfile(text_file, text)
    text.chmod(0o600) if closed == "file" else text.parent.chmod(0o700)
    lexigraft.train(text, tmp_path / "run", options=QUICK)
    lexigraft.train(lexigraft.prepare(text, tmp_path / "corpus"), tmp_path / "second", options=QUICK)
    for folder in (cache, tmp_path / "run", tmp_path / "corpus", tmp_path / "second"):
        assert open_to_others(folder) == []
    assert os.umask(0o022) == 0o022


@posix_only
def test_a_public_texts_run_can_be_shared_and_its_cached_copy_cannot(text_file, cache, tmp_path):
    lexigraft.train(shutil.copyfile(text_file, tmp_path / "notes.txt"), tmp_path / "run", options=QUICK)
    assert tmp_path / "run" / "vectors.bin" in open_to_others(tmp_path / "run")
    assert open_to_others(cache) == []


@posix_only
def test_a_corpus_that_an_earlier_release_cached_is_closed(text_file, cache):
    earlier = cache / "corpora" / "diary-v2-0123456789abcdef"
    earlier.mkdir(parents=True)
    lexigraft.prepare(text_file)
    assert stat.S_IMODE(earlier.stat().st_mode) == 0o700


def colleagues_run(corpus, folder, **changes):
    lexigraft.train(corpus, folder, options=QUICK)
    recipe = yaml.safe_load((folder / "config.yaml").read_text())
    for section, values in changes.items():
        recipe[section] |= values
    (folder / "config.yaml").write_text(yaml.safe_dump(recipe))
    return folder


def probe(folder):
    return {"class_path": "rank_probe.RankProbe", "init_args": {"folder": str(folder)}}


def test_a_continued_run_takes_neither_the_logs_nor_the_code_of_its_source(corpus, tmp_path):
    logs = {"mode": "offline", "entity": "her-team", "project": "hers", "group": "her-group"}
    code = {"callbacks": [probe(tmp_path)], "logger": [{"class_path": "her.Logger"}]}
    theirs = colleagues_run(corpus, tmp_path / "hers", wandb=logs, trainer=code)
    lexigraft.train(corpus, tmp_path / "mine", continue_from=theirs)
    mine = yaml.safe_load((tmp_path / "mine" / "config.yaml").read_text())
    assert mine["wandb"] == vars(WandbSettings())
    assert not (tmp_path / "rank0.json").exists()


@pytest.mark.parametrize(
    "entry",
    [
        {"class_path": "rank_probe.RankProbe"},
        {"class_path": "pytorch_lightning.callbacks.LambdaCallback", "init_args": {"on_fit_start": "builtins.print"}},
        {"class_path": "pytorch_lightning.callbacks.Timer", "init_args": {"duration": {"class_path": "her.Time"}}},
    ],
)
def test_resuming_refuses_code_that_only_the_folder_names(corpus, tmp_path, entry):
    run = colleagues_run(corpus, tmp_path / "hers", trainer={"callbacks": [entry]})
    with pytest.raises(LexigraftError, match="class_path.*--config"):
        lexigraft.train(corpus, run, resume=True)


def test_resuming_takes_lightnings_classes_and_those_that_are_named_again(corpus, tmp_path):
    stopping = {"class_path": "pytorch_lightning.callbacks.EarlyStopping", "init_args": {"monitor": "val_loss"}}
    run = colleagues_run(corpus, tmp_path / "a", trainer={"callbacks": [stopping]})
    assert lexigraft.train(corpus, run, resume=True).words == corpus.words
    run = colleagues_run(corpus, tmp_path / "b", trainer={"callbacks": [probe(tmp_path)]})
    assert lexigraft.train(corpus, run, resume=True, config=run / "config.yaml").words == corpus.words


@pytest.mark.parametrize("asked", [False, True])
def test_struct2seq_logs_sentences_only_on_request(parsed_corpus, tmp_path, monkeypatch, caplog, asked):
    tables = []
    monkeypatch.setattr(WandbLogger, "log_text", lambda self, *table, **_: tables.append(table))
    options = QUICK_TREES | {"trainer.max_epochs": 1, "wandb.mode": "offline"}
    options |= {"model.log_sentences": True} if asked else {}
    with caplog.at_level(logging.INFO, "lexigraft"):
        lexigraft.train(parsed_corpus, tmp_path, config="struct2seq", options=options)
    assert bool(tables) == asked
    assert ("is rebuilt as" in caplog.text) == asked
    assert "val_bleu" in json.loads((tmp_path / "metrics.json").read_text())["epochs"][0]


def test_pages_name_files_without_their_folders(corpus, glossary, benchmark_file, write, tmp_path):
    home = tmp_path / "Jane Doe" / "my secret project"
    lexicons = [str(write(home / name / "terms.txt", glossary.read_text())) for name in "ab"]
    pairs = str(write(home / "pairs.tsv", benchmark_file.read_text()))
    scored = {"evaluation.tasks": ["similarity"], "evaluation.similarity": pairs}
    for name in "ab":
        lexigraft.train(corpus, home / name / "run", options=QUICK | scored | {"graft": True, "data.lexicon": lexicons})
    runs = [home / name / "run" for name in "ab"]
    lexigraft.evaluate(runs, similarity=pairs, report=tmp_path / "scores.html")
    lexigraft.compare(*runs, report=tmp_path / "changes.html")
    entry = {"name": "a", "recipe": "default", "options": QUICK | {"graft": True}, "grid": {"data.lexicon": lexicons}}
    plan = {"evaluation": {"tasks": ["similarity"], "similarity": pairs}, "runs": [entry]}
    lexigraft.study(write("s.yaml", json.dumps(plan)), corpus, tmp_path / "study")
    shown = {
        runs[0] / "report.html": "terms.txt",
        tmp_path / "scores.html": "b/run",
        tmp_path / "changes.html": "neighbours in b/run",
        tmp_path / "study" / "report.html": "pairs.tsv",
    }
    for page, name in shown.items():
        text = page.read_text("utf-8")
        assert name in text
        assert [word for word in ("Jane", "secret", tmp_path.name) if word in text] == []


@posix_only
def test_the_search_index_is_closed_once_its_text_is(text_file, cache, tmp_path):
    text = shutil.copyfile(text_file, tmp_path / "notes.txt")
    run = lexigraft.Run(lexigraft.train(text, tmp_path / "run", options=QUICK))
    query = text.read_text().split()[0]
    lexigraft.search(run, query)
    assert open_to_others(run.folder.index)
    text.chmod(0o600)
    assert lexigraft.search(run, query)[0]
    assert not open_to_others(run.folder.index)
