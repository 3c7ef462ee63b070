"""Splitting many lines at white space, and numbering what lies between."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc


def split_at_spaces(lines: Sequence[str]) -> tuple[Any, np.ndarray]:
    """The chunks between ASCII's white space, as an Arrow dictionary array, and how many each line has."""
    split = pc.ascii_split_whitespace(pc.ascii_trim_whitespace(pa.array(lines, pa.large_string())))
    return split.flatten().dictionary_encode(), np.diff(split.offsets.to_numpy()).astype(np.int64)
