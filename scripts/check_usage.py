"""Check the tests of `usage` and `compare` on speeches whose truth is known: random groups, and planted changes.

    python scripts/check_usage.py SPEECHES.csv [--run RUN] [--compare] [--time]

The table has the columns `text`, `year` and `country`, as the UN General Debates do. `--run` is a run on it, which
saves training one. `--compare` also trains two random halves apart.
"""

import argparse
import logging
import tempfile
from pathlib import Path
from time import perf_counter, process_time

import numpy as np
import pandas as pd

import lexigraft
from lexigraft.group_usage.records import Comparison, Testing
from lexigraft.group_usage.uses import Uses, build_text
from lexigraft.groups.grouping import Grouping
from lexigraft.text.function_words import stop_words

TEXT_ALONE = {"graft": False, "evaluation.tasks": []}
WORDS, REPEATS, PAIRS = 1000, 5, 40


def report(name: str, results: list, low: str = "low", high: str = "high") -> None:
    """Print the share of words with a low p, over several draws of one design."""
    frames = [pd.DataFrame(each).dropna(subset="p") for each in results]
    shares, frame = [(each.p < 0.05).mean() for each in frames], pd.concat(frames)
    covered = ((frame[low] <= 0) & (frame[high] >= 0)).mean()
    spread = f" ({min(shares):.1%} to {max(shares):.1%} in {len(shares)} draws)" if shares[1:] else ""
    print(
        f"{name}: {np.mean(shares):.1%} have p < 0.05{spread}, "
        f"and {(frame.q < 0.05).sum():,} of {len(frame):,} have q < 0.05. {covered:.1%} of the intervals cover zero.",
        flush=True,
    )


def check_random_groups(table: pd.DataFrame, run: lexigraft.Run, folder: Path, generator: np.random.Generator) -> None:
    countries, period = pd.factorize(table.country)[0], pd.cut(table.year, 4, labels=False).to_numpy()
    labelled = table.assign(period=[f"period {each}" for each in period])
    for draw in range(REPEATS):
        labelled[f"half{draw}"] = generator.permutation(len(table)) % 2
        labelled[f"side{draw}"] = generator.permutation(countries.max() + 1)[countries] % 2
        labelled[f"label{draw}"] = generator.random(len(table)) < np.array([0.15, 0.2, 0.8, 0.85])[period]
    corpus = lexigraft.prepare(labelled, folder / "labelled")

    def check(name: str, by: str, draws: int = REPEATS, **options: object) -> None:
        asked = {"corpus": corpus, "limit": WORDS, "topn": 1, **options}
        report(name, [lexigraft.usage(run, by=f"{by}{draw}", **asked) for draw in range(draws)])

    check("Random halves", "half")
    check("Random groups of countries, with no option", "side")
    check("The same with --unit none", "side", 1, unit="none")
    check("A label that depends on the period, with no control", "label", 1)
    check("The same with --control period", "label", control="period")
    check("The same with --control year", "label", 3, control="year")


def check_short_documents(run: lexigraft.Run, folder: Path, generator: np.random.Generator) -> None:
    sentences, results = [" ".join(each) for each in run.corpus], []
    spans = [document.sentences for document in run.corpus.documents]
    for draw in range(3):
        is_short = generator.permutation(len(spans)) % 5 == 0
        rows = (
            {"short": short, "text": "\n\n".join(sentences[at] for at in span if not short or generator.random() < 0.1)}
            for span, short in zip(spans, is_short)
        )
        corpus = lexigraft.prepare(rows, folder / f"thinned{draw}")
        results.append(lexigraft.usage(run, by="short", corpus=corpus, limit=WORDS, topn=1))
    report("A random fifth, thinned to a tenth of its sentences", results)


def check_swaps(run: lexigraft.Run, share: float, generator: np.random.Generator) -> None:
    """Plant changes in one half of the speeches, and measure how many `usage` finds.

    That `share` of a word's uses is swapped with as many of another word's. Their ranks are 300 to 1,300.
    """
    corpus, count, stop, found = run.corpus, len(run.corpus.documents), stop_words("en"), []
    text = build_text([corpus], run.text_vectors, Grouping(["all"], np.zeros(count, int), np.arange(count), False))
    eligible = [row for row in range(300, 1300) if corpus.words[row] not in stop and corpus.words[row].isalpha()]
    for _ in range(2 * REPEATS):
        halves, tokens = generator.permutation(count) % 2, text.tokens.copy()
        places = np.flatnonzero(np.repeat(halves == 1, np.diff(text.documents)) & np.isin(tokens, eligible))
        pairs = generator.permutation(eligible)[: 2 * PAIRS].reshape(PAIRS, 2)
        for word, other in pairs:
            own, theirs = (generator.permutation(places[tokens[places] == each]) for each in (word, other))
            swapped = min(round(share * len(own)), len(theirs))
            tokens[own[:swapped]], tokens[theirs[:swapped]] = other, word
        uses = Uses(text._replace(tokens=tokens), run.text_vectors, 6)
        comparison = Comparison(uses, Grouping(["a", "b"], halves, np.arange(count), False), Testing())
        found.append(comparison.test_words({corpus.words[word]: uses.of_token(word) for word in pairs[:, 0]}))
    report(f"{share:.0%} of a word's uses swapped", found)


def check_compare(table: pd.DataFrame, folder: Path, generator: np.random.Generator) -> None:
    halves = generator.permutation(len(table)) % 2
    for half in (0, 1):
        table[halves == half].to_csv(folder / f"half{half}.csv", index=False)
        lexigraft.train(folder / f"half{half}.csv", folder / f"half{half}", options=TEXT_ALONE, seed=half)
    records = lexigraft.compare(folder / "half0", folder / "half1", topn=0)
    report("compare, for two random halves that were trained apart", [records], "use_low", "use_high")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("speeches", type=Path)
    parser.add_argument("--run", type=Path)
    parser.add_argument("--compare", action="store_true")
    parser.add_argument("--time", action="store_true", help="Only time the ranking of 5,000 words.")
    given, generator = parser.parse_args(), np.random.default_rng(0)
    logging.getLogger("lexigraft").setLevel(logging.ERROR)
    table = pd.read_csv(given.speeches, keep_default_na=False)
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        run = lexigraft.Run(given.run or lexigraft.train(given.speeches, folder / "run", options=TEXT_ALONE))
        lexigraft.usage(run, by="year", periods=2, limit=10)  # This compiles the kernels.
        for periods in (2, 4):
            wall, cpu = perf_counter(), process_time()
            count = len(lexigraft.usage(run.path, by="year", periods=periods))
            wall, cpu = perf_counter() - wall, process_time() - cpu
            print(f"Ranking {count:,} words in {periods} periods takes {wall:.1f} s, and {cpu:.1f} s of CPU time.")
        if given.time:
            return
        check_random_groups(table, run, folder, generator)
        check_short_documents(run, folder, generator)
        for share in (0.2, 0.1):
            check_swaps(run, share, generator)
        if given.compare:
            check_compare(table, folder, generator)


if __name__ == "__main__":
    main()
