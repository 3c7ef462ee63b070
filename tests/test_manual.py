"""The README's commands and the manual's examples work as they are written."""

import re
import runpy
import shlex
from pathlib import Path

import numpy as np
import pytest
from gensim.models import KeyedVectors

import lexigraft
from lexigraft.cli.main import main
from lexigraft.studies.plan import load_plan
from lexigraft.training.recipe import load_recipe

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", (ROOT / page).read_text("utf-8"), re.DOTALL)


@pytest.fixture
def users_folder(write, tmp_path, monkeypatch):
    words = [
        "the",
        "a",
        "tumour",
        "neoplasm",
        "growth",
        "was",
        "benign",
        "malignant",
        "excise",
        "resect",
        "remove",
        "car",
        "automobile",
        "surgeon",
    ]
    generator = np.random.default_rng(0)
    write("texts/notes.txt", "".join(" ".join(generator.choice(words, 12)) + ".\n" for _ in range(1000)))
    write("glossary.txt", blocks("docs/lexicons.md", "text")[0])
    monkeypatch.chdir(tmp_path)


def test_the_readmes_commands(users_folder, capsys):
    lines = [
        line for block in blocks("README.md", "sh") for line in block.splitlines() if line.startswith("lexigraft ")
    ]
    assert len(lines) >= 3
    for line in lines:
        assert main(shlex.split(line, comments=True)[1:]) == 0, line
    assert "tumour" in KeyedVectors.load_word2vec_format("run/vectors.bin", binary=True)


def test_the_demo_shows_what_synonyms_bought(capsys, tmp_path):
    assert main(["demo", "--out", str(tmp_path)]) == 0
    out = capsys.readouterr().out
    assert float(re.search(r"simlex999 +spearman_cosine_difference +(\S+)", out)[1]) > 0.03
    assert "nearest to" in out and (tmp_path / "vectors.bin").is_file()


def test_the_python_examples(users_folder):
    names = {}
    for block in blocks("docs/api.md", "python") + blocks("docs/gensim.md", "python"):
        exec(block, names)
    assert names["vectors"].partition == 25 and names["keyed"].vector_size == 100


def test_the_yaml_examples(write):
    assert load_recipe(write("r.yaml", blocks("docs/training.md", "yaml")[0])).specialize[0].keep == 0.5
    assert len(load_plan(write("s.yaml", blocks("docs/evaluation.md", "yaml")[0]), {}).variants) == 4


def test_generated_tables_agree_with_the_kept_results():
    script = runpy.run_path(str(ROOT / "scripts" / "write_results.py"))
    for page in script["PAGES"]:
        text = page.read_text("utf-8")
        assert "<!-- generated: " in text and script["regenerated"](page) == text


def test_the_manual_describes_every_public_name():
    described = set(re.findall(r"\w+", (ROOT / "docs" / "api.md").read_text("utf-8")))
    assert {getattr(lexigraft, name).__name__ for name in lexigraft.__all__} <= described


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for file, anchor in re.findall(r"\]\(([\w./-]*)(?:#([\w-]+))?\)", page.read_text("utf-8")):
        target = page.parent / file if file else page
        assert target.exists()
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text("utf-8"), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", each).lower().replace(" ", "-") for each in headings]
