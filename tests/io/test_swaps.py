"""An output of several files is replaced whole or not at all, wherever the process fails or is killed."""

import itertools
import os
import shutil

import numpy as np
import pytest
from synthetic import QUICK, random_vectors

import lexigraft
from lexigraft import LexigraftError
from lexigraft.text.tokenizer import Tokenizer


def states_at_each_rename(monkeypatch, folder, work):
    """Copies of the folder as a kill would leave it, just before each rename."""
    copies, replace = [], os.replace

    def copying(source, target):
        copies.append(shutil.copytree(folder, folder.with_name(f"killed{len(copies)}")))
        replace(source, target)

    with monkeypatch.context() as patch:
        patch.setattr(os, "replace", copying)
        work()
    return copies


def labelled(words, language, seed):
    return lexigraft.Vectors(words.split(), random_vectors(words, seed=seed).matrix, tokenizer=Tokenizer(language))


OLD, NEW = labelled("a b c", "en", 0), labelled("x y z", "tr", 1)


def which(path):
    found = lexigraft.load_vectors(path)
    expected = OLD if found.words == OLD.words else NEW
    np.testing.assert_allclose(found.matrix, expected.matrix, rtol=1e-5)
    assert (found.words, found.tokenizer) == (expected.words, expected.tokenizer)
    return expected


@pytest.mark.parametrize("name", ["v.tsv", "v.bin"])
def test_a_failed_export_leaves_all_its_files_old(tmp_path, monkeypatch, name):
    lexigraft.export(OLD, tmp_path / name)
    before, replace = {file: file.read_bytes() for file in tmp_path.iterdir()}, os.replace
    for failing in itertools.count():
        calls = itertools.count()

        def full_disk(source, target, failing=failing, calls=calls):
            if next(calls) == failing:
                raise OSError(28, "No space left on device")
            replace(source, target)

        monkeypatch.setattr(os, "replace", full_disk)
        try:
            lexigraft.export(NEW, tmp_path / name, overwrite=True)
            break
        except LexigraftError:
            assert {file: file.read_bytes() for file in tmp_path.iterdir()} == before
    assert failing > 4
    assert which(tmp_path / name) is NEW


@pytest.mark.parametrize("name", ["v.tsv", "v.bin"])
def test_a_killed_export_opens_as_the_old_one_or_the_new(tmp_path, monkeypatch, name):
    lexigraft.export(OLD, file := tmp_path / "out" / name)
    killed = states_at_each_rename(monkeypatch, file.parent, lambda: lexigraft.export(NEW, file, overwrite=True))
    assert {which(folder / name) for folder in killed} == {OLD, NEW}
    for folder in killed:
        lexigraft.export(OLD, folder / name, overwrite=True)
        assert not list(folder.glob(".*"))


def test_a_killed_replacement_of_a_run_is_finished_by_resuming(corpus, tmp_path, monkeypatch):
    run, brief = tmp_path / "run", QUICK | {"trainer.max_epochs": 1}
    lexigraft.train(corpus, run, options=brief)
    killed = states_at_each_rename(
        monkeypatch, run, lambda: lexigraft.train(corpus, run, options=brief | {"model.dim": 7}, overwrite=True)
    )
    swapping = [folder for folder in killed if (folder / ".replacement" / "swapping.json").is_file()]
    assert len(swapping) > 10
    lexigraft.train(corpus, shutil.copytree(swapping[-1], tmp_path / "again"), options=brief, overwrite=True)
    for folder in swapping:
        assert lexigraft.train(corpus, folder, resume=True).dim == 7
        assert not (folder / ".replacement").exists()


def test_a_killed_replacement_of_a_corpus_is_finished_by_preparing_again(write, tmp_path, monkeypatch):
    out, text = tmp_path / "corpus", write("new.txt", "new words here\n" * 5)
    lexigraft.prepare(write("old.txt", "old text\n" * 5), out)
    for folder in states_at_each_rename(monkeypatch, out, lambda: lexigraft.prepare(text, out, overwrite=True)):
        assert lexigraft.prepare(text, folder, overwrite=True).words == ["here", "new", "words"]
