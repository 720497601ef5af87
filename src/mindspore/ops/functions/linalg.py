"""Products and norms."""

from __future__ import annotations

from collections.abc import Sequence
from string import ascii_lowercase, ascii_uppercase
from typing import Any

from mindspore import _linalg
from mindspore._arguments import renamed
from sporeling.base import check
from sporeling.lib import products, views
from sporeling.lib.linalg import contractions, einsum as _summation, norms
from sporeling.lib.types import T
from sporeling.runtime.composite import fused

matmul = products.matmul
dot = renamed(x1="input", x2="other")(contractions.dot)
kron = renamed(x="input", y="other")(contractions.kron)
outer = renamed(x1="input", x2="vec2")(contractions.outer)
ger = outer
inner = contractions.inner
batch_dot = contractions.batch_dot
tensor_dot = contractions.tensor_dot
vecdot = contractions.vecdot
cross = contractions.cross

vector_norm = norms.vector_norm
matrix_norm = norms.matrix_norm
renorm = norms.renorm
cond = norms.cond
dist = norms.dist
cdist = norms.cdist
pdist = norms.pdist

norm = _linalg.norm
mm = _linalg.mm
mv = _linalg.mv
bmm = _linalg.bmm
addmm = addmm_ext = _linalg.addmm
addmv = addmv_ext = _linalg.addmv
addr = _linalg.addr
baddbmm = baddbmm_ext = _linalg.baddbmm
addbmm = addbmm_ext = _linalg.addbmm


def _lettered(sublist: Sequence[Any]) -> str:
    if any(item is not ... and not 0 <= check.integer("einsum", "sublist", item) < 52 for item in sublist):
        raise ValueError(f"For 'einsum', a sublist must hold numbers in [0, 52), but got {sublist}.")
    return "".join(["..." if item is ... else (ascii_uppercase + ascii_lowercase)[item] for item in sublist])


def einsum(equation: Any, *operands: Any) -> Any:
    """Multiply tensors along axes that share a letter, and sum over the letters that the result lacks.

    Instead of an equation, each tensor may be followed by a list that numbers its axes, and the result's come last.
    """
    if isinstance(equation, str):
        is_packed = len(operands) == 1 and isinstance(operands[0], tuple | list)
        return _summation.einsum(equation, operands[0] if is_packed else operands)
    tensors, terms = [views.require_tensor("einsum", "equation", equation), *operands[1::2]], operands[::2]
    result = "->" + _lettered(tensors.pop()) if len(tensors) > len(terms) > 0 else ""
    return _summation.einsum(",".join(map(_lettered, terms)) + result, tensors)


einsum_ext = einsum


@fused
def trace(input: T) -> T:
    """Return the sum of a matrix's main diagonal, in its dtype."""
    check.rank("trace", "input", views.require_tensor("trace", "input", input).shape, 2)
    return contractions.trace(input, dtype=input.dtype)
