"""Checks that the intervals from replicates are wide enough, and times the replicates.

    python scripts/check_axis.py intervals SPEECHES.csv [--unit country] [--folder KEPT]
    python scripts/check_axis.py time

`intervals` trains two random halves of the table's countries apart, and counts how often they agree within their
intervals. The table has the columns `text` and `country`, as the UN General Debates do. `time` runs a default training
and twenty replicates of the sample speeches in turn, each as a process of its own.
"""

import argparse
import logging
import resource
import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas
from processes import measured

import lexigraft

TEXT_ALONE = {"graft": False, "evaluation.tasks": []}
AXES = (
    ("war,conflict", "peace,cooperation"),
    ("rich,wealthy", "poor,poverty"),
    ("women,girls", "men,man"),
    ("good,success", "bad,failure"),
    ("economic,trade", "military,weapons"),
    ("national,domestic", "international,global"),
    ("north", "south"),
    ("past", "future"),
)
WORDS = 500
PAIRS_OF_LISTS, WORDS_IN_A_LIST = 10, 8


def trained_halves(table: Path, folder: Path, seed: int) -> list[lexigraft.Run]:
    speeches = pandas.read_csv(table, keep_default_na=False)
    countries = np.random.default_rng(seed).permutation(sorted(set(speeches.country)))
    runs = [folder / f"half-{seed}-{half}" for half in (0, 1)]
    for half, run in enumerate(runs):
        if not run.exists():
            speeches[speeches.country.isin(countries[half::2])].to_csv(run.with_suffix(".csv"), index=False)
            lexigraft.train(run.with_suffix(".csv"), run, options=TEXT_ALONE)
    return list(map(lexigraft.Run, runs))


def agreement(first: np.ndarray, second: np.ndarray) -> tuple[float, float]:
    """Return the shares of rows (value, low, high) whose difference is within its interval, and that overlap.

    Right 95% intervals give 95% and 99.4%. Rows without an interval are left out.
    """
    known = np.isfinite(first + second).all(axis=1)
    first, second = first[known], second[known]
    is_higher = (first[:, 0] > second[:, 0])[:, None]
    higher, lower = np.where(is_higher, first, second), np.where(is_higher, second, first)
    gaps, down, up = higher[:, 0] - lower[:, 0], higher[:, 0] - higher[:, 1], lower[:, 2] - lower[:, 0]
    return float(np.mean(gaps <= np.hypot(down, up))), float(np.mean(gaps <= down + up))


def figures(records: list[dict], value: str) -> np.ndarray:
    return np.array([[each[value], each["low"], each["high"]] for each in records], float)


def check_intervals(runs: list[lexigraft.Run], seed: int, **options: object) -> None:
    in_poles, random = set(",".join(sum(AXES, ())).split(",")), np.random.default_rng(seed)
    shared = [word for word in runs[0].vectors.words if word in runs[1].vectors and word not in in_poles]
    bands = {
        "the commonest": shared[:WORDS],
        "from rank 2,000": shared[2000:][:WORDS],
        f"drawn from all {len(shared):,}": random.choice(shared, WORDS, replace=False).tolist(),
    }
    for name, words in bands.items():
        found = [[lexigraft.axis(run, poles=poles, words=words, **options) for run in runs] for poles in AXES]
        within, overlap = np.array([agreement(*(figures(each, "position") for each in pair)) for pair in found]).T
        print(
            f"Positions of {WORDS} words, {name}: {within.mean():.1%} do not differ ({within.min():.1%} to "
            f"{within.max():.1%} over {len(AXES)} axes), and {overlap.mean():.1%} of the intervals overlap."
        )

    # Each list is a topic: a word's nearest in both halves together, so that neither half has chosen it.
    candidates = shared[100:3000]
    both = lexigraft.Vectors(
        candidates, np.hstack([run.vectors.crop(candidates).unit_rows(slice(None)) for run in runs])
    )
    effects: list[list[dict]] = [[], []]
    for poles in AXES * PAIRS_OF_LISTS:
        first, second = (list(dict(both.most_similar(word, WORDS_IN_A_LIST))) for word in random.choice(candidates, 2))
        if set(first).isdisjoint(second):
            for own, run in zip(effects, runs):
                own.append(lexigraft.axis(run, poles=poles, words=first, against=second, **options).association)
    within, overlap = agreement(*(figures(each, "effect_size") for each in effects))
    print(f"Effect sizes of {len(effects[0])} pairs of lists: {within:.1%} do not differ, and {overlap:.1%} overlap.")
    check_neighbours(runs, shared[:WORDS], **options)


def check_neighbours(runs: list[lexigraft.Run], words: list[str], **options: object) -> None:
    """Ask whether one half's intervals and shares foretell the other half."""
    found, other = lexigraft.neighbors(runs[0], words, **options).to_frame(), runs[1].vectors
    found = found[[word in other for word in found.neighbor]].dropna()
    listed = lexigraft.neighbors(runs[1], words)
    found["there"] = [other.similarity(*pair) for pair in zip(found.word, found.neighbor)]
    found["listed"] = [neighbor in dict(listed[word]) for word, neighbor in zip(found.word, found.neighbor)]
    print(
        f"Neighbours of the commonest: the mean cosine is {found.cosine.mean():.3f}, and {found.there.mean():.3f} in "
        f"the other half, where {found.there.between(found.low, found.high).mean():.1%} lie inside the interval."
    )
    for band, rows in found.groupby(pandas.cut(found.share, [-0.01, 0.25, 0.5, 0.75, 1]), observed=True):
        print(f"  With a share up to {band.right:.0%}, the other half lists {rows.listed.mean():.0%} of {len(rows):,}.")


def timed(*arguments: object) -> np.ndarray:
    """Return a command's seconds on the clock and on the processor."""

    def used() -> float:
        usage = resource.getrusage(resource.RUSAGE_CHILDREN)
        return usage.ru_utime + usage.ru_stime

    before = used()
    return np.array([measured(sys.executable, "-m", "lexigraft", *arguments).seconds, used() - before])


def check_time(folder: Path, repeats: int) -> None:
    speeches, run = lexigraft.write_samples(folder / "samples") / "speeches.csv", folder / "speeches"
    question = "axis", run, "--poles", "war", "peace", "--words", "energy", "--replicates", 20
    commands = {
        "A default run": ("train", speeches, "--out", run, "--overwrite"),
        "axis, training twenty replicates": question,
        "axis, once they are kept": question,
        "neighbors, once they are kept": ("neighbors", run, "energy", "--replicates", 20),
    }
    best = np.min([[timed(*command) for command in commands.values()] for _ in range(repeats)], axis=0)
    for name, (clock, processor), ratios in zip(commands, best, best / best[0]):
        print(f"{name}: {clock:.1f} s ({ratios[0]:.2f} runs), and {processor:.1f} s of CPU ({ratios[1]:.2f} runs)")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    checks = parser.add_subparsers(dest="check", required=True)
    checks.add_parser("time").add_argument("--repeats", type=int, default=2)
    intervals = checks.add_parser("intervals")
    intervals.add_argument("table", type=Path)
    intervals.add_argument("--unit")
    intervals.add_argument("--replicates", type=int, default=20)
    intervals.add_argument("--seed", type=int, default=0, help="It chooses the halves.")
    intervals.add_argument("--folder", type=Path, help="Keep the runs and their replicates here.")
    given = parser.parse_args()
    logging.getLogger("lexigraft").setLevel(logging.ERROR)
    with tempfile.TemporaryDirectory() as scratch:
        if given.check == "time":
            check_time(Path(scratch), given.repeats)
        else:
            (folder := given.folder or Path(scratch)).mkdir(parents=True, exist_ok=True)
            runs = trained_halves(given.table, folder, given.seed)
            check_intervals(runs, given.seed, replicates=given.replicates, unit=given.unit)


if __name__ == "__main__":
    main()
