"""A corpus's per-token columns as flat files, to which shards are appended one at a time."""

from contextlib import ExitStack
from pathlib import Path

import numpy as np

from lexigraft.corpus.corpus import COLUMN_TYPES
from lexigraft.corpus.shard import Shard


class ColumnFiles(ExitStack):
    """A writer with one flat file for each per-token column, and one for the sentence offsets.

    `sizes` has the length of each column. Add the shards inside a `with` block, and memory-map the files after it.
    """

    def __init__(self, folder: Path) -> None:
        """Open the files in `folder` for writing, and write the first sentence offset, which is 0."""
        super().__init__()
        self._folder, self.sizes = folder, dict.fromkeys(COLUMN_TYPES, 0)
        self._files = {name: self.enter_context(open(folder / name, "wb")) for name in ("offsets", *COLUMN_TYPES)}  # noqa: SIM115
        self._files["offsets"].write(np.zeros(1, np.int64).data)

    def add(self, shard: Shard) -> None:
        """Append a shard's sentence offsets and columns to the files."""
        self._files["offsets"].write((self.sizes["tokens"] + np.cumsum(shard.lengths, dtype=np.int64)).data)
        for column, dtype in COLUMN_TYPES.items():
            if (values := getattr(shard, column)) is not None:
                self._files[column].write(np.ascontiguousarray(values, dtype).data)
                self.sizes[column] += len(values)

    def memory_map(self) -> tuple[np.ndarray, dict[str, np.ndarray]]:
        """Return the memory-mapped sentence offsets and, by name, the columns that every shard had."""
        whole = [column for column, size in self.sizes.items() if size == self.sizes["tokens"]]
        offsets = np.memmap(self._folder / "offsets", np.int64, "r")
        return offsets, {column: np.memmap(self._folder / column, COLUMN_TYPES[column], "r+") for column in whole}
