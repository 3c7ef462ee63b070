"""Multiple-choice synonym questions in the style of TOEFL."""

from collections.abc import Iterator
from functools import cache, partial
from itertools import chain

import numpy as np

from lexigraft.evaluation.items import find_rows, words_in
from lexigraft.evaluation.questions import Questions, read_questions
from lexigraft.evaluation.task import Task, TaskData
from lexigraft.lexicon.lexicon import Lexicon
from lexigraft.scores.row import Row, accuracy_row
from lexigraft.text.function_words import FUNCTION_WORDS
from lexigraft.vectors.vectors import Vectors

GENERATED_QUESTIONS = 1000
_WRONG_CHOICES = 3
_CHOICES_AT_ONCE = 128


def synonym_pairs(lexicon: Lexicon, words: list[str], count: int, seed: int) -> list[tuple[str, str]]:
    """Sample up to `count` (word, synonym) pairs with both among `words`. Function words are left out."""
    generator = np.random.default_rng(seed)
    known = set(words) - FUNCTION_WORDS
    pairs: list[tuple[str, str]] = []
    for row in generator.permutation(len(words)).tolist():
        synonyms = [other for other in lexicon.synonyms(words[row], language=None) if other in known]
        if synonyms and words[row] in known:
            pairs.append((words[row], synonyms[generator.integers(len(synonyms))]))
            if len(pairs) == count:
                break
    return pairs


def generate_questions(lexicon: Lexicon, name: str, words: list[str], seed: int) -> Questions:
    """Generate multiple-choice synonym questions from a lexicon, whose name is `name`.

    The wrong choices are other questions' answers, so that frequency gives no hint.
    """
    generator = np.random.default_rng(seed)
    pairs = synonym_pairs(lexicon, words, GENERATED_QUESTIONS, seed)
    questions = []
    for word, answer in pairs:
        taken = {word, *lexicon.synonyms(word, language=None)}
        drawn = (pairs[place][1] for place in generator.integers(len(pairs), size=8 * _WRONG_CHOICES))
        wrong = list(dict.fromkeys(other for other in drawn if other not in taken))[:_WRONG_CHOICES]
        if len(wrong) == _WRONG_CHOICES:
            questions.append([word, answer, *wrong])
    return Questions("generated", questions, f"generated from {name}, which favours vectors that were made with it")


def synonym_questions(vectors: Vectors, benchmark: Questions) -> list[Row]:
    """Score how often the right choice has the highest cosine with the question's word. A tie counts as wrong.

    A question counts only if its word, its answer and at least one wrong choice have vectors.
    """
    total, sizes = len(benchmark.questions), np.array(list(map(len, benchmark.questions)), np.int64)
    starts = np.cumsum(sizes) - sizes
    rows = find_rows(vectors, list(chain.from_iterable(benchmark.questions)))
    asked = np.repeat(rows[starts], sizes)
    cosines, known = np.full(len(rows), -np.inf), np.flatnonzero((rows >= 0) & (asked >= 0))
    for start in range(0, len(known), _CHOICES_AT_ONCE):
        some = known[start : start + _CHOICES_AT_ONCE]
        cosines[some] = np.einsum("ij,ij->i", vectors.unit_rows(asked[some]), vectors.unit_rows(rows[some]))
    right = cosines[starts + 1]
    cosines[starts] = cosines[starts + 1] = -np.inf
    best_wrong = np.maximum.reduceat(cosines, starts)
    items = np.flatnonzero((right != -np.inf) & (best_wrong != -np.inf))
    correct = right[items] > best_wrong[items]
    return [accuracy_row("synonyms", benchmark.name, "synonym_accuracy", items, correct, total, note=benchmark.note)]


def _ask(questions: Questions, vectors: Vectors, sample: int | None) -> list[Row]:
    """Score the vectors on the questions. `sample` is ignored, and is there to fit `Task.run`."""
    return synonym_questions(vectors, questions)


def synonym_tasks(data: TaskData) -> Iterator[Task]:
    """Yield a task for each file of synonym questions or, if there is none, one with questions from the lexicon."""
    given = [read_questions(path, data.settings.encoding) for path in data.settings.synonyms]
    if given:
        for each in given:
            yield Task("synonyms", partial(_ask, each), None, words_in(each.questions), {each.name: each.questions})
    elif data.has_lexicon:
        generated = cache(lambda: generate_questions(data.lexicon, data.lexicon_name, data.words, data.settings.seed))
        yield Task("synonyms", lambda vectors, _: synonym_questions(vectors, generated()))
