"""Every way in gives a lexicon the same trust, language and held-out pairs."""

import logging

import numpy as np
import pytest
from synthetic import QUICK, TOPICS, random_vectors, topic_sentences

import lexigraft
from lexigraft import Lexicon, LexigraftError, Vectors, load_lexicon, save_lexicon
from lexigraft.compat import TextVectorizer, Word2Vec
from lexigraft.text.tokenizer import Tokenizer

WORDS = [word for topic in TOPICS for word in topic]


@pytest.fixture
def general_and_own(write):
    general = write("general.txt", "".join(f"{a},{b}\n" for a, b in zip(TOPICS[0], TOPICS[1])))
    return [f"{general}::general=true", str(write("own.txt", f"{TOPICS[2][0]},{TOPICS[3][0]}\n"))]


def grafted(lexicon):
    return lexigraft.specialize(random_vectors(WORDS, 16), lexicon=lexicon).matrix


def test_merging_keeps_each_lexicons_trust(general_and_own, tmp_path):
    apart = grafted(general_and_own)
    general, own = map(load_lexicon, general_and_own)
    save_lexicon(general | own, tmp_path / "saved.txt")
    for merged in (load_lexicon(general_and_own), general | own, tmp_path / "saved.txt"):
        assert np.array_equal(grafted(merged), apart)
    assert not np.allclose(grafted([name.removesuffix("::general=true") for name in general_and_own]), apart)


def test_a_link_added_to_a_general_lexicon_is_the_users_own(general_and_own):
    lexicon = load_lexicon(general_and_own[0])
    lexicon.add(TOPICS[2][0], [TOPICS[3][0]])
    assert np.array_equal(grafted(lexicon), grafted(general_and_own))


def test_evaluate_takes_the_vectors_language():
    words = ["old", "new", "cat", "dog", "car", "bank", "money", "hard", "easy"]
    english = random_vectors(words)
    german = Vectors(words, english.matrix, tokenizer=Tokenizer("de"))
    assert "similarity" in {row.task for row in lexigraft.evaluate(english, tasks=["similarity"])}
    with pytest.raises(LexigraftError, match="similarity has no data"):
        lexigraft.evaluate(german, tasks=["similarity"])


def test_evaluate_uses_or_refuses_a_lexicon(benchmark_file, glossary):
    vectors = random_vectors(WORDS)
    assert "distances" in {row.task for row in lexigraft.evaluate(vectors, similarity=benchmark_file, lexicon=glossary)}
    with pytest.raises(LexigraftError, match="missing.txt"):
        lexigraft.evaluate(vectors, similarity=benchmark_file, lexicon="missing.txt")
    with pytest.raises(LexigraftError, match="no effect"):
        lexigraft.evaluate(vectors, similarity=benchmark_file, lexicon=glossary, tasks=["similarity"])


def test_a_lexicon_that_a_recipe_cannot_use_is_refused(corpus, tmp_path):
    with pytest.raises(LexigraftError, match="does not use the word relations in the lexicon wordnet"):
        lexigraft.train(corpus, tmp_path / "run", config="word2vec", options={"data.lexicon": "wordnet"})
    assert not (tmp_path / "run").exists()


def test_held_out_pairs_are_read_in_their_encoding(write):
    vectors = random_vectors(["кот", "кошка", "пёс", "собака"])
    lexicon, pairs = (
        write("l.txt", "кот,кошка\nпёс,собака\n".encode("cp1251")),
        write("p.txt", "кот кошка 9\n".encode("cp1251")),
    )
    moved = lexigraft.specialize(vectors, lexicon=lexicon, method="retrofit", exclude_pairs=pairs, encoding="cp1251")
    assert moved.similarity("кот", "кошка") == pytest.approx(vectors.similarity("кот", "кошка"))
    assert moved.similarity("пёс", "собака") > vectors.similarity("пёс", "собака")


def test_the_vectorizer_takes_a_lexicon_object():
    lexicon = Lexicon()
    lexicon.add(TOPICS[0][0], [TOPICS[1][0]])
    texts = list(map(" ".join, topic_sentences(400)))
    plain, linked = (TextVectorizer(dim=16, epochs=2, lexicon=each).fit(texts).vectors_ for each in (None, lexicon))
    assert linked.similarity(TOPICS[0][0], TOPICS[1][0]) > plain.similarity(TOPICS[0][0], TOPICS[1][0]) + 0.3


def test_a_saved_model_keeps_what_was_added_to_a_named_lexicon(tmp_path):
    lexicon = load_lexicon("wordnet-close")
    lexicon.add("zbak", ["zcak"])
    Word2Vec([["zbak", "zcak", "big", "large"]] * 9, lexicon=lexicon, vector_size=4).save(str(tmp_path / "model"))
    named, added = Word2Vec.load(str(tmp_path / "model")).lexicon
    assert (named, added.synonyms("zbak")) == ("wordnet-close", ["zcak"])


def test_a_run_reads_and_reports_each_lexicon_once(corpus, glossary, tmp_path, caplog):
    caplog.set_level(logging.INFO, "lexigraft")
    uses = {"data.synonym_ratio": 0.05, "graft": True, "evaluation.tasks": ["distances"]}
    named = {"data.lexicon": glossary, "evaluation.lexicon": glossary}
    lexigraft.train(corpus, tmp_path / "run", options=QUICK | uses | named)
    assert sum(message.startswith("Lexicon ") for message in caplog.messages) == 1
