"""The list that an analysis returns, and the paragraph that says how it was made."""

import copy
from collections.abc import Iterable, Sequence
from typing import Any

from lexigraft import __version__
from lexigraft.errors import LexigraftError


class Results(list[Any]):
    """A plain list of results that can also become a DataFrame.

    Attributes:
        methods: What was done, in a few sentences that a paper can use.
    """

    def __init__(self, items: Iterable[Any] = (), methods: str = "") -> None:
        super().__init__(items)
        self.methods = methods

    def __getitem__(self, key: Any) -> Any:
        """Return an item, or a slice as the same class, with `methods` and the other attributes unchanged."""
        if not isinstance(key, slice):
            return super().__getitem__(key)
        part = copy.copy(self)
        part[:] = super().__getitem__(key)
        return part

    def to_frame(self) -> Any:
        """Return the results as a long pandas DataFrame."""
        try:
            import pandas
        except ImportError:
            raise LexigraftError("to_frame needs pandas. Run: pip install pandas") from None
        return pandas.DataFrame(self.long_rows())

    def long_rows(self) -> list[dict[str, Any]]:
        """Return a flat dict for each row of the DataFrame. A subclass with nested results overrides this."""
        return list(self)


def methods_paragraph(sentences: Iterable[str], seed: int | None, papers: Sequence[str] = ()) -> str:
    """Join the sentences that describe an analysis, and add the version, the seed and the papers to cite."""
    software = f"The analysis used lexigraft {__version__}{'' if seed is None else f', with the random seed {seed}'}."
    references = f"References: {'; '.join(dict.fromkeys(papers))}." if papers else ""
    return " ".join(filter(None, [*sentences, software, references]))
