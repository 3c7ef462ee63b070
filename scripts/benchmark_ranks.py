"""The scores of several CPU ranks beside those of one process, with the recipe word2vec.

    python scripts/benchmark_ranks.py CORPUS FOLDER [RANKS] [OPTION...]

CORPUS is a prepared corpus. FOLDER holds the five benchmarks under their published names. The options go to `train`.
"""

import sys
import tempfile
from pathlib import Path
from statistics import fmean

from processes import measured
from scoring import five, with_mean

corpus, folder, ranks, options = *sys.argv[1:3], "".join(sys.argv[3:4]) or "8", sys.argv[4:]
means = []
for devices in ("1", ranks):
    with tempfile.TemporaryDirectory() as run:
        command = ["train", corpus, "--config=word2vec", "--out", run, "--trainer.accelerator=cpu", *options]
        measured(sys.executable, "-m", "lexigraft", *command, "--evaluation.tasks=[]", f"--trainer.devices={devices}")
        scores = five(run, Path(folder))
    means.append(fmean(scores))
    print(f"{devices} of them: {with_mean(scores)}", flush=True)
print(f"{ranks} ranks lose {means[0] - means[1]:.3f}")
