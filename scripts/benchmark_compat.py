"""The whole call `Word2Vec(corpus_file=TEXT, sg=1)`, in gensim and in lexigraft.compat.

    python scripts/benchmark_compat.py TEXT FOLDER

TEXT has a tokenised sentence on each line. FOLDER holds the five benchmarks under their published names.
"""

import sys
import tempfile
from pathlib import Path

from processes import python
from scoring import five, with_mean

CALL = """
import importlib, sys, time
Word2Vec = importlib.import_module(sys.argv[1]).Word2Vec
began = time.perf_counter()
model = Word2Vec(corpus_file=sys.argv[2], sg=1)
print(time.perf_counter() - began)
model.wv.save_word2vec_format(sys.argv[3], binary=True)
"""

with tempfile.TemporaryDirectory() as folder:
    seconds = {}
    for library in ("lexigraft.compat", "gensim.models"):
        out = Path(folder, f"{library}.bin")
        seconds[library] = float(python(CALL, library, sys.argv[1], out).printed)
        print(f"{library:17} {seconds[library]:6.1f} s, scores {with_mean(five(out, Path(sys.argv[2])))}", flush=True)
    print(f"{seconds['gensim.models'] / seconds['lexigraft.compat']:.1f} times as fast")
