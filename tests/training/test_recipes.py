import pytest

from lexigraft import LexigraftError
from lexigraft.resources.recipes import packaged_configs
from lexigraft.runs.recipe import load_recipe
from lexigraft.studies.plan import load_plan


@pytest.mark.parametrize("name", packaged_configs())
def test_every_recipe_parses_and_is_stored_whole(write, name):
    recipe = load_recipe(name)
    assert load_recipe(write("stored.yaml", recipe.to_yaml())) == recipe


@pytest.mark.parametrize("name", packaged_configs(studies=True))
def test_every_study_parses(name):
    assert load_plan(name, {}).variants


def test_a_users_recipe_extends_another(write):
    write("base.yaml", "extends: word2vec\nmodel:\n  dim: 50\n")
    recipe = load_recipe(
        write(
            "mine.yaml", "extends: base.yaml\ndata:\n  sample: 1e-5\n  lexicon: my.txt\ntrainer:\nmodel.negatives: 7\n"
        ),
        {"seed": "3"},
    )
    assert (recipe.model.dim, recipe.model.negatives, recipe.model.learning_rate) == (50, 7, 0.025)
    assert (recipe.data.sample, recipe.data.lexicon, recipe.seed) == (1e-5, ["my.txt"], 3)


def test_norwegian_is_not_false(write):
    recipe = load_recipe(
        write("r.yaml", "extends: default\ncorpus: {language: no, lowercase: no}\nwandb: {name: 2024}\n")
    )
    assert (recipe.corpus.language, recipe.corpus.lowercase, recipe.wandb.name) == ("no", False, "2024")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("model:\n  dimm: 5\n", "no option model.dimm. Did you mean model.dim"),
        ("model:\n  window: 5\n", "Did you mean data.window"),
        ("vector_size: 5\n", "Did you mean model.dim"),
        ("model: {dim: many}\n", "model.dim must be a whole number"),
        ("data: {synonym_ratio: 1.5}\n", "synonym_ratio must be .* not 1.5"),
        ("seed: 1\nseed: 2\n", "line 2.*seed is given twice"),
        ("model:\n\tdim: 5\n", "line 2: not valid YAML"),
        ("seed: !!python/object/apply:os.getpid []\n", "not valid YAML"),
        ("a: &a [*a]\n", "expands to over"),
        ("extends: r.yaml\n", "extends itself"),
        ("format_version: 99\n", "Upgrade lexigraft"),
    ],
)
def test_a_bad_recipe_is_named(write, text, message):
    with pytest.raises(LexigraftError, match=rf"r\.yaml.*{message}"):
        load_recipe(write("r.yaml", text if "extends" in text else text + "extends: default\n"))
