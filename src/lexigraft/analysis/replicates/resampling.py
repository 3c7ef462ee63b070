"""The units that a bootstrap draws with replacement: documents, a column's values, or stretches of one long text."""

import zlib
from typing import NamedTuple

import numpy as np

from lexigraft.console import log
from lexigraft.corpus.corpus import Corpus
from lexigraft.errors import require
from lexigraft.groups.columns import column_values, normalise_value
from lexigraft.groups.repeats import choose_copies
from lexigraft.groups.units import assign_units, is_no_unit
from lexigraft.io.fingerprint import digest
from lexigraft.randomness import derive_seed
from lexigraft.runs.recipe import Recipe
from lexigraft.sequences import Sequences

# The lowest effective number of units. With fewer, many resamples would contain only one or two distinct units.
_FEWEST_UNITS = 5
# Long enough to keep a topic together, as a short document does. A short text gets shorter ones.
_WORDS_IN_A_STRETCH = 2000
_FEWEST_STRETCHES = 20
_COLUMNS_SHOWN = 5


class Resampling(NamedTuple):
    """The units of a bootstrap: each unit's sentence indices, a description such as `65 documents`, and their effective
    number.
    """

    sentences: Sequences
    description: str
    effective_units: float

    def draw(self, seed: int, number: int) -> np.ndarray:
        """Return the sentence indices of replicate `number`, drawing as many units as exist, with replacement."""
        count, generator = len(self.sentences.sizes), np.random.default_rng(derive_seed(seed, number))
        return self.sentences.select_by_index(generator.integers(count, size=count)).values

    @property
    def fingerprint(self) -> str:
        """Return a digest of how the sentences are divided into units."""
        return digest([zlib.crc32(each.astype("<i8").tobytes()) for each in self.sentences])


def unit_column(unit: str | None) -> str | None:
    """Return the column that `--unit` names, or None if documents are the units."""
    return str(unit) if unit and not is_no_unit(unit) else None


def build_resampling(corpus: Corpus, recipe: Recipe, unit: str | None) -> Resampling:
    """Group the training sentences into resampling units: documents, or the values of the column `unit`.

    A text with too few documents is cut into stretches of consecutive sentences, with a warning.
    """
    trained = np.sort(corpus.split("train", recipe.data.validation, recipe.data.test).sentences())
    if unit or corpus.facts.documents:
        documents = np.searchsorted(corpus.documents.first_sentences(), trained, "right") - 1
        numbers = assign_units(corpus.documents, unit).numbers[documents]
        found = _group_sentences(corpus, trained, numbers, f"values of {unit}" if unit else "documents")
        if found.effective_units >= _FEWEST_UNITS:
            return found
        require(
            not unit,
            f"Nearly all the text has fewer than {_FEWEST_UNITS} values of {unit}, which is too few to resample. "
            "Name a column with more values, or leave out --unit.",
        )
    log.warning(
        "Nearly all the text is in fewer than %d documents, so stretches of it are resampled. The intervals show how "
        "this text varies within itself, and another author or source may differ by more.",
        _FEWEST_UNITS,
    )
    count = max(_FEWEST_STRETCHES, corpus.word_count // _WORDS_IN_A_STRETCH)
    stretches = corpus.offsets[trained] * count // corpus.word_count
    found = _group_sentences(corpus, trained, stretches, "stretches of consecutive sentences")
    require(found.effective_units >= _FEWEST_UNITS, "The text has too few sentences to resample. Train on more text.")
    return found


def suggest_unit_columns(corpus: Corpus) -> None:
    """Log a hint that names the columns which could serve as `--unit`.

    Only the user knows whether documents that share a value are independent.
    """
    if not corpus.facts.documents:
        return
    documents, names = corpus.documents, []
    for name in documents.column_names:
        values = set(map(normalise_value, column_values(documents, name))) - {""}
        names += [name] if _FEWEST_UNITS <= len(values) <= len(documents) / 2 else []
    if names:
        log.info(
            "If documents that share a value of %s are not independent, name that column with --unit.",
            " or ".join(names[:_COLUMNS_SHOWN]),
        )


def _group_sentences(corpus: Corpus, sentences: np.ndarray, numbers: np.ndarray, name: str) -> Resampling:
    """Group `sentences` by their unit `numbers`, and return a `Resampling` with Kish's effective sample size.

    All copies of a repeated sentence go to one of their units, chosen at random, since they are not independent
    evidence. `name` says what the units are, such as "documents".
    """
    wordings = np.arange(len(corpus))
    wordings[corpus.repeats[0]] = corpus.repeats[1]
    ranks = np.random.default_rng(0).permutation(numbers.max() + 1)[numbers]
    gathered = numbers[choose_copies(wordings[sentences], ranks)]
    name += " (all copies of a repeated sentence are drawn together)" if (gathered != numbers).any() else ""
    numbers = np.unique(gathered, return_inverse=True)[1]
    words = np.bincount(numbers, np.diff(corpus.offsets)[sentences])
    by_unit = Sequences(np.append(0, np.cumsum(np.bincount(numbers))), sentences[np.argsort(numbers, kind="stable")])
    return Resampling(by_unit, f"{len(words):,} {name}", float(words.sum() ** 2 / (words**2).sum()))
