"""The base class and settings of the published methods, which move unit vectors along a lexicon's links."""

from dataclasses import dataclass, replace
from typing import Generic, TypeVar

import numpy as np

from lexigraft.console import log
from lexigraft.errors import require, require_range
from lexigraft.lexicon.knowledge import Knowledge
from lexigraft.lexicon.lexicon import Relation
from lexigraft.lexicon.links import link_rows
from lexigraft.sequences import Sequences
from lexigraft.specialization.spaces import blend_spaces, replace_first_columns
from lexigraft.specialization.step import Step, StepSettings
from lexigraft.text.vocabulary import Vocabulary
from lexigraft.vectors.vectors import Vectors, check_partition, unit_length


@dataclass(frozen=True, kw_only=True)
class LinkSettings(StepSettings):
    """The settings of steps that use every link without checking it against the text.

    Args:
        inflections: Link inflected words with their lemma and its neighbours.
        one_way: Read word lists as the script of Faruqui et al. does: a headword is drawn only to the words on
            its own line, and a later line for it replaces an earlier one.
        iterations: Passes over the lexicon. Default: 10 for retrofit, and otherwise 5.
        partition: Change only the first dimensions of each vector: this share of them.
        keep: Blend the result with the original vectors, which get this share of each cosine similarity. The
            number of dimensions does not change.
    """

    inflections: bool = False
    one_way: bool = False
    iterations: int | None = None
    partition: float | None = None
    keep: float = 0.0

    def __post_init__(self) -> None:
        if self.iterations is not None:
            require_range("iterations", self.iterations, 1)
        require_range("keep", self.keep, 0, 1)
        require(not (self.keep and self.partition), "keep mixes all dimensions, so it cannot be used with partition.")

    def knowledge(self, command_knowledge: Knowledge) -> Knowledge:
        """Return the knowledge for this step, with `one_way` applied and WordNet as the default lexicon."""
        return replace(super().knowledge(command_knowledge).with_default_wordnet(), one_way=self.one_way)


Settings = TypeVar("Settings", bound=LinkSettings)


class LinkStep(Step, Generic[Settings]):
    """The base class of steps that move vectors along synonym links, and antonym links if `uses_antonyms` is set."""

    uses_antonyms = False

    def __init__(self, settings: Settings, vocabulary: Vocabulary, knowledge: Knowledge) -> None:
        """Load the lexicons, and convert their links to vocabulary rows. Raise an error if no two words are linked."""
        self.settings, words = settings, vocabulary.words
        lexicon = knowledge.synonyms_and_antonyms(vocabulary)
        self.lexicons = [each.only("synonyms", "antonyms") for each in knowledge.lexicons]

        def links(relation: Relation) -> Sequences:
            """List the rows linked to each word by `relation`, through lemmas too if `inflections` is set."""
            stemming = knowledge.language if settings.inflections else None
            return link_rows(lexicon, vocabulary, relation, language=stemming, skip_function_words=stemming == "en")

        self.synonyms = links("synonyms")
        self.antonyms = links("antonyms").pairs() if self.uses_antonyms else np.zeros((0, 2), np.int64)
        relations = "synonyms or antonyms" if self.uses_antonyms else "synonyms"
        require(
            len(self.synonyms.values) or len(self.antonyms),
            f"The lexicon links no two of the {len(words):,} words that have vectors ({', '.join(words[:5])}, ...) "
            f"as {relations}. Check its language and spelling.",
        )

    def apply(self, vectors: Vectors, seed: int) -> Vectors:
        """Move the normalised vectors along the links, honouring `partition` and `keep`, and return new vectors.

        The keys and their order do not change.
        """
        settings, original = self.settings, vectors.rows(slice(None))
        linked = len(np.union1d(np.flatnonzero(self.synonyms.sizes), self.antonyms))
        log.info(
            "Specialising by %s: the lexicon links %s of %s words.",
            settings.method,
            f"{linked:,}",
            f"{len(vectors):,}",
        )
        width = check_partition(settings.partition, vectors.dim)
        start = unit_length(original[:, :width])
        moved = self.move_rows(start, seed)
        require(
            np.isfinite(moved).all(),
            "Specialisation diverged. Lower learning_rate.",
        )
        if width:
            moved = replace_first_columns(original, moved)
        elif settings.keep:
            moved = blend_spaces(start, unit_length(moved), settings.keep)
        return vectors.with_matrix(moved, partition=width)

    def move_rows(self, start: np.ndarray, seed: int) -> np.ndarray:
        """Apply the subclass's method to the unit rows `start`, and return the new rows."""
        raise NotImplementedError
