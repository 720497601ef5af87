"""What a back end needs to know of a loop."""

from __future__ import annotations

from itertools import accumulate

from sporeling.base import shapes
from sporeling.base.shapes import Order, Strides
from sporeling.ir.graph import Graph, Prim, Spec, placeholder


class Repeating(Prim):
    """Runs `body` for each position along the first axis of some operands.

    The body maps (state, rows, shared) to (state, outputs), where the first two kinds have `states` and `rows` members;
    the operands are the first state, the stacked rows, and the shared values. The result holds the last state and
    then the stacked outputs, flattened and joined, so all of those have one dtype.
    """

    def __init__(self, body: Graph, states: int, rows: int, length: int, reverse: bool) -> None:
        self.body, self.states, self.rows, self.length, self.reverse = body, states, rows, length, reverse
        self.shapes = [x.shape if at < states else (length, *x.shape) for at, x in enumerate(body.outputs)]
        self.starts = [0, *accumulate(Spec(shape, body.outputs[0].dtype).size for shape in self.shapes)]

    def infer(self, *operands: Spec) -> Spec:
        return Spec((self.starts[-1],), self.body.outputs[0].dtype)

    def needed_order(self, operand: Spec, strides: Strides, offset: int) -> Order | None:
        """One body serves all turns, so the first state must lie as the later ones do."""
        is_state = any(operand == value.spec for value in self.body.inputs[: self.states])
        return shapes.row_major(len(strides)) if is_state and strides != shapes.dense_strides(operand.shape) else None

    def writing_body(self) -> tuple[Graph, dict[int, int]]:
        """Return the body with a further input for each result, and which result is written to which input."""
        body = self.body
        graph = Graph([*body.inputs, *[placeholder(output.spec) for output in body.outputs]], body.outputs)
        return graph, {position: len(body.inputs) + position for position in range(len(body.outputs))}
