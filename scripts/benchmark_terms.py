"""What phrases add to `prepare`'s time, and how loading a lexicon and grafting it grow with its size.

python scripts/benchmark_terms.py TEXT
"""

import sys
import tempfile
from pathlib import Path

import numpy as np
from processes import measured, python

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

with tempfile.TemporaryDirectory() as folder:
    prepare = [
        sys.executable,
        "-m",
        "lexigraft",
        "prepare",
        sys.argv[1],
        "--overwrite",
        "--out",
        Path(folder, "corpus"),
    ]
    plain, joined = (measured(*prepare, f"--phrases={phrases}").seconds for phrases in (False, True))
    print(f"prepare: {plain:.1f} s, and with phrases {joined:.1f} s, {joined / plain:.2f} times as long")
    for links, grafted in ((250_000, False), (1_000_000, False), (100_000, True), (400_000, True)):
        path, pairs = Path(folder, "links.tsv"), np.random.default_rng(0).integers(links // 4, size=(links, 2))
        np.savetxt(path, pairs, "term%d", "\t", header="word\tsynonym", comments="")
        done = python(GRAFT, path, links // 4 if grafted else 0)
        print(f"{links:,} links among {links // 4:,} words: {done.printed}, {done.gigabytes:.2f} GB")
