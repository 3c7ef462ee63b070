"""What is exported finds the words that lexigraft finds."""

import shutil
import subprocess

import numpy as np
import pytest
from peers import datapath, load_facebook_vectors
from synthetic import QUICK, random_vectors

import lexigraft
from lexigraft.text.tokenizer import Tokenizer


def cut_by(language, words, **options):
    return lexigraft.Vectors(words, random_vectors(words).matrix, tokenizer=Tokenizer(language), **options)


TURKISH = cut_by("tr", ["işik", "ışık", "izmir"], partition=4)


@pytest.mark.parametrize("name", ["v.bin", "v.txt.gz", "v.glove", "v.tsv", "v.npz", "model.ft"])
def test_every_format_keeps_the_tokeniser(tmp_path, name):
    file = lexigraft.export(TURKISH, tmp_path / name, format="fasttext" if name == "model.ft" else None)
    loaded = lexigraft.load_vectors(file)
    assert (loaded.find("IŞIK"), loaded.tokenizer, loaded.partition) == (1, TURKISH.tokenizer, 4)
    np.testing.assert_allclose(loaded.embed("IŞIK"), TURKISH["ışık"], atol=1e-5)


def test_keyed_vectors_keep_it_too():
    assert lexigraft.load_vectors(TURKISH.to_gensim()).tokenizer == TURKISH.tokenizer


def test_other_vectors_under_the_same_name_do_not_get_it(tmp_path, warned):
    file = lexigraft.export(TURKISH, tmp_path / "v.txt")
    file.write_text("1 2\nword 1 2\n")
    assert lexigraft.load_vectors(file).tokenizer.language == "en"
    assert "was written for other vectors" in warned[0]
    lexigraft.export(random_vectors("a b"), file, overwrite=True)
    assert [each.name for each in tmp_path.iterdir()] == ["v.txt"]


@pytest.mark.parametrize(
    ("language", "text"),
    [
        ("en", "The mRNA, HbA1c and IL-6 (CD4+) of a heart attack in O’Brien/node.js"),
        ("tr", "IŞIK Işık İzmir İZMİR"),
        ("zh", "我们喜欢北京"),
    ],
)
def test_spacy_finds_what_lexigraft_finds(tmp_path, language, text):
    import spacy

    words = Tokenizer(language).words(text.replace("heart attack", "heart_attack"))
    vectors = cut_by(language, list(dict.fromkeys(words)))
    nlp = spacy.load(lexigraft.export(vectors, tmp_path / "nlp", format="spacy"))
    found = [token.vector for token in nlp(text.replace("/", " ")) if not token.is_punct]
    np.testing.assert_array_equal(found, [vectors[word] for word in words])
    keys = nlp.vocab.vectors.most_similar(vectors.matrix.copy(), n=1)[0]
    assert [nlp.vocab.strings[key] for key in keys[:, 0]] == vectors.words


def test_fasttext_finds_the_words_as_the_text_writes_them(write, tmp_path):
    vectors = lexigraft.train(write("t.txt", "The mRNA and HbA1c rose.\n" * 50), tmp_path / "run", options=QUICK)
    file = lexigraft.export(tmp_path / "run", tmp_path / "model.bin", format="fasttext")
    assert lexigraft.load_vectors(file).words == vectors.words
    np.testing.assert_allclose(
        load_facebook_vectors(str(file))[["mRNA", "The"]], vectors.embed(["mrna", "the"]), atol=1e-5
    )


@pytest.mark.skipif(not shutil.which("fasttext"), reason="the fasttext program is not installed")
@pytest.mark.parametrize(("name", "encoding"), [("lee_fasttext_new.bin", "utf-8"), (None, "latin-1")])
def test_fasttexts_own_answers_for_its_line_end_and_for_latin_1(write, tmp_path, name, encoding):
    model = datapath(name) if name else tmp_path / "m.bin"
    if not name:
        text = write("t.txt", "größer café ½maß naïve\n".encode("latin-1") * 200)
        options = ["-dim", "4", "-bucket", "500", "-thread", "1", "-verbose", "0"]
        subprocess.run(["fasttext", "skipgram", "-input", text, "-output", tmp_path / "m", *options], check=True)
    words = ["</s>", "größer", "½maß", "cafés"]
    printed = subprocess.check_output(["fasttext", "print-word-vectors", model], input=" ".join(words).encode(encoding))
    expected = [list(map(float, line.split()[1:])) for line in printed.splitlines()]
    np.testing.assert_allclose(lexigraft.load_vectors(model, encoding=encoding).embed(words), expected, atol=1e-4)
