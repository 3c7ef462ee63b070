"""What a random sample of labels adds: how well the scores agree with them, and each group's corrected share.

A logistic regression turns scores into chances, and is fitted by cross-validation. A share is the mean chance of all
documents, plus the mean error on the labelled ones. That is prediction-powered inference (Angelopoulos et al. 2023):
the share is unbiased however poor the scores are, and its interval is narrower the better they are.
"""

import difflib
import math
import re
from collections import Counter
from typing import Any

import numpy as np
from scipy.special import stdtrit

from lexigraft.console import counted, log
from lexigraft.errors import LexigraftError, require
from lexigraft.groups.columns import key_of
from lexigraft.groups.grouping import Grouping
from lexigraft.groups.regression import Estimate, group_means
from lexigraft.io.rows import parse_answer

PAPERS = ("Angelopoulos et al. (2023)",)
FOLDS = 5
# A group with fewer labels gets no share, since nothing then shows how far off its scores are.
FEWEST_IN_A_GROUP = 10
_UNCLEAR = frozenset(("-", "–", "—", ".", "?", "??", "???", "todo", "tbd", "unknown", "unlabelled", "unlabeled"))
_NEAR_MISS = 0.85
# Labelled documents whose mean score is so many standard errors from the others' are hardly a random sample.
_NOT_RANDOM = 4
_NO_ESTIMATE = Estimate(math.nan, math.nan, math.nan)


def read_labels(values: list[str], column: str, concepts: list[str], yes_means: str | None) -> np.ndarray:
    """Return a row for each document and a column for each concept: 1 or 0, or NaN if the document has no label.

    A label names one or several concepts, and any other value means none of them. Where `yes_means` one concept,
    the labels may be yes and no. With two concepts, no then means the other.
    """
    counts, numbers = Counter(filter(None, values)), {key_of(name): at for at, name in enumerate(concepts)}
    require(counts, f"No document has a value for {column}. Fill it in for a random sample, of 100 or more.")
    if marks := [value for value in counts if key_of(value) not in numbers and key_of(value) in _UNCLEAR]:
        raise LexigraftError(
            f"In {column}, {marks[0]!r} could mean that a document has no label, or that it has none of the concepts. "
            "Leave the cell empty for the first, and write none for the second."
        )
    rows = {value: np.zeros(len(concepts)) for value in counts}
    if numbers.keys().isdisjoint(map(key_of, counts)) and None not in map(parse_answer, counts):
        require(yes_means, f"{column} holds yes and no, but there are several concepts. Write the concept's name.")
        is_yes = np.array([name == yes_means for name in concepts])
        rows = {value: (is_yes == parse_answer(value)).astype(float) for value in counts}
    else:
        others: Counter[str] = Counter()
        for value, count in counts.items():
            parts = [value] if key_of(value) in numbers else re.split("[;,|]", value)
            for key in filter(None, map(key_of, parts)):
                if key in numbers:
                    rows[value][numbers[key]] = 1
                elif close := difflib.get_close_matches(key, numbers, 1, _NEAR_MISS):
                    raise LexigraftError(
                        f"The label {key!r} in {column} is no concept, but is close to {concepts[numbers[close[0]]]}. "
                        "Correct it, or write none."
                    )
                else:
                    others[key] += count
        shown = ", ".join(f"{key[:30]} ({count:,})" for key, count in others.most_common(8))
        require(
            any(row.any() for row in rows.values()),
            f"No label in {column} names a concept. It has {shown}, and the concepts are {', '.join(concepts)[:200]}.",
        )
        if others:
            log.info("These labels count as none of the concepts: %s.", shown)
    missing = np.full(len(concepts), np.nan)
    return np.array([rows.get(value, missing) for value in values])


class Calibration:
    """One concept's chances, fitted to the labels.

    Args:
        features: A row for each document, with the concept's score first. A row with NaN is left out.
        labels: 1 or 0 for each labelled document, and otherwise NaN. Each needs at least `FOLDS` documents.
        seed: The seed that deals the labelled documents into folds.
    """

    def __init__(self, features: np.ndarray, labels: np.ndarray, seed: int) -> None:
        from sklearn.linear_model import LogisticRegression
        from sklearn.model_selection import StratifiedKFold

        scored = np.flatnonzero(np.isfinite(features).all(axis=1))
        spreads = features[scored].std(axis=0)
        self._features = features = (features - features[scored].mean(axis=0)) / np.where(spreads > 0, spreads, 1)
        self._labelled = labelled = scored[np.isfinite(labels[scored])]
        self._labels, self.chances = labels, np.full(len(labels), np.nan)
        self.chances[scored], held_out = 0, np.zeros(len(labelled))
        for fitted, held in StratifiedKFold(FOLDS, shuffle=True, random_state=seed).split(labelled, labels[labelled]):
            model = LogisticRegression().fit(features[labelled[fitted]], labels[labelled[fitted]])
            self.chances[scored] += model.predict_proba(features[scored])[:, 1] / FOLDS
            held_out[held] = model.predict_proba(features[labelled[held]])[:, 1]
        self.chances[labelled] = held_out

    def agreement(self, ranking: np.ndarray) -> dict[str, Any]:
        """Compare the labels with the scores that rank the documents, and with the chances fitted without them."""
        from sklearn.metrics import cohen_kappa_score, roc_auc_score

        labels, chances = self._labels[self._labelled] == 1, self.chances[self._labelled]
        return {
            "labels": len(labels),
            "positive": int(labels.sum()),
            "auc": float(roc_auc_score(labels, ranking[self._labelled])),
            "accuracy": float(np.mean(labels == (chances > 0.5))),
            "kappa": float(cohen_kappa_score(labels, chances > 0.5)),
        }

    def seems_random(self) -> bool:
        """Return whether the labelled documents' scores are like those of a random sample."""
        return bool(abs(self._features[self._labelled, 0].mean()) * len(self._labelled) ** 0.5 < _NOT_RANDOM)

    def shares(self, grouping: Grouping) -> list[Estimate]:
        """Return each group's share of documents with the concept, or NaN for a group with too few labels."""
        grouping, errors = grouping._replace(controls=()), self._labels - self.chances
        shares = []
        for group, (mean, error) in enumerate(zip(group_means(self.chances, grouping), group_means(errors, grouping))):
            chances = self.chances[self._labelled[grouping.groups[self._labelled] == group]]
            if len(chances) < FEWEST_IN_A_GROUP:
                shares.append(_NO_ESTIMATE)
                continue
            # A small sample of a rare concept may happen to hold no error, although the chances expect some.
            expected = stdtrit(len(chances) - 1, 0.975) * math.sqrt(np.mean(chances * (1 - chances)) / len(chances))
            half = math.hypot(mean.high - mean.value, max(expected, error.high - error.value))
            value = mean.value + error.value
            shares.append(Estimate(*np.clip([value, value - half, value + half], 0, 1).tolist()))
        return shares


def too_few_labels(labels: np.ndarray, concept: str) -> str:
    """Say why a concept's labels are too few to fit, or return nothing if they are enough."""
    positive, negative = int(np.sum(labels == 1)), int(np.sum(labels == 0))
    if min(positive, negative) >= FOLDS:
        return ""
    return (
        f"{concept} gets no share: {counted(positive, 'label')} say that a document has it and {negative:,} that it "
        f"has not, and at least {FOLDS} of each are needed."
    )
