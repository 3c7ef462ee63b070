"""What a bilingual dictionary adds to a run that had none, and what its step costs beside that run's training.

    python scripts/benchmark_translation.py RUN DICTIONARY BENCHMARK... [--pivot VECTORS]

Each score is over all of a benchmark's pairs of single words, with unseen words guessed from their spelling.
"""

import argparse
import resource
from dataclasses import replace
from time import perf_counter

import numpy as np
from scipy.stats import spearmanr

import lexigraft
from lexigraft.io.word_pairs import read_benchmarks
from lexigraft.lexicon.knowledge import Knowledge
from lexigraft.runs.folder import RunFolder
from lexigraft.specialization.translation.settings import TranslateSettings
from lexigraft.specialization.translation.step import Translate
from lexigraft.vectors.vectors import unit_length


def report(name: str, vectors: lexigraft.Vectors, benchmarks: list) -> None:
    scores = {}
    for benchmark in benchmarks:
        kept = [place for place, pair in enumerate(benchmark.pairs) if " " not in "".join(pair)]
        first, second = (
            unit_length(vectors.embed([benchmark.pairs[at][side].lower() for at in kept])) for side in (0, 1)
        )
        cosines = (first * second).sum(axis=1)
        cosines[cosines == 0] = np.median(cosines[cosines != 0])
        scores[benchmark.name] = spearmanr(cosines, np.array(benchmark.scores)[kept])[0]
    listed = ", ".join(f"{dataset} {score:.3f}" for dataset, score in scores.items())
    print(f"{name}: mean {np.mean(list(scores.values())):.3f} ({listed})", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("run")
    parser.add_argument("dictionary")
    parser.add_argument("benchmarks", nargs="+")
    parser.add_argument("--pivot")
    given = parser.parse_args()
    vectors, benchmarks = lexigraft.load_vectors(given.run), read_benchmarks(given.benchmarks)
    knowledge = Knowledge(vectors.tokenizer.language, dictionary=given.dictionary, pivot=given.pivot)

    def translated(knowledge: Knowledge) -> lexigraft.Vectors:
        return Translate(TranslateSettings(), vectors.vocabulary, knowledge, lexigraft.load_vectors).apply(vectors, 0)

    began = perf_counter()
    whole = translated(knowledge)
    seconds, gigabytes = perf_counter() - began, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6
    training = sum(epoch["seconds"] for epoch in RunFolder(given.run).metrics()["epochs"])
    print(f"The step, with reading: {seconds:.1f} s and {gigabytes:.2f} GB. The run's epochs: {training:.1f} s.")
    report("No dictionary", vectors, benchmarks)
    report("All entries", whole, benchmarks)
    report("All entries, with the packaged pivot", translated(replace(knowledge, pivot=None)), benchmarks)
    report("Without the benchmarks' words", translated(knowledge.with_held_out([], given.benchmarks)), benchmarks)

    dictionary = knowledge.open_dictionary()
    entries = dictionary.entries
    in_text = np.random.default_rng(0).permutation([word for word in entries if word in vectors]).tolist()
    for size in (5000, 1000):
        dictionary.entries = {word: entries[word] for word in in_text[:size]}
        report(f"{size:,} random entries that the text has", translated(knowledge), benchmarks)


if __name__ == "__main__":
    main()
