"""Invented text whose structure is known, and settings that learn it in a moment."""

import numpy as np

import lexigraft
from lexigraft.lexicon.lexicon import RELATIONS

TOPICS = [[f"{topic}{first}{second}" for first in "aeiou" for second in "klmnpr"] for topic in ("zb", "zc", "zd", "zf")]

QUICK = {
    "model.dim": 20,
    "data.sample": 0,
    "data.synonym_ratio": 0,
    "graft": False,
    "model.vectors": "input",
    "trainer.max_epochs": 2,
    "trainer.accelerator": "cpu",
    "evaluation.tasks": [],
}
QUICK_TREES = {
    "model.dim": 16,
    "model.hidden": 16,
    "model.softmax_samples": 16,
    "model.neighbour_sample": 0,
    "data.batch_size": 16,
    "trainer.max_epochs": 2,
    "trainer.accelerator": "cpu",
    "evaluation.tasks": [],
}


def topic_sentences(count, seed=0):
    """Each sentence draws its words from one topic."""
    generator = np.random.default_rng(seed)
    return [generator.choice(TOPICS[n % len(TOPICS)], generator.integers(3, 12)).tolist() for n in range(count)]


def random_heads(size, generator):
    """Each word's head, counted from 1, with 0 for the root."""
    order, heads = generator.permutation(size), np.zeros(size, int)
    for place in range(1, size):
        heads[order[place]] = order[generator.integers(place)] + 1
    return heads.tolist()


def conllu(rows):
    """One sentence, from rows of word, tag, head and relation."""
    lines = (
        f"{n}\t{word}\t_\t{tag}\t_\t_\t{head}\t{relation}\t_\t_\n"
        for n, (word, tag, head, relation) in enumerate(rows, 1)
    )
    return "".join(lines) + "\n"


def write_conllu(path, sentences):
    generator = np.random.default_rng(0)
    trees = (zip(words, random_heads(len(words), generator)) for words in sentences)
    path.write_text("".join(conllu([(word, "NOUN", head, "dep") for word, head in tree]) for tree in trees))
    return path


def topic_contrast(vectors):
    """The mean cosine within a topic, less that across topics."""
    within = np.mean([vectors.similarity(topic[n], topic[n + 1]) for topic in TOPICS for n in range(10, 29)])
    return within - np.mean(
        [vectors.similarity(TOPICS[t][n], TOPICS[t - 1][n]) for t in range(4) for n in range(10, 30)]
    )


def random_vectors(words, dim=8, seed=0):
    words = words.split() if isinstance(words, str) else list(words)
    return lexigraft.Vectors(words, np.random.default_rng(seed).normal(size=(len(words), dim)))


def flags(options):
    """Options as command-line arguments."""
    return [f"--{name}={value}" for name, value in options.items()]


def pairs_of(band):
    """A band's pairs, as (focus, context, is_augmented)."""
    contexts, masks = band.contexts.tolist(), band.masks.tolist()
    return [
        (word, contexts[place + bit - band.window], flag)
        for words, flags in zip(band.focus.tolist(), band.is_augmented.tolist())
        for place, (word, flag) in enumerate(zip(words, flags))
        for bit in range(2 * band.window + 1)
        if word >= 0 and masks[place] >> bit & 1
    ]


def links(lexicon):
    """Every link as text: a~b for synonyms, a!b for antonyms, a<b for a broader b, and a-b for the rest."""
    marks = {"synonyms": "~", "antonyms": "!", "broader": "<"}
    found = set()
    for first, second, relation, *_ in zip(*lexicon.links):
        pair, mark = (lexicon.keys[first], lexicon.keys[second]), marks.get(RELATIONS[relation], "-")
        found.add(mark.join(pair if mark == "<" else sorted(pair)))
    return found
