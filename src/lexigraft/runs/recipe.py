"""Recipes, which hold every setting of a run, and their loading from YAML files and overrides."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

import yaml

from lexigraft.corpus.settings import CorpusSettings
from lexigraft.errors import LexigraftError, did_you_mean, require, require_choice, require_range
from lexigraft.io.locations import CONFIGS
from lexigraft.io.sources import PathLike
from lexigraft.io.upgrades import LEXICON_RULES, RECIPE
from lexigraft.io.yaml_files import read_yaml
from lexigraft.options import MODELS, build, chosen_seed, convert
from lexigraft.resources.recipes import locate_config
from lexigraft.runs.settings.evaluation import EvaluationSettings
from lexigraft.runs.settings.skipgram import PairSettings, SkipGramSettings
from lexigraft.runs.settings.struct2seq import Struct2SeqSettings, TreeSettings
from lexigraft.runs.settings.trainer import CheckpointSettings, TrainerSettings, WandbSettings
from lexigraft.specialization.link_step import LinkSettings
from lexigraft.specialization.spaces import require_narrow
from lexigraft.specialization.step import StepSettings
from lexigraft.specialization.steps import STEPS, resolve_steps, step_order, step_settings
from lexigraft.vectors.vectors import check_partition

_SCALARS: dict[str, Any] = {
    "method": str,
    "seed": int,
    "deterministic": bool,
    "continue_from": str | None,
    "lexicon_formats": dict[str, str],
    "lexicon_rules": int,
}


class Method(NamedTuple):
    """A training method's settings classes, and the import paths of its data module and model.

    The last two are not imported here, so that reading a recipe does not load torch.
    """

    data_settings: type
    model_settings: type
    data_class: str
    model_class: str


METHODS = {
    "skipgram": Method(
        PairSettings,
        SkipGramSettings,
        "lexigraft.models.word2vec.data:SkipGramDataModule",
        "lexigraft.models.word2vec.module:SkipGram",
    ),
    "struct2seq": Method(
        TreeSettings,
        Struct2SeqSettings,
        "lexigraft.models.struct2seq.data:TreeDataModule",
        "lexigraft.models.struct2seq.module:Struct2Seq",
    ),
}


class Origin(NamedTuple):
    """The rules for reading the recipes of a run or study from an earlier release, so that they keep their meaning.

    `unstated_version` is the format version of files that state none. `renamed` maps a shipped recipe's old name to its
    current one. `kept` lists the options that a stored run decides. `defaults` has the old value of each default that
    has changed, and `steps` has such defaults for each step's method.
    """

    unstated_version: int | None = None
    renamed: Mapping[str, str] = {}
    kept: Sequence[str] = ()
    defaults: Mapping[str, Any] = {}
    steps: Mapping[str, dict[str, Any]] = {}


CURRENT_RELEASE: Origin = Origin()


def sections_of(method: str) -> dict[str, type]:
    """Return the settings class of each section of a recipe, for the training method `method`."""
    return {
        "corpus": CorpusSettings,
        "data": METHODS[method].data_settings,
        "model": METHODS[method].model_settings,
        "trainer": TrainerSettings,
        "evaluation": EvaluationSettings,
        "checkpoint": CheckpointSettings,
        "wandb": WandbSettings,
    }


@dataclass(frozen=True)
class Recipe:
    """Every setting of a run, by section. `specialize` lists the steps that are applied after training."""

    corpus: CorpusSettings
    data: PairSettings | TreeSettings
    model: SkipGramSettings | Struct2SeqSettings
    trainer: TrainerSettings
    evaluation: EvaluationSettings
    checkpoint: CheckpointSettings
    wandb: WandbSettings
    specialize: list[StepSettings]
    method: str = "skipgram"
    seed: int = field(default_factory=chosen_seed)
    deterministic: bool = False
    continue_from: str | None = field(default=None, metadata=MODELS)
    lexicon_formats: dict[str, str] = field(default_factory=dict)
    """The format in which the run read each lexicon whose words are separated by spaces. See `LexiconCache`."""
    lexicon_rules: int = LEXICON_RULES
    """The version of the rules for parsing lexicons. A stored run keeps that of the release that began it."""

    def __post_init__(self) -> None:
        """Raise `LexigraftError` for an invalid seed, for options that conflict, or for steps in the wrong order."""
        require_range("seed", self.seed, 0, 2**32)
        if isinstance(self.model, SkipGramSettings) and isinstance(self.data, PairSettings):
            require(
                self.model.objective != "cbow" or self.data.lexicon_contexts == "none",
                "lexicon_contexts needs skip-gram. With CBOW, use synonym_ratio or a step such as graft.",
            )
            for step in self.specialize:
                adds_words = self.model.freeze and step_order(step.method)
                require(not adds_words, f"model.freeze cannot be used with {step.method}, which refits every word.")
            translates = any(step.method == "translate" for step in self.specialize)
            require(translates or not self.data.pivot or self.data.dictionary, "data.pivot needs a data.dictionary.")
            require(self.continue_from or not self.model.freeze, "model.freeze needs --continue_from.")
        last = all(step.method != "search" for step in self.specialize[:-1])
        require(last, "search must be the last step, since a later step would undo the word weights that it fits.")
        places = [step_order(step.method) for step in self.specialize]
        in_order = places == sorted(places) and places.count(step_order("translate")) < 2
        require(in_order, "Only search may follow translate, since other steps cannot handle the words that it adds.")
        for step in self.specialize:
            if step.method in ("graft", "distill", "translate"):
                require_narrow(self.model.dim, step.method)
            if isinstance(step, LinkSettings):
                check_partition(step.partition, self.model.dim)

    @property
    def trains_with_lexicon(self) -> bool:
        """Return whether a lexicon takes part in the training itself, and not only in the steps."""
        data = self.data
        return isinstance(data, PairSettings) and (data.synonym_ratio > 0 or data.lexicon_contexts != "none")

    @property
    def name_before_steps(self) -> str:
        """Return the label of the vectors before the steps: `text alone`, or `training alone` if it used a lexicon."""
        return "training alone" if self.trains_with_lexicon else "text alone"

    def flat(self) -> dict[str, Any]:
        """Return all settings as one dict with dotted names, such as `model.dim`."""
        return flatten(asdict(self))

    def stored(self) -> dict[str, Any]:
        """Return all settings as a nested dict for storage, with the format version and no parent recipe."""
        # It extends nothing, so that a later change to a shipped recipe cannot alter a stored run.
        return RECIPE.stamped({"extends": None, **dict.fromkeys(_SCALARS), **asdict(self)})

    def to_yaml(self) -> str:
        return yaml.safe_dump(self.stored(), sort_keys=False, allow_unicode=True)


def load_recipe(
    config: PathLike | None, overrides: Mapping[str, Any] | None = None, origin: Origin = CURRENT_RELEASE
) -> Recipe:
    """Load the recipe with this name or path, or else the default one, and apply `overrides`.

    An error that the file alone would also cause is prefixed with the file's name.
    """
    file = locate_config(config or "default")
    layers = [dict(origin.defaults), *(values for _, values in _read_layers(file, origin))]
    changes = RECIPE.opened(
        {**(overrides or {}), "extends": file}, "The options", origin.unstated_version or RECIPE.version
    )
    del changes["extends"]
    try:
        return _build_recipe([*layers, flatten(changes)], origin)
    except LexigraftError as error:
        try:
            _build_recipe(layers)
        except LexigraftError as own:
            if str(own) == str(error):
                raise LexigraftError(f"{file}: {error}") from None
        raise


def stored_recipe(content: dict[str, Any], where: object) -> Recipe:
    """Rebuild a recipe from the dict that `Recipe.stored` returned. `where` names the source in errors."""
    return _build_recipe(
        [flatten({name: value for name, value in RECIPE.opened(content, where).items() if name != "extends"})]
    )


def stated_corpus_options(config: PathLike, origin: Origin) -> dict[str, bool]:
    """Map each corpus option that a recipe's files set to True if a user's file sets it, or False for a shipped one.

    A run's `config.yaml`, which lists every option, is ignored.
    """
    stated: dict[str, bool] = {}
    for file, values in _read_layers(locate_config(config), origin):
        names = [key.removeprefix("corpus.") for key in values if key.startswith("corpus.")]
        # A run's config.yaml lists every option. Those describe that run's corpus, and are not requests for this one.
        if not {"text_column", "spacy_model", "min_sentence_length"} <= set(names):
            stated |= dict.fromkeys(names, not file.is_relative_to(CONFIGS))
    return stated


def names_language(config: PathLike, origin: Origin) -> bool:
    """Return whether a recipe's files state the corpus's language."""
    return any("corpus.language" in values for _, values in _read_layers(locate_config(config), origin))


def flatten(values: Mapping[str, Any]) -> dict[str, Any]:
    """Turn nested sections into dotted keys, such as `model.dim`. Keys that are already dotted are kept."""
    flat = {}
    for key, value in values.items():
        if key in sections_of("skipgram") or (key in STEPS and isinstance(value, Mapping)):
            require(value is None or isinstance(value, Mapping), f"{key} is a section: give {key}.NAME a value.")
            flat.update({f"{key}.{name}": each for name, each in (value or {}).items()})
        else:
            flat[str(key)] = value
    return flat


def _read_layers(file: Path, origin: Origin, extending: tuple[Path, ...] = ()) -> list[tuple[Path, dict[str, Any]]]:
    """Return `(path, flattened values)` for each recipe file that `file` extends, base first, and for `file` last.

    `extending` holds the files already visited, to detect cycles.
    """
    if file.parent == CONFIGS:
        file = file.with_stem(origin.renamed.get(file.stem, file.stem))
    require(
        file.resolve() not in extending,
        f"{file} extends itself. Change its `extends` line, or that of a recipe which it extends.",
    )
    written = read_yaml(file)
    content = RECIPE.opened(written, file, origin.unstated_version or RECIPE.version)
    require(
        "extends" in content,
        f"{file} must name the recipe that it changes. Add the line `extends: {content.get('method', 'skipgram')}` "
        "to keep what it meant in 0.2, or name another, such as default.",
    )
    parent = content.pop("extends")
    require(
        parent is not None or "format_version" in written or origin.unstated_version,
        f"{file} extends nothing. Add the line `format_version: 1` to keep what it meant in 0.2, or extend default.",
    )
    try:
        own = flatten(content)
        base = None if parent is None else locate_config(str(parent), file.parent)
    except LexigraftError as error:
        raise LexigraftError(f"{file}: {error}") from None
    return [*(_read_layers(base, origin, (*extending, file.resolve())) if base else []), (file, own)]


def _build_recipe(layers: list[dict[str, Any]], origin: Origin = CURRENT_RELEASE) -> Recipe:
    """Merge dicts of dotted options, with later ones winning, and build a validated `Recipe` from them."""
    values = {key: value for layer in layers for key, value in layer.items()}
    scalars = {name: convert(values[name], hint, name) for name, hint in _SCALARS.items() if name in values}
    require_choice("method", scalars.get("method", "skipgram"), METHODS)
    kinds = sections_of(scalars.get("method", "skipgram"))
    grouped: dict[str, dict[str, Any]] = {section: {} for section in kinds}
    known = [f"{section}.{name}" for section, kind in kinds.items() for name in kind.__dataclass_fields__]  # type: ignore[attr-defined]
    for key, value in values.items():
        section, _, name = key.partition(".")
        if key in known:
            grouped[section][name] = value
        elif key not in (*_SCALARS, "specialize") and section not in STEPS:
            raise LexigraftError(
                f"There is no option {key}.{option_suggestion(key, [*known, *_SCALARS, *STEPS, 'specialize'])}"
            )
    steps = [origin.steps.get(str(step.get("method")), {}) | step for step in resolve_steps(layers)]
    return Recipe(
        **{section: build(kind, grouped[section], f"{section}.") for section, kind in kinds.items()},
        specialize=[step_settings(step, "specialize.") for step in steps],
        **scalars,
    )


_GENSIM_NAMES = {
    "vector_size": "dim", "size": "dim", "epochs": "max_epochs", "negative": "negatives", "alpha": "learning_rate",
    "lr": "learning_rate", "min_alpha": "final_learning_rate", "workers": "threads", "ns_exponent": "noise_power",
}  # fmt: skip


def option_suggestion(key: str, known: list[str]) -> str:
    """Return ` Did you mean X?` for an unknown option, or an empty string if no known option is close.

    It also finds an option that was put in the wrong section, or given under its name in gensim.
    """
    name = key.rpartition(".")[2].lstrip("-")
    same = [each for each in known if each.rpartition(".")[2] == _GENSIM_NAMES.get(name, name)]
    return f" Did you mean {same[0]}?" if same else did_you_mean(key, known)
