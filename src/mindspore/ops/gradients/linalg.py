"""Gradients of linear algebra."""

from __future__ import annotations

from collections.abc import Sequence

from mindspore._arguments import plain
from mindspore.common.tensor import Tensor
from mindspore.ops.functions.differentiation import vjp
from mindspore.ops.primitive import Primitive
from mindspore.ops.primitives.linalg import Einsum, _Distance
from sporeling.base import check
from sporeling.lib.creation import zeros_like
from sporeling.lib.linalg import contractions, factorizations, norms


class CdistGrad(_Distance):
    """Gives the gradient of `input_x`, from that of the distances `cdist`."""

    def __call__(self, grad: Tensor, input_x: Tensor, input_y: Tensor, cdist: Tensor) -> Tensor:
        return norms.cdist_gradient(grad, input_x, input_y, cdist, self.p)


class PdistGrad(_Distance):
    """Gives the gradient of `x`, from that of the distances `y`."""

    def __call__(self, y_grad: Tensor, x: Tensor, y: Tensor) -> Tensor:
        return norms.pdist_gradient(y_grad, x, y, self.p)


class CholeskyGrad(Primitive):
    """Gives the gradient of the matrix whose lower Cholesky factor is `x`."""

    def __call__(self, x: Tensor, grad: Tensor) -> Tensor:
        return factorizations.cholesky_gradient(x, grad)


class LuUnpackGrad(Primitive):
    """Gives the two gradients of `LU_data` that come from `L` and from `U`; one whose flag is off is zero."""

    def __init__(self, L_grad_flag: bool, U_grad_flag: bool) -> None:
        self.L_grad_flag = check.boolean(self.name, "L_grad_flag", L_grad_flag)
        self.U_grad_flag = check.boolean(self.name, "U_grad_flag", U_grad_flag)

    def __call__(self, L_grad: Tensor, U_grad: Tensor, LU_data: Tensor) -> tuple[Tensor, Tensor]:
        lower, upper = factorizations.triangles_gradient(L_grad, U_grad, LU_data)
        return lower if self.L_grad_flag else zeros_like(lower), upper if self.U_grad_flag else zeros_like(upper)


class TraceGrad(Primitive):
    """Puts `y_grad` on the main diagonal of a matrix of shape `x_shape`."""

    def __call__(self, y_grad: Tensor, x_shape: Tensor | Sequence[int]) -> Tensor:
        return contractions.trace_gradient(y_grad, plain(x_shape))


class EinsumGrad(Primitive):
    """Gives the gradient of each operand of `Einsum`."""

    def __init__(self, equation: str) -> None:
        self.equation = check.instance(self.name, "equation", equation, str)

    def __call__(self, x: Sequence[Tensor], dout: Tensor) -> tuple[Tensor, ...]:
        return tuple(vjp(lambda *operands: Einsum(self.equation)(operands), *x)[1](dout))
