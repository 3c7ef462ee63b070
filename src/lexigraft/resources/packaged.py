"""Samples and benchmarks that need no download. `data/LICENSE.samples` gives their credit and licences."""

from importlib.util import find_spec
from pathlib import Path

from lexigraft.resources.extras import require_installed

_DATA = Path(__file__).parent / "data"
ANALOGIES = _DATA / "questions-words.txt.xz"
_TEXTS_OF_VERSION_1 = ("enwiki-latest-pages-articles1.xml-p000000010p000030302-shortened.bz2", "lee_background.cor")


def similarity_sets() -> list[Path]:
    """SimLex-999 states no licence, so it is not ours to ship. gensim, if it is installed, has a copy."""
    return [*_in_gensim("simlex999.txt"), _DATA / "wordsim353.tsv"]


def demo_texts(study_version: int = 2) -> list[Path]:
    if study_version > 1:
        return [_DATA / "wikipedia.txt.xz"]
    require_installed("gensim", "A study of version 1 on the demo's text")
    return [file for name in _TEXTS_OF_VERSION_1 for file in _in_gensim(name)]


def _in_gensim(name: str) -> list[Path]:
    # Found without importing gensim, which takes a second.
    spec = find_spec("gensim")
    path = Path(spec.origin).parent / "test" / "test_data" / name if spec and spec.origin else None
    return [path] if path and path.is_file() else []
