"""No output is more readable than its input, and no call changes what the whole process shares."""

import logging
import os
import resource
import shlex
import shutil
import signal
import subprocess
import sys
import time
import warnings
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from threading import Event

import psutil
import pytest
from synthetic import QUICK, TOPICS, random_vectors, topic_sentences

import lexigraft
from lexigraft.cli.commands import COMMANDS
from lexigraft.cli.main import main
from lexigraft.console import log, quiet

SMALL = "--model.dim 8 --trainer.max_epochs 1 --evaluation.tasks similarity --evaluation.similarity pairs.tsv"
# For each command, lines that write under `out`, each with the inputs that the output holds some of.
WRITES = {
    "demo": [],
    "terms": [("text.csv --lexicon glossary.csv --out out/terms.csv", "text.csv glossary.csv")],
    "score": [
        ("run glossary.csv::columns=1,2 --method cosine --out out/s.csv --report out/s.html", "run glossary.csv")
    ],
    "prepare": [("text.csv --lexicon glossary.csv --out out/corpus", "text.csv glossary.csv")],
    "lexicon": [("glossary.csv --solr out/solr.txt", "glossary.csv")],
    "train": [
        (f"text.csv --data.lexicon glossary.csv --out out/run {SMALL}", "text.csv glossary.csv"),
        ("text.csv --continue_from run --out out/run", "run"),
    ],
    "evaluate": [("run --similarity pairs.tsv --report out/scores.html", "run")],
    "specialize": [("v.txt --lexicon glossary.csv --out out/v.bin", "v.txt glossary.csv")],
    "baseline": [("hellinger --corpus text.csv --dim 4 --out out/v.npz", "text.csv")],
    "export": [
        ("run out/v.tsv", "run"),
        ("run out/spacy --format spacy", "run"),
        ("v.txt out/m --format model2vec", "v.txt"),
    ],
    "neighbors": [],
    "axis": [("run --poles zbak zcak --words zfak --replicates 0 --figure out/a.svg", "run")],
    "search": [("run zbak", "text.csv glossary.csv run")],
    "usage": [
        (
            "run --by side --words zcak --out out/u.xlsx --report out/u.html --passages --figure out/u.png",
            "text.csv run",
        )
    ],
    "suggest": [("run --lexicon glossary.csv --out out/review.csv", "text.csv glossary.csv run")],
    "compare": [("v.txt run --report out/c.html --aligned out/aligned.bin", "v.txt run")],
    "explore": [("run --passages --out out/map.html", "text.csv glossary.csv run")],
    "contexts": [],
    "encode": [],
    "reconstruct": [],
    "study": [
        (f"study.yaml --corpus text.csv --data.lexicon glossary.csv --out out/study {SMALL}", "text.csv glossary.csv")
    ],
    "download": [],
}


@pytest.fixture(scope="module")
def made(benchmark_file, tmp_path_factory):
    folder, before = tmp_path_factory.mktemp("inputs"), os.umask(0o022)
    rows = (f"{n % 3},{' '.join(words)} zbak zbal\n" for n, words in enumerate(topic_sentences(300)))
    (folder / "text.csv").write_text("side,text\n" + "".join(rows))
    pairs = [("zbak zbal", "zfak"), *zip(TOPICS[0], TOPICS[1])]
    (folder / "glossary.csv").write_text("term,synonym\n" + "".join(f"{a},{b}\n" for a, b in pairs))
    (folder / "study.yaml").write_text("runs: [{name: a, recipe: default}]")
    shutil.copyfile(benchmark_file, folder / "pairs.tsv")
    options = QUICK | {"graft": True, "data.lexicon": folder / "glossary.csv"}
    lexigraft.export(lexigraft.train(folder / "text.csv", folder / "run", options=options), folder / "v.txt")
    yield folder
    os.umask(before)


@pytest.fixture
def work(made, tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(made, tmp_path / "work"))
    monkeypatch.setenv("LEXIGRAFT_CACHE", str(tmp_path / "cache"))


def files_in(folder):
    return {file for file in Path(folder).rglob("*") if file.is_file() and file.stat().st_size}


def open_files(files):
    return sorted(str(file) for file in files if file.stat().st_mode & 0o077)


@pytest.mark.parametrize("command", COMMANDS)
def test_every_command_that_writes_is_tried_here(command, capsys):
    with pytest.raises(SystemExit):
        main([command, "--help"])
    writes = "--overwrite" in capsys.readouterr().out or command in ("search", "study")
    assert bool(WRITES[command]) == (writes and command != "demo")


@pytest.mark.parametrize(
    ("command", "line", "private"),
    [(name, line, each) for name in WRITES for line, inputs in WRITES[name] for each in [*inputs.split(), None]],
)
def test_an_output_is_as_private_as_its_input(work, command, line, private):
    before = files_in(".")
    if private:
        Path(private).chmod(0o700 if private == "run" else 0o600)
        if private == "run" and command == "search":  # The index lies in the folder, so the run's files decide.
            Path("run/vectors.bin").chmod(0o600)
    assert main([command, *shlex.split(line)]) == 0
    written = files_in(".") - before - {Path("out/study/study.json")}  # That holds only a title and a size.
    assert written
    assert open_files(written) == ([] if private else sorted(map(str, written)))


def test_an_earlier_open_output_is_closed_when_a_private_one_replaces_it(work):
    lexigraft.suggest("run", "review.csv", lexicon="glossary.csv")
    Path("text.csv").chmod(0o600)
    lexigraft.suggest("run", "review.csv", lexicon="glossary.csv", overwrite=True)
    assert open_files([Path("review.csv")]) == []


def test_objects_in_python_keep_their_files_privacy(work):
    Path("text.csv").chmod(0o600)
    Path("glossary.csv").chmod(0o600)
    lexigraft.export(lexigraft.train("text.csv", "mine", options=QUICK), "out/a.bin")
    lexigraft.baseline("hellinger", lexigraft.prepare("text.csv"), "out/b.bin", dim=4)
    glossary = lexigraft.load_lexicon("glossary.csv")
    lexigraft.save_lexicon(glossary, "out/c.txt")
    lexigraft.specialize("v.txt", "out/d.bin", lexicon=glossary)
    assert open_files(files_in("out")) == []


def test_a_closed_folder_counts_for_what_is_written_outside_it(work):
    Path("mine").mkdir(0o700)
    shutil.move("text.csv", "mine")
    lexigraft.train(lexigraft.prepare("mine/text.csv"), "out/run", options=QUICK)
    lexigraft.train("mine/text.csv", "mine/run", options=QUICK)
    lexigraft.export("mine/run", "out/v.bin")
    assert open_files(files_in("out")) == []
    assert "mine/run/vectors.bin" in open_files(files_in("mine"))


def shared_state():
    os.umask(mask := os.umask(0o022))
    levels = [logging.getLogger(name).level for name in ("lexigraft", "pytorch_lightning", "lightning_fabric")]
    return mask, levels, list(warnings.filters), sys.getswitchinterval()


def test_prepare_search_and_train_side_by_side(work):
    Path(shutil.copyfile("text.csv", "private.csv")).chmod(0o600)
    options = QUICK | {"graft": True, "data.lexicon": "glossary.csv"}
    expected = lexigraft.search(shutil.copytree("run", "alone"), "zbak")
    lexigraft.train("text.csv", "warm", options=options)  # Libraries add filters as they are imported.
    jobs = [
        lambda: lexigraft.train("private.csv", "closed/run", options=options),
        lambda: lexigraft.prepare("private.csv", "closed/corpus"),
        lambda: lexigraft.train("text.csv", "open/run", options=options),
        lambda: lexigraft.prepare("text.csv", "open/corpus"),
        *[lambda: lexigraft.search("run", "zbak")] * 2,
    ]
    before = shared_state()
    with ThreadPoolExecutor(len(jobs)) as pool:
        futures = [pool.submit(job) for job in jobs]
        while not all(future.done() for future in futures):
            assert shared_state() == before
            time.sleep(0.005)
    assert [future.result() for future in futures][-2:] == [expected] * 2
    assert shared_state() == before
    assert open_files(files_in("closed")) == []
    assert len(open_files(files_in("open"))) == len(files_in("open"))


def test_train_never_sets_the_warning_filters_aside(work, monkeypatch):
    options = QUICK | {"graft": True, "data.lexicon": "glossary.csv", "evaluation.tasks": ["distances"]}
    lexigraft.train("text.csv", "warm", options=options)  # Libraries do so as they are imported.
    callers, catch_warnings = [], warnings.catch_warnings

    def noting_the_caller(**arguments):
        callers.append(sys._getframe(1).f_code.co_qualname)
        return catch_warnings(**arguments)

    with monkeypatch.context() as patched:
        patched.setattr(warnings, "catch_warnings", noting_the_caller)
        lexigraft.train("text.csv", "again", options=options)
    assert callers == []


def test_one_threads_silence_leaves_anothers_warnings(warned):
    silent, done = Event(), Event()

    def in_silence():
        with quiet():
            silent.set()
            log.warning("dropped")
            done.wait()

    with ThreadPoolExecutor(1) as pool:
        pool.submit(in_silence)
        silent.wait()
        log.warning("kept")
        done.set()
    assert warned == ["kept"]


@pytest.mark.parametrize("inside", ["mine.txt", "vocab/mine.txt"])
def test_an_export_replaces_no_file_of_the_users(tmp_path, inside):
    for _ in range(2):
        folder = lexigraft.export(random_vectors("a b c"), tmp_path / "pipeline", format="spacy", overwrite=True)
    (folder / inside).write_text("mine")
    with pytest.raises(lexigraft.LexigraftError, match=inside):
        lexigraft.export(random_vectors("a b c"), folder, format="spacy", overwrite=True)
    assert (folder / inside).read_text() == "mine"


@pytest.mark.slow
@pytest.mark.parametrize(("sheet", "most_bytes"), [("u.csv", 5000), ("u.xlsx", 1000)])
def test_a_full_disk_leaves_the_old_outputs_and_one_message(work, sheet, most_bytes):
    line = f"usage run --by side --words {' '.join(TOPICS[0][:3])} --out {sheet} --report u.html --overwrite".split()
    assert main(line) == 0
    for name in (sheet, "u.html"):
        Path(name).write_text("old")
    before = files_in(".")
    done = subprocess.run(
        [sys.executable, "-m", "lexigraft", *line],
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (most_bytes, most_bytes)),
        capture_output=True,
        text=True,
    )
    assert done.stderr.splitlines()[-1].startswith("error: ")
    assert "could not be written" in done.stderr
    assert "Traceback" not in done.stderr
    assert [Path(name).read_text() for name in (sheet, "u.html")] == ["old", "old"]
    assert files_in(".") == before


@pytest.mark.slow
def test_busy_workers_exit_when_their_parent_is_killed():
    code = """
import os, time
from lexigraft.cores import worker_processes
pool = worker_processes(1)
pool.submit(os.getpid).result()
pool.submit(time.sleep, 600)
print(flush=True)
time.sleep(600)
"""
    with subprocess.Popen([sys.executable, "-c", code], stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as parent:
        parent.stdout.readline()
        children = psutil.Process(parent.pid).children(recursive=True)
        parent.send_signal(signal.SIGKILL)
    assert children
    deadline = time.monotonic() + 60
    while (alive := [each for each in children if is_alive(each)]) and time.monotonic() < deadline:
        time.sleep(0.1)
    assert alive == []


def is_alive(process):
    try:
        return process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False
