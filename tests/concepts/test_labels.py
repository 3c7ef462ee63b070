"""Shares by prediction-powered inference, on simulated scores whose truth is known."""

import numpy as np
import pytest

from lexigraft import LexigraftError
from lexigraft.concepts.labels import Calibration, read_labels
from lexigraft.groups.grouping import Grouping

COUNT = 3000
GROUPS = Grouping(["a", "b"], np.arange(COUNT) % 2, np.arange(COUNT), False)


def draws(truth, scores, count):
    generator = np.random.default_rng(0)
    for _ in range(count):
        labels = np.full(COUNT, np.nan)
        chosen = generator.choice(COUNT, 200, replace=False)
        labels[chosen] = truth[chosen]
        yield Calibration(scores[:, None], labels, 0), labels


def test_shares_are_right_although_the_scores_are_biased_in_one_group():
    generator = np.random.default_rng(1)
    truth = (generator.random(COUNT) < 0.3).astype(float)
    scores = 2.5 * truth + generator.normal(size=COUNT) + GROUPS.groups
    found = np.array([fit.shares(GROUPS) for fit, _ in draws(truth, scores, 60)])
    shares = np.array([truth[GROUPS.groups == group].mean() for group in (0, 1)])
    assert found[:, :, 0].mean(axis=0) == pytest.approx(shares, abs=0.015)
    assert np.mean((found[:, :, 1] < shares) & (shares < found[:, :, 2])) > 0.9
    # A hundred labels alone give 2 * 1.96 * sqrt(0.3 * 0.7 / 100).
    assert np.mean(found[:, :, 2] - found[:, :, 1]) < 0.85 * 0.18


def test_scores_that_know_nothing_show_no_agreement():
    generator = np.random.default_rng(2)
    fits = draws((generator.random(COUNT) < 0.5).astype(float), generator.normal(size=COUNT), 10)
    assert np.mean([fit.agreement(fit.probabilities)["kappa"] for fit, _ in fits]) == pytest.approx(0, abs=0.08)


def test_labelling_only_the_highest_documents_is_noticed():
    scores = np.random.default_rng(3).normal(size=COUNT)
    labels = np.where(scores > 1.5, np.arange(COUNT) % 2, np.nan)
    assert not Calibration(scores[:, None], labels, 0).seems_random()


def test_a_label_names_one_concept_or_several_or_none():
    found = read_labels(["Trade", "", "climate; trade", "sport"], "label", ["climate", "trade"], None)
    np.testing.assert_array_equal(found, [[0, 1], [np.nan, np.nan], [1, 1], [0, 0]])


def test_yes_and_no_are_the_poles_of_a_scale():
    found = read_labels(["1", "no", "TRUE"], "label", ["negative", "positive"], "positive")
    np.testing.assert_array_equal(found, [[0, 1], [1, 0], [0, 1]])


@pytest.mark.parametrize(
    ("values", "message"),
    [
        (["climate", "climat"], "close to climate"),
        (["yes", "no"], "several concepts"),
        (["", ""], "No document has"),
        (["trade", "-"], "could mean"),
    ],
)
def test_labels_that_would_be_misread_are_refused(values, message):
    with pytest.raises(LexigraftError, match=message):
        read_labels(values, "label", ["climate", "trade"], None)
