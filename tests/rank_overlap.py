"""Runs the overlapped exchange on two CPU ranks, with changes that can be followed by hand: rank_overlap.py OUT.

At each step, a rank adds 1 to its own column of the first row. Such changes are unrelated, and so are added. It also
adds 1 to all of the second row. Such changes agree, and so are averaged.
"""

import json
import sys
from pathlib import Path

import torch

from lexigraft.kernels.engine import PairBatch
from lexigraft.kernels.exchange import RowExchange
from lexigraft.models.word2vec.exchanging import ExchangeSchedule


class Overlapping(RowExchange):
    overlaps = True


def steps_of(rank, every, steps, noise=None):
    """Return the first table after each step of an epoch, and the steps after which a checkpoint may be written."""
    tables, words = torch.zeros(2, 2, 2), torch.tensor([0])
    exchanging, seen = ExchangeSchedule(Overlapping(list(tables), noise), every), {"tables": [], "may_save": []}
    for step in range(1, steps + 1):
        with exchanging.around_step(PairBatch(words, words, words < 0), 1e-6, last_of_epoch=step == steps):
            tables[:, 0, rank] += 1
            tables[:, 1] += 1
        seen["tables"].append(tables[0].tolist())
        seen["may_save"] += [step] * exchanging.just_synchronized
    return seen


def run(rank, out):
    torch.distributed.init_process_group("gloo", f"file://{out}/store", rank=rank, world_size=2)
    seen = {"1": steps_of(rank, 1, 6), "2": steps_of(rank, 2, 6), "partial": steps_of(rank, 1, 11, torch.zeros(2))}
    Path(out, f"rank{rank}.json").write_text(json.dumps(seen))
    torch.distributed.destroy_process_group()


if __name__ == "__main__":
    torch.multiprocessing.start_processes(run, (sys.argv[1],), 2, start_method="fork")
