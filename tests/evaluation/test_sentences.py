import csv
import io

import numpy as np
import ot
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.distance import cdist, cosine
from scipy.stats import spearmanr
from sklearn.feature_extraction.text import TfidfVectorizer
from synthetic import QUICK_TREES, TOPICS, random_vectors, topic_sentences

import lexigraft
from lexigraft import LexigraftError
from lexigraft.io.sentence_pairs import read_sentence_pairs

ROWS = [
    ("A man plays, loudly.", 'He said "no"; she left.', 4.5),
    ("It costs 3,50 now.", "Prices rose by 2.", 0.25),
    ("Dogs bark at night.", "A dog is barking.", 3.0),
    ("The cat sleeps.", "Rain fell all day.", 1.0),
]


def table(rows, separator=","):
    text = io.StringIO()
    csv.writer(text, delimiter=separator).writerows(rows)
    return text.getvalue()


@pytest.fixture
def benchmark(write):
    sentences, scores = topic_sentences(80), np.random.default_rng(0).random(40)
    texts = list(map(" ".join, sentences))
    return write("sts.csv", table(zip(texts[:40], texts[40:], scores))), sentences, scores


def scores_of(source, path):
    rows = lexigraft.evaluate(source, sentences=path)
    assert all(row.low <= row.value <= row.high for row in rows)
    return {row.metric.removeprefix("spearman_"): row.value for row in rows}


def fuzzy_jaccard(first, second):
    degrees = [[max(0, *(word @ own for own in each)) for each in (first, second)] for word in [*first, *second]]
    return sum(map(min, degrees)) / sum(map(max, degrees))


def test_each_method_agrees_with_its_definition(benchmark):
    path, sentences, scores = benchmark
    vectors = random_vectors([word for topic in TOPICS for word in topic])
    shares = vectors.vocabulary.frequencies / vectors.vocabulary.frequencies.sum()
    bags = [[vectors.row_of(word) for word in sentence] for sentence in sentences]
    weights, matrix = 3e-4 / (3e-4 + shares), vectors.matrix.astype(float)
    weighted = np.array([(weights[bag, None] * matrix[bag]).mean(axis=0) for bag in bags])
    first = np.linalg.eigh(weighted.T @ weighted)[1][:, -1]
    rows = {
        "tfidf": TfidfVectorizer(analyzer=list).fit_transform(sentences).toarray(),
        "mean": np.array([matrix[bag].mean(axis=0) for bag in bags]),
        "sif": weighted - np.outer(weighted @ first, first),
        "encode": vectors.encode(map(" ".join, sentences)),
    }
    distances = {name: list(map(cosine, each[:40], each[40:])) for name, each in rows.items()}
    distances["wmd"] = [
        ot.emd2(weights[a] / weights[a].sum(), weights[b] / weights[b].sum(), cdist(matrix[a], matrix[b], "cosine"))
        for a, b in zip(bags, bags[40:])
    ]
    scaled = weights[:, None] * matrix / np.linalg.norm(matrix, axis=1, keepdims=True)
    distances["dynamax"] = [-fuzzy_jaccard(scaled[list({*a})], scaled[list({*b})]) for a, b in zip(bags, bags[40:])]
    expected = {name: -spearmanr(each, scores).statistic for name, each in distances.items()}
    assert scores_of(vectors, path) == pytest.approx(expected, abs=1e-3)


def test_a_struct2seq_run_is_scored_by_its_encoder_too(benchmark, parsed_corpus, tmp_path):
    pytest.importorskip("en_core_web_sm")
    path, sentences, scores = benchmark
    lexigraft.train(parsed_corpus, tmp_path / "run", config="struct2seq", options=QUICK_TREES)
    rows = lexigraft.encode(tmp_path / "run", list(map(" ".join, sentences))).astype(float)
    expected = -spearmanr(list(map(cosine, rows[:40], rows[40:])), scores).statistic
    assert scores_of(tmp_path / "run", path)["tree"] == pytest.approx(expected, abs=0.01)


def test_a_file_without_any_word_is_refused(write):
    with pytest.raises(LexigraftError, match="no words"):
        lexigraft.evaluate(random_vectors("a b"), sentences=write("marks.csv", table([("?", "!", n) for n in (1, 2)])))


@given(
    separator=st.sampled_from(",;\t|"),
    score_place=st.integers(0, 2),
    header=st.booleans(),
    numbered=st.booleans(),
    title=st.sampled_from(["", "My benchmark\n\n"]),
)
def test_any_layout_reads_the_same(write, separator, score_place, header, numbered, title):
    rows = [("Sentence 1", "Sentence 2", "Score")] * header + ROWS
    rows = [[*row[:2][:score_place], row[2], *row[:2][score_place:]] for row in rows]
    rows = [["id" if header and not n else n] * numbered + row for n, row in enumerate(rows)]
    read = read_sentence_pairs(write("pairs.txt", title + table(rows, separator)))
    assert list(zip(read.sentences[:4], read.sentences[4:], read.scores)) == ROWS


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ("One cat sat.,Two cats sat.,high", "line 5.*'high' is not a number"),
        ("One cat sat.,,2", "line 5: expected two sentences"),
        ("One cat sat.,In 1990,2,4", "line 5: more cells"),
    ],
)
def test_a_damaged_row_is_named(write, row, message):
    with pytest.raises(LexigraftError, match=message):
        read_sentence_pairs(write("pairs.csv", table(ROWS) + row))


def test_a_header_alone_is_refused(write):
    with pytest.raises(LexigraftError, match="below the header"):
        read_sentence_pairs(write("pairs.csv", "sentence1,sentence2,1"))
