"""Several CPU ranks beside one process, and beside version 0.2, with the recipe word2vec: time, memory and scores.

    python scripts/benchmark_ranks.py TEXT FOLDER [--ranks 8] [--commit 4429a08]

FOLDER holds the five benchmarks under their published names. In this checkout, a barrier before each exchange tells
the wait for other ranks from the merge. Both are the first rank's seconds. Memory is the largest rank's peak.
"""

import json
import os
import shutil
import sys
import tempfile
import time
from pathlib import Path
from statistics import median

from processes import ROOT, checked_out, comparison_parser, measured
from scoring import five, with_mean


def train_with_timers(arguments: list[str]) -> None:
    """Run `lexigraft train` with timers around the ranks' exchanges. Lightning starts the other ranks with this same
    command.
    """
    from torch import distributed

    from lexigraft.cli.main import main
    from lexigraft.models.word2vec.module import SkipGram

    spent, fused_step = {"waiting": 0.0, "merge": 0.0}, SkipGram._fused_step  # noqa: SLF001
    run_engine, ended = SkipGram._run_engine, [0.0]  # noqa: SLF001

    def timed_engine(self, batch, rate, seed):
        began = time.perf_counter()
        loss = run_engine(self, batch, rate, seed)
        trained = time.perf_counter()
        if rate and distributed.is_initialized():
            distributed.barrier()
        spent["waiting"] += time.perf_counter() - trained
        ended[0] = time.perf_counter() - began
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


def compare() -> None:
    parser = comparison_parser(__doc__)
    parser.add_argument("--ranks", type=int, default=8)
    parser.set_defaults(repeats=1)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        run, earlier = Path(scratch, "run"), checked_out(arguments.commit, Path(scratch))
        options = "--config=word2vec", "--out", run, "--trainer.accelerator=cpu", "--evaluation.tasks=[]"
        for tree, ranks in [(ROOT, 1), (ROOT, arguments.ranks), (earlier, arguments.ranks)] * arguments.repeats:
            program = [__file__] if tree == ROOT else ["-m", "lexigraft"]
            command = sys.executable, *program, "train", arguments.text, *options, f"--trainer.devices={ranks}"
            done = measured(*command, PYTHONPATH=str(tree / "src"), LEXIGRAFT_CACHE=scratch)
            epochs = [epoch["seconds"] for epoch in json.loads((run / "metrics.json").read_text())["epochs"]]
            spent = json.loads(done.printed.splitlines()[-1]) if tree == ROOT else {}
            parts = "".join(f", {name} {seconds / len(epochs):.1f} s" for name, seconds in spent.items())
            print(
                f"{'Now' if tree == ROOT else 'Then'}, {ranks} of them: {median(epochs):.1f} s an epoch{parts}; "
                f"{done.gigabytes:.2f} GB; scores {with_mean(five(run, arguments.folder))}",
                flush=True,
            )
            shutil.rmtree(run)


if __name__ == "__main__":
    if sys.argv[1:2] == ["train"]:
        train_with_timers(sys.argv[1:])
    else:
        compare()
