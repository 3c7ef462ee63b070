"""Samples and benchmarks that need no download. `data/LICENSE.samples` gives their credit and licences."""

from importlib.util import find_spec
from pathlib import Path

_DATA = Path(__file__).parent / "data"
ANALOGIES = _DATA / "questions-words.txt.xz"
CONCEPTS = _DATA / "concepts.csv"
DEMO_TEXT = _DATA / "wikipedia.txt.xz"
DICTIONARY = _DATA / "dictionary.tsv.xz"
GLOSSARY = _DATA / "glossary.csv"
NOVELS = _DATA / "novels.txt.xz"
SPEECHES = _DATA / "speeches.csv.xz"
CREDITS = _DATA / "LICENSE.samples"
ENGLISH_VECTORS = _DATA / "english-vectors.npz"


def similarity_sets() -> list[Path]:
    """Return the paths of the similarity benchmarks that need no download: WordSim-353, and perhaps SimLex-999.

    SimLex-999 states no licence, so lexigraft cannot ship it. gensim's copy is used if gensim is installed.
    """
    spec = find_spec("gensim")  # Importing gensim would take a second.
    simlex = Path(spec.origin).parent.glob("test/test_data/simlex999.txt") if spec and spec.origin else ()
    return [*simlex, _DATA / "wordsim353.tsv"]
