"""Operator classes for recurrent networks."""

from __future__ import annotations

from mindspore._arguments import needs_tensors
from mindspore.common.tensor import Tensor
from mindspore.ops import _recurrent
from mindspore.ops.primitive import Primitive
from sporeling.base import check
from sporeling.lib import creation, joining, recurrent, views


def _require_defaults(op: str, **given_and_default: tuple[object, object]) -> None:
    for name, (given, default) in given_and_default.items():
        if given != default:
            raise NotImplementedError(f"For '{op}', '{name}' must be {default!r}, but got {given!r}.")


class LSTM(_recurrent.Projected):
    """`nn.LSTM` with its matrices, then its biases (two for each layer, or their sum), then its projections in `w`."""

    def __call__(self, input: Tensor, h: Tensor, c: Tensor, w: Tensor) -> tuple[Tensor, ...]:
        return self._unroll(input, [h, c], w)


class DynamicRNN(Primitive):
    """One LSTM layer whose weight has the rows (input, hidden) and the columns (i, j, f, o), j being the candidate.

    A call returns, for all steps, `y`, `h`, `c`, the four gates and `tanh(c)`.
    """

    def __init__(
        self,
        cell_type: str = "LSTM",
        direction: str = "UNIDIRECTIONAL",
        cell_depth: int = 1,
        use_peephole: bool = False,
        keep_prob: float = 1.0,
        cell_clip: float = -1.0,
        num_proj: int = 0,
        time_major: bool = True,
        activation: str = "tanh",
        forget_bias: float = 0.0,
        is_training: bool = True,
    ) -> None:
        super().__init__()
        _require_defaults(
            self.name,
            cell_type=(cell_type, "LSTM"),
            direction=(direction, "UNIDIRECTIONAL"),
            cell_depth=(cell_depth, 1),
            use_peephole=(use_peephole, False),
            keep_prob=(keep_prob, 1.0),
            cell_clip=(cell_clip, -1.0),
            num_proj=(num_proj, 0),
            time_major=(time_major, True),
            activation=(activation, "tanh"),
        )
        self.forget_bias = check.number(self.name, "forget_bias", forget_bias)

    @needs_tensors
    def __call__(
        self, x: Tensor, w: Tensor, b: Tensor, seq_length: Tensor | None, init_h: Tensor, init_c: Tensor
    ) -> tuple[Tensor, ...]:
        features, hidden = x.shape[-1], init_h.shape[-1]
        check.shape(self.name, "w", w.shape, (features + hidden, 4 * hidden))
        check.shape(self.name, "b", b.shape, (4 * hidden,))
        matrix, bias = [recurrent.reordered(creation.astype(v, x.dtype), (0, 2, 1, 3)) for v in (w, b)]
        forget: Tensor = creation.full(hidden, self.forget_bias, x.dtype)
        matrices = views.split(views.swapaxes(matrix, 0, 1), [features, hidden], 1)
        weights = [*matrices, bias, joining.pad_constant(forget, [(hidden, 2 * hidden)])]
        state = [creation.astype(views.reshape(part, (-1, hidden)), x.dtype) for part in (init_h, init_c)]
        y, *rest = recurrent.layer(x, state, weights, "LSTM", seq_length, with_gates=True)[1]
        return creation.astype(y, b.dtype), creation.copy(y), *[creation.astype(part, b.dtype) for part in rest]


class DynamicGRUV2(Primitive):
    """One GRU layer whose weights have the gates as columns, in `gate_order`.

    A call returns, for all steps, `y`, `h`, the update and reset gates, the candidate and its hidden part.
    """

    def __init__(
        self,
        direction: str = "UNIDIRECTIONAL",
        cell_depth: int = 1,
        keep_prob: float = 1.0,
        cell_clip: float = -1.0,
        num_proj: int = 0,
        time_major: bool = True,
        activation: str = "tanh",
        gate_order: str = "rzh",
        reset_after: bool = True,
        is_training: bool = True,
    ) -> None:
        super().__init__()
        _require_defaults(
            self.name,
            direction=(direction, "UNIDIRECTIONAL"),
            cell_depth=(cell_depth, 1),
            keep_prob=(keep_prob, 1.0),
            cell_clip=(cell_clip, -1.0),
            num_proj=(num_proj, 0),
            time_major=(time_major, True),
            activation=(activation, "tanh"),
            reset_after=(reset_after, True),
        )
        self.gate_order = check.choice(self.name, "gate_order", gate_order, ("rzh", "zrh"))

    @needs_tensors
    def __call__(
        self,
        x: Tensor,
        weight_input: Tensor,
        weight_hidden: Tensor,
        bias_input: Tensor | None,
        bias_hidden: Tensor | None,
        seq_length: Tensor | None,
        init_h: Tensor,
    ) -> tuple[Tensor, ...]:
        hidden = init_h.shape[-1]
        check.shape(self.name, "weight_input", weight_input.shape, (x.shape[-1], 3 * hidden))
        check.shape(self.name, "weight_hidden", weight_hidden.shape, (hidden, 3 * hidden))
        dtype = next(given.dtype for given in (bias_input, bias_hidden, init_h) if given is not None)
        zeros: Tensor = creation.full(3 * hidden, 0, dtype)
        order = [self.gate_order.index(gate) for gate in "rzh"]
        given = [weight_input, weight_hidden, *[zeros if bias is None else bias for bias in (bias_input, bias_hidden)]]
        weights = [views.swapaxes(recurrent.reordered(creation.astype(v, dtype), order), 0, -1) for v in given]
        state = [creation.astype(init_h, dtype)]
        y, *gates = recurrent.layer(creation.astype(x, dtype), state, weights, "GRU", seq_length, with_gates=True)[1]
        return y, creation.copy(y), *gates
