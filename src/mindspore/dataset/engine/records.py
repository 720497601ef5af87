"""The base of sources whose rows are stretches of bytes in files."""

from __future__ import annotations

import contextlib
import functools
import itertools
from collections.abc import Iterable, Sequence
from typing import BinaryIO

import numpy as np

from mindspore.dataset.engine._chunks import Column, Row, from_rows
from mindspore.dataset.engine.samplers import Shuffle
from mindspore.dataset.engine.sources import FileSampler, MappableDataset
from sporeling.ir.graph import Array


class RecordDataset(MappableDataset):
    """Scans its files once for where each row lies. Only that index is held, yet all rows can be shuffled."""

    def __init__(
        self,
        files: Sequence[str],
        num_samples: int | None,
        num_parallel_workers: int | None,
        shuffle: bool | Shuffle | None,
        num_shards: int | None,
        shard_id: int | None,
        equal_rows: bool = True,
    ) -> None:
        sampler = FileSampler(self._counts, shuffle, num_shards, shard_id, num_samples, equal_rows)
        super().__init__(num_parallel_workers, sampler)
        self.dataset_files, self.num_shards, self.shard_id = list(files), num_shards, shard_id

    def _scan(self, path: str) -> Iterable[tuple[int, int]]:
        """Yield the first byte of each row, and the byte after its last."""
        raise NotImplementedError

    def _parse(self, data: bytes, origin: str) -> Row:
        """Return a row, or raise a `ValueError` that says what is wrong with it."""
        raise NotImplementedError

    def _open(self, path: str) -> BinaryIO:
        return open(path, "rb", buffering=0)

    @functools.cached_property
    def _spans(self) -> list[Array]:
        scans = (itertools.chain.from_iterable(self._scan(path)) for path in self.dataset_files)
        return [np.fromiter(scan, np.int64).reshape(-1, 2) for scan in scans]

    @functools.cached_property
    def _starts(self) -> Array:
        return np.cumsum([0, *self._counts()])

    def _counts(self) -> list[int]:
        return list(map(len, self._spans))

    def _total(self) -> int:
        return int(self._starts[-1])

    def _load(self, indices: list[int]) -> list[Column]:
        numbers = np.searchsorted(self._starts, indices, "right") - 1
        rows = []
        with contextlib.ExitStack() as stack:
            files = {n: stack.enter_context(self._open(self.dataset_files[n])) for n in set(numbers.tolist())}
            for number, row in zip(numbers.tolist(), (indices - self._starts[numbers]).tolist()):
                start, stop = self._spans[number][row].tolist()
                origin = f"in record {row + 1} of {self.dataset_files[number]}"
                files[number].seek(start)
                try:
                    rows.append(self._parse(files[number].read(stop - start), origin))
                except ValueError as error:
                    raise RuntimeError(f"For '{type(self).__name__}', there is a fault {origin}: {error}") from None
        return from_rows(rows).columns
