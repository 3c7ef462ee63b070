"""Hugging Face datasets give their training split, as it is now."""

from types import SimpleNamespace

import datasets
import huggingface_hub
import pytest

import lexigraft


def words_of(location):
    return set(lexigraft.prepare(location, min_count=1).words)


def test_a_local_dataset_that_has_changed_is_read_again(write, tmp_path):
    for word in ("first", "second"):
        write("notes/train.jsonl", f'{{"text": "the {word}"}}\n')
        assert words_of(f"hf:{tmp_path / 'notes'}") == {"the", word}


def test_a_hub_dataset_is_known_by_its_revision(monkeypatch):
    hub = SimpleNamespace(sha="a", text="the first", reads=0)

    def load_dataset(*names, **options):
        hub.reads += 1
        return [{"text": hub.text}]

    monkeypatch.setattr(huggingface_hub, "dataset_info", lambda name, **_: hub)
    monkeypatch.setattr(datasets, "load_dataset", load_dataset)
    assert words_of("hf:someone/notes") == words_of("hf:someone/notes") == {"the", "first"}
    assert hub.reads == 1
    hub.sha, hub.text = "b", "the second"
    assert words_of("hf:someone/notes") == {"the", "second"}


def saved(folder, *splits):
    parts = {split: datasets.Dataset.from_dict({"text": [f"the {split}"]}) for split in splits}
    datasets.DatasetDict(parts).save_to_disk(folder)
    return folder


def test_a_saved_dataset_gives_its_training_split(tmp_path):
    assert words_of(saved(tmp_path, "test", "train")) == {"the", "train"}


def test_a_saved_dataset_with_no_training_split_names_its_splits(tmp_path):
    with pytest.raises(lexigraft.LexigraftError, match="no split train.*dev, test"):
        words_of(saved(tmp_path, "dev", "test"))
