"""Where the results of a function of some columns go."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TypeVar

from mindspore.dataset import _checks

V = TypeVar("V")


class Replacement:
    """Results take their inputs' places if they are as many, and otherwise come before the other columns."""

    def __init__(self, op: str, present: list[str], inputs: list[str], outputs: list[str]) -> None:
        self.op, self.outputs = op, outputs or inputs
        self.sources, self.count = _checks.positions(op, inputs, present), len(self.outputs)
        self.names = self.apply(present, self.outputs)
        if len(set(self.names)) < len(self.names):
            raise RuntimeError(f"For '{op}', the columns need distinct names, but would be {self.names}.")

    def apply(self, columns: Sequence[V], results: Sequence[V]) -> list[V]:
        """Return the columns after the replacement."""
        if len(results) != self.count:
            raise RuntimeError(
                f"For '{self.op}', the function must return a value for each of the columns {self.outputs}, "
                f"but returned {len(results)}. Name them all in 'output_columns'."
            )
        if self.count != len(self.sources):
            return [*results, *[column for place, column in enumerate(columns) if place not in self.sources]]
        replaced = list(columns)
        for place, result in zip(self.sources, results):
            replaced[place] = result
        return replaced
