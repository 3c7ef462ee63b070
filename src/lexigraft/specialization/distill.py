"""Distilling: a pretrained encoder's vectors of the words are blended with what the text taught."""

from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from lexigraft.console import log
from lexigraft.errors import require, require_range
from lexigraft.lexicon.knowledge import Knowledge
from lexigraft.lexicon.lexicon import Lexicon
from lexigraft.options import LEXICONS, MODELS
from lexigraft.specialization.spaces import joined, normalize, require_narrow, whitened
from lexigraft.specialization.step import Step, StepSettings
from lexigraft.specialization.teacher import Lesson, Teacher
from lexigraft.text.vocabulary import Vocabulary
from lexigraft.vectors.vectors import Vectors, require_finite, unit_length

# On single words it is better than the English models of its family, even for English.
DEFAULT_TEACHER = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
_WHITENING = 0.3
# A word that the teacher cuts into pieces is matched by its spelling, and so counts for less with each further one.
_PIECE_POWER = 0.5


@dataclass(frozen=True, kw_only=True)
class DistillSettings(StepSettings):
    """Distilling.

    Args:
        teacher: distill: an encoder's name on Hugging Face, or its folder. Default:
            paraphrase-multilingual-MiniLM-L12-v2, for English and some fifty other languages.
        teacher_device: distill: where the teacher runs, such as `cpu` or `cuda:1`. Default: the run's device, or a
            GPU if there is one.
        teacher_share: distill: the share of each cosine that comes from the teacher.
    """

    method: str = "distill"
    lexicon: list[str] = field(default_factory=list, metadata=LEXICONS)
    teacher: str | None = field(default=None, metadata=MODELS)
    teacher_device: str | None = None
    teacher_share: float = 0.45

    def __post_init__(self) -> None:
        require_range("teacher_share", self.teacher_share, 0, 1)
        require(not self.lexicon, "distill takes no lexicon. Graft one first, with the method graft.")

    @property
    def takes_lexicon(self) -> bool:
        return False


class Distill(Step):
    def __init__(self, settings: DistillSettings, vocabulary: Vocabulary, knowledge: Knowledge) -> None:
        self.settings = settings
        self.lexicons: list[Lexicon] = []
        name = settings.teacher or DEFAULT_TEACHER
        log.info("Loading the teacher %s. One that is not on this machine is downloaded.", name)
        self._teacher, self._words = Teacher(name, settings.teacher_device), vocabulary.words

    @cached_property
    def _lesson(self) -> Lesson:
        return self._teacher.teach(self._words)

    def apply(self, vectors: Vectors, seed: int) -> Vectors:
        require_narrow(vectors.dim, "distill")
        original = vectors.rows(slice(None))
        require_finite(vectors.words, original, "The vectors cannot be distilled")
        lesson = self._lesson
        taught = np.count_nonzero(lesson.pieces)
        require(taught > 2, f"The teacher {self._teacher.name} cannot spell these words. Name one for their language.")
        log.info("Distilling: the teacher can spell %s of %s words.", f"{taught:,}", f"{len(vectors):,}")
        return vectors.with_matrix(blended(unit_length(original), lesson, self.settings.teacher_share))


def blended(text: np.ndarray, lesson: Lesson, share: float) -> np.ndarray:
    """Where the teacher is unsure of a word, it is taken to say what it says of words that the text finds alike."""
    known = lesson.pieces > 0
    taught = np.zeros_like(lesson.rows)
    taught[known] = whitened(unit_length(lesson.rows[known]), _WHITENING)
    trust = np.where(known, np.maximum(lesson.pieces, 1.0) ** -_PIECE_POWER, 0).astype(np.float32)[:, None]
    weighted = text * trust**4
    mapping = np.linalg.solve(weighted.T @ text + np.eye(text.shape[1], dtype=np.float32), weighted.T @ taught)
    taught *= trust
    taught += (1 - trust) * normalize(text @ mapping)
    return normalize(joined(text, normalize(taught), 1 - share))
