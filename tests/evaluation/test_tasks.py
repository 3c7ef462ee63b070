from itertools import pairwise

import numpy as np
import pytest
from peers import KeyedVectors
from scipy.spatial import distance
from scipy.stats import binomtest
from sklearn.metrics import average_precision_score
from synthetic import random_vectors

from lexigraft import Vectors, evaluate, load_lexicon
from lexigraft.evaluation.tasks.distances import sample_groups
from lexigraft.scores.row import accuracy_row


def by_metric(rows):
    return {row.metric: row.value for row in rows}


def test_analogies_equal_gensims(write):
    vectors = random_vectors((f"w{n}" for n in range(40)), dim=6)
    keyed = KeyedVectors(6)
    keyed.add_vectors(vectors.words, vectors.matrix)
    generator = np.random.default_rng(0)
    triples = [generator.choice(vectors.words, 3, replace=False).tolist() for _ in range(60)]
    added, multiplied = (
        [answer([b, c], [a], topn=1)[0][0] for a, b, c in triples]
        for answer in (keyed.most_similar, keyed.most_similar_cosmul)
    )
    sections = {"capitals": added, "gram1-plural": multiplied}
    text = "".join(
        f": {name}\n" + "".join(f"{' '.join(t)} {d}\n" for t, d in zip(triples, answers))
        for name, answers in sections.items()
    )
    agreement = np.mean(np.array(added) == multiplied)
    assert agreement < 1
    assert by_metric(evaluate(vectors, analogies=write("a.txt", text))) == {
        "semantic_3cosadd_accuracy": 1,
        "semantic_3cosmul_accuracy": agreement,
        "syntactic_3cosadd_accuracy": agreement,
        "syntactic_3cosmul_accuracy": 1,
    }


def test_synonym_questions_by_hand(write):
    vectors = Vectors(["big", "large", "red", "old"], [[1, 0], [1, 0.1], [0, 1], [-1, 0]])
    text = "big large red old\nbig red large old b\nbig old red large large\n"
    text += "big red large old\nlarge big red old\nbig absent red\n"
    (row,) = evaluate(vectors, synonyms=write("toefl.txt", text))
    assert (row.value, row.covered, row.total) == (0.8, 5, 6)


def test_generated_questions_are_labelled(write):
    base = random_vectors((f"a{n}" for n in range(30)), dim=20)
    vectors = Vectors(base.words + [f"b{n}" for n in range(30)], np.vstack([base.matrix] * 2))
    (row,) = evaluate(vectors, tasks=["synonyms"], lexicon=write("l.txt", "".join(f"a{n} b{n}\n" for n in range(30))))
    assert (row.dataset, row.value) == ("generated", 1)
    assert "generated from l.txt" in row.note


def test_ranking_equals_scikit_learn(write):
    vectors = random_vectors(f"w{n}" for n in range(41))
    pairs = [(f"w{n}", f"w{n + 1}") for n in range(40)]
    files = [
        write(name, "".join(f"{a} {b}\n" for a, b in some)) for name, some in (("s", pairs[:15]), ("r", pairs[15:]))
    ]
    cosines, similar = np.array([vectors.similarity(*pair) for pair in pairs]), np.arange(40) < 15
    found = similar[np.argsort(-cosines)[:20]].sum()
    assert by_metric(evaluate(vectors, ranking=files)) == pytest.approx(
        {
            "average_precision": average_precision_score(similar, cosines),
            "precision_in_top_half": found / 20,
            "recall_in_top_half": found / 15,
        }
    )


def test_distances_between_three_kinds_of_pair(corpus, glossary):
    vectors, lexicon = random_vectors(corpus.words), load_lexicon(glossary)
    groups = sample_groups(corpus.words, lexicon, corpus, 0)
    adjacent = {frozenset(pair) for sentence in corpus for pair in pairwise(sentence)}
    assert [len(pairs) for pairs in groups.values()] == [20, 20, 20]
    assert all(b in lexicon.synonyms(a) for a, b in groups["synonym"])
    assert all(frozenset(pair) in adjacent for pair in groups["contextual"])
    for row in evaluate(vectors, tasks=["distances"], lexicon=glossary, corpus=corpus.path):
        measure = getattr(distance, row.metric.split("_")[1])
        assert row.value == pytest.approx(
            np.mean([measure(vectors[a], vectors[b]) for a, b in groups[row.dataset]]), abs=1e-5
        )


def test_an_accuracys_interval_is_wilsons():
    row = accuracy_row("t", "d", "m", range(30), [1] * 21 + [0] * 9, 30)
    assert (row.low, row.high) == pytest.approx(binomtest(21, 30).proportion_ci(method="wilson"))
