"""The gradients of the recurrent operators. They run the network again, so they need no earlier results."""

from __future__ import annotations

from typing import Any

from mindspore.common.tensor import Tensor
from mindspore.ops import _recurrent
from mindspore.ops.functions import differentiation


def _gradients(op: _recurrent.Packed, inputs: list[Tensor], seeds: list[Tensor], lengths: Tensor | None = None) -> Any:
    if op.dropout and op.num_layers > 1:
        raise NotImplementedError(f"For '{op.name}', 'dropout' must be 0; differentiate the operator itself instead.")
    _, back = differentiation.vjp(lambda x, *rest: op._unroll(x, rest[:-1], rest[-1], lengths)[:-2], *inputs)
    return back(tuple(seeds))


class GRUV2Grad(_recurrent.Packed):
    """The gradients of `GRUV2` for `x`, `hx` and `w`."""

    _kind = "GRU"

    def __call__(
        self,
        x: Tensor,
        hx: Tensor,
        w: Tensor,
        seq_length: Tensor,
        y: Tensor,
        hy: Tensor,
        dy: Tensor,
        dhy: Tensor,
        reserve: Tensor,
    ) -> Any:
        return _gradients(self, [x, hx, w], [dy, dhy], seq_length)


class LSTMGrad(_recurrent.Projected):
    """The gradients of `LSTM` for `x`, `hx`, `cx` and `w`."""

    def __call__(
        self,
        x: Tensor,
        hx: Tensor,
        cx: Tensor,
        w: Tensor,
        y: Tensor,
        hy: Tensor,
        cy: Tensor,
        dy: Tensor,
        dhy: Tensor,
        dcy: Tensor,
        reserve: Tensor,
    ) -> Any:
        return _gradients(self, [x, hx, cx, w], [dy, dhy, dcy])
