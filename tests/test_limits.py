"""The stated limits hold on every path that reads or writes, and odd values get an answer or a refusal."""

import numpy as np
import pytest
from synthetic import QUICK, random_vectors

import lexigraft
from lexigraft import LexigraftError
from lexigraft.compat import TextVectorizer
from lexigraft.evaluation.questions import read_questions
from lexigraft.evaluation.tasks.analogies import read_analogies
from lexigraft.io.word_pairs import read_word_pairs

WORDS = [f"w{n}" for n in range(30)]


@pytest.mark.parametrize("scale", [1e-30, 1e-22, 1e30])
def test_tiny_and_huge_vectors_give_the_same_neighbours_and_a_page(tmp_path, scale):
    plain = random_vectors(WORDS)
    scaled = plain.with_matrix(plain.matrix * scale)
    assert dict(scaled.most_similar("w0")) == pytest.approx(dict(plain.most_similar("w0")), abs=1e-5)
    assert lexigraft.explore(scaled, tmp_path / "page.html").is_file()


def test_a_nan_in_memory_is_named(tmp_path):
    vectors = random_vectors(WORDS)
    vectors.matrix[3, 1] = np.nan
    for call in (lambda: lexigraft.explore(vectors, tmp_path / "p.html"), lambda: lexigraft.compare(vectors, vectors)):
        with pytest.raises(LexigraftError, match="'w3' holds nan"):
            call()


def test_vectors_too_wide_to_rotate_are_refused_at_once(corpus, tmp_path):
    wide, lexicon = random_vectors(WORDS, dim=100_000), lexigraft.Lexicon()
    lexicon.add("w1", "w2")
    for call in (
        lambda: lexigraft.compare(wide, wide),
        lambda: lexigraft.specialize(wide, lexicon=lexicon, wordnet="never"),
        lambda: lexigraft.train(corpus, tmp_path, options={"model.dim": 100_000}),
    ):
        with pytest.raises(LexigraftError, match="up to 8,192 dimensions"):
            call()


def test_what_could_not_be_read_is_not_written(tmp_path):
    for vectors, limit in ((random_vectors(["a" * 10_001]), "10,000"), (random_vectors("a", dim=100_001), "100,000")):
        for name in ("v.bin", "v.npz"):
            with pytest.raises(LexigraftError, match=f"was not written.*{limit}"):
                lexigraft.export(vectors, tmp_path / name)
    np.savez(tmp_path / "wide.npz", words=["a"], vectors=np.zeros((1, 100_001)))
    with pytest.raises(LexigraftError, match="100,001 dimensions"):
        lexigraft.load_vectors(tmp_path / "wide.npz")


SKOS = "http://www.w3.org/2004/02/skos/core#"


def nested_xml(depth):
    concept = "<s:Concept><s:prefLabel>a</s:prefLabel><s:altLabel>b</s:altLabel><s:broader>"
    inner = concept * depth + "<s:Concept/>" + "</s:broader></s:Concept>" * depth
    return (
        "t.rdf",
        f'<rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#" xmlns:s="{SKOS}">{inner}</rdf:RDF>',
    )


def nested_turtle(depth):
    inner = '[ s:prefLabel "a" ; s:altLabel "b" ; s:note "' + "(" * 300 + '" ; s:broader '
    return "t.ttl", f"@prefix s: <{SKOS}> .\n{inner * depth}[]{' ]' * depth} ."


@pytest.mark.parametrize("nested", [nested_xml, nested_turtle])
def test_skos_may_not_be_nested_too_deep(write, nested):
    assert lexigraft.load_lexicon(write(*nested(3))).synonyms("a") == ["b"]
    with pytest.raises(LexigraftError, match="nested over 200 deep"):
        lexigraft.load_lexicon(write(*nested(600)))


def test_a_benchmarks_row_may_begin_with_a_hashtag(write, warned):
    pairs = read_word_pairs(write("p.txt", "#made by us\n#metoo\tfeminism\t5\n# a note\na\tb\t1\n"))
    assert pairs.pairs == [("#metoo", "feminism"), ("a", "b")]
    assert "look like comments, which were left out: 1" in warned[0]
    assert len(read_word_pairs(write("q.txt", "#a #b 5\n#c #d 1\n")).pairs) == 2
    assert read_analogies(write("a.txt", "#metoo b c d\ne f g h\n")).questions[0][0] == "#metoo"
    assert read_questions(write("s.txt", "#metoo feminism sea car\nbig large red old\n")).questions[0][0] == "#metoo"


def test_numpys_numbers_serve_as_options(corpus, tmp_path):
    options = QUICK | {"model.dim": np.int64(6), "model.learning_rate": np.float32(0.05), "model.center": np.True_}
    assert lexigraft.train(corpus, tmp_path, options=options, seed=np.int32(2)).dim == 6
    assert type(lexigraft.SkipGramSettings(dim=np.int64(6)).dim) is int
    vectorizer = TextVectorizer(dim=np.int64(5), epochs=np.int64(1), min_count=np.int64(1), config="word2vec")
    assert vectorizer.fit_transform(["a b c d"] * 400).shape == (400, 5)
