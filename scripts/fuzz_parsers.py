"""Feeds damaged files to every parser for some minutes, under a cap on memory and on the time for one file.

    python scripts/fuzz_parsers.py [--minutes 5] [--seed 0] [--keep FOLDER] [--only NAME...]

A file that gives a traceback or a hang is kept in FOLDER. One that is still read may be damaged further.
It needs Linux.
"""

import argparse
import logging
import random
import resource
import runpy
import signal
import sys
import tempfile
import time
import traceback
from itertools import cycle
from pathlib import Path

import psutil

import lexigraft

TESTS = Path(__file__).parents[1] / "tests"
SECONDS_FOR_A_FILE = 10
FURTHER_BYTES = 2_000_000_000


class Hang(BaseException):
    """It passes the readers' own handlers."""


def hang(number: int, frame: object) -> None:
    raise Hang


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--minutes", type=float, default=5)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--keep", type=Path, default=Path("fuzz-failures"))
    parser.add_argument("--only", nargs="+", help="the names of the good files to damage, such as letter.eml")
    arguments = parser.parse_args()
    sys.path.insert(0, str(TESTS))
    cases = runpy.run_path(str(TESTS / "io" / "test_fuzz.py"))
    cases["SEEDS"] = {name: cases["SEEDS"][name] for name in arguments.only or cases["SEEDS"]}
    logging.disable(logging.WARNING)
    signal.signal(signal.SIGALRM, hang)
    generator, failures, tried = random.Random(arguments.seed), {}, 0
    with tempfile.TemporaryDirectory() as folder:
        readable = {name: [good] for name, (_, good) in cases["SEEDS"].items()}
        for name, (read, good) in cases["SEEDS"].items():  # Libraries are loaded before the cap is set.
            Path(folder, name).write_bytes(good)
            read(Path(folder, name))
        cap = psutil.Process().memory_info().vms + FURTHER_BYTES
        resource.setrlimit(resource.RLIMIT_AS, (cap, cap))
        deadline, names = time.monotonic() + 60 * arguments.minutes, cycle(readable)
        while time.monotonic() < deadline:
            name, tried = next(names), tried + 1
            data = cases["damaged"](generator.choice([readable[name][0], generator.choice(readable[name])]), generator)
            Path(folder, name).write_bytes(data)
            signal.alarm(SECONDS_FOR_A_FILE)
            try:
                cases["SEEDS"][name][0](Path(folder, name))
                readable[name].append(data)
            except lexigraft.LexigraftError:
                pass
            except (Exception, Hang) as error:
                place = traceback.extract_tb(error.__traceback__)[-1]
                failures.setdefault(
                    f"{type(error).__name__} in {Path(place.filename).name}:{place.lineno}", (name, data)
                )
            signal.alarm(0)
    for number, (failure, (name, data)) in enumerate(failures.items()):
        arguments.keep.mkdir(parents=True, exist_ok=True)
        (arguments.keep / f"{number}-{name}").write_bytes(data)
        print(f"{number}-{name}: {failure}")
    print(f"{tried:,} files of {len(readable)} kinds, and {len(failures)} kinds of failure.")
    sys.exit(bool(failures))


if __name__ == "__main__":
    main()
