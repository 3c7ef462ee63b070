import json

import numpy as np
import pytest
import torch
from synthetic import QUICK_TREES, topic_contrast, topic_sentences, write_conllu
from torch.nn.functional import cross_entropy
from torch_geometric.data import Batch

import lexigraft
from lexigraft import LexigraftError, Struct2Seq, Struct2SeqSettings, TreeDataModule, TreeSettings


def network_and_batch(corpus, **settings):
    data = TreeDataModule(corpus, TreeSettings(batch_size=5))
    trees = [tree for batch, _ in zip(data.train_dataloader(), range(4)) for tree in batch.to_data_list()[:1]]
    model = Struct2Seq(data.vocabulary, Struct2SeqSettings(**{"dim": 8, "hidden": 8, "start_scale": 1, **settings}))
    return model._network, data.vocabulary, trees


def test_batches_cover_the_split_bucketed_and_without_long_sentences(parsed_corpus):
    data = TreeDataModule(parsed_corpus, TreeSettings(max_length=9, batch_size=16))
    loaders = data.train_dataloader(), data.val_dataloader(), data.test_dataloader()
    splits = [
        [[parsed_corpus.words[n] for n in tree.y] for batch in loader for tree in batch.to_data_list()]
        for loader in loaders
    ]
    short = [sentence for sentence in parsed_corpus if len(sentence) <= 9]
    assert sorted(sentence for split in splits for sentence in split) == sorted(short)
    assert data.skipped == 600 - len(short) > 0
    assert [len(split) / len(short) for split in splits] == pytest.approx([0.8, 0.1, 0.1], abs=0.03)
    assert all(np.ptp(batch.ptr.diff().numpy()) <= 1 for batch in loaders[0])


@pytest.mark.parametrize("forcing", [0, 1])
@pytest.mark.parametrize("weighted", [False, True])
def test_each_sentences_loss_is_its_own_mean(parsed_corpus, forcing, weighted):
    network, vocabulary, trees = network_and_batch(
        parsed_corpus, teacher_forcing=forcing, weight_by_rarity=weighted, softmax_samples=0
    )
    expected = []
    for tree in trees:
        state, previous, losses = [each[None] for each in network.encode(tree)], vocabulary.start, []
        for word in [*tree.y.tolist(), vocabulary.end]:
            output, state = network.decoder.lstm(network.words[previous][None, None], state)
            logits = network.decoder.output[:, :-1] @ output[0, 0] + network.decoder.output[:, -1]
            weight = np.log(vocabulary.counts.sum() / vocabulary.counts[word]) if weighted else 1.0
            losses.append(float(weight) * cross_entropy(logits, torch.tensor(word)))
            previous = word if forcing else logits.argmax()
        expected.append(torch.stack(losses).mean())
    found = network.sentence_losses(Batch.from_data_list(trees), torch.Generator(), exact=False)
    torch.testing.assert_close(found, torch.stack(expected))


def test_the_sampled_softmax_estimates_the_full_one(parsed_corpus):
    network, _, trees = network_and_batch(parsed_corpus, softmax_samples=20_000)
    sampled, full = (
        network.sentence_losses(Batch.from_data_list(trees), torch.Generator(), exact) for exact in (False, True)
    )
    torch.testing.assert_close(sampled, full, atol=0.02, rtol=0)


@pytest.mark.parametrize("changes", [{}, {"trainer.precision": "bf16-mixed"}])
def test_the_recipe_learns_topics_and_reports(parsed_corpus, tmp_path, changes):
    vectors = lexigraft.train(
        parsed_corpus, tmp_path, config="struct2seq", options=QUICK_TREES | {"trainer.max_epochs": 4} | changes
    )
    last = json.loads((tmp_path / "metrics.json").read_text())["epochs"][-1]
    assert topic_contrast(vectors) > 0.5
    assert vectors.words == parsed_corpus.words
    assert {"train_loss", "val_loss", "val_token_accuracy", "val_exact_match", "val_bleu"} <= set(last)


def test_it_memorises_sentences_and_rebuilds_them(tmp_path):
    corpus = lexigraft.prepare(write_conllu(tmp_path / "t.conllu", topic_sentences(20)), min_count=1)
    options = {
        "model.dim": 32,
        "model.hidden": 64,
        "model.optimizer": "adam",
        "model.learning_rate": 0.02,
        "data.batch_size": 10,
    }
    options |= {"data.validation": 0, "data.test": 0, "trainer.max_epochs": 60, "evaluation.tasks": []}
    lexigraft.train(corpus, tmp_path / "run", config="thesis/struct2seq", options=options)
    assert lexigraft.reconstruct(tmp_path / "run", corpus) == [" ".join(sentence) for sentence in corpus]
    assert lexigraft.encode(tmp_path / "run", corpus).shape == (20, 64)


def test_new_text_is_parsed_and_normalised(parsed_corpus):
    pytest.importorskip("en_core_web_sm")
    model = Struct2Seq(TreeDataModule(parsed_corpus).vocabulary, Struct2SeqSettings(dim=8, hidden=8, start_scale=1))
    plain, shouted, other = model.encode(["zbak", "ZBAK", "zcak"])
    assert np.allclose(plain, shouted)
    assert not np.allclose(plain, other)
    with pytest.raises(LexigraftError, match="Sentence 2 has no words"):
        model.encode(["Fine here.", "?!"])


def test_a_corpus_without_parses_says_how_to_get_them(corpus, tmp_path):
    with pytest.raises(LexigraftError, match="--annotate parse"):
        lexigraft.train(corpus, tmp_path / "run", config="struct2seq")
    assert not (tmp_path / "run").exists()
