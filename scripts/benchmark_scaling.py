"""The time and memory of `prepare` and `train` on a corpus, and on ten copies of it.

    python scripts/benchmark_scaling.py TEXT [--epochs 1] [--tokenizer spacy]

min_count grows tenfold too, which keeps the vocabulary the same. Memory is the peak of all the command's
processes, mapped files aside. It needs Linux.
"""

import argparse
import contextlib
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import psutil


def measured(*arguments: object) -> tuple[float, float]:
    """Seconds, and megabytes."""
    began, peak = time.perf_counter(), 0
    process = psutil.Popen([sys.executable, "-m", "lexigraft", *map(str, arguments)], stdout=subprocess.DEVNULL)
    while process.poll() is None:
        with contextlib.suppress(psutil.Error):
            sizes = [each.memory_info() for each in (process, *process.children(recursive=True))]
            peak = max(peak, sum(size.rss - size.shared for size in sizes))
        time.sleep(0.1)
    if process.returncode:
        sys.exit(process.returncode)
    return time.perf_counter() - began, peak / 1e6


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("text")
    parser.add_argument("--epochs", default=1)
    parser.add_argument("--tokenizer", default="spacy")
    arguments = parser.parse_args()
    results: dict[str, list[tuple[float, float]]] = {"prepare": [], "train": []}
    for copies in (1, 10):
        with tempfile.TemporaryDirectory() as folder:
            corpus, run = Path(folder, "corpus"), Path(folder, "run")
            options = ["--tokenizer", arguments.tokenizer, "--min_count", 5 * copies]
            results["prepare"].append(measured("prepare", *[arguments.text] * copies, "--out", corpus, *options))
            results["train"].append(measured("train", corpus, "--out", run, "--trainer.max_epochs", arguments.epochs))
    for command, ((seconds, memory), (more_seconds, more_memory)) in results.items():
        print(
            f"{command}: {seconds:.1f} s to {more_seconds:.1f} s ({more_seconds / seconds:.1f} times), "
            f"{memory:,.0f} MB to {more_memory:,.0f} MB ({more_memory / memory:.2f} times)"
        )


if __name__ == "__main__":
    main()
