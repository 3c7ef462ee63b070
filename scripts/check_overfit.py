"""Fit Struct2Seq to 450 sentences and rebuild them unaided, as section 5.4 of the thesis does.

python scripts/check_overfit.py PREPARED_CORPUS
"""

import logging
import random
import sys
import tempfile
from itertools import islice
from pathlib import Path

import lexigraft
from lexigraft.console import quiet
from lexigraft.models.queries import load_model

SENTENCES = 450
OPTIONS = {
    "data.validation": 0,
    "data.test": 0,
    "data.batch_size": 32,
    "model.neighbour_weight": 0,
    "model.softmax_samples": 0,
    "model.learning_rate": 0.005,
    "trainer.max_epochs": 100,
    "trainer.enable_progress_bar": False,
    "evaluation.tasks": [],
}


def main() -> None:
    short = [words for words in islice(lexigraft.Corpus(sys.argv[1]), 50_000) if len(words) <= 60]
    with tempfile.TemporaryDirectory() as folder, quiet(logging.WARNING):
        text, run = Path(folder, "sentences.txt"), Path(folder, "run")
        text.write_text("".join(" ".join(words) + "\n" for words in random.Random(0).sample(short, SENTENCES)), "utf-8")
        settings = {"tokenizer": "whitespace", "annotate": "parse", "min_count": 1, "drop_punctuation": False}
        corpus = lexigraft.prepare(text, Path(folder, "corpus"), **settings)
        lexigraft.train(corpus, run, config="struct2seq", options=OPTIONS)
        pairs = [(words, guess.split()) for words, guess in zip(corpus, load_model(run).reconstruct(corpus))]
        right = sum(word == other for words, guess in pairs for word, other in zip(words, guess))
        accuracy, whole = right / corpus.word_count, sum(words == guess for words, guess in pairs)
    print(f"{accuracy:.2%} of the words are right, and {whole} of {len(pairs)} sentences are exact.")
    sys.exit(accuracy < 0.99)


if __name__ == "__main__":
    main()
