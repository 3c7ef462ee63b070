"""The import rule that holds the core's modules to the core's dependencies. `lint-imports` runs it.

The rules that come with import-linter cannot tell an import that loading a module runs from one that waits inside a
function, which is how a feature outside the core keeps its library from the core.
"""

import ast
import sys
import tomllib
from collections.abc import Iterator
from importlib.metadata import packages_distributions
from pathlib import Path
from typing import Any

from importlinter import Contract, ContractCheck, fields, output
from importlinter.application.contract_utils import AlertLevel, remove_ignored_imports
from importlinter.domain.helpers import module_expressions_to_modules
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

ROOT = Path(__file__).parents[1]
_NEWER_STANDARD_MODULES = {"compression"}


class CoreImports(Contract):
    """Loading the `modules` imports, directly or not, only libraries that core/pyproject.toml lists."""

    modules = fields.SetField(subfield=fields.ModuleExpressionField())
    ignore_imports = fields.SetField(subfield=fields.ImportExpressionField(), required=False)

    def check(self, graph: Any, verbose: bool, **options: Any) -> ContractCheck:
        remove_ignored_imports(graph, self.ignore_imports, AlertLevel.ERROR)
        allowed = sys.stdlib_module_names | _NEWER_STANDARD_MODULES | _modules_of_the_core_dependencies()
        chains = [[module.name] for module in sorted(module_expressions_to_modules(graph, self.modules), key=str)]
        seen, broken = {chain[0] for chain in chains}, []
        for chain in chains:  # The list grows, so that the shortest chain to each module is found.
            for imported in _imported_on_loading(graph, chain[-1]):
                if imported.partition(".")[0] != "lexigraft":
                    if imported not in allowed:
                        broken.append(" -> ".join([*chain, imported]))
                elif imported not in seen:
                    seen.add(imported)
                    chains.append([*chain, imported])
        return ContractCheck(kept=not broken, metadata={"chains": broken})

    def render_broken_contract(self, check: ContractCheck) -> None:
        for chain in check.metadata["chains"]:
            output.print_error(chain)
        output.print_error(
            "lexigraft-core lacks these libraries, and must still search a built index, load a run and run `compat`. "
            "Import them only inside functions that it never calls."
        )


def _modules_of_the_core_dependencies() -> set[str]:
    listed = tomllib.loads((ROOT / "core" / "pyproject.toml").read_text("utf-8"))["project"]["dependencies"]
    names = {canonicalize_name(Requirement(each).name) for each in listed}
    return {module for module, own in packages_distributions().items() if names & set(map(canonicalize_name, own))}


def _imported_on_loading(graph: Any, module: str) -> list[str]:
    path = ROOT.joinpath("src", *module.split("."))
    file = path / "__init__.py" if path.is_dir() else path.with_suffix(".py")
    lines = set(_lines_run_on_loading(ast.parse(file.read_text("utf-8"))))
    return [
        imported
        for imported in sorted(graph.find_modules_directly_imported_by(module))
        if any(each["line_number"] in lines for each in graph.get_import_details(importer=module, imported=imported))
    ]


def _lines_run_on_loading(node: ast.AST) -> Iterator[int]:
    for child in ast.iter_child_nodes(node):
        is_for_types = isinstance(child, ast.If) and ast.unparse(child.test) == "TYPE_CHECKING"
        if isinstance(child, ast.Import | ast.ImportFrom):
            yield child.lineno
        elif not (is_for_types or isinstance(child, ast.FunctionDef)):
            yield from _lines_run_on_loading(child)
