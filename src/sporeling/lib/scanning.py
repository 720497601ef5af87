"""Loops over the first axis of tensors."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Sequence

from sporeling.lib import joining
from sporeling.lib.types import T


def scan(
    step: Callable[..., tuple[Sequence[T], Sequence[T]]],
    state: Sequence[T],
    sequences: Sequence[T],
    shared: Sequence[T] = (),
    *attributes: Hashable,
    reverse: bool = False,
) -> tuple[list[T], list[T]]:
    """Return the last state and the stacked outputs of `state, outputs = step(state, rows, shared, *attributes)`.

    `rows` are the entries of `sequences`, which are not empty, at one position of their first axis; with `reverse`
    the last comes first. `step` is pure, is defined at module level, and keeps the state's shapes and dtypes.
    """
    collected = []
    for position in range(len(sequences[0]))[:: -1 if reverse else 1]:
        state, outputs = step(state, [sequence[position] for sequence in sequences], shared, *attributes)
        collected.append(outputs)
    return list(state), [joining.stack(rows) for rows in zip(*collected[:: -1 if reverse else 1])]
