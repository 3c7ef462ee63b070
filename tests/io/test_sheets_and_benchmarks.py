"""What reaches a spreadsheet or a terminal, and benchmarks with stray quotation marks."""

import csv

import openpyxl
import pytest

from lexigraft import LexigraftError
from lexigraft.console import printable
from lexigraft.io.sentence_pairs import read_sentence_pairs
from lexigraft.io.spreadsheets import write_sheet
from lexigraft.io.word_pairs import read_word_pairs


def cells_of(path):
    if path.suffix == ".xlsx":
        return [list(row) for row in openpyxl.load_workbook(path).active.values]
    with open(path, encoding="utf-8-sig", newline="") as file:
        return list(csv.reader(file))


def test_headings_are_no_formulas(tmp_path):
    write_sheet(tmp_path / "s.csv", [{"=1+1: count": -1, "@anna": "\u202e=2"}])
    assert cells_of(tmp_path / "s.csv") == [["'=1+1: count", "'@anna"], ["-1", "'=2"]]


@pytest.mark.parametrize("name", ["s.csv", "s.xlsx"])
def test_a_sheet_holds_no_control_characters(tmp_path, name):
    write_sheet(tmp_path / name, [{"a\x07": "\x1b[2Jb", "c": "\u202ed\r\ne\uffff\udc80"}])
    assert cells_of(tmp_path / name) == [["a\\x07", "c"], ["\\x1b[2Jb", "d\ne\\uffff\\udc80"]]


@pytest.mark.parametrize("mark", "\u202a\u202b\u202c\u202d\u202e\u2066\u2067\u2068\u2069\u2028")
def test_overrides_of_direction_are_spelt_out_for_a_terminal(mark):
    assert printable(f"a{mark}b") == f"a\\u{ord(mark):x}b"


def test_marks_that_scripts_need_are_printed():
    text = "می\u200cخواهم שלום\u200f 👩\u200d🔬"
    assert printable(text) == text


@pytest.mark.parametrize("place", [0, 2])
def test_a_quotation_across_two_sentences_leaves_them_apart(write, place):
    rows = [["A dog runs.", "It is fast.", f"{number}.5"] for number in range(4)]
    rows[place][:2] = '"We will win.', 'We shall see."'
    pairs = read_sentence_pairs(write("sts.tsv", "\n".join(map("\t".join, rows))))
    assert pairs.sentences == [row[side] for side in (0, 1) for row in rows]


def test_a_quoted_tab_stays_in_its_cell(write):
    text = '"A dog\truns."\tIt is fast.\t1.5\n' + "A cat sleeps.\tIt is calm.\t2.5\n" * 3
    assert read_sentence_pairs(write("sts.tsv", text)).sentences[0] == "A dog runs."


def test_years_and_serial_numbers_in_any_order_are_no_scores(write):
    labels = [("2014", "0211", 4.8), ("2012test", "0019", 0.0), ("2015", "0575", 2.5), ("2015", "0002", 3.0)]
    text = "".join(f"news\t{year}\t{serial}\t{score}\tA dog runs.\tIt is fast.\n" for year, serial, score in labels)
    assert read_sentence_pairs(write("sts.tsv", text)).scores.tolist() == [4.8, 0.0, 2.5, 3.0]


def test_headings_say_which_word_is_first(write):
    assert read_word_pairs(write("p.csv", "Word 2,Word 1,Score\ncat,tiger,7\n")).pairs == [("tiger", "cat")]


def test_an_old_workbook_is_refused_by_its_name(write):
    with pytest.raises(LexigraftError, match=r"such as \.xls"):
        read_word_pairs(write("pairs.xls", b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1" + bytes(600)))
