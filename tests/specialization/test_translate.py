import json

import numpy as np
import pytest
from scipy.stats import ortho_group
from synthetic import QUICK, TOPICS

import lexigraft
from lexigraft import LexigraftError, Vectors
from lexigraft.cli.main import main

SIZE = 400
OWN, OTHER = (
    [f"{start}{number:03}".translate(str.maketrans("0123456789", "aeioubdfgk")) for number in range(SIZE)]
    for start in ("zu", "en")
)


@pytest.fixture
def languages(tmp_path):
    """The language's vectors are the pivot's, turned and blurred."""
    generator = np.random.default_rng(0)
    truth = generator.normal(size=(SIZE, 16))
    blurred = (truth + 0.6 * generator.normal(size=truth.shape)) @ ortho_group.rvs(16, random_state=0)
    return Vectors(OWN, blurred), str(lexigraft.export(Vectors(OTHER, truth), tmp_path / "pivot.bin"))


def translated(languages, path, **options):
    return lexigraft.specialize(languages[0], method="translate", dictionary=str(path), pivot=languages[1], **options)


def likeness(vectors, pivot):
    """The correlation of their cosines."""
    own, truth = vectors.unit_rows(slice(SIZE)), lexigraft.load_vectors(pivot).unit_rows(slice(None))
    above = np.triu_indices(SIZE, 1)
    return np.corrcoef((own @ own.T)[above], (truth @ truth.T)[above])[0, 1]


def lines(pairs):
    return "".join(f"{first}\t{second}\n" for first, second in pairs)


def test_the_vectors_come_nearer_to_the_pivots_whichever_way_the_dictionary_runs(languages, write):
    forward = translated(languages, write("a.tsv", lines(zip(OWN[:350], OTHER))))
    backward = translated(languages, write("b.tsv", lines(zip(OTHER[:350], OWN))))
    assert likeness(forward, languages[1]) > likeness(*languages) + 0.15
    assert forward.matrix == pytest.approx(backward.matrix, abs=1e-5)


def test_a_small_dictionary_does_no_harm(languages, write):
    assert (
        likeness(translated(languages, write("a.tsv", lines(zip(OWN[:20], OTHER)))), languages[1])
        > likeness(*languages) - 0.01
    )


def test_the_text_chooses_among_translations(languages, write):
    path = write("a.tsv", lines((OWN[n], f"{OTHER[n - 1]}, {OTHER[n]}" if n < 40 else OTHER[n]) for n in range(SIZE)))
    found = lexigraft.neighbors(languages[0], OWN[:40], across="to-pivot", dictionary=str(path), pivot=languages[1])
    assert np.mean([found[word][0][0] == right for word, right in zip(OWN[:40], OTHER)]) > 0.85


def test_a_word_with_no_entry_is_found_from_the_other_language(languages, write):
    options = {"dictionary": str(write("a.tsv", lines(zip(OWN[:350], OTHER)))), "pivot": languages[1]}
    found = lexigraft.neighbors(languages[0], OTHER[350:], across="from-pivot", **options)
    assert np.mean([right in dict(found[word]) for word, right in zip(OTHER[350:], OWN[350:])]) > 0.9


def test_a_headword_that_the_text_lacks_gets_a_row(languages, write):
    vectors = translated(languages, write("a.tsv", lines([*zip(OWN, OTHER), ("qwxy", OTHER[7])])))
    assert vectors.words == [*OWN, "qwxy"]
    assert vectors.most_similar("qwxy", 1)[0][0] == OWN[7]


def test_a_dictionary_that_does_not_fit_is_refused(languages, write):
    with pytest.raises(LexigraftError, match="translates 0 of the 400 words"):
        translated(languages, write("a.tsv", lines((f"q{word}", word) for word in OTHER)))
    with pytest.raises(LexigraftError, match="not in the language of the pivot"):
        translated(languages, write("b.tsv", lines((word, f"q{word}") for word in OWN)))
    with pytest.raises(LexigraftError, match="another language than the text"):
        translated(
            languages, write("c.csv", "French,English\n" + lines(zip(OWN, OTHER)).replace("\t", ",")), language="de"
        )


ENGLISH = [
    "dog cat horse cow pig sheep goat wolf fox bear lion tiger deer rabbit mouse rat monkey elephant camel donkey",
    "red blue green yellow purple pink brown grey black white violet crimson scarlet golden silver azure tan dark pale",
    "piano violin guitar flute drum trumpet harp cello organ oboe clarinet banjo tuba viola lute fiddle bassoon horn",
    "bread cheese butter soup cake rice meat milk sugar salt honey pie sausage pasta flour cream beef pork jam sauce",
]


def test_a_run_borrows_from_the_packaged_vectors_and_says_what_that_gave(text_file, write, tmp_path, capsys):
    pairs = [pair for topic, words in zip(TOPICS, ENGLISH) for pair in zip(topic, words.split())]
    dictionary, run = write("words.tsv", lines([*pairs, ("zbnew", "puppy"), ("zbal", "dog")])), tmp_path / "run"
    options = QUICK | {"corpus.language": "xx", "data.dictionary": dictionary}
    vectors = lexigraft.train(text_file, run, options=options)
    metrics = json.loads((run / "metrics.json").read_text())
    assert metrics["translations"]["entries"] >= 10
    assert "words.tsv" in metrics["verdicts"][0]
    assert lexigraft.load_vectors(run).vocabulary.counts[vectors.find("zbnew")] == 0
    assert lexigraft.load_vectors(run / "checkpoints" / "last.ckpt").words == vectors.words
    dictionary.unlink()
    assert main(["neighbors", str(run), "zcak", "--across", "to-pivot", "--topn", "1"]) == 0
    assert capsys.readouterr().out.split()[-1] == "red"


def test_inflected_forms_follow_their_lemma(write):
    words = [*OWN[:30], "hunden", "katzen"]
    english = [*" ".join(ENGLISH[1:]).split()[:30], "dog", "cat"]
    dictionary = write("a.tsv", lines(zip([*OWN[:30], "Hund", "Katze"], english)))
    vectors = Vectors(words, np.random.default_rng(0).normal(size=(32, 24)))
    result = lexigraft.specialize(vectors, method="translate", dictionary=str(dictionary), language="de")
    assert [word for word, _ in result.most_similar("hunden", 2)] in (["hund", "katze"], ["hund", "katzen"])


def test_a_word_with_no_entry_keeps_its_neighbours_when_those_move(write, tmp_path):
    """Each of the last hundred words has a twin with an entry. The pivot knows nothing of the text's own space."""
    generator = np.random.default_rng(0)
    listed = generator.normal(size=(300, 32))
    text = Vectors(OWN, np.vstack([listed, listed[:100] + generator.normal(size=(100, 32))]))
    pivot = str(lexigraft.export(Vectors(OTHER, generator.normal(size=(SIZE, 32))), tmp_path / "pivot.bin"))
    dictionary = write("a.tsv", lines(zip(OWN[:300], OTHER)))

    def twins_found(vectors):
        return np.mean([twin in dict(vectors.most_similar(word, 3)) for word, twin in zip(OWN[300:], OWN)])

    assert twins_found(translated((text, pivot), dictionary, follow=0)) < twins_found(text) - 0.3
    assert twins_found(translated((text, pivot), dictionary)) >= twins_found(text) - 0.02


def test_a_fields_word_takes_no_translation_that_its_text_does_not_bear_out(languages, write):
    counts = np.array([10**6, *[6] * (SIZE - 1)])
    text = Vectors(OWN, languages[0].matrix, counts=counts), languages[1]
    dictionary = write("a.tsv", lines(zip(OWN, [OTHER[1], *OTHER[1:]])))
    assert translated(text, dictionary, language="de", keyness=False).most_similar(OWN[0], 1)[0][0] == OWN[1]
    assert OWN[1] not in dict(translated(text, dictionary, language="de").most_similar(OWN[0], 10))
