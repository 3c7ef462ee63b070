"""An import waits inside a function only to keep a heavy library from loading."""

import ast
import subprocess
import sys
import tomllib
from functools import cache
from importlib.metadata import packages_distributions
from pathlib import Path

import pytest
from manual_pages import ROOT
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name
from synthetic import QUICK, random_vectors

import lexigraft
from lexigraft.compiling import compiled

SOURCE = Path(lexigraft.__file__).parent
HEAVY = {
    "datasets", "gensim", "huggingface_hub", "matplotlib", "nltk", "numba", "openpyxl", "ot", "rdflib",
    "pooch", "pytorch_lightning", "scipy", "simplemma", "sklearn", "spacy", "thinc", "torch", "transformers", "wandb",
    "pandas", "py3langid", "rapidfuzz", "sentence_transformers", "wordfreq",
}  # fmt: skip


def imported(node):
    if isinstance(node, ast.ImportFrom):
        return [node.module, *(f"{node.module}.{each.name}" for each in node.names)]
    return [each.name for each in node.names] if isinstance(node, ast.Import) else []


@cache
def is_heavy(module):
    package, *rest = module.split(".")
    if package != "lexigraft":
        return package in HEAVY or package == "pyarrow"  # Only a query to vectors can do without it.
    if module == "lexigraft.corpus.prepare":  # It loads dozens of our own modules.
        return True
    file = SOURCE.joinpath(*rest).with_suffix(".py")
    statements = ast.parse(file.read_text("utf-8")).body if file.is_file() else []
    return any(is_heavy(name) for node in statements for name in imported(node))


def test_late_imports_are_heavy():
    light = [
        f"{file.relative_to(SOURCE)}:{node.lineno}"
        for file in SOURCE.rglob("*.py")
        for function in ast.walk(ast.parse(file.read_text("utf-8")))
        if isinstance(function, ast.FunctionDef)
        for node in ast.walk(function)
        if imported(node) and not any(map(is_heavy, imported(node)))
    ]
    assert light == []


def test_every_library_that_is_imported_is_listed():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
    groups = [project["dependencies"], *project["optional-dependencies"].values()]
    listed = {canonicalize_name(Requirement(each).name) for group in groups for each in group}
    trees = (ast.parse(file.read_text("utf-8")) for file in SOURCE.rglob("*.py"))
    used = {name.partition(".")[0] for tree in trees for node in ast.walk(tree) for name in imported(node)}
    holders = {name: own for name, own in packages_distributions().items() if name in used - sys.stdlib_module_names}
    unlisted = {name for name, own in holders.items() if listed.isdisjoint(map(canonicalize_name, own))}
    assert unlisted <= {"lexigraft", "thinc"}  # thinc is part of spaCy.


def test_help_and_evaluation_start_without_torch(tmp_path):
    path = lexigraft.export(random_vectors("big large small huge car cat dog old new"), tmp_path / "v.bin")
    code = f"""
import contextlib, sys
from lexigraft.cli.main import COMMANDS, main
for command in COMMANDS:
    with contextlib.suppress(SystemExit):
        main([command, "--help"])
assert not {HEAVY!r} & set(sys.modules), {HEAVY!r} & set(sys.modules)
assert main(["evaluate", {str(path)!r}]) == 0
assert "torch" not in sys.modules
"""
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr


def test_kernels_run_where_no_cache_can_be_written(monkeypatch):
    monkeypatch.setattr("numba.core.caching.CacheImpl._locator_classes", [])
    assert compiled()(lambda number: number + 1)(1) == 2


def test_the_packaged_benchmarks_need_no_gensim(monkeypatch):
    monkeypatch.setitem(sys.modules, "gensim", None)
    vectors = random_vectors("love sex tiger cat book paper computer keyboard internet")
    rows = lexigraft.evaluate(vectors, tasks=["similarity", "analogies"])
    assert {row.dataset for row in rows} == {"wordsim353", "questions-words"}
    assert rows[0].value is not None
    with pytest.raises(lexigraft.LexigraftError, match="pip install gensim"):
        vectors.to_gensim()


def test_a_question_imports_no_training_code(text_file, tmp_path):
    lexigraft.train(text_file, tmp_path / "run", options=QUICK | {"graft": True})
    code = f"""
import sys, lexigraft
run = lexigraft.Run({str(tmp_path / "run")!r})
assert lexigraft.search(run, "zbak")[0] and lexigraft.neighbors(run, "zbak") and len(run.corpus) and run.text_vectors
loaded = [name for name in sys.modules if name.startswith(("lexigraft.training", "lexigraft.models", "torch"))]
assert not loaded, loaded
"""
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
