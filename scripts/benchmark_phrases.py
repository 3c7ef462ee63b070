"""`Phrases` and `simple_preprocess`, in gensim and in lexigraft.compat: are the results equal, and how fast are they?

    python scripts/benchmark_phrases.py TEXT... [--words 3000000] [--repeats 3] [--tokens_only]

Each TEXT is a file, an archive or a folder of raw text. The libraries take turns, and each figure is the median CPU
time. Phrases are found in the first text.
"""

import argparse
import gc
import time
from collections import defaultdict
from collections.abc import Callable, Iterator
from statistics import median
from typing import Any

import gensim

from lexigraft import compat

SETTINGS = {
    "default": {},
    "npmi": {"scoring": "npmi", "threshold": 0.5},
    "default, with connectors": {"connector_words": compat.ENGLISH_CONNECTOR_WORDS},
}
Steps = Iterator[tuple[str, Any]]


def first_lines(path: str, words: int) -> list[str]:
    lines = []
    for line in compat.LineSentence(path).lines():
        lines.append(line)
        words -= len(line.split())
        if words <= 0:
            break
    return lines


def tokenising(library: Any, lines: list[str]) -> Steps:
    yield "simple_preprocess", [library.utils.simple_preprocess(line) for line in lines]
    yield "with deacc", [library.utils.simple_preprocess(line, deacc=True) for line in lines]


def phrasing(library: Any, sentences: list[list[str]], settings: dict[str, Any]) -> Steps:
    model = library.models.Phrases(sentences, **settings)
    yield "count", str(model)
    frozen = model.freeze()
    yield "freeze", list(frozen.phrasegrams.items())
    yield "join, frozen", list(frozen[sentences])
    yield "find_phrases", model.find_phrases(sentences)


def compare(title: str, steps: Callable[..., Steps], repeats: int, *arguments: Any) -> None:
    seconds: dict[str, tuple[list[float], list[float]]] = defaultdict(lambda: ([], []))
    for _ in range(repeats):
        results = {}
        for side, library in enumerate((gensim, compat)):
            gc.collect()
            began = time.process_time()
            for step, result in steps(library, *arguments):
                seconds[step][side].append(time.process_time() - began)
                if results.setdefault(step, result) != result:
                    raise SystemExit(f"{title}: the results of the step {step} differ.")
                began = time.process_time()
    medians = {step: tuple(map(median, both)) for step, both in seconds.items()}
    print(f"{title}: the results are equal")
    for step, (theirs, ours) in [*medians.items(), ("all", tuple(map(sum, zip(*medians.values()))))]:
        print(f"  {step:18}gensim {theirs:6.2f} s, lexigraft {ours:6.2f} s, {theirs / ours:5.1f} times", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("texts", nargs="+")
    parser.add_argument("--words", type=int, default=3_000_000)
    parser.add_argument("--repeats", type=int, default=3)
    parser.add_argument("--tokens_only", action="store_true")
    arguments = parser.parse_args()
    for number, path in enumerate(arguments.texts):
        lines = first_lines(path, arguments.words)
        compare(path, tokenising, arguments.repeats, lines)
        if number == 0 and not arguments.tokens_only:
            sentences = list(map(compat.simple_preprocess, lines))
            for name, settings in SETTINGS.items():
                title = f"Phrases, {name}, on {sum(map(len, sentences)):,} tokens"
                compare(title, phrasing, arguments.repeats, sentences, settings)


if __name__ == "__main__":
    main()
