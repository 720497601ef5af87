"""Gradients of activations. Some read the activation's result, and the others its input."""

from __future__ import annotations

from mindspore._arguments import needs_tensors
from mindspore.common.tensor import Tensor
from mindspore.ops.primitive import Primitive
from mindspore.ops.primitives.activation import _AlongAxis, _Shrinking
from sporeling.lib import activations, pullbacks
from sporeling.lib.activations import gradient_from_result


class ReluGrad(Primitive):
    """The gradient of `ReLU`."""

    def __call__(self, y_backprop: Tensor, x: Tensor) -> Tensor:
        return gradient_from_result(y_backprop, x, "relu")


class ReluGradV2(Primitive):
    """The gradient of `ReLUV2`."""

    @needs_tensors
    def __call__(self, gradients: Tensor, mask: Tensor) -> Tensor:
        return gradient_from_result(gradients, mask.reshape(gradients.shape), "relu")


class ReLU6Grad(Primitive):
    """The gradient of `ReLU6`."""

    def __call__(self, y_backprop: Tensor, x: Tensor) -> Tensor:
        return gradient_from_result(y_backprop, x, "relu6")


class EluGrad(Primitive):
    """The gradient of `Elu`."""

    def __call__(self, dout: Tensor, out: Tensor) -> Tensor:
        return gradient_from_result(dout, out, "elu")


class SeluGrad(Primitive):
    """The gradient of `SeLU`."""

    def __call__(self, gradient: Tensor, result: Tensor) -> Tensor:
        return gradient_from_result(gradient, result, "selu")


class SigmoidGrad(Primitive):
    """The gradient of `Sigmoid`."""

    def __call__(self, y: Tensor, dy: Tensor) -> Tensor:
        return gradient_from_result(dy, y, "sigmoid")


class SoftmaxGrad(Primitive):
    """The gradient of `Softmax`."""

    def __call__(self, y: Tensor, dy: Tensor) -> Tensor:
        return gradient_from_result(dy, y, "softmax", -1)


class LogSoftmaxGrad(_AlongAxis):
    """The gradient of `LogSoftmax`."""

    def __call__(self, logits: Tensor, grad: Tensor) -> Tensor:
        return gradient_from_result(grad, logits, "log_softmax", self.axis)


class GeLUGrad(Primitive):
    """The gradient of `GeLU`."""

    def __call__(self, dy: Tensor, x: Tensor, y: Tensor) -> Tensor:
        return pullbacks.gradient(self.name, activations.gelu, dy, x, "tanh")


class FastGeLUGrad(Primitive):
    """The gradient of `FastGeLU`."""

    def __call__(self, dy: Tensor, x: Tensor) -> Tensor:
        return pullbacks.gradient(self.name, activations.fast_gelu, dy, x)


class SiLUGrad(Primitive):
    """The gradient of `SiLU`."""

    def __call__(self, dout: Tensor, x: Tensor) -> Tensor:
        return pullbacks.gradient(self.name, activations.silu, dout, x)


class SoftplusGrad(Primitive):
    """The gradient of `Softplus`."""

    def __call__(self, gradients: Tensor, features: Tensor) -> Tensor:
        return pullbacks.gradient(self.name, activations.softplus, gradients, features)


class HSigmoidGrad(Primitive):
    """The gradient of `HSigmoid`."""

    def __call__(self, grads: Tensor, input_x: Tensor) -> Tensor:
        return pullbacks.gradient(self.name, activations.hardsigmoid, grads, input_x)


class HSwishGrad(Primitive):
    """The gradient of `HSwish`."""

    def __call__(self, y_grad: Tensor, x: Tensor) -> Tensor:
        return pullbacks.gradient(self.name, activations.hardswish, y_grad, x)


class HShrinkGrad(_Shrinking):
    """The gradient of `HShrink`."""

    def __call__(self, gradients: Tensor, features: Tensor) -> Tensor:
        return pullbacks.gradient(self.name, activations.hardshrink, gradients, features, self.lambd)


class SoftShrinkGrad(_Shrinking):
    """The gradient of `SoftShrink`."""

    def __call__(self, input_grad: Tensor, input_x: Tensor) -> Tensor:
        return pullbacks.gradient(self.name, activations.hardshrink, input_grad, input_x, self.lambd)


class GluGrad(_AlongAxis):
    """The gradient of `GLU`."""

    def __call__(self, grads: Tensor, x: Tensor) -> Tensor:
        return pullbacks.gradient(self.name, activations.glu, grads, x, self.axis)


class PReLUGrad(Primitive):
    """The gradients of the input and the weight of `PReLU`."""

    def __call__(self, dy: Tensor, x: Tensor, weight: Tensor) -> tuple[Tensor, ...]:
        return tuple(pullbacks.gradients(self.name, activations.prelu, [dy], (x, weight), 2))
