import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.sparse import csr_array

from lexigraft import Vectors
from lexigraft.evaluation.tasks import analogies

WORDS = [form for number in range(12) for form in (f"w{number}", f"W{number}")][:20] + list("abcdefghij")


def best_answer(vectors, question, method):
    units = vectors.unit_rows(slice(None))
    a, b, c = units[question] @ units.T + 1
    scores = b + c - a if method == "3cosadd" else b * c / (a + 2e-6)
    given = {WORDS[row].lower() for row in question}
    return next(word for row in np.argsort(-scores, kind="stable") if (word := WORDS[row].lower()) not in given)


@settings(max_examples=25)
@given(st.integers(0, 1000))
@pytest.mark.parametrize("kind", ["dense", "tied", "sparse"])
def test_outcomes_are_those_of_scoring_every_word(monkeypatch, kind, seed):
    monkeypatch.setattr(analogies, "_QUESTIONS_AT_ONCE", 3)
    generator = np.random.default_rng(seed)
    matrix = generator.normal(size=(30, 4)) if kind == "dense" else np.eye(5, 4)[generator.integers(5, size=30)]
    vectors = Vectors(WORDS, csr_array(matrix) if kind == "sparse" else matrix)
    questions = generator.integers(30, size=(8, 3))
    best = [[best_answer(vectors, each, method) for each in questions] for method in analogies.METHODS]
    assert analogies.best_answers(vectors, questions) == best
