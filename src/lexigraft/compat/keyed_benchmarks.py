"""The word-pair and analogy evaluations of `KeyedVectors`, with gensim's file formats and results."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from lexigraft.compat.keyed_queries import KeyedQueries
from lexigraft.compat.refusals import refuse_if
from lexigraft.io.lines import read_lines
from lexigraft.io.rows import parse_number
from lexigraft.io.sources import PathLike, single_source
from lexigraft.vectors.cosines import cosine
from lexigraft.vectors.nearest import nearest_rows
from lexigraft.vectors.vectors import unit_length


class KeyedBenchmarks(KeyedQueries):
    """The part of `KeyedVectors` that scores the vectors on benchmark files."""

    def evaluate_word_pairs(
        self,
        pairs: PathLike,
        delimiter: str = "\t",
        encoding: str = "utf8",
        restrict_vocab: int = 300_000,
        case_insensitive: bool = True,
        dummy4unknown: bool = False,
    ) -> tuple[Any, Any, float]:
        """Correlate the cosines of word pairs with the scores in a file that has two words and a score on each line.

        Return Pearson's and Spearman's correlation, each with its p-value, and the percentage of pairs with an unknown
        word. Only the first `restrict_vocab` keys count as known. A pair with an unknown word is skipped or, with
        `dummy4unknown`, gets the cosine 0.
        """
        from scipy import stats

        rows, scored, unknown = self._rows_by_word(restrict_vocab, case_insensitive), [], 0
        for line in _read_benchmark_lines(pairs, encoding, case_insensitive):
            cells = line.split(delimiter)
            score = parse_number(cells[2].strip()) if len(cells) == 3 and not line.startswith("#") else None
            if score is None:
                continue
            if cells[0] in rows and cells[1] in rows:
                scored.append((score, cosine(self.vectors[rows[cells[0]]], self.vectors[rows[cells[1]]])))
            else:
                unknown += 1
                scored += [(score, 0.0)] if dummy4unknown else []
        if not scored:
            raise ValueError(f"{pairs} has no line with two known words and a score, separated by {delimiter!r}.")
        gold, found = np.array(scored).T
        total = len(scored) if dummy4unknown else len(scored) + unknown
        return stats.pearsonr(gold, found), stats.spearmanr(gold, found), 100 * unknown / total

    def evaluate_word_analogies(
        self,
        analogies: PathLike,
        restrict_vocab: int = 300_000,
        case_insensitive: bool = True,
        dummy4unknown: bool = False,
        similarity_function: str = "most_similar",
    ) -> tuple[float, list[dict[str, Any]]]:
        """Answer the analogies in a file such as `questions-words.txt`, and return the accuracy and the sections.

        Each section is a dict with its name and its `correct` and `incorrect` questions. The last holds those of all
        sections. Only the first `restrict_vocab` keys count as known. A question with an unknown word is skipped or,
        with `dummy4unknown`, counts as incorrect.
        """
        refuse_if(similarity_function != "most_similar", "another similarity_function. Use lexigraft.evaluate")
        rows, units = self._rows_by_word(restrict_vocab, case_insensitive), unit_length(self.vectors[:restrict_vocab])
        words = self._words(restrict_vocab, case_insensitive)
        sections: list[dict[str, Any]] = []
        for name, questions in _read_sections(analogies, case_insensitive):
            known = [question for question in questions if all(word in rows for word in question)]
            answers = _answer_analogies(known, rows, units, words)
            right = {question for question, answer in zip(known, answers) if answer == question[3]}
            asked = questions if dummy4unknown else known
            outcomes = {"correct": [q for q in asked if q in right], "incorrect": [q for q in asked if q not in right]}
            sections.append({"section": name, **outcomes})
        total = {kind: [each for section in sections for each in section[kind]] for kind in ("correct", "incorrect")}
        accuracy = len(total["correct"]) / max(1, len(total["correct"]) + len(total["incorrect"]))
        return accuracy, [*sections, {"section": "Total accuracy", **total}]

    def _rows_by_word(self, limit: int, fold: bool) -> dict[str, int]:
        """Map the first `limit` keys, in upper case if `fold`, to their rows. Of equal keys, the first wins."""
        words = self._words(limit, fold)
        return dict(zip(reversed(words), reversed(range(len(words)))))

    def _words(self, limit: int, fold: bool) -> list[str]:
        """Return the first `limit` keys as strings, in upper case if `fold`."""
        return [str(key).upper() if fold else str(key) for key in self.index_to_key[:limit]]


def _read_benchmark_lines(path: PathLike, encoding: str | None, fold: bool) -> Iterator[str]:
    """Yield a benchmark file's lines. With `fold`, all but section headings are put in upper case."""
    with single_source(path) as source:
        for _, line in read_lines(source, encoding, compose=False):
            yield line.upper() if fold and not line.startswith(": ") else line


def _read_sections(path: PathLike, fold: bool) -> list[tuple[str, list[tuple[str, ...]]]]:
    """Parse an analogy file into each section's name and four-word questions, in upper case if `fold`."""
    sections: list[tuple[str, list[tuple[str, ...]]]] = []
    for line in _read_benchmark_lines(path, None, fold):
        if line.startswith(": "):
            sections.append((line[2:].strip(), []))
        elif len(line.split()) == 4:
            if not sections:
                raise ValueError(f"{path} must begin with a section's name, such as `: capitals`.")
            sections[-1][1].append(tuple(line.split()))
    return sections


def _answer_analogies(
    questions: list[tuple[str, ...]], rows: dict[str, int], units: np.ndarray, words: list[str]
) -> Iterator[str]:
    """Yield the answer to each analogy `a b c ?`: the word nearest to `b + c - a`, other than those three."""
    given = np.array([[rows[word] for word in question[:3]] for question in questions], np.int64).reshape(-1, 3)
    queries = units[given[:, 1]] + units[given[:, 2]] - units[given[:, 0]]
    for question, (found, _) in zip(questions, nearest_rows(units, np.ones(len(units)), queries, 5, given)):
        yield next((words[row] for row in found if words[row] not in question[:3]), "")
