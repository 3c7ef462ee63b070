"""The engineered feature vectors of Ramírez Echavarría (2022), section 3.4.3.

They are binary: a word has each feature or lacks it.
"""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence

import numpy as np

from lexigraft.baselines.liwc import Liwc
from lexigraft.baselines.settings import FeatureSource
from lexigraft.baselines.transformer import load_pretrained
from lexigraft.console import log
from lexigraft.errors import require
from lexigraft.lexicon.framenet import frame_members
from lexigraft.resources.nltk_data import wordnet_reader
from lexigraft.vectors.vectors import Vectors

Features = Callable[[str], Iterable[str]]


def feature_vectors(
    words: list[str], sources: Sequence[FeatureSource], model: str, liwc: Liwc | None, min_words: int
) -> Vectors:
    """Build a sparse binary vector for each word, with one column for each feature from `sources` and `liwc`.

    Features that fewer than `min_words` words have are dropped. `model` names the tokenizer for word pieces.
    """
    from scipy import sparse

    makers = {
        "wordpiece": lambda: _word_piece_extractor(model),
        "wordnet": _wordnet_extractor,
        "framenet": _frame_extractor,
    }
    extractors = [makers[source]() for source in sources]
    if liwc:
        extractors.append(lambda word: (f"liwc_{name}" for name in liwc.categories(word)))
    found = [{feature for extract in extractors for feature in extract(word)} for word in words]
    uses = Counter(feature for features in found for feature in features)
    columns = {
        name: column for column, name in enumerate(sorted(name for name, count in uses.items() if count >= min_words))
    }
    require(columns, f"No feature is shared by {min_words} words, so the vectors would be empty. Lower --min_words.")
    rows = [sorted(columns[name] for name in features if name in columns) for features in found]
    offsets = np.cumsum([0, *map(len, rows)])
    matrix = sparse.csr_array(
        (np.ones(offsets[-1]), [column for row in rows for column in row], offsets),
        (len(words), len(columns)),
    )
    log.info(
        "Built %s features. %s of %s words have none of them, and get a zero vector.",
        f"{len(columns):,}",
        f"{sum(not row for row in rows):,}",
        f"{len(words):,}",
    )
    return Vectors(words, matrix, features=list(columns))


def _word_piece_extractor(model: str) -> Features:
    """Return a function that lists a word's subword pieces under the model's tokenizer, as feature names."""
    tokenizer = load_pretrained("AutoTokenizer", model)
    return lambda word: (f"sub_{piece}" for piece in tokenizer.tokenize(word) if piece != tokenizer.unk_token)


def _wordnet_extractor() -> Features:
    """Return a function that lists a word's WordNet features."""
    reader = wordnet_reader()

    def features(word: str) -> Iterable[str]:
        """Yield the part of speech, topic and hypernyms of each of the word's synsets, as feature names."""
        for synset in reader.synsets(word):
            pos, _, topic = synset.lexname().partition(".")
            yield from (f"syns-pos_{pos}", f"syns-lex_{topic}")
            yield from (f"syns-hyper_{hypernym.name().split('.')[0]}" for hypernym in synset.hypernyms())

    return features


def _frame_extractor() -> Features:
    """Return a function that lists the FrameNet frames that a word evokes, as feature names."""
    frames: dict[str, list[str]] = {}
    for frame, members in frame_members().items():
        for word, _ in members:
            frames.setdefault(word.lower(), []).append(f"frame_{frame}")
    return lambda word: frames.get(word.lower(), ())
