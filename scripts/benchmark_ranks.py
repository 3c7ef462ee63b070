"""Several CPU ranks beside one process, with the recipe word2vec: time, memory, scores, and the exchange's part.

    python scripts/benchmark_ranks.py CORPUS FOLDER [RANKS] [OPTION...]

CORPUS is a prepared corpus. FOLDER holds the five benchmarks under their published names. The options go to `train`.
A barrier before each exchange tells the wait for other ranks from the merge. Both are the first rank's seconds.
"""

import json
import os
import sys
import tempfile
import time
from pathlib import Path
from statistics import fmean

from processes import measured
from scoring import five, with_mean


def train_with_timers(arguments: list[str]) -> None:
    """Lightning starts the other ranks with this same command."""
    import psutil
    from torch import distributed

    from lexigraft.cli.main import main
    from lexigraft.models.word2vec.module import SkipGram

    spent, fused_step = {"waiting": 0.0, "merge": 0.0, "gigabytes": 0.0}, SkipGram._fused_step  # noqa: SLF001
    run_engine, ended = SkipGram._run_engine, [0.0]  # noqa: SLF001

    def timed_engine(self, batch, rate, seed):
        began = time.perf_counter()
        loss = run_engine(self, batch, rate, seed)
        trained = time.perf_counter()
        if rate and distributed.is_initialized():
            distributed.barrier()
        spent["waiting"] += time.perf_counter() - trained
        ended[0] = time.perf_counter() - began
        memory = psutil.Process().memory_info()
        spent["gigabytes"] = max(spent["gigabytes"], (memory.rss - memory.shared) / 1e9)
        return loss

    def timed_step(self, batch, seed):
        began = time.perf_counter()
        loss = fused_step(self, batch, seed)
        spent["merge"] += time.perf_counter() - began - ended[0]
        return loss

    SkipGram._run_engine, SkipGram._fused_step = timed_engine, timed_step  # noqa: SLF001
    if status := main(arguments):
        sys.exit(status)
    if not int(os.environ.get("LOCAL_RANK", 0)):
        print(json.dumps(spent))


def compare(corpus: str, folder: Path, ranks: str, options: list[str]) -> None:
    means = []
    for devices in ("1", ranks):
        with tempfile.TemporaryDirectory() as run:
            command = ["train", corpus, "--config=word2vec", "--out", run, "--trainer.accelerator=cpu", *options]
            done = measured(sys.executable, __file__, *command, "--evaluation.tasks=[]", f"--trainer.devices={devices}")
            scores, epochs = five(run, folder), json.loads(Path(run, "metrics.json").read_text())["epochs"]
        spent = json.loads(done.printed.splitlines()[-1])
        means.append(fmean(scores))
        print(
            f"{devices} of them: {fmean(epoch['seconds'] for epoch in epochs):.1f} s an epoch, of which the merge "
            f"{spent['merge'] / len(epochs):.1f} s and waiting {spent['waiting'] / len(epochs):.1f} s; "
            f"{spent['gigabytes']:.2f} GB of a rank's own; scores {with_mean(scores)}",
            flush=True,
        )
    print(f"{ranks} ranks lose {means[0] - means[1]:.3f}")


if __name__ == "__main__":
    if sys.argv[1] == "train":
        train_with_timers(sys.argv[1:])
    else:
        compare(sys.argv[1], Path(sys.argv[2]), "".join(sys.argv[3:4]) or "8", sys.argv[4:])
