"""This checkout's speed beside version 0.2's or another commit's, for whole runs on raw text.

    python scripts/benchmark_release.py TEXT FOLDER [--commit 4429a08] [--repeats 3] [--recipes default word2vec]

The two take turns, and each figure is a median. Every run prepares the text anew, and each turn has a seed of its own.
FOLDER holds the five benchmarks under their published names.
"""

import json
import shutil
import sys
import tempfile
from collections import defaultdict
from pathlib import Path
from statistics import fmean, median

from processes import ROOT, checked_out, comparison_parser, measured
from scoring import five

from lexigraft.resources.packaged import DEMO_TEXT


def figures(tree: Path, recipe: str, text: Path, folder: Path, work: Path, *flags: str) -> dict[str, float]:
    command = "-m", "lexigraft", "train", text, "--config", recipe, "--out", work / "run", *flags
    done = measured(sys.executable, *command, PYTHONPATH=str(tree / "src"), LEXIGRAFT_CACHE=str(work))
    epochs = [epoch["seconds"] for epoch in json.loads((work / "run" / "metrics.json").read_text())["epochs"]]
    training = sum(epochs)
    score = fmean(five(work / "run", folder))
    for made in ("run", "corpora"):
        shutil.rmtree(work / made)
    return {
        "whole process, seconds": done.seconds,
        "training, seconds": training,
        "outside training, seconds": done.seconds - training,
        # Work that is done beside training slows its first epoch.
        "the same with the first epoch's excess, seconds": done.seconds - training + epochs[0] - median(epochs),
        "peak gigabytes": done.gigabytes,
        "English mean": score,
    }


def main() -> None:
    parser = comparison_parser(__doc__)
    parser.add_argument("--recipes", nargs="+", default=["default", "word2vec"])
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        scratch = Path(folder)
        trees = checked_out(arguments.commit, scratch), ROOT
        for side, tree in enumerate(trees):  # One step compiles the kernels, as a user's first run does once.
            figures(tree, "default", DEMO_TEXT, arguments.folder, scratch / str(side), "--trainer.max_steps=1")
        for recipe in arguments.recipes:
            results: dict[str, list[list[float]]] = defaultdict(lambda: [[], []])
            for seed in range(arguments.repeats):
                for side, tree in enumerate(trees):
                    inputs = arguments.text, arguments.folder, scratch / str(side)
                    for name, value in figures(tree, recipe, *inputs, f"--seed={seed}").items():
                        results[name][side].append(round(value, 3))
            for name, (before, now) in results.items():
                ratio = f", a ratio of {median(now) / median(before):.2f}" if "seconds" in name else ""
                print(
                    f"{recipe}, {name}: {median(before)} then and {median(now)} now{ratio}   {before} {now}", flush=True
                )


if __name__ == "__main__":
    main()
