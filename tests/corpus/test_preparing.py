import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from synthetic import conllu

import lexigraft
from lexigraft import LexigraftError, prepare
from lexigraft.corpus import shard_jobs
from lexigraft.randomness import permute

TEXT = "The Price , 12.45 !\nalone\n"


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ({}, [["the", "price", "12.45"]]),
        ({"lowercase": False}, [["The", "Price", "12.45"]]),
        ({"mask_digits": True}, [["the", "price", "##.##"]]),
        ({"drop_punctuation": False}, [["the", "price", ",", "12.45", "!"]]),
        ({"min_sentence_length": 1}, [["the", "price", "12.45"], ["alone"]]),
    ],
)
def test_each_step_is_an_option(write, options, expected):
    assert list(lexigraft.prepare(write("t.txt", TEXT), tokenizer="whitespace", min_count=1, **options)) == expected


def test_the_vocabulary_is_counted_and_ordered(write):
    corpus = lexigraft.prepare(write("t.txt", "b a c\nc a\nc b d\n"), min_count=2)
    assert (corpus.words, corpus.counts.tolist(), corpus.word_count) == (["c", "a", "b"], [3, 2, 2], 8)
    with pytest.raises(LexigraftError, match="min_count 4 empties the corpus"):
        lexigraft.prepare(corpus.path, min_count=4)


def test_the_subset_is_seeded(text_file, tmp_path):
    one, same, other = (
        list(lexigraft.prepare(text_file, tmp_path / name, tokenizer="whitespace", subset=0.2, seed=seed))
        for name, seed in (("a", 1), ("b", 1), ("c", 2))
    )
    assert one == same != other
    assert len(one) == pytest.approx(600, abs=70)


def test_the_store_opens_in_datasets(corpus):
    import datasets

    table = datasets.load_from_disk(corpus.path)
    assert [corpus.words[token] for token in table[0]["tokens"]] == next(iter(corpus))
    assert {name: len(split) for name, split in corpus.to_datasets().items()} == {
        "train": 2850,
        "validation": 150,
        "test": 0,
    }


@given(st.integers(1, 3000), st.integers(0, 2**32))
def test_a_shuffle_is_a_permutation(size, seed):
    assert sorted(permute(np.arange(size), size, seed).tolist()) == list(range(size))


def test_punctuation_hands_its_children_up_and_roots_are_joined(write):
    rows = [("a", "X", 0, "root"), ("-", "PUNCT", 1, "punct"), ("b", "X", 2, "appos"), ("c", "X", 0, "root")]
    sentence = next(lexigraft.prepare(write("t.conllu", conllu(rows)), min_count=1).annotated_sentences())
    assert (sentence.words, sentence.heads, sentence.relations) == (
        ["a", "b", "c"],
        [-1, 0, 0],
        ["root", "appos", "dep"],
    )


def test_spacy_tags_and_parses(write):
    pytest.importorskip("en_core_web_sm")
    corpus = lexigraft.prepare(write("t.txt", "He experimented on pea plants."), annotate="parse", min_count=1)
    sentence = next(corpus.annotated_sentences())
    assert (sentence.tags[:3], sentence.heads) == (["PRON", "VERB", "ADP"], [1, -1, 1, 4, 2])


def test_a_missing_model_says_how_to_get_it(write):
    with pytest.raises(LexigraftError, match="spacy download xx_absent"):
        lexigraft.prepare(write("t.txt", "Two words."), annotate="pos", spacy_model="xx_absent")


def test_an_interruption_keeps_finished_shards(text_file, corpus, tmp_path, monkeypatch):
    process, processed = shard_jobs._process_job, []

    def interrupted(job):
        if job.number == 4:
            raise KeyboardInterrupt
        process(job)

    monkeypatch.setitem(shard_jobs.SHARD_CHARACTERS, "whitespace", 10_000)
    monkeypatch.setattr(shard_jobs, "_process_job", interrupted)
    with pytest.raises(KeyboardInterrupt):
        lexigraft.prepare(text_file, tmp_path / "out", tokenizer="whitespace")
    with pytest.raises(LexigraftError, match="only partly prepared"):
        lexigraft.train(tmp_path / "out", tmp_path / "run")
    monkeypatch.setattr(shard_jobs, "_process_job", lambda job: (processed.append(job.number), process(job)))
    assert list(lexigraft.prepare(text_file, tmp_path / "out", tokenizer="whitespace")) == list(corpus)
    assert min(processed) == 4


def test_a_corpus_is_not_overwritten_unasked(corpus, text_file):
    with pytest.raises(LexigraftError, match="already holds a corpus"):
        lexigraft.prepare(text_file, corpus.path)


def test_the_cache_follows_the_text(write):
    path = write("t.txt", "one two")
    assert lexigraft.prepare(path, min_count=1).path == lexigraft.prepare(path, min_count=1).path
    assert lexigraft.prepare(write("t.txt", "one two three"), min_count=1).word_count == 3


TEXTS = ["The cat sat.", "A dog ran."]


@pytest.mark.parametrize(
    "given",
    [TEXTS, pd.Series([TEXTS[0], float("nan"), None, TEXTS[1]]), pd.DataFrame({"id": [1, 2], "text": TEXTS})],
    ids=["list", "series", "frame"],
)
def test_pythons_own_data_is_read(given, tmp_path):
    assert list(lexigraft.prepare(given, tmp_path / "c", min_count=1)) == [["the", "cat", "sat"], ["a", "dog", "ran"]]


@pytest.mark.parametrize(
    "text",
    [
        "今日は天気がとても良いので、公園へ散歩に行きました。猫が好きです。\n",
        "วันนี้อากาศดีมากฉันจึงไปเดินเล่นที่สวน แล้วกลับบ้าน\n",
    ],
)
def test_text_without_spaces_needs_its_language(write, tmp_path, text):
    file = write("text.txt", text * 20)
    with pytest.raises(LexigraftError, match="--language"):
        prepare(file)
    with pytest.raises(LexigraftError, match="--corpus.language"):
        lexigraft.train(file, tmp_path / "run", config="word2vec")


def test_a_quotation_without_spaces_is_no_obstacle(write):
    text = "The title of the book that she had read twice was long.\n" * 20 + "It is 吾輩は猫であるという本.\n"
    assert "title" in prepare(write("text.txt", text)).words
