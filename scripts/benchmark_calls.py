"""Time each public method of `lexigraft.compat` beside gensim, and `Vectors.encode` beside model2vec.

    python scripts/benchmark_calls.py [PATTERN] [--run RUN --texts FILE]

The two sides take turns after a warm-up, and each time is the median of three. The worst ratio comes first. The
warm-up loads the compiled loops, so these are the times of a program that makes many calls.
"""

import argparse
import logging
import re
import statistics
import sys
import tempfile
import time
import warnings
from collections.abc import Callable, Iterator
from functools import cached_property, partial
from itertools import cycle
from pathlib import Path
from typing import Any, NamedTuple

import gensim.models
import numpy as np
from model2vec import StaticModel
from timing import SECONDS_TO_REST

import lexigraft
from lexigraft import compat

Call = Callable[[], object]
SECONDS_IN_A_TURN = 0.02


class Size(NamedTuple):
    """The keys and dimensions of vectors, the vocabulary of a model, and the words in one argument."""

    name: str
    keys: int
    dim: int
    model_keys: int
    words: int


SIZES = Size("small", 2000, 100, 1000, 4), Size("large", 77_000, 300, 20_000, 200)

# Each call is an expression over `Side`'s attributes, which is compiled once.
CALLS = {
    "most_similar": "kv.most_similar(a)",
    "most_similar, an analogy": "kv.most_similar([a, b], [c])",
    "most_similar_cosmul": "kv.most_similar_cosmul([a, b], [c])",
    "similar_by_vector": "kv.similar_by_vector(vector)",
    "similar_by_word": "kv.similar_by_word(a)",
    "similar_by_key": "kv.similar_by_key(a)",
    "relative_cosine_similarity": "kv.relative_cosine_similarity(a, b)",
    "similarity": "kv.similarity(a, b)",
    "distance": "kv.distance(a, b)",
    "distances": "kv.distances(a)",
    "distances, to some": "kv.distances(a, first)",
    "cosine_similarities": "kv.cosine_similarities(vector, block)",
    "closer_than": "kv.closer_than(a, b)",
    "rank": "kv.rank(a, b)",
    "doesnt_match": "kv.doesnt_match(first)",
    "rank_by_centrality": "kv.rank_by_centrality(first)",
    "most_similar_to_given": "kv.most_similar_to_given(a, first)",
    "n_similarity": "kv.n_similarity(first, second)",
    "wmdistance": "kv.wmdistance(first, second)",
    "get_mean_vector": "kv.get_mean_vector(first)",
    "get_mean_vector, of one": "kv.get_mean_vector([a])",
    "kv[key]": "kv[a]",
    "kv[keys]": "kv[first]",
    "kv[key] = vector": "spare.__setitem__(a, vector)",
    "key in kv": "(a in kv, '?' in kv)",
    "len": "len(kv)",
    "has_index_for": "kv.has_index_for(a)",
    "get_index": "kv.get_index(a)",
    "get_vector": "kv.get_vector(a)",
    "get_vector, norm=True": "kv.get_vector(a, norm=True)",
    "word_vec": "kv.word_vec(a)",
    "get_vecattr": "kv.get_vecattr(a, 'count')",
    "set_vecattr": "spare.set_vecattr(a, 'mark', 1)",
    "add_vectors": "library.KeyedVectors(dim).add_vectors(keys, matrix)",
    "add_vector": "fill(library.KeyedVectors(dim))",
    "add_vector, with room": "fill(library.KeyedVectors(dim, len(first)))",
    "fill_norms, force=True": "kv.fill_norms(force=True)",
    "fill_norms": "kv.fill_norms()",
    "init_sims": "model.init_sims()",
    "get_normed_vectors": "kv.get_normed_vectors()",
    "unit_normalize_all": "spare.unit_normalize_all()",
    "sort_by_descending_frequency": "model_to_sort.wv.sort_by_descending_frequency()",
    "vectors_for_all": "kv.vectors_for_all(first)",
    "evaluate_word_pairs": "kv.evaluate_word_pairs(pairs)",
    "evaluate_word_analogies": "kv.evaluate_word_analogies(analogies)",
    "KeyedVectors.save": "kv.save(f'{folder}/out.kv')",
    "KeyedVectors.load": "library.KeyedVectors.load(saved_vectors)",
    "save_word2vec_format, binary": "kv.save_word2vec_format(f'{folder}/out.bin', binary=True)",
    "save_word2vec_format, text": "model.wv.save_word2vec_format(f'{folder}/out.txt')",
    "load_word2vec_format, binary": "library.KeyedVectors.load_word2vec_format(binary_file, binary=True)",
    "load_word2vec_format, text": "library.KeyedVectors.load_word2vec_format(text_file)",
    "intersect_word2vec_format": "lockable.intersect_word2vec_format(text_file)",
    "Word2Vec.train, 20 sentences": "model.train(few, total_examples=20, epochs=1)",
    "Word2Vec.train, 20 sentences, 5 epochs": "model.train(few, total_examples=20, epochs=5)",
    "Word2Vec.train, 20 sentences, sg=1": "skipgram.train(few, total_examples=20, epochs=1)",
    "Word2Vec.train, 20 sentences, hs=1": "tree.train(few, total_examples=20, epochs=1)",
    "Word2Vec.train": "model.train(text, total_examples=len(text), epochs=1)",
    "Word2Vec.build_vocab": "library.Word2Vec(min_count=1).build_vocab(text)",
    "Word2Vec.build_vocab, update=True": "growing.build_vocab(few, update=True)",
    "Word2Vec.build_vocab_from_freq": "library.Word2Vec(min_count=1).build_vocab_from_freq(counts)",
    "Word2Vec.scan_vocab": "library.Word2Vec().scan_vocab(text)",
    "Word2Vec.prepare_vocab, prepare_weights": "prepare(library.Word2Vec(min_count=1))",
    "Word2Vec.reset_from": "library.Word2Vec().reset_from(model)",
    "Word2Vec.estimate_memory": "model.estimate_memory()",
    "Word2Vec.get_latest_training_loss": "model.get_latest_training_loss()",
    "Word2Vec.predict_output_word": "model.predict_output_word(few[0])",
    "Word2Vec.score, 20 sentences": "scorer.score(few, 20)",
    "Word2Vec.score": "scorer.score(text[:1000], 1000)",
    "Word2Vec.save": "model.save(f'{folder}/out.model')",
    "Word2Vec.load": "library.Word2Vec.load(saved_model)",
    "FastText, an unseen word": "fast.wv[next(unseen)]",
    "FastText, a known word": "fast.wv[a]",
    "FastText.most_similar, an unseen word": "fast.wv.most_similar(next(unseen))",
    "FastText.similarity, an unseen word": "fast.wv.similarity(a, next(unseen))",
    "FastText.get_sentence_vector": "fast.wv.get_sentence_vector(few[0])",
    "FastText.build_vocab": "library.FastText(min_count=1, bucket=bucket).build_vocab(text)",
    "FastText.train, 20 sentences": "fast.train(few, total_examples=20, epochs=1)",
    "FastText.save": "fast.save(f'{folder}/out.fast')",
    "FastText.load": "library.FastText.load(saved_fast)",
    "save_facebook_model": "library.fasttext.save_facebook_model(fast, f'{folder}/out.facebook')",
    "load_facebook_model": "library.fasttext.load_facebook_model(facebook_file)",
}


class Side:
    """One library's objects, made from the same seeded data as the other's when a call first needs them."""

    def __init__(self, library: Any, size: Size, folder: str) -> None:
        generator = np.random.default_rng(0)
        letters = generator.choice(list("aaeeeiioounnrrssttlcdmpbgh"), (2 * size.keys, 11)).tolist()
        spelt = list(dict.fromkeys("".join(each[: 5 + place % 7]) for place, each in enumerate(letters)))
        self.library, self.folder, self.dim, self.bucket = library, folder, size.dim, 10 * size.model_keys
        self.keys, self.unseen = spelt[: size.keys], cycle(spelt[size.keys :])
        self.matrix = generator.standard_normal((size.keys, size.dim), np.float32)
        self.a, self.b, self.c = self.keys[10:13]
        self.vector, self.block = self.matrix[5].copy(), self.matrix[: size.words]
        self.first, self.second = generator.choice(self.keys[:2000], (2, size.words)).tolist()
        self.counts = {key: 5 + size.model_keys // rank for rank, key in enumerate(self.keys[: size.model_keys], 1)}
        chances = np.array(list(self.counts.values())) / sum(self.counts.values())
        self.text = generator.choice(list(self.counts), (size.model_keys // 2, 20), p=chances).tolist()
        self.few = self.text[:20]
        self.pairs, self.analogies = f"{folder}/pairs.tsv", f"{folder}/analogies.txt"
        asked = generator.choice(self.keys, (300, 4)).tolist()
        Path(self.pairs).write_text("".join(f"{a}\t{b}\t{len(c)}\n" for a, b, c, _ in asked))
        Path(self.analogies).write_text(": all\n" + "".join(" ".join(each) + "\n" for each in asked[:40]))

    def call(self, expression: str) -> Call:
        names = {name: getattr(self, name) for name in compile(expression, "", "eval").co_names if hasattr(self, name)}
        return eval(f"lambda: {expression}", names)  # type: ignore[no-any-return]

    def fill(self, empty: Any) -> None:
        for key, row in zip(self.keys, self.block):
            empty.add_vector(key, row)

    def prepare(self, model: Any) -> None:
        model.raw_vocab = dict(self.counts)
        model.prepare_vocab()
        model.prepare_weights()

    def _vectors(self) -> Any:
        vectors = self.library.KeyedVectors(self.dim)
        vectors.add_vectors(self.keys, self.matrix)
        vectors.expandos["count"] = np.arange(len(self.keys), 0, -1)
        return vectors

    def _model(self, kind: str = "Word2Vec", **settings: Any) -> Any:
        model = getattr(self.library, kind)(min_count=1, **settings)
        model.build_vocab_from_freq(self.counts)
        model.train(self.text[:500], total_examples=500, epochs=1)
        for owner, table in ((model.wv, "vectors"), (model, "syn1neg"), (model, "syn1")):
            if hasattr(owner, table):  # They are ordinary arrays, as after a long text or a load.
                setattr(owner, table, getattr(owner, table).copy())
        return model

    def _saved(self, save: Callable[..., None], name: str, **options: Any) -> str:
        save(f"{self.folder}/{name}", **options)
        return f"{self.folder}/{name}"

    @cached_property
    def lockable(self) -> Any:
        vectors = self._model().wv
        vectors.vectors_lockf = np.ones(len(vectors), np.float32)
        return vectors

    kv = cached_property(lambda self: self._vectors())
    spare = cached_property(lambda self: self._vectors())
    model = cached_property(lambda self: self._model())
    model_to_sort = cached_property(lambda self: self._model())
    growing = cached_property(lambda self: self._model())
    skipgram = cached_property(lambda self: self._model(sg=1))
    tree = cached_property(lambda self: self._model(hs=1, negative=0))
    scorer = cached_property(lambda self: self._model(sg=1, hs=1, negative=0))
    fast = cached_property(lambda self: self._model("FastText", bucket=self.bucket))
    saved_vectors = cached_property(lambda self: self._saved(self.kv.save, "saved.kv"))
    saved_model = cached_property(lambda self: self._saved(self.model.save, "saved.model"))
    saved_fast = cached_property(lambda self: self._saved(self.fast.save, "saved.fast"))
    facebook_file = cached_property(
        lambda self: self._saved(partial(self.library.fasttext.save_facebook_model, self.fast), "saved.facebook")
    )
    text_file = cached_property(lambda self: self._saved(self.model.wv.save_word2vec_format, "saved.txt"))
    binary_file = cached_property(lambda self: self._saved(self.model.wv.save_word2vec_format, "v.bin", binary=True))


def seconds(calls: list[Call], clock: Callable[[], float], warm_up: float = SECONDS_IN_A_TURN) -> list[float]:
    """Return the median time of each call. The warm-up tells how many of them fill a turn."""
    repeats = []
    for call in calls:
        began, done = time.perf_counter(), 0
        while time.perf_counter() - began < warm_up:
            call()
            done += 1
        repeats.append(max(1, round(done * SECONDS_IN_A_TURN / warm_up)))
    turns: list[list[float]] = [[] for _ in calls]
    for _ in range(3):
        for call, count, own in zip(calls, repeats, turns):
            time.sleep(SECONDS_TO_REST)
            call()
            began = clock()
            for _ in range(count):
                call()
            own.append((clock() - began) / count)
    return [statistics.median(own) for own in turns]


def encodings(run: str, texts: Path, folder: str) -> Iterator[tuple[str, str, list[Call]]]:
    """Yield calls that encode one line after another, whole or cut short, with a run's vectors and their export."""
    vectors = lexigraft.load_vectors(run)
    peer = StaticModel.from_pretrained(lexigraft.export(run, Path(folder) / "model2vec", format="model2vec"))
    lines = [words for line in texts.read_text("utf-8").splitlines() if (words := line.split())]
    vectors.encode(" ".join(words) for words in lines[:200])  # This fits the n-grams for unseen words.
    for size, length, own in (("small", 12, lines[200::2]), ("large", 200, lines[201::2])):
        turns = [cycle([" ".join(words[:length]) for words in own]) for _ in range(2)]
        sides = zip((peer.encode, vectors.encode), turns)
        yield "Vectors.encode, one text", size, [lambda side=side, own=own: side(next(own)) for side, own in sides]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pattern", nargs="?", default="", help="Time only the calls whose names match this.")
    parser.add_argument("--run", help="A run, whose `encode` is timed beside model2vec.")
    parser.add_argument("--texts", type=Path, help="A file with a text to encode on each of some 10,000 lines.")
    parser.add_argument("--cpu", action="store_true", help="Measure CPU time, on a machine that is busy.")
    given = parser.parse_args()
    if bool(given.run) != bool(given.texts):
        parser.error("Give both --run and --texts, or neither.")
    logging.disable(logging.WARNING)
    warnings.simplefilter("ignore")
    clock, rows = time.process_time if given.cpu else time.perf_counter, []
    with tempfile.TemporaryDirectory() as folder:
        for size in SIZES:
            sides = [Side(library, size, tempfile.mkdtemp(dir=folder)) for library in (gensim.models, compat)]
            for _ in range(2 * 10**9 // (size.keys * size.dim) if size is SIZES[0] else 0):
                sides[1].kv.most_similar(sides[1].a)  # A long loop of searches loads the compiled one.
            for name, expression in CALLS.items():
                if re.search(given.pattern, name):
                    rows.append((name, size.name, *seconds([side.call(expression) for side in sides], clock)))
                    print(f"{name}, {size.name}: {rows[-1][2] / rows[-1][3]:.2f}", file=sys.stderr)
        if given.run:
            for name, size_name, calls in encodings(given.run, given.texts, folder):
                rows.append((name, size_name, *seconds(calls, clock)))
    print("| Call | Input | Peer, µs | lexigraft, µs | Times as fast |\n|---|---|---|---|---|")
    for name, size_name, theirs, ours in sorted(rows, key=lambda row: row[2] / row[3]):
        print(f"| {name} | {size_name} | {theirs * 1e6:,.2f} | {ours * 1e6:,.2f} | {theirs / ours:.2f} |")


if __name__ == "__main__":
    main()
