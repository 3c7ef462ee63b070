"""Skip-gram with Adam and a loss term of your own. Run it as: python examples/own_loss.py PREPARED_CORPUS OUT.bin"""

import sys

import pytorch_lightning as pl
import torch

import lexigraft


class ShortVectors(lexigraft.SkipGram):
    """Skip-gram with a penalty on the length of each focus word's vector."""

    def __init__(self, vocabulary, settings=None, penalty=1e-3):
        super().__init__(vocabulary, settings)
        self.save_hyperparameters()

    def loss(self, batch):
        lengths = self.word_rows(batch.focus).square().sum()
        return super().loss(batch) + self.hparams.penalty * lengths

    def configure_optimizers(self):
        adam = torch.optim.Adam(self.parameters(), lr=0.01, fused=True)
        falling = torch.optim.lr_scheduler.LinearLR(adam, 1, 0, self.trainer.estimated_stepping_batches)
        return {"optimizer": adam, "lr_scheduler": {"scheduler": falling, "interval": "step"}}


if __name__ == "__main__":
    pl.seed_everything(1)
    data = lexigraft.SkipGramDataModule(sys.argv[1])
    model = ShortVectors(data.vocabulary, lexigraft.SkipGramSettings(dim=100))
    pl.Trainer(max_epochs=5, logger=False, enable_checkpointing=False).fit(model, data)
    lexigraft.export(model.vectors(), sys.argv[2])
