"""lexigraft-core's lists agree with the full install's, and what it lacks is refused with one line of advice.

`scripts/check_core.py` tries a real install.
"""

import sys
import tomllib
from importlib.metadata import packages_distributions

import pytest
from manual_pages import ROOT
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name
from synthetic import random_vectors

import lexigraft
from lexigraft import libraries
from lexigraft.cli.commands import COMMANDS
from lexigraft.cli.main import main
from lexigraft.libraries import CORE_COMMANDS, CORE_NAMES, LEFT_OUT_OF_CORE, explain_missing_libraries


def dependencies(folder):
    listed = tomllib.loads((ROOT / folder / "pyproject.toml").read_text("utf-8"))["project"]["dependencies"]
    return {each.name: (each.specifier, str(each.marker)) for each in map(Requirement, listed)}


@pytest.fixture
def core(monkeypatch):
    monkeypatch.setattr(libraries, "IS_CORE", True)


def test_the_cores_dependencies_have_the_bounds_of_the_wholes():
    assert dependencies("core").items() <= dependencies(".").items()


def test_every_other_dependency_has_its_advice():
    assert dependencies(".").keys() - dependencies("core").keys() == set(LEFT_OUT_OF_CORE.values())


def test_the_advice_names_the_package_that_holds_the_module():
    holders = packages_distributions()
    wrong = [name for name, own in LEFT_OUT_OF_CORE.items() if own not in map(canonicalize_name, holders[name])]
    assert wrong == []


def test_the_cores_names_and_commands_exist():
    assert CORE_NAMES.issubset(lexigraft.__all__)
    assert set(CORE_COMMANDS) <= set(COMMANDS)


def test_the_core_has_the_same_licence():
    assert (ROOT / "core" / "LICENSE").read_bytes() == (ROOT / "LICENSE").read_bytes()


@pytest.mark.parametrize("command", [*(name for name in COMMANDS if name not in CORE_COMMANDS), "demo"])
def test_another_command_stops_at_once(core, command, tmp_path, capsys):
    assert main([command, "--out", str(tmp_path / "out")]) == 1
    (line,) = capsys.readouterr().err.splitlines()
    assert "`pip install .`" in line
    assert not list(tmp_path.iterdir())


def test_another_function_cannot_be_imported(core, monkeypatch):
    monkeypatch.delitem(vars(lexigraft), "train", raising=False)  # It is kept once it has been imported.
    with pytest.raises(lexigraft.LexigraftError, match="lexigraft.train is not in lexigraft-core"):
        from lexigraft import train  # noqa: F401


def test_an_option_that_needs_another_library_names_it(tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "spacy", None)
    with pytest.raises(lexigraft.LexigraftError, match="Run `pip install spacy`"):
        lexigraft.export(random_vectors("cat dog"), tmp_path / "out", format="spacy")
    assert not list(tmp_path.iterdir())


def test_an_unknown_module_is_never_recommended():
    with pytest.raises(ModuleNotFoundError, match=r"^No module named"), explain_missing_libraries():
        import a_users_own_module  # noqa: F401
