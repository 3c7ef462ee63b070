"""Check `score` on texts whose truth is known.

    python scripts/check_concepts.py accuracy TEXTS.csv SEEDS.csv
    python scripts/check_concepts.py shares TEXTS.csv SEEDS.csv
    python scripts/check_concepts.py chance SPEECHES.csv SEEDS.csv
    python scripts/check_concepts.py speed TEXTS.csv SEEDS.csv

TEXTS has the columns `text` and `label`, which names a concept. Training never sees the labels. SPEECHES has `text`
and `country`. With --run, a run that was trained on that very table is used in the place of a new one.
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
from scipy.stats import binomtest
from sklearn.metrics import roc_auc_score

import lexigraft
from lexigraft.concepts.labels import Calibration
from lexigraft.groups.grouping import Grouping
from lexigraft.groups.regression import difference_p

DRAWS = 200
LABELS = 200


def scored(run: Path, seeds: Path, method: str = "blend") -> tuple[list[str], np.ndarray, list[dict[str, str]]]:
    """Return the concepts' names, the scores with 0 for a document that has none, and the documents' columns."""
    found = lexigraft.score(run, seeds, method=method)
    rows = np.nan_to_num(np.array([list(each["scores"].values()) for each in found], float))
    return list(found.concepts), rows, [each["columns"] for each in found]


def accuracy(run: Path, seeds: Path) -> None:
    """Print the area under the curve for two concepts, or else the accuracy of the highest score."""
    for method in ("blend", "dictionary", "cosine"):
        names, scores, columns = scored(run, seeds, method)
        truth = np.array([names.index(each["label"]) if each["label"] in names else -1 for each in columns])
        figures = []
        for half, start in (("odd", 1), ("even", 0)):
            rows = np.flatnonzero((truth >= 0) & (np.arange(len(truth)) % 2 == start))
            if len(names) == 2:
                figures.append(f"{half} {roc_auc_score(truth[rows], scores[rows, 1] - scores[rows, 0]):.3f}")
            else:
                figures.append(f"{half} {np.mean(scores[rows].argmax(axis=1) == truth[rows]):.3f}")
        print(f"{method}: {', '.join(figures)}")


def shares(run: Path, seeds: Path) -> None:
    """Draw labels many times, and print how often the interval for the last concept's share covers the truth."""
    names, scores, columns = scored(run, seeds)
    truth = np.array([each["label"] == names[-1] for each in columns], float)
    features = np.column_stack([scores[:, -1], scores[:, :-1].max(axis=1)])
    everything = Grouping(["all"], np.zeros(len(truth), int), np.arange(len(truth)), False)
    generator, corrected, alone = np.random.default_rng(0), [], []
    for _ in range(DRAWS):
        chosen, labels = generator.choice(len(truth), LABELS, replace=False), np.full(len(truth), np.nan)
        labels[chosen] = truth[chosen]
        corrected.append(Calibration(features, labels, 0).shares(everything)[0][1:])
        alone.append(binomtest(int(truth[chosen].sum()), LABELS).proportion_ci(method="wilson"))
    for name, intervals in (("With the scores", corrected), ("From the labels alone", alone)):
        low, high = np.array(intervals).T
        covered = np.mean((low <= truth.mean()) & (truth.mean() <= high))
        print(f"{name}: {covered:.1%} cover the true {truth.mean():.1%}. The mean width is {np.mean(high - low):.3f}.")


def chance(run: Path, seeds: Path) -> None:
    """Print how often random groups differ, and how far the scores follow the documents' lengths."""
    names, scores, columns = scored(run, seeds)
    generator, own = np.random.default_rng(0), np.arange(len(scores))
    countries = np.unique([each["country"] for each in columns], return_inverse=True)[1]
    for name, units in (("documents", own), ("countries", countries)):
        chances = []
        for draw in range(5 * DRAWS):
            groups = Grouping(["a", "b"], generator.integers(2, size=units.max() + 1)[units], units, False)
            chances.append(difference_p(scores[:, draw % len(names)], groups, seed=draw))
        print(f"Random groups of {name}: {np.mean(np.array(chances) < 0.05):.1%} have p below 0.05.")
    sentences = [each.text.split(". ") for each in lexigraft.Run(run).corpus.documents]
    for share in (0.3, 0.03):
        thinned = [". ".join(each for each in own if generator.random() < share) or own[0] for own in sentences]
        found = lexigraft.score(run, seeds, corpus=thinned)
        shifts = np.nanmean(np.array([list(each["scores"].values()) for each in found], float) - scores, axis=0)
        print(f"With {share:.0%} of each document's sentences, the mean scores move by {shifts.round(2).tolist()}.")


def speed(texts: Path, seeds: Path, folder: Path) -> None:
    """Time `train` and then `score`, each in a process of its own."""
    seconds = []
    for words in (
        ["train", texts, "--out", folder / "run"],
        ["score", folder / "run", seeds, "--out", folder / "s.csv"],
    ):
        began = time.perf_counter()
        quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
        _, status, used = os.wait4(subprocess.Popen([sys.executable, "-m", "lexigraft", *words], **quiet).pid, 0)
        if status:
            sys.exit(f"{words[0]} failed.")
        seconds.append(time.perf_counter() - began)
        print(f"{words[0]}: {seconds[-1]:.1f} s, in {used.ru_maxrss / 2**20:.2f} GB")
    print(f"Scoring takes {seconds[1] / seconds[0]:.2f} times as long as training.")


def main() -> None:
    checks = {"accuracy": accuracy, "shares": shares, "chance": chance}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("check", choices=[*checks, "speed"])
    parser.add_argument("texts", type=Path)
    parser.add_argument("seeds", type=Path)
    parser.add_argument("--run", type=Path)
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        if given.check == "speed":
            return speed(given.texts, given.seeds, Path(folder))
        if not given.run:
            lexigraft.train(given.texts, Path(folder, "run"))
        return checks[given.check](given.run or Path(folder, "run"), given.seeds)


if __name__ == "__main__":
    main()
