import sys

import pytest

import lexigraft
from lexigraft.corpus import head_start as module
from lexigraft.corpus.head_start import gains_from_head_start, head_start
from lexigraft.corpus.settings import CorpusSettings

SETTINGS = CorpusSettings(tokenizer="whitespace", min_count=1)


def test_another_process_gives_the_same_corpus_and_warnings(write, tmp_path, warned):
    path = write("text.txt", "The cat sat\nthe dog ran\n")
    with head_start(path, SETTINGS, []) as wait:
        corpus = wait()
    assert len(warned) == 1
    assert "'The' and 'the'" in warned[0]
    assert list(corpus) == list(lexigraft.prepare(path, tmp_path / "corpus", tokenizer="whitespace", min_count=1))


def test_its_terms_come_from_the_lexicon(write):
    lexicon = lexigraft.load_lexicon(write("glossary.txt", "heart attack\tinfarct\n"))
    settings = CorpusSettings(phrases=True, min_count=1)
    with head_start(write("text.txt", "A heart attack hurts.\n" * 9), settings, [lexicon]) as wait:
        assert "heart_attack" in wait().words


def test_its_error_names_the_line(write):
    path = write("text.txt", b"a b\nc \xff\n")
    with head_start(path, SETTINGS, []) as wait, pytest.raises(lexigraft.LexigraftError, match="line 2: byte 0xFF"):
        wait()


def test_only_sizeable_raw_files_gain(write, corpus, monkeypatch):
    monkeypatch.setattr(module, "usable_cores", lambda: 2)
    large = write("large.txt", "a b\n" * 30_000)
    monkeypatch.setitem(sys.modules, "pytorch_lightning", None)
    assert not gains_from_head_start(large, SETTINGS)
    monkeypatch.delitem(sys.modules, "pytorch_lightning")
    assert gains_from_head_start(large, SETTINGS)
    assert not gains_from_head_start(large, CorpusSettings(annotate="pos"))
    for given in (write("small.txt", "a b\n"), corpus, corpus.path, [["a", "b"]]):
        assert not gains_from_head_start(given, SETTINGS)
