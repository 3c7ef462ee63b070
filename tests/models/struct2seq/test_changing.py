"""A Struct2Seq that a subclass or a callback changes."""

import dataclasses

import pytest
import pytorch_lightning as pl
import torch
from lightning_tools import Recording, fitted, struct2seq

from lexigraft import LexigraftError, Struct2Seq


def rates(corpus, kind, **options):
    logger = Recording()
    fitted(*struct2seq(corpus, kind), logger=logger, log_every_n_steps=4, **options)
    return logger.values("learning_rate")


class OneAdam(Struct2Seq):
    def configure_optimizers(self):
        return torch.optim.Adam(self.parameters(), 0.0123)


def test_one_optimiser_trains_every_weight_at_its_own_rate(parsed_corpus):
    start, trained = struct2seq(parsed_corpus)[0], fitted(*struct2seq(parsed_corpus, OneAdam))
    assert not any(map(torch.equal, start.parameters(), trained.parameters()))
    assert rates(parsed_corpus, OneAdam) == [0.0123] * 2


def test_the_modules_own_optimisers_keep_a_rate_that_is_set(parsed_corpus):
    class Changed(Struct2Seq):
        def configure_optimizers(self):
            optimizers = super().configure_optimizers()
            optimizers[0].param_groups[0]["lr"] = 0.0123
            return optimizers

    assert rates(parsed_corpus, Changed) == [0.0123] * 2
    assert rates(parsed_corpus, Struct2Seq) == pytest.approx([0.003 * 5 / 8, 0.003 / 8])


@pytest.mark.parametrize(("interval", "halvings"), [("epoch", [0, 0, 1, 1]), ("step", [3, 7, 11, 15])])
def test_a_scheduler_is_stepped(parsed_corpus, interval, halvings):
    class Scheduled(Struct2Seq):
        def configure_optimizers(self):
            adam = torch.optim.Adam(self.parameters(), 0.01)
            halving = torch.optim.lr_scheduler.ExponentialLR(adam, 0.5)
            return {"optimizer": adam, "lr_scheduler": {"scheduler": halving, "interval": interval}}

    assert rates(parsed_corpus, Scheduled, max_epochs=2) == pytest.approx([0.01 / 2**n for n in halvings])


@pytest.mark.parametrize(
    "change",
    [
        lambda model: setattr(model, "teacher_forcing", 0.2),
        lambda model: setattr(model.settings, "teacher_forcing", 0.2),
        lambda model: setattr(model, "settings", dataclasses.replace(model.settings, teacher_forcing=0.2)),
    ],
)
def test_a_callback_changes_teacher_forcing(parsed_corpus, change):
    callback = pl.callbacks.LambdaCallback(on_train_epoch_start=lambda trainer, model: change(model))
    changed = fitted(*struct2seq(parsed_corpus), callbacks=[callback], max_steps=2)
    for share, same in ((0.2, True), (1.0, False)):
        fixed = fitted(*struct2seq(parsed_corpus, teacher_forcing=share), max_steps=2)
        assert torch.allclose(changed._network.words, fixed._network.words, atol=1e-6) == same


def test_what_cannot_change_is_refused(parsed_corpus):
    model, _ = struct2seq(parsed_corpus)
    with pytest.raises(LexigraftError, match="dim cannot be changed once set"):
        model.settings.dim = 3
    with pytest.raises(LexigraftError, match="from 0 to 1"):
        model.teacher_forcing = 2


def test_a_term_in_the_loss_has_its_effect(parsed_corpus):
    class Shrunk(Struct2Seq):
        def loss(self, batch):
            return super().loss(batch) + 10 * self._network.words.square().sum()

    plain, shrunk = (fitted(*struct2seq(parsed_corpus, kind))._network.words.norm() for kind in (Struct2Seq, Shrunk))
    assert shrunk < 0.5 * plain


def test_a_loss_that_would_be_ignored_is_refused(parsed_corpus):
    class Returning(Struct2Seq):
        def training_step(self, batch, batch_idx):
            return self.loss(batch)

    with pytest.raises(LexigraftError, match="Override `loss`"):
        fitted(*struct2seq(parsed_corpus, Returning))


def test_frozen_words_leave_the_decoder_to_learn(parsed_corpus):
    start, _ = struct2seq(parsed_corpus, freeze=True, neighbour_weight=0)
    trained = fitted(*struct2seq(parsed_corpus, freeze=True, neighbour_weight=0), max_steps=2)
    assert torch.equal(trained._network.words, start._network.words)
    assert not torch.equal(trained._network.decoder.output, start._network.decoder.output)
