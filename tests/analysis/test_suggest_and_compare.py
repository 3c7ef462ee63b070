import csv
import json

import numpy as np
import pytest
from scipy.stats import ortho_group
from synthetic import random_vectors

import lexigraft
from lexigraft import LexigraftError, Vectors
from lexigraft.cli.main import main

NAMED = ["tumour", "neoplasm", "growth", "tumor", "tumours", "=cmd(),1"]


@pytest.fixture
def medical():
    vectors = random_vectors(NAMED + [f"w{n}" for n in range(100)], 40)
    vectors.matrix[: len(NAMED)] += 3 * vectors.matrix[-1]
    return vectors.select(np.arange(len(vectors) - 1))


def test_from_a_glossary_to_a_reviewed_synonyms_file(medical, write, tmp_path):
    path, sheet = lexigraft.export(medical, tmp_path / "v.bin"), tmp_path / "new.csv"
    glossary, text = write("g.txt", "Tumour neoplasm\n"), write("t.txt", "The growth was benign. A tumour is not.\n")
    assert main(["suggest", str(path), f"--lexicon={glossary}", f"--corpus={text}", f"--out={sheet}", "--topn=3"]) == 0
    rows = list(csv.DictReader(sheet.read_text("utf-8-sig").splitlines()))
    own = {row["candidate"]: row for row in rows if row["term"] == "Tumour"}
    kinds = {"growth": "synonym", "'=cmd(),1": "synonym", "tumor": "spelling", "tumours": "inflection"}
    assert {word: row["kind"] for word, row in own.items()} == kinds
    assert [own["growth"][name] for name in ("term_sentence", "candidate_sentence", "candidate_count")] == [
        "A tumour is not.",
        "The growth was benign.",
        "1",
    ]
    own["growth"]["accept"], own["'=cmd(),1"]["accept"], own["tumor"]["accept"] = "yes", "Y", "no"
    with open(sheet, "w", newline="") as file:
        csv.writer(file, delimiter=";").writerows([rows[0], *(row.values() for row in rows)])
    assert main(["lexicon", str(sheet), "--solr", str(tmp_path / "solr.txt")]) == 0
    assert sorted((tmp_path / "solr.txt").read_text().splitlines()[1:]) == ["Tumour, \\=cmd()\\,1", "Tumour, growth"]
    assert lexigraft.load_lexicon(tmp_path / "solr.txt", format="solr").synonyms("tumour") == ["=cmd(),1", "growth"]


def test_a_hub_gives_way_to_a_mutual_neighbour(write):
    """`hub` is nearest to the term, but nearer still to a crowd of other words."""
    axes = np.eye(30)
    crowd = axes[1] + 0.1 * axes[10:25]
    matrix = np.vstack([axes[0] + 0.8 * axes[1], axes[1], 0.75 * axes[0] + 0.7 * axes[2], axes[3], crowd])
    vectors = Vectors(["term", "hub", "mate", "known", *(f"w{n}" for n in range(15))], matrix)
    assert vectors.most_similar("term", 1)[0][0] == "hub"
    assert lexigraft.suggest(vectors, lexicon=write("g.txt", "term absent\n"))[0]["candidate"] == "mate"


def test_held_out_links_are_counted(write, caplog):
    generator = np.random.default_rng(0)
    matrix = np.repeat(generator.normal(size=(100, 30)), 2, axis=0) + generator.normal(0, 0.1, (200, 30))
    glossary = write("g.txt", "".join(f"w{n} w{n + 1}\n" for n in range(0, 200, 2)))
    with caplog.at_level("INFO", "lexigraft"):
        lexigraft.suggest(Vectors([f"w{n}" for n in range(200)], matrix), lexicon=glossary)
    assert "the known synonyms of 40 terms were hidden, and 100% of those terms got one back" in caplog.text


def test_vectors_without_the_lexicons_terms_are_refused(medical, write):
    with pytest.raises(LexigraftError, match="0 of the lexicon's 2 terms"):
        lexigraft.suggest(medical, lexicon=write("g.txt", "koira hauva\n"))


@pytest.fixture
def periods():
    """Two common words change places. Rare words differ more than those, by noise alone."""
    generator = np.random.default_rng(0)
    words, matrix = ["<b>w0</b>", *(f"w{n}" for n in range(1, 1500))], generator.normal(size=(1500, 20))
    later = matrix + generator.normal(size=matrix.shape) * np.repeat([0.1, 0.5, 3], 500)[:, None]
    later[[0, 9]] = later[[9, 0]]
    return Vectors(words, matrix), Vectors(words, later @ ortho_group.rvs(20, random_state=0))


def test_changed_words_come_before_noisy_rare_ones(periods, tmp_path, capsys):
    paths = [str(lexigraft.export(each, tmp_path / f"{name}.bin")) for name, each in zip("ab", periods)]
    assert main(["compare", *paths, "--json", f"--report={tmp_path}/r.html", f"--aligned={tmp_path}/c.bin"]) == 0
    found = json.loads(capsys.readouterr().out)
    assert {each["word"] for each in found[:2]} == {"<b>w0</b>", "w9"}
    assert found[1]["shift"] > 2 * found[2]["shift"]
    assert "&lt;b&gt;w0" in (tmp_path / "r.html").read_text()
    assert "<b>" not in (tmp_path / "r.html").read_text()
    assert periods[0].most_similar(lexigraft.load_vectors(tmp_path / "c.bin")["w5"], 1)[0][0] == "w5"


def test_a_set_does_not_differ_from_itself_in_other_dimensions(periods):
    wider = Vectors(periods[0].words, np.pad(periods[0].matrix, ((0, 0), (3, 0))))
    assert {(each["overlap"], each["distance"]) for each in lexigraft.compare(periods[0], wider, topn=0)} == {(1, 0)}


def test_too_few_shared_words_are_refused_with_the_count(periods):
    with pytest.raises(LexigraftError, match="share only 2 words"):
        lexigraft.compare(periods[0], random_vectors("w1 W2 other"))


def test_a_sheet_named_xlsx_is_a_workbook_that_loads_once_it_is_reviewed(tmp_path):
    import openpyxl

    vectors, known = (
        lexigraft.Vectors(["a", "b", "=1+1", "d"], [[1, 0], [0, 1], [1, 0.1], [-1, 0]]),
        lexigraft.Lexicon(),
    )
    known.add("a", "b")
    lexigraft.suggest(vectors, file := tmp_path / "new.xlsx", lexicon=known)
    book = openpyxl.load_workbook(file)
    first = book.active[2]
    assert (first[1].value, first[1].data_type) == ("=1+1", "s")
    book.active.cell(2, [cell.value for cell in book.active[1]].index("accept") + 1, "yes")
    book.save(file)
    assert lexigraft.load_lexicon(file).synonyms("a") == ["=1+1"]


def test_the_sheet_keeps_an_underscore_that_the_text_writes(write):
    vectors = lexigraft.Vectors(["limit", "max_conn", "top_speed"], np.array([[1, 0], [1, 0.1], [1, 0.2]], np.float32))
    text = write("t.txt", "Set max_conn to the limit. Its top speed is the limit.\n")
    rows = lexigraft.suggest(vectors, lexicon=write("g.txt", "limit\tbound\n"), corpus=text)
    assert {row["candidate"] for row in rows if row["term"] == "limit"} == {"max_conn", "top speed"}
