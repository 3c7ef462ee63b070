"""Measure how good and how fast `terms` is, what phrases add to `prepare`, and how a lexicon's cost grows.

python scripts/benchmark_terms.py TEXT                Time all of these.
python scripts/benchmark_terms.py TEXT --short        Time only `prepare` and `terms`.
python scripts/benchmark_terms.py ACTER --precision   ACTER has folders such as en-wind, with text.txt and terms.txt.
"""

import argparse
import sys
import tempfile
from collections import defaultdict
from pathlib import Path

import numpy as np
from processes import measured, python

import lexigraft
from lexigraft.corpus.prepare import open_documents, settings_as_written
from lexigraft.terminology.evidence import gather_evidence
from lexigraft.terminology.finding import FoundTerm, find_candidates
from lexigraft.terminology.words import CorpusWords

CUTS = (100, 500)
GRAFT = """
import sys, time, numpy, lexigraft
from lexigraft.specialization import graft
began, size = time.perf_counter(), int(sys.argv[2])
lexicon = lexigraft.load_lexicon(sys.argv[1])
print(f"loaded in {time.perf_counter() - began:.1f} s", end="")
if size:
    matrix = numpy.random.default_rng(0).standard_normal((size, 100), numpy.float32)
    vectors, began = lexigraft.Vectors([f"term{n}" for n in range(size)], matrix), time.perf_counter()
    lexigraft.specialize(vectors, method="graft", lexicon=lexicon)
    print(f", grafted in {time.perf_counter() - began:.1f} s", end="")
"""


def c_values(runs: list[tuple[int, ...]], counts: np.ndarray) -> np.ndarray:
    """Compute the C-value (Frantzi et al. 2000), with log2(1 + words), so that single words score too."""
    containing = defaultdict(list)
    for run, count in zip(runs, counts):
        for part in {run[at : at + size] for size in range(1, len(run)) for at in range(len(run) - size + 1)}:
            containing[part].append(count)
    nested = [np.mean(containing.get(run, 0)) for run in runs]
    return np.log2(1 + np.array(list(map(len, runs)))) * (counts - nested)


def rankings(text: Path, language: str) -> dict[str, list[str]]:
    """Rank a text's terms, and the same candidates by their frequency and by their C-value."""
    corpus = open_documents(text, settings_as_written(language=language))
    words = CorpusWords(corpus, language)
    candidates = find_candidates(corpus, words, language, None)[0].runs
    runs, ranked = candidates.as_tuples(), {}
    for name, scores in {"frequency": candidates.counts, "C-value": c_values(runs, candidates.counts)}.items():
        first = [FoundTerm([runs[at]], 0, "", "") for at in np.argsort(-scores, kind="stable")[: max(CUTS)]]
        ranked[name] = [each.spellings[0] for each in gather_evidence(first, corpus, words, language)]
    return ranked | {"terms": [row["term"] for row in lexigraft.terms(text, language=language, topn=max(CUTS))]}


def precision(root: Path) -> None:
    shares = defaultdict(list)
    folders = sorted((each for each in root.iterdir() if each.is_dir()), key=lambda each: each.name[3:] + each.name)
    for folder in folders:
        listed = {
            line.split("\t")[0].strip().lower() for line in (folder / "terms.txt").read_text("utf-8").splitlines()
        }
        text, ranked = folder / "text.txt", rankings(folder / "text.txt", folder.name[:2])
        ranked["terms, as xx"] = [row["term"] for row in lexigraft.terms(text, language="xx", topn=max(CUTS))]
        for name, terms in ranked.items():
            for cut in CUTS:
                shares[cut, name].append(sum(term.lower() in listed for term in terms[:cut]) / cut)
    print(f"{'':24}", *(f"{folder.name:>8}" for folder in folders), "    mean")
    for (cut, name), own in sorted(shares.items(), key=lambda each: each[0][0]):
        print(f"{f'first {cut}: {name}':24}", *(f"{share:8.2f}" for share in own), f"{np.mean(own):8.3f}")


def speed(text: Path, folder: Path, short: bool) -> None:
    lexigraft_ = sys.executable, "-m", "lexigraft"
    prepare = *lexigraft_, "prepare", text, "--overwrite", "--out", folder / "corpus"
    plain = measured(*prepare).seconds
    # The cache is empty, so this reads the text too.
    terms = measured(*lexigraft_, "terms", text, "--out", folder / "terms.csv", LEXIGRAFT_CACHE=str(folder / "cache"))
    print(f"prepare: {plain:.1f} s")
    print(f"terms: {terms.seconds:.1f} s, {terms.seconds / plain:.2f} times as long, {terms.gigabytes:.2f} GB")
    if short:
        return
    joined = measured(*prepare, "--phrases=true").seconds
    print(f"prepare with phrases: {joined:.1f} s, {joined / plain:.2f} times as long")
    for links, grafted in ((250_000, False), (1_000_000, False), (100_000, True), (400_000, True)):
        path, pairs = folder / "links.tsv", np.random.default_rng(0).integers(links // 4, size=(links, 2))
        np.savetxt(path, pairs, "term%d", "\t", header="word\tsynonym", comments="")
        done = python(GRAFT, path, links // 4 if grafted else 0)
        print(f"{links:,} links among {links // 4:,} words: {done.printed}, {done.gigabytes:.2f} GB")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("path", type=Path)
    parser.add_argument("--short", action="store_true")
    parser.add_argument("--precision", action="store_true")
    given = parser.parse_args()
    if given.precision:
        precision(given.path)
    else:
        with tempfile.TemporaryDirectory() as scratch:
            speed(given.path, Path(scratch), given.short)
