"""Lookup tables."""

from __future__ import annotations

from collections.abc import Sequence

from mindspore._paths import offer
from mindspore.common.initializer import Init, initializer
from mindspore.common.parameter import Parameter
from mindspore.common.tensor import Tensor
from mindspore.nn.cell import Cell
from sporeling.base import check, dtypes
from sporeling.base.dtypes import DType
from sporeling.lib import gathering, lookups, normalizers
from sporeling.runtime import exchange

__getattr__ = offer(__name__, "mindspore._extended")


class Embedding(Cell):
    """Maps each id to a row of a table. The row at `padding_idx` starts as zeros.

    An id outside the table is an error, or with `use_one_hot` gives zeros.
    """

    def __init__(
        self,
        vocab_size: int,
        embedding_size: int,
        use_one_hot: bool = False,
        embedding_table: Init = "normal",
        dtype: DType = dtypes.float32,
        padding_idx: int | None = None,
    ) -> None:
        super().__init__()
        self.vocab_size = check.positive_int("Embedding", "vocab_size", vocab_size)
        self.embedding_size = check.positive_int("Embedding", "embedding_size", embedding_size)
        self.use_one_hot = check.boolean("Embedding", "use_one_hot", use_one_hot)
        self.dtype, self.padding_idx = dtype, padding_idx
        self.embedding_table = Parameter(
            initializer(embedding_table, (vocab_size, embedding_size), dtype), "embedding_table"
        )
        if padding_idx is not None:
            check.number(
                "Embedding", "padding_idx", check.integer("Embedding", "padding_idx", padding_idx), 0, vocab_size, "[)"
            )
            exchange.peek(self.embedding_table)[padding_idx] = 0

    def construct(self, ids: Tensor) -> Tensor:
        if self.use_one_hot:
            return lookups.lookup_in_shard(self.embedding_table, ids)
        # Compat: unlike PyTorch's, the padding row is trained like any other.
        return gathering.embedding(ids, self.embedding_table)


class EmbeddingLookup(Cell):
    """Maps each id to a row of a table, scaled down to `max_norm`, and an id outside the table to zeros.

    `target`, `sparse` and the settings for slicing are hints for other back ends, and do not change results.
    """

    BATCH_SLICE = "batch_slice"
    FIELD_SLICE = "field_slice"
    TABLE_ROW_SLICE = "table_row_slice"
    TABLE_COLUMN_SLICE = "table_column_slice"

    def __init__(
        self,
        vocab_size: int,
        embedding_size: int,
        param_init: Init = "normal",
        target: str = "CPU",
        slice_mode: str = "batch_slice",
        manual_shapes: Sequence[int] | None = None,
        max_norm: float | None = None,
        sparse: bool = True,
        vocab_cache_size: int | DType = 0,
        dtype: DType = dtypes.float32,
    ) -> None:
        super().__init__()
        op = type(self).__name__
        self.vocab_size = check.positive_int(op, "vocab_size", vocab_size)
        self.embedding_size = check.positive_int(op, "embedding_size", embedding_size)
        self.target = check.choice(op, "target", target, ("CPU", "DEVICE"))
        self.sparse, self.slice_mode = check.boolean(op, "sparse", sparse), slice_mode
        self.max_norm = None if max_norm is None else check.number(op, "max_norm", max_norm, 0, ends="(]")
        # Compat: MindSpore 2.10 has the dtype where 2.0 has the cache size.
        kind = vocab_cache_size if isinstance(vocab_cache_size, DType) else dtype
        self.embedding_table = Parameter(initializer(param_init, (vocab_size, embedding_size), kind), "embedding_table")

    def _rows(self, indices: Tensor) -> Tensor:
        rows = lookups.lookup_in_shard(self.embedding_table, indices)
        return rows if self.max_norm is None else normalizers.limit_length(rows, self.max_norm, -1)

    def construct(self, indices: Tensor) -> Tensor:
        return self._rows(indices)


class MultiFieldEmbeddingLookup(EmbeddingLookup):
    """Looks weighted ids up, and combines the rows of each field by the `operator` "SUM", "MEAN" or "MAX"."""

    OPERATOR_SUM, OPERATOR_MEAN, OPERATOR_MAX = lookups.COMBINATIONS

    def __init__(
        self,
        vocab_size: int,
        embedding_size: int,
        field_size: int,
        param_init: Init = "normal",
        target: str = "CPU",
        slice_mode: str = "batch_slice",
        feature_num_list: Sequence[int] | None = None,
        max_norm: float | None = None,
        sparse: bool = True,
        operator: str = "SUM",
        dtype: DType = dtypes.float32,
    ) -> None:
        hints = target, slice_mode, feature_num_list
        super().__init__(vocab_size, embedding_size, param_init, *hints, max_norm, sparse, dtype=dtype)
        self.field_size = check.positive_int(type(self).__name__, "field_size", field_size)
        self.operator = check.choice(type(self).__name__, "operator", operator, lookups.COMBINATIONS)

    def construct(  # type: ignore[override]
        self, input_indices: Tensor, input_values: Tensor, field_ids: Tensor
    ) -> Tensor:
        op = type(self).__name__
        named = {"input_indices": input_indices, "input_values": input_values, "field_ids": field_ids}
        for name, value in named.items():
            check.rank(op, name, check.instance(op, name, value, Tensor).shape, 2)
        for name in ("input_indices", "field_ids"):
            check.dtype(op, name, named[name].dtype, dtypes.INDICES)
        return lookups.combine_fields(
            self._rows(input_indices), input_values, field_ids, self.field_size, self.operator
        )
