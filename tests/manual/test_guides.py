"""The README, the guides and the notebook run, on the packaged samples, and give their answers."""

import csv
import json
import re
import subprocess
import sys
from pathlib import Path

import pytest
from manual_pages import DOCS, ROOT, blocks, commands_in, review

import lexigraft
from lexigraft.cli.main import main

pytestmark = pytest.mark.slow

NEEDS_HARDWARE_OR_AN_ACCOUNT = {"gpu", "online", "--trainer.num_nodes"}


@pytest.fixture
def follow(tmp_path, monkeypatch, capsys):
    """Runs a page's blocks in order, in an empty folder, and returns what they printed."""
    monkeypatch.chdir(tmp_path)

    def run(words):
        if words[0] == "train":  # Narrower vectors save time.
            words = [*words, "--model.dim=64", *(["--search.width=96"] if "search" in words else [])]
        if "--trainer.devices" in words:  # Lightning starts the other ranks with this process's own command.
            subprocess.run([sys.executable, "-m", "lexigraft", *words, "--trainer.accelerator=cpu"], check=True)
        else:
            assert main(words) == 0, words
        if words[0] in ("suggest", "terms") and "--out" in words:
            review(Path(words[words.index("--out") + 1]))

    def follow(page):
        names = {}
        for language, block in re.findall(r"```(sh|python)\n(.*?)```", page.read_text("utf-8"), re.DOTALL):
            if language == "python":
                exec(block, names)
                continue
            for words in filter(NEEDS_HARDWARE_OR_AN_ACCOUNT.isdisjoint, commands_in(block)):
                run(words)
        return capsys.readouterr().out

    return follow


def nearest(vectors, word):
    return [each for each, _ in lexigraft.load_vectors(vectors).most_similar(word, topn=5)]


def test_every_guide_has_a_test():
    source = Path(__file__).read_text("utf-8")
    assert [page.name for page in (DOCS / "guides").glob("*.md") if f'"{page.name}"' not in source] == []


def test_the_readme(follow):
    assert "ussr" in follow(ROOT / "README.md")


def test_the_demo_shows_what_synonyms_bought(capsys):
    assert any("make demo" in block for block in blocks(ROOT / "README.md", "sh"))
    assert main(["demo"]) == 0
    scores = re.search(r"pairs that no lexicon lists +\S+ +(\S+) +(\S+) better", capsys.readouterr().out)
    assert float(scores[2]) - float(scores[1]) > 0.03


def test_from_papers_to_a_synonyms_file(follow):
    assert "glossary.csv joined 16 terms" in follow(DOCS / "guides" / "glossary.md")
    assert nearest("vectors.txt", "asphalt")[0] == "bitumen"
    assert "bitumen" in Path("synonyms.txt").read_text("utf-8")


def test_a_fields_terms(follow):
    assert "hydrochloric acid (HCl)" in follow(DOCS / "guides" / "terms.md")
    assert {"alkali_metal", "alkali_metals"} <= set(lexigraft.load_vectors("run").words)


def test_search(follow):
    printed = follow(DOCS / "guides" / "search.md")
    assert re.search(r"1\. \S+  asphalt.html", printed)
    assert "apollo-11.html" in printed


def test_a_words_use_over_time(follow):
    follow(DOCS / "guides" / "usage.md")
    (energy,) = lexigraft.usage("speeches", by="year", periods=3, words=["energy"])
    assert energy["q"] < 0.01
    with open("change.csv", encoding="utf-8-sig", newline="") as sheet:
        assert next(csv.DictReader(sheet))["word"]


def test_words_between_two_poles(follow):
    printed = follow(DOCS / "guides" / "axis.md")
    assert re.search(r"nuclear .* war, military, weapons", printed)
    assert re.search(r"tax .* economy, jobs, business", printed)
    assert float(re.search(r"Effect size (\S+)", printed)[1]) > 1
    assert re.search(r"\d+%  atomic", printed)
    assert Path("axis.pdf").is_file()


def test_a_small_language(follow):
    assert "tristeza" in follow(DOCS / "guides" / "small-language.md")
    assert "temor" in nearest("novels", "medo")


def test_leaving_gensim(follow):
    follow(DOCS / "guides" / "gensim.md")
    assert nearest("with-glossary.bin", "asphalt")[0] == "bitumen"


def test_your_own_trainer(follow):
    score = re.search(r"fused: (\S+)", follow(DOCS / "guides" / "trainer.md"))
    assert float(score[1]) > 0.35


def test_several_devices(follow):
    follow(DOCS / "guides" / "gpus.md")
    assert json.loads(Path("run/metrics.json").read_text("utf-8"))["finished"]
    assert list(Path("run/wandb").glob("offline-run-*"))


def test_the_notebook(tmp_path, monkeypatch):
    nbclient, nbformat = pytest.importorskip("nbclient"), pytest.importorskip("nbformat")
    for name in ("IPYTHONDIR", "JUPYTER_RUNTIME_DIR", "JUPYTER_DATA_DIR"):
        monkeypatch.setenv(name, str(tmp_path / name))
    notebook = nbformat.read(ROOT / "examples" / "tour.ipynb", as_version=4)
    nbclient.execute(notebook, cwd=tmp_path)
    assert "bitumen" in json.dumps([cell.get("outputs") for cell in notebook.cells])


def test_from_seeds_to_a_figure(follow):
    printed = follow(DOCS / "guides" / "concepts.md")
    assert "crime differs beyond chance by year" in printed
    assert "crime rises with year" in printed
    assert Path("trend.png").read_bytes().startswith(b"\x89PNG")
