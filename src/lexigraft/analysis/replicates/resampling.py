"""What a replicate draws with replacement: documents, the units that a column gives, or stretches of one long text."""

import zlib
from typing import NamedTuple

import numpy as np

from lexigraft.console import log
from lexigraft.corpus.corpus import Corpus
from lexigraft.errors import require
from lexigraft.groups.columns import key_of, values_of
from lexigraft.groups.repeats import chosen_copies
from lexigraft.groups.units import is_none, units_of
from lexigraft.io.fingerprint import digest
from lexigraft.randomness import derive_seed
from lexigraft.runs.recipe import Recipe
from lexigraft.sequences import Sequences

# With fewer units, or their equivalent in units of equal size, many resamples would hold only one or two of them.
_FEWEST_UNITS = 5
# Long enough to keep a topic together, as a short document does. A short text gets shorter ones.
_WORDS_IN_A_STRETCH = 2000
_FEWEST_STRETCHES = 20
_COLUMNS_NAMED = 5


class Resampling(NamedTuple):
    """The sentences of each unit, and what the units are, as in `65 documents`."""

    sentences: Sequences
    description: str
    effective_units: float

    def draw(self, seed: int, number: int) -> np.ndarray:
        """Return the sentences of a run's replicate of that number: as many units as there are, with replacement."""
        count, generator = len(self.sentences.sizes), np.random.default_rng(derive_seed(seed, number))
        return self.sentences.taken(generator.integers(count, size=count)).values

    @property
    def fingerprint(self) -> str:
        return digest([zlib.crc32(each.astype("<i8").tobytes()) for each in self.sentences])


def column_of(unit: str | None) -> str | None:
    """Return the column that `--unit` names, or None if documents are the units."""
    return str(unit) if unit and not is_none(unit) else None


def resampling_of(corpus: Corpus, recipe: Recipe, unit: str | None) -> Resampling:
    """Sort the sentences that the recipe trains on into units. A text of very few documents is cut into stretches."""
    trained = np.sort(corpus.split("train", recipe.data.validation, recipe.data.test).sentences())
    if unit or corpus.facts.documents:
        documents = np.searchsorted(corpus.documents.first_sentences(), trained, "right") - 1
        numbers = units_of(corpus.documents, unit).numbers[documents]
        found = _grouped(corpus, trained, numbers, f"values of {unit}" if unit else "documents")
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
    found = _grouped(corpus, trained, stretches, "stretches of consecutive sentences")
    require(found.effective_units >= _FEWEST_UNITS, "The text has too few sentences to resample. Train on more text.")
    return found


def name_possible_units(corpus: Corpus) -> None:
    """Say which columns could be units, since only the user knows whether documents that share one are independent."""
    if not corpus.facts.documents:
        return
    documents, names = corpus.documents, []
    for name in documents.column_names:
        values = set(map(key_of, values_of(documents, name))) - {""}
        names += [name] if _FEWEST_UNITS <= len(values) <= len(documents) / 2 else []
    if names:
        log.info(
            "If documents that share a value of %s are not independent, name that column with --unit.",
            " or ".join(names[:_COLUMNS_NAMED]),
        )


def _grouped(corpus: Corpus, sentences: np.ndarray, numbers: np.ndarray, name: str) -> Resampling:
    """Gather the `sentences` by the `numbers` of their units, and count the units by Kish's effective sample size.

    All the copies of a sentence go to the unit of one of them, at random, since they are not independent evidence.
    """
    wordings = np.arange(len(corpus))
    wordings[corpus.repeats[0]] = corpus.repeats[1]
    ranks = np.random.default_rng(0).permutation(numbers.max() + 1)[numbers]
    gathered = numbers[chosen_copies(wordings[sentences], ranks)]
    name += " (with all copies of a repeated sentence in one of them)" if (gathered != numbers).any() else ""
    numbers = np.unique(gathered, return_inverse=True)[1]
    words = np.bincount(numbers, np.diff(corpus.offsets)[sentences])
    by_unit = Sequences(np.append(0, np.cumsum(np.bincount(numbers))), sentences[np.argsort(numbers, kind="stable")])
    return Resampling(by_unit, f"{len(words):,} {name}", float(words.sum() ** 2 / (words**2).sum()))
