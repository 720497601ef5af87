"""Recurrent layers, and their single steps."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from mindspore._aliases import also_at
from mindspore.common.parameter import Parameter, ParameterTuple
from mindspore.common.tensor import Tensor
from mindspore.nn.cell import Cell
from mindspore.nn.layer._weights import fan_in_parameter
from sporeling.base import check, dtypes
from sporeling.base.bounded import affordable
from sporeling.base.dtypes import DType
from sporeling.lib import creation, recurrent, views

also_at(__name__, "mindspore.nn.layer", "rnn_cells")


def _weights(kind: str, features: int, hidden: int, has_bias: bool, dtype: DType, suffix: str = "") -> list[Parameter]:
    rows = recurrent.GATES[kind] * hidden
    shapes = {"weight_ih": (rows, features), "weight_hh": (rows, hidden), "bias_ih": (rows,), "bias_hh": (rows,)}
    return [
        fan_in_parameter(name + suffix, None, shapes[name], hidden, dtype) for name in list(shapes)[: 2 + 2 * has_bias]
    ]


def _state(kind: str, hx: Any) -> list[Tensor]:
    if kind == "LSTM" and not isinstance(hx, tuple | list):
        raise TypeError(f"For 'LSTM', 'hx' must be a tuple of two Tensors, but got {type(hx).__name__}.")
    return [views.require_tensor(kind, "hx", part) for part in (hx if kind == "LSTM" else [hx])]


def _like(x: Tensor, tensors: Sequence[Tensor]) -> list[Tensor]:
    return [creation.astype(tensor, x.dtype) if tensor.dtype is not x.dtype else tensor for tensor in tensors]


def _plain_kind(op: str, nonlinearity: str) -> str:
    return "RNN_" + check.choice(op, "nonlinearity", nonlinearity, ("tanh", "relu")).upper()


class _Recurrent(Cell):
    _kind: str

    def __init__(
        self,
        input_size: int,
        hidden_size: int,
        num_layers: int = 1,
        has_bias: bool = True,
        batch_first: bool = False,
        dropout: float = 0.0,
        bidirectional: bool = False,
        dtype: DType = dtypes.float32,
    ) -> None:
        super().__init__()
        op = type(self).__name__
        self.input_size = check.positive_int(op, "input_size", input_size)
        self.hidden_size = check.positive_int(op, "hidden_size", hidden_size)
        self.num_layers = affordable(op, "num_layers", num_layers, 1)
        self.has_bias = check.boolean(op, "has_bias", has_bias)
        self.batch_first = check.boolean(op, "batch_first", batch_first)
        self.dropout = check.number(op, "dropout", dropout, 0, 1)
        self.bidirectional = check.boolean(op, "bidirectional", bidirectional)
        suffixes = ("", "_reverse")[: 1 + bidirectional]
        rows = [
            _weights(self._kind, size, hidden_size, has_bias, dtype, f"_l{level}{suffix}")
            for level, size in enumerate([input_size] + [hidden_size * len(suffixes)] * (num_layers - 1))
            for suffix in suffixes
        ]
        self.w_ih_list, self.w_hh_list, self.b_ih_list, self.b_hh_list = [
            ParameterTuple(row[place] for row in rows if place < len(row)) for place in range(4)
        ]

    def construct(self, x: Tensor, hx: Any = None, seq_length: Tensor | None = None) -> tuple[Tensor, Any]:
        op = type(self).__name__
        check.rank(op, "x", views.require_tensor(op, "x", x).shape, 3)
        check.dtype(op, "x", x.dtype, dtypes.FLOATS)
        x = views.swapaxes(x, 0, 1) if self.batch_first else x
        if hx is None:
            zeros: Tensor = creation.full((len(self.w_ih_list), x.shape[1], self.hidden_size), 0, x.dtype)
            hx = (zeros, zeros) if self._kind == "LSTM" else zeros
        columns = filter(None, (self.w_ih_list, self.w_hh_list, self.b_ih_list, self.b_hh_list))
        weights = [_like(x, row) for row in zip(*columns)]
        dropout = self.dropout if self.training else 0.0
        output, last = recurrent.network(
            x, _like(x, _state(self._kind, hx)), weights, self._kind, 1 + self.bidirectional, seq_length, dropout
        )
        return views.swapaxes(output, 0, 1) if self.batch_first else output, tuple(last) if last[1:] else last[0]


class RNN(_Recurrent):
    """Stacked Elman layers. A call returns the last layer's hidden states and every layer's final one."""

    def __init__(
        self,
        input_size: int,
        hidden_size: int,
        num_layers: int = 1,
        has_bias: bool = True,
        batch_first: bool = False,
        dropout: float = 0.0,
        bidirectional: bool = False,
        dtype: DType = dtypes.float32,
        *,
        nonlinearity: str = "tanh",
    ) -> None:
        self._kind = _plain_kind("RNN", nonlinearity)
        super().__init__(input_size, hidden_size, num_layers, has_bias, batch_first, dropout, bidirectional, dtype)


class GRU(_Recurrent):
    """Stacked gated recurrent units, with the gates in the order reset, update, candidate. Called as `RNN` is."""

    _kind = "GRU"


class LSTM(_Recurrent):
    """Stacked long short-term memories, with the gates in the order input, forget, cell, output. States are (h, c)."""

    _kind = "LSTM"


class _Step(Cell):
    _kind: str

    def __init__(self, input_size: int, hidden_size: int, has_bias: bool = True, dtype: DType = dtypes.float32) -> None:
        super().__init__()
        op = type(self).__name__
        self.input_size = check.positive_int(op, "input_size", input_size)
        self.hidden_size = check.positive_int(op, "hidden_size", hidden_size)
        self.has_bias = check.boolean(op, "has_bias", has_bias)
        weights = _weights(self._kind, input_size, hidden_size, has_bias, dtype)
        self.weight_ih, self.weight_hh = weights[:2]
        self.bias_ih = weights[2] if has_bias else None
        self.bias_hh = weights[3] if has_bias else None

    def reset_parameters(self, dtype: DType | None = None) -> None:
        """Draw the weights again. They keep their dtype."""
        for weight in self.get_parameters():
            weight.set_data(fan_in_parameter(weight.name, None, weight.shape, self.hidden_size, weight.dtype))

    def construct(self, x: Tensor, hx: Any) -> Any:
        weights = [w for w in (self.weight_ih, self.weight_hh, self.bias_ih, self.bias_hh) if w is not None]
        views.require_tensor(type(self).__name__, "x", x)
        state = recurrent.cell(x, _state(self._kind, hx), _like(x, weights), self._kind)
        return tuple(state) if state[1:] else state[0]


class RNNCell(_Step):
    """One step of an `RNN`."""

    def __init__(
        self,
        input_size: int,
        hidden_size: int,
        has_bias: bool = True,
        nonlinearity: str = "tanh",
        dtype: DType = dtypes.float32,
    ) -> None:
        self._kind = _plain_kind("RNNCell", nonlinearity)
        super().__init__(input_size, hidden_size, has_bias, dtype)
        self.nonlinearity = nonlinearity


class GRUCell(_Step):
    """One step of a `GRU`."""

    _kind = "GRU"


class LSTMCell(_Step):
    """One step of an `LSTM`."""

    _kind = "LSTM"
