"""Skip-gram's speed and scores beside gensim's, on one tokenised file with the same settings and threads.

    python scripts/benchmark_training.py TEXT [--similarity FOLDER] [--tuned] [--cbow] [--deterministic] [--device cuda]

TEXT has a sentence on each line, with spaces between its words. Anything else that `prepare` takes is turned into
such a file first. FOLDER holds the five benchmarks under their published names.
"""

import argparse
import json
import sys
import tempfile
from pathlib import Path
from statistics import fmean

from processes import as_lines, measured, python
from scoring import five, with_mean

import lexigraft
from lexigraft.cores import usable_cores

DEFAULTS = {"epochs": 5, "sample": 1e-3, "alpha": 0.025}
TUNED = {"epochs": 10, "sample": 1e-4, "alpha": 0.05}

GENSIM = """
import json, sys, time
from gensim.models import Word2Vec

text, out, settings = sys.argv[1], sys.argv[2], json.loads(sys.argv[3])
model = Word2Vec(vector_size=300, **settings)
model.build_vocab(corpus_file=text)
began = time.perf_counter()
model.train(corpus_file=text, total_words=model.corpus_total_words, epochs=model.epochs)
print(model.corpus_total_words * model.epochs / (time.perf_counter() - began))
model.wv.save_word2vec_format(out, binary=True)
"""


def run_gensim(text: Path, out: Path, settings: dict[str, float], threads: int) -> tuple[float, float]:
    """Train with gensim, and return the words a second in training and the seconds of the whole process."""
    run = python(GENSIM, text, out, json.dumps({**settings, "workers": threads}))
    return float(run.printed), run.seconds


def run_lexigraft(
    text: Path, out: Path, settings: dict[str, float], threads: int, flags: list[str], **variables: str
) -> tuple[float, float]:
    """Train with lexigraft, and return the words a second in training and the seconds of the whole process.

    The process reads the text, trains, evaluates each epoch, and writes checkpoints, vectors and the report.
    """
    options = {
        "corpus.tokenizer": "whitespace",
        "trainer.max_epochs": settings["epochs"],
        "data.sample": settings["sample"],
        "model.threads": threads,
    }
    if settings["sg"]:
        options["model.learning_rate"] = settings["alpha"]
    recipe = "word2vec" if settings["sg"] else "cbow"
    command = ["-m", "lexigraft", "train", text, "--config", recipe, "--out", out, *flags]
    command += [f"--{name}={value}" for name, value in options.items()]
    seconds = measured(sys.executable, *command, LEXIGRAFT_CACHE=f"{out}-cache", **variables).seconds
    metrics = json.loads((out / "metrics.json").read_text())
    return metrics["words_per_epoch"] / fmean(epoch["seconds"] for epoch in metrics["epochs"]), seconds


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("text", type=Path)
    parser.add_argument("--similarity", type=Path)
    parser.add_argument("--threads", type=int, default=usable_cores())
    parser.add_argument("--tuned", action="store_true", help="10 epochs, sample 1e-4 and rate 0.05 for both")
    parser.add_argument("--cbow", action="store_true", help="CBOW, each at its own default rate")
    parser.add_argument("--deterministic", action="store_true", help="also time --deterministic")
    parser.add_argument("--device", default="cpu", choices=["cpu", "cuda", "mps"], help="also time this device")
    arguments = parser.parse_args()
    settings, text = {**(TUNED if arguments.tuned else DEFAULTS), "sg": int(not arguments.cbow)}, arguments.text
    devices = dict.fromkeys(["cpu", arguments.device])
    variants = {f"lexigraft, {device}": ["--trainer.accelerator", device] for device in devices}
    if arguments.deterministic:
        variants |= {f"{name}, deterministic": [*flags, "--deterministic"] for name, flags in variants.items()}
    if arguments.device == "cuda" and not arguments.cbow:
        variants["lexigraft, cuda, triton"] = ["--trainer.accelerator=cuda", "--model.engine=triton"]

    with tempfile.TemporaryDirectory() as folder:
        scratch = Path(folder)
        if text.suffix != ".txt":
            text = as_lines(lexigraft.prepare(text, scratch / "corpus"), scratch / "text.txt")
        results = {
            "gensim": (scratch / "gensim.bin", *run_gensim(text, scratch / "gensim.bin", settings, arguments.threads))
        }
        for number, (name, flags) in enumerate(variants.items()):
            # One step compiles the kernels, as a user's first run does once.
            run_lexigraft(
                text, scratch / f"warm{number}", settings, arguments.threads, [*flags, "--trainer.max_steps=1"]
            )
            out = scratch / f"run{number}"
            results[name] = (out, *run_lexigraft(text, out, settings, arguments.threads, flags))

        print(f"{arguments.threads} threads, {settings}")
        _, peer_speed, peer_seconds = results["gensim"]
        for name, (vectors, speed, seconds) in results.items():
            line = f"{name:32} {speed:12,.0f} words/s {speed / peer_speed:5.1f}x"
            line += f"   process {seconds:6.1f} s {peer_seconds / seconds:4.1f}x"
            if arguments.similarity:
                line += f"   scores {with_mean(five(vectors, arguments.similarity))}"
            print(line)


if __name__ == "__main__":
    main()
