"""Shared negatives beside fresh ones, where sharing is hardest: with many negatives, or at a high rate.

python scripts/check_negatives.py CORPUS FOLDER EPOCHS

CORPUS is a prepared corpus. FOLDER holds the five benchmarks under their published names.
"""

import sys
import tempfile
from pathlib import Path

from scoring import five, with_mean

import lexigraft

PLAIN = {"data.synonym_ratio": 0, "model.dim": 100, "trainer.max_epochs": sys.argv[3], "evaluation.tasks": []}
CASES = (
    {"negatives": 50},
    {"negatives": 100},
    {"learning_rate": 0.1},
    {"learning_rate": 0.01, "schedule": "constant"},
)

for case in CASES:
    for shared in (True, False):
        with tempfile.TemporaryDirectory() as run:
            try:
                vectors = lexigraft.train(
                    sys.argv[1], run, config="skipgram", options={**PLAIN, "model": {**case, "share_negatives": shared}}
                )
                result = with_mean(five(vectors, Path(sys.argv[2])))
            except lexigraft.LexigraftError as error:
                result = str(error)
        print(f"{case}, {'shared' if shared else 'fresh'}: {result}", flush=True)
