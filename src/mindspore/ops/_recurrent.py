"""The base of the recurrent operators that take all their weights as one tensor."""

from __future__ import annotations

from collections.abc import Sequence

from mindspore.common.tensor import Tensor
from mindspore.ops.primitive import Primitive
from sporeling.base import check
from sporeling.base.bounded import affordable
from sporeling.lib import creation, recurrent, views


class Packed(Primitive):
    """A call returns the outputs, the last state, and two placeholders for what other back ends keep for gradients."""

    _kind: str
    proj_size = 0
    is_train = True

    def __init__(
        self, input_size: int, hidden_size: int, num_layers: int, has_bias: bool, bidirectional: bool, dropout: float
    ) -> None:
        super().__init__()
        self.input_size = check.positive_int(self.name, "input_size", input_size)
        self.hidden_size = check.positive_int(self.name, "hidden_size", hidden_size)
        self.num_layers = affordable(self.name, "num_layers", num_layers, 1)
        self.has_bias = check.boolean(self.name, "has_bias", has_bias)
        self.bidirectional = check.boolean(self.name, "bidirectional", bidirectional)
        self.dropout = check.number(self.name, "dropout", dropout, 0, 1)

    def _unroll(
        self, x: Tensor, state: Sequence[Tensor], w: Tensor, lengths: Tensor | None = None
    ) -> tuple[Tensor, ...]:
        sizes, directions = (self.input_size, self.hidden_size, self.proj_size), 1 + self.bidirectional
        views.require_tensor(self.name, "w", w)
        weights = recurrent.unpacked(w, self._kind, sizes, self.num_layers, directions, self.has_bias)
        output, last = recurrent.network(
            x, state, weights, self._kind, directions, lengths, self.dropout * self.is_train
        )
        return output, *last, creation.full((1, 1), 0, x.dtype), creation.full((1, 1), 0, x.dtype)


class Projected(Packed):
    """An LSTM whose hidden state may be projected to `proj_size` features."""

    _kind = "LSTM"

    def __init__(
        self,
        input_size: int,
        hidden_size: int,
        num_layers: int,
        has_bias: bool,
        bidirectional: bool,
        dropout: float,
        proj_size: int = 0,
    ) -> None:
        super().__init__(input_size, hidden_size, num_layers, has_bias, bidirectional, dropout)
        self.proj_size = check.integer(self.name, "proj_size", proj_size, 0)
