"""Lay temporary buffers out in one arena, so that those that are never alive together share memory."""

from __future__ import annotations

from bisect import insort
from collections.abc import Collection, Iterable, Sequence

from sporeling.base.shapes import round_up
from sporeling.ir.loops import Buffer

ALIGNMENT = 64


class FreeList:
    """The unused stretches of a range of addresses."""

    def __init__(self, size: int) -> None:
        self.gaps = [(0, size)]

    def take(self, size: int) -> int | None:
        """Reserve `size` bytes in the smallest gap that holds them, and return where they start."""
        fitting = [(stop - start, position) for position, (start, stop) in enumerate(self.gaps) if stop - start >= size]
        if not fitting:
            return None
        position = min(fitting)[1]
        start, stop = self.gaps[position]
        self.gaps[position : position + 1] = [(start + size, stop)] if start + size < stop else []
        return start

    def give_back(self, start: int, size: int) -> None:
        stop = start + size
        for gap in [gap for gap in self.gaps if gap[1] == start or gap[0] == stop]:
            self.gaps.remove(gap)
            start, stop = min(start, gap[0]), max(stop, gap[1])
        insort(self.gaps, (start, stop))


def plan(
    uses: Sequence[Iterable[Buffer]], external: Collection[Buffer], alignment: int = ALIGNMENT
) -> tuple[dict[Buffer, int], int]:
    """Given the buffers that each step uses, return the offsets of those not `external`, and the arena's size."""
    lifetimes: dict[Buffer, tuple[int, int]] = {}
    for step, buffers in enumerate(uses):
        for buffer in buffers:
            if buffer not in external:
                lifetimes[buffer] = lifetimes.get(buffer, (step,))[0], step
    offsets: dict[Buffer, int] = {}
    placed: list[tuple[int, int, int, int]] = []
    # Largest first: small buffers then fill the holes between large ones rather than fragment them.
    for buffer, (born, dies) in sorted(lifetimes.items(), key=lambda item: -item[0].nbytes):
        size, offset = round_up(buffer.nbytes, alignment), 0
        for start, stop, other_born, other_dies in placed:
            if other_born <= dies and born <= other_dies:
                if start >= offset + size:
                    break
                offset = max(offset, stop)
        offsets[buffer] = offset
        insort(placed, (offset, offset + size, born, dies))
    return offsets, max((stop for _, stop, _, _ in placed), default=0)
