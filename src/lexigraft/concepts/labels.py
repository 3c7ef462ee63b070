"""Checking scores against a labelled random sample, and estimating each group's share of documents with a concept.

A logistic regression, fitted by cross-validation, turns scores into probabilities. A share is the mean probability of
all documents, plus the mean error on the labelled ones. That is prediction-powered inference (Angelopoulos et al.
2023): the share is unbiased however poor the scores are, and better scores give a narrower interval.
"""

import difflib
import math
import re
from collections import Counter
from typing import Any

import numpy as np
from scipy.special import stdtrit

from lexigraft.console import log, pluralize
from lexigraft.errors import LexigraftError, require
from lexigraft.groups.columns import normalise_value
from lexigraft.groups.grouping import Grouping
from lexigraft.groups.regression import Estimate, group_means
from lexigraft.io.rows import parse_answer

PAPERS = ("Angelopoulos et al. (2023)",)
FOLDS = 5
# A group with fewer labels gets no share, since the error of its scores cannot be estimated.
FEWEST_IN_A_GROUP = 10
_UNCLEAR = frozenset(("-", "–", "—", ".", "?", "??", "???", "todo", "tbd", "unknown", "unlabelled", "unlabeled"))
_NEAR_MISS = 0.85
# If the labelled documents' mean score is this many standard errors from the overall mean, the sample is not random.
_NOT_RANDOM = 4
_NO_ESTIMATE = Estimate(math.nan, math.nan, math.nan)


def read_labels(values: list[str], column: str, concepts: list[str], yes_means: str | None) -> np.ndarray:
    """Parse a label column into a document-by-concept matrix of 1 and 0, with NaN for unlabelled documents.

    A label names one or several concepts, and any other value means none of them. If `yes_means` names a concept, the
    labels may be yes and no. With two concepts, no then means the other. Ambiguous or misspelt labels are an error.
    """
    counts, numbers = Counter(filter(None, values)), {normalise_value(name): at for at, name in enumerate(concepts)}
    require(counts, f"No document has a value for {column}. Fill it in for a random sample, of 100 or more.")
    if marks := [
        value for value in counts if normalise_value(value) not in numbers and normalise_value(value) in _UNCLEAR
    ]:
        raise LexigraftError(
            f"In {column}, {marks[0]!r} could mean that a document has no label, or that it has none of the concepts. "
            "Leave the cell empty for the first, and write none for the second."
        )
    rows = {value: np.zeros(len(concepts)) for value in counts}
    if numbers.keys().isdisjoint(map(normalise_value, counts)) and None not in map(parse_answer, counts):
        require(yes_means, f"{column} holds yes and no, but there are several concepts. Write the concept's name.")
        is_yes = np.array([name == yes_means for name in concepts])
        rows = {value: (is_yes == parse_answer(value)).astype(float) for value in counts}
    else:
        others: Counter[str] = Counter()
        for value, count in counts.items():
            parts = [value] if normalise_value(value) in numbers else re.split("[;,|]", value)
            for key in filter(None, map(normalise_value, parts)):
                if key in numbers:
                    rows[value][numbers[key]] = 1
                elif close := difflib.get_close_matches(key, numbers, 1, _NEAR_MISS):
                    raise LexigraftError(
                        f"The label {key!r} in {column} is not a concept, but is close to "
                        f"{concepts[numbers[close[0]]]}. Correct it, or write none."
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
    """Each document's probability of having one concept, from a cross-validated logistic regression on the labels.

    Args:
        features: A row for each document, with the concept's score first. A row with NaN is left out.
        labels: 1 or 0 for each labelled document, and otherwise NaN. Both classes need at least `FOLDS` documents.
        seed: The random seed for splitting the labelled documents into folds.
    """

    def __init__(self, features: np.ndarray, labels: np.ndarray, seed: int) -> None:
        from sklearn.linear_model import LogisticRegression
        from sklearn.model_selection import StratifiedKFold

        scored = np.flatnonzero(np.isfinite(features).all(axis=1))
        spreads = features[scored].std(axis=0)
        self._features = features = (features - features[scored].mean(axis=0)) / np.where(spreads > 0, spreads, 1)
        self._labelled = labelled = scored[np.isfinite(labels[scored])]
        self._labels, self.probabilities = labels, np.full(len(labels), np.nan)
        self.probabilities[scored], held_out = 0, np.zeros(len(labelled))
        for fitted, held in StratifiedKFold(FOLDS, shuffle=True, random_state=seed).split(labelled, labels[labelled]):
            model = LogisticRegression().fit(features[labelled[fitted]], labels[labelled[fitted]])
            self.probabilities[scored] += model.predict_proba(features[scored])[:, 1] / FOLDS
            held_out[held] = model.predict_proba(features[labelled[held]])[:, 1]
        self.probabilities[labelled] = held_out

    def agreement(self, ranking: np.ndarray) -> dict[str, Any]:
        """Return the label counts, the AUC of the scores in `ranking`, and the accuracy and kappa of held-out
        predictions.
        """
        from sklearn.metrics import cohen_kappa_score, roc_auc_score

        labels, probabilities = self._labels[self._labelled] == 1, self.probabilities[self._labelled]
        return {
            "labels": len(labels),
            "positive": int(labels.sum()),
            "auc": float(roc_auc_score(labels, ranking[self._labelled])),
            "accuracy": float(np.mean(labels == (probabilities > 0.5))),
            "kappa": float(cohen_kappa_score(labels, probabilities > 0.5)),
        }

    def seems_random(self) -> bool:
        """Return whether the labelled documents' mean score is close enough to the overall mean for a random sample."""
        return bool(abs(self._features[self._labelled, 0].mean()) * len(self._labelled) ** 0.5 < _NOT_RANDOM)

    def shares(self, grouping: Grouping) -> list[Estimate]:
        """Estimate each group's share of documents with the concept, with a 95% interval. Too few labels give NaN."""
        grouping, errors = grouping._replace(controls=()), self._labels - self.probabilities
        shares = []
        for group, (mean, error) in enumerate(
            zip(group_means(self.probabilities, grouping), group_means(errors, grouping))
        ):
            probabilities = self.probabilities[self._labelled[grouping.groups[self._labelled] == group]]
            if len(probabilities) < FEWEST_IN_A_GROUP:
                shares.append(_NO_ESTIMATE)
                continue
            # A small sample of a rare concept may contain no error, although the probabilities predict some.
            expected = stdtrit(len(probabilities) - 1, 0.975) * math.sqrt(
                np.mean(probabilities * (1 - probabilities)) / len(probabilities)
            )
            half = math.hypot(mean.high - mean.value, max(expected, error.high - error.value))
            value = mean.value + error.value
            shares.append(Estimate(*np.clip([value, value - half, value + half], 0, 1).tolist()))
        return shares


def too_few_labels_message(labels: np.ndarray, concept: str) -> str:
    """Return a message if a concept has too few positive or negative labels to fit, and otherwise an empty string."""
    positive, negative = int(np.sum(labels == 1)), int(np.sum(labels == 0))
    if min(positive, negative) >= FOLDS:
        return ""
    return (
        f"The share of documents about {concept} cannot be estimated: it has {pluralize(positive, 'positive label')} "
        f"and {negative:,} negative, and at least {FOLDS} of each are needed."
    )
