"""Small models under a plain Trainer, and what their loggers were given."""

import json
from pathlib import Path

import pytorch_lightning as pl
from pytorch_lightning.loggers import Logger

import lexigraft


class Recording(Logger):
    name, version = "recording", 0

    def __init__(self):
        super().__init__()
        self.points, self.config = [], {}

    def log_metrics(self, metrics, step=None):
        self.points.append(dict(metrics, step=step))

    def log_hyperparams(self, params):
        self.config.update(params)

    def values(self, name):
        return [point[name] for point in self.points if name in point]


def trainer(**options):
    quiet = {"logger": False, "enable_progress_bar": False, "enable_model_summary": False, "accelerator": "cpu"}
    saves = any(isinstance(each, pl.callbacks.ModelCheckpoint) for each in options.get("callbacks", ()))
    return pl.Trainer(**quiet | {"max_epochs": 1, "enable_checkpointing": saves} | options)


def skipgram(corpus, kind=lexigraft.SkipGram, pairs=None, **settings):
    data = lexigraft.SkipGramDataModule(corpus, lexigraft.PairSettings(**{"sample": 0, **(pairs or {})}))
    return kind(data.vocabulary, lexigraft.SkipGramSettings(**{"dim": 20, "threads": 1, **settings})), data


def struct2seq(corpus, kind=lexigraft.Struct2Seq, trees=None, **settings):
    data = lexigraft.TreeDataModule(corpus, lexigraft.TreeSettings(**{"batch_size": 60, **(trees or {})}))
    small = {"dim": 16, "hidden": 16, "softmax_samples": 16, "neighbour_sample": 0, "generated_sentences": 8}
    return kind(data.vocabulary, lexigraft.Struct2SeqSettings(**small | settings)), data


def fitted(model, data, **options):
    trainer(**options).fit(model, data)
    return model


def wandb_records(folder):
    """The history, summary, config and other records of the offline logs in a folder, in the order of their runs."""
    import wandb
    from wandb.proto.wandb_internal_pb2 import Record

    wandb.teardown()  # Waits for W&B's service. In version 0.20, `finish` returns before the log is written whole.
    found = {"history": [], "summary": {}, "config": {}, "artifacts": [], "job_type": None}
    for log in sorted(Path(folder).rglob("offline-run-*/*.wandb"), key=lambda file: file.stat().st_mtime):
        for record in map(Record.FromString, _leveldb_records(log.read_bytes())):
            if record.HasField("history"):
                found["history"].append(_values(record.history.item))
            found["summary"] |= _values(record.summary.update)
            found["config"] |= _values(record.config.update) | _values(record.run.config.update)
            found["artifacts"] += [each.path for each in record.artifact.manifest.contents]
            found["job_type"] = record.run.job_type or found["job_type"]
    return found


def _values(items):
    return {item.key or ".".join(item.nested_key): json.loads(item.value_json) for item in items}


def _leveldb_records(data):
    """After a header of 7 bytes come blocks of 32 KiB, with pieces of a checksum, a length, a type and content."""
    place, record = 7, b""
    while place + 7 <= len(data):
        if -place % 32768 < 7:
            place += -place % 32768
        length, kind = int.from_bytes(data[place + 4 : place + 6], "little"), data[place + 6]
        record += data[place + 7 : place + 7 + length]
        place += 7 + length
        if kind in (1, 4):
            yield record
            record = b""
