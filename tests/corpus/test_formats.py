import gzip
import textwrap

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from synthetic import conllu

import lexigraft
from lexigraft import LexigraftError

EXPECTED = [["the", "cat", "sat"], ["a", "dog", "ran", "home"]]

BNC = """<bncDoc xml:id="Z01"><teiHeader><s><w c5="X">never text</w></s></teiHeader>
<wtext><div><head><s n="1"><w c5="AT0" hw="the" pos="ART">The </w><hi><w c5="NN1">cat </w></hi><gap desc="x"/>
<corr sic="sad"><w c5="VVD">sat</w></corr><c c5="PUN">.</c></s></head></div></wtext>
<stext><u who="A"><s n="2"><pause/><trunc><w c5="UNC">A </w></trunc><unclear/><vocal desc="cough"/><w c5="NN1">dog</w>
<c c5="PUN">. </c><align with="x"/><event desc="y"/><mw><w c5="VVD">Ran </w><w c5="AV0">home</w></mw>
</s></u></stext></bncDoc>"""

DUMP = """<mediawiki xmlns="http://www.mediawiki.org/xml/export-0.10/">
<page><title>A</title><ns>0</ns>
<revision><text>{{Infobox|x=y}}The '''[[feline|cat]]''' sat.&lt;ref&gt;Cited work&lt;/ref&gt;
A dog ran home.</text></revision></page>
<page><title>B</title><ns>0</ns><redirect title="A"/><revision><text>#REDIRECT [[A]]</text></revision></page>
<page><title>Talk:A</title><ns>1</ns><revision><text>Some talk here.</text></revision></page></mediawiki>"""

TREES = (
    "# sent_id = one\n1-2\tThecat\t_\t_\t_\t_\t_\t_\t_\t_\n"
    + conllu([("The", "DET", 2, "det"), ("cat", "NOUN", 3, "nsubj"), ("sat", "VERB", 0, "root")])[:-1]
    + "3.1\tghost\t_\t_\t_\t_\t_\t_\t_\t_\n\n"
    + conllu(
        [("A", "DET", 2, "det"), ("dog", "NOUN", 3, "nsubj"), ("ran", "VERB", 0, "root"), ("home", "ADV", 3, "advmod")]
    )
)


@pytest.fixture
def sentences(tmp_path):
    return lambda given, **options: list(lexigraft.prepare(given, tmp_path / "out", **{"min_count": 1, **options}))


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("lines.txt", "The cat sat.\nA dog ran home.\n"),
        ("paragraph.txt", "The cat sat. A dog ran home."),
        ("wiki_00", '<doc id="1" url="u" title="Some title">\nCats\n\nThe cat sat. A dog ran home.\n</doc>\n'),
        ("bnc.xml", BNC),
        ("dump.xml", DUMP),
        ("trees.conllu", TREES),
        ("trees.txt", TREES),
        ("records.jsonl", '{"id": 1, "text": "The cat sat."}\n{"text": "A dog ran home."}\n'),
        ("sheet.csv", 'id,Text\n1,"The cat, sat."\n2,A dog ran home.\n'),
        ("sheet.csv", 'My export\n\nid;text\n1;The cat sat.\n;\n2;"A ""dog"" ran home."\n'),
    ],
    ids=lambda value: value[:14],
)
@pytest.mark.parametrize("pack", [bytes, gzip.compress])
def test_formats(write, sentences, name, content, pack):
    assert sentences(write(name, pack(content.encode()))) == EXPECTED


def test_parquet_with_a_named_column(tmp_path, sentences):
    pq.write_table(pa.table({"body": ["The cat sat.", None, "A dog ran home."]}), tmp_path / "t.parquet")
    with pytest.raises(LexigraftError, match="no column 'text' among: body.*--text_column"):
        sentences(tmp_path / "t.parquet")
    assert sentences(tmp_path / "t.parquet", text_column="body") == EXPECTED


def test_hugging_face_datasets(tmp_path, sentences):
    import datasets

    dataset = datasets.Dataset.from_dict({"text": ["The cat sat.", "A dog ran home."]})
    dataset.save_to_disk(tmp_path / "saved")
    dataset.to_parquet(tmp_path / "repository" / "train.parquet")
    for given in (dataset, tmp_path / "saved", f"hf:{tmp_path / 'repository'}"):
        assert sentences(given, overwrite=True) == EXPECTED


def test_a_folder_skips_litter(write, sentences):
    write("texts/.DS_Store", b"\0\0\0\1Bud1")
    write("texts/b/two.txt", "A dog ran home.")
    assert sentences(write("texts/a.txt", "The cat sat.").parent) == EXPECTED


def test_hard_wrapped_text_is_joined(write, sentences):
    text = textwrap.fill("The old grey cat sat down on the mat by the door. " * 12, 44)
    assert (
        sentences(write("book.txt", text))
        == [["the", "old", "grey", "cat", "sat", "down", "on", "the", "mat", "by", "the", "door"]] * 12
    )


@pytest.mark.parametrize("tokenizer", ["whitespace", "spacy"])
def test_one_endless_line_loses_no_word(write, sentences, tokenizer):
    words = ["alpha", "beta", "gamma"] * 30_001
    found = sentences(write("text8", " ".join(words)), tokenizer=tokenizer)
    assert [word for sentence in found for word in sentence] == words
    assert max(map(len, found)) <= 1000


def test_a_one_shot_iterator_is_spooled(tmp_path):
    corpus = lexigraft.prepare(iter(EXPECTED), tmp_path / "out", min_count=1)
    assert list(corpus) == list(corpus) == EXPECTED


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "the corpus is empty"),
        ("# sent_id = s7\n" + conllu([("a", "X", 2, "dep"), ("b", "X", 1, "dep")]), "sentence s7.*cycle"),
        (TREES + conllu([("a", "X", 0, "root"), ("b", "X", 9, "dep")]), "sentence 3.*head 9"),
        ('{"text": "a b"}\n{"text": \n', "line 2: not valid JSON"),
        ('<!DOCTYPE x [<!ENTITY e "boom">]><bncDoc><s><w>&e;</w></s></bncDoc>', "entities"),
        ("<bncDoc>" + "<div>" * 300, "nested over"),
        ("%PDF-1.4", "is a PDF"),
    ],
    ids=lambda value: value[:14],
)
def test_bad_input_is_named_and_leaves_nothing(write, tmp_path, sentences, content, message):
    with pytest.raises(LexigraftError, match=message):
        sentences(write("input", content))
    assert not (tmp_path / "out").exists()


@pytest.mark.parametrize("in_a_cell", [False, True])
def test_a_short_wrapped_text_is_joined_although_no_sentence_ends_inside_a_line(write, tmp_path, in_a_cell):
    text = "The company said that it would raise the price of its crude\n  oil by fifty cents.\n"
    given = [{"text": text}] if in_a_cell else write("news.txt", text)
    assert len(lexigraft.prepare(given, tmp_path / "corpus", min_count=1)) == 1


def test_long_lines_without_capitals_or_full_stops_stay_sentences(write, tmp_path):
    path = write("lines.txt", "the company said that it would raise the price of its crude oil\n" * 5)
    assert len(lexigraft.prepare(path, tmp_path / "corpus", min_count=1)) == 5
