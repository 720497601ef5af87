"""Einstein summation, as a sequence of matrix products."""

from __future__ import annotations

import re
import string
from collections.abc import Collection, Sequence

import numpy as np

from sporeling.base import check, promotion
from sporeling.base.dtypes import NUMBERS
from sporeling.lib import reductions, views
from sporeling.lib.creation import astype
from sporeling.lib.linalg.contractions import contract
from sporeling.lib.types import T
from sporeling.runtime.composite import composite

_TERM = r"[a-zA-Z]*(?:\.\.\.)?[a-zA-Z]*"


def _parse(equation: str, operands: Sequence[T]) -> tuple[list[str], str]:
    """Return a letter for each axis of each operand and of the result. An ellipsis gets letters that are free."""
    text = equation.replace(" ", "")
    left, arrow, result = text.partition("->")
    terms = left.split(",")
    if not all(re.fullmatch(_TERM, term) for term in (*terms, result)) or len(terms) != len(operands):
        raise ValueError(
            f"For 'einsum', 'equation' must have letters and at most one '...' for each of the {len(operands)}"
            f" operands, but got {equation!r}."
        )
    hidden = [x.ndim - len(term.replace("...", "")) for term, x in zip(terms, operands)]
    free = "".join([letter for letter in string.ascii_letters if letter not in text])[: max(hidden)]
    for term, x, count in zip(terms, operands, hidden):
        if not 0 <= count <= (len(free) if "..." in term else 0):
            raise ValueError(f"For 'einsum', the term {term!r} must name each axis of shape {x.shape}.")
    if not arrow:
        result = "..." + "".join(sorted(letter for letter in left if letter.isalpha() and left.count(letter) == 1))
    if any(letter not in left or result.count(letter) > 1 for letter in result.replace("...", "")):
        raise ValueError(f"For 'einsum', the result must have distinct letters of the operands, but got {equation!r}.")
    terms = [term.replace("...", free[len(free) - count :]) for term, count in zip(terms, hidden)]
    return terms, result.replace("...", free)


def _extents(terms: Sequence[str], operands: Sequence[T]) -> dict[str, int]:
    extents: dict[str, int] = {}
    for term, x in zip(terms, operands):
        for letter, extent in zip(term, x.shape):
            known = extents.get(letter, 1)
            if (known != extent and 1 not in (known, extent)) or extent != x.shape[term.index(letter)]:
                raise ValueError(
                    f"For 'einsum', axes with one letter must be equally long, but got shapes"
                    f" {[x.shape for x in operands]} for {','.join(terms)!r}."
                )
            extents[letter] = extent if known == 1 else known
    return extents


def _arranged(x: T, term: str, wanted: Sequence[str]) -> T:
    return views.permute(x, [term.index(letter) for letter in wanted])


def _distinct(x: T, term: str, extents: dict[str, int]) -> tuple[T, str]:
    """Drop the axes that broadcast, and take the diagonal wherever a letter repeats."""
    term = "".join([letter for letter, extent in zip(term, x.shape) if extent == extents[letter]])
    x = x.reshaped(tuple([extents[letter] for letter in term]))
    for letter in sorted({letter for letter in term if term.count(letter) > 1}):
        x = views.permute(x, sorted(range(len(term)), key=lambda axis: term[axis] == letter))
        count, term = term.count(letter), term.replace(letter, "") + letter
        x = views.flatten(x, -count)[..., :: sum(extents[letter] ** power for power in range(count))]
    return x, term


def _summed(x: T, term: str, needed: Collection[str]) -> tuple[T, str]:
    axes = [axis for axis, letter in enumerate(term) if letter not in needed]
    kept = "".join([letter for letter in term if letter in needed])
    return reductions.sum(x, axes, dtype=x.dtype) if axes else x, kept


def _multiplied(first: tuple[T, str], second: tuple[T, str], needed: str) -> tuple[T, str]:
    (a, term_a), (b, term_b) = _summed(*first, needed + second[1]), _summed(*second, needed + first[1])
    batch = [letter for letter in term_a if letter in term_b and letter in needed]
    summed = [letter for letter in term_a if letter not in needed]
    rows, columns = [x for x in term_a if x not in term_b], [x for x in term_b if x not in term_a]
    a, b = _arranged(a, term_a, batch + summed + rows), _arranged(b, term_b, batch + summed + columns)
    axes = range(len(batch), len(batch + summed))
    return contract(a, b, axes, axes, len(batch)), "".join(batch + rows + columns)


@composite(accepts=NUMBERS, widen=True)
def einsum(equation: str, operands: Sequence[T]) -> T:
    """Multiply the operands along axes that share a letter, and sum over the letters that the result lacks."""
    terms, result = _parse(check.instance("einsum", "equation", equation, str), operands)
    extents, dtype = _extents(terms, operands), promotion.result_type([x.dtype for x in operands])
    pending = [_distinct(astype(x, dtype), term, extents) for x, term in zip(operands, terms)]
    stand_ins = [np.broadcast_to(0, x.shape) for x, _ in pending]
    steps = np.einsum_path(",".join([term for _, term in pending]) + "->" + result, *stand_ins, optimize="greedy")[0]
    for step in steps[1:]:
        product, *factors = [pending.pop(position) for position in sorted(step, reverse=True)]
        while factors:
            product = _multiplied(factors.pop(), product, result + "".join([term for _, term in pending + factors]))
        pending.append(product)
    return _arranged(*_summed(*pending[0], result), result)
