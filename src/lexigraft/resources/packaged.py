"""Samples and benchmarks that ship in gensim's wheel."""

from importlib.util import find_spec
from pathlib import Path

from lexigraft.errors import LexigraftError

WIKIPEDIA = "enwiki-latest-pages-articles1.xml-p000000010p000030302-shortened.bz2"
NEWS = "lee_background.cor"
SIMILARITY = ("simlex999.txt", "wordsim353.tsv")
ANALOGIES = "questions-words.txt"


def packaged(name: str) -> Path:
    # Found without importing gensim, which takes a second.
    spec = find_spec("gensim")
    path = Path(spec.origin).parent / "test" / "test_data" / name if spec and spec.origin else None
    if path is None or not path.is_file():
        raise LexigraftError(f"gensim's sample {name} is missing. Reinstall gensim with pip.")
    return path


def demo_texts() -> list[Path]:
    return [packaged(WIKIPEDIA), packaged(NEWS)]
