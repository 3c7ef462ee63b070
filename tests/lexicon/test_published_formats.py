"""The corners of Solr's format, ontologies, wordnets and MyThes."""

import json

import numpy as np
import pytest
from synthetic import links, random_vectors

import lexigraft
from lexigraft import Lexicon, LexigraftError, load_lexicon, save_lexicon

SKOS = "http://www.w3.org/2004/02/skos/core#"
TURTLE = f'@prefix skos: <{SKOS}> .\n<urn:a> skos:prefLabel "tumour"; skos:altLabel "neoplasm" .\n'
LMF_ENTRY = '<LexicalEntry><Lemma writtenForm="{0}" partOfSpeech="n"/><Sense id="{0}" synset="{1}"/></LexicalEntry>'


def obo(*stanzas):
    return "format-version: 1.2\n" + "".join(f"[Term]\n{stanza}\n\n" for stanza in stanzas)


def omw(language, *lemmas):
    return f"# A wordnet\t{language}\n" + "".join(f"00001740-n\t{language}:lemma\t{lemma}\n" for lemma in lemmas)


CASES = {
    "an arrow links left with right only": ("pet => cat, dog\n", "cat~pet dog~pet"),
    "an escaped arrow": ("a\\=>b, c\nd => e\n", "a=>b~c d~e"),
    "a boost": ("pet => cat|0.8\n", "cat~pet"),
    "NOS inside a name": (
        obo('id: X:1\nname: inducible NOS inhibitor\nsynonym: "aminoguanidine, NOS" EXACT []'),
        "aminoguanidine~inducible_nos_inhibitor",
    ),
    "brackets inside a name": (obo('id: X:1\nname: benzo[A]pyrene\nsynonym: "BaP" EXACT []'), "bap~benzo[a]pyrene"),
    "two stanzas with one id": (
        obo('id: X:1\nname: tumour\nsynonym: "growth" EXACT []', 'id: X:1\nsynonym: "neoplasm" EXACT []'),
        "growth~tumour neoplasm~tumour growth~neoplasm",
    ),
    "rdfs:label": (
        TURTLE.replace("skos:prefLabel", "<http://www.w3.org/2000/01/rdf-schema#label>"),
        "neoplasm~tumour",
    ),
    "N-Triples after a comment": (
        f'# exported\n<urn:a> <{SKOS}prefLabel> "tumour" .\n<urn:a> <{SKOS}altLabel> "neoplasm" .\n',
        "neoplasm~tumour",
    ),
    "Hebrew vowel marks": (omw("heb", "כֶּלֶב", "גּוּר"), "גור~כלב"),
    "Arabic vowel marks": (omw("arb", "كَلْب", "جَرْو"), "جرو~كلب"),
    "plus signs and gaps": (omw("cmn", "美丽+的", "漂亮", "GAP!"), "漂亮~美丽 漂亮~美丽的 美丽~美丽的"),
}


@pytest.mark.parametrize(("content", "expected"), CASES.values(), ids=CASES)
def test_terms_are_whole_and_linked_as_the_format_says(write, content, expected):
    assert links(load_lexicon(write("lexicon", content))) == set(expected.split())


def test_an_arrows_right_side_is_not_written_back_as_synonyms(write, tmp_path):
    lexigraft.describe_lexicon(write("s.txt", "pet => cat, dog\n"), solr=tmp_path / "out.txt")
    assert links(load_lexicon(tmp_path / "out.txt")) == {"cat~pet", "dog~pet"}


@pytest.mark.parametrize("name", ["synonyms.txt", "other.txt", "other.csv"])
def test_our_solr_file_gives_the_same_terms_under_any_name(tmp_path, name):
    lexicon = Lexicon()
    lexicon.add("1,2-dichloroethane", ["DCE", "a=>b", "back\\slash"])
    save_lexicon(lexicon, tmp_path / name, format="solr")
    assert links(load_lexicon(tmp_path / name)) == links(lexicon)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_turtle_with_a_byte_order_mark(write, encoding):
    assert links(load_lexicon(write("t.ttl", TURTLE.encode(encoding)))) == {"neoplasm~tumour"}


def test_json_ld_is_refused(write):
    content = json.dumps({"@context": {"skos": SKOS}, "@graph": [{"@id": "urn:a", "skos:prefLabel": "tumour"}]})
    with pytest.raises(LexigraftError, match="JSON-LD"):
        load_lexicon(write("t.jsonld", content))


def test_only_the_named_language_of_a_wordnet_is_read(write):
    entries = {"en": ("dog", "hound"), "de": ("Hund", "Köter")}
    lexicons = (
        f'<Lexicon language="{language}">{"".join(LMF_ENTRY.format(word, language) for word in words)}</Lexicon>'
        for language, words in entries.items()
    )
    path = write("wn.xml", f"<LexicalResource>{''.join(lexicons)}</LexicalResource>")
    assert links(load_lexicon(f"{path}::language=de")) == {"hund~köter"}


def test_only_the_named_language_of_wiktionary_is_read(write):
    entries = [("en", "dog", "hound"), ("de", "Hund", "Köter")]
    lines = ({"word": w, "lang_code": c, "pos": "noun", "senses": [{"synonyms": [{"word": s}]}]} for c, w, s in entries)
    path = write("kaikki.jsonl", "\n".join(map(json.dumps, lines)))
    assert links(load_lexicon(f"{path}::language=de")) == {"hund~köter"}


def test_a_meaning_that_runs_on_does_not_cost_the_thesaurus(write, warned):
    lexicon = load_lexicon(write("th.dat", "UTF-8\ndom|1\n-|budynek|chata\nciąg dalszy|willa\nkot|1\n-|mruczek\n"))
    assert links(lexicon) >= {"budynek~dom", "kot~mruczek"}
    assert warned


@pytest.mark.parametrize("mark", ["(s.m.)", "(podst. jm.)"])
def test_word_classes_in_other_languages(write, mark):
    lexicon = load_lexicon(write("th.dat", f"UTF-8\ncane|1\n{mark}|botolo\n"))
    assert (lexicon.synonyms("cane", "noun"), lexicon.synonyms("cane", "verb")) == (["botolo"], [])


def test_a_word_with_sharp_s_does_not_move_its_twin(write):
    vectors = random_vectors(["maße", "masse", "größe", "haus"])
    moved = lexigraft.specialize(vectors, lexicon=write("l.txt", "Maße Größe\n"), method="retrofit", language="de")
    assert moved.similarity("maße", "größe") > vectors.similarity("maße", "größe") + 0.3
    assert np.allclose(moved.unit_rows(slice(1, 2)), vectors.unit_rows(slice(1, 2)))
