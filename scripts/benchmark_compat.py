"""The whole call `Word2Vec(corpus_file=TEXT)`, in gensim, in lexigraft.compat and in an earlier commit's.

    python scripts/benchmark_compat.py TEXT FOLDER [--commit 4429a08] [--repeats 3] [--models skipgram cbow hs first]

TEXT has a tokenised sentence on each line. FOLDER holds the five benchmarks under their published names. The
libraries take turns, and each figure is a median. `first` is a whole process that trains on a few sentences.
"""

import argparse
import json
import tempfile
from pathlib import Path
from statistics import fmean, median

from processes import ROOT, checked_out, comparison_parser, python
from scoring import five

MODELS = {"skipgram": {"sg": 1}, "cbow": {"sg": 0}, "hs": {"hs": 1}, "skipgram-hs": {"sg": 1, "hs": 1, "negative": 0}}
CALL = """
import importlib, json, sys, time
library, arguments, text, out = sys.argv[1:]
Word2Vec = importlib.import_module(library).Word2Vec
began = time.perf_counter()
given = {"corpus_file": text} if text else {"sentences": [list("abcdefgh")] * 200}
model = Word2Vec(**given, **json.loads(arguments))
print(time.perf_counter() - began)
if out:
    model.wv.save_word2vec_format(out, binary=True)
"""


def compare(model: str, sides: dict[str, tuple[str, Path]], arguments: argparse.Namespace, out: Path) -> None:
    def call(side: str, text: object = "", out: object = ""):
        library, tree = sides[side]
        return python(CALL, library, json.dumps(MODELS.get(model, {})), text, out, PYTHONPATH=str(tree / "src"))

    for side in sides:  # This compiles the kernels, as a user's first call does once.
        call(side)
    seconds, notes = {side: [] for side in sides}, {side: [] for side in sides}
    for _ in range(arguments.repeats):
        for side in sides:
            done = call(side) if model == "first" else call(side, arguments.text, out)
            seconds[side].append(round(done.seconds if model == "first" else float(done.printed), 2))
            if model != "first":
                notes[side].append(fmean(five(out, arguments.folder)))
    for side, own in seconds.items():
        note = f", an English mean of {median(notes[side]):.3f}" if notes[side] else ""
        ratio = median(seconds["gensim"]) / median(own)
        print(f"{model:12}{side:10}{median(own):7.1f} s, {ratio:5.2f} times as fast{note}   {own}", flush=True)


def main() -> None:
    parser = comparison_parser(__doc__)
    parser.add_argument("--models", nargs="+", choices=[*MODELS, "first"], default=["skipgram", "cbow", "hs", "first"])
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        earlier = checked_out(arguments.commit, Path(folder))
        for model in arguments.models:
            sides = {"gensim": ("gensim.models", ROOT), "now": ("lexigraft.compat", ROOT)}
            if "hs" not in model:  # Release 0.2 refuses it.
                sides["earlier"] = "lexigraft.compat", earlier
            compare(model, sides, arguments, Path(folder, "vectors.bin"))


if __name__ == "__main__":
    main()
