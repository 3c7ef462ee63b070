"""Running a peer or lexigraft as a process of its own, for its time and memory."""

import argparse
import os
import re
import shutil
import subprocess
import sys
import time
import tomllib
from importlib.metadata import distributions
from pathlib import Path
from typing import NamedTuple

import lexigraft

ROOT = Path(__file__).parents[1]


class Measured(NamedTuple):
    printed: str
    seconds: float
    gigabytes: float


def environment(**variables: str) -> dict[str, str]:
    """Return this process's environment with these `variables`, and without any that would handicap a program."""
    # These would hold gensim's BLAS to older instructions, and make Python compile each module anew.
    handicaps = "OPENBLAS_CORETYPE", "OPENBLAS_L2_SIZE", "PYTHONDONTWRITEBYTECODE"
    return {name: value for name, value in os.environ.items() if name not in handicaps} | variables


def measured(*command: object, **variables: str) -> Measured:
    """Run a command, and return its output, its seconds and its peak memory."""
    began = time.perf_counter()
    process = subprocess.Popen(list(map(str, command)), env=environment(**variables), stdout=subprocess.PIPE, text=True)
    printed = process.stdout.read()
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"{command[:3]} failed.")
    return Measured(printed, time.perf_counter() - began, usage.ru_maxrss * 1024 / 1e9)


def python(code: str, *arguments: object, **variables: str) -> Measured:
    """Run Python code in a new process, and return its output, its seconds and its peak memory."""
    return measured(sys.executable, "-c", code, *arguments, **variables)


def checked_out(commit: str, scratch: Path) -> Path:
    """Unpack a commit's files into a folder under `scratch`, and return that folder.

    Dependencies of that commit which this environment lacks are installed into its `src`.
    """
    tree = scratch / "earlier"
    subprocess.run(["git", "-C", ROOT, "archive", "-o", scratch / "earlier.tar", commit], check=True)
    shutil.unpack_archive(scratch / "earlier.tar", tree)
    needed = tomllib.loads((tree / "pyproject.toml").read_text("utf-8"))["project"]["dependencies"]
    if missing := [each for each in needed if not any(distributions(name=re.split(r"[^\w.-]", each)[0]))]:
        install = "-m", "pip", "install", "--quiet", "--no-deps", "--target", tree / "src"
        subprocess.run([sys.executable, *install, *missing], check=True)
    return tree


def as_lines(corpus: lexigraft.Corpus, path: Path) -> Path:
    """Write a corpus with a sentence on each line, as the peers read it, and return the path."""
    with open(path, "w", encoding="utf-8") as file:
        file.writelines(" ".join(sentence) + "\n" for sentence in corpus)
    return path


def comparison_parser(description: str) -> argparse.ArgumentParser:
    """Return a parser for the arguments of a benchmark that runs this checkout beside an earlier commit."""
    parser = argparse.ArgumentParser(description=description, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("text", type=Path)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--commit", default="4429a08")
    parser.add_argument("--repeats", type=int, default=3)
    return parser
