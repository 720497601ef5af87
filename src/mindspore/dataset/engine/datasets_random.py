"""Sources of random rows, for trying out a pipeline. A row is the same in every epoch."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from mindspore.dataset import _checks, config
from mindspore.dataset.engine._chunks import Row
from mindspore.dataset.engine.schema import Field, SchemaSource, to_schema
from mindspore.dataset.engine.sources import MappableDataset, Sampling
from sporeling.base import check, dtypes
from sporeling.ir.graph import Array


class FakeImageDataset(MappableDataset):
    """Noise: `image` is uint8 of `image_size`, and `label` uint32 below `num_classes`."""

    def __init__(
        self,
        num_images: int = 1000,
        image_size: Sequence[int] = (224, 224, 3),
        num_classes: int = 10,
        base_seed: int = 0,
        num_samples: int | None = None,
        num_parallel_workers: int | None = None,
        shuffle: bool | None = None,
        sampler: Sampling = None,
        num_shards: int | None = None,
        shard_id: int | None = None,
        cache: object = None,
    ) -> None:
        super().__init__(num_parallel_workers, sampler, num_samples, shuffle, num_shards, shard_id, cache)
        op = "FakeImageDataset"
        self.num_images = check.positive_int(op, "num_images", num_images)
        self.image_size = check.integers(op, "image_size", image_size, 1)
        self._classes = check.positive_int(op, "num_classes", num_classes)
        self.base_seed, self.column_names = check.integer(op, "base_seed", base_seed, 0), ["image", "label"]

    def _total(self) -> int:
        return self.num_images

    def _row(self, index: int) -> Row:
        draws = np.random.default_rng([self.base_seed, index])
        return draws.integers(256, size=self.image_size, dtype=np.uint8), draws.integers(
            self._classes, size=(), dtype=np.uint32
        )

    def num_classes(self) -> int:
        return self._classes


def _noise(field: Field, draws: np.random.Generator) -> Array:
    shape = [extent if extent >= 0 else draws.integers(1, 33) for extent in field.shape or ()]
    values = (
        draws.random(shape)
        if field.dtype.is_float
        else draws.integers(2 if field.dtype is dtypes.bool_ else 128, size=shape)
    )
    return np.asarray(values).astype(field.dtype.numpy)


class RandomDataset(MappableDataset):
    """Noise in the columns of `schema`, or else in one column of bytes. Without a number of rows, it has 1024."""

    def __init__(
        self,
        total_rows: int | None = None,
        schema: SchemaSource | None = None,
        columns_list: Sequence[str] | None = None,
        num_samples: int | None = None,
        num_parallel_workers: int | None = None,
        cache: object = None,
        shuffle: bool | None = None,
        num_shards: int | None = None,
        shard_id: int | None = None,
    ) -> None:
        super().__init__(num_parallel_workers, None, num_samples, shuffle, num_shards, shard_id, cache)
        described = None if schema is None else to_schema(schema)
        self._fields = {"c0": Field(dtypes.uint8, (-1,))} if described is None else described.fields
        self.column_names = _checks.names("RandomDataset", "columns_list", columns_list) or list(self._fields)
        _checks.positions("RandomDataset", self.column_names, list(self._fields))
        stated = _checks.optional_count("RandomDataset", "total_rows", total_rows)
        self.total_rows, self._seed = stated or (described.num_rows if described else 0) or 1024, config.get_seed()

    def _total(self) -> int:
        return self.total_rows

    def _row(self, index: int) -> Row:
        draws = np.random.default_rng([self._seed, index])
        return [_noise(self._fields[name], draws) for name in self.column_names]
