import shutil
from unittest.mock import patch

import numpy as np
import ot
import pytest
from hypothesis import given
from hypothesis import strategies as st
from peers import KeyedVectors
from scipy import sparse
from scipy.spatial.distance import cdist
from synthetic import TOPICS, random_vectors, topic_sentences

from lexigraft import LexigraftError, Vectors, evaluate
from lexigraft.evaluation.documents import read_documents
from lexigraft.evaluation.tasks.document_neighbours import tfidf_knn
from lexigraft.evaluation.wmd import search
from lexigraft.evaluation.wmd.search import WmdIndex

LABELLED = [("cats", "purr softly"), ("cats", "purr"), ("dogs", "bark, loudly"), ("dogs", "bark")]


def contents(documents):
    return sorted(
        (int(label), sorted(documents.words[n] for n in row.nonzero()[0]))
        for label, row in zip(documents.labels, documents.counts.toarray())
    )


@pytest.mark.parametrize(
    "files",
    [
        {f"d/{label}/{n}.txt": text for n, (label, text) in enumerate(LABELLED)},
        {f"d/news-{('train', 'test')[n % 2]}/{label}/{n}": text for n, (label, text) in enumerate(LABELLED)},
        {"d/all.csv": "Text;Label\n" + "".join(f'"{text}";{label}\n' for label, text in LABELLED)},
        {"d/all.tsv": "label\tsentence\n" + "".join(f"{label}\t{text}\n" for label, text in LABELLED)},
        {"d/all.jsonl": "".join(f'{{"label": "{label}", "text": "{text}"}}\n' for label, text in LABELLED)},
        {"d/all.txt": "".join(f"__label__{label} {text}\n" for label, text in LABELLED)},
        {
            f"d/set.{split}": "".join(f"{a} {b}\n" for a, b in LABELLED[n::2])
            for n, split in enumerate(("train", "test"))
        },
    ],
)
@pytest.mark.parametrize("archived", [False, True])
def test_forms_of_labelled_documents(write, tmp_path, files, archived):
    for name, text in files.items():
        write(name, text)
    found = read_documents(shutil.make_archive(tmp_path / "a", "gztar", tmp_path / "d") if archived else tmp_path / "d")
    assert contents(found) == [(0, ["purr"]), (0, ["purr", "softly"]), (1, ["bark"]), (1, ["bark", "loudly"])]
    assert sorted(found.labels[found.train]) == sorted(found.labels[found.test]) == [0, 1]


def random_documents(count, words, generator):
    counts = np.array(
        [np.bincount(generator.zipf(1.3, generator.integers(1, 40)) % words, minlength=words) for _ in range(count)]
    )
    return sparse.csr_array(counts / counts.sum(axis=1, keepdims=True))


def test_a_long_document_keeps_its_commonest_words():
    documents = sparse.csr_array([[0.1, 0.4, 0.2, 0.3], [0, 0.5, 0.5, 0]])
    with patch.object(search, "MOST_WORDS", 2):
        cut = search.cut_to_most_words(documents)
    assert cut.toarray() == pytest.approx(np.array([[0, 4 / 7, 0, 3 / 7], [0, 0.5, 0.5, 0]]))


@given(
    st.integers(0, 1000),
    st.sampled_from([2, 20]),
    st.sampled_from([1e-3, 1, 100]),
    st.sampled_from([1, 8]),
    st.sampled_from([1, 600, 10**6]),
)
def test_pruned_neighbours_equal_brute_force(seed, dim, scale, shortlist, most_costs):
    generator = np.random.default_rng(seed)
    vectors = Vectors(map(str, range(80)), scale * generator.normal(size=(80, dim)))
    documents, query = random_documents(120, 80, generator), random_documents(1, 80, generator)
    costs = cdist(vectors.matrix[query.indices], vectors.matrix)
    rows = (documents[[n]] for n in range(120))
    expected = np.array([ot.emd2(query.data, row.data, np.ascontiguousarray(costs[:, row.indices])) for row in rows])
    # The shortest shortlist gives a poor threshold, which leaves several groups to search.
    with patch.multiple(search, _SHORTLIST_PER_NEIGHBOUR=shortlist, _GROUP=4, _MOST_COSTS=most_costs):
        distances, found = zip(*WmdIndex(vectors, documents).nearest(query.indices, query.data, 10))
    np.testing.assert_allclose(distances, np.sort(expected)[:10], rtol=1e-6)
    np.testing.assert_allclose(distances, expected[list(found)], rtol=1e-6)


@pytest.mark.parametrize("kind", [sparse.csr_array, sparse.csr_matrix])
def test_sparse_vectors_have_the_neighbours_of_their_dense_form(kind):
    generator = np.random.default_rng(0)
    matrix = generator.random((80, 50)) * (generator.random((80, 50)) < 0.2)
    documents, query = random_documents(60, 80, generator), random_documents(1, 80, generator)
    dense, thin = (
        WmdIndex(Vectors(map(str, range(80)), each), documents).nearest(query.indices, query.data, 10)
        for each in (matrix, kind(matrix))
    )
    np.testing.assert_allclose(thin, dense, rtol=1e-6)


def test_the_distance_equals_gensims():
    vectors = random_vectors("a b c d")
    keyed = KeyedVectors(8)
    keyed.add_vectors(vectors.words, vectors.matrix)
    index = WmdIndex(vectors, sparse.csr_array([[0, 0.25, 0.25, 0.5]]))
    expected = keyed.wmdistance(["a", "a", "b"], ["b", "c", "d", "d"], norm=False)
    assert index.distance(np.array([0, 1]), np.array([2 / 3, 1 / 3]), 0) == pytest.approx(expected, rel=1e-5)


@pytest.mark.filterwarnings("ignore:numItermax")
def test_an_unconverged_solve_is_never_accepted(monkeypatch):
    weights, costs = np.full(30, 1 / 30), np.random.default_rng(0).random((30, 30))
    monkeypatch.setattr(search, "ITERATION_LIMITS", (2, 100_000))
    assert search.transport_cost(weights, weights, costs) == pytest.approx(ot.emd2(weights, weights, costs))
    monkeypatch.setattr(search, "ITERATION_LIMITS", (2,))
    with pytest.raises(LexigraftError, match="did not converge"):
        search.transport_cost(weights, weights, costs)


def test_tfidf_neighbours_equal_scikit_learns(write):
    from sklearn.feature_extraction.text import TfidfTransformer
    from sklearn.neighbors import NearestNeighbors

    generator = np.random.default_rng(0)
    lines = [f"{n % 2} {' '.join(generator.choice(TOPICS[0], 40))}\n" for n in range(200)]
    documents = read_documents(write("d.txt", "".join(lines)))
    rows = TfidfTransformer(norm="l1").fit(documents.counts[documents.train]).transform(documents.counts).toarray()
    nearest = NearestNeighbors(n_neighbors=10, p=1).fit(rows[documents.train]).kneighbors(rows[documents.test])[1]
    votes = documents.labels[documents.train][nearest]
    expected = np.where(votes.mean(axis=1) == 0.5, votes[:, 0], votes.mean(axis=1) > 0.5)
    assert tfidf_knn(documents, documents.test).value == np.mean(expected == documents.labels[documents.test])


def test_good_vectors_classify_and_unknown_documents_are_counted(write):
    words = [word for topic in TOPICS for word in topic]
    vectors = Vectors(words, np.repeat(np.eye(4), 30, axis=0) + random_vectors(words, 4).matrix / 20)
    lines = [f"{n % 4} {' '.join(sentence)}\n" for n, sentence in enumerate(topic_sentences(120))]
    write("d/train.txt", "".join(lines[:100]) + "0 unheard\n")
    folder = write("d/test.txt", "".join(lines[100:]) + "3 unheard\n").parent
    rows = {row.metric: row for row in evaluate(vectors, documents=folder, classification=folder)}
    assert set(rows) == {"wmd_knn_accuracy", "encode_knn_accuracy", "tfidf_knn_accuracy", "linear_accuracy"}
    assert (rows["wmd_knn_accuracy"].value, rows["wmd_knn_accuracy"].covered, rows["wmd_knn_accuracy"].total) == (
        20 / 21,
        20,
        21,
    )
    assert rows["linear_accuracy"].value >= 20 / 21
