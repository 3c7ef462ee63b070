"""The recipe subword beside gensim's FastText and the fasttext program, at the same settings and threads.

    python scripts/benchmark_subwords.py CORPUS BENCHMARK... [--epochs 10]

CORPUS is a prepared corpus. Scores are over all pairs. It also times `embed` and checks an exported model.
"""

import argparse
import json
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
from gensim.models import KeyedVectors
from gensim.models.fasttext import load_facebook_vectors
from processes import as_lines, measured, python
from scoring import correlations, with_mean

import lexigraft
from lexigraft.cores import usable_cores
from lexigraft.vectors.vectors import unit_length

GENSIM = """
import sys, time
from gensim.models.fasttext import FastText
text, out, epochs, threads = sys.argv[1], sys.argv[2], int(sys.argv[3]), int(sys.argv[4])
model = FastText(sg=1, vector_size=300, alpha=0.05, sample=1e-4, epochs=epochs, workers=threads)
model.build_vocab(corpus_file=text)
began = time.perf_counter()
model.train(corpus_file=text, total_words=model.corpus_total_words, epochs=epochs)
print(time.perf_counter() - began)
model.wv.save(out)
"""


def check_guessing(vectors: lexigraft.Vectors, corpus: lexigraft.Corpus, model: Path) -> None:
    unseen = [word for word in corpus.types[len(corpus.words) :] if word.isalpha()][:100_000]
    began = time.perf_counter()
    rows = vectors.embed(unseen)
    print(f"embed: {len(unseen):,} unseen words in {time.perf_counter() - began:.1f} s, with the fit")
    theirs = load_facebook_vectors(lexigraft.export(vectors, model, format="fasttext"))
    cosines = (unit_length(rows[::20]) * unit_length(theirs[unseen[::20]])).sum(axis=1)
    print(f"Exported, gensim's vectors of those have a median cosine of {np.median(cosines):.3f} with ours")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("corpus", type=lexigraft.Corpus)
    parser.add_argument("benchmarks", nargs="+", type=Path)
    parser.add_argument("--epochs", type=int, default=10)
    arguments = parser.parse_args()
    epochs, threads = arguments.epochs, usable_cores()

    def report(name: str, seconds: float, process: float, gigabytes: float, vectors: object) -> None:
        scores = with_mean(correlations(vectors, arguments.benchmarks, "embed"))
        print(
            f"{name:10} training {seconds:6.1f} s ({seconds / ours:.1f} times ours), process {process:6.1f} s, "
            f"{gigabytes:.2f} GB, scores {scores}",
            flush=True,
        )

    with tempfile.TemporaryDirectory() as folder:
        run, model, text = Path(folder, "run"), Path(folder, "model"), as_lines(arguments.corpus, Path(folder, "text"))
        train = [sys.executable, "-m", "lexigraft", "train", arguments.corpus.path, "--out", run, "--config=subword"]
        done = measured(*train, f"--trainer.max_epochs={epochs}", "--trainer.accelerator=cpu")
        ours = sum(epoch["seconds"] for epoch in json.loads((run / "metrics.json").read_text())["epochs"])
        settings = ["-dim", 300, "-lr", 0.05, "-t", 1e-4, "-epoch", epochs, "-thread", threads, "-verbose", 0]
        # A child's peak counts the memory that its parent has, so nothing is loaded until all have run.
        gensim = python(GENSIM, text, model.with_suffix(".kv"), epochs, threads)
        whole = measured("fasttext", "skipgram", "-input", text, "-output", model, *settings)
        settings[settings.index("-epoch") + 1] = 0  # Its reading and writing are not training.
        idle = measured("fasttext", "skipgram", "-input", text, "-output", model.with_name("idle"), *settings)

        report("lexigraft", ours, *done[1:], run)
        report("gensim", float(gensim.printed), *gensim[1:], KeyedVectors.load(str(model.with_suffix(".kv")), mmap="r"))
        report("fasttext", whole.seconds - idle.seconds, *whole[1:], model.with_suffix(".bin"))
        check_guessing(lexigraft.load_vectors(run), arguments.corpus, Path(folder, "exported.bin"))


if __name__ == "__main__":
    main()
