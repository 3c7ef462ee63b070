"""Benchmarks, labelled documents and tables of text are read as they are meant, or refused."""

import numpy as np
import pytest

import lexigraft
from lexigraft import LexigraftError, Vectors
from lexigraft.evaluation.labelled_texts import labelled_texts
from lexigraft.io.word_pairs import read_word_pairs

CHAT = "anna,text,Hello there\nben,text,Good morning\nanna,image,A cat\nben,text,See you\n"


def labels(path):
    return [each.label for each in labelled_texts(path, None)]


def test_a_chat_export_with_no_header_needs_its_columns_number(write):
    path = write("chat.csv", CHAT)
    with pytest.raises(LexigraftError, match="no header has a column 'text'"):
        lexigraft.prepare(path)
    assert next(iter(lexigraft.prepare(path, text_column="3", min_count=1))) == ["hello", "there"]


def test_two_columns_named_text_are_refused(write):
    with pytest.raises(LexigraftError, match="2 columns are named 'text'"):
        lexigraft.prepare(write("t.csv", "text,text\nthe first,the second\n"))
    with pytest.raises(LexigraftError, match="the text could be in"):
        labels(write("d.csv", "text,text,label\nthe first,the second,a\n"))


def test_a_models_column_is_never_the_score(write):
    path = write("b.csv", "word1,word2,human,model_similarity\nold,new,1.5,0.7\ncat,dog,4.5,0.2\n")
    assert read_word_pairs(path).scores.tolist() == [1.5, 4.5]


@pytest.mark.parametrize(
    "content",
    [
        'word1,word2,score,note\nold,new,1.5,"two\nlines"\ncat,dog,4.5,\n',
        "word 1\tword 2\tscore\nold new 1.5\ncat dog 4.5\n",
        "Word 1,Word 2,Human (mean),1,2,3\nold,new,1.5,1,2,1.5\ncat,dog,4.5,4,5,4.5\n",
    ],
)
def test_a_benchmark_as_people_save_it(write, content):
    benchmark = read_word_pairs(write("b.txt", content))
    assert (benchmark.pairs, benchmark.scores.tolist()) == ([("old", "new"), ("cat", "dog")], [1.5, 4.5])


def test_a_first_pair_with_no_score_is_not_dropped_in_silence(write, warned):
    assert read_word_pairs(write("b.tsv", "gem\tjewel\t\nold\tnew\t1.5\n")).pairs == [("old", "new")]
    assert "line 1" in warned[0]


def test_plain_sentences_have_no_labels(write):
    with pytest.raises(LexigraftError, match="plain sentences"):
        labels(write("d.txt", "The cat sat on the mat.\nDogs bark at night.\nWe went home.\n"))


def test_years_are_no_classes(write, tmp_path):
    write("docs/sport/2019/a.txt", "a match")
    write("docs/law/2020/b.txt", "a court")
    assert sorted(labels(tmp_path / "docs")) == ["law", "sport"]
    with pytest.raises(LexigraftError, match="::columns="):
        labels(write("d.tsv", "1\t2019\ta long match\n2\t2020\ta long trial\n"))


def test_a_class_is_one_with_and_without_a_decimal_point(write, tmp_path):
    write("set/train.csv", "text,label\na match,1\n")
    write("set/test.csv", "text,label\na game,1.0\n")
    assert labels(tmp_path / "set") == ["1", "1"]


@pytest.mark.parametrize("known", ["puppy", "pup"])
def test_either_answer_of_an_analogy_counts(write, known):
    vectors = Vectors(
        ["cat", "kitten", "dog", known, "car"], np.array([[1, 0, 0], [1, 0, 1], [0, 1, 0], [0, 1, 1], [1, 1, -1]])
    )
    row = lexigraft.evaluate(vectors, analogies=write("a.txt", ": young\ncat kitten dog puppy/pup\n"))[0]
    assert (row.value, row.covered) == (1, 1)
