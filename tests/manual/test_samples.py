"""`demo --samples`, and the short and the full help."""

import pytest

from lexigraft.cli.commands import COMMANDS
from lexigraft.cli.main import main


def help_of(capsys, *arguments):
    with pytest.raises(SystemExit, match="0"):
        main(list(arguments))
    return [line.split()[0] for line in capsys.readouterr().out.splitlines() if line.startswith("  --")]


def test_samples_never_go_among_other_files(tmp_path, capsys):
    (tmp_path / "glossary.csv").write_text("mine")
    assert main(["demo", "--samples", str(tmp_path)]) == 1
    assert "already exists" in capsys.readouterr().err
    assert [file.read_text() for file in tmp_path.iterdir()] == ["mine"]


def test_samples_take_no_option_of_training(tmp_path):
    assert main(["demo", "--samples", str(tmp_path / "a"), "--out", str(tmp_path / "b")]) == 2
    assert list(tmp_path.iterdir()) == []


def test_each_sample_article_credits_its_source(tmp_path):
    assert main(["demo", "--samples", str(tmp_path)]) == 0
    pages = list((tmp_path / "articles").iterdir())
    assert len(pages) == 106
    assert all("en.wikipedia.org/wiki/" in page.read_text("utf-8") for page in pages)


def test_trains_help_has_a_dozen_options_and_help_all_has_the_rest(capsys):
    common, every = help_of(capsys, "train", "--help"), help_of(capsys, "train", "--help-all")
    assert len(common) == 12
    assert {*common, "--model.negatives", "--wandb.mode"} <= set(every)


def test_the_overview_lists_each_command_once_under_a_job(capsys):
    assert main(["--help"]) == 0
    printed = capsys.readouterr().out
    assert [line.split()[0] for line in printed.splitlines() if line.startswith("  ")] == list(COMMANDS)
    assert "Ask a question:\n  neighbors" in printed
