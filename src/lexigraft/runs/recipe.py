"""A recipe: every setting of a run, from YAML files and overrides."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

import yaml

from lexigraft.corpus.settings import CorpusSettings
from lexigraft.errors import LexigraftError, require, require_choice, require_range, suggestion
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
from lexigraft.specialization.steps import STEPS, place_of, step_settings, steps_of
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
    """The classes are named and not imported, so that reading a recipe does not wait for torch."""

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
    """How to read the recipes that are named for a stored run or study, so that they mean what they meant then.

    `renamed` has today's name of each shipped recipe, `kept` the options that a stored run decides, and
    `defaults` those whose default has changed since. `steps` has such defaults for each method of a step.
    """

    unstated_version: int | None = None
    renamed: Mapping[str, str] = {}
    kept: Sequence[str] = ()
    defaults: Mapping[str, Any] = {}
    steps: Mapping[str, dict[str, Any]] = {}


TODAY: Origin = Origin()


def sections_of(method: str) -> dict[str, type]:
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
    """How the run read lexicons with spaces between their words. See `lexicon.lexicon_cache.LexiconCache`."""
    lexicon_rules: int = LEXICON_RULES
    """A stored run goes on reading its lexicons by the rules of the release that began it."""

    def __post_init__(self) -> None:
        require_range("seed", self.seed, 0, 2**32)
        if isinstance(self.model, SkipGramSettings) and isinstance(self.data, PairSettings):
            require(
                self.model.objective != "cbow" or self.data.lexicon_contexts == "none",
                "lexicon_contexts needs skip-gram. CBOW takes a lexicon through synonym_ratio or a step.",
            )
            for step in self.specialize:
                adds_words = self.model.freeze and place_of(step.method)
                require(not adds_words, f"model.freeze cannot go with {step.method}, which fits every word anew.")
            translates = any(step.method == "translate" for step in self.specialize)
            require(translates or not self.data.pivot or self.data.dictionary, "data.pivot needs a data.dictionary.")
            require(self.continue_from or not self.model.freeze, "model.freeze needs --continue_from.")
        last = all(step.method != "search" for step in self.specialize[:-1])
        require(last, "search must be the last step, since any other would undo its words' weights.")
        places = [place_of(step.method) for step in self.specialize]
        in_order = places == sorted(places) and places.count(place_of("translate")) < 2
        require(in_order, "Only search may follow translate, since that adds words which other steps do not know.")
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
        return "training alone" if self.trains_with_lexicon else "text alone"

    def flat(self) -> dict[str, Any]:
        return flatten(asdict(self))

    def stored(self) -> dict[str, Any]:
        # It extends nothing, so that a later change to a shipped recipe cannot alter a stored run.
        return RECIPE.stamped({"extends": None, **dict.fromkeys(_SCALARS), **asdict(self)})

    def to_yaml(self) -> str:
        return yaml.safe_dump(self.stored(), sort_keys=False, allow_unicode=True)


def load_recipe(config: PathLike | None, overrides: Mapping[str, Any] | None = None, origin: Origin = TODAY) -> Recipe:
    """The recipe of that name or file, or else the default one, with `overrides` applied."""
    file = locate_config(config or "default")
    layers = [dict(origin.defaults), *(values for _, values in _layers(file, origin))]
    changes = RECIPE.opened(
        {**(overrides or {}), "extends": file}, "The options", origin.unstated_version or RECIPE.version
    )
    del changes["extends"]
    try:
        return _recipe([*layers, flatten(changes)], origin)
    except LexigraftError as error:
        try:
            _recipe(layers)
        except LexigraftError as own:
            if str(own) == str(error):
                raise LexigraftError(f"{file}: {error}") from None
        raise


def stored_recipe(content: dict[str, Any], where: object) -> Recipe:
    """The recipe that `Recipe.stored` gave."""
    return _recipe(
        [flatten({name: value for name, value in RECIPE.opened(content, where).items() if name != "extends"})]
    )


def stated_corpus_options(config: PathLike, origin: Origin) -> dict[str, bool]:
    """The corpus's options that a recipe's files state, and for each whether the file is the user's own."""
    stated: dict[str, bool] = {}
    for file, values in _layers(locate_config(config), origin):
        names = [key.removeprefix("corpus.") for key in values if key.startswith("corpus.")]
        # A run's config.yaml lists every option, which describe that run's corpus and ask nothing of another.
        if not {"text_column", "spacy_model", "min_sentence_length"} <= set(names):
            stated |= dict.fromkeys(names, not file.is_relative_to(CONFIGS))
    return stated


def names_language(config: PathLike, origin: Origin) -> bool:
    """Return whether a recipe's files state the corpus's language."""
    return any("corpus.language" in values for _, values in _layers(locate_config(config), origin))


def flatten(values: Mapping[str, Any]) -> dict[str, Any]:
    """Sections as dotted names. Both forms may be mixed."""
    flat = {}
    for key, value in values.items():
        if key in sections_of("skipgram") or (key in STEPS and isinstance(value, Mapping)):
            require(value is None or isinstance(value, Mapping), f"{key} is a section: give {key}.NAME a value.")
            flat.update({f"{key}.{name}": each for name, each in (value or {}).items()})
        else:
            flat[str(key)] = value
    return flat


def _layers(file: Path, origin: Origin, extending: tuple[Path, ...] = ()) -> list[tuple[Path, dict[str, Any]]]:
    """The values of each file that this one extends, and then its own."""
    if file.parent == CONFIGS:
        file = file.with_stem(origin.renamed.get(file.stem, file.stem))
    require(file.resolve() not in extending, f"{file} extends itself.")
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
    return [*(_layers(base, origin, (*extending, file.resolve())) if base else []), (file, own)]


def _recipe(layers: list[dict[str, Any]], origin: Origin = TODAY) -> Recipe:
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
    steps = [origin.steps.get(str(step.get("method")), {}) | step for step in steps_of(layers)]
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
    """Finds an option that was put in the wrong section, or given its name in gensim."""
    name = key.rpartition(".")[2].lstrip("-")
    same = [each for each in known if each.rpartition(".")[2] == _GENSIM_NAMES.get(name, name)]
    return f" Did you mean {same[0]}?" if same else suggestion(key, known)
