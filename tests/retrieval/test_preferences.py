"""Which of several matches comes first, and what finds a document beside its words."""

import numpy as np
import pytest
from made_documents import pdf, shown

import lexigraft
from lexigraft.cli.main import main
from lexigraft.corpus.passages import Place
from lexigraft.retrieval.index import Index, build
from lexigraft.retrieval.passages import cut_document
from lexigraft.retrieval.segments import Segments
from lexigraft.text.tokenizer import Tokenizer
from lexigraft.text.vocabulary import Vocabulary

GARDEN = "The garden has many flowers along its long stone wall. Bees visit them through the warm months. "
OTHERS = [f"zbak zbal {number}" for number in range(20)]


def vectors_of(words="zbak", language="en"):
    """Return vectors in which each word has a direction of its own."""
    vectors = lexigraft.Vectors(words.split(), np.eye(len(words.split()), 8, dtype=np.float32), summed=True)
    vectors.vocabulary = Vocabulary(vectors.words, None, Tokenizer(language))
    return vectors


def hits_of(query, corpus, words="zbak", language="en", **options):
    return lexigraft.search(vectors_of(words, language), query, corpus=corpus, **options)[0]


def first(query, texts, words="zbak", language="en"):
    return hits_of(query, texts + OTHERS, words, language)[0]["passage"]


def in_pages(query, pages):
    """Search one book, which has one text on each page."""
    book = cut_document("book", {}, [(text, Place(page)) for page, text in enumerate(pages, 1)])
    model, segment = build([book], vectors_of(), [], None)
    return Index(model, Segments([segment], [[]])).search([query], 1, "hybrid", [], 5, None)[0]


@pytest.mark.parametrize(
    ("query", "right", "wrong", "words", "language"),
    [
        ("how do I quit", "Press q to quit the shell.", "It is quite hot, quite dry.", "quit shell", "en"),
        ("Größe", "Die Größe der Datei zählt.", "Eine große, große Sache.", "größe datei", "de"),
        ("lazy evaluation", f"Lazy evaluation. {GARDEN}", "Lazy, lazy, and evaluation.", "lazy evaluation bee", "en"),
        ("[[", "Write x[[1]] or y[[2]] or z[[3]].", "Write x[[1]] or y(2) or z(3).", "zbak", "en"),
        ("<<-", "Write a <<- 1 or b <<- 2.", "Write a <<- 1 or b is 2.", "zbak", "en"),
    ],
)
def test_the_closer_match_comes_first(query, right, wrong, words, language):
    assert first(query, [wrong, right], words, language) == right


def test_a_plural_is_not_preferred_to_its_singular():
    texts = [f"Some roads. {GARDEN}", "A road, a long road."]
    assert first("roads", texts) == texts[1]


def test_a_symbol_in_a_heading_counts():
    rows = [{"title": title, "text": "Write a %*% b."} for title in ("Other things", "The %*% operator")]
    assert hits_of("%*%", rows)[0]["title"] == "The %*% operator"


@pytest.mark.parametrize("query", ["segmentation fault", "segmentation fault yesterday"])
def test_a_synonym_comes_before_the_parts_of_a_term(query, write):
    texts = ["Segments, segments and more segments.", "A fault.", f"It ends in a segfault. {GARDEN}", *OTHERS]
    documents = [cut_document(str(number), {}, [(text, Place())]) for number, text in enumerate(texts)]
    glossary = lexigraft.load_lexicon(write("g.csv", "term,synonym\nsegfault,segmentation fault\n"))
    model, segment = build(documents, vectors_of("segment fault segfault"), [glossary], None)
    assert Index(model, Segments([segment], [[]])).search([query], 1, "hybrid", [], 1, None)[0][0]["id"] == "2"


def test_the_index_of_a_book_comes_after_its_text():
    listing = " ".join(f"read.csv{each} . . . . . . {page}" for page, each in enumerate(["", "2"] * 5, 7))
    hits = in_pages("read.csv", [listing, f"Call read.csv on it. {GARDEN * 2}"])
    assert hits[0]["page"] == 2


def test_a_phrase_is_found_across_a_cut():
    (hit,) = in_pages('"long rest. Then sow"', [f"{GARDEN * 2}Take a long rest.", f"Then sow beans. {GARDEN * 2}"])
    assert (hit["page"], hit["passage"][slice(*hit["matches"][-1])]) == (1, "long rest.")


@pytest.mark.parametrize(("query", "page"), [('"a great deal"', 1), ('"about their ovens"', 2), ('"ovens. Most"', 2)])
def test_a_hit_in_a_sentence_that_crosses_pages_has_its_own_page(write, query, page):
    lines = ["Bakers of the town have gathered for us", "over many years a great deal of informa-"]
    start = f"0 -600 Td {shown(lines[0])} T* {shown(lines[1])} T* /F 8 Tf {shown('Ask the guild.')}"
    (hit,) = hits_of(query, write("a.pdf", pdf([start, ["tion about their ovens. Most burn wood."]])))
    assert (hit["page"], hit["link"].partition("#")[2]) == (page, f"page={page}")


@pytest.mark.parametrize(
    ("query", "expected"),
    [("Hatcher", "a.eml"), ('"Wendell Hatcher"', "a.eml"), ("kenya budget", "Budget 2024 Kenya.txt")],
)
def test_senders_and_the_names_of_files_are_searched(write, query, expected):
    write("docs/a.eml", "From: Wendell Hatcher <w@example.org>\nSubject: Hello\n\nThe server is down again.\n")
    write("docs/Budget 2024 Kenya.txt", "Roads get most of the money.")
    folder = write("docs/hens.txt", "Eggs hatch on a budget, as in Kenya.").parent
    hits = hits_of(query, folder, "budget kenya money")
    assert (hits[0]["id"], hits.notes) == (expected, [])


def test_only_the_first_passage_holds_the_columns_and_only_the_short_ones():
    document = cut_document("a/b.txt", {"from": "Ada", "copy": GARDEN * 9}, [(GARDEN * 50, Place())])
    assert [each.label for each in document.passages if each.label] == ["b ; Ada"]


@pytest.mark.parametrize(
    ("query", "found", "note"),
    [
        ("plot -lattice", [0, 2], "leave out the passages with 'lattice'"),
        ("vignet*", [3, 4], "any word that begins with 'vignet'"),
        ("plot NOT lattice", [0, 1, 2], "NOT was read as a word"),
        ("plot -grid", [0, 1, 2], ""),
        ("char*", [5], ""),
    ],
)
def test_operators_are_followed_unless_the_documents_have_them_as_symbols(query, found, note):
    texts = [
        "A plot.",
        "A lattice plot.",
        "Run plot -grid.",
        "A vignette.",
        "See vignetteinfo.",
        "A char* p.",
        "Chart.",
    ]
    hits = hits_of(query, texts)
    assert sorted(texts.index(hit["passage"]) for hit in hits) == found
    assert [note in each for each in hits.notes] == [True] * bool(note)


def test_a_rare_word_of_the_language_is_not_corrected():
    assert hits_of("stapler", ["A smaller box.", *OTHERS]) == []


def test_a_correction_lowers_the_score():
    slip, right = (hits_of(query, ["Run vacuum weekly.", *OTHERS])[0]["score"] for query in ("vaccum", "vacuum"))
    assert 0.5 < slip < 0.8 * right


def test_a_query_that_lies_mostly_in_words_of_another_subject_is_weak():
    texts = [f"Install the package {number}. " * 300 for number in range(20)]
    assert [hits_of(query, texts).weak for query in ("install package flooring", "install package")] == [True, False]


@pytest.mark.parametrize("text", ["Es ist kompakt.", "Die Kompaktversion."])
def test_a_word_is_not_found_inside_one_that_is_no_compound_of_it(text):
    assert hits_of("Pakte", [text, *OTHERS], language="de") == []


def test_a_file_that_gave_no_text_is_named_whenever_a_word_is_lacking(write):
    folder = write("docs/a.txt", GARDEN * 3).parent
    hits_of("garden", folder)
    write("docs/broken.pdf", b"%PDF-1.4 nothing")
    notes = [hits_of(query, folder).notes for query in ("garden", "giraffe")]
    assert notes == [[], ["No document has 'giraffe'.", "No text could be read from 1 file: broken.pdf."]]


def test_the_command_says_when_the_encoder_took_the_query(capsys):
    assert main(["search", "found", "--encoder", "what is a matrix"]) != 0
    assert "--encoder took 'what is a matrix'" in capsys.readouterr().err


@pytest.mark.parametrize("corpus", [GARDEN * 20, [GARDEN * 20]])
def test_a_long_text_is_searched_and_not_taken_for_a_path(corpus):
    assert len(hits_of("bees", corpus)) == 1
