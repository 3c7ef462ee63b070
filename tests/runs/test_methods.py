"""The sentences for a paper say what a run really did."""

from pathlib import Path

import pytest

from lexigraft import Run
from lexigraft.runs.methods import describe_recipe, describe_run, lexicon_title
from lexigraft.runs.recipe import load_recipe
from lexigraft.specialization.steps import STEPS

METRICS = {"text": {"words": 12_345, "documents": 7}, "epochs": [{"epoch": 3}], "lexicons": ["mine.csv", "wordnet"]}


def described(options, text_alone=False, **metrics):
    sentences, papers = describe_recipe(load_recipe(None, options), METRICS | metrics, text_alone)
    return " ".join(sentences), papers


@pytest.mark.parametrize(
    "said",
    ["a German text of 12,345 words in 7 documents", "50 dimensions", "3 epochs", "the seed 4", "mine.csv and WordNet"],
)
def test_the_runs_own_settings_are_stated(said):
    assert said in described({"corpus.language": "de", "model.dim": 50, "seed": 4})[0]


def test_each_method_that_was_used_is_cited():
    papers = described({"model.subwords": True, "retrofit": True})[1]
    assert papers == ["Mikolov et al. (2013)", "Bojanowski et al. (2017)", "Faruqui et al. (2015)", "Miller (1995)"]


@pytest.mark.parametrize("method", [each for each in STEPS if each != "translate"])
def test_a_step_is_named_only_for_the_vectors_that_had_it(method):
    options = {"specialize": [{"method": method}]}
    assert "The vectors were then" in described(options)[0]
    assert "The vectors were then" not in described(options, text_alone=True)[0]


def test_a_file_is_never_taken_for_a_published_lexicon():
    assert lexicon_title("wordnet-extract.csv") == "wordnet-extract.csv"


@pytest.mark.parametrize("release", ["v1", "v2", "v4"])
def test_an_earlier_releases_run_is_described(release):
    sentences, _ = describe_run(Run(Path(__file__).parents[1] / "fixtures" / release / "run"), text_alone=True)
    assert "skip-gram" in sentences[1]
