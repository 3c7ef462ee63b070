"""The field's own words keep their meaning, and the user can see what came from where."""

import gc
import logging
import pickle
import weakref
from itertools import islice

import numpy as np
import pytest
import wordfreq
from synthetic import QUICK, TOPICS

import lexigraft
from lexigraft import Lexicon, LexigraftError, Vectors, specialize
from lexigraft.cli.main import main
from lexigraft.io.checkpoint_arrays import read_arrays
from lexigraft.io.checkpoints import read_checkpoint
from lexigraft.text.keyness import field_words, keyness
from lexigraft.text.tokenizer import Tokenizer
from lexigraft.text.vocabulary import Vocabulary

DATABASE = "vacuum autovacuum freeze tuples bloat wraparound reindex analyze".split()  # noqa: SIM905
HOUSEHOLD = "cleaner hoover sweeper broom mop carpet".split()  # noqa: SIM905
FILLERS = [f"q{a}{b}" for a in "bcdfghjklmnp" for b in "aeiouy"]


def text_with(count, language="en", words=DATABASE):
    """The field's words occur `count` times each in 100M words. Household words stand not far from them."""
    generator = np.random.default_rng(0)
    field, home = generator.normal(size=(2, 200))
    centres = [field] * len(words) + [0.6 * field + home] * len(HOUSEHOLD) + [0.9 * field] * 30
    centres += [0 * field] * (len(FILLERS) - 30 + 1)
    everything = [*words, *HOUSEHOLD, *FILLERS, "the"]
    counts = [count] * len(words) + [9] * (len(HOUSEHOLD) + len(FILLERS)) + [10**8]
    matrix = np.array(centres) + generator.normal(size=(len(everything), 200))
    return Vectors(everything, matrix, counts=np.array(counts), tokenizer=Tokenizer(language))


def thesaurus(*pairs, general=True):
    lexicon = Lexicon()
    lexicon.general = general
    for first, second in pairs:
        lexicon.add(first, [second])
    return lexicon


def grafted(text, lexicon, **options):
    return specialize(text, lexicon=lexicon, wordnet="never", spelling=0, **options)


def test_keyness_is_the_ratio_to_wordfreqs_frequency():
    vocabulary = Vocabulary(["the", "planner", "planners"], np.array([9000, 600, 400]))
    usual = wordfreq.word_frequency("planner", "en") + wordfreq.word_frequency("planners", "en")
    key, seen = keyness(vocabulary, "en")
    assert key[1:] == pytest.approx([np.log10(0.1 / usual)] * 2, abs=0.01)
    assert seen.tolist() == [9000, 1000, 1000]


def test_keyness_is_unknown_without_counts_or_frequencies():
    assert keyness(Vocabulary(["planner"]), "en") is None
    assert len(field_words(Vocabulary(["planner"], np.array([900])), "xx")) == 0


@pytest.mark.parametrize(("language", "word"), [("en", "vacuum"), ("de", "sperre"), ("ru", "кортеж")])
def test_a_general_lexicon_moves_a_word_only_where_it_is_not_the_fields(language, word):
    lexicon = thesaurus((word, "cleaner"))
    special, everyday = (text_with(count, language, [word, *DATABASE[1:]]) for count in (500_000, 100))
    assert grafted(special, lexicon).similarity(word, "cleaner") < 0.2
    assert grafted(special, lexicon, keyness=False).most_similar(word, 1)[0][0] == "cleaner"
    assert grafted(everyday, lexicon).most_similar(word, 1)[0][0] == "cleaner"


def test_a_fields_word_gains_from_a_link_that_its_text_bears_out():
    text, other = text_with(500_000), thesaurus(("broom", "mop"))
    text.matrix[text.find("reindex")] += 0.5 * text["vacuum"]
    gained = grafted(text, thesaurus(("vacuum", "reindex"), ("broom", "mop"))).similarity("vacuum", "reindex")
    assert gained > grafted(text, other).similarity("vacuum", "reindex") + 0.05


def test_the_users_glossary_may_redefine_a_fields_word():
    vectors = grafted(text_with(500_000), thesaurus(("vacuum", "cleaner"), general=False))
    assert vectors.most_similar("vacuum", 1)[0][0] == "cleaner"


@pytest.mark.parametrize(("options", "names"), [({}, ["g.csv", "wordnet"]), ({"graft.wordnet": "never"}, ["g.csv"])])
def test_a_glossary_adds_to_wordnet(write, tmp_path, options, names):
    text = ["The big dog saw a large cat, and the small child began to walk home."] * 20
    options = QUICK | options | {"graft": True, "data.lexicon": write("g.csv", "term,synonym\ndog,cat\n")}
    run = lexigraft.Run(lexigraft.train(text, tmp_path / "run", options=options))
    assert run.lexicon_names == names
    assert [each.general for each in run.lexicons] == [name == "wordnet" for name in names]


def everyday_list(language, step):
    words = [word for word in islice(wordfreq.iter_wordlist(language), 0, 30_000, step) if word.isalpha()]
    return "".join(f"{first}\t{second}\n" for first, second in zip(words[::2], words[1::2]))


@pytest.mark.parametrize(("language", "named"), [("en", "en"), ("de", "de"), ("de", "en")])
def test_a_plain_list_that_covers_everyday_words_is_general(write, language, named):
    assert lexigraft.load_lexicon(write("list.tsv", everyday_list(language, 1)), language=named).general


def test_a_long_glossary_is_the_users_own(write):
    words = [word for topic in TOPICS for word in topic]
    rows = (f"{a} {b} {c}\t{c} {b}\n" for a in words[:4] for b in words for c in words)
    assert not lexigraft.load_lexicon(write("long.tsv", "".join(rows))).general


def test_a_list_between_the_two_kinds_is_refused_until_its_kind_is_named(write):
    file = write("third.tsv", everyday_list("en", 4))
    with pytest.raises(LexigraftError, match=r"3\d% of the everyday words.*::general=false.*::general=true"):
        lexigraft.load_lexicon(file)
    assert [lexigraft.load_lexicon(f"{file}::general={kind}").general for kind in ("true", "false")] == [True, False]


@pytest.fixture(scope="module")
def run(corpus, glossary, tmp_path_factory):
    options = QUICK | {"graft": True, "graft.spelling": 0, "data.lexicon": glossary, "trainer.max_epochs": 5}
    return lexigraft.Run(lexigraft.train(corpus, tmp_path_factory.mktemp("grafted"), options=options))


def test_neighbors_names_the_lexicons_and_marks_what_only_they_support(run, capsys):
    (found,) = lexigraft.neighbors(run, "zbak", topn=30).values()
    assert (found[0][0], found[0].lexicon_only) == ("zcak", True)
    assert not any(each.lexicon_only for each in found if each[0] in TOPICS[0])
    assert pickle.loads(pickle.dumps(found))[0].lexicon_only
    assert main(["neighbors", str(run), "zbak", "--topn", "1"]) == 0
    printed = capsys.readouterr()
    assert printed.out.endswith("zcak *\n")
    assert "shaped by glossary.txt" in printed.err


def test_queries_on_loaded_vectors_read_the_checkpoint_once_and_keep_nothing_alive(run, monkeypatch):
    expected, vectors = lexigraft.neighbors(run, "zbak"), lexigraft.load_vectors(run.path)
    alone = lexigraft.neighbors(run, "zbak", text_alone=True)
    reads, read = [], lexigraft.Run.read_checkpoint

    def counted(self, *arguments, **keywords):
        reads.append(weakref.ref(self))
        return read(self, *arguments, **keywords)

    monkeypatch.setattr(lexigraft.Run, "read_checkpoint", counted)
    for _ in range(3):
        found = lexigraft.neighbors(vectors, "zbak")
        assert found == expected
        assert found["zbak"][0].lexicon_only
        assert lexigraft.neighbors(vectors, "zbak", text_alone=True) == alone
    assert len(reads) == 1
    del vectors
    gc.collect()
    assert reads[0]() is None


def test_the_text_alone_can_be_asked_for(run, caplog):
    caplog.set_level(logging.INFO, "lexigraft")
    assert lexigraft.neighbors(run, "zbak", text_alone=True) == lexigraft.neighbors(run, "zbak", table="input")
    assert "No lexicon was used" in caplog.text
    alone = lexigraft.load_vectors(run.path, text_alone=True, limit=5)
    np.testing.assert_array_equal(alone.matrix, run.text_vectors.matrix[:5])
    with pytest.raises(LexigraftError, match="is not a run"):
        lexigraft.load_vectors(alone, text_alone=True)


def test_compare_and_suggest_ask_the_text(run, glossary):
    assert {each["overlap"] for each in lexigraft.compare(run, run.text_vectors)} == {1}
    assert lexigraft.compare(run, run.text_vectors, with_steps=True)[0]["overlap"] < 1
    by_text = lexigraft.suggest(run.text_vectors, lexicon=glossary, corpus=run.corpus)
    assert lexigraft.suggest(run, lexicon=glossary) == by_text
    assert lexigraft.suggest(run, lexicon=glossary, with_steps=True) != by_text


def test_a_checkpoints_arrays_are_torchs(run):
    ours, theirs = read_arrays(run.folder.last), read_checkpoint(run.folder.last)
    for name, tensor in theirs["state_dict"].items():
        np.testing.assert_array_equal(ours["state_dict"][name], tensor.numpy())
    assert ours["lexigraft"]["words"] == theirs["lexigraft"]["words"]
