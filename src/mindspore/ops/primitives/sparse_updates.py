"""Single steps of optimizers, given the gradient of some rows. The gradients of a repeated row add up."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from mindspore.common.tensor import Tensor
from mindspore.ops.primitives.updates import _Nesterov, _Number, _Tensors, _Update
from sporeling.base import check
from sporeling.lib import updates


class _Sparse(_Update):
    def _check_rows(self, state: _Tensors, grad: Tensor, indices: Tensor) -> None:
        self._check(state)
        check.rank(self.name, "indices", check.instance(self.name, "indices", indices, Tensor).shape, 1)
        if not state[0].ndim:
            raise ValueError(f"For '{self.name}', 'var' must have at least one dimension.")
        shape = check.instance(self.name, "grad", grad, Tensor).shape
        check.shape(self.name, "grad", shape, (*indices.shape, *state[0].shape[1:]))

    def _on_rows(
        self,
        rule: updates.Rule,
        state: _Tensors,
        grad: Tensor,
        indices: Tensor,
        numbers: Sequence[_Number],
        *fixed: Any,
    ) -> _Tensors:
        self._check_rows(state, grad, indices)
        return updates.apply_to_rows(self.name, rule, state, indices, grad, *self._numbers(state[0], *numbers), *fixed)


class FusedSparseAdam(_Sparse, _Nesterov):
    """A step of `nn.Adam` for all rows, where those not in `indices` have a gradient of 0."""

    def __call__(
        self,
        var: Tensor,
        m: Tensor,
        v: Tensor,
        beta1_power: _Number,
        beta2_power: _Number,
        lr: _Number,
        beta1: _Number,
        beta2: _Number,
        epsilon: _Number,
        gradient: Tensor,
        indices: Tensor,
    ) -> _Tensors:
        self._check_rows((var, m, v), gradient, indices)
        numbers = self._corrected(var, lr, beta1_power, beta2_power), beta1, beta2, epsilon
        whole = updates.densified(var, indices, gradient, self.name)
        return self._apply(updates.adam, (var, m, v), whole, numbers, self.use_nesterov)


class FusedSparseLazyAdam(_Sparse, _Nesterov):
    """A step of `nn.Adam` for the rows at `indices` alone."""

    def __call__(
        self,
        var: Tensor,
        m: Tensor,
        v: Tensor,
        beta1_power: _Number,
        beta2_power: _Number,
        lr: _Number,
        beta1: _Number,
        beta2: _Number,
        epsilon: _Number,
        gradient: Tensor,
        indices: Tensor,
    ) -> _Tensors:
        numbers = self._corrected(var, lr, beta1_power, beta2_power), beta1, beta2, epsilon
        return self._on_rows(updates.adam, (var, m, v), gradient, indices, numbers, self.use_nesterov)


class SparseApplyFtrlV2(_Sparse):
    """A step of `nn.FTRL` for the rows at `indices`, with `2 * l2_shrinkage * var` added to the linear term."""

    def __init__(
        self, lr: float, l1: float, l2: float, l2_shrinkage: float, lr_power: float, use_locking: bool = False
    ) -> None:
        super().__init__(use_locking)
        self.lr = check.number(self.name, "lr", lr, 0, ends="()")
        self.l1, self.l2 = check.number(self.name, "l1", l1, 0), check.number(self.name, "l2", l2, 0)
        self.l2_shrinkage = check.number(self.name, "l2_shrinkage", l2_shrinkage)
        self.lr_power = check.number(self.name, "lr_power", lr_power, high=0)

    def __call__(self, var: Tensor, accum: Tensor, linear: Tensor, grad: Tensor, indices: Tensor) -> _Tensors:
        settings = self.lr, self.l1, self.l2, self.lr_power, self.l2_shrinkage
        return self._on_rows(updates.ftrl, (var, accum, linear), grad, indices, (), *settings)


class SparseApplyFtrl(SparseApplyFtrlV2):
    """A step of `nn.FTRL` for the rows at `indices`."""

    def __init__(self, lr: float, l1: float, l2: float, lr_power: float, use_locking: bool = False) -> None:
        super().__init__(lr, l1, l2, 0.0, lr_power, use_locking)


class FusedSparseFtrl(SparseApplyFtrl):
    """The same as `SparseApplyFtrl`."""


class SparseApplyProximalAdagrad(_Sparse):
    """A step of `nn.ProximalAdagrad` for the rows at `indices`."""

    def __call__(
        self, var: Tensor, accum: Tensor, lr: _Number, l1: _Number, l2: _Number, grad: Tensor, indices: Tensor
    ) -> _Tensors:
        return self._on_rows(updates.proximal_adagrad, (var, accum), grad, indices, (lr, l1, l2))


class FusedSparseProximalAdagrad(SparseApplyProximalAdagrad):
    """The same as `SparseApplyProximalAdagrad`."""


class SparseApplyAdagradV2(_Sparse):
    """`ApplyAdagradV2` for the rows at `indices`."""

    def __init__(self, lr: float, epsilon: float, use_locking: bool = False, update_slots: bool = True) -> None:
        super().__init__(use_locking)
        self.lr, self.epsilon = check.number(self.name, "lr", lr), check.number(self.name, "epsilon", epsilon)
        self.update_slots = check.boolean(self.name, "update_slots", update_slots)

    def __call__(self, var: Tensor, accum: Tensor, grad: Tensor, indices: Tensor) -> _Tensors:
        return self._on_rows(updates.adagrad, (var, accum), grad, indices, (), self.lr, self.epsilon, self.update_slots)


class SparseApplyAdagrad(SparseApplyAdagradV2):
    """`ApplyAdagrad` for the rows at `indices`."""

    def __init__(self, lr: float, update_slots: bool = True, use_locking: bool = False) -> None:
        super().__init__(lr, 0.0, use_locking, update_slots)


class SparseApplyAdagradDA(_Sparse):
    """`ApplyAdagradDA` for the rows at `indices`."""

    def __call__(
        self,
        var: Tensor,
        grad_accum: Tensor,
        grad_square_accum: Tensor,
        grad: Tensor,
        indices: Tensor,
        lr: _Number,
        l1: _Number,
        l2: _Number,
        global_step: _Number,
    ) -> Tensor:
        state = var, grad_accum, grad_square_accum
        return self._on_rows(updates.dual_averaging, state, grad, indices, (lr, l1, l2, global_step))[0]


class SparseApplyAdadelta(_Sparse):
    """`ApplyAdadelta` for the rows at `indices`."""

    def __init__(self, epsilon: float, use_locking: bool = False) -> None:
        super().__init__(use_locking)
        self.epsilon = check.number(self.name, "epsilon", epsilon, 0)

    def __call__(
        self, var: Tensor, accum: Tensor, accum_update: Tensor, lr: _Number, rho: _Number, grad: Tensor, indices: Tensor
    ) -> _Tensors:
        return self._on_rows(updates.adadelta, (var, accum, accum_update), grad, indices, (lr, rho), self.epsilon)


class SparseApplyRMSProp(_Sparse):
    """`ApplyRMSProp` for the rows at `indices`."""

    def __init__(self, rho: float, momentum: float, epsilon: float, use_locking: bool = False) -> None:
        super().__init__(use_locking)
        self.rho = check.number(self.name, "rho", rho, 0, 1)
        self.momentum = check.number(self.name, "momentum", momentum, 0)
        self.epsilon = check.number(self.name, "epsilon", epsilon, 0, ends="()")

    def __call__(self, var: Tensor, ms: Tensor, mom: Tensor, lr: _Number, grad: Tensor, indices: Tensor) -> _Tensors:
        return self._on_rows(
            updates.rmsprop, (var, ms, mom), grad, indices, (lr,), self.rho, self.momentum, self.epsilon
        )


class SparseApplyCenteredRMSProp(_Sparse):
    """`ApplyCenteredRMSProp` for the rows at `indices`."""

    def __call__(
        self,
        var: Tensor,
        mg: Tensor,
        ms: Tensor,
        mom: Tensor,
        lr: _Number,
        rho: _Number,
        momentum: _Number,
        epsilon: _Number,
        grad: Tensor,
        indices: Tensor,
    ) -> Tensor:
        return self._on_rows(updates.centered_rmsprop, (var, ms, mom, mg), grad, indices, (lr, rho, momentum, epsilon))[
            0
        ]


class SparseApplyMomentum(_Sparse, _Nesterov):
    """`ApplyMomentum` for the rows at `indices`."""

    def __call__(
        self, var: Tensor, accum: Tensor, lr: _Number, grad: Tensor, indices: Tensor, momentum: _Number
    ) -> Tensor:
        return self._on_rows(updates.momentum, (var, accum), grad, indices, (lr, momentum), self.use_nesterov)[0]


class SparseApplyProximalGradientDescent(_Sparse):
    """`ApplyProximalGradientDescent` for the rows at `indices`."""

    def __call__(self, var: Tensor, alpha: _Number, l1: _Number, l2: _Number, grad: Tensor, indices: Tensor) -> Tensor:
        return self._on_rows(updates.proximal_descent, (var,), grad, indices, (alpha, l1, l2))[0]
