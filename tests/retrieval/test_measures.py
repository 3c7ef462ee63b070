"""BM25, the fit's gradient and the task's metrics, against other implementations."""

import json
from itertools import product

import numpy as np
import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.sparse import csr_array
from synthetic import QUICK, TOPICS, random_vectors, topic_sentences

import lexigraft
from lexigraft import LexigraftError
from lexigraft.cli.main import main
from lexigraft.corpus.passages import NOWHERE
from lexigraft.evaluation.evaluate import _shared_probe_words
from lexigraft.evaluation.tasks.retrieval import measures
from lexigraft.kernels.sparse_rows import descend, weighted_sums
from lexigraft.retrieval import cloze
from lexigraft.retrieval.bm25 import rm3_scores, word_scores
from lexigraft.retrieval.index import Index, build
from lexigraft.retrieval.passages import cut_document
from lexigraft.retrieval.segments import Segments
from lexigraft.text.tokenizer import Tokenizer
from lexigraft.text.vocabulary import Vocabulary

SENTENCES = topic_sentences(80)
WORDS = [word for topic in TOPICS for word in topic]


def index_of(texts):
    vectors = random_vectors("a b")
    vectors.vocabulary = Vocabulary(vectors.words, None, Tokenizer("xx"))
    model, segment = build([cut_document("", {}, [(text, NOWHERE)]) for text in texts], vectors, [], None)
    return Index(model, Segments([segment], [[]]))


def test_bm25_is_that_of_bm25s():
    bm25s = pytest.importorskip("bm25s")
    index, theirs = index_of(map(" ".join, SENTENCES)), bm25s.BM25(k1=1.2, b=0.75, method="lucene")
    theirs.index(SENTENCES, show_progress=False)
    for query in (SENTENCES[0], SENTENCES[1][:1] * 2 + SENTENCES[2]):
        ours = word_scores(index.reader.read(", ".join(query)), len(SENTENCES))  # Commas keep words from being pairs.
        np.testing.assert_allclose(ours, theirs.get_scores(query), rtol=1e-5)


@given(st.lists(st.lists(st.sampled_from("abc,"), min_size=1, max_size=9), min_size=1, max_size=6))
@settings(max_examples=30)
def test_a_pair_is_held_where_its_words_are_neighbours(texts):
    texts = [" ".join(each) for each in texts]
    segments = index_of(texts).segments
    for pair in product("abc", repeat=2):
        assert segments.holders(pair).passages.tolist() == [n for n, text in enumerate(texts) if " ".join(pair) in text]


def test_feedback_adds_the_best_passages_words():
    index = index_of(["a b", "b c", "d e"])
    a, b = (word_scores(index.reader.read(word), 3) for word in "ab")
    found = rm3_scores(index.reader.read("a"), index.reader, index.segments, None)
    np.testing.assert_allclose(found, 0.75 * a + 0.25 * b, rtol=1e-5)


@given(st.integers(0, 10_000))
def test_the_metrics_are_trec_evals(seed):
    pytrec_eval, generator = pytest.importorskip("pytrec_eval"), np.random.default_rng(seed)
    ranked = list(map(str, generator.permutation(200)[: generator.integers(1, 150)]))
    grades = {str(id): int(generator.integers(1, 4)) for id in generator.permutation(200)[: generator.integers(1, 40)]}
    evaluator = pytrec_eval.RelevanceEvaluator({"q": grades}, {"ndcg_cut_10", "map", "recall_100"})
    found = evaluator.evaluate({"q": {id: -float(rank) for rank, id in enumerate(ranked)}})["q"]
    assert measures(ranked, grades) == pytest.approx([found[name] for name in ("ndcg_cut_10", "map", "recall_100")])


def test_the_fits_step_is_autograds_with_adagrad():
    generator = np.random.default_rng(0)
    weights = (generator.random((12, 30)) * (generator.random((12, 30)) < 0.3)).astype(np.float32)
    table = generator.normal(size=(30, 8)).astype(np.float32)
    theirs = torch.tensor(table, requires_grad=True)
    spans, rests = torch.nn.functional.normalize(torch.from_numpy(weights) @ theirs).chunk(2)
    torch.nn.functional.cross_entropy(
        spans @ rests.T / cloze.FOR_SEARCH.temperature, torch.arange(6), reduction="sum"
    ).backward()
    expected = table - 0.1 * (theirs.grad / (theirs.grad.square().mean(1, keepdim=True) + 1e-12).sqrt()).numpy()
    sparse = csr_array(weights)
    descend(sparse, cloze.contrast_gradient(weighted_sums(sparse, table)), table, np.zeros(30, np.float32), 0.1)
    np.testing.assert_allclose(table, expected, atol=1e-4)


@given(
    st.lists(st.sampled_from(["word ", "end. ", "\n", "字" * 50, "x" * 900]), max_size=60).map(
        lambda each: "".join(each) * 9
    )
)
def test_passages_lose_no_text_and_stay_short(text):
    pieces = [each.text for each in cut_document("", {}, [(text, NOWHERE)]).passages]
    assert "".join("".join(pieces).split()) == "".join(text.split())
    assert max(map(len, pieces)) <= 4000


@pytest.fixture
def collection(write):
    """Each query is a word that no document holds, and its topic's documents are relevant."""
    documents = [
        {"_id": n, "text": " ".join(w for w in each if not w.endswith("ak"))} for n, each in enumerate(SENTENCES)
    ]
    write("c/corpus.jsonl", "".join(json.dumps(each) + "\n" for each in documents))
    write("c/queries.jsonl", "".join(json.dumps({"_id": f"q{n}", "text": TOPICS[n % 4][0]}) + "\n" for n in range(8)))

    def with_judgements(name, line, header=""):
        rows = "".join(line.format(f"q{n}", id, int(id % 4 == n % 4)) for n in range(8) for id in range(80))
        return write(f"c/{name}", header + rows).parents[name.count("/")]

    return with_judgements


def topical():
    return lexigraft.Vectors(WORDS, np.eye(4)[np.arange(120) // 30])


@pytest.mark.parametrize(
    "form",
    [
        ("qrels/test.tsv", "{}\t{}\t{}\n", "query-id\tcorpus-id\tscore\n"),
        ("qrels.txt", "{} 0 {} {}\n"),
        ("qrels.csv", "{2};{1};{0}\r\n\r\n", "Judged in May\r\nRelevance;Doc ID;Query ID\r\n"),
    ],
    ids=["BEIR", "TREC", "a spreadsheet's"],
)
def test_the_task_sets_bm25_beside_the_vectors(collection, form):
    scores = {row.metric: row.value for row in lexigraft.evaluate(topical(), retrieval=collection(*form))}
    names = ("ndcg10_vectors", "map_hybrid", "ndcg10_bm25", "recall100_bm25_rm3", "ndcg10_vectors_minus_bm25")
    assert [scores[name] for name in names] == pytest.approx([1, 1, 0, 0, 1])


def test_a_lexicons_synonyms_and_a_second_set_are_measured(collection, write):
    lexicon = write("g.csv", "term,synonym\n" + "".join(f"{topic[0]},{topic[1]}\n" for topic in TOPICS))
    sets = {"random": random_vectors(WORDS), "topical": topical()}
    rows = lexigraft.evaluate(sets, retrieval=collection("qrels.txt", "{} 0 {} {}\n"), lexicon=lexicon)
    lows = {row.metric: row.low for row in rows}
    assert lows["ndcg10_bm25_synonyms_minus_bm25"] > 0.3
    assert lows["ndcg10_vectors_difference"] > 0.1


def test_a_split_that_is_not_clear_is_refused(collection):
    for name in ("dev", "train"):
        folder = collection(f"qrels/{name}.tsv", "{}\t{}\t{}\n")
    with pytest.raises(LexigraftError, match="dev.tsv, train.tsv.*::split="):
        lexigraft.evaluate(topical(), retrieval=folder)
    assert lexigraft.evaluate(topical(), retrieval=f"{folder}::split=dev")[0].dataset == "c-dev"


def test_the_task_runs_each_epoch(collection, corpus, tmp_path):

    options = QUICK | {
        "evaluation.tasks": ["retrieval"],
        "evaluation.retrieval": collection("qrels.txt", "{} 0 {} {}\n"),
    }
    lexigraft.train(corpus, tmp_path / "run", options=options)
    epochs = json.loads((tmp_path / "run" / "metrics.json").read_text())["epochs"]
    assert [epoch["retrieval/c/ndcg10_vectors"] > 0.9 for epoch in epochs] == [True, True]


def test_a_querys_own_copy_is_not_ranked_but_a_document_that_only_has_its_id_is(write):
    texts = {f"a{n}": " ".join(WORDS[4 * n : 4 * n + 4]) for n in range(6)}
    answers = {f"b{n}": " ".join(WORDS[4 * n : 4 * n + 3]) for n in range(6)}
    queries = texts | {"b0": f"{WORDS[100]} {WORDS[0]} {WORDS[101]} {WORDS[102]}"}
    for name, own in {"corpus": texts | answers, "queries": queries}.items():
        write(f"c/{name}.jsonl", "".join(json.dumps({"_id": id, "text": text}) + "\n" for id, text in own.items()))
    qrels = write("c/qrels.txt", "".join(f"a{n} 0 b{n} 1\n" for n in range(6)) + "b0 0 b0 1\n")
    scores = {row.metric: row.value for row in lexigraft.evaluate(topical(), retrieval=qrels.parent)}
    assert scores["map_bm25"] == pytest.approx(1)


@pytest.fixture(scope="module")
def manual(tmp_path_factory):
    """A run whose glossary alone links `duckbill` with the page on the platypus."""
    folder = tmp_path_factory.mktemp("sheets")
    (folder / "docs" / "zoo").mkdir(parents=True)
    for number, words in enumerate(SENTENCES[:20]):
        (folder / "docs" / f"{number}.txt").write_text(" ".join(words * 9))
    (folder / "docs" / "zoo" / "platypus.md").write_text("# Odd mammals\n\nThe platypus lays eggs.")
    (folder / "docs" / "zoo" / "walrus.md").write_text("# Tusks\n\nThe walrus digs for clams.")
    (folder / "g.csv").write_text("term,synonym\nduckbill,platypus\nzbak,zbal\n")
    options = QUICK | {"data.lexicon": folder / "g.csv", "search.width": 32}
    lexigraft.train(folder / "docs", folder / "run", config="search", options=options)
    return folder / "run"


@pytest.mark.parametrize(
    "sheet",
    [
        "question,document\nduckbill,zoo/platypus.md\nclams,zoo/walrus.md\n",
        "My test\r\n\r\nNo;Right document;Query\r\n1;odd  mammals;duckbill\r\n2;zoo\\Walrus.md;clams\r\n;;\r\n",
        "duckbill\tplatypus\nclams\tfile:///home/docs/zoo/walrus.md#tusks\n",
    ],
    ids=["plain", "a spreadsheet's", "no headings"],
)
def test_a_sheet_of_questions_is_scored_with_and_without_the_glossary(manual, write, sheet):
    scores = {row.metric: row.value for row in lexigraft.evaluate(manual, retrieval=write("questions.csv", sheet))}
    ways = ("bm25", "vectors", "hybrid")
    assert [scores[f"map_{way}"] for way in ways] == pytest.approx([0.5] * 3)
    assert [scores[f"map_{way}_synonyms"] for way in ways] == pytest.approx([1] * 3)


@pytest.mark.parametrize(
    ("sheet", "message"),
    [
        ("question,document\nclams,zoo/walrus.md\neggs,zoo/platipus.md\n", "line 3.*platipus.*zoo/platypus.md"),
        ("a,b,c\nd,e,f\n", "::columns=QUESTION,DOCUMENT"),
        ("question,document\n", "no row with a question"),
    ],
)
def test_a_sheet_that_is_not_understood_is_refused(manual, write, sheet, message):
    with pytest.raises(LexigraftError, match=message):
        lexigraft.evaluate(manual, retrieval=write("questions.csv", sheet))


def test_the_table_marks_the_default_search_and_says_which_gains_are_beyond_chance(manual, write, capsys):
    sheet = write("questions.csv", "question,document\n" + "".join(f"duckbill{'?' * n},platypus\n" for n in range(6)))
    assert main(["evaluate", str(manual), "--retrieval", str(sheet)]) == 0
    out = capsys.readouterr().out
    assert "nDCG@10, the default search (vectors and BM25), with the glossary" in out
    assert "the default search changes nDCG@10 by +0.000 [+0.000, +0.000]: not beyond chance" in out
    assert "the glossary changes the default search's nDCG@10 by +1.000 [+1.000, +1.000]: better, beyond chance" in out


def test_the_page_shows_the_neighbours_of_words_that_all_sets_have():
    shared = ["otter", "heron", "badger", "stoat", "raven", "adder"]
    sets = {
        "a": random_vectors([*(f"zbak{letter}" for letter in "abcdefghijkl"), *shared]),
        "b": random_vectors(shared),
    }
    assert sorted(_shared_probe_words(list(sets.values()))) == sorted(shared)
