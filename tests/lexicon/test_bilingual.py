import base64
import gzip
import json

import openpyxl
import pytest

import lexigraft
from lexigraft import LexigraftError
from lexigraft.lexicon.bilingual.dictionary import words_in
from lexigraft.lexicon.knowledge import Knowledge

EXPECTED = {"Gift": ["poison", "venom"], "laufen": ["run"], "Hund": ["dog"]}


def entries(path, language="de"):
    dictionary = Knowledge(language, dictionary=str(path)).open_dictionary()
    return {word: [dictionary.in_words(each)[0] for each in own] for word, own in dictionary.entries.items()}


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (" [zool.] venom <n>, poison (of a snake, say)", ["venom", "poison"]),
        ("to give sb. sth.; the end", ["give", "end"]),
        ("1.\nmirror\n2.\nglass", ["mirror", "glass"]),
        ("Plural of {mshinde}: loser", ["loser"]),
        ("a sentence that explains far too much", []),
    ],
)
def test_notes_on_grammar_and_use_are_no_translations(text, expected):
    assert words_in(text) == expected


@pytest.mark.parametrize(
    "content",
    [
        "Gift\tpoison\nGift\tvenom\nlaufen\tto run\nHund\tdog\n",
        'My words\n\nDeutsch;English\nGift;"poison, venom"\n;\nlaufen;run\nHund;dog\n',
        "No.,ENGLISH,French,German,Notes\n1,poison; venom,poison,Gift,\n2,run,courir,laufen,x\n3,dog,chien,Hund,\n",
        "Gift = poison, venom\nlaufen = run\nHund = dog\n",
        "word,translation\nGift,poison|venom\nlaufen,run\nHund,dog\n",
    ],
)
def test_tables_as_people_save_them(write, content):
    assert entries(write("d.csv", content)) == EXPECTED


def test_a_workbook_with_a_column_for_each_language(tmp_path):
    book = openpyxl.Workbook()
    for row in (["en", "de"], *([", ".join(own), word] for word, own in EXPECTED.items())):
        book.active.append(row)
    book.save(tmp_path / "d.xlsx")
    assert entries(tmp_path / "d.xlsx") == EXPECTED


def test_columns_that_could_be_meant_in_two_ways_are_asked_for(write):
    path = write("d.csv", "Hund,chien,dog\nlaufen,courir,run\nKatze,chatte,cat\n")
    with pytest.raises(LexigraftError, match="the headwords could be in"):
        entries(path)
    assert entries(f"{path}::columns=word,-,translation")["laufen"] == ["run"]


@pytest.fixture
def freedict(write):
    articles = [
        ("00databaseshort", "00-database-short\nA test\n"),
        ("gift", 'Gift /gift/ <neut, n>\n [zool.] poison <n>, venom <n>\n   "Gift nehmen"  - take it\n see: {Gifte}\n'),
        ("laufen", "laufen /laufen/ <v>\n\nto run\n   Synonym: {rennen}\n"),
        ("hund", "Hund\ndog\n"),
    ]
    index, content = "", b""
    for key, article in articles:
        numbers = (base64.b64encode(each.to_bytes(3)).decode() for each in (len(content), len(article)))
        index += "\t".join([key, *(each.lstrip("A") or "A" for each in numbers)]) + "\n"
        content += article.encode()
    return write("freedict-deu-eng.index", index), write("freedict-deu-eng.dict.dz", gzip.compress(content))


@pytest.mark.parametrize("named", [0, 1])
def test_freedict_by_either_of_its_files(freedict, named):
    assert entries(freedict[named]) == EXPECTED
    freedict[1 - named].unlink()
    with pytest.raises(LexigraftError, match=f"{freedict[1 - named].name} is not beside it"):
        entries(freedict[named])


def test_wiktionarys_glosses_and_translations(write):
    records = [
        {"word": "Gift", "lang_code": "de", "senses": [{"glosses": ["poison; venom"]}]},
        {
            "word": "Gifte",
            "lang_code": "de",
            "senses": [{"glosses": ["plural of Gift"], "form_of": [{"word": "Gift"}]}],
        },
        {
            "word": "run",
            "lang_code": "en",
            "translations": [{"code": "de", "word": "laufen"}, {"code": "fr", "word": "x"}],
        },
        {
            "word": "Hund",
            "lang_code": "de",
            "senses": [{"glosses": ["Tier"]}],
            "translations": [{"lang_code": "en", "word": "dog"}],
        },
    ]
    assert entries(write("k.jsonl", "\n".join(map(json.dumps, records)))) == EXPECTED


def test_aligned_wordnets_by_offset_and_by_interlingual_index(write):
    table = write("wn.tab", "# A test\n02084071-n\tdeu:lemma\tHund\n00001740-n\tdeu:lemma\tWesen\n")
    xml = write(
        "wn.xml",
        '<LexicalResource><Lexicon language="de"><LexicalEntry><Lemma writtenForm="Hund"/>'
        '<Sense synset="de-02084071-n"/></LexicalEntry><LexicalEntry><Lemma writtenForm="Wesen"/><Sense synset="b"/>'
        '</LexicalEntry><Synset id="b" ili="i35545"/></Lexicon></LexicalResource>',
    )
    assert entries(table) == entries(xml) == {"Hund": ["dog"], "Wesen": ["entity"]}
    with pytest.raises(LexigraftError, match=r"not aligned with WordNet 3\.0"):
        entries(write("other.tab", "00000001-n\tdeu:lemma\tHund\n"))


def test_a_dictionary_given_as_a_glossary_is_refused_and_described(freedict, write):
    english = "dog cat house tree water bread horse window river mountain apple chair".split()  # noqa: SIM905
    german = "Hündin Katze Häuser Bäume Wasser Brote Pferd Fenster Fluss Gebirge Apfel Stuhl".split()  # noqa: SIM905
    bare = write("pairs.tsv", "".join(f"{a}\t{b}\n" for a, b in zip(english, german)))
    for path in (*freedict, bare, write("headed.csv", "German,English\nHund,dog\n")):
        with pytest.raises(LexigraftError, match=r"--data\.dictionary"):
            lexigraft.load_lexicon(path, language="de")
    (found,) = lexigraft.describe_lexicon(freedict[0], language="de")
    assert (found["format"], found["dictionary"]["headwords"], found["dictionary"]["translations"]) == ("dictd", 3, 4)
