"""gensim's names for its modules, what is not built, and the parts that stand in for heavy libraries."""

import numpy as np
import ot
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from lexigraft import compat
from lexigraft.compat.numbering import number_words
from lexigraft.kernels.transport import transport_cost


@pytest.mark.parametrize(
    "line",
    [
        "from gensim.models.phrases import Phrases as found",
        "from gensim.phrases import Phrases as found",
        "from gensim.models import Phrases as found",
        "from gensim import models; found = models.phrases.Phrases",
        "import gensim.models.phrases as phrases; found = phrases.Phrases",
    ],
)
def test_each_of_gensims_imports_finds_the_same_class(line):
    names = {}
    exec(line.replace("gensim", "lexigraft.compat"), names)
    assert names["found"] is compat.Phrases


@pytest.mark.parametrize(
    "line",
    [
        "from gensim import Doc2Vec",
        "from gensim.models import LdaModel",
        "from gensim.doc2vec import TaggedDocument",
        "from gensim.models.doc2vec import Doc2Vec, TaggedDocument",
        "from gensim.models.ldamodel import LdaModel",
        "from gensim import corpora",
        "import gensim as library; library.models.doc2vec.Doc2Vec",
    ],
)
def test_importing_a_model_of_documents_points_to_search(line):
    with pytest.raises(ImportError, match="neither Doc2Vec nor topic models.*--config search"):
        exec(line.replace("gensim", "lexigraft.compat"), {})


def test_another_name_is_merely_missing():
    assert not hasattr(compat, "Word3Vec")


def test_only_gensims_version_is_stood_in_for():
    assert (compat.version("gensim"), compat.version("numpy")) == ("4.4.0", np.__version__)


@settings(max_examples=150)
@given(st.integers(1, 25), st.integers(1, 25), st.sampled_from([1, 9]), st.booleans(), st.integers(0, 1000))
def test_the_cost_of_transport_is_pots(sources, targets, most, with_ties, seed):
    generator = np.random.default_rng(seed)
    first, second = (generator.integers(1, most + 1, size) for size in (sources, targets))
    costs = np.round(3 * generator.random((sources, targets)), 0 if with_ties else 9)
    expected = ot.emd2(first / first.sum(), second / second.sum(), costs)
    assert transport_cost(first, second, costs) == pytest.approx(expected, abs=1e-9)


@given(st.lists(st.text("abé字\0  ", max_size=30), min_size=1))
def test_numbered_words_are_those_of_split(lines):
    types, tokens, lengths = number_words(lines)
    words = " ".join(lines).split()
    assert types == list(dict.fromkeys(words))
    assert [types[token] for token in tokens] == words
    assert lengths.tolist() == [len(line.split()) for line in lines]


def test_moving_words_onto_themselves_costs_nothing():
    counts = np.arange(1, 8)
    assert transport_cost(counts, counts, 1 - np.eye(7)) == 0
