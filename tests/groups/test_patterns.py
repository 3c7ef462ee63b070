import pytest

import lexigraft
from lexigraft.corpus.patterns import match_patterns

TEXTS = [
    "Sovereign states guard their sovereignty. Human rights bind the sovereign.",
    "The human rights council met. It was only human. Rights were not discussed.",
    "A human right to run pg_upgrade or pg_dump.",
]


@pytest.fixture(scope="module", params=["apart", "joined"])
def corpus(request, tmp_path_factory):
    folder = tmp_path_factory.mktemp("patterns")
    (folder / "terms.txt").write_text("human rights, liberties\nhuman rights council, hrc\n")
    lexicon = {"lexicon": [folder / "terms.txt"]} if request.param == "joined" else {}
    corpus = lexigraft.prepare(TEXTS, folder / "corpus", min_count=1, validation=0, **lexicon)
    assert bool(corpus.terms) == (request.param == "joined")
    return corpus


@pytest.mark.parametrize(
    ("pattern", "forms"),
    [
        ("Sovereign*", {"sovereign": 2, "sovereignty": 1}),
        ("*ty", {"sovereignty": 1}),
        ("right?", {"rights": 3}),
        ("human", {"human": 4}),
        ("human rights", {"human rights": 2}),
        ("human_right*", {"human rights": 2, "human right": 1}),
        ("the * rights council", {"the human rights council": 1}),
        ("pg_*", {"pg_upgrade": 1, "pg_dump": 1}),
        ("counc*", {"council": 1}),
        ("human wrongs", {}),
        ("absent*", {}),
    ],
)
def test_a_pattern_matches_the_same_words_whether_or_not_terms_are_joined(corpus, pattern, forms):
    (found,) = match_patterns(corpus, [pattern])
    assert found.forms == forms
    assert len(found.places) == sum(forms.values())


def test_a_match_covers_its_tokens_in_its_document(corpus):
    (found,) = match_patterns(corpus, ["rights bind"])
    tokens = corpus.columns["tokens"][found.places[0] :][: found.lengths[0]]
    assert " ".join(corpus.types[token] for token in tokens).endswith("rights bind")


def test_words_inside_joined_terms_can_be_left_out(corpus):
    assert len(match_patterns(corpus, ["human"], within_terms=False)[0].places) == (2 if corpus.terms else 4)
