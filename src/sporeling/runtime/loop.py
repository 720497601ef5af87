"""A loop as one primitive: its body is compiled once, however many steps it takes. So is its derivative's."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cached_property
from itertools import cycle

import numpy as np

from sporeling import backends
from sporeling.compiler import autodiff
from sporeling.compiler.layout import Request, root_of, views_of
from sporeling.ir.graph import Array, Graph, Value, placeholder
from sporeling.prims.markers import CustomGradient
from sporeling.prims.pointwise import Copy
from sporeling.prims.products import Matmul
from sporeling.prims.reductions import sum_to
from sporeling.prims.repeating import Repeating
from sporeling.prims.views import Concat, Permute, Reshape, Slice, full, whole
from sporeling.runtime.core import Layout


class Loop(Repeating):
    """A `Repeating` with its derivative, and the way to run it on the CPU."""

    @cached_property
    def _executables(self) -> dict[tuple[Layout, ...], backends.HostExecutable]:
        return {}

    def parts(self, packed: Value) -> list[Value]:
        """Take a result apart."""
        spans = zip(self.shapes, self.starts, self.starts[1:])
        return [Reshape(shape)(Slice((range(start, stop),))(packed)) for shape, start, stop in spans]

    def compute(self, *operands: Array) -> Array:
        result = np.empty(self.starts[-1], self.body.outputs[0].dtype.numpy)
        self.compute_into(result, *operands)
        return result

    def compute_into(self, result: Array, *operands: Array) -> None:
        parts = [
            result[start:stop].reshape(shape) for shape, start, stop in zip(self.shapes, self.starts, self.starts[1:])
        ]
        state, stacks = parts[: self.states], parts[self.states :]
        spare = [np.empty_like(part) for part in state]
        if self.length % 2:
            state, spare = spare, state
        for part, first in zip(state, operands):
            part[...] = first
        sequences, shared = operands[self.states : self.states + self.rows], operands[self.states + self.rows :]
        step = self._executable(
            [*state, *[x[0, ...] for x in sequences], *shared, *spare, *[x[0, ...] for x in stacks]]
        )
        steps = range(self.length)[:: -1 if self.reverse else 1]
        step.repeat(
            (*before, *[x[at, ...] for x in sequences], *shared, *after, *[x[at, ...] for x in stacks])
            for at, (before, after) in zip(steps, cycle([(state, spare), (spare, state)]))
        )

    def _executable(self, arrays: Sequence[Array]) -> backends.HostExecutable:
        layouts = tuple(map(Layout.of_array, arrays))
        if layouts not in self._executables:
            graph, written = self.writing_body()
            request = Request(graph, tuple([layout.strides for layout in layouts]), written)
            self._executables[layouts] = backends.build_on_host(request, specialized=True)
        return self._executables[layouts]

    def unrolled(self, *operands: Value) -> Value:
        """Return the result as a graph without a loop."""
        state, shared, steps = operands[: self.states], operands[self.states + self.rows :], []
        for at in range(self.length)[:: -1 if self.reverse else 1]:
            sequences = operands[self.states : self.states + self.rows]
            rows = [Reshape(x.shape[1:])(Slice((range(at, at + 1), *whole(x.shape[1:])))(x)) for x in sequences]
            results = self.body.inline([*state, *rows, *shared])
            state = tuple(results[: self.states])
            steps.append(results[self.states :])
        ordered = [*state, *[row for stack in zip(*steps[:: -1 if self.reverse else 1]) for row in stack]]
        return Concat(0)(*[Reshape((value.spec.size,))(value) for value in ordered])

    @cached_property
    def _split(self) -> tuple[autodiff.Split, list[Value]]:
        wanted = [value.dtype is self.body.outputs[0].dtype for value in self.body.inputs]
        split = autodiff.split(self.body, wanted, is_repeated=True)
        known = [*split.forward.inputs, *split.forward.outputs]
        return split, [known[position] for position in split.saved]

    @cached_property
    def recording(self) -> Loop:
        """The loop that also stacks what the derivative needs of each step."""
        split, saved = self._split
        given = {*self.body.inputs[self.states :], *split.forward.outputs[self.states : len(self.body.outputs)]}
        outputs = [*split.forward.outputs[: len(self.body.outputs)], *[value for value in saved if value not in given]]
        return Loop(Graph(self.body.inputs, outputs), self.states, self.rows, self.length, self.reverse)

    def vjp(self, grad: Value, out: Value, *operands: Value) -> list[Value | None]:
        return self._gradients(grad, self.recording(*operands), operands)

    def differentiable(self, *operands: Value) -> Value:
        """Return the result in a form whose derivative need not run the loop again."""
        recorded = self.recording(*operands)
        return CustomGradient(self._from_record)(Slice((range(self.starts[-1]),))(recorded), recorded, *operands)

    def _from_record(self, grad: Value, out: Value, recorded: Value, *operands: Value) -> list[Value | None]:
        return [None, *self._gradients(grad, recorded, operands)]

    def _gradients(self, grad: Value, recorded: Value, operands: Sequence[Value]) -> list[Value | None]:
        (split, saved), states, first_shared = self._split, self.states, self.states + self.rows
        derivative, seeds = split.backward.graph, self.parts(grad)
        stacked = dict(zip(self.recording.body.outputs[states:], self.recording.parts(recorded)[states:]))
        stacked |= dict(zip(self.body.inputs[states:first_shared], operands[states:]))
        shared = dict(zip(self.body.inputs[first_shared:], operands[first_shared:]))
        inputs, found = derivative.inputs, dict(zip(split.backward.positions, derivative.outputs))
        carried, row_seeds = inputs[len(saved) : len(saved) + states], inputs[len(saved) + states :]
        rows = {new: stacked[old] for new, old in zip(inputs, saved) if old not in shared} | dict(
            zip(row_seeds, seeds[states:])
        )
        fixed = {new: shared[old] for new, old in zip(inputs, saved) if old in shared}

        factors = {
            at: _factors(value) if at >= first_shared else (value,) for at, value in found.items() if at >= states
        }
        wanted = [value for value in dict.fromkeys(x for pair in factors.values() for x in pair) if value not in rows]
        earlier = [found.get(at) or full(seed.shape, 0, seed) for at, seed in enumerate(carried)]
        body = Graph([*carried, *rows, *fixed], earlier + wanted)
        loop, arguments = build(
            body, states, len(rows), [*seeds[:states], *rows.values(), *fixed.values()], not self.reverse
        )
        results = loop.parts(loop(*arguments))
        stacks = rows | dict(zip(wanted, results[states:]))
        gradients: list[Value | None] = [*results[:states], *[None] * (len(operands) - states)]
        for at, pair in factors.items():
            gradients[at] = stacks[pair[0]] if at < first_shared else _total(found[at], [stacks[x] for x in pair])
        return gradients


_TRANSPOSE = Permute((1, 0))


def _factors(gradient: Value) -> tuple[Value, ...]:
    """Return what to stack to add up a shared value's gradient: for `a.T @ b` the factors, for one large product."""
    root = root_of(gradient)
    if isinstance(root.prim, Matmul) and root.operands[0].prim == _TRANSPOSE and len(root.shape) == 2:
        return root.operands[0].operands[0], root.operands[1]
    return (gradient,)


def _total(gradient: Value, stacks: Sequence[Value]) -> Value:
    if len(stacks) == 1:
        return sum_to(stacks[0], gradient.shape)
    a, b = [Reshape((x.shape[0] * x.shape[1], x.shape[2]))(x) for x in stacks]
    total = Matmul()(_TRANSPOSE(a), b)
    for view in views_of(gradient):
        total = view(total)
    return total


def build(body: Graph, states: int, rows: int, operands: Sequence[Value], reverse: bool) -> tuple[Loop, list[Value]]:
    """Return a loop and its operands, with what depends on the shared values alone computed before it."""
    first = states + rows
    moving, fixed = [autodiff.dependents(body.nodes, part) for part in (body.inputs[:first], body.inputs[first:])]
    users = [node for node in body.nodes if node in moving]
    hoisted = list(
        dict.fromkeys(x for x in (*[x for node in users for x in node.operands], *body.outputs) if x in fixed - moving)
    )
    weights = {node.operands[1] for node in users if isinstance(node.prim, Matmul)}
    values = Graph(body.inputs[first:], hoisted).inline(operands[first:])
    # A product of few rows reads a matrix fastest down contiguous columns.
    values = [Copy((1, 0))(x) if old in weights and len(x.shape) == 2 else x for old, x in zip(hoisted, values)]
    inputs = [placeholder(value.spec) for value in (*body.inputs[:first], *hoisted)]
    inner = Graph(inputs, Graph([*body.inputs[:first], *hoisted], body.outputs).inline(inputs))
    return Loop(inner, states, rows, operands[states].shape[0], reverse), [*operands[:first], *values]
