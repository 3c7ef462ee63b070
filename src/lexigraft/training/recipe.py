"""A recipe: every setting of a run, from YAML files and overrides."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import yaml

from lexigraft.corpus.settings import CorpusSettings
from lexigraft.errors import LexigraftError, require, require_choice, require_range, suggestion
from lexigraft.evaluation.settings import EvaluationSettings
from lexigraft.io.sources import PathLike
from lexigraft.io.yaml_files import read_yaml
from lexigraft.models.methods import METHODS
from lexigraft.models.struct2seq.settings import Struct2SeqSettings, TreeSettings
from lexigraft.models.word2vec.settings import PairSettings, SkipGramSettings
from lexigraft.options import build, convert
from lexigraft.resources.recipes import CONFIGS, locate_config
from lexigraft.specialization.link_step import LinkSettings
from lexigraft.specialization.step import StepSettings
from lexigraft.specialization.steps import step_settings
from lexigraft.training.settings import CheckpointSettings, TrainerSettings, WandbSettings
from lexigraft.vectors.vectors import check_partition

FORMAT_VERSION = 1
# What a recipe's file extends, and what a study runs, if it names nothing.
BASE_RECIPE = "skipgram"
_DEFAULT_RECIPE = "default"
_AUGMENTING = frozenset(
    ("data.synonym_ratio", "data.synonym_choice", "data.lexicon_contexts", "data.context_lexicon", "model.partition")
)
# The shipped recipes that runs of version 1 knew under another name.
_FORMER_RECIPES = {CONFIGS / "best.yaml": CONFIGS / "retrofitted.yaml"}

_SCALARS: dict[str, Any] = {"method": str, "seed": int, "deterministic": bool, "continue_from": str | None}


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
    seed: int = 0
    deterministic: bool = False
    continue_from: str | None = None

    def __post_init__(self) -> None:
        require_range("seed", self.seed, 0, 2**32)
        if isinstance(self.model, SkipGramSettings) and isinstance(self.data, PairSettings):
            require(
                self.model.objective != "cbow" or self.data.lexicon_contexts == "none",
                "lexicon_contexts needs skip-gram. CBOW takes a lexicon through synonym_ratio or a step.",
            )
            require(self.continue_from or not self.model.freeze, "model.freeze needs --continue_from.")
        for step in self.specialize:
            if isinstance(step, LinkSettings):
                check_partition(step.partition, self.model.dim)

    def flat(self) -> dict[str, Any]:
        return flatten(asdict(self))

    def to_yaml(self) -> str:
        # It extends nothing, so that a later change to a shipped recipe cannot alter a stored run.
        head = {
            "format_version": FORMAT_VERSION,
            "extends": None,
            **{name: getattr(self, name) for name in _SCALARS},
        }
        return yaml.safe_dump(head | asdict(self), sort_keys=False, allow_unicode=True)


def default_recipe(options: Mapping[str, Any]) -> str:
    """The options of augmentation belong to the recipe that augments."""
    return _DEFAULT_RECIPE if _AUGMENTING.isdisjoint(options) else BASE_RECIPE


def load_recipe(config: PathLike, overrides: Mapping[str, Any] | None = None, former: bool = False) -> Recipe:
    """With `former`, shipped names mean what they meant for a run of version 1."""
    file = locate_config(config)
    values = {key: value for _, layer in _layers(file, (), former) for key, value in layer.items()}
    changes = flatten(overrides or {})
    try:
        return _recipe(values | changes, lexicon_given="data.lexicon" in changes)
    except LexigraftError as error:
        try:
            _recipe(values)
        except LexigraftError as own:
            if str(own) == str(error):
                raise LexigraftError(f"{file}: {error}") from None
        raise


def stated_corpus_options(config: PathLike) -> dict[str, bool]:
    """The corpus's options that a recipe's files state, and for each whether the file is the user's own."""
    stated: dict[str, bool] = {}
    for file, values in _layers(locate_config(config), ()):
        names = [key.removeprefix("corpus.") for key in values if key.startswith("corpus.")]
        # A run's config.yaml lists every option, which describe that run's corpus and ask nothing of another.
        if not {"text_column", "spacy_model", "min_sentence_length"} <= set(names):
            stated |= dict.fromkeys(names, not file.is_relative_to(CONFIGS))
    return stated


def flatten(values: Mapping[str, Any]) -> dict[str, Any]:
    """Sections as dotted names. Both forms may be mixed."""
    flat = {}
    for key, value in values.items():
        if key in sections_of("skipgram"):
            require(value is None or isinstance(value, Mapping), f"{key} is a section: give {key}.NAME a value.")
            flat.update({f"{key}.{name}": each for name, each in (value or {}).items()})
        else:
            flat[str(key)] = value
    return flat


def _layers(file: Path, extending: tuple[Path, ...], former: bool = False) -> list[tuple[Path, dict[str, Any]]]:
    """The values of each file that this one extends, and then its own."""
    if former:
        file = _FORMER_RECIPES.get(file, file)
    require(file.resolve() not in extending, f"{file} extends itself.")
    content = read_yaml(file, FORMAT_VERSION)
    parent = content.pop("extends", "struct2seq" if content.get("method") == "struct2seq" else BASE_RECIPE)
    try:
        own = flatten(content)
        base = None if parent is None else locate_config(str(parent), file.parent)
    except LexigraftError as error:
        raise LexigraftError(f"{file}: {error}") from None
    return [*(_layers(base, (*extending, file.resolve()), former) if base else []), (file, own)]


def _recipe(values: dict[str, Any], lexicon_given: bool = False) -> Recipe:
    scalars = {name: convert(values[name], hint, name) for name, hint in _SCALARS.items() if name in values}
    require_choice("method", scalars.get("method", "skipgram"), METHODS)
    kinds = sections_of(scalars.get("method", "skipgram"))
    grouped: dict[str, dict[str, Any]] = {section: {} for section in kinds}
    known = [f"{section}.{name}" for section, kind in kinds.items() for name in kind.__dataclass_fields__]  # type: ignore[attr-defined]
    for key, value in values.items():
        section, _, name = key.partition(".")
        if key in known:
            grouped[section][name] = value
        elif key not in (*_SCALARS, "specialize"):
            raise LexigraftError(
                f"There is no option {key}.{option_suggestion(key, [*known, *_SCALARS, 'specialize'])}"
            )
    if grouped["data"].get("lexicon") == [] and not lexicon_given and _augments(grouped["data"]):
        del grouped["data"]["lexicon"]  # Augmenting takes WordNet if none is named.
    steps = convert(values.get("specialize") or [], list[dict[str, Any]], "specialize")
    return Recipe(
        **{section: build(kind, grouped[section], f"{section}.") for section, kind in kinds.items()},
        specialize=[step_settings(step, "specialize.") for step in steps],
        **scalars,
    )


def _augments(data: dict[str, Any]) -> bool:
    ratio = convert(data.get("synonym_ratio", 0), float, "data.synonym_ratio")
    return bool(ratio) or data.get("lexicon_contexts", "none") != "none"


_GENSIM_NAMES = {
    "vector_size": "dim", "size": "dim", "epochs": "max_epochs", "negative": "negatives", "alpha": "learning_rate",
    "lr": "learning_rate", "min_alpha": "final_learning_rate", "workers": "threads", "ns_exponent": "noise_power",
}  # fmt: skip


def option_suggestion(key: str, known: list[str]) -> str:
    """Finds an option that was put in the wrong section, or given its name in gensim."""
    name = key.rpartition(".")[2].lstrip("-")
    same = [each for each in known if each.rpartition(".")[2] == _GENSIM_NAMES.get(name, name)]
    return f" Did you mean {same[0]}?" if same else suggestion(key, known)
