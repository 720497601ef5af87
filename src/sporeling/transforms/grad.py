"""Gradients of Python functions."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

from sporeling.base import shapes, trees
from sporeling.ir.graph import Value
from sporeling.lib import creation, views
from sporeling.prims.pointwise import Copy
from sporeling.runtime import tape, viewing
from sporeling.runtime.core import TensorCore
from sporeling.runtime.state import no_grad, state, switched

observers: list[Callable[[Sequence[TensorCore]], None]] = []
"""Are shown the gradients of each differentiation, as an overflow flag in hardware would see them."""


class Differentiation:
    """One recorded call of a function, and the means to go back through it.

    Gradients are taken for the tensors in the arguments at `positions`, and for `weights`, which the function may
    reach in any way. `finish` must be called, or the object dropped, before writes are done in place again.
    """

    def __init__(
        self,
        function: Callable[..., Any],
        args: Sequence[Any],
        positions: Sequence[int],
        weights: Sequence[TensorCore] = (),
        has_aux: bool = False,
    ) -> None:
        self.result: Any = None
        self._tape = tape.Tape()
        self._weights = list({id(weight): weight for weight in weights}.values())
        self._weight_order = [id(weight) for weight in weights]
        self._watched: list[Any] = []
        given, earlier = list(args), [weight._edge for weight in self._weights]

        def record() -> Any:
            for weight in self._weights:
                self._tape.watch(weight)
            for position in dict.fromkeys(positions):
                given[position] = trees.map_leaves(self._watch, given[position], TensorCore)
            return function(*given)

        try:
            self.result = switched(state.trace, (*state.tapes, self._tape)).run(record)
            self.outputs = trees.leaves(self.result[0] if has_aux else self.result, TensorCore)
            self.specs = [output._layout.spec for output in self.outputs]
            self._edges = [output._edge for output in self.outputs]
        except BaseException:
            self.finish()
            raise
        finally:
            for weight, edge in zip(self._weights, earlier):
                weight._edge = edge
        self._arguments = {position: given[position] for position in dict.fromkeys(positions)}
        self._positions = positions

    def _watch(self, tensor: TensorCore) -> TensorCore:
        # An alias, so that other uses of the same tensor do not count toward this argument's gradient.
        watched = viewing.alias(tensor)
        self._tape.watch(watched)
        self._watched.append(watched)
        return watched

    def drop_result(self) -> None:
        """Let go of the result, so that the gradients can use its memory."""
        self._unlink(trees.leaves(self.result, TensorCore))
        self.result, self.outputs = None, []

    def gradients(self, seeds: Sequence[Any] | None = None, keep: bool = False) -> tuple[list[Any], list[Any]]:
        """Return the gradients of the arguments, each nested as the argument is, and of the weights.

        `seeds` has a tensor for each of `outputs`, by default ones. Unless `keep`, this can be called only once.
        """
        try:
            if seeds is None:
                seeds = [views.broadcast_to(creation.full((), 1, dtype), shape) for shape, dtype in self.specs]
            found = self._tape.backward(self._edges, seeds, keep)
        finally:
            if not keep:
                self.finish()
        owned = _owned(found, [*self._weights, *self._watched], seeds)
        for observe in observers:
            observe(owned)
        by_weight, remaining = dict(zip(map(id, self._weights), owned)), iter(owned[len(self._weights) :])

        def of_argument(part: Any) -> Any:
            if isinstance(part, TensorCore):
                return next(remaining)
            return part.as_gradient(trees.map_leaves(lambda _: next(remaining), part, TensorCore))

        nested = {at: trees.map_leaves(of_argument, x, (TensorCore, trees.Node)) for at, x in self._arguments.items()}
        return [nested[position] for position in self._positions], [by_weight[key] for key in self._weight_order]

    def finish(self) -> None:
        """Let go of everything that was saved."""
        self._edges = []
        self._tape.finish()
        self._unlink([*self._watched, *trees.leaves(self.result, TensorCore)])

    def _unlink(self, tensors: Sequence[TensorCore]) -> None:
        if not state.tapes:
            for tensor in tensors:
                tensor._edge = None


def _memory_of(tensor: TensorCore) -> int:
    return id(tensor._data if tensor._data.base is None else tensor._data.base)


def _owned(gradients: Sequence[Any], sources: Sequence[Any], seeds: Sequence[TensorCore]) -> list[Any]:
    """Return gradients that are distinct tensors with memory of their own, with zeros in place of None."""
    taken = {_memory_of(seed) for seed in seeds if not isinstance(seed._data, Value)}
    results = []
    for gradient, source in zip(gradients, sources):
        if gradient is None:
            gradient = creation.zeros_like(source)
        elif state.trace is not None:
            edge, gradient = gradient._edge, state.trace.wrap(state.trace.read(gradient))
            gradient._edge = edge
        elif gradient._link is not None or _memory_of(gradient) in taken or not _is_dense(gradient):
            gradient = Copy()(gradient)
        else:
            taken.add(_memory_of(gradient))
        results.append(gradient)
    return results


def _is_dense(tensor: TensorCore) -> bool:
    layout = tensor._layout
    return layout.strides == shapes.dense_strides(layout.shape, shapes.order_of(layout.strides))


def call_with_rule(
    function: Callable[..., Any], args: Sequence[Any], rule: Callable[[Any, Any, Any], Sequence[Any]]
) -> Any:
    """Return `function(*args)`, with a derivative written in Python.

    `rule(args, result, gradient)` gets a gradient nested as the result is, and returns one, or None, for each tensor
    in `args`.
    """
    tensors = trees.leaves(tuple(args), TensorCore)
    parents = tape.edges_of(tensors)
    with no_grad():
        result = function(*args)
    if parents is None:
        return result
    result = trees.map_leaves(views.stop_gradient, result, TensorCore)
    saved = trees.map_leaves(tape.snapshot, (tuple(args), result), TensorCore)

    def backward(gradients: list[Any], needs: Sequence[bool]) -> Sequence[Any]:
        remaining = iter(gradients)

        def filled(output: Any) -> Any:
            gradient = next(remaining)
            return creation.zeros_like(output) if gradient is None else gradient

        return rule(saved[0], saved[1], trees.map_leaves(filled, saved[1], TensorCore))

    outputs = trees.leaves(result, TensorCore)
    tape.record(outputs, parents, backward)
    if len(state.tapes) > 1:
        for copy, output in zip(trees.leaves(saved[1], TensorCore), outputs):
            copy._edge = output._edge
    return result
