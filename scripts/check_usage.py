"""Checks `usage`'s test on speeches whose truth is known: random groups, planted changes and a second seed.

    python scripts/check_usage.py SPEECHES.csv

The table has the columns `text`, `year` and `country`, as the UN General Debates do.
"""

import argparse
import tempfile
import tracemalloc
from pathlib import Path
from time import perf_counter

import numpy as np
from scipy.stats import spearmanr

import lexigraft
from lexigraft.group_usage.records import Comparison, Testing
from lexigraft.group_usage.uses import Uses
from lexigraft.groups.grouping import Grouping
from lexigraft.runs.folder import RunFolder

TEXT_ALONE = {"graft": False, "evaluation.tasks": []}
TESTING = Testing(1000, 5, "documents", 0)


def tested(corpus: lexigraft.Corpus, vectors: lexigraft.Vectors, halves: np.ndarray, units: np.ndarray) -> dict:
    """The records of the 1,300 commonest words that are no stop words."""
    uses = Uses(corpus, vectors, np.ones(len(halves), bool), 6)
    records = Comparison(uses, Grouping(["a", "b"], halves, units, False), TESTING, []).of_vocabulary(1300, 0)
    return {record["word"]: record for record in records if record["p"] is not None}


def report_null(name: str, records: dict) -> None:
    p, q, low, high = (np.array([each[field] for each in records.values()]) for field in ("p", "q", "low", "high"))
    covered = np.mean((low <= 0) & (high >= 0))
    print(
        f"{name}: of {len(p):,} words, {np.mean(p < 0.05):.1%} have p < 0.05 and {np.sum(q < 0.05)} q < 0.05. ", end=""
    )
    print(f"{covered:.1%} of the intervals cover zero.")


def swapped(path: Path, halves: np.ndarray, pairs: np.ndarray, share: float, generator) -> lexigraft.Corpus:
    """In the second half, that share of each first word's uses change places with as many of the second's."""
    corpus = lexigraft.Corpus(path)
    tokens = corpus.columns["tokens"] = corpus.columns["tokens"].copy()
    starts = np.append(corpus.offsets[corpus.documents.first_sentences()], len(tokens))
    in_second = np.repeat(halves == 1, np.diff(starts))
    for word, other in pairs:
        own, theirs = (generator.permutation(np.flatnonzero(in_second & (tokens == each))) for each in (word, other))
        count = min(round(share * len(own)), len(theirs))
        tokens[own[:count]], tokens[theirs[:count]] = other, word
    return corpus


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("speeches", type=Path)
    generator = np.random.default_rng(0)
    with tempfile.TemporaryDirectory() as folder:
        corpus, runs = lexigraft.prepare(parser.parse_args().speeches, Path(folder, "corpus")), []
        for seed in (0, 1):
            started = perf_counter()
            vectors = lexigraft.train(corpus, run := Path(folder, str(seed)), options=TEXT_ALONE, seed=seed)
            began = perf_counter()
            runs.append({each["word"]: each["distance"] for each in lexigraft.usage(run, by="year", cuts=[1990])})
            ranking = perf_counter() - began
        epochs = sum(epoch["seconds"] for epoch in RunFolder(run).metrics()["epochs"])
        print(f"Ranking {len(runs[1]):,} words takes {ranking:.1f} s. ", end="")
        print(f"Training with no steps or scores takes {began - started:.1f} s, of which the epochs {epochs:.1f} s.")
        both = [[each[word] for word in runs[0] if runs[0][word] is not None] for each in runs]
        print(f"Two seeds' distances have a rank correlation of {spearmanr(*both)[0]:.3f}.")

        count = len(corpus.documents)
        countries = np.unique(corpus.documents.column("country"), return_inverse=True)[1]
        for split in range(5):
            halves = generator.permutation(count) % 2
            report_null(f"Random halves {split + 1}", tested(corpus, vectors, halves, np.arange(count)))
        groups = generator.permutation(countries.max() + 1)[countries] % 2
        report_null("Random groups of countries, by country", tested(corpus, vectors, groups, countries))
        report_null("The same groups, by speech", tested(corpus, vectors, groups, np.arange(count)))
        report_null("Random halves, by country", tested(corpus, vectors, halves, countries))

        untouched = tested(corpus, vectors, halves, np.arange(count))
        eligible = [row for row in range(300, 1300) if corpus.words[row] in untouched]
        pairs = generator.permutation(eligible)[:80].reshape(40, 2)
        for share, some in ((0.2, pairs), (0.1, pairs), (0.5, pairs[:1])):
            records = tested(swapped(corpus.path, halves, some, share, generator), vectors, halves, np.arange(count))
            found = [records[corpus.words[word]] for word in some[:, 0]]
            p, low, q = (np.array([each[field] for each in found]) for field in ("p", "low", "q"))
            print(f"{share:.0%} swapped, for {len(found)} words: {np.mean(p < 0.05):.0%} have p < 0.05, ", end="")
            print(f"{np.mean(low > 0):.0%} an interval above zero, and {np.mean(q < 0.05):.0%} q < 0.05.")

        # Where no permutation reaches a word's distance, and its tail is not beyond doubt, all of them are made.
        doubtful = [word for word, each in records.items() if each["p"] < 0.01][:5]
        comparison = (
            Uses(corpus, vectors, np.ones(count, bool), 6),
            Grouping(["a", "b"], halves, np.arange(count), False),
        )
        for permutations in (200, 200, 200_000):
            tracemalloc.start()
            Comparison(*comparison, TESTING._replace(permutations=permutations), []).of_words(doubtful)
            print(
                f"At most {permutations:,} permutations: a peak of {tracemalloc.get_traced_memory()[1] / 1e6:.0f} MB."
            )
            tracemalloc.stop()


if __name__ == "__main__":
    main()
