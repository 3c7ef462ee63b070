"""The default recipe's account of gain and harm, subwords, CBOW, and training further."""

import json

import numpy as np
import pytest
from synthetic import QUICK, TOPICS, flags, topic_contrast, topic_sentences

import lexigraft
from lexigraft import LexigraftError
from lexigraft.cli.main import main

PLAIN = {name: value for name, value in QUICK.items() if name not in ("graft", "model.vectors")}


def metrics(run):
    return json.loads((run / "metrics.json").read_text())


def test_a_run_shows_its_harm_and_scores_the_users_own_links(corpus, benchmark_file, write, tmp_path, capsys):
    misleading = write("mine.txt", "".join(f"{TOPICS[t][n]} {TOPICS[t - 1][n]}\n" for t in (1, 3) for n in range(30)))
    options = PLAIN | {"evaluation.tasks": ["similarity"], "evaluation.similarity": benchmark_file}
    assert (
        main(
            ["train", str(corpus.path), "--out", str(tmp_path / "run"), f"--data.lexicon={misleading}", *flags(options)]
        )
        == 0
    )
    out, found = " ".join(capsys.readouterr().out.split()), metrics(tmp_path / "run")
    assert "are worse than those from the text alone on some scores. These fell: word similarity (topics" in out
    assert "changed most" in (tmp_path / "run" / "report.html").read_text()
    assert [row["metric"] for row in found["before_steps"]] == [row["metric"] for row in found["final"]]
    # The text gives no ground for these links, so a score above chance would mean that they were not held out.
    assert [(row["total"], row["value"] < 0.3) for row in found["final"] if row["task"] == "lexicon"] == [(24, True)]
    assert "worse than those from the text alone" in (tmp_path / "run" / "report.html").read_text()


@pytest.mark.parametrize("engine", ["numba", "torch"])
@pytest.mark.parametrize("config", ["cbow", "subword"])
def test_each_engine_learns_each_objective(corpus, tmp_path, config, engine):
    options = PLAIN | {"model.engine": engine, "model.center": True, "trainer.max_epochs": 4}
    vectors = lexigraft.train(corpus, tmp_path, config=config, options=options)
    assert topic_contrast(vectors) > 0.5
    assert topic_contrast(lexigraft.load_vectors(tmp_path, table="input")) > 0.5


@pytest.mark.parametrize("config", ["cbow", "subword"])
def test_a_stopped_run_resumes_to_the_same_bytes(corpus, glossary, tmp_path, config, monkeypatch):
    options = PLAIN | {"data.synonym_ratio": 0.1, "data.lexicon": glossary, "model.partition": 0.5}
    arguments = {"config": config, "options": options | {"checkpoint.every_seconds": 0}, "deterministic": True}
    whole = lexigraft.train(corpus, tmp_path / "whole", **arguments)
    step = lexigraft.SkipGram.training_step

    def failing(model, batch, batch_idx):
        if model.global_step == 40:
            raise ZeroDivisionError
        step(model, batch, batch_idx)

    with monkeypatch.context() as patch, pytest.raises(ZeroDivisionError):
        patch.setattr(lexigraft.SkipGram, "training_step", failing)
        lexigraft.train(corpus, tmp_path / "parts", **arguments)
    resumed = lexigraft.train(corpus, tmp_path / "parts", resume=True, **arguments)
    assert resumed.matrix.tobytes() == whole.matrix.tobytes()
    assert whole.partition == 10


@pytest.fixture(scope="module", params=["default", "subword"])
def earlier(request, corpus, tmp_path_factory):
    run = tmp_path_factory.mktemp("earlier")
    lexigraft.train(corpus, run, config=request.param, options=PLAIN)
    return run


@pytest.fixture
def later_text():
    """It lacks one topic, and has a new word in the place of an old one."""
    sentences = (each for each in topic_sentences(2000, seed=1) if each[0] not in TOPICS[3])
    return [["novel" if word == TOPICS[0][0] else word for word in each] for each in sentences]


def test_a_run_continued_on_its_own_text_starts_where_it_ended(earlier, corpus, tmp_path):
    lexigraft.train(corpus, tmp_path, continue_from=earlier)
    assert metrics(tmp_path)["starting_val_loss"] == pytest.approx(metrics(earlier)["epochs"][-1]["val_loss"], 1e-4)


def test_new_words_are_added_and_the_old_run_is_left_alone(earlier, later_text, tmp_path):
    files = {path: path.read_bytes() for path in earlier.rglob("*") if path.is_file()}
    vectors, old = lexigraft.train(later_text, tmp_path, continue_from=earlier), lexigraft.load_vectors(earlier)
    assert set(vectors.words) == {*old.words, "novel"}
    assert vectors.tokenizer == old.tokenizer
    assert vectors.most_similar("novel", 1)[0][0] in TOPICS[0]
    assert topic_contrast(vectors) > 0.5
    word = TOPICS[1][0]
    added = sum(each.count(word) for each in later_text)
    assert vectors.vocabulary.counts[vectors.find(word)] == old.vocabulary.counts[old.find(word)] + added
    assert all(path.read_bytes() == content for path, content in files.items())


def test_frozen_words_keep_their_very_vectors(corpus, later_text, tmp_path):
    old = lexigraft.train(corpus, tmp_path / "old", options=PLAIN)
    new = lexigraft.train(later_text, tmp_path / "new", continue_from=tmp_path / "old", options={"model.freeze": True})
    np.testing.assert_array_equal(new.crop(old.words).matrix, old.matrix)
    assert new.most_similar("novel", 1)[0][0] in TOPICS[0]
    tables = [lexigraft.SkipGram.load_from_checkpoint(tmp_path / name) for name in ("old", "new")]
    assert (tables[0].inputs[old.find("zcak")] == tables[1].inputs[new.find("zcak")]).all()


def test_terms_are_joined_in_the_new_text_too(write, tmp_path):
    glossary = write("g.txt", "heart attack\tzbak\n")
    options = PLAIN | {"corpus.phrases": True, "corpus.phrase_threshold": 2, "data.lexicon": glossary}
    old = lexigraft.train(
        [[*each, "heart", "attack"] for each in topic_sentences(300)], tmp_path / "old", options=options
    )
    new = lexigraft.train(
        [["heart", "attack", "zbak"]] * 9,
        tmp_path / "new",
        continue_from=tmp_path / "old",
        options={"data.lexicon": []},
    )
    assert new.vocabulary.counts[new.find("heart attack")] == old.vocabulary.counts[old.find("heart attack")] + 9


@pytest.mark.parametrize(
    ("options", "message"),
    [({"model.dim": 8}, "must keep model.dim 20"), ({"corpus.lowercase": False}, "lowercase True")],
)
def test_what_cannot_change_is_named(earlier, later_text, tmp_path, options, message):
    with pytest.raises(LexigraftError, match=message):
        lexigraft.train(later_text, tmp_path / "run", continue_from=earlier, options=options)
    with pytest.raises(LexigraftError, match="is the input, which is never changed"):
        lexigraft.train(later_text, earlier, continue_from=earlier, overwrite=True)
