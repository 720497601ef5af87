"""Gradients of arithmetic and of functions of single elements."""

from __future__ import annotations

from mindspore.common.tensor import Tensor
from mindspore.ops.primitive import Primitive
from sporeling.base import check
from sporeling.lib import derivatives, logarithms, special, statistics
from sporeling.prims import formulas, pointwise
from sporeling.prims.pointwise import Pointwise


class _Unary(Primitive):
    _function: Pointwise

    def __call__(self, x: Tensor, dout: Tensor) -> Tensor:
        return derivatives.unary(self._function, x, dout)


class AbsGrad(_Unary):
    """Gives the gradient of `Abs` from its operand."""

    _function = pointwise.abs_


class ACosGrad(_Unary):
    """Gives the gradient of `ACos` from its operand."""

    _function = formulas.acos


class AsinGrad(_Unary):
    """Gives the gradient of `Asin` from its operand."""

    _function = formulas.asin


class AtanGrad(_Unary):
    """Gives the gradient of `Atan` from its operand."""

    _function = formulas.atan


class SqrtGrad(_Unary):
    """Gives the gradient of `Sqrt` from its result."""

    _function = pointwise.sqrt


class TanhGrad(_Unary):
    """Gives the gradient of `Tanh` from its result."""

    _function = pointwise.tanh


class AcoshGrad(Primitive):
    """Gives the gradient of `Acosh` from its result."""

    __call__ = staticmethod(derivatives.acosh)


class AsinhGrad(Primitive):
    """Gives the gradient of `Asinh` from its result."""

    __call__ = staticmethod(derivatives.asinh)


class RsqrtGrad(Primitive):
    """Gives the gradient of `Rsqrt` from its result."""

    __call__ = staticmethod(derivatives.rsqrt)


class ReciprocalGrad(Primitive):
    """Gives the gradient of `Reciprocal` from its result."""

    __call__ = staticmethod(derivatives.reciprocal)


class InvGrad(Primitive):
    """Gives the gradient of `Inv` from its result."""

    __call__ = staticmethod(derivatives.reciprocal)


class IgammaGradA(Primitive):
    """Gives the derivative of `Igamma` with respect to its first operand."""

    __call__ = staticmethod(derivatives.igamma_by_shape)


class _Extreme(Primitive):
    """`grad_x` and `grad_y` are hints on which results will be read. Both are given either way."""

    _function: Pointwise

    def __init__(self, grad_x: bool = True, grad_y: bool = True) -> None:
        self.grad_x, self.grad_y = (
            check.boolean(self.name, "grad_x", grad_x),
            check.boolean(self.name, "grad_y", grad_y),
        )


class _ExtremeGradient(_Extreme):
    def __call__(self, x: Tensor, y: Tensor, grads: Tensor) -> tuple[Tensor, Tensor]:
        return derivatives.extreme(self._function, x, y, grads)


class MaximumGrad(_ExtremeGradient):
    """Gives the gradients of both operands of `Maximum`."""

    _function = pointwise.maximum


class MinimumGrad(_ExtremeGradient):
    """Gives the gradients of both operands of `Minimum`."""

    _function = pointwise.minimum


class _SecondExtremeGradient(_Extreme):
    def __call__(self, x: Tensor, y: Tensor, dx: Tensor, dy: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        return derivatives.extreme_second(self._function, x, y, dx, dy)


class MaximumGradGrad(_SecondExtremeGradient):
    """Gives the gradients of the three operands of `MaximumGrad`."""

    _function = pointwise.maximum


class MinimumGradGrad(_SecondExtremeGradient):
    """Gives the gradients of the three operands of `MinimumGrad`."""

    _function = pointwise.minimum


class LogitGrad(Primitive):
    """Gives the gradient of `Logit` from its operand."""

    def __init__(self, eps: float = -1.0) -> None:
        self.eps = check.number(self.name, "eps", eps)

    def __call__(self, grad: Tensor, input: Tensor) -> Tensor:
        return logarithms.logit_gradient(grad, input, self.eps)


class MvlgammaGrad(Primitive):
    """Gives the gradient of `Mvlgamma` from its operand."""

    def __init__(self, p: int) -> None:
        self.p = check.positive_int(self.name, "p", p)

    def __call__(self, y_grad: Tensor, x: Tensor) -> Tensor:
        return special.mvlgamma_gradient(y_grad, x, self.p)


class MedianGrad(Primitive):
    """Gives the gradient of `Median` from its operand and its results."""

    def __init__(self, global_median: bool = False, axis: int = 0, keep_dims: bool = False) -> None:
        self.global_median = check.boolean(self.name, "global_median", global_median)
        self.axis = check.integer(self.name, "axis", axis)
        self.keep_dims = check.boolean(self.name, "keep_dims", keep_dims)

    def __call__(self, y_grad: Tensor, x: Tensor, y: Tensor, indices: Tensor | None = None) -> Tensor:
        if indices is None and not self.global_median:
            raise TypeError("For 'MedianGrad', 'indices' must be a Tensor unless the median is global, but got None.")
        return statistics.median_gradient(y_grad, x, y, indices, None if self.global_median else self.axis)
