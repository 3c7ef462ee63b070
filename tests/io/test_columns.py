"""Any table reads the same or is refused, however it is written."""

import csv
import io
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

import lexigraft
from lexigraft import LexigraftError
from lexigraft.evaluation.documents import read_documents
from lexigraft.evaluation.labelled_texts import labelled_texts
from lexigraft.evaluation.questions import read_questions
from lexigraft.io.word_pairs import read_word_pairs
from lexigraft.studies.tables import markdown

PAIRS = {"word1": ["old", "heart attack", "cat"], "word2": ["new", "stroke", "dog"], "similarity": [1.5, 6, 7.25]}
QUESTIONS = {
    "word": ["big", "fast"],
    "answer": ["large", "quick"],
    "distractor1": ["red", "a lot"],
    "distractor2": ["wet", "up"],
}
DOCUMENTS = {"text": ['He said "no", twice', "Two\nlines; one cell", "Fine"], "label": ["bad", "good", "good"]}
EXTRAS = {
    "id": ["p1", "p2", "p3"],
    "n_ratings": [12, 9, 30],
    "notes": ["ask", "", "ok, checked"],
    "sd": [0.5, 0.2, 0.9],
}


@st.composite
def written(draw, table):
    columns = table | {name: EXTRAS[name] for name in draw(st.lists(st.sampled_from(sorted(EXTRAS)), unique=True))}
    order, text = draw(st.permutations(list(columns))), io.StringIO()
    quoting, case = draw(st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL])), draw(st.sampled_from([str, str.upper]))
    writer = csv.writer(text, delimiter=draw(st.sampled_from(",;\t|")), quoting=quoting)
    writer.writerows(draw(st.sampled_from([[], [["Our ratings"], []]])))
    writer.writerows([list(map(case, order)), *zip(*(columns[name] for name in order))])
    return text.getvalue()


@given(written(PAIRS))
def test_any_benchmark(write, content):
    found = read_word_pairs(write("b.csv", content))
    assert list(map(set, found.pairs)) == list(map(set, zip(PAIRS["word1"], PAIRS["word2"])))
    assert found.scores.tolist() == PAIRS["similarity"]


@given(written(QUESTIONS))
def test_any_questions(write, content):
    found = read_questions(write("q.csv", content)).questions
    assert [(*each[:2], set(each[2:])) for each in found] == [
        (a, b, set(rest)) for a, b, *rest in zip(*QUESTIONS.values())
    ]


@given(written(DOCUMENTS))
def test_any_documents(write, content):
    assert [each[:0:-1] for each in labelled_texts(write("d.csv", content), None)] == list(zip(*DOCUMENTS.values()))


@pytest.mark.parametrize(
    ("content", "taken"),
    [
        ("word1,word2,rating1,rating2,mean\nold,new,2,1,1.5\ncat,dog,5,9,7\n", "'mean'"),
        ("pair,first,second,similarity\nA1,old,new,1.5\nA2,cat,dog,7\n", "'similarity'"),
        ("p1 old new 1.5\np2 cat dog 7\n", "column 4"),
        ("old new 1.5 1 2\ncat dog 7 9 5\n", "column 3"),
    ],
)
def test_the_note_names_the_column_taken(write, content, taken):
    found = read_word_pairs(write("b.txt", content))
    assert (found.pairs, found.scores.tolist()) == ([("old", "new"), ("cat", "dog")], [1.5, 7])
    assert found.note.endswith(taken)


@pytest.mark.parametrize(
    ("header", "columns"), [("word1,word2,similarity,relatedness\n", "word1,word2,relatedness"), ("", "1,2,4")]
)
def test_two_possible_scores_are_refused_with_the_option_that_settles_it(write, header, columns):
    path = write("b.csv", header + "old,new,3,1.5\ncat,dog,4,7\n")
    with pytest.raises(LexigraftError, match="the score could be in .*::columns="):
        read_word_pairs(path)
    assert read_word_pairs(f"{path}::columns={columns}").scores.tolist() == [1.5, 7]


def test_an_answer_may_name_its_choice(write):
    path = write("q.csv", "question,a,b,c,answer\nbig,red,large,wet,B\nfast,up,red,quick,quick\n")
    assert read_questions(path).questions == [["big", "large", "red", "wet"], ["fast", "quick", "up", "red"]]


@pytest.mark.parametrize(
    "files",
    [
        {"d.txt": "one two\ta\nthree four\tdev\n"},
        {"d.txt": "one two __label__a\n__label__dev three four\n"},
        {"a/1.txt": "one two", "dev/test.txt": "three four"},
    ],
)
def test_labels_are_never_words_or_splits(write, tmp_path, files):
    for name, content in files.items():
        write(name, content)
    assert list(labelled_texts(tmp_path, None)) == [("", "a", "one two"), ("", "dev", "three four")]


@pytest.mark.parametrize(
    ("content", "message"), [("", "no labelled documents"), ("pos a\nPos. b\n", "may be one class")]
)
def test_empty_documents_and_twin_labels_are_refused(write, content, message):
    with pytest.raises(LexigraftError, match=message):
        read_documents(write("d.txt", content))


def test_several_labels_are_refused(write):
    with pytest.raises(LexigraftError, match="line 1: several labels"):
        list(labelled_texts(write("d.txt", "__label__a __label__b text\n"), None))


@pytest.mark.parametrize("header", ["word 0 1", "\t0\t1", "token d1 d2"])
def test_a_vector_files_header_is_no_word(write, header):
    assert lexigraft.load_vectors(write("v.txt", f"{header}\ncat 0.5 2\ndog 1 3\n")).words == ["cat", "dog"]


@pytest.mark.parametrize("rows", ["cat 1 2 3\ndog 4 5 6\n", "cat 1 2 3\ndog 4 5\n", "cat 1 2.5 3.5\ndog 4 5.5 6.5\n"])
def test_surplus_values_are_no_part_of_a_key(write, rows):
    with pytest.raises(LexigraftError, match="3 values"):
        lexigraft.load_vectors(write("v.txt", "2 2\n" + rows))


DUMP = """<mediawiki><siteinfo><namespaces><namespace key="0"/><namespace key="6">Datei</namespace>
<namespace key="14">Kategorie</namespace></namespaces></siteinfo><page><ns>0</ns><revision><text>
{{Box|a={{b}}}}'''The'''&lt;ref name="x"&gt;one&lt;br /&gt;two&lt;/ref&gt; [[Felis|cat]]&lt;ref name="x" /&gt; sat
[[Datei:c.jpg|mini|A [[dog]]]][[Kategorie:Tiere]]&lt;!-- aside --&gt;
{| class="t"
| cell one || cell two
|}</text></revision></page></mediawiki>"""
EXTRACTED = 'The &amp;lt;a href="Felis%20catus"&amp;gt;cat&amp;lt;/a&amp;gt; &amp;amp; sat'


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("c.xml", DUMP),
        ("wiki_00", json.dumps({"id": "1", "url": "u", "title": "t", "text": EXTRACTED})),
        ("wiki_00", f'<doc id="1">\n{EXTRACTED}\n</doc>\n'),
        ("c.txt", "# global.columns = FORM UPOS NER\nThe\tDET\tO\ncat\tNOUN\tO\nsat\tVERB\tO\n"),
        ("c.csv", "id,text\n1,\"['the', 'cat', 'sat']\"\n"),
        ("c.jsonl", json.dumps({"text": ["The cat sat."]})),
    ],
)
def test_only_a_corpuss_words_are_words(write, name, content):
    assert list(lexigraft.prepare(write(name, content), min_count=1)) == [["the", "cat", "sat"]]


def test_a_row_of_three_among_pairs_is_refused():
    with pytest.raises(LexigraftError, match="Pair 2"):
        lexigraft.prepare([["a", "b"], ["a", "b", "c"]], format="pairs", min_count=1)


def test_a_name_is_not_markdown():
    assert markdown(["_x_ ~~y~~ synonym_ratio"], []).startswith(r"| \_x\_ \~\~y\~\~ synonym_ratio |")
