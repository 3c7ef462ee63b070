"""What each stage of grafting adds to an English run of the default recipe.

    python scripts/ablate_graft.py RUN FOLDER [--judge google-news-sample]

FOLDER holds the five benchmarks under their published names.
"""

import argparse
from pathlib import Path
from statistics import fmean

from scoring import five, strangers

import lexigraft

WITHOUT = {
    "the default": {},
    "without keyness": {"keyness": False},
    "without the gate": {"gate": False},
    "without spelling": {"spelling": 0},
    "without forms and endings": {"forms": 0, "endings": 0},
    "without definitions": {"definitions": 0},
    "without the contrastive loss": {"contrast": 0},
    "without whitening": {"whiten": 0},
    "without WordNet": {"wordnet": "never"},
}

parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
parser.add_argument("run")
parser.add_argument("similarity", type=Path)
parser.add_argument("--judge", default="google-news-sample")
arguments = parser.parse_args()
text, judge = lexigraft.load_vectors(arguments.run, table="sum"), lexigraft.load_vectors(arguments.judge)
wordnet = lexigraft.load_lexicon("wordnet")


def print_row(name: str, vectors: lexigraft.Vectors) -> None:
    rows = lexigraft.evaluate(vectors, tasks=["analogies"], limit=30_000, sample=5000)
    analogies = [row.value for row in rows if "3cosadd" in row.metric]
    figures = fmean(five(vectors, arguments.similarity)), strangers(vectors, judge), *analogies
    print(f"| {name} | {' | '.join(f'{each:.3f}' for each in figures)} |", flush=True)


print("| | Five | Strangers | Semantic | Syntactic |\n|---|---|---|---|---|")
print_row("the text alone", text)
for name, options in WITHOUT.items():
    lexicon = [] if "wordnet" in options else wordnet
    print_row(name, lexigraft.specialize(text, method="graft", lexicon=lexicon, **options))
