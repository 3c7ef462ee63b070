"""The options of the fit to documents."""

from dataclasses import dataclass, field

from lexigraft.errors import require_range
from lexigraft.io import limits
from lexigraft.options import LEXICONS
from lexigraft.specialization.step import StepSettings


@dataclass(frozen=True, kw_only=True)
class SearchSettings(StepSettings):
    """Fitting to documents.

    Args:
        width: search: the dimensions of the result.
        prior: search: the weight of the given vectors at the start, beside 1 for the documents' own statistics.
        rounds: search: passes over the documents, within 80 to 1,000 steps.
    """

    method: str = "search"
    lexicon: list[str] = field(default_factory=list, metadata=LEXICONS)
    width: int = 512
    prior: float = 0.2
    rounds: int = 25

    def __post_init__(self) -> None:
        require_range("width", self.width, 2, limits.MAX_ROTATED_DIMENSIONS + 1)
        require_range("prior", self.prior, 0, 100)
        require_range("rounds", self.rounds, 1)
