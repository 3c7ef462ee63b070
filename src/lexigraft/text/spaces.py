"""Splitting many lines at white space with Arrow."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc


def split_at_spaces(lines: Sequence[str]) -> tuple[Any, np.ndarray]:
    """Split lines at ASCII white space, and return all chunks as an Arrow dictionary array, and each line's count."""
    split = pc.ascii_split_whitespace(pc.ascii_trim_whitespace(pa.array(lines, pa.large_string())))
    return split.flatten().dictionary_encode(), np.diff(split.offsets.to_numpy()).astype(np.int64)
