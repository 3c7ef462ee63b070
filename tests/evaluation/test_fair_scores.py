"""A score never comes from a leak or from cropping."""

import numpy as np
from synthetic import TOPICS, random_vectors, topic_sentences

import lexigraft
from lexigraft.evaluation.documents import read_documents

WORDS = [word for topic in TOPICS for word in topic]


def test_copies_of_a_document_stay_on_one_side(write):
    generator = np.random.default_rng(0)
    originals = [(" ".join(generator.choice(WORDS, 12)), "ab"[n % 2]) for n in range(100)]
    copies = [(form, label) for text, label in originals for form in [text, text.upper(), f"{text}!"] * 4]
    file = write("posts.tsv", "text\tlabel\n" + "".join(f"{text}\t{label}\n" for text, label in copies))
    documents = read_documents(file)
    trained, tested = (
        {row.tobytes() for row in documents.counts[rows].toarray()} for rows in (documents.train, documents.test)
    )
    assert (len(trained), len(tested), len(trained & tested)) == (80, 20, 0)
    assert all(row.value < 0.8 for row in lexigraft.evaluate(random_vectors(WORDS), documents=file))


def test_sentences_are_read_whole_beside_a_smaller_set(write, benchmark_file):
    sentences = [" ".join(words) for words in topic_sentences(60)]
    file = write("sts.tsv", "".join(f"{sentences[n]}\t{sentences[n + 30]}\t{n % 5}\n" for n in range(30)))
    large, small = random_vectors(WORDS), random_vectors(WORDS[::6])
    alone = lexigraft.evaluate({"large": large}, sentences=file)
    beside = lexigraft.evaluate({"large": large, "small": small}, sentences=file, similarity=benchmark_file)
    assert [row for row in beside if (row.task, row.vectors) == ("sentences", "large")] == alone
