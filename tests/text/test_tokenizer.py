import sys

import numpy as np
import pyarrow as pa
import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st
from synthetic import QUICK, random_vectors

import lexigraft
from lexigraft import Lexicon, LexigraftError
from lexigraft.text.chunks import cut_chunks
from lexigraft.text.sentences import OneSentence, split_sentences
from lexigraft.text.token_rules import sentence_ends
from lexigraft.text.tokenizer import Tokenizer


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("IL-6, IL-2 (CD4+) and B12.", "il-6 il-2 cd4+ and b12"),
        ("An X-ray of COVID‑19", "an x-ray of covid-19"),
        ("C# and C++ #tag # 1", "c# and c++ #tag 1"),
        ("3.14 of 1,000 at 12:30; and/or", "3.14 of 1,000 at 12:30 and or"),
        ("Crohn’s isn't O'Brien's", "crohn 's is n't o'brien 's"),
        ("the U.S. uses node.js.Then stops", "the u.s. uses node.js then stops"),
        ("wo\u00adrd wo\u200brd wo\u200erd wo\ufeffrd", "word word word word"),
        ("می\u200cخواهم", "می\u200cخواهم"),
        ("🇩🇪🇫🇷👍🏽❤️👩\u200d🔬1️⃣a \ufe0f", "🇩🇪 🇫🇷 👍🏽 ❤️ 👩\u200d🔬 1️⃣ a"),
        ("हिन्दी भाषा। தமிழ் மொழி", "हिन्दी भाषा தமிழ் மொழி"),
        ("see https://example.org/a?b=1. or me@example.org", "see https://example.org/a?b=1 or me@example.org"),
        ("a" + "!" * 200_000 + "b", "a b"),
    ],
    ids=range(12),
)
def test_words(text, words):
    assert Tokenizer().words(text) == words.split()


def test_case_and_elision_follow_the_language():
    assert Tokenizer("tr").words("İnsan insan Işık ışık") == ["insan", "insan", "ışık", "ışık"]
    assert Tokenizer("fr").words("L’eau d'aujourd'hui") == ["l'", "eau", "d'", "aujourd'hui"]


def test_masking_leaves_no_stray_mark():
    assert Tokenizer(mask_digits=True).words("IL-6 # 12.5") == ["il-#", "##.#"]


def test_sentences():
    cut = split_sentences(['Dr. Li said "Stop!" He left... J. Doe stayed', "", OneSentence("One. Two.")], Tokenizer())
    texts = [" ".join(cut.types[n] for n in ids) for ids in np.split(cut.ids, np.cumsum(cut.lengths)[:-1])]
    assert texts == ['Dr . Li said " Stop ! "', "He left ...", "J . Doe stayed", "One . Two ."]


TEXT = st.text(
    st.sampled_from("abnstIİıßΣéD19 \u0301\u00ad\u200c-.,'’/#+&(!ह्ि👍🏽") | st.characters(categories=["L", "P"])
)


@settings(max_examples=400)
@given(TEXT, st.sampled_from(["en", "tr", "fr"]))
def test_tokenising_is_stable_when_repeated(text, language):
    tokenizer = Tokenizer(language)
    words = tokenizer.words(text)
    assert tokenizer.words(" ".join(words)) == words


@given(st.lists(TEXT, max_size=5))
def test_many_passages_are_cut_as_each_is_alone(passages):
    cut = split_sentences(passages, Tokenizer())
    assert [cut.types[n] for n in cut.ids] == [token for text in passages for token in Tokenizer().tokens(text)]
    assert cut.lengths.sum() == len(cut.ids)


PIECES = st.sampled_from([*"xXaA7élЖ-.,;:!?()[]\"'’#+$%“”«»", "Dr", "etc", "12", "1984", "3.5", "'s", "n't"])
CHUNKS = st.lists(PIECES, min_size=1, max_size=5).map("".join)


@settings(max_examples=300)
@given(st.lists(CHUNKS, max_size=20), st.sampled_from(["en", "de", "fr"]))
def test_words_in_a_frame_are_cut_as_the_rules_cut_them(chunks, language):
    tokenizer = Tokenizer(language, mask_digits=language == "de")
    expected = [tokenizer.cut(chunk) for chunk in chunks]
    cut = cut_chunks(pa.array(chunks, pa.large_string()), tokenizer)
    assert cut.tokens.to_pylist() == [token for tokens in expected for token in tokens]
    assert cut.ends.tolist() == [end for tokens in expected for end in sentence_ends(tokens, language)]
    assert cut.sizes.tolist() == list(map(len, expected))


@pytest.mark.parametrize("language", ["en", "ro", "tr"])
def test_every_european_letter_in_a_frame_is_cut_as_the_rules_cut_it(language):
    tokenizer = Tokenizer(language)
    chunks = [form.format(chr(point)) for point in range(0xA1, 0x530) for form in ("({}.", "a{}b,")]
    cut = cut_chunks(pa.array(chunks, pa.large_string()), tokenizer)
    assert cut.tokens.to_pylist() == [token for chunk in chunks for token in tokenizer.cut(chunk)]


@settings(max_examples=60)
@given(TEXT, st.sampled_from(["en", "tr"]), st.booleans())
def test_a_term_in_the_corpus_is_found_by_typing_it(tmp_path, term, language, mask_digits):
    words = Tokenizer(language, mask_digits=mask_digits).words(term)
    assume(0 < len(words) <= 5 and not set(term) & set(".!") and "_" not in term)
    lexicon = Lexicon()
    lexicon.add(term, ["other"])
    options = {"language": language, "mask_digits": mask_digits, "min_count": 1, "phrases": True}
    text = iter([f"qq {term} zz"])
    corpus = lexigraft.prepare(text, tmp_path / "corpus", overwrite=True, lexicon=lexicon, **options)
    assume(len(corpus) == 1)
    assert list(corpus) == [["qq", corpus.words[corpus.vocabulary.find(term)], "zz"]]


def test_given_tokens_stay_whole_and_merging_is_reported(warned):
    corpus = lexigraft.prepare([["17", "42", "SKU123", "a/b", "US", "us"]], min_count=1)
    assert list(corpus) == [["17", "42", "sku123", "a/b", "us", "us"]]
    assert "'US' and 'us'" in warned[0]
    assert "--lowercase false" in warned[0]


def test_chinese_is_cut_into_words():
    corpus = lexigraft.prepare(iter(["我们喜欢北京大学。他们学习语言。"]), language="zh", min_count=1)
    assert list(corpus) == [["我们", "喜欢", "北京大学"], ["他们", "学习", "语言"]]


def test_a_missing_segmenter_is_named(monkeypatch):
    monkeypatch.setitem(sys.modules, "pythainlp", None)
    with pytest.raises(LexigraftError, match="pip install pythainlp.*--tokenizer whitespace"):
        lexigraft.prepare(iter(["ภาษาไทย"]), language="th")


@pytest.mark.parametrize("source", ["run", "run/vectors.bin", "run/checkpoints/last.ckpt", "v.npz"])
def test_the_tokeniser_is_saved_with_the_vectors(tmp_path, source):
    options = QUICK | {"corpus.language": "tr", "corpus.mask_digits": True}
    lexigraft.export(lexigraft.train(["Işık IL-6 işık su"] * 20, tmp_path / "run", options=options), tmp_path / "v.npz")
    vectors = lexigraft.load_vectors(tmp_path / source)
    assert [vectors.words[vectors.find(word)] for word in ("IŞIK", "İşık", "IL-2")] == ["ışık", "işık", "ıl-#"]
    assert vectors.vocabulary.counts.tolist() == [20] * 4


def test_vectors_from_elsewhere_get_a_tokeniser_that_matches():
    masked, cased = random_vectors("## il-# new_york"), random_vectors(["Paris", "New York", "12", "##ing", "mask"])
    assert (masked.find("IL-6"), masked.find("New York"), masked.tokenizer.lowercase) == (1, 2, True)
    assert (cased.find("new york"), cased.find("34"), cased.find("[MASK]")) == (1, None, None)
    assert cased.vocabulary.read("In New York, Paris-based 12.") == ["In", "New_York", "Paris", "based", "12"]


def test_documents_in_scripts_with_vowel_signs_are_covered(write):
    first, second = "हिन्दी किताब पानी", "தமிழ் น้ำ می\u200cخواهم"
    rows = "".join(
        f"{' '.join([text] * n)},{label}\n" for text, label in [(first, "a"), (second, "b")] for n in range(1, 26)
    )
    row = lexigraft.evaluate(random_vectors(f"{first} {second}"), classification=write("d.csv", "text,label\n" + rows))[
        0
    ]
    assert (row.covered, row.total, row.value) == (10, 10, 1)
