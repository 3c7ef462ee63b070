"""The reference's examples work as they are written, and what any page names exists."""

import inspect
import json
import re
import runpy
import shutil
from functools import cache
from itertools import pairwise, takewhile
from pathlib import Path
from unittest import mock

import numpy as np
import openpyxl
import pytest
from manual_pages import DOCS, PAGES, ROOT, blocks, commands_in, name_of, review
from peers import KeyedVectors

import lexigraft
from lexigraft.cli.commands import COMMANDS
from lexigraft.cli.flags import Parser, argument_descriptions
from lexigraft.cli.main import main
from lexigraft.errors import UsageError
from lexigraft.resources.recipes import packaged_configs
from lexigraft.runs.recipe import load_recipe
from lexigraft.studies.plan import load_plan

REFERENCE = DOCS / "reference"
OTHER_PROGRAMS_FLAGS = {"--force", "--ntasks-per-node", "--signal", "--tuned"}


WORDS = [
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
WORDS += [f"{first}{second}" for first in ("ka", "lo", "mi", "nu") for second in ("ba", "de", "fi", "go")]
DEBATED = ["climate", "security", "sovereignty", "peace", "war"]
# These need a GPU, a launcher, a download, an account or minutes. Capitals stand for the reader's own data.
NOT_RUN = re.compile(
    r"devices|gpu|online|download|transformer|pretrained|features|Google|studies/|annotate| [A-Z]{3,}\b"
)


def commands(page):
    """The page's lexigraft commands, in blocks and in running text, each with whether it stands in a block."""
    inline = re.findall(r"`(lexigraft [^`]+)`", re.sub(r"```.*?```", "", page.read_text("utf-8"), flags=re.DOTALL))
    texts = [(block, True) for block in blocks(page, "sh")] + [(each, False) for each in inline]
    return [(words, in_block) for text, in_block in texts for words in commands_in(text) if words != ["--help"]]


@pytest.fixture(scope="module")
def users_files(tmp_path_factory):
    """The files that the examples name."""
    folder, generator = tmp_path_factory.mktemp("user"), np.random.default_rng(0)
    for name in ("texts", "abstracts", "next-month"):
        (folder / name).mkdir()
        (folder / name / "notes.txt").write_text(
            "".join(" ".join(generator.choice(WORDS, 12)) + ".\n" for _ in range(500))
            + "The body mass index (BMI) was high.\n"
        )
    (folder / "glossary.txt").write_text(blocks(REFERENCE / "lexicons.md", "text")[0])
    (folder / "my-pairs.csv").write_text("".join(f"{a},{b},{n}\n" for n, (a, b) in enumerate(pairwise(WORDS))))
    (folder / "diseases.obo").write_text(
        'format-version: 1.2\n\n[Term]\nid: X:1\nname: tumour\nsynonym: "neoplasm" EXACT []\n'
    )
    texts = [" ".join(generator.choice([*WORDS, *DEBATED], 80)) for _ in range(120)]
    speeches = (f"{('FRA', 'DEU', 'ITA')[n % 3]},{1960 + n // 2},{text}\n" for n, text in enumerate(texts))
    (folder / "speeches.csv").write_text("country,year,text\n" + "".join(speeches))
    (folder / "collection" / "qrels").mkdir(parents=True)
    for name, some in (("corpus", texts), ("queries", [text[:40] for text in texts[:8]])):
        lines = (json.dumps({"_id": str(n), "text": text}) + "\n" for n, text in enumerate(some))
        (folder / "collection" / f"{name}.jsonl").write_text("".join(lines))
    (folder / "collection" / "qrels" / "test.tsv").write_text("".join(f"{n}\t{n}\t1\n" for n in range(8)))
    (folder / "dictionary.tsv").write_text("".join(f"{a}\t{b}\n" for a, b in zip(WORDS[-16:], [*DEBATED, *WORDS[2:]])))
    book = openpyxl.Workbook()
    for row in (["term", "synonym"], ["tumour", "neoplasm"]):
        book.active.append(row)
    book.save(folder / "glossary.xlsx")
    corpus = lexigraft.prepare(folder / "texts", folder / "corpus")
    vectors = lexigraft.train(corpus, folder / "run", options={"data.lexicon": folder / "glossary.txt"})
    for name in ("run-1990", "run-2020"):
        shutil.copytree(folder / "run", folder / name)
    for name in ("other.bin", "vectors.txt"):
        lexigraft.export(vectors, folder / name)
    return folder


@pytest.fixture
def users_folder(users_files, tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(users_files, tmp_path / "user"))


def pages_with(wanted):
    return pytest.mark.parametrize("page", [page for page in PAGES if wanted(page)], ids=name_of)


def runnable(page):
    return [words for words, in_block in commands(page) if in_block and not NOT_RUN.search(" ".join(words))]


@pages_with(lambda page: page.parent == REFERENCE and runnable(page))
@pytest.mark.slow
def test_a_pages_commands_run_in_order(users_folder, page):
    for words in runnable(page):
        out = Path(
            words[words.index("--out") + 1] if "--out" in words else words[2] if words[0] == "export" else "none"
        )
        shutil.rmtree(out) if out.is_dir() else out.unlink(missing_ok=True)
        assert main(words) == 0, words
        if words[0] == "suggest":
            review(out)
    assert "tumour" in KeyedVectors.load_word2vec_format("run/vectors.bin", binary=True)


@cache
def flags_of(*command):
    """Every flag that a command takes."""
    flags = set()

    def collect(parser, arguments):
        flags.update(parser._option_string_actions)
        raise UsageError

    with mock.patch.object(Parser, "read", collect):
        main(list(command))
    return flags


@pages_with(lambda page: page.name not in ("CHANGELOG.md", "options.md"))
def test_the_commands_and_flags_that_a_page_shows_exist(page):
    for (name, *words), _ in commands(page):
        assert name in COMMANDS
        recipe = words[words.index("--config") :][:2] if "--config" in words and "RECIPE" not in words else []
        words = list(takewhile("--".__ne__, words))  # What follows is no flag.
        assert {word for word in words if word.startswith("--")} <= flags_of(name, *recipe), words
    anywhere = {flag for name in COMMANDS for flag in flags_of(name)} | OTHER_PROGRAMS_FLAGS
    shown = set(re.findall(r"`(--[a-z][\w.-]*)", page.read_text("utf-8")))
    assert {flag for flag in shown if not flag.endswith(".NAME")} <= anywhere


@pytest.mark.parametrize("name", ["commands.md", "options.md", "api.md"])
def test_generated_pages_agree_with_the_code(name):
    script = runpy.run_path(str(ROOT / "scripts" / "write_reference.py"))
    assert script["regenerated"](REFERENCE / name) == (REFERENCE / name).read_text("utf-8")


@pytest.mark.parametrize("name", [name for name in lexigraft.__all__ if not name.endswith(("Settings", "Error"))])
def test_a_public_name_describes_each_of_its_arguments(name):
    subject = getattr(lexigraft, name)
    assert set(inspect.signature(subject).parameters) <= set(argument_descriptions(subject))


def test_the_recipes_that_the_manual_lists_are_the_shipped_ones():
    table = re.search(
        r"\| Recipe \| Use it for \|\n(.*?)\n\n", (REFERENCE / "training.md").read_text("utf-8"), re.DOTALL
    )
    assert {name for row in table[1].split("\n") for name in re.findall(r"`(.*?)`", row.split("|")[1])} == set(
        packaged_configs()
    )


def test_the_python_examples(users_folder):
    names = {}
    for block in (
        block for page in ("api", "lightning", "gensim") for block in blocks(REFERENCE / f"{page}.md", "python")
    ):
        exec(block, names)
    assert names["vectors"].partition == 25
    assert names["keyed"].vector_size == 100


def test_the_yaml_examples(write):
    assert load_recipe(write("r.yaml", blocks(REFERENCE / "training.md", "yaml")[0])).specialize[-1].keep == 0.5


def test_the_study_of_a_glossary_differs_from_its_control_by_that_glossary(write):
    plan = load_plan(write("s.yaml", blocks(REFERENCE / "evaluation.md", "yaml")[0]), {})
    lexicons = [(each.entry, each.options.get("data.lexicon")) for each in plan.variants if each.recipe]
    assert lexicons == [("plain", None), ("glossary", "glossary.txt"), ("glossary", "glossary.txt")]


def test_generated_tables_agree_with_the_kept_results():
    script = runpy.run_path(str(ROOT / "scripts" / "write_results.py"))
    for page in script["PAGES"]:
        text = page.read_text("utf-8")
        assert "<!-- generated: " in text
        assert script["regenerated"](page) == text


@pytest.mark.parametrize("page", PAGES, ids=name_of)
def test_links_lead_somewhere(page):
    for file, anchor in re.findall(r"\]\(([\w./-]*)(?:#([\w-]+))?\)", page.read_text("utf-8")):
        target = page.parent / file if file else page
        assert target.exists()
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text("utf-8"), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", each).lower().replace(" ", "-") for each in headings]


def test_the_sites_menu_lists_every_page():
    listed = re.findall(r"- (\S+\.md)", (ROOT / "mkdocs.yml").read_text("utf-8"))
    assert sorted(listed) == sorted(page.relative_to(DOCS).as_posix() for page in DOCS.rglob("*.md"))
