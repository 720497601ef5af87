"""Steps of optimizers that MindSpore keeps among its inner operators."""

from __future__ import annotations

from collections.abc import Sequence

from mindspore.common.tensor import Tensor
from mindspore.ops.primitive import Primitive
from mindspore.ops.primitives.updates import _Number, _Update
from sporeling.base import check, dtypes
from sporeling.lib import creation, subscripts, updates


class Lamb(_Update):
    """Step number `global_step` of `nn.Lamb`."""

    def __call__(
        self,
        var: Tensor,
        m: Tensor,
        v: Tensor,
        lr: _Number,
        beta1: _Number,
        beta2: _Number,
        epsilon: _Number,
        decay: _Number,
        global_step: _Number,
        gradient: Tensor,
    ) -> Tensor:
        return self._apply(updates.lamb, (var, m, v), gradient, (lr, beta1, beta2, epsilon, decay, global_step))[0]


class LambApplyOptimizerAssign(_Update):
    """Updates LAMB's averages `m` and `v`. Returns the direction of the step, `v` and `m`."""

    def __call__(
        self,
        gradient: Tensor,
        v: Tensor,
        m: Tensor,
        var: Tensor,
        beta1: _Number,
        sub1: _Number,
        beta2: _Number,
        sub2: _Number,
        epsilon: _Number,
        steps: _Number,
        decay_flag: _Number,
        weight_decay: _Number,
    ) -> tuple[Tensor, ...]:
        self._check((var,))
        numbers = beta1, sub1, beta2, sub2, epsilon, steps, decay_flag * weight_decay
        direction, mean, square = self._apply(updates.lamb_direction, (creation.copy(var), m, v), gradient, numbers)
        return direction, square, mean


class LambApplyWeightAssign(_Update):
    """Subtracts `lr * update * w_norm / g_norm` from `var`. If either norm is 0, their ratio counts as 1."""

    def __call__(self, w_norm: _Number, g_norm: _Number, lr: _Number, update: Tensor, var: Tensor) -> Tensor:
        return self._apply(updates.trusted_descent, (var,), update, (w_norm, g_norm, lr))[0]


class ScaleGrad(Primitive):
    """Multiplies each gradient by the loss scale, and keeps its dtype."""

    def __call__(self, gradients: Sequence[Tensor], scale: _Number) -> tuple[Tensor, ...]:
        factor: Tensor = creation.scalar(self.name, "scale", scale, dtypes.float32)
        return tuple([creation.astype(gradient * factor, gradient.dtype) for gradient in gradients])


class DynamicAssign(Primitive):
    """`Assign`, for a value whose shape depends on data."""

    def __call__(self, variable: Tensor, value: Tensor) -> Tensor:
        return subscripts.assign(variable, value, self.name)


class BatchAssign(Primitive):
    """Copies each of `source_model` into its partner in `dst_model`."""

    def __init__(self, lock: bool = True) -> None:
        self.lock = check.boolean(self.name, "lock", lock)

    def __call__(self, dst_model: Sequence[Tensor], source_model: Sequence[Tensor]) -> None:
        if (wanted := [x.shape for x in dst_model]) != (given := [x.shape for x in source_model]):
            raise ValueError(f"For '{self.name}', 'source_model' must have the shapes {wanted}, but got {given}.")
        for target, source in zip(dst_model, source_model):
            subscripts.assign(target, source, self.name)
