"""Recurrent networks. The input projection of all steps is one product, and only the rest runs in the loop."""

from __future__ import annotations

from collections.abc import Sequence

from sporeling.base import check
from sporeling.base.dtypes import FLOATS
from sporeling.lib import gathering, joining, random, views
from sporeling.lib.activations import relu, sigmoid
from sporeling.lib.creation import iota, zeros_like
from sporeling.lib.elementary import tanh
from sporeling.lib.logic import where
from sporeling.lib.products import dense, matmul
from sporeling.lib.scanning import scan
from sporeling.lib.types import T
from sporeling.runtime.composite import composite

GATES = {"RNN_TANH": 1, "RNN_RELU": 1, "GRU": 3, "LSTM": 4}
"""The kinds of cell, and how many blocks of rows their weights have."""


def _gates(x: T, count: int) -> tuple[T, ...]:
    return views.split(x, [x.shape[-1] // count] * count, -1)


def _advance(kind: str, state: Sequence[T], given: T, recalled: T) -> tuple[list[T], list[T]]:
    """Return the next state and the gates, from the projections of the input and of the hidden state."""
    if kind == "LSTM":
        admit, keep, candidate, emit = _gates(given + recalled, 4)
        admit, keep, candidate, emit = sigmoid(admit), sigmoid(keep), tanh(candidate), sigmoid(emit)
        cell = keep * state[1] + admit * candidate
        return [emit * tanh(cell), cell], [cell, admit, candidate, keep, emit, tanh(cell)]
    if kind == "GRU":
        fresh, old = _gates(given, 3), _gates(recalled, 3)
        reset, update = sigmoid(fresh[0] + old[0]), sigmoid(fresh[1] + old[1])
        candidate = tanh(fresh[2] + reset * old[2])
        return [candidate + update * (state[0] - candidate)], [update, reset, candidate, old[2]]
    return [relu(given + recalled) if kind == "RNN_RELU" else tanh(given + recalled)], []


def _step(
    state: Sequence[T], rows: Sequence[T], shared: Sequence[T], kind: str, with_gates: bool
) -> tuple[Sequence[T], Sequence[T]]:
    recalled = matmul(state[0], shared[0])
    new, gates = _advance(kind, state, rows[0], recalled + shared[1] if kind == "GRU" and shared[1:] else recalled)
    if kind == "LSTM" and shared[1:]:
        new[0] = matmul(new[0], shared[1])
    outputs = [new[0], *gates] if with_gates else new[:1]
    if not rows[1:]:
        return new, outputs
    return [where(rows[1], now, before) for now, before in zip(new, state)], [where(rows[1], x, 0) for x in outputs]


def _require_state(kind: str, state: Sequence[T], leading: tuple[int, ...], widths: tuple[int, int]) -> None:
    if len(state) != 1 + (kind == "LSTM"):
        raise ValueError(f"For '{kind}', 'hx' must hold {1 + (kind == 'LSTM')} Tensors, but got {len(state)}.")
    for part, width in zip(state, widths):
        check.shape(kind, "hx", part.shape, (*leading, width))


@composite(accepts=FLOATS, widen=True)
def cell(x: T, state: Sequence[T], weights: Sequence[T], kind: str) -> list[T]:
    """Take one step. `weights` are those of the input and of the hidden state, and then their biases if any."""
    check.same_dtype(kind, x=x.dtype, hx=state[0].dtype, weight=weights[0].dtype)
    _require_state(kind, state, x.shape[:-1], (weights[1].shape[1],) * 2)
    return _advance(kind, state, dense(x, *weights[0::2]), dense(state[0], *weights[1::2]))[0]


@composite(accepts=FLOATS, widen=True)
def layer(
    x: T,
    state: Sequence[T],
    weights: Sequence[T],
    kind: str,
    lengths: T | None = None,
    reverse: bool = False,
    with_gates: bool = False,
) -> tuple[list[T], list[T]]:
    """Run a `cell` over axis 0 of (steps, batch, features). Return the last state, and the hidden state of all steps.

    An LSTM may have a projection of its hidden state as a last weight. Past its length a sequence keeps its state and
    gives zeros. `with_gates` adds the values of the gates to the outputs.
    """
    check.rank(kind, "x", x.shape, 3)
    check.same_dtype(kind, x=x.dtype, hx=state[0].dtype, weight=weights[0].dtype)
    if not len(x) or x.shape[2] != weights[0].shape[1]:
        raise ValueError(f"For '{kind}', 'x' must have steps of {weights[0].shape[1]} features, but got {x.shape}.")
    _require_state(kind, state, x.shape[1:2], (weights[1].shape[1], len(weights[1]) // GATES[kind]))
    masks: list[T] = []
    if lengths is not None:
        check.shape(kind, "seq_length", lengths.shape, x.shape[1:2])
        steps: T = iota((len(x), 1, 1), 0)
        masks = [
            steps < gathering.checked(kind, "seq_length", lengths, len(x) + 1, wrap=False).reshaped((len(lengths), 1))
        ]
        x = where(masks[0], x, 0)
    shared = [views.swapaxes(matrix, 0, 1) for matrix in (weights[1], *weights[len(weights) // 2 * 2 :])]
    bias = None
    if len(weights) >= 4 and kind == "GRU":
        # The reset gate scales the hidden state's bias, so that one stays in the loop.
        bias, shared = weights[2], [*shared, weights[3]]
    elif len(weights) >= 4:
        bias = weights[2] + weights[3]
    return scan(_step, state, [dense(x, weights[0], bias), *masks], shared, kind, with_gates, reverse=reverse)


def network(
    x: T,
    state: Sequence[T],
    weights: Sequence[Sequence[T]],
    kind: str,
    directions: int,
    lengths: T | None = None,
    dropout: float = 0.0,
) -> tuple[T, list[T]]:
    """Run stacked layers, with `weights` and a row of the state for each layer and direction."""
    for part in state:
        if views.require_tensor(kind, "hx", part).ndim != 3 or len(part) != len(weights):
            raise ValueError(f"For '{kind}', 'hx' must have shape ({len(weights)}, batch, size), but got {part.shape}.")
        check.dtype(kind, "hx", part.dtype, FLOATS)
    last = []
    for first in range(0, len(weights), directions):
        x = random.dropout(x, dropout) if first and dropout else x
        runs = [
            layer(x, [part[row] for part in state], list(weights[row]), kind, lengths, row > first)
            for row in range(first, first + directions)
        ]
        last += [final for final, _ in runs]
        x = joining.concat([outputs[0] for _, outputs in runs], 2) if directions > 1 else runs[0][1][0]
    return x, [joining.stack(rows) for rows in zip(*last)]


def unpacked(
    flat: T, kind: str, sizes: tuple[int, int, int], layers: int, directions: int, has_bias: bool
) -> list[list[T]]:
    """Split one vector into the weights of a `network`, for `sizes` of (input, hidden, projection or 0).

    The vector holds the matrices of all layers and directions, then one or two biases for each, then the projections.
    """
    features, hidden, projected = sizes
    rows, width, count = GATES[kind] * hidden, projected or hidden, layers * directions
    inputs = [features if row < directions else directions * width for row in range(count)]
    matrices = [shape for columns in inputs for shape in ((rows, columns), (rows, width))]
    projections = [(projected, hidden)] * count if projected else []
    spare = flat.size - sum(height * columns for height, columns in matrices + projections)
    if spare not in ((rows * count, 2 * rows * count) if has_bias else (0,)):
        expected = flat.size - spare + 2 * rows * count * has_bias
        raise ValueError(f"For '{kind}', 'w' must have {expected} elements, but got shape {flat.shape}.")
    each = spare // (rows * count)
    shapes: list[tuple[int, ...]] = [*matrices, *[(rows,)] * (each * count), *projections]
    parts = views.split(views.flatten(flat), [shape[0] * (shape[1:] or (1,))[0] for shape in shapes])
    pieces = [part.reshaped(shape) for part, shape in zip(parts, shapes)]
    biases = [pieces[2 * count + each * row :][:each] for row in range(count)]
    return [
        [*pieces[2 * row : 2 * row + 2], *bias, *[zeros_like(x) for x in bias if each == 1]]
        + ([pieces[row - count]] if projected else [])
        for row, bias in enumerate(biases)
    ]


def reordered(x: T, order: Sequence[int]) -> T:
    """Return the blocks of the last axis in another order."""
    blocks = _gates(x, len(order))
    return joining.concat([blocks[place] for place in order], -1)
