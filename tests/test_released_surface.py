"""A program written against a release keeps working: names, signatures, flags and recipes are only ever added."""

import json
from pathlib import Path

import pytest
import surface

RELEASED = json.loads((Path(__file__).parent / "fixtures" / "v1" / "surface.json").read_text())


@pytest.mark.parametrize("name", RELEASED["signatures"])
def test_a_released_call_still_binds(name):
    released, current = RELEASED["signatures"][name], surface.signatures()[name]
    positional = [each[:2] for each in released if each[1] == "POSITIONAL_OR_KEYWORD"]
    assert [each[:2] for each in current[: len(positional)]] == positional
    now = {name: (kind, default) for name, kind, default in current}
    for name, kind, default in released:
        now_kind, now_default = now.pop(name)
        assert now_kind == kind and default in (now_default, "required")
    assert [name for name, (kind, default) in now.items() if default == "required" and "VAR" not in kind] == []


def test_released_flags_remain():
    current = surface.flags()
    lost = {command: set(flags) - set(current[command]) for command, flags in RELEASED["flags"].items()}
    assert not any(lost.values()), lost


def test_released_recipes_remain():
    assert set(RELEASED["recipes"]) <= set(surface.recipes())
