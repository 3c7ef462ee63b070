"""The figures of suggest, compare and explore.

    python scripts/benchmark_analysis.py recovery CORPUS LEXICON   # train without a fifth of the links, and find them
    python scripts/benchmark_analysis.py swaps CORPUS FOLDER       # swap five pairs of words in one half
    python scripts/benchmark_analysis.py size                      # memory for 200,000 words
    python scripts/benchmark_analysis.py page PAGE.html            # its size, and the time of a search

CORPUS is a prepared corpus. The runs on its halves are kept in FOLDER.
"""

import shutil
import sys
import tempfile
from collections import defaultdict
from pathlib import Path

import numpy as np
from processes import python

import lexigraft
from lexigraft.evaluation.held_out_links import choose_held_out, synonym_rows
from lexigraft.lexicon.links import term_rows

SWAPS = (("music", "river"), ("church", "energy"), ("king", "computer"), ("language", "ship"), ("film", "species"))
QUIET = {"evaluation.tasks": []}
LARGE = """
import sys, numpy, lexigraft
generator, words, lexicon = numpy.random.default_rng(0), [f"w{n}" for n in range(200_000)], lexigraft.Lexicon()
def vectors():
    return lexigraft.Vectors(words, generator.standard_normal((len(words), 300), numpy.float32))
for first, second in generator.integers(len(words), size=(2500, 2)):
    lexicon.add(words[first], words[second])
lexigraft.compare(vectors(), vectors()) if sys.argv[1] == "compare" else lexigraft.suggest(vectors(), lexicon=lexicon)
"""
SEARCH = """(word) => new Promise((done) => {
    const began = performance.now(), box = document.getElementById("query");
    box.value = word;
    box.dispatchEvent(new Event("input"));
    box.form.requestSubmit();
    requestAnimationFrame(() => setTimeout(() => done(performance.now() - began)));
})"""


def recovery(corpus: str, name: str, trained: str | None = None) -> None:
    """Measure how many of a lexicon's hidden synonyms `suggest` finds again.

    A run that is already `trained` on the corpus serves too, since its tables have seen no lexicon.
    """
    prepared = lexigraft.Corpus(corpus)
    whole, words = lexigraft.load_lexicon(name, language=prepared.settings.language), prepared.words
    held = choose_held_out(synonym_rows(whole, prepared.vocabulary), 0)
    rest = whole.without(
        [], [key for key, row in zip(whole.keys, term_rows(whole, prepared.vocabulary)) if row in held]
    )
    with tempfile.TemporaryDirectory() as run:
        if not trained:
            lexigraft.train(prepared, run, options={**QUIET, "specialize": []})
        text = lexigraft.load_vectors(trained or run, table="sum")
    vectors = lexigraft.specialize(text, method="graft", lexicon=rest)

    suggested = defaultdict(list)
    for row in lexigraft.suggest(vectors, lexicon=rest, corpus=prepared):
        term, candidate = (vectors.find(row[side]) for side in ("term", "candidate"))
        if term is not None:
            suggested[words[term]].append(None if candidate is None else words[candidate])
    nearest = vectors.most_similar_each([words[term] for term in held], 10)
    by_cosine = {words[term]: list(dict(found)) for term, found in zip(held, nearest)}
    for method, ranked in (("suggest", suggested), ("cosine", by_cosine)):
        found = sum(any(words[each] in ranked[words[term]][:10] for each in own) for term, own in held.items())
        print(f"{method}: a synonym for {found / len(held):.1%} of {len(held):,} terms")


def swaps(corpus: str, folder: str) -> None:
    sentences, swapped = list(lexigraft.Corpus(corpus)), {**dict(SWAPS), **{b: a for a, b in SWAPS}}
    half = len(sentences) // 2
    changed = [[swapped.get(word, word) for word in each] for each in sentences[half:]]
    halves = {"first": sentences[:half], "second": changed}
    for name, text in halves.items():
        lexigraft.train(
            text, Path(folder, name), options={**QUIET, "specialize": [], "trainer.max_epochs": 5}, resume=True
        )
    found = [each["word"] for each in lexigraft.compare(*(Path(folder, name) for name in halves), topn=20)]
    print(f"{len(swapped.keys() & found)} of the 10 are among the first 20: {', '.join(found)}")


def size() -> None:
    for name in ("suggest", "compare"):
        done = python(LARGE, name)
        print(f"{name}: {done.gigabytes:.2f} GB, {done.seconds:.0f} s")


def page(path: str) -> None:
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        tab = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        tab.goto(Path(path).resolve().as_uri())
        words = tab.evaluate("words")
        times = [tab.evaluate(SEARCH, word) for word in words[:: len(words) // 30]]
    print(f"{len(words):,} words, {Path(path).stat().st_size / 1e6:.1f} MB")
    print(f"A search, until it is drawn: median {np.median(times):.0f} ms, longest {max(times):.0f} ms")


if __name__ == "__main__":
    {"recovery": recovery, "swaps": swaps, "size": size, "page": page}[sys.argv[1]](*sys.argv[2:])
