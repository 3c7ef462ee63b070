"""A checkpoint stands for its run's vectors, steps included."""

import shutil
import signal

import numpy as np
import pytest
from synthetic import QUICK

import lexigraft
from lexigraft.training.callbacks.saving import Saving


@pytest.fixture
def stopped(corpus, glossary, tmp_path, monkeypatch):
    def stop(callback, trainer, *rest):
        if trainer.current_epoch == 1:
            signal.raise_signal(signal.SIGINT)

    monkeypatch.setattr(Saving, "on_train_batch_start", stop)
    monkeypatch.chdir(tmp_path)
    shutil.copy(glossary, "mine.txt")
    with pytest.raises(lexigraft.Interrupted):
        lexigraft.train(corpus, "run", options=QUICK | {"graft": True, "data.lexicon": "mine.txt"})
    return tmp_path / "run"


def test_the_steps_are_applied_wherever_the_checkpoint_is(stopped, glossary, tmp_path, monkeypatch):
    text = lexigraft.load_vectors(stopped, table="input")
    expected = lexigraft.specialize(text, lexicon=glossary)
    assert expected.similarity("zbak", "zcak") > text.similarity("zbak", "zcak") + 0.3
    copied = shutil.copy(stopped / "checkpoints" / "last.ckpt", tmp_path / "copy.ckpt")
    monkeypatch.chdir(stopped)
    for source in (stopped, stopped / "checkpoints" / "last.ckpt", copied, lexigraft.export(stopped, "v.bin")):
        np.testing.assert_allclose(lexigraft.load_vectors(source).matrix, expected.matrix, atol=1e-5)
    assert "zcak" in dict(lexigraft.neighbors(stopped, "zbak")["zbak"])
    assert "zcak" not in dict(lexigraft.neighbors(stopped, "zbak", table="input")["zbak"])


def test_another_lexicon_is_never_grafted_in_its_place(stopped, tmp_path):
    expected = lexigraft.load_vectors(stopped)
    (tmp_path / "mine.txt").write_text("zdak zfak\n")
    np.testing.assert_allclose(lexigraft.load_vectors(stopped).matrix, expected.matrix, atol=1e-5)
    shutil.rmtree(stopped / "lexicon-copies")
    with pytest.raises(lexigraft.LexigraftError, match="has changed.*--table"):
        lexigraft.load_vectors(stopped)
