"""Solr's rules keep their spelling and their direction on the way through lexigraft."""

import pytest
from hypothesis import given
from hypothesis import strategies as st
from synthetic import links

import lexigraft
from lexigraft import Lexicon, load_lexicon, save_lexicon
from lexigraft.lexicon.formats.solr import NOTICE

RULES = ["teh => the", "laptop => laptop, computer|0.5", "user_id, user id, UID", "ipod, i-pod => iPod"]


def written(lexicon, folder):
    save_lexicon(lexicon, folder / "out.txt", format="solr", overwrite=True)
    notice, *rules = (folder / "out.txt").read_text("utf-8").splitlines()
    assert notice == NOTICE
    return rules


@pytest.fixture
def rules(write):
    return write("synonyms.txt", "\n".join(RULES))


@pytest.mark.parametrize("rule", ["i-pod,\ti pod\t=>\tipod", "\ti-pod, i pod => ipod\t# a\tnote"])
def test_tabs_around_a_rules_marks_are_spaces(write, rule):
    lexicon = load_lexicon(write("rules.txt", f"{rule}\ntv, television\n"))
    assert links(lexicon) == {"i-pod~ipod", "i_pod~ipod", "television~tv"}


def test_inches_are_no_quotation(write):
    assert links(load_lexicon(write("rules.txt", '32" => 32 inch\n'))) == {'32"~32_inch'}


def test_a_bar_after_the_headword_is_no_boost(write):
    lexicon = load_lexicon(write("synonyms.txt", "big|large,huge\nhot|warm,torrid\n"))
    assert links(lexicon) == {"big~large", "big~huge", "hot~warm", "hot~torrid"}


def test_a_rule_with_an_empty_side_is_named(write, warned):
    load_lexicon(write("rules.txt", "teh => the\nfoo =>\n"))
    assert "line 2" in warned[0]


def test_rules_are_written_as_they_were_read(rules, tmp_path):
    assert written(load_lexicon(rules), tmp_path) == RULES


def test_rules_survive_the_plain_format(rules, tmp_path):
    save_lexicon(load_lexicon(rules), tmp_path / "saved.txt")
    assert written(load_lexicon(tmp_path / "saved.txt"), tmp_path) == RULES


def test_a_glossarys_pairs_follow_the_rules(rules, write, tmp_path):
    glossary = write("g.csv", "term,synonyms\nmax_connections,connection limit; max connections\nteh,the\n")
    lexigraft.describe_lexicon([rules, glossary], solr=tmp_path / "out.txt")
    pairs = ["max_connections, max connections", "max_connections, connection limit", "teh, the"]
    assert (tmp_path / "out.txt").read_text().splitlines() == [NOTICE, *RULES, *pairs]


def test_a_link_that_is_added_runs_both_ways(rules, tmp_path):
    lexicon = load_lexicon(rules)
    lexicon.add("teh", ["the"])
    assert written(lexicon, tmp_path) == [*RULES, "teh, the"]


def test_a_link_that_is_removed_leaves_its_rule(write, tmp_path):
    lexicon = load_lexicon(write("rules.txt", "pet => cat, dog\n")).without([("pet", "dog")])
    assert written(lexicon, tmp_path) == ["pet => cat"]


def test_a_general_lexicons_underscores_are_spaces(write, tmp_path):
    path = write("wn.tab", "00001740-n\teng:lemma\theart_attack\n00001740-n\teng:lemma\tinfarct\n")
    assert written(load_lexicon(path), tmp_path) == ["heart attack, infarct"]


def test_no_control_character_is_written(tmp_path, warned):
    lexicon = Lexicon()
    lexicon.add("big", ["\x1b[31mred", "\u202elarge"])
    assert written(lexicon, tmp_path) == ["big, large"]
    assert "control characters: 1" in warned[0]


TERMS = st.text("ab_ ,=>#|\\\"'{;1", min_size=1, max_size=6).filter(lambda term: term.strip(" _"))


@given(st.lists(st.tuples(TERMS, TERMS), max_size=5))
def test_any_terms_read_back_and_are_written_alike_again(tmp_path, pairs):
    lexicon = Lexicon()
    for first, second in [("x", "y"), *pairs]:
        lexicon.add(first, [second])
    first_time = written(lexicon, tmp_path)
    again = load_lexicon(tmp_path / "out.txt")
    assert links(again) == links(lexicon)
    assert written(again, tmp_path) == first_time
