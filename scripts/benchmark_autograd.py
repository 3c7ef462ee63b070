"""Skip-gram with plain Adam on the differentiable path, beside the fused kernel, in one run.

    python scripts/benchmark_autograd.py CORPUS FOLDER [--rate 0.003] [--epochs 10]

Both have the default settings, and no graft. FOLDER holds the five benchmarks under their published names.
"""

import argparse
import tempfile
from pathlib import Path
from statistics import fmean
from time import perf_counter

import pytorch_lightning as pl
import torch
from scoring import five

import lexigraft


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--rate", type=float, default=0.003)
    parser.add_argument("--epochs", type=int, default=10)
    arguments = parser.parse_args()

    class WithAdam(lexigraft.SkipGram):
        def configure_optimizers(self):
            return torch.optim.Adam(self.parameters(), lr=arguments.rate, fused=True)

    data, seconds = lexigraft.SkipGramDataModule(arguments.corpus), []
    quiet = {"logger": False, "enable_checkpointing": False, "enable_progress_bar": False}
    for kind in (lexigraft.SkipGram, WithAdam):
        model, began = kind(data.vocabulary), perf_counter()
        pl.Trainer(max_epochs=arguments.epochs, **quiet).fit(model, data)
        seconds.append(perf_counter() - began)
        with tempfile.TemporaryDirectory() as folder:
            score = fmean(five(lexigraft.export(model.vectors(), Path(folder, "vectors.bin")), arguments.folder))
        print(
            f"{kind.__name__}: {seconds[-1]:.0f} s ({seconds[-1] / seconds[0]:.1f} times), and {score:.3f} on the five"
        )


if __name__ == "__main__":
    main()
