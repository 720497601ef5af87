"""Reading MindRecord files row by row."""

from __future__ import annotations

import copy
from collections.abc import Iterator, Sequence
from typing import Any

from mindspore.dataset import _checks
from mindspore.mindrecord._shards import open_shards


class FileReader:
    """Reads `columns`, by default all, from the listed files, or for one path from all shards written with it."""

    def __init__(
        self,
        file_name: _checks.Locations,
        num_consumer: int = 4,
        columns: Sequence[str] | None = None,
        operator: object = None,
    ) -> None:
        self._shards = open_shards(file_name)
        fields = list(self.schema())
        wanted = _checks.names("FileReader", "columns", columns) or fields
        _checks.positions("FileReader", wanted, fields)
        self._rows = (row for shard in self._shards for row in shard.rows(wanted))

    def get_next(self) -> Iterator[dict[str, Any]]:
        """Return an iterator over the remaining rows, as dictionaries of numbers, strings, bytes and arrays."""
        return self._rows

    def schema(self) -> dict[str, Any]:
        """Return the description of each field."""
        return copy.deepcopy(self._shards[0].design.format.schema)

    def len(self) -> int:
        """Return the number of rows."""
        return sum(shard.spans.shape[0] for shard in self._shards)

    def close(self) -> None:
        """Stop reading."""
        self._rows.close()
