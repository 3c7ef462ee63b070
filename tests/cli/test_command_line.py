import json
import subprocess
import sys

import pytest
from synthetic import QUICK, flags, random_vectors

import lexigraft
from lexigraft.cli.commands import COMMANDS
from lexigraft.cli.main import main


@pytest.fixture
def cli(capsys):
    def cli(*arguments):
        return main(list(map(str, arguments))), *capsys.readouterr()

    return cli


@pytest.mark.parametrize("command", COMMANDS)
def test_every_command_has_help(capsys, command):
    with pytest.raises(SystemExit, match="0"):
        main([command, "--help"])
    assert capsys.readouterr().out.startswith(f"usage: lexigraft {command}")


def test_help_and_queries_import_nothing_heavy(tmp_path):
    path = lexigraft.export(random_vectors("a b"), tmp_path / "v.bin")
    code = f"""
import sys
from lexigraft.cli.main import main
main(["--help"])
assert "numpy" not in sys.modules
assert main(["neighbors", {str(path)!r}, "a"]) == 0
assert not {{"torch", "spacy", "numba", "ot", "gensim"}} & set(sys.modules)
"""
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr


def test_evaluate_prints_one_json_list(cli, corpus, benchmark_file, tmp_path):
    path = lexigraft.export(random_vectors(corpus.words), tmp_path / "v.bin")
    status, out, _ = cli("evaluate", path, "--similarity", benchmark_file, "--json", "--report", tmp_path / "r.html")
    row = json.loads(out)[0]
    assert status == 0
    assert isinstance(row.pop("value"), float)
    assert (tmp_path / "r.html").is_file()
    expected = {
        "vectors": str(path),
        "task": "similarity",
        "dataset": "topics",
        "metric": "spearman_cosine",
        "covered": 40,
        "total": 40,
    }
    assert row.items() >= expected.items()


def test_dependency_run_lists_its_contexts(cli, parsed_corpus, tmp_path):
    options = flags(QUICK | {"data.context_min_count": 1, "trainer.max_epochs": 10})
    assert cli("train", parsed_corpus.path, "--out", tmp_path, "--config", "dependency", *options)[0] == 0
    contexts = [line.split()[1] for line in cli("contexts", tmp_path, "zbak", "--topn", 3)[1].splitlines()[1:]]
    assert len(contexts) == 3
    assert all(each.startswith("zb") for each in contexts)
    assert all("/dep" in each for each in contexts)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("train absent --out run", "absent: no such file"),
        ("train empty.txt --out run", "the corpus is empty"),
        ("train text.txt --out run --model.dimm 5", "Did you mean --model.dim"),
        ("train text.txt --out run --epochs 5", "Did you mean --trainer.max_epochs"),
        ("train text.txt --out run --data.synonym_ratio 1.5", "not 1.5"),
        ("train text.txt --out run --data.lexicon other.txt", "links no two"),
        ("train text.txt --out run --config skipgrm", "Did you mean skipgram"),
        ("train text.txt --out run --data.synonym_ratio 0 --evaluation.similarity other.txt", "other.txt, line 1"),
        ("train text.txt", "--out"),
        ("prepare text.txt --out run --min-count many", "min_count must be a whole number"),
        ("export other.txt out.xyz", "does not show which format"),
        ("evalute x", "Did you mean evaluate"),
    ],
)
def test_a_mistake_gets_a_short_message_and_leaves_nothing(cli, write, tmp_path, monkeypatch, arguments, message):
    monkeypatch.chdir(tmp_path)
    write("empty.txt", ""), write("text.txt", "aa bb cc\n" * 9), write("other.txt", "xx yy\n")
    status, out, err = cli(*arguments.split())
    assert status
    assert not out
    assert message in err.splitlines()[-1]
    assert not (tmp_path / "run").exists()


def test_words_are_looked_up_as_typed_and_printed_as_text(tmp_path, capsys):
    file = lexigraft.export(random_vectors(["[MASK]", "MASK", "\x1b[2J[bold]x"]), tmp_path / "v.bin")
    main(["neighbors", str(file), "[MASK]", "qqqqqq"])
    out, err = capsys.readouterr()
    assert "[MASK]" in out
    assert " MASK" in out
    assert "[bold]x" in out
    assert "\x1b" not in out + err
    assert "qqqqqq" in out + err


def test_advice_on_a_text_names_the_command_that_has_the_option(cli, write):
    table, glossary = write("rows.csv", "id,body\n1,a hot day\n2,a warm day\n"), write("g.csv", "hot,warm\n")
    status, _, message = cli("lexicon", glossary, "--corpus", table)
    assert status == 1
    assert "For --text_column, run `lexigraft prepare` first" in message
