"""Transposes of matrices."""

from mindspore.common.tensor import Tensor
from sporeling.base import check


def adjoint(x: Tensor) -> Tensor:
    """Swap the last two axes, and conjugate."""
    return check.instance("adjoint", "x", x, Tensor).adjoint()
