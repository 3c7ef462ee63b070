"""The exported tokenizer cuts any text into the words that `encode` reads."""

import numpy as np
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

import lexigraft
from lexigraft.text.tokenizer import Tokenizer
from lexigraft.text.vocabulary import Vocabulary

WORDS = """heart attack anti end then node.js il-6 il induced heart_attack heart_attack_risk risk attack_then crohn 's
crohn's_disease disease do n't file café m² m2 u.s. c++ pg_upgrade pg upgrade οδος l' 6 type_6 type 🙂""".split()  # noqa: SIM905
PIECES = [
    *WORDS,
    "Heart",
    "Then",
    "IL-6",
    "ﬁle",
    "cafe\u0301",
    "ＨＥＡＲＴ",
    "ΟΔΟΣ",
    "Crohn’s",
    "don't",
    "qqq",
    "he\u00adart",
]
JOINTS = [" ", " ", " ", "  ", "\n", "-", ".", ". ", ", ", "_", "/", " (", ") ", "\u2011", "\u00a0", "&", " - ", '" ']


@pytest.fixture(scope="module", params=[{}, {"mask_digits": True}, {"language": "fr"}], ids=["plain", "masked", "fr"])
def exported(request, tmp_path_factory):
    tokenizers, tokenizer = pytest.importorskip("tokenizers"), Tokenizer(**request.param)
    words = list(dict.fromkeys(map(tokenizer.normalize, WORDS)))
    vectors = lexigraft.Vectors(words, np.eye(len(words), dtype=np.float32), summed=True)
    vectors.vocabulary = Vocabulary(words, None, tokenizer)
    folder = lexigraft.export(vectors, tmp_path_factory.mktemp("export") / "m", format="model2vec")
    rows = pytest.importorskip("safetensors.numpy").load_file(folder / "model.safetensors")["embeddings"]
    return vectors.vocabulary, tokenizers.Tokenizer.from_file(str(folder / "tokenizer.json")), rows


@example([("node.js", "."), ("ﬁle", " "), ("node.js", "."), ("ＨＥＡＲＴ", " "), ("ΟΔΟΣ", "_")])
@settings(max_examples=300, derandomize=True)
@given(st.lists(st.tuples(st.sampled_from(PIECES), st.sampled_from(JOINTS)), max_size=6))
def test_any_text_is_cut_into_the_same_words(exported, pieces):
    vocabulary, tokenizer, rows = exported
    text = "".join(piece + joint for piece, joint in pieces)
    theirs = [vocabulary.words[rows[id].argmax()] for id in tokenizer.encode(text).ids if id]
    assert theirs == [word for word in vocabulary.read(text) if vocabulary.exact(word) is not None]
