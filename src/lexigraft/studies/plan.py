"""Parsing a study's YAML file into the list of runs and baselines that it asks for."""

import itertools
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from lexigraft.baselines.settings import BaselineKind, BaselineSettings
from lexigraft.corpus.settings import CorpusSettings
from lexigraft.errors import LexigraftError, did_you_mean, require
from lexigraft.io.fingerprint import digest
from lexigraft.io.sources import PathLike
from lexigraft.io.upgrades import STUDY_FILE
from lexigraft.io.yaml_files import read_yaml
from lexigraft.options import build
from lexigraft.resources.recipes import locate_config
from lexigraft.runs.recipe import Origin, flatten, load_recipe
from lexigraft.runs.settings.evaluation import EvaluationSettings

_MOST_VARIANTS = 10_000


@dataclass(frozen=True)
class _StudyFile:
    """The top-level fields of a study's YAML file."""

    title: str = "Study"
    seeds: list[int] = field(default_factory=lambda: [0])
    control: str | None = None
    shared_vocabulary: bool = False
    corpus: dict[str, Any] = field(default_factory=dict)
    options: dict[str, Any] = field(default_factory=dict)
    evaluation: dict[str, Any] = field(default_factory=dict)
    runs: list[dict[str, Any]] = field(default_factory=list)
    baselines: list[dict[str, Any]] = field(default_factory=list)


@dataclass(frozen=True)
class _RunEntry:
    """One entry under `runs` in a study's file."""

    name: str = ""
    recipe: str = ""
    options: dict[str, Any] = field(default_factory=dict)
    grid: dict[str, Any] = field(default_factory=dict)
    hold_out: bool = False
    control: str | None = None


@dataclass(frozen=True)
class _BaselineEntry:
    """One entry under `baselines` in a study's file."""

    name: str = ""
    kind: BaselineKind = "pretrained"
    options: dict[str, Any] = field(default_factory=dict)


@dataclass(frozen=True)
class Variant:
    """One row of a study's tables: a recipe at one point of its entry's grid, or a baseline."""

    entry: str
    control: str | None
    point: dict[str, Any] = field(default_factory=dict)
    recipe: Path | None = None
    options: dict[str, Any] = field(default_factory=dict)
    hold_out: bool = False
    baseline: tuple[BaselineKind, BaselineSettings] | None = None

    @property
    def name(self) -> str:
        """Return the display name: the entry's name, followed by the grid's settings at this point."""
        return ", ".join([self.entry, *(f"{key.rpartition('.')[2]} {value}" for key, value in self.point.items())])

    @property
    def folder(self) -> str:
        """Return a safe file name made from the display name, with a short digest to keep it unique."""
        return f"{re.sub(r'[^A-Za-z0-9.]+', '-', self.name).strip('-.')[:80]}-{digest(self.name)[:4]}".lstrip("-")


@dataclass(frozen=True)
class Plan:
    """A validated study, with its grids expanded into variants."""

    title: str
    seeds: list[int]
    shared_vocabulary: bool
    corpus: CorpusSettings
    evaluation: EvaluationSettings
    variants: list[Variant]
    origin: Origin

    def control_of(self, variant: Variant) -> Variant | None:
        """Return the variant to compare `variant` with, or None if it has no control or is its own.

        That is the first variant of the control entry with the same grid settings, or else that entry's first variant.
        Variants of the control entry itself are compared with its first.
        """
        entry = [each for each in self.variants if variant.control in (each.entry, each.name)]
        agreeing = [each for each in entry if each.point.items() <= variant.point.items()]
        control = (entry if variant.entry == variant.control else agreeing or entry)[:1]
        return control[0] if control and control[0] is not variant else None


def load_plan(given: PathLike, overrides: Mapping[str, Any], stored: Mapping[str, Any] | None = None) -> Plan:
    """Read and validate a study's file, apply `overrides`, and expand its grids into a `Plan`.

    `stored` is the content of the output folder's `study.json`, if the study has begun. Every recipe is checked here,
    so that a mistake in the last run stops the study before the first.
    """
    path, stored = locate_config(given, studies=True), stored or {}
    origin = Origin(**stored.get("origin", {}))
    content = STUDY_FILE.opened(read_yaml(path), path, origin.unstated_version or STUDY_FILE.version)
    origin = origin._replace(**content.pop("origin", {}))
    overrides = flatten(overrides)
    changes: dict[str, dict[str, Any]] = {"corpus": {}, "evaluation": {}}
    for key in list(overrides):
        section, _, name = key.partition(".")
        if section in changes:
            changes[section][name] = overrides.pop(key)
    try:
        file = build(_StudyFile, content)
        variants = [*_run_variants(file, path.parent, overrides, origin), *_baseline_variants(file)]
        require(variants and file.seeds, "a study needs runs or baselines, and a seed.")
        names = [each.name for each in variants]
        known = list(dict.fromkeys([each.entry for each in variants] + names))
        for variant in variants:
            require(names.count(variant.name) == 1, f"two runs are named {variant.name}. Give each a name.")
            control = variant.control or known[0]
            require(control in known, f"the control {control} is not in the study.{did_you_mean(control, known)}")
        stated = stored.get("cutting", {}) | file.corpus | changes["corpus"]
        finding = stored.get("finding_phrases", {}) if stated.get("phrases") else {}
        corpus = build(CorpusSettings, finding | stated, "corpus.")
        evaluation = build(EvaluationSettings, file.evaluation | changes["evaluation"], "evaluation.")
    except LexigraftError as error:
        raise LexigraftError(f"{path}: {error}") from None
    seeds = list(dict.fromkeys(file.seeds))
    return Plan(file.title, seeds, file.shared_vocabulary, corpus, evaluation, variants, origin)


def _run_variants(file: _StudyFile, folder: Path, overrides: dict[str, Any], origin: Origin) -> Iterator[Variant]:
    """Yield a variant for each grid point of each run entry, validating its recipe. Paths are relative to `folder`."""
    for values in file.runs:
        entry = build(_RunEntry, values, "runs.")
        require(
            entry.recipe,
            f"the run {entry.name or 'with no name'} must name its recipe. Add the line `recipe: skipgram` for "
            "the behaviour of version 0.2, or name another, such as default.",
        )
        recipe, grid = locate_config(entry.recipe, folder), flatten(entry.grid)
        for key, choices in grid.items():
            require(isinstance(choices, list) and choices, f"the grid's {key} must be a list of values.")
        for number, chosen in enumerate(itertools.product(*grid.values())):
            require(number < _MOST_VARIANTS, f"a grid may have at most {_MOST_VARIANTS:,} points.")
            point = dict(zip(grid, chosen))
            options = flatten(file.options) | flatten(entry.options) | overrides | point
            trainer = load_recipe(recipe, options, origin).trainer
            require(
                trainer.devices == 1 == trainer.num_nodes,
                "a study trains each run on one device. Set trainer.devices and trainer.num_nodes to 1.",
            )
            name, control = entry.name or entry.recipe, entry.control or file.control
            yield Variant(name, control, point, recipe, options, entry.hold_out)


def _baseline_variants(file: _StudyFile) -> Iterator[Variant]:
    """Yield a variant for each baseline entry in the study's file."""
    for values in file.baselines:
        entry = build(_BaselineEntry, values, "baselines.")
        settings = build(BaselineSettings, entry.options, "baselines.options.")
        yield Variant(entry.name or settings.model or entry.kind, file.control, baseline=(entry.kind, settings))
