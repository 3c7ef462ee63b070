"""The table of specialisation steps."""

from collections.abc import Callable, Mapping
from dataclasses import fields
from pkgutil import resolve_name
from typing import TYPE_CHECKING, Any, NamedTuple, cast

from lexigraft.errors import require, require_choice
from lexigraft.lexicon.knowledge import Knowledge
from lexigraft.options import build, convert
from lexigraft.specialization.attract_repel import AttractRepelSettings
from lexigraft.specialization.distill import DistillSettings
from lexigraft.specialization.grafting.settings import GraftSettings
from lexigraft.specialization.retrofit import RetrofitSettings
from lexigraft.specialization.second_stage import SecondStageSettings
from lexigraft.specialization.step import SearchSettings, Step, StepSettings
from lexigraft.specialization.translation.settings import TranslateSettings
from lexigraft.text.vocabulary import Vocabulary
from lexigraft.vectors.vectors import Vectors

if TYPE_CHECKING:
    from lexigraft.corpus.corpus import Corpus


class StepKind(NamedTuple):
    """A step's settings class and the import path of its class.

    The class is imported only when needed, so that reading a recipe does not load SciPy.
    """

    settings: type[StepSettings]
    step_class: str
    reads_documents: bool = False


STEPS = {
    "graft": StepKind(GraftSettings, "specialization.grafting.step:Graft"),
    "distill": StepKind(DistillSettings, "specialization.distill:Distill"),
    "search": StepKind(SearchSettings, "retrieval.fitting:FitToDocuments", reads_documents=True),
    "translate": StepKind(TranslateSettings, "specialization.translation.step:Translate"),
    "retrofit": StepKind(RetrofitSettings, "specialization.retrofit:Retrofit"),
    "skipgram": StepKind(SecondStageSettings, "specialization.second_stage:SecondStage"),
    "attract-repel": StepKind(AttractRepelSettings, "specialization.attract_repel:AttractRepel"),
}


def step_order(method: str) -> int:
    """Return a method's sort key among a recipe's steps: 1 for `translate`, 2 for `search`, and 0 for the rest.

    Those two add words that a later step would not know, and any later step would undo the weights of `search`.
    """
    return {"translate": 1, "search": 2}.get(method, 0)


def step_settings(values: Mapping[str, Any], prefix: str = "") -> StepSettings:
    """Validate `values` and build the settings of the step that its `method` names.

    `prefix` goes before option names in error messages.
    """
    require(
        "method" in values,
        "each step must name its method. Add `method: retrofit` for the behaviour of version 0.2, or name another.",
    )
    method = values["method"]
    require_choice(f"{prefix}method", method, STEPS)
    for name in values:
        owners = [other for other, kind in STEPS.items() if name in {each.name for each in fields(kind.settings)}]
        require(method in owners or not owners, f"{prefix}{name} is an option of {' and '.join(owners)}, not {method}.")
    return build(STEPS[method].settings, values, prefix)


def resolve_steps(layers: list[dict[str, Any]]) -> list[dict[str, Any]]:
    """Resolve a recipe's layers of options, in order, into its list of steps.

    In each layer, `specialize` replaces the list, a method's name such as `graft` adds or removes that step, and
    `graft.NAME` sets one of its options. Naming a dictionary adds `translate`.
    """
    steps: list[dict[str, Any]] = []
    for options in layers:
        steps = convert(options.get("specialize", steps) or [], list[dict[str, Any]], "specialize")
        options = (
            {"translate": True, **options}
            if options.get("data.dictionary") and "specialize" not in options
            else options
        )
        for key in sorted(key for key in options if key.partition(".")[0] in STEPS):
            method, _, name = key.partition(".")
            own = [step for step in steps if step.get("method") == method]
            if name:
                require(own, f"{key} is set, but the recipe has no step {method}. Add one with `{method}: true`.")
                steps = [step | {name: options[key]} if step in own else step for step in steps]
            elif convert(options[key], bool, method):
                steps += [] if own else [{"method": method}]
                steps.sort(key=lambda step: step_order(str(step.get("method"))))
            else:
                steps = [step for step in steps if step not in own]
    return steps


def make_step(
    settings: StepSettings,
    vocabulary: Vocabulary,
    knowledge: Knowledge,
    corpus: "Callable[[], Corpus] | None" = None,
    load_vectors: Callable[..., Vectors] | None = None,
) -> Step:
    """Build a step from its settings and the command's `knowledge`.

    `corpus` is called only for a step that reads documents. `load_vectors` is used by `translate` to open the vectors
    of the other language, which may be a run.
    """
    kind = STEPS[settings.method]
    step_class = resolve_name(f"lexigraft.{kind.step_class}")
    require(corpus or not kind.reads_documents, f"{settings.method} needs the documents to fit to. Give the --corpus.")
    inputs: list[object] = [corpus()] if corpus and kind.reads_documents else []
    inputs += [load_vectors] if isinstance(settings, TranslateSettings) else []
    return cast(Step, step_class(settings, vocabulary, settings.knowledge(knowledge), *inputs))
