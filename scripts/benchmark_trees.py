"""Struct2Seq's encoder beside the pytorch-tree-lstm package, and its training beside one tree at a time.

pip install pytorch-tree-lstm
python scripts/benchmark_trees.py PARSED_CORPUS [--device cuda]
"""

import argparse
import json
import logging
import tempfile
from itertools import islice
from pathlib import Path

import torch
import treelstm
from timing import compare

import lexigraft
from lexigraft.console import quiet
from lexigraft.models.struct2seq.encoder import TreeLSTM
from lexigraft.runs.recipe import load_recipe

RECIPE = load_recipe("struct2seq")


def compare_encoders(corpus: str, device: str) -> None:
    dim, hidden = RECIPE.model.dim, RECIPE.model.hidden
    ours, peer = TreeLSTM(dim, hidden).to(device), treelstm.TreeLSTM(dim, hidden).to(device)
    our_inputs, peer_inputs = [], []
    for batch in islice(lexigraft.TreeDataModule(corpus, RECIPE.data).train_dataloader(), 16):
        words = torch.randn(len(batch.x), dim, device=device, requires_grad=True)
        # The peer needs each node's children side by side.
        edges = batch.edge_index.T[batch.edge_index[0].argsort()]
        nodes, links = (
            torch.from_numpy(each).to(device)
            for each in treelstm.calculate_evaluation_orders(edges.numpy(), len(words))
        )
        our_inputs.append((words, batch.edge_index.to(device), batch.level.to(device)))
        peer_inputs.append((words, nodes, edges.to(device), links))

    def forward_and_backward(encoder: torch.nn.Module, inputs: list[tuple]) -> None:
        for each in inputs:
            encoder(*each)[0].sum().backward()
        inputs[-1][0].grad.sum().item()

    compare(
        "pytorch-tree-lstm",
        lambda: forward_and_backward(peer, peer_inputs),
        lambda: forward_and_backward(ours, our_inputs),
    )


def sentences_a_second(corpus: str, device: str, batch_size: int, steps: int) -> float:
    options = {"data.batch_size": batch_size, "trainer.limit_train_batches": steps, "trainer.max_epochs": 2}
    options |= {"trainer.limit_val_batches": 0, "trainer.accelerator": device, "evaluation.tasks": []}
    with tempfile.TemporaryDirectory() as run:
        lexigraft.train(corpus, run, config="struct2seq", options=options)
        first, second = json.loads(Path(run, "metrics.json").read_text())["epochs"]
    return (second["step"] - first["step"]) * batch_size / second["seconds"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("corpus")
    parser.add_argument("--device", default="cpu")
    arguments = parser.parse_args()
    with quiet(logging.WARNING):
        compare_encoders(arguments.corpus, arguments.device)
        single = sentences_a_second(arguments.corpus, arguments.device, 1, 320)
        batched = sentences_a_second(arguments.corpus, arguments.device, RECIPE.data.batch_size, 32)
    print(f"One tree at a time: {single:,.0f} sentences/s against {batched:,.0f}, {batched / single:.1f} times as fast")


if __name__ == "__main__":
    main()
