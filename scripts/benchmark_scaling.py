"""The time, memory and disk of each command on generated texts of several sizes.

    python scripts/benchmark_scaling.py FOLDER 1e8 1e9

FOLDER is scratch space, and needs about 55 bytes for each word. Memory is the peak of all the command's processes,
mapped files aside. Each command runs on a terminal, and "silent" is its longest wait with no bar or line to see.
It needs Linux.
"""

import argparse
import contextlib
import json
import os
import pty
import select
import shutil
import sys
import time
from pathlib import Path

import psutil
from generate_text import generate

import lexigraft

ROW_BYTES = 4 * 304  # 300 dimensions, on whole cache lines.


def measured(*arguments: object) -> tuple[float, float, float]:
    """Run a command, and return its seconds, its peak gigabytes, and the seconds of its longest silence."""
    ours, theirs = pty.openpty()
    command = [sys.executable, "-m", "lexigraft", *map(str, arguments)]
    process = psutil.Popen(command, stdout=theirs, stderr=theirs, env=os.environ | {"TERM": "xterm"})
    began = heard = time.perf_counter()
    peak, silence, shown = 0, 0.0, b""
    while process.poll() is None:
        with contextlib.suppress(psutil.Error):
            sizes = [each.memory_info() for each in (process, *process.children())]
            peak = max(peak, sum(size.rss - size.shared for size in sizes))
        silence = max(silence, time.perf_counter() - heard)
        if select.select([ours], [], [], 0)[0]:
            shown, heard = (shown + os.read(ours, 1 << 16))[-2000:], time.perf_counter()
        time.sleep(0.1)
    if process.returncode:
        sys.exit(shown.decode(errors="replace"))
    return time.perf_counter() - began, peak / 1e9, silence


def gigabytes(path: Path) -> float:
    return sum(file.stat().st_size for file in (path, *path.rglob("*")) if file.is_file()) / 1e9


def measure_all(words: int, folder: Path) -> None:
    text, corpus, run, page, file = (folder / name for name in ("text", "corpus", "run", "page.html", "vectors.bin"))
    generate(text, words)
    commands = {
        corpus: ["prepare", text, "--out", corpus, "--phrases", "true"],
        run: ["train", corpus, "--out", run, "--trainer.max_epochs", 1],
        folder / "nothing": ["neighbors", run, "water"],
        page: ["explore", run, "--out", page],
        file: ["export", run, file],
    }
    print(f"{words:,} words, {gigabytes(text):.1f} GB of text", flush=True)
    total = 0.0
    for made, command in commands.items():
        seconds, memory, silence = measured(*command)
        total += seconds
        sizes = f"{memory:6.2f} GB of memory {gigabytes(made):6.2f} GB of disk"
        print(f"  {command[0]:10}{seconds:6.0f} s {sizes}, silent for {silence:.0f} s", flush=True)
    prepared, epoch = lexigraft.Corpus(corpus), json.loads((run / "metrics.json").read_text())["epochs"][0]
    print(f"  {prepared.summary()}. The two tables take {2 * len(prepared.words) * ROW_BYTES / 1e9:.2f} GB.")
    print(
        f"  The epoch took {epoch['seconds']:.0f} s. In all, {1e6 * total / words:.2f} microseconds a word.", flush=True
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("sizes", type=float, nargs="+")
    parser.add_argument("--keep", action="store_true", help="leave the texts and the runs in FOLDER")
    arguments = parser.parse_args()
    for words in map(int, arguments.sizes):
        measure_all(words, folder := arguments.folder / str(words))
        if not arguments.keep:
            shutil.rmtree(folder)


if __name__ == "__main__":
    main()
