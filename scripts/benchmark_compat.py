"""Time the whole call `Word2Vec(sentences)` or `FastText(sentences)` in gensim and in lexigraft.compat.

    python scripts/benchmark_compat.py TEXT FOLDER [--models skipgram cbow fasttext hs first] [--from-file]

TEXT has a tokenised sentence on each line. FOLDER holds the five benchmarks under their published names. The
libraries take turns, and each figure is a median. `first` is a whole process that trains on a few sentences.
With --from-file, the call is given `corpus_file=TEXT` and not a list of sentences.
"""

import argparse
import json
import tempfile
from pathlib import Path
from statistics import fmean, median

from processes import Measured, python
from scoring import five

LIBRARIES = "gensim.models", "lexigraft.compat"
MODELS = {
    "skipgram": ("Word2Vec", {"sg": 1}),
    "cbow": ("Word2Vec", {}),
    "fasttext": ("FastText", {}),
    "hs": ("Word2Vec", {"hs": 1}),
    "skipgram-hs": ("Word2Vec", {"sg": 1, "hs": 1, "negative": 0}),
    "first": ("Word2Vec", {}),
}
CALL = """
import importlib, json, sys, time
library, kind, arguments, text, from_file, out = sys.argv[1:]
train = getattr(importlib.import_module(library), kind)
if not text:
    given = {"sentences": [list("abcdefgh")] * 200}
elif from_file == "True":
    given = {"corpus_file": text}
else:
    given = {"sentences": [line.split() for line in open(text, encoding="utf-8")]}
began = time.perf_counter()
model = train(**given, **json.loads(arguments))
print(time.perf_counter() - began)
if out:
    model.wv.save_word2vec_format(out, binary=True)
"""


def compare(model: str, arguments: argparse.Namespace, out: Path) -> None:
    """Train one kind of model with each library in turn, and print the median times and scores."""
    kind, settings = MODELS[model]

    def call(library: str, text: object = "", out: object = "") -> Measured:
        return python(CALL, library, kind, json.dumps(settings), text, arguments.from_file, out)

    call(LIBRARIES[1])  # This compiles the kernels, as a user's first call does once.
    seconds, scores = {library: [] for library in LIBRARIES}, {library: [] for library in LIBRARIES}
    for _ in range(arguments.repeats):
        for library in LIBRARIES:
            done = call(library) if model == "first" else call(library, arguments.text, out)
            seconds[library].append(round(done.seconds if model == "first" else float(done.printed), 2))
            if model != "first":
                scores[library].append(fmean(five(out, arguments.folder)))
    for library, own in seconds.items():
        note = f", an English mean of {median(scores[library]):.3f}" if scores[library] else ""
        ratio = median(seconds[LIBRARIES[0]]) / median(own)
        print(f"{model:12}{library:18}{median(own):7.1f} s, {ratio:5.2f} times as fast{note}   {own}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("text", type=Path)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--repeats", type=int, default=3)
    parser.add_argument("--models", nargs="+", choices=MODELS, default=["skipgram", "cbow", "fasttext", "hs", "first"])
    parser.add_argument("--from-file", action="store_true")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        for model in arguments.models:
            compare(model, arguments, Path(folder, "vectors.bin"))


if __name__ == "__main__":
    main()
