import csv

import pytest
import yaml
from synthetic import QUICK, random_vectors

import lexigraft
from lexigraft import LexigraftError
from lexigraft.evaluation.suite import Suite


def test_a_study_survives_a_failure_and_redoes_only_what_is_missing(
    corpus, benchmark_file, glossary, write, tmp_path, monkeypatch
):
    late, out = tmp_path / "late.bin", tmp_path / "out"
    plan = {
        "seeds": [0, 1],
        "control": "plain",
        "options": QUICK | {"trainer.max_epochs": 1},
        "evaluation": {"tasks": ["similarity"], "similarity": str(benchmark_file)},
        "runs": [
            {"name": "plain", "recipe": "default"},
            {
                "name": "=1+1 <b> 5%",
                "recipe": "default",
                "options": {"data.lexicon": str(glossary)},
                "grid": {"data.synonym_ratio": [0.1]},
            },
        ],
        "baselines": [{"name": "random", "options": {"model": str(late)}}],
    }
    file = write("study.yaml", yaml.safe_dump(plan))
    with pytest.raises(LexigraftError, match="random failed"):
        lexigraft.study(file, corpus, out)
    assert "| plain |" in (out / "results.md").read_text()

    written, scored, run = {path: path.stat().st_mtime_ns for path in out.rglob("vectors.bin")}, [], Suite.run
    monkeypatch.setattr(Suite, "run", lambda self, *sets: scored.append(sets) or run(self, *sets))
    lexigraft.export(random_vectors(corpus.words), late)
    lexigraft.study(file, corpus, out)
    assert len(written) == 4
    assert all(path.stat().st_mtime_ns == then for path, then in written.items())
    assert len(scored) == 1

    with open(out / "results.csv") as table:
        rows = {row["vectors"]: row for row in csv.DictReader(table) if row["metric"] == "spearman_cosine"}
    assert list(rows) == ["plain", "'=1+1 <b> 5%, synonym_ratio 0.1", "random"]
    by_seed = [lexigraft.evaluate(path, similarity=benchmark_file)[0].value for path in out.glob("runs/plain-*")]
    assert float(rows["plain"]["value"]) == pytest.approx(sum(by_seed) / 2)
    assert rows["plain"]["seeds"] == "2"
    assert float(rows["random"]["difference"]) == pytest.approx(
        float(rows["random"]["value"]) - sum(by_seed) / 2, abs=1e-5
    )
    assert float(rows["random"]["difference_high"]) < 0
    assert r"\textless{}b\textgreater{} 5\%" in (out / "results.tex").read_text()
    assert "<b>" not in (out / "report.html").read_text("utf-8")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("runs: [{name: a, recipe: cbow}, {name: b, recipe: cbow, grid: {model.dmi: [1]}}]", "Did you mean model.dim"),
        ("runs: [{name: plain, recipe: cbow}]\ncontrol: plane", "Did you mean plain"),
        ("runs: [{name: a, recipe: cbow}, {name: a, recipe: cbow}]", "two runs are named a"),
    ],
)
def test_a_slip_stops_the_study_before_its_first_run(corpus, write, tmp_path, text, message):
    with pytest.raises(LexigraftError, match=message):
        lexigraft.study(write("s.yaml", text), corpus, tmp_path / "out")
    assert not (tmp_path / "out").exists()


def test_missing_files_are_named_before_the_first_run(corpus, write, tmp_path, monkeypatch, warned):
    plan = {
        "evaluation": {"tasks": []},
        "runs": [
            {"name": "a", "recipe": "best"},
            {"name": "b", "recipe": "best", "options": {"model.pretrained": "start.bin"}, "grid": {"seed": [1, 2]}},
        ],
        "baselines": [{"name": "c", "options": {"model": "peer.bin"}}],
    }

    def interrupt(*arguments, **options):
        raise KeyboardInterrupt

    monkeypatch.setattr("lexigraft.studies.vector_sets.run_recipe", interrupt)
    with pytest.raises(KeyboardInterrupt):
        lexigraft.study(write("s.yaml", yaml.safe_dump(plan)), corpus, tmp_path / "out")
    assert warned == [
        "Unless this is fixed before its turn comes, b will fail: start.bin: no such file or folder.",
        "Unless this is fixed before its turn comes, c will fail: peer.bin: no such file or folder.",
    ]


def test_a_baseline_in_the_home_folder_is_read_again_when_it_changes(
    corpus, benchmark_file, write, tmp_path, monkeypatch
):
    monkeypatch.setenv("HOME", str(tmp_path))
    plan = {"evaluation": {"tasks": ["similarity"], "similarity": str(benchmark_file)}}
    file = write("s.yaml", yaml.safe_dump(plan | {"baselines": [{"name": "mine", "options": {"model": "~/v.txt"}}]}))
    tables = set()
    for seed in (0, 1):
        lexigraft.export(random_vectors(corpus.words, seed=seed), tmp_path / "v.txt", overwrite=True)
        tables.add((lexigraft.study(file, corpus, tmp_path / "out") / "results.md").read_text())
    assert len(tables) == 2


def test_another_corpus_is_refused_before_the_tables_are_touched(
    corpus, parsed_corpus, benchmark_file, write, tmp_path
):
    plan = {"evaluation": {"tasks": ["similarity"], "similarity": str(benchmark_file)}, "options": QUICK}
    file = write("s.yaml", yaml.safe_dump(plan | {"runs": [{"recipe": "word2vec"}]}))
    table = (lexigraft.study(file, corpus, tmp_path / "out") / "results.md").read_text()
    with pytest.raises(LexigraftError, match="corpus has changed"):
        lexigraft.study(file, parsed_corpus, tmp_path / "out")
    assert (tmp_path / "out" / "results.md").read_text() == table
