from itertools import permutations

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from synthetic import QUICK_TREES, TOPICS, conllu, random_heads, random_vectors

import lexigraft
from lexigraft import LexigraftError, Struct2Seq, Struct2SeqSettings
from lexigraft.corpus.settings import CorpusSettings
from lexigraft.models.struct2seq.trees import TreeVocabulary, tree_batch

WORDS = ["a", "b", "c", "d"]
VOCABULARY = TreeVocabulary(WORDS, np.arange(7, 0, -1), CorpusSettings(), ("one", "other"))


def network(structure="tree"):
    settings = Struct2SeqSettings(dim=8, hidden=16, start_scale=1, attention=True, structure=structure)
    model = Struct2Seq(VOCABULARY, settings)._network.requires_grad_(False)
    model.gate.weight.copy_(torch.linspace(-1, 1, 16))
    return model


def random_tree(size, seed, words=4):
    generator = np.random.default_rng(seed)
    heads = np.array(random_heads(size, generator)) - 1
    return generator.integers(words, size=size), heads, generator.integers(1, 3, size)


def reordered(tree, order):
    """The same tree, with its nodes listed in another order."""
    words, heads, relations = (each[list(order)] for each in tree)
    return words, np.where(heads < 0, -1, np.argsort(order)[heads]), relations


def batch_of(*trees):
    words, _, relations = map(np.concatenate, zip(*trees))
    distances = np.concatenate([np.where(heads < 0, 0, heads - np.arange(len(heads))) for _, heads, _ in trees])
    lengths = np.array([len(tree[0]) for tree in trees])
    return tree_batch(words, distances, lengths, np.arange(len(trees)), relation=relations, spelling=words)


def texts(model, *trees, beam=3):
    batch = batch_of(*trees)
    return model.texts(batch, [WORDS[word] for word in batch.x], beam)


@given(st.integers(1, 14), st.integers(0, 1000), st.sampled_from(["tree", "bag"]))
def test_permuting_a_nodes_children_changes_nothing(size, seed, structure):
    # With two words, many siblings are alike, and only the input's order could tell them apart.
    model, tree = network(structure), random_tree(size, seed, words=2)
    shuffled = reordered(tree, np.random.default_rng(seed).permutation(size))
    assert texts(model, tree) == texts(model, shuffled)
    torch.testing.assert_close(*(model.sentence_vectors(batch_of(each)) for each in (tree, shuffled)))


def test_only_the_tree_model_sees_edges_and_relations():
    words, heads, relations = tree = random_tree(8, 0)
    for other in ((words, random_tree(8, 1)[1], relations), (words, heads, 3 - relations)):
        for structure in ("tree", "bag"):
            first, second = network(structure).sentence_vectors(batch_of(tree, other))
            assert torch.allclose(first, second, atol=1e-6) == (structure == "bag")


@given(st.integers(0, 1000))
def test_a_wide_beam_finds_the_likeliest_of_all_orders(seed):
    model, tree = network(), (np.arange(4), *random_tree(4, seed)[1:])
    orders = list(permutations(range(4)))
    losses = model.sentence_losses(batch_of(*(reordered(tree, order) for order in orders)), torch.Generator(), True)
    assert torch.exp(-4 * losses).sum().item() == pytest.approx(1, abs=1e-4)
    assert texts(model, tree, beam=24) == [" ".join(WORDS[node] for node in orders[losses.argmin()])]


def test_a_tree_is_rebuilt_alike_in_any_batch_and_keeps_its_words():
    model, trees = network(), [random_tree(size, size) for size in (1, 12, 3, 7)]
    together = texts(model, *trees)
    assert together == [texts(model, tree)[0] for tree in trees]
    assert [sorted(text.split()) for text in together] == [sorted(WORDS[word] for word in tree[0]) for tree in trees]


def clauses(path, words, count, object_label="obj"):
    """Any word may play any part, so only the relations tell the order."""
    generator = np.random.default_rng(0)
    parts = [(2, "amod"), (3, "nsubj"), (0, "ROOT"), (5, "amod"), (3, object_label)]
    chosen = (generator.choice(words, 5, replace=False) for _ in range(count))
    path.write_text("".join(conllu([(word, "X", *part) for word, part in zip(each, parts)]) for each in chosen))
    return lexigraft.prepare(path, path.with_suffix(""), min_count=1)


def test_it_learns_the_order_from_the_tree_and_copies_unseen_words(tmp_path, warned):
    known, unseen = clauses(tmp_path / "a.conllu", TOPICS[0], 600), clauses(tmp_path / "b.conllu", TOPICS[1], 20)
    options = QUICK_TREES | {"model.softmax_samples": 512, "model.learning_rate": 0.02}
    lexigraft.train(known, tmp_path / "run", config="struct2seq-attention", options=options)
    assert lexigraft.reconstruct(tmp_path / "run", unseen) == [" ".join(sentence) for sentence in unseen]
    assert not warned
    lexigraft.reconstruct(tmp_path / "run", clauses(tmp_path / "c.conllu", TOPICS[1], 20, "dobj"))
    assert "never seen the dependency relations of 20%" in warned[0]
    with pytest.raises(LexigraftError, match="beam"):
        lexigraft.reconstruct(tmp_path / "run", unseen, beam=0)


def test_the_contrastive_loss_trains_the_gate_and_leaves_frozen_words(parsed_corpus, tmp_path):
    start = random_vectors(parsed_corpus.words, 16)
    lexigraft.export(start, tmp_path / "start.bin")
    options = QUICK_TREES | {"model.pretrained": str(tmp_path / "start.bin"), "model.freeze": True}
    options |= {"model.neighbour_weight": 0, "model.contrastive_weight": 1, "model.center": False}
    vectors = lexigraft.train(parsed_corpus, tmp_path / "run", config="struct2seq-attention", options=options)
    np.testing.assert_array_equal(vectors.matrix, start.matrix)
    assert Struct2Seq.load_from_checkpoint(tmp_path / "run" / "checkpoints" / "last.ckpt")._network.gate.weight.any()
