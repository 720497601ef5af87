"""The recurrent operators that MindSpore's layers use on GPUs."""

from __future__ import annotations

from mindspore.common.tensor import Tensor
from mindspore.ops import _recurrent
from sporeling.base import check


class CudnnGRU(_recurrent.Packed):
    """`nn.GRU` with its matrices, and then its biases, in the one tensor `w`."""

    _kind = "GRU"

    def __call__(self, input: Tensor, h: Tensor, w: Tensor) -> tuple[Tensor, ...]:
        return self._unroll(input, [h], w)


class _WithLengths(_recurrent.Packed):
    def __init__(
        self,
        input_size: int,
        hidden_size: int,
        num_layers: int,
        has_bias: bool,
        bidirectional: bool,
        dropout: float,
        is_train: bool = True,
    ) -> None:
        super().__init__(input_size, hidden_size, num_layers, has_bias, bidirectional, dropout)
        self.is_train = check.boolean(self.name, "is_train", is_train)


class GRUV2(_WithLengths):
    """`CudnnGRU` for sequences of different lengths."""

    _kind = "GRU"

    def __call__(self, input: Tensor, h: Tensor, w: Tensor, seq_lengths: Tensor) -> tuple[Tensor, ...]:
        return self._unroll(input, [h], w, seq_lengths)


class LSTMV2(_WithLengths):
    """`ops.LSTM` for sequences of different lengths."""

    _kind = "LSTM"

    def __call__(self, input: Tensor, h: Tensor, c: Tensor, w: Tensor, seq_lengths: Tensor) -> tuple[Tensor, ...]:
        return self._unroll(input, [h, c], w, seq_lengths)
