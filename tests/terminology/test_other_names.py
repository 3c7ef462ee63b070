import numpy as np
import pytest
from synthetic import random_vectors

import lexigraft
from lexigraft import Vectors
from lexigraft.suggestions.other_names import NameReader, find_cues


def names(text, heading="", language="en"):
    found = NameReader(language).names_in(text, find_cues([text]).get(0, []), heading)
    return {(each.first, each.second): each.confidence for each in found}


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Bolts (also called pins or dowels) hold it.", {("Bolts", "pins"), ("Bolts", "dowels")}),
        ("Lock nuts, also known as jam nuts or simply jams, stay.", {("Lock nuts", "jam nuts"), ("Lock nuts", "jams")}),
        ("You can also use hex keys (also known as “Allen” keys).", {("hex keys", "Allen keys")}),
        ("The shop sells hex keys (a.k.a. wrenches).", {("hex keys", "wrenches")}),
        ("Washers are often called spacer or packing rings.", {("Washers", "packing rings")}),
        ("A spanner is sometimes called a wrench in America.", {("spanner", "wrench")}),
        ("UNDO is an alias for ROLLBACK.", {("UNDO", "ROLLBACK")}),
        ("The terms “hub” and “boss” are interchangeable.", {("hub", "boss")}),
        ("Größe — a lathe (also called a turner) spins.", {("lathe", "turner")}),
    ],
)
def test_a_statement_gives_whole_names(text, expected):
    assert set(names(text)) == expected


@pytest.mark.parametrize(
    "text",
    [
        "This feature is also known as Tenant Isolation.",
        "The latter is often called a delta.",
        "The hook is also called when a row is added.",
        "The hook is often called with two arguments.",
        "A group of steps between START and STOP is sometimes called a block.",
        "The gap is sometimes called the difference between two sets.",
        "You can copy it with a tool, or just using a pen.",
    ],
)
def test_a_piece_of_a_clause_is_no_name(text):
    assert not names(text)


def test_an_entry_takes_its_name_from_its_heading():
    assert set(names("An alias for --verbose.", "--loud")) == {("--loud", "--verbose")}
    assert not names("This is a synonym for verbose.", "DESCRIPTION")


def test_another_language_has_statements_too():
    text = "Une éolienne (aussi appelée aérogénérateur) tourne."
    assert set(names(text, language="fr")) == {("éolienne", "aérogénérateur")}


def test_a_name_that_may_belong_to_an_earlier_noun_is_less_sure():
    (plain,) = names("The string (also called the text) is long.").values()
    (doubtful,) = names("It counts the bits in the string (also called the text).").values()
    assert doubtful < plain


def near(*groups):
    """Return vectors in which the words of each group are alike, among others that are not."""
    vectors = random_vectors([word for group in groups for word in group] + [f"w{n}" for n in range(300)], 50)
    generator = np.random.default_rng(1)
    for group in groups:
        vectors.matrix[[vectors.find(word) for word in group]] += 2 * generator.normal(size=50)
    return Vectors(vectors.words, vectors.matrix)


def synonyms(rows):
    return [(row["term"], row["candidate"]) for row in rows if row["kind"] == "synonym"]


def test_stated_names_are_ranked_by_their_evidence(write):
    text = """A zorbin (also called a quellin) is red. We saw a zorbin (also known as a quellin) there.
        A natrix (also called a kalix) is blue. A fendle (also called a morvat) is green."""
    vectors = near(["zorbin", "quellin"], ["natrix", "kalix"], ["fendle"], ["morvat"])
    rows = lexigraft.suggest(vectors, corpus=write("t.txt", text))
    assert synonyms(rows)[:3] == [("zorbin", "quellin"), ("natrix", "kalix"), ("fendle", "morvat")]
    assert rows[0]["score"] > rows[1]["score"] > rows[2]["score"]


def test_neighbours_that_a_thesaurus_or_a_shortening_bears_out_come_first():
    vectors = near(["monday", "cheese"], ["restriction", "limitation"], ["dictionary", "dict"])
    assert set(synonyms(lexigraft.suggest(vectors))[:2]) == {("restriction", "limitation"), ("dictionary", "dict")}


def test_terms_are_written_as_the_text_writes_them(write):
    text = "".join(f"On day {n} we ran pg_upgrade again. Then the GiST tool ran {n} times.\n" for n in range(5))
    rows = lexigraft.suggest(near(["pg_upgrade", "gist"], ["day", "tool"]), corpus=write("t.txt", text))
    assert ("pg_upgrade", "GiST") in synonyms(rows)


def test_words_that_a_runs_steps_added_are_not_offered(write, tmp_path):
    generator = np.random.default_rng(0)
    words = [f"w{first}{second}" for first in "abcd" for second in "abcdefgh"]
    for number in range(10):
        lines = (" ".join([*generator.choice(words, 4), "write-ahead", *generator.choice(words, 4)]) for _ in range(20))
        write(f"docs/{number}.txt", ".\n".join(lines))
    options = {"model.dim": 8, "trainer.max_epochs": 1, "graft": False, "search.width": 16, "evaluation.tasks": []}
    vectors = lexigraft.train(tmp_path / "docs", tmp_path / "run", config="search", options=options)
    assert "writeahead" in vectors.words
    rows = lexigraft.suggest(tmp_path / "run", with_steps=True)
    assert "writeahead" not in {row[side] for row in rows for side in ("term", "candidate")}


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("On all current machines DIN 912 (aka ISO 4762) is used.", {("DIN 912", "ISO 4762")}),
        ("It is an ‘MB6’ (aka ‘Metric Stud’ aka ‘MX6’) bolt.", {("MB6", "Metric Stud"), ("MB6", "MX6")}),
        ("Use etc/Boltfile (also called the manifest) here.", {("etc/Boltfile", "manifest")}),
        ("Then setup.win (or setup.mac) is run.", set()),
        ("NewBuffer is shorthand for Get_Memory(n, char) here.", set()),
    ],
)
def test_a_name_has_its_own_edges_and_choices_are_no_names(text, expected):
    assert set(names(text)) == expected


def test_members_of_one_list_are_no_synonyms(write):
    vectors = near(["zorbin", "quellin"], ["natrix", "kalix"])
    text = "".join(f"Try zorbin, red, green, blue, grey, quellin {n}. A natrix {n}. A kalix {n}.\n" for n in range(9))
    found = synonyms(lexigraft.suggest(vectors, corpus=write("t.txt", text)))
    assert ("natrix", "kalix") in found
    assert ("zorbin", "quellin") not in found


def test_an_acronym_is_no_shortening(write):
    vectors = near(["commercial", "com"], ["dictionary", "dict"])
    text = write("t.txt", "We use COM here. It is commercial. We use a dict here. It is a dictionary.")
    scores = {(row["term"], row["candidate"].lower()): row["score"] for row in lexigraft.suggest(vectors, corpus=text)}
    assert scores.get(("commercial", "com"), 0) < scores["dictionary", "dict"] / 2
