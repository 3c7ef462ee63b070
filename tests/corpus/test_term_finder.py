import numpy as np
import pytest
from synthetic import TOPICS, conllu

import lexigraft
from lexigraft.corpus.corpus import Term
from lexigraft.corpus.phrases import lexicon_of_terms
from lexigraft.corpus.prepare import open_corpus
from lexigraft.corpus.settings import CorpusSettings

FILLERS = [word for topic in TOPICS for word in topic]


def among_fillers(phrases, times=30):
    generator = np.random.default_rng(0)
    return [[*generator.choice(FILLERS, 5), *each.split(), *generator.choice(FILLERS, 5)] for each in phrases * times]


def terms_of(text, folder, **options):
    return {term.key for term in lexigraft.prepare(text, folder, phrases=True, **options).terms}


@pytest.mark.parametrize(
    ("filtered", "others"), [(True, set()), (False, {"primarily_affects", "talk_with_your_doctor"})]
)
def test_only_noun_phrases_are_kept(tmp_path, filtered, others):
    phrases = ["heart murmur", "quality of life", "primarily affects", "talk with your doctor"]
    text = [" ".join(words) for words in among_fillers(phrases)]
    assert terms_of(text, tmp_path / "c", phrase_filter=filtered) == {"heart_murmur", "quality_of_life", *others}


def test_a_piece_of_a_stock_sentence_is_no_term_in_any_language(tmp_path):
    text = [" ".join(words) for words in among_fillers(["kuva lukko", "soita heti, hata numero, ole hyva"])]
    assert terms_of(text, tmp_path / "c", language="xx") == {"kuva_lukko"}


def test_tags_decide_where_there_are_some(write, tmp_path):
    tags = {"blood": "VERB", "test": "ADV", "slowly": "ADJ", "grows": "NOUN"}
    sentences = among_fillers(["blood test", "slowly grows"])
    trees = [[(word, tags.get(word, "X"), place, "dep") for place, word in enumerate(words)] for words in sentences]
    assert terms_of(write("t.conllu", "".join(map(conllu, trees))), tmp_path / "c") == {"slowly_grows"}


def test_the_text_itself_shows_what_opens_and_closes_a_term(tmp_path):
    """In an invented language, three words open noun phrases, and three others stand before verbs."""
    generator = np.random.default_rng(0)
    syllables = [first + second for first in "bdfgkmnprstvz" for second in "aeiou"]
    words = iter(generator.permutation([first + second for first in syllables for second in syllables]))
    nouns, verbs = ([f"{next(words)} {next(words)}" for _ in range(count)] for count in (220, 25))
    rare = [next(words) for _ in range(600)]

    def said(opening, phrase):
        return f"{generator.choice(FILLERS[:90])} {opening} {phrase} {' '.join(generator.choice(FILLERS[:90], 3))}"

    text = [said(opening, phrase) for phrase in nouns * 4 for opening in ("le", "la", "un")]
    text += [said(opening, phrase) for phrase in verbs * 4 + rare * 3 for opening in ("on", "il", "je")]
    found = terms_of(text, tmp_path / "c", language="xx")
    assert {phrase for phrase in nouns + verbs if any(phrase.replace(" ", "_") in term for term in found)} == set(nouns)


def test_a_term_that_mostly_modifies_other_nouns_is_kept(tmp_path):
    """As `amino acid` does in a medical text, where most other terms close their noun phrases."""
    generator = np.random.default_rng(0)
    syllables = [first + second for first in "bdfgkmnprstvz" for second in "aeiou"]
    words = iter(generator.permutation([f"{first}{second}x" for first in syllables for second in syllables]))
    terms, heads = [f"{next(words)} {next(words)}" for _ in range(220)], [next(words) for _ in range(300)]
    closed = [f"{generator.choice(heads)} the {term} is {generator.choice(heads)}" for term in terms * 12]
    modifying = [f"{generator.choice(heads)} the amino acid {generator.choice(heads)} is" for _ in range(60)]
    assert "amino_acid" in terms_of(closed + modifying, tmp_path / "c")


def test_a_stored_runs_own_phrases_are_joined_in_the_place_of_those_found_now(write):
    text = write("t.txt", "\n".join(" ".join(words) for words in among_fillers(["heart murmur", "talk with"])))
    stored = lexicon_of_terms([Term("talk_with", 30, "text", ["talk", "with"])], ["lexicon"])
    corpus = open_corpus(text, CorpusSettings(phrases=True), [stored])
    assert corpus.terms == [Term("talk_with", 30, "text", ["talk", "with"])]
