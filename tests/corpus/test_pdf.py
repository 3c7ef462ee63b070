"""A PDF gives whole words in their places, and loses nothing in silence."""

import multiprocessing
import random
import subprocess
import sys
import textwrap
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import psutil
import pytest
from crashing_readers import crash_at_once, crash_on_the_second_page
from made_documents import document_in, pdf, shown

from lexigraft import LexigraftError
from lexigraft.corpus.passages import Place
from lexigraft.corpus.quotes import _place_at
from lexigraft.corpus.readers import pdf as pdf_reader
from lexigraft.corpus.readers.pdf_worker import WorkerFailed, run_in_worker

SENTENCES = ["The baker opens at dawn.", "Her bread is soon gone.", "Then she sweeps the floor.", "Nobody comes later."]


@pytest.fixture
def passages(write):
    return lambda *pages, **options: document_in(write("a.pdf", pdf(pages, **options))).passages


def raised(text):
    return f"/F 7 Tf 4 Ts {shown(text)} 0 Ts /F 10 Tf "


@pytest.mark.parametrize(
    ("commands", "expected"),
    [
        (r"[(un caf) -111 (\264) 444 (e chez M) -111 (\250) 444 (uller)] TJ", "un café chez Müller"),
        (r"[(garc) 416 (\270) -83 (on)] TJ", "garçon"),
        (shown("run `ls` or x^y in ~/bin"), "run `ls` or x^y in ~/bin"),
        ("[(tight) -160 (words) -160 (here)] TJ", "tight words here"),
        ("1.5 Tc (Spaced heading) Tj", "Spaced heading"),
        (shown("the theory") + raised("12") + shown(" holds"), "the theory 12 holds"),
        (raised("3") + shown("See below"), "3 See below"),
        (shown("about 10") + raised("6"), "about 10 6"),
        (shown("the 1") + raised("st") + shown(" km") + raised("2"), "the 1st km2"),
        (shown("pure H") + "/F 7 Tf -2 Ts (2) Tj 0 Ts /F 10 Tf (O) Tj", "pure H2O"),
        ("(Bold words) Tj 0.3 0 Td (Bold ) Tj (words) Tj", "Bold words"),
        ("(On the page) Tj 900 0 Td (beside it) Tj", "On the page"),
        (r"/B 10 Tf (we \014nd the \015oor of the o\016ce) Tj", "we find the floor of the office"),
    ],
)
def test_words_are_neither_split_nor_glued(passages, commands, expected):
    assert passages(commands) == [expected]


@pytest.mark.parametrize(
    ("lines", "expected"),
    [
        (["我们去了学校的图书", "馆里看书。"], "我们去了学校的图书馆里看书。"),
        (["今日は新しいコンピュ", "ーターを買った。"], "今日は新しいコンピューターを買った。"),
        (["오늘은 날씨가 아주", "좋습니다"], "오늘은 날씨가 아주 좋습니다"),
        (["中\u2f42和\u2ed4口"], "中文和门口"),
        (["New York לא 2019 תנשב ךלה"], "הלך בשנת 2019 אל New York"),
        (["the words םלוע םולש mean hello"], "the words שלום עולם mean hello"),
        ([["م", "لا", "س", "ل", "ا"]], "السلام"),
    ],
)
def test_other_scripts_are_read_as_they_are_written(passages, lines, expected):
    letters = sorted({letter for line in lines for letter in line} - {" "})
    codes = {" ": 32} | {letter: 33 + at for at, letter in enumerate(letters)}
    commands = "".join(f"<{bytes(map(codes.get, line)).hex()}> Tj T* " for line in lines)
    assert passages(f"/U 10 Tf {commands}", letters=letters) == [expected]


def test_japanese_is_read_without_its_font(passages):
    assert passages(f"/J 10 Tf <{'図書館'.encode('utf-16-be').hex()}> Tj") == ["図書館"]


def test_each_passage_has_its_page_and_section(passages):
    pages = [SENTENCES[0], "1 Bread", SENTENCES[1]], [SENTENCES[2]], ["2 Evening", SENTENCES[3]]
    found = passages(*pages, outline=[("Bread", 0), ("Evening", 2)])
    places = {str(each): each.place[:2] for each in found}
    assert [places[each] for each in SENTENCES] == [(1, None), (1, "Bread"), (2, "Bread"), (3, "Evening")]


def test_a_sentence_crosses_pages_and_footnotes_whole(passages):
    body = ["Bakers of the town have gathered for us", "over many years a great deal of informa-"]
    first = f"0 -600 Td {shown(body[0])} T* {shown(body[1])} T* /F 8 Tf {shown('Ask the guild.')}"
    found = passages(first, ["tion about their ovens. Most burn wood."])
    assert [(each[-30:], each.place.page) for each in found] == [
        ("information about their ovens.", 1),
        ("Most burn wood.", 2),
        ("Ask the guild.", 1),
    ]


@pytest.mark.parametrize(("title", "columns"), [("On Bread", {"title": "On Bread"}), ("Microsoft Word - a.doc", {})])
def test_the_title_is_kept_unless_a_program_made_it_up(write, title, columns):
    assert document_in(write("a.pdf", pdf([SENTENCES], title=title))).columns == columns


def test_a_block_in_a_fixed_width_font_is_code(passages):
    code = f"/C 10 Tf {shown('for (i in list)')} T* {shown('print(i)')} T* /F 10 Tf "
    found = passages(f"{shown(SENTENCES[0])} T* {code} {shown(SENTENCES[1])}")
    assert [each for each in found if each.is_code] == ["for (i in list) print(i)"]


def test_code_in_a_bitmap_font_is_not_taken_for_gibberish(passages):
    code = "prices<-table(loaves$weight,oven[hour])"
    assert code in passages(f"{shown(SENTENCES[0])} T* /B 10 Tf {shown(code)}")[-1]


def test_a_typescript_is_not_code(passages):
    assert not any(each.is_code for each in passages("/C 10 Tf " + " T* ".join(map(shown, SENTENCES))))


def test_a_head_that_changes_with_the_chapter_is_dropped(passages):
    heads = ["Flour 11", "12 Water", "Salt 13", "14 Yeast"]
    assert passages(*zip(heads, SENTENCES)) == SENTENCES


def test_a_foot_that_is_drawn_first_is_dropped(passages):
    pages = [f"0 -740 Td (The Guild of Bakers) Tj 0 740 Td {shown(each)}" for each in SENTENCES]
    assert passages(*pages) == SENTENCES


@pytest.mark.parametrize(
    "pages",
    [
        [["Table 7 has the prices", "of rye."], ["Table 12 has the prices", "of oats."]],
        [["The loaves came to", "1450"]],
        [["10/15/2015 Rye"], ["10/16/2015 Oats"], ["10/17/2015 Spelt"]],
        [SENTENCES, SENTENCES],
    ],
)
def test_real_lines_at_the_edges_stay(passages, pages):
    lower = [f"0 -200 Td {' T* '.join(map(shown, lines))}" for lines in pages]
    assert " ".join(passages(*lower)) == " ".join(line for lines in pages for line in lines)


def test_footnotes_that_keep_step_with_the_pages_stay(passages):
    notes = ["1 Ask the guild.", "2 Rye costs less now.", "3 Ovens burn dry wood.", "4 Salt comes by sea."]
    pages = [f"{shown(text)} 0 -700 Td {shown(note)}" for text, note in zip(SENTENCES, notes)]
    assert [note for note in notes if note not in " ".join(passages(*pages))] == []


def test_a_last_line_that_recurs_where_other_pages_have_text_stays(passages):
    texts, last = [*SENTENCES, "The end."], ["return x", "of rye", "return x", "of oats", "of spelt"]
    pages = [f"{shown(text)} 0 -700 Td {shown(line)}" for text, line in zip(texts, last)]
    assert " ".join(passages(*pages)).count("return x") == 2


def test_a_title_on_two_slides_is_kept_once(passages):
    titles = ["Flour", "Flour", "Water", "Salt", "Yeast"]
    assert " ".join(passages(*zip(titles, [*SENTENCES, "The end."]))).count("Flour") == 1


@pytest.mark.parametrize("seed", range(5))
def test_wrapped_words_come_back_whatever_the_layout(passages, seed):
    choose = random.Random(seed)
    words = ["".join(choose.choices("abcdefghijklmnopqrstuvwxyz", k=choose.randint(3, 9))) for _ in range(300)]
    lines, size = textwrap.wrap(" ".join(words), choose.randint(30, 70)), choose.randint(5, 12)
    pages = [["A Book of Words", *lines[at : at + size], f"- {at // size + 1} -"] for at in range(0, len(lines), size)]
    assert " ".join(passages(*pages)).split() == words


def test_a_turned_page_is_read_upright(passages):
    assert passages("0 1 -1 0 100 50 Tm [(tight) -160 (words)] TJ", extra_page_keys="/Rotate 90") == ["tight words"]


@pytest.mark.parametrize("turn", [0, 90, 180, 270])
@pytest.mark.parametrize("matrix", ["1 0 0 1", "0 1 -1 0", "-1 0 0 -1", "0 -1 1 0"])
def test_lines_keep_their_order_whichever_way_they_run(passages, matrix, turn):
    halves = [f"{shown(each[:9])} {shown(each[9:])}" for each in SENTENCES]
    found = passages(f"{matrix} 300 400 Tm {' T* '.join(halves)}", extra_page_keys=f"/Rotate {turn}")
    assert " ".join(found) == " ".join(SENTENCES)


COLUMNS = ["今日は新しい本を図書", "館で借りてから家に帰", "って夜まで読みました"]


def in_columns(columns):
    return " ".join(
        f"/V 10 Tf 1 0 0 1 {400 - 15 * at} 700 Tm <{each.encode('utf-16-be').hex()}> Tj"
        for at, each in enumerate(columns)
    )


def test_japanese_columns_are_read_from_the_right(passages):
    assert passages(in_columns(COLUMNS)) == ["".join(COLUMNS)]


def test_a_head_across_the_top_of_columns_is_dropped(passages):
    pages = [f"(Book {at}) Tj {in_columns([each * 2])}" for at, each in enumerate(COLUMNS, 1)]
    assert "Book" not in "".join(passages(*pages))


def test_a_vowel_sign_that_is_drawn_late_goes_to_its_letter(passages):
    assert passages("/U 10 Tf [<2122> 1200 <23>] TJ", letters="वबे") == ["वेब"]


def test_a_subscript_stays_in_its_word(passages):
    assert passages("(at y) Tj /F 6 Tf 16.2 -3 Td (2) Tj") == ["at y2"]


def test_sideways_labels_are_not_glued(passages):
    labels = "0 1 -1 0 100 500 Tm (be) Tj 0 -12 Td (good) Tj"
    assert "be good" in " ".join(passages(f"{shown(SENTENCES[0])} {labels}"))


def test_a_table_of_numbers_is_text(passages):
    assert passages(["12 1.50 (3.2%)"]) == ["12 1.50 (3.2%)"]


def test_pages_with_no_text_layer_are_named(passages, warned):
    passages(SENTENCES, [], [], [])
    assert "a.pdf: pages 2-4 of 4: no text layer" in warned[0]


def test_a_blank_page_is_no_news(passages, warned):
    passages([], *([each] for each in SENTENCES))
    assert not warned


def test_a_page_that_crashes_the_reader_costs_only_itself(passages, warned, monkeypatch):
    monkeypatch.setattr(pdf_reader, "pages_of", crash_on_the_second_page)
    assert passages(*([each] for each in SENTENCES)) == [SENTENCES[0], *SENTENCES[2:]]
    assert "page 2 of 4: damaged" in warned[0]


def test_a_page_that_is_missing_costs_only_itself(write, warned):
    data = pdf([[each] for each in SENTENCES]).replace(b"R 10 0 R", b"R 99 0 R")
    assert document_in(write("a.pdf", data)).passages == [SENTENCES[0], *SENTENCES[2:]]
    assert "page 2 of 4: damaged" in warned[0]


def test_a_crash_on_opening_is_a_message(passages, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(pdf_reader, "pages_of", crash_at_once)
        with pytest.raises(LexigraftError, match="a.pdf is a damaged PDF"):
            passages(SENTENCES[:1])
    assert passages(SENTENCES[:1]) == SENTENCES[:1]


def test_a_worker_that_hangs_is_stopped():
    with pytest.raises(WorkerFailed):
        list(run_in_worker(time.sleep, 600, seconds=0.2))


def text_in(path):
    return " ".join(document_in(path).passages)


def test_threads_each_get_their_own_text(write):
    paths = [write(f"{at}.pdf", pdf([[each]])) for at, each in enumerate(SENTENCES)]
    with ThreadPoolExecutor(3) as pool:
        assert list(pool.map(text_in, paths * 3)) == SENTENCES * 3


@pytest.mark.skipif(sys.platform != "linux", reason="It forks.")
def test_a_daemonic_process_reads_a_pdf_after_its_parent_has(write):
    path = write("a.pdf", pdf([SENTENCES[:1]]))
    expected = text_in(path)
    with multiprocessing.get_context("fork").Pool(1) as pool:
        assert pool.apply(text_in, [path]) == expected
    assert text_in(path) == expected


def test_a_busy_worker_exits_when_its_parent_is_killed():
    script = """
import time
from lexigraft.corpus.readers.pdf_worker import run_in_worker
list(run_in_worker(range, 1, seconds=60))
print(flush=True)
list(run_in_worker(time.sleep, 600, seconds=600))
"""
    with subprocess.Popen([sys.executable, "-c", script], stdout=subprocess.PIPE) as parent:
        parent.stdout.readline()
        (worker,) = psutil.Process(parent.pid).children()
        parent.kill()
    deadline = time.monotonic() + 30
    with suppress(psutil.NoSuchProcess):
        while worker.status() != psutil.STATUS_ZOMBIE:
            assert time.monotonic() < deadline
            time.sleep(0.05)


def test_a_word_is_cited_on_its_own_page_where_a_sentence_crosses_pages():
    text, place = "The rule holds for every table.", Place(page=19, anchor="page=19&turns=12:20")
    assert [_place_at(text.index(word), text, place) for word in ("holds", "for")] == [Place(page=19), Place(page=20)]
