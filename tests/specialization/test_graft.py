import shutil

import numpy as np
import pytest
import torch
from scipy import sparse
from synthetic import QUICK, random_vectors

import lexigraft
from lexigraft import Lexicon, LexigraftError, Vectors, specialize
from lexigraft.runs.lexicons import knowledge_of
from lexigraft.runs.recipe import load_recipe
from lexigraft.runs.run import make_steps
from lexigraft.specialization.grafting import contrast
from lexigraft.specialization.grafting.judging import Gate, TextEvidence, gate_links
from lexigraft.specialization.grafting.stages import with_endings
from lexigraft.specialization.spaces import blend_spaces, whiten_rows
from lexigraft.specialization.teacher import Teacher
from lexigraft.vectors.vectors import unit_length

WORDS = [f"{topic}{n}" for topic in "pqrstuvw" for n in range(25)]


@pytest.fixture(scope="module")
def text():
    """Eight topics of frequent words."""
    generator = np.random.default_rng(0)
    matrix = np.repeat(generator.normal(size=(8, 64)), 25, axis=0) + generator.normal(size=(200, 64))
    return Vectors(WORDS, matrix, counts=np.full(200, 5000))


def lexicon_of(*pairs, general=False, relation="synonyms"):
    lexicon = Lexicon()
    lexicon.general = general
    for first, second in pairs:
        lexicon.add(first, second, relation)
    return lexicon


def nearest(vectors, word, count=3):
    return [other for other, _ in vectors.most_similar(word, count)]


def test_the_text_chooses_between_a_thesauruss_senses(text):
    grafted = specialize(
        text, method="graft", lexicon=lexicon_of(("p0", "p1"), ("p0", "q0"), general=True), keyness=False
    )
    assert nearest(grafted, "p0", 1) == ["p1"]
    assert "q0" not in nearest(grafted, "p0", 10)
    assert grafted.words == text.words


def test_a_users_own_synonyms_become_nearest_whatever_the_text_says(text):
    grafted = specialize(text, method="graft", lexicon=lexicon_of(("p0", "q0"), ("r0", "s0")))
    assert nearest(grafted, "p0", 1) == ["q0"]
    assert nearest(grafted, "s0", 1) == ["r0"]
    assert {word[0] for word in nearest(grafted, "p5", 10)} == {"p"}


def test_antonyms_part_and_definitions_draw(text):
    lexicon = lexicon_of(("p0", "p1"), relation="antonyms")
    lexicon.add("t0", "t1")
    plain = specialize(text, method="graft", lexicon=lexicon_of(("t0", "t1")))
    assert specialize(text, method="graft", lexicon=lexicon).similarity("p0", "p1") < plain.similarity("p0", "p1") - 0.1
    named = random_vectors(["tumour", "growth", "tissue", *WORDS], 32)
    lexicon = Lexicon()
    lexicon.add_definition("tumour", "A growth of tissue.")
    defined = specialize(named, method="graft", lexicon=lexicon, gate=False)
    assert all(defined.similarity("tumour", word) > named.similarity("tumour", word) + 0.2 for word in named.words[1:3])


def test_a_gate_worked_by_hand():
    rows, links = (
        np.array([[1, 0], [0.15, 0], [-1, 0]], np.float32),
        sparse.csr_array(np.float32([[0, 1, 1], [0] * 3, [0] * 3])),
    )
    text, gate = TextEvidence(rows, np.array([900, 900, 90])), Gate(0.15, 0.05)
    # At the threshold a link keeps its weight. Against the text it keeps 30 / (n + 30).
    np.testing.assert_allclose(gate_links(links, text, gate, False).data, [1, 0.25], atol=1e-4)
    np.testing.assert_allclose(gate_links(links, text, gate, True).data, [1, 30 / (30 + 81_000**0.5)], atol=1e-4)


def test_excluded_pairs_have_no_effect(text, write):
    pairs = write("b.txt", "p0 q0 5\n")
    barred = specialize(text, method="graft", lexicon=lexicon_of(("r0", "s0"), ("p0", "q0")), exclude_pairs=pairs)
    np.testing.assert_allclose(barred.matrix, specialize(text, method="graft", lexicon=lexicon_of(("r0", "s0"))).matrix)


def test_the_contrastive_gradient_is_autograds():
    generator = np.random.default_rng(0)
    rows, starts = generator.normal(size=(2, 17, 6))
    table = torch.tensor(rows, requires_grad=True)
    units = torch.nn.functional.normalize(table, dim=1)
    loss = torch.nn.functional.cross_entropy(
        units[:5] @ units[5:13].T / contrast._TEMPERATURE, torch.arange(5), reduction="sum"
    )
    loss += contrast._REPULSION * torch.nn.functional.softplus(((units[13:15] * units[15:]).sum(1) + 0.1) / 0.2).sum()
    loss -= contrast._ANCHOR * (units * torch.tensor(starts)).sum()
    np.testing.assert_allclose(
        contrast.gradient(rows, starts, np.arange(17), 5, 2), torch.autograd.grad(loss, table)[0], atol=1e-5
    )


def test_a_form_goes_where_its_lemma_and_its_ending_put_it():
    generator = np.random.default_rng(0)
    lemmas, offset = unit_length(generator.normal(size=(30, 40))), unit_length(generator.normal(size=40))
    rows = np.vstack([lemmas, lemmas + offset]).astype(np.float32)
    rows[-1] = generator.normal(0, 0.01, 40)
    forms = sparse.csr_array(np.eye(60, k=30, dtype=np.float32))
    moved = with_endings(
        rows, forms, [f"w{n}{ending}" for ending in ("", "ed") for n in range(30)], np.zeros(60, bool), 1
    )
    assert moved[-1] @ unit_length(lemmas[-1] + offset) > 0.98


def test_whitening_evens_out_and_joining_keeps_cosines():
    rows = np.random.default_rng(0).normal(size=(4000, 3)).astype(np.float32) * np.float32([9, 3, 1])
    np.testing.assert_allclose(np.cov(whiten_rows(rows, 1).T), np.eye(3) / 3, atol=0.02)
    same = blend_spaces(rows[:9], rows[:9, ::-1], 0.3)
    np.testing.assert_allclose(same @ same.T, rows[:9] @ rows[:9].T, rtol=1e-3, atol=1e-3)


def test_with_no_lexicon_forms_still_meet():
    vectors = random_vectors(["hund", "hunde", "katze", "katzen", *WORDS], 64)
    grafted = specialize(vectors, method="graft", language="de", gate=False)
    assert nearest(grafted, "hunde", 1) == ["hund"]
    assert nearest(grafted, "katzen", 1) == ["katze"]


def test_a_lexicon_with_no_usable_link_is_named(text, write):
    with pytest.raises(LexigraftError, match=r"mine\.txt links no two"):
        specialize(text, method="graft", lexicon=write("mine.txt", "koira hauva\n"))


@pytest.fixture(scope="module")
def teacher(tmp_path_factory):
    """It takes p0 and q0 for one word, and cannot spell the last topic."""
    from transformers import BertConfig, BertModel, BertTokenizer

    folder, pieces = tmp_path_factory.mktemp("teacher"), ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *WORDS[:175]]
    torch.manual_seed(0)
    model = BertModel(
        BertConfig(vocab_size=180, hidden_size=48, num_hidden_layers=1, num_attention_heads=2, intermediate_size=8)
    )
    table = model.get_input_embeddings().weight.detach()
    table[pieces.index("q0")] = table[pieces.index("p0")]
    model.save_pretrained(folder)
    BertTokenizer({piece: row for row, piece in enumerate(pieces)}).save_pretrained(folder)
    return folder


def test_distilling_blends_the_teacher_with_the_text(text, teacher):
    distilled = specialize(text, method="distill", teacher=teacher, teacher_share=0.6)
    assert distilled.matrix.shape == text.matrix.shape
    assert nearest(distilled, "p0", 1) == ["q0"]
    assert {word[0] for word in nearest(distilled, "w3", 5)} == {"w"}


def test_distilling_names_what_it_cannot_use(text, teacher, tmp_path):
    with pytest.raises(LexigraftError, match="could not be loaded"):
        specialize(text, method="distill", teacher=tmp_path)
    with pytest.raises(LexigraftError, match="cannot encode"):
        specialize(random_vectors("жук лук сук"), method="distill", teacher=teacher)
    with pytest.raises(LexigraftError, match="takes no lexicon"):
        specialize(text, method="distill", teacher=teacher, lexicon=["wordnet"])


def test_wordnet_is_left_out_of_another_language_only_if_nobody_named_it():
    vectors = random_vectors("zbak zbal zbam zban")
    assert specialize(vectors, method="graft", language="fi").words == vectors.words
    with pytest.raises(LexigraftError, match="(?i)wordnet|omw"):
        specialize(vectors, method="graft", language="fi", lexicon="wordnet")


def without_weights(teacher, folder, part):
    from safetensors.torch import load_file, save_file

    file = shutil.copytree(teacher, folder / part) / "model.safetensors"
    save_file({name: each for name, each in load_file(file).items() if part not in name}, file, {"format": "pt"})
    return file.parent


def test_a_teacher_may_lack_only_its_pooler(text, teacher, tmp_path):
    taught = lexigraft.specialize(text, method="distill", teacher=without_weights(teacher, tmp_path, "pooler"))
    assert len(taught) == len(text)
    with pytest.raises(lexigraft.LexigraftError, match="lacks 2 of its weights.*query"):
        lexigraft.specialize(text, method="distill", teacher=without_weights(teacher, tmp_path, "query"))


def test_a_teacher_that_cannot_serve_is_refused_before_training(corpus, teacher, tmp_path):
    from transformers import T5Config, T5Model

    folder = shutil.copytree(teacher, tmp_path / "t5")
    T5Model(T5Config(vocab_size=180, d_model=8, d_kv=4, d_ff=8, num_layers=1, num_heads=2)).save_pretrained(folder)
    with pytest.raises(lexigraft.LexigraftError, match="not a text encoder"):
        lexigraft.train(corpus, tmp_path / "run", options=QUICK | {"distill": True, "distill.teacher": folder})
    assert not (tmp_path / "run").exists()


def test_the_teacher_runs_on_the_runs_device(text, teacher, monkeypatch):
    monkeypatch.setattr(torch.cuda, "device_count", lambda: 1)
    recipe = load_recipe(None, QUICK | {"distill": True, "distill.teacher": teacher})
    (step,) = make_steps(recipe, text.vocabulary, knowledge_of(recipe), pytest.fail)
    step.apply(text, 0)
    assert step._teacher._model.device.type == "cpu"


@pytest.mark.parametrize("device", [None, "cuda", "cuda:1"])
def test_a_teacher_leaves_cuda_unstarted_so_that_ranks_can_fork(teacher, monkeypatch, device):
    monkeypatch.setattr(torch.cuda, "device_count", lambda: 2)
    monkeypatch.setattr(torch.cuda, "_lazy_init", lambda: pytest.fail("CUDA was started."))
    made = Teacher(str(teacher), device)
    assert made._device == (device or "cuda")
    assert made._model.device.type == "cpu"


@pytest.mark.parametrize("device", ["cuda:2", "abacus"])
def test_a_teachers_device_must_exist(teacher, monkeypatch, device):
    monkeypatch.setattr(torch.cuda, "device_count", lambda: 2)
    with pytest.raises(LexigraftError, match=f"cannot run on the device {device}"):
        Teacher(str(teacher), device)
