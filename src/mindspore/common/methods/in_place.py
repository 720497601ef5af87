"""Arithmetic methods that write their result into the tensor, and return that. Its shape and dtype stay."""

from __future__ import annotations

from typing import Self

from sporeling.lib import arithmetic, compound, elementary, special
from sporeling.lib.compound import write_back
from sporeling.lib.tensor import TensorBase
from sporeling.lib.types import Scalar


class InPlaceMethods(TensorBase):
    def add_(self, other: Self | Scalar, *, alpha: Scalar = 1) -> Self:
        """Add `alpha * other`."""
        return write_back("add_", self, compound.add(self, other, alpha=alpha))

    def sub_(self, other: Self | Scalar, *, alpha: Scalar = 1) -> Self:
        """Subtract `alpha * other`."""
        return write_back("sub_", self, compound.sub(self, other, alpha=alpha))

    def mul_(self, other: Self | Scalar) -> Self:
        """Multiply by `other`."""
        return write_back("mul_", self, arithmetic.mul(self, other))

    def div_(self, other: Self | Scalar, *, rounding_mode: str | None = None) -> Self:
        """Divide by `other`, as `div` does."""
        return write_back("div_", self, arithmetic.div(self, other, rounding_mode=rounding_mode))

    def floor_divide_(self, other: Self | Scalar) -> Self:
        """Divide by `other` and round down."""
        return write_back("floor_divide_", self, arithmetic.floor_divide(self, other))

    def remainder_(self, other: Self | Scalar) -> Self:
        """Keep the remainder, which has the sign of `other`."""
        return write_back("remainder_", self, arithmetic.remainder(self, other))

    def clamp_(self, min: Self | Scalar | None = None, max: Self | Scalar | None = None) -> Self:
        """Limit elements to `[min, max]`."""
        return write_back("clamp_", self, arithmetic.clamp(self, min, max))

    def sign_(self) -> Self:
        """Keep each element's sign."""
        return write_back("sign_", self, arithmetic.sign(self))

    def floor_(self) -> Self:
        """Round down."""
        return write_back("floor_", self, elementary.floor(self))

    def exp_(self) -> Self:
        """Raise e to each element."""
        return write_back("exp_", self, elementary.exp(self))

    def log_(self) -> Self:
        """Take the natural logarithm."""
        return write_back("log_", self, elementary.log(self))

    def tanh_(self) -> Self:
        """Take the hyperbolic tangent."""
        return write_back("tanh_", self, elementary.tanh(self))

    def erfinv_(self) -> Self:
        """Take the inverse of the error function."""
        return write_back("erfinv_", self, special.erfinv(self))
