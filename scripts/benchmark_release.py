"""This checkout's speed beside a release's, for whole runs on raw text.

    python scripts/benchmark_release.py [--commit 719a589] [--repeats 3]
    python scripts/benchmark_release.py TEXT FOLDER [--commit 4429a08] [--repeats 3] [--recipes default word2vec]

The first times short runs, on 50,000 words and on the sample articles, beside the last release. The second times and
scores runs on your TEXT, beside version 0.2. FOLDER holds the five benchmarks under their published names.

The two take turns, and each figure is a median. Every run prepares the text anew, and each turn has a seed of its own.
"""

import argparse
import json
import lzma
import os
import re
import shutil
import sys
import tempfile
from collections import defaultdict
from itertools import islice
from pathlib import Path
from statistics import fmean, median

from processes import ROOT, checked_out, measured
from scoring import five

from lexigraft.resources.packaged import DEMO_TEXT
from lexigraft.resources.samples import write_samples

LAST_RELEASE, VERSION_0_2 = "719a589", "4429a08"
SHORT_TEXT_WORDS = 50_000


def short_texts(scratch: Path) -> dict[str, Path]:
    text = lzma.decompress(DEMO_TEXT.read_bytes()).decode()
    (last_word,) = islice(re.finditer(r"\S+", text), SHORT_TEXT_WORDS - 1, SHORT_TEXT_WORDS)
    (scratch / "short.txt").write_text(text[: last_word.end()], "utf-8")
    articles = Path(write_samples(scratch / "samples"), "articles")
    return {f"{SHORT_TEXT_WORDS:,} words": scratch / "short.txt", "the sample articles": articles}


def processor_seconds_of_children() -> float:
    times = os.times()
    return times.children_user + times.children_system


def figures(tree: Path, recipe: str, text: Path, folder: Path | None, work: Path, *flags: str) -> dict[str, float]:
    command = "-m", "lexigraft", "train", text, "--config", recipe, "--out", work / "run", *flags
    began = processor_seconds_of_children()
    done = measured(sys.executable, *command, PYTHONPATH=str(tree / "src"), LEXIGRAFT_CACHE=str(work))
    processor_seconds = processor_seconds_of_children() - began
    epochs = [epoch["seconds"] for epoch in json.loads((work / "run" / "metrics.json").read_text())["epochs"]]
    training = sum(epochs)
    scores = {"English mean": fmean(five(work / "run", folder))} if folder else {}
    for made in ("run", "corpora"):
        shutil.rmtree(work / made)
    return {
        "whole process, seconds": done.seconds,
        "whole process, processor seconds": processor_seconds,
        "training, seconds": training,
        "outside training, seconds": done.seconds - training,
        # Work that is done beside training slows its first epoch.
        "the same with the first epoch's excess, seconds": done.seconds - training + epochs[0] - median(epochs),
        "peak gigabytes": done.gigabytes,
        **scores,
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("text", type=Path, nargs="?")
    parser.add_argument("folder", type=Path, nargs="?")
    parser.add_argument("--commit")
    parser.add_argument("--repeats", type=int, default=3)
    parser.add_argument("--recipes", nargs="+", default=["default", "word2vec"])
    arguments = parser.parse_args()
    os.environ.pop("OMP_NUM_THREADS", None)  # The releases train on all cores whatever it says.
    with tempfile.TemporaryDirectory() as folder:
        scratch = Path(folder)
        if arguments.text:
            commit, cases = VERSION_0_2, {recipe: (recipe, arguments.text) for recipe in arguments.recipes}
        else:
            commit, cases = LAST_RELEASE, {name: ("default", text) for name, text in short_texts(scratch).items()}
        trees = checked_out(arguments.commit or commit, scratch), ROOT
        for side, tree in enumerate(trees):  # One step compiles the kernels, as a user's first run does once.
            figures(tree, "default", DEMO_TEXT, None, scratch / str(side), "--trainer.max_steps=1")
        for title, (recipe, text) in cases.items():
            results: dict[str, list[list[float]]] = defaultdict(lambda: [[], []])
            for seed in range(arguments.repeats):
                for side, tree in enumerate(trees):
                    inputs = text, arguments.folder, scratch / str(side)
                    for name, value in figures(tree, recipe, *inputs, f"--seed={seed}").items():
                        results[name][side].append(round(value, 3))
            for name, (before, now) in results.items():
                ratio = f", {median(before) / median(now):.2f} times as fast" if "seconds" in name else ""
                print(
                    f"{title}, {name}: {median(before)} then and {median(now)} now{ratio}   {before} {now}", flush=True
                )


if __name__ == "__main__":
    main()
