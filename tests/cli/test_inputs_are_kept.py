"""No command replaces a file that it reads."""

import os
import shlex
import shutil
from pathlib import Path

import pytest
from synthetic import QUICK

import lexigraft
from lexigraft.cli.commands import COMMANDS
from lexigraft.cli.main import main

# For each command, a line for each input that one of its outputs could be. OUT stands for another way to that file.
CLASHES = {
    "demo": [],
    "prepare": [("text.txt --lexicon corpus/terms.tsv::columns=word,-,-,synonym --out OUT", "corpus")],
    "lexicon": [("glossary.txt --solr OUT", "glossary.txt"), ("glossary.txt --corpus text.txt --solr OUT", "text.txt")],
    "train": [("corpus --model.pretrained run --model.dim 20 --out OUT", "run")],
    "evaluate": [("v.txt --similarity pairs.tsv --report OUT", name) for name in ("v.txt", "pairs.tsv")],
    "specialize": [("v.txt --lexicon glossary.txt --out OUT", name) for name in ("v.txt", "glossary.txt")],
    "baseline": [("pretrained --corpus text.txt --model v.txt --out OUT", name) for name in ("v.txt", "text.txt")],
    "export": [
        ("run OUT", "run/vectors.bin"),
        ("run OUT --table input", "run/vectors.bin"),
        ("v.txt OUT --vocabulary glossary.txt", "glossary.txt"),
        ("v.tsv OUT", "v.metadata.tsv"),
    ],
    "neighbors": [],
    "axis": [("v.svg --poles zbak zcak --words zbal --figure OUT", "v.svg")],
    "search": [],
    "terms": [("text.txt --lexicon glossary.txt --out OUT", name) for name in ("text.txt", "glossary.txt")],
    "score": [("run terms.csv::columns=1,2 --report OUT", name) for name in ("terms.csv", "run/vectors.bin")],
    "usage": [("v.txt --corpus text.txt --by x --report OUT", name) for name in ("v.txt", "text.txt")],
    "suggest": [("v.txt --lexicon glossary.txt --out OUT", name) for name in ("v.txt", "glossary.txt")],
    "compare": [("v.txt run --report OUT", "v.txt"), ("v.txt run --aligned OUT", "run/vectors.bin")],
    "explore": [("v.txt --out OUT", "v.txt"), ("run --out OUT", "run/vocabulary.json")],
    "contexts": [],
    "encode": [],
    "reconstruct": [],
    "study": [],
    "download": [],
}
# These read nothing of the user's, or write only to a folder that must be their own.
OWN_FOLDER = {"demo", "study"}


@pytest.fixture(scope="module")
def made(text_file, glossary, benchmark_file, tmp_path_factory):
    folder = tmp_path_factory.mktemp("inputs")
    for name, file in {"text.txt": text_file, "glossary.txt": glossary, "pairs.tsv": benchmark_file}.items():
        shutil.copy(file, folder / name)
    (folder / "terms.csv").write_text("term,synonym\nzbak zbal,zcak\n")
    corpus = lexigraft.prepare(text_file, folder / "corpus", lexicon=folder / "terms.csv", min_count=2)
    vectors = lexigraft.train(corpus, folder / "run", options=QUICK)
    for name in ("v.txt", "v.tsv"):
        lexigraft.export(vectors, folder / name)
    shutil.copy(folder / "v.txt", folder / "v.svg")  # Only an input with such a name could be taken for a figure.
    return folder


def contents(folder):
    return {file: file.read_bytes() for file in folder.rglob("*") if file.is_file() and file.name != ".lock"}


@pytest.mark.parametrize("command", COMMANDS)
def test_every_command_that_writes_is_tried_here(command, capsys):
    with pytest.raises(SystemExit):
        main([command, "--help"])
    usage = capsys.readouterr().out
    assert bool(CLASHES[command]) == ("--overwrite" in usage and command not in OWN_FOLDER)


@pytest.mark.parametrize("way", ["as it is", "roundabout", "link", "hard link"])
@pytest.mark.parametrize(("command", "line", "file"), [(name, *each) for name in CLASHES for each in CLASHES[name]])
def test_an_output_that_is_an_input_is_refused(made, tmp_path, monkeypatch, capsys, command, line, file, way):
    monkeypatch.chdir(shutil.copytree(made, tmp_path / "work"))
    out = {"as it is": file, "roundabout": f"{Path.cwd()}/run/../{file}"}.get(way, f"other{Path(file).suffix}")
    if "link" in way:
        (os.link if way == "hard link" and Path(file).is_file() else os.symlink)(file, out)
    before = contents(Path())
    assert main([command, *shlex.split(line.replace("OUT", out)), "--overwrite"]) == 1
    assert "is the input, which is never changed" in capsys.readouterr().err
    assert contents(Path()) == before


def test_python_is_guarded_too(made, tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(made, tmp_path / "work"))
    for call in (
        lambda: lexigraft.suggest("v.txt", "glossary.txt", lexicon="glossary.txt", overwrite=True),
        lambda: lexigraft.explore("v.txt", "v.txt", overwrite=True),
        lambda: lexigraft.compare("v.txt", "run", report="v.txt", overwrite=True),
        lambda: lexigraft.describe_lexicon("glossary.txt", solr="glossary.txt", overwrite=True),
    ):
        with pytest.raises(lexigraft.LexigraftError, match="is the input"):
            call()


def test_a_page_beside_a_run_and_a_run_from_its_own_recipe_may_be_replaced(made, tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(made, tmp_path / "work"))
    for _ in range(2):
        lexigraft.compare("run", "v.txt", report="run/changes.html", overwrite=True)
    assert len(lexigraft.train("corpus", "run", config="run/config.yaml", overwrite=True)) > 100
