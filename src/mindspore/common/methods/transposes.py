"""Transposes of matrices."""

from __future__ import annotations

from typing import Self

from sporeling.base import check
from sporeling.lib.linalg import matrices
from sporeling.lib.tensor import TensorBase


class TransposeMethods(TensorBase):
    def adjoint(self) -> Self:
        """Swap the last two axes, and conjugate."""
        matrices.require_matrices("adjoint", "input", self)
        return matrices.adjoint(self)

    @property
    def mT(self) -> Self:
        """The tensor with its last two axes swapped."""
        matrices.require_matrices("mT", "input", self)
        return matrices.transposed(self)

    mH = property(adjoint)

    @property
    def H(self) -> Self:
        """The conjugate transpose of a matrix."""
        check.rank("H", "input", self.shape, 2)
        return self.adjoint()
