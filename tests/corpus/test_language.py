"""The language is checked on every run."""

import numpy as np
import pytest
from synthetic import QUICK, topic_sentences

import lexigraft
from lexigraft import LexigraftError

SENTENCES = {
    "de": "Der See liegt nicht weit von der Stadt, und im Sommer fahren viele Leute mit dem Zug dorthin.",
    "fi": "Järvi on lähellä kaupunkia, ja kesällä monet ihmiset matkustavat sinne junalla perheensä kanssa.",
    "tr": "Işık şehirden çok uzak değil ve yazın birçok insan oraya trenle gidiyor, çünkü hava güzel.",
    "en": "The lake is not far from the town, and in summer many people go there by train.",
}


def unknown_language():
    """Invented words, with Zipf's frequencies."""
    generator = np.random.default_rng(0)
    words = ["".join(generator.choice(["ki", "ma", "ndo", "tse", "wu", "pha", "lo", "ze"], 4)) for _ in range(3000)]
    shares = 1 / np.arange(1, len(words) + 1)
    return [" ".join(generator.choice(words, 12, p=shares / shares.sum())) + "." for _ in range(500)]


@pytest.mark.parametrize("language", SENTENCES)
def test_prepare_takes_the_language_that_it_detects(write, tmp_path, warned, language):
    corpus = lexigraft.prepare(write("text.txt", f"{SENTENCES[language]}\n" * 30), tmp_path / "corpus")
    assert corpus.settings.language == language
    assert [f"the detected language, {language}, is used" in each for each in warned] == [True] * (language != "en")
    assert ("ışık" in corpus.words) == (language == "tr")


def test_a_run_with_a_glossary_takes_it_too_and_resumes_in_it(write, tmp_path):
    text = write("text.txt", f"{SENTENCES['de']}\n" * 30)
    options = QUICK | {"graft": True, "data.lexicon": write("g.csv", "term,synonym\nStadt,See\n")}
    run = lexigraft.Run(lexigraft.train(text, tmp_path / "run", options=options))
    assert (run.recipe.corpus.language, run.lexicon_names) == ("de", ["g.csv"])
    assert lexigraft.train(text, run, config="default", options=options, resume=True).tokenizer.language == "de"


def test_a_named_language_stands_with_a_warning(tmp_path, warned):
    vectors = lexigraft.train([SENTENCES["de"]] * 30, tmp_path / "run", options=QUICK | {"corpus.language": "en"})
    assert vectors.tokenizer.language == "en"
    assert "seems to be in de" in warned[0]


def test_a_language_that_is_not_sure_is_asked_for_and_nothing_is_replaced(tmp_path):
    before = lexigraft.prepare([SENTENCES["en"]] * 30, tmp_path / "corpus").words
    with pytest.raises(LexigraftError, match="does not look like English.*--language"):
        lexigraft.prepare(unknown_language(), tmp_path / "corpus", overwrite=True)
    assert lexigraft.Corpus(tmp_path / "corpus").words == before
    with pytest.raises(LexigraftError, match="--corpus.language"):
        lexigraft.train(unknown_language(), tmp_path / "run", options=QUICK)
    assert not (tmp_path / "run").exists()
    assert len(lexigraft.prepare(unknown_language(), language="xx")) == 500


def test_a_text_that_can_be_read_only_once_must_name_its_language():
    with pytest.raises(LexigraftError, match="--language de"):
        lexigraft.prepare(SENTENCES["de"] for _ in range(30))


def test_ids_and_english_without_function_words_pass(warned):
    assert lexigraft.prepare(map(" ".join, topic_sentences(300))).settings.language == "en"
    assert lexigraft.prepare(["dietary fiber intake lowers blood pressure risk"] * 30).settings.language == "en"
    assert warned == []


def test_a_text_that_is_half_in_another_language_is_asked_about_but_quotations_are_not():
    with pytest.raises(LexigraftError, match="of the text seems to be in the language de, and the rest in English"):
        lexigraft.prepare([SENTENCES["en"]] * 200 + [SENTENCES["de"]] * 200)
    assert lexigraft.prepare([SENTENCES["en"]] * 360 + [SENTENCES["de"]] * 40).settings.language == "en"
