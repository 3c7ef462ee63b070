"""The `distill` step, which blends a pretrained encoder's word vectors with those trained on the text."""

from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from lexigraft.console import log
from lexigraft.errors import require, require_range
from lexigraft.lexicon.knowledge import Knowledge
from lexigraft.lexicon.lexicon import Lexicon
from lexigraft.options import LEXICONS, MODELS
from lexigraft.specialization.spaces import blend_spaces, normalize, require_narrow, whiten_rows
from lexigraft.specialization.step import Step, StepSettings
from lexigraft.specialization.teacher import Teacher, TeacherOutput
from lexigraft.text.vocabulary import Vocabulary
from lexigraft.vectors.vectors import Vectors, require_finite, unit_length

# On single words it is better than the English models of its family, even for English.
DEFAULT_TEACHER = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
_WHITENING = 0.3
# The teacher's vector for a word of several subword pieces mostly reflects spelling, so it counts less with each piece.
_PIECE_POWER = 0.5


@dataclass(frozen=True, kw_only=True)
class DistillSettings(StepSettings):
    """The settings of the `distill` step.

    Args:
        teacher: distill: an encoder's name on Hugging Face, or its folder. Default:
            paraphrase-multilingual-MiniLM-L12-v2, for English and some fifty other languages.
        teacher_device: distill: where the teacher runs, such as `cpu` or `cuda:1`. Default: the run's device, or a
            GPU if there is one.
        teacher_share: distill: the teacher's share, from 0 to 1, of each cosine similarity in the result.
    """

    method: str = "distill"
    lexicon: list[str] = field(default_factory=list, metadata=LEXICONS)
    teacher: str | None = field(default=None, metadata=MODELS)
    teacher_device: str | None = None
    teacher_share: float = 0.45

    def __post_init__(self) -> None:
        require_range("teacher_share", self.teacher_share, 0, 1)
        require(not self.lexicon, "distill takes no lexicon. To use one, run the method graft first.")

    @property
    def takes_lexicon(self) -> bool:
        return False


class Distill(Step):
    """The `distill` step, which blends in the vectors of a pretrained encoder, called the teacher."""

    def __init__(self, settings: DistillSettings, vocabulary: Vocabulary, knowledge: Knowledge) -> None:
        """Load the teacher, downloading it if necessary. `knowledge` is unused."""
        self.settings = settings
        self.lexicons: list[Lexicon] = []
        name = settings.teacher or DEFAULT_TEACHER
        log.info("Loading the teacher %s. It will be downloaded if it is not on this machine.", name)
        self._teacher, self._words = Teacher(name, settings.teacher_device), vocabulary.words

    @cached_property
    def _teacher_output(self) -> TeacherOutput:
        """Encode the vocabulary with the teacher, on first use."""
        return self._teacher.encode(self._words)

    def apply(self, vectors: Vectors, seed: int) -> Vectors:
        """Return the vectors blended with the teacher's. Raise an error if the teacher can encode almost no word."""
        require_narrow(vectors.dim, "distill")
        original = vectors.rows(slice(None))
        require_finite(vectors.words, original, "The vectors cannot be distilled")
        encoded = self._teacher_output
        taught = np.count_nonzero(encoded.pieces)
        require(
            taught > 2,
            f"The teacher {self._teacher.name} cannot encode these words. Name a teacher for their language.",
        )
        log.info("Distilling: the teacher can encode %s of %s words.", f"{taught:,}", f"{len(vectors):,}")
        return vectors.with_matrix(blend_with_teacher(unit_length(original), encoded, self.settings.teacher_share))


def blend_with_teacher(text: np.ndarray, encoded: TeacherOutput, share: float) -> np.ndarray:
    """Blend the unit rows `text` with the teacher's vectors, which get `share` of each cosine, and return unit rows.

    The teacher is less reliable for a word of many subword pieces, and has no vector for an unknown word. For those,
    its vector is partly or wholly predicted from the text's by ridge regression.
    """
    known = encoded.pieces > 0
    taught = np.zeros_like(encoded.rows)
    taught[known] = whiten_rows(unit_length(encoded.rows[known]), _WHITENING)
    trust = np.where(known, np.maximum(encoded.pieces, 1.0) ** -_PIECE_POWER, 0).astype(np.float32)[:, None]
    weighted = text * trust**4
    mapping = np.linalg.solve(weighted.T @ text + np.eye(text.shape[1], dtype=np.float32), weighted.T @ taught)
    taught *= trust
    taught += (1 - trust) * normalize(text @ mapping)
    return normalize(blend_spaces(text, normalize(taught), 1 - share))
