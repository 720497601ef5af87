"""Lookup tables."""

from __future__ import annotations

from mindspore.common.initializer import Init, initializer
from mindspore.common.parameter import Parameter
from mindspore.common.tensor import Tensor
from mindspore.nn.cell import Cell
from sporeling.base import check, dtypes
from sporeling.base.dtypes import DType
from sporeling.lib import gathering
from sporeling.runtime import exchange


class Embedding(Cell):
    """Maps each id to a row of a table. The row at `padding_idx` starts as zeros."""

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
        # Compat: unlike PyTorch's, the padding row is trained like any other.
        return gathering.embedding(ids, self.embedding_table)

    def extend_repr(self) -> str:
        return f"vocab_size={self.vocab_size}, embedding_size={self.embedding_size}, padding_idx={self.padding_idx}"
