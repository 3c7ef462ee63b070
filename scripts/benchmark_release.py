"""This checkout's speed beside an earlier commit's: `prepare` on raw text, and `train` on that text tokenised.

    python scripts/benchmark_release.py RAW_TEXT FOLDER [--commit 29c5d57] [--repeats 3]

The two take turns, and each figure is a median. `train` has gensim's defaults, as in benchmark_training.py.
FOLDER holds the five benchmarks under their published names.
"""

import argparse
import shutil
import subprocess
import sys
import tempfile
from collections import defaultdict
from pathlib import Path
from statistics import fmean, median

from benchmark_training import DEFAULTS, run_lexigraft
from processes import as_lines, measured
from scoring import five

import lexigraft
from lexigraft.cores import usable_cores

ROOT = Path(__file__).parents[1]


def figures(tree: Path, raw: Path, text: Path, folder: Path, work: Path, *flags: str) -> dict[str, float]:
    source, settings = str(tree / "src"), {**DEFAULTS, "sg": 1}
    prepared = measured(sys.executable, "-m", "lexigraft", "prepare", raw, "--out", work / "corpus", PYTHONPATH=source)
    speed, seconds = run_lexigraft(text, work / "run", settings, usable_cores(), list(flags), PYTHONPATH=source)
    score = fmean(five(work / "run", folder))
    shutil.rmtree(work)
    return {
        "prepare, seconds": prepared.seconds,
        "training, seconds for 100M words": 1e8 / speed,
        "whole process, seconds": seconds,
        "mean of the five": score,
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("raw", type=Path)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--commit", default="29c5d57")
    parser.add_argument("--repeats", type=int, default=3)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        scratch = Path(folder)
        subprocess.run(["git", "-C", ROOT, "archive", "-o", scratch / "earlier.tar", arguments.commit], check=True)
        shutil.unpack_archive(scratch / "earlier.tar", scratch / "earlier")
        text = as_lines(lexigraft.prepare(arguments.raw, scratch / "corpus"), scratch / "text.txt")
        trees = scratch / "earlier", ROOT
        for tree in trees:  # One step compiles the kernels, as a user's first run does once.
            figures(tree, ROOT / "README.md", text, arguments.folder, scratch / "work", "--trainer.max_steps=1")
        results: dict[str, list[list[float]]] = defaultdict(lambda: [[], []])
        for _ in range(arguments.repeats):
            for side, tree in enumerate(trees):
                for name, value in figures(tree, arguments.raw, text, arguments.folder, scratch / "work").items():
                    results[name][side].append(round(value, 3))
    for name, (before, now) in results.items():
        ratio = f", {median(before) / median(now):.2f} times as fast" if "seconds" in name else ""
        print(f"{name}: {median(before)} then and {median(now)} now{ratio}   {before} {now}")


if __name__ == "__main__":
    main()
