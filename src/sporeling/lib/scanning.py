"""Loops over the first axis of tensors."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Sequence

from sporeling.lib import joining
from sporeling.lib.types import T
from sporeling.runtime import loop
from sporeling.runtime.composite import composite
from sporeling.runtime.state import state as current
from sporeling.runtime.trace import to_graph

Step = Callable[..., tuple[Sequence[T], Sequence[T]]]
_LONGEST_UNROLLED = 2


def scan(
    step: Step[T],
    state: Sequence[T],
    sequences: Sequence[T],
    shared: Sequence[T] = (),
    *attributes: Hashable,
    reverse: bool = False,
) -> tuple[list[T], list[T]]:
    """Return the last state and the stacked outputs of `state, outputs = step(state, rows, shared, *attributes)`.

    `rows` are the entries of `sequences`, which are not empty, at one position of their first axis; with `reverse`
    the last comes first. `step` is pure, is defined at module level, and keeps the state's shapes and dtypes. It is
    compiled once for all steps if what it returns and keeps for its gradient has one dtype, and is otherwise unrolled.
    """
    return _scan(step, list(state), list(sequences), list(shared), attributes, reverse)


@composite()
def _scan(
    step: Step[T],
    state: Sequence[T],
    sequences: Sequence[T],
    shared: Sequence[T],
    attributes: tuple[Hashable, ...],
    reverse: bool,
) -> tuple[list[T], list[T]]:
    states, rows, trace = len(state), len(sequences), current.trace
    assert trace is not None

    def flat_step(*inputs: T) -> list[T]:
        following, outputs = step(inputs[:states], inputs[states : states + rows], inputs[states + rows :], *attributes)
        return [*following, *outputs]

    body, _ = to_graph(flat_step, [x._layout.spec for x in (*state, *[x[0] for x in sequences], *shared)])
    if len(sequences[0]) > _LONGEST_UNROLLED:
        prim, operands = loop.build(body, states, rows, [trace.read(x) for x in (*state, *sequences, *shared)], reverse)
        if len({output.dtype for output in prim.recording.body.outputs}) == 1:
            results = list(map(trace.wrap, prim.parts(prim.differentiable(*operands))))
            return results[:states], results[states:]
    collected = []
    for position in range(len(sequences[0]))[:: -1 if reverse else 1]:
        results = flat_step(*state, *[sequence[position] for sequence in sequences], *shared)
        state = results[:states]
        collected.append(results[states:])
    return list(state), [joining.stack(parts) for parts in zip(*collected[:: -1 if reverse else 1])]
