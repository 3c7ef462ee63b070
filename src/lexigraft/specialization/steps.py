"""The table of specialisation steps."""

import logging
from collections.abc import Mapping
from dataclasses import fields
from pkgutil import resolve_name
from typing import Any, NamedTuple, cast, get_type_hints

from lexigraft.errors import require_choice
from lexigraft.options import build, convert
from lexigraft.specialization.attract_repel import AttractRepelSettings
from lexigraft.specialization.distill import DistillSettings
from lexigraft.specialization.graft_settings import GraftSettings
from lexigraft.specialization.retrofit import RetrofitSettings
from lexigraft.specialization.second_stage import SecondStageSettings
from lexigraft.specialization.step import Step, StepInputs, StepSettings

log = logging.getLogger(__name__)


class StepKind(NamedTuple):
    """The class is named and not imported, so that reading a recipe does not wait for SciPy."""

    settings: type[StepSettings]
    step_class: str


STEPS = {
    "graft": StepKind(GraftSettings, "graft:Graft"),
    "distill": StepKind(DistillSettings, "distill:Distill"),
    "retrofit": StepKind(RetrofitSettings, "retrofit:Retrofit"),
    "skipgram": StepKind(SecondStageSettings, "second_stage:SecondStage"),
    "attract-repel": StepKind(AttractRepelSettings, "attract_repel:AttractRepel"),
}


def step_settings(values: Mapping[str, Any], prefix: str = "") -> StepSettings:
    """The settings of the step that `values` names.

    Stored recipes list every step's options, so those of another step are passed over, with a warning if changed.
    """
    method = convert(values.get("method", "retrofit"), str, f"{prefix}method")
    require_choice(f"{prefix}method", method, STEPS)
    own = {**values, "method": method}
    own_names = {each.name for each in fields(STEPS[method].settings)}
    for other in STEPS.values():
        defaults, hints = other.settings(), get_type_hints(other.settings)
        for name in (own.keys() & hints.keys()) - own_names:
            if convert(own.pop(name), hints[name], prefix + name) != getattr(defaults, name):
                log.warning("%s%s has no effect on the method %s.", prefix, name, method)
    return build(STEPS[method].settings, own, prefix)


def make_step(settings: StepSettings, inputs: StepInputs) -> Step:
    return cast(Step, resolve_name(f"lexigraft.specialization.{STEPS[settings.method].step_class}")(settings, inputs))
