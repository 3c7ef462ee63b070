import csv
import gzip
import json

import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from synthetic import QUICK, links

import lexigraft
from lexigraft import Lexicon, LexigraftError, load_lexicon, save_lexicon
from lexigraft.cli.main import main
from lexigraft.lexicon.links import link_rows
from lexigraft.text.tokenizer import Tokenizer
from lexigraft.text.vocabulary import Vocabulary

OBO = """format-version: 1.2
[Term]
id: X:1
name: tumour
def: "A \\"new\\" growth." [url:x]
synonym: "neoplasm (disorder)" EXACT []
synonym: "lump" RELATED []
synonym: "wart" NARROW []
is_a: X:2 ! disease
[Term]
id: X:2
name: disease

[Term]
id: X:3
name: canker
synonym: "tumour" EXACT []
is_obsolete: true
"""
TURTLE = """@prefix skos: <http://www.w3.org/2004/02/skos/core#> .
<urn:a> a skos:Concept; skos:prefLabel "tumour"@en-GB, "Tumor"@de; skos:altLabel "neoplasm"@en, "Geschwulst"@de;
  skos:definition "A growth."@en; skos:broader <urn:b> .
<urn:b> a skos:Concept; skos:prefLabel "disease"@en .
"""
LMF = """<?xml version="1.0"?><!DOCTYPE LexicalResource SYSTEM "WN-LMF-1.1.dtd"><LexicalResource><Lexicon language="en">
<LexicalEntry><Lemma writtenForm="tumour" partOfSpeech="n"/><Sense id="s1" synset="a"/></LexicalEntry>
<LexicalEntry><Lemma writtenForm="neoplasm" partOfSpeech="n"/><Sense id="s2" synset="a"/></LexicalEntry>
<LexicalEntry><Lemma writtenForm="disease" partOfSpeech="n"/><Sense id="s3" synset="b"/></LexicalEntry>
<Synset id="a"><Definition>A growth.</Definition><SynsetRelation relType="hypernym" target="b"/></Synset>
<Synset id="b"/></Lexicon></LexicalResource>"""
KAIKKI = """{"word": "tumour", "lang_code": "en", "pos": "noun", "hypernyms": [{"word": "disease"}], "senses": \
[{"glosses": ["A growth."], "synonyms": [{"word": "neoplasm"}]}]}
{"word": "tumora", "lang_code": "en", "pos": "noun", "senses": [{"glosses": ["pl"], "form_of": [{"word": "tumour"}]}]}
{"word": "tumour", "lang_code": "fr", "pos": "noun", "senses": [{"synonyms": [{"word": "grosseur"}]}]}
"""


def mrconso(concept, language, name, suppressed="N"):
    return "|".join([concept, language, *"x" * 12, name, "0", suppressed, "", ""]) + "\n"


CASES = [
    ("word,synonym,antonym\nhot,warm,cold\n", "hot~warm cold!hot"),
    ("word1,word2,relation,notes\nhot,cold,antonym,ok\n", "cold!hot"),
    ("id,word,synonym\n1,tumour,neoplasm\n", "neoplasm~tumour"),
    ("Our terms;;\n\n;Synonyms;TERM\n;warm;hot\n", "hot~warm"),
    ("term\tBroader term\tSee also\tSource\ndog\tanimal\tbone\tbook\n", "dog<animal bone-dog"),
    ('word,synonyms\nhot,"warm\ntorrid"\n,fiery\n', "hot~warm hot~torrid"),
    ("word,synonym,type\nhot,warm,weather\n", "hot~warm"),
    ("tumour,neoplasm\n,growth\n", "neoplasm~tumour"),
    ('tumour,"neoplasm,growth"\nbig,large\n', "neoplasm~tumour growth~tumour big~large"),
    ('dm,"diabetes, sugar"\nbig,large;huge\n', "diabetes,_sugar~dm big~large big~huge"),
    ("dce\t1,2-dichloroethane\n", "1,2-dichloroethane~dce"),
    ("cat,table,0\ncat,feline,1\ncat,puss\n", "cat~feline cat~puss"),
    ("cat;table;0,0\ncat;feline;0,9\n", "cat~feline"),
    ("tumour neoplasm\nheart attack\tinfarction\n", "neoplasm~tumour heart_attack~infarction"),
    ("tumour neoplasm # ask\nc# csharp\n", "neoplasm~tumour c#~csharp"),
    ("abfliegen;abreisen;abdüsen (ugs.)\n", "abfliegen~abreisen abdüsen~abfliegen"),
    ("# OpenThesaurus\nabfliegen;abreisen;abdüsen (ugs.)\n", "abfliegen~abreisen abdüsen~abfliegen abdüsen~abreisen"),
    ("a, b => c\nst=>street\n", "a~c b~c st~street"),
    ("UTF-8\nда|2\n(синоним)|ага\n(антоним)|нет\n", "ага~да да!нет"),
    ("UTF-8\nja|1\n-|jo|nej [ant]|nei (andheiti)|svar (overbegreb)|jep (underbegreb)|x (what)\n",
     "ja~jo ja!nej ja!nei ja<svar jep<ja"),
    ("[JJ] ||| a ||| b ||| p ||| 0 ||| Equivalence\n[JJ] ||| a ||| c ||| p ||| 0 ||| OtherRelated\n", "a~b"),
    (OBO, "neoplasm~tumour lump-tumour wart<tumour tumour<disease"),
    (TURTLE, "neoplasm~tumour tumour<disease"),
    (LMF, "neoplasm~tumour tumour<disease neoplasm<disease"),
    (KAIKKI, "neoplasm~tumour tumour<disease"),
    ("# Wiktionary\tdeu\n00004171-a\tdeu:lemma\tmoribund\n00004171-a\tdeu:lemma\ttot\n", "moribund~tot"),
    (
        mrconso("C0000001", "FRE", "tumeur") + mrconso("C0000001", "ENG", "Tumour, NOS")
        + mrconso("C0000001", "ENG", "neoplasm") + mrconso("C0000001", "ENG", "canker", "O"),
        "neoplasm~tumour",
    ),
    ('{"hot": ["warm"], "big": "large", "hot": {"antonyms": ["cold"]}}', "hot~warm big~large cold!hot"),
    ('[["a", "b", "c"], {"word": "hot", "synonyms": ["warm"]}]', "a~b a~c b~c hot~warm"),
    ("no: [nay, 1.10]\nhot:\n  - warm\nup:\n  antonyms: [down]\n", "nay~no 1.10~no hot~warm down!up"),
]  # fmt: skip


@pytest.mark.parametrize(("content", "expected"), CASES, ids=range(len(CASES)))
@pytest.mark.parametrize("compress", [bytes, gzip.compress])
def test_a_format_is_known_by_its_content(write, content, expected, compress):
    assert links(load_lexicon(write("lexicon", compress(content.encode())))) == set(expected.split())


@pytest.mark.parametrize("content", [TURTLE, LMF, KAIKKI, "term,definition\ntumour,A growth.\n"], ids=range(4))
def test_definitions(write, content):
    assert load_lexicon(write("lexicon", content)).definitions_of("Tumour") == ["A growth."]


def test_a_file_in_several_languages(write):
    assert links(load_lexicon(write("t.ttl", TURTLE), language="de")) == {"geschwulst~tumor"}
    with pytest.raises(LexigraftError, match="only in de, en.*::language=de"):
        load_lexicon(write("t.ttl", TURTLE), language="fi")


def test_a_workbook(tmp_path, warned):
    book = openpyxl.Workbook()
    for row in (
        ["Glossary"],
        [],
        ["Term", "Synonym", "Antonym", "Checked by"],
        ["hot", "warm", "cold", "me"],
        [None, 100],
    ):
        book.active.append(row)
    book.save(tmp_path / "g.xlsx")
    assert links(load_lexicon(tmp_path / "g.xlsx")) == {"hot~warm", "cold!hot"}
    assert "Checked by" in warned[0]
    assert "no headword" in warned[1]


@pytest.mark.parametrize("columns", ["Eins=word,Drei=antonym", "word=Eins,antonym=Drei"])
def test_an_option_names_the_columns(write, columns):
    path = write("g.csv", "Eins;Zwei;Drei\nheiß;x;kalt\n")
    assert (
        links(load_lexicon(f"{path}::columns={columns}")) == links(load_lexicon(path, columns=columns)) == {"heiß!kalt"}
    )


def test_an_option_gives_the_columns_of_a_table_with_no_header(write):
    assert links(load_lexicon(write("g.csv", "1,hot,warm\n2,big,large\n"), columns="-,word,synonym")) == {
        "hot~warm",
        "big~large",
    }


@pytest.mark.parametrize(
    "content",
    [
        "id\tname\tcategory\n1\taspirin\tdrug\n",
        "1,hot,warm\n2,big,large\n",
        "term,name,synonym\na,b,c\n",
        "aspirin\tA drug that is taken to lower a fever and to ease a pain\n",
        "The cat sat on the mat.\nA dog came in too.\n",
        "".join(f"w{n}a\tw{n}b\tdrug\n" for n in range(9)),
        "cat 0.1 0.2 0.3\ndog 0.3 0.1 0.2\n",
        "<glossary><entry>a b</entry></glossary>",
    ],
    ids=range(8),
)
def test_an_unknown_shape_is_refused_with_the_option(write, content):
    with pytest.raises(LexigraftError, match="::(format|columns)="):
        load_lexicon(write("lexicon", content))


def test_xml_entities_are_not_expanded(write):
    with pytest.raises(LexigraftError, match="entities"):
        load_lexicon(write("l.rdf", '<!DOCTYPE r [<!ENTITY a "b">]><rdf:RDF xmlns:rdf="urn:r">&a;</rdf:RDF>'))


@given(
    st.permutations(["word", "synonym", "antonym", "id", "notes"]),
    st.sampled_from(",;\t|"),
    st.sampled_from([csv.QUOTE_ALL, csv.QUOTE_MINIMAL]),
    st.booleans(),
)
def test_a_sheet_reads_the_same_however_it_is_saved(tmp_path, headings, separator, quoting, title):
    values = {"word": "heart attack", "synonym": "MI; infarct", "antonym": "health", "id": "7", "notes": 'a, "b"\nc'}
    with open(tmp_path / "g.csv", "w", newline="") as file:
        rows = [["My terms"], []] * title + [[each.title() for each in headings], [values[each] for each in headings]]
        csv.writer(file, delimiter=separator, quoting=quoting).writerows(rows)
    assert links(load_lexicon(tmp_path / "g.csv")) == {"heart_attack~mi", "heart_attack~infarct", "health!heart_attack"}


def test_everything_survives_saving(write, tmp_path):
    lexicon = load_lexicon([write("a", OBO), write("b", KAIKKI), write("c", "Işık\tnur\t0.25\n")])
    save_lexicon(lexicon, tmp_path / "saved.txt")
    loaded = load_lexicon(tmp_path / "saved.txt")
    assert links(loaded) == links(lexicon)
    assert sorted(loaded.links.weights) == sorted(lexicon.links.weights)
    assert loaded.definitions_of("tumour") == ['A "new" growth.', "A growth."]
    assert "Işık" in loaded.written
    assert loaded.synonyms("tumora") == ["neoplasm"]


@pytest.mark.parametrize(
    ("encoding", "option", "given"),
    [("cp1252", "::encoding=cp1252", None), ("utf-8", "::encoding=utf-8", "cp1252"), ("cp1252", "", "cp1252")],
)
def test_each_lexicon_has_its_own_encoding(write, encoding, option, given):
    assert links(load_lexicon(f"{write('g.txt', 'café thé'.encode(encoding))}{option}", encoding=given)) == {"café~thé"}


def test_a_lexicon_is_read_by_the_texts_tokeniser(write):
    lexicon = load_lexicon(write("g.txt", "Işık\tX-ray\nIL-6\tCrohn’s Disease\n"))
    vocabulary = Vocabulary(
        ["işık", "ışık", "x-ray", "ıl-#", "crohn's_disease"], None, Tokenizer("tr", mask_digits=True)
    )
    assert link_rows(lexicon, vocabulary).pairs().tolist() == [[1, 2], [2, 1], [3, 4], [4, 3]]


def test_a_run_checks_each_lexicon(corpus, glossary, write, tmp_path, warned):
    def train(lexicon, text=corpus, **options):
        lexigraft.train(text, tmp_path / "run", config="word2vec", options=QUICK | {"data.lexicon": lexicon, **options})

    with pytest.raises(LexigraftError, match=r"mine\.txt links no two"):
        train([glossary, write("mine.txt", "xx yy\n")], **{"data.synonym_ratio": 0.1})
    unread = (1 / 0 for _ in "x")
    with pytest.raises(LexigraftError, match=r"bad\.txt"):
        train(write("bad.txt", "1,a,b\n2,c,d\n"), unread, **{"data.synonym_ratio": 0.1})
    with pytest.raises(LexigraftError, match="empty"):
        lexigraft.SkipGramDataModule(
            corpus, lexigraft.PairSettings(synonym_ratio=0.1), lexicon=Lexicon()
        ).prepare_data()
    train(glossary)
    assert "--data.synonym_ratio" in warned[-1]


def test_the_lexicon_command(write, capsys):
    path = write("g.csv", "word,synonym,notes\nheart attack,infarct,x\nunicorn,infarct,\n")
    text = write("text.txt", "a heart attack is an infarct\n" * 5)
    assert main(["lexicon", str(path), "--corpus", str(text), "--json"]) == 0
    (found,) = json.loads(capsys.readouterr().out)
    assert (found["format"], found["links"], found["skipped"][0]["first"]) == ("sheet", {"synonyms": 2}, "'notes'")
    assert found["corpus"].items() >= {"terms": 2, "need_phrases": 0, "lacking": ["unicorn"]}.items()
    assert main(["lexicon", str(path)]) == 0
    assert "heart attack ~ infarct" in capsys.readouterr().out
