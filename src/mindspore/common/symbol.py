"""Extents that are not known in advance."""

from __future__ import annotations

from sporeling.base import check


class Symbol:
    """An extent in a placeholder's shape: `divisor * n + remainder`, from `min` to `max`, where 0 is no limit.

    With `unique`, every axis that has this symbol has the same extent.
    """

    def __init__(self, max: int = 0, min: int = 1, divisor: int = 1, remainder: int = 0, unique: bool = False) -> None:
        self.min, self.max = check.positive_int("Symbol", "min", min), check.integer("Symbol", "max", max)
        self.divisor = check.positive_int("Symbol", "divisor", divisor)
        self.remainder = check.integer("Symbol", "remainder", remainder, 0)
        self.unique = check.boolean("Symbol", "unique", unique)
        if 0 < max < min or remainder >= divisor:
            raise ValueError(f"For 'Symbol', no extent fits {self!r}.")

    def allows(self, extent: int) -> bool:
        """Whether an axis may have this extent."""
        return extent >= self.min and not 0 < self.max < extent and extent % self.divisor == self.remainder

    def __repr__(self) -> str:
        return f"Symbol(max={self.max}, min={self.min}, divisor={self.divisor}, remainder={self.remainder})"
