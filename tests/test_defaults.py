"""One default, whichever way the user comes in, and an option changes only itself."""

from dataclasses import asdict

import numpy as np
import pytest
import yaml
from synthetic import random_vectors

import lexigraft
from lexigraft import LexigraftError
from lexigraft.cli.main import main
from lexigraft.runs.recipe import load_recipe
from lexigraft.studies.plan import load_plan

DEFAULT = load_recipe(None)


def methods(recipe):
    return [step.method for step in recipe.specialize]


def changed(recipe, base=DEFAULT):
    return {name for name, value in recipe.flat().items() if base.flat()[name] != value}


def test_the_settings_classes_have_the_default_recipes_values():
    assert DEFAULT.data == lexigraft.PairSettings()
    assert DEFAULT.model == lexigraft.SkipGramSettings()
    assert methods(DEFAULT) == ["graft"]


def test_the_datamodule_makes_no_pair_from_a_lexicon(corpus):
    batch = next(iter(lexigraft.SkipGramDataModule(corpus).train_dataloader()))
    assert not batch.is_augmented.any()


@pytest.mark.parametrize(
    ("name", "value"),
    [("data.synonym_ratio", 0.1), ("model.partition", 0.5), ("data.lexicon_contexts", "all"), ("data.window", 2)],
)
def test_an_option_changes_only_itself(name, value):
    assert changed(load_recipe(None, {name: value})) == {name}


def test_an_option_at_its_default_changes_nothing():
    assert load_recipe(None, {"data.synonym_ratio": 0}) == DEFAULT


def test_specialize_grafts(corpus, glossary):
    vectors = random_vectors(corpus.words)
    unnamed, named = (lexigraft.specialize(vectors, lexicon=glossary, **each) for each in ({}, {"method": "graft"}))
    np.testing.assert_array_equal(unnamed.matrix, named.matrix)


@pytest.mark.parametrize(("flags", "expected"), [(["--graft", "false"], []), (["--graft.whiten", "0.1"], [0.1])])
def test_flags_switch_and_set_the_graft(corpus, glossary, tmp_path, flags, expected):
    quick = ["--model.dim=8", "--trainer.max_epochs=1", "--evaluation.tasks", f"--data.lexicon={glossary}"]
    assert main(["train", str(corpus.path), "--out", str(tmp_path), *quick, *flags]) == 0
    stored = yaml.safe_load((tmp_path / "config.yaml").read_text())
    assert [step["whiten"] for step in stored["specialize"]] == expected


def test_a_recipe_changes_one_setting_of_a_step(write):
    recipe = load_recipe(write("r.yaml", "extends: best\ngraft: {trust: 0.1}\nretrofit: true\n"))
    assert asdict(recipe.specialize[0]) == asdict(load_recipe("best").specialize[0]) | {"trust": 0.1}
    assert methods(recipe) == ["graft", "retrofit"]


def test_distilled_is_best_and_then_a_teacher():
    assert load_recipe("distilled", {"distill": False}) == load_recipe("best")
    assert methods(load_recipe("distilled")) == ["graft", "distill"]


def test_a_grid_switches_and_sets_the_graft(write):
    text = "runs:\n- {recipe: best, grid: {graft.whiten: [0, 0.3]}}\n- {recipe: default, grid: {graft: [false]}}"
    recipes = [load_recipe(each.recipe, each.options) for each in load_plan(write("s.yaml", text), {}).variants]
    assert [[(step.whiten, step.passes) for step in each.specialize] for each in recipes] == [[(0, 6)], [(0.3, 6)], []]


def test_a_setting_of_a_step_that_is_not_there_is_refused():
    with pytest.raises(LexigraftError, match="no step graft"):
        load_recipe("word2vec", {"graft.whiten": 0.1})


@pytest.mark.parametrize(
    ("text", "line"),
    [
        ("model: {dim: 50}\n", "extends: skipgram"),
        ("method: struct2seq\n", "extends: struct2seq"),
        ("extends: null\n", "format_version: 1"),
        ("extends: default\nspecialize: [{keep: 0.5}]\n", "method: retrofit"),
    ],
)
def test_a_recipe_whose_meaning_would_change_is_refused_with_the_line_to_add(write, text, line):
    with pytest.raises(LexigraftError, match=rf"r\.yaml.*`{line}`"):
        load_recipe(write("r.yaml", text))


def test_a_study_entry_names_its_recipe(write):
    with pytest.raises(LexigraftError, match="`recipe: skipgram`"):
        load_plan(write("s.yaml", "runs: [{name: plain}]"), {})


def test_a_study_of_version_1_keeps_its_meaning(write):
    plan = load_plan(write("s.yaml", "format_version: 1\nruns: [{name: a, options: {specialize: [{alpha: 2}]}}]"), {})
    recipe = load_recipe(plan.variants[0].recipe, plan.variants[0].options, plan.origin)
    assert changed(recipe, load_recipe("skipgram")) == {"specialize"}
    assert methods(recipe) == ["retrofit"]


def test_train_points_from_a_flag_of_prepare_to_its_own(corpus, tmp_path, capsys):
    assert main(["train", str(corpus.path), "--out", str(tmp_path), "--min_count", "3"]) == 2
    assert "Did you mean --corpus.min_count?" in capsys.readouterr().err
