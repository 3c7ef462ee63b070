"""Trains two ranks with each option that changes their exchange: rank_options.py CORPUS GLOSSARY OUT STRATEGY."""

import atexit
import sys
from pathlib import Path

import torch
from synthetic import QUICK, QUICK_TREES

import lexigraft

BF16 = {"trainer.precision": "bf16-mixed"}
SYNONYMS = {"data.synonym_ratio": 0.1, "model.partition": 0.5}
ATTENTION = {"model.attention": True}
SKIPGRAM = {
    "bf16": BF16,
    "cbow": BF16 | {"model.objective": "cbow"},
    "subwords": BF16 | {"model.subwords": True},
    "torch": BF16 | {"model.engine": "torch", "model.subwords": True},
    "synonyms": SYNONYMS | {"model.sync_every": 1},
    "contexts": {"data.lexicon_contexts": "all", "data.contexts": "both", "model.sync_every": 100},
    "deterministic": BF16 | {"deterministic": True, "data.validation": 0},
    "overlapped": {"model.sync_every": 1},
    "overlapped subwords": {"model.subwords": True},
    "cut short": {"trainer.max_steps": 5, "checkpoint.select": "val_loss"},
}
STRUCT2SEQ = {
    "bf16": BF16,
    "no decoder": {"model.reconstruction_weight": 0},
    "no neighbours": {"model.neighbour_weight": 0, "model.softmax_samples": 0, "data.validation": 0},
    "untied": {"model.reconstruction_weight": 0, "model.tied": False, "model.optimizer": "sgd"},
    "frozen": {"model.freeze": True, "model.neighbour_weight": 0, "model.teacher_forcing": 0.5},
    "contrast": ATTENTION
    | BF16
    | {"model.reconstruction_weight": 0, "model.neighbour_weight": 0, "model.contrastive_weight": 1},
    "bag": ATTENTION | {"model.structure": "bag", "model.clip": 0},
}
CASES = {f"skipgram {name}": ("default", QUICK | options) for name, options in SKIPGRAM.items()} | {
    f"struct2seq {name}": ("struct2seq", QUICK_TREES | {"data.batch_size": 60} | options)
    for name, options in STRUCT2SEQ.items()
}

if __name__ == "__main__":
    corpus, glossary, out, strategy = sys.argv[1:]
    atexit.register(lambda: print("still in a process group:", torch.distributed.is_initialized()))  # It runs last.
    torch.set_num_threads(1)  # A process that has used several threads cannot be forked.
    for name, (config, options) in CASES.items():
        (folder := Path(out, name)).mkdir(exist_ok=True)
        probe = {"class_path": "rank_probe.RankProbe", "init_args": {"folder": str(folder)}}
        overlap = [{"class_path": "rank_probe.OverlapAsOnGpus"}] if "overlapped" in name else []
        ranks = {"max_epochs": 1, "devices": 2, "strategy": strategy, "callbacks": [probe, *overlap]}
        lexicon = {"data.lexicon": glossary} if name in ("skipgram synonyms", "skipgram contexts") else {}
        print(name, flush=True)
        lexigraft.train(corpus, folder / "run", config=config, options=options | lexicon | {"trainer": ranks})
