"""Optimizers that scale or smooth the plain gradient. Each follows PyTorch's of the same name."""

from __future__ import annotations

from collections.abc import Sequence

from mindspore.common.api import jit
from mindspore.common.parameter import Parameter
from mindspore.common.tensor import Tensor
from mindspore.experimental.optim.optimizer import Optimizer, Parameters, counted
from mindspore.nn.optim._shared import check_nesterov, rprop_settings
from sporeling.base import check
from sporeling.lib import updates
from sporeling.lib.arithmetic import maximum


class SGD(Optimizer):
    """Gradient descent, with a momentum whose velocity starts as the first gradient."""

    def __init__(
        self,
        params: Parameters,
        lr: float,
        momentum: float = 0,
        dampening: float = 0,
        weight_decay: float = 0.0,
        nesterov: bool = False,
        *,
        maximize: bool = False,
    ) -> None:
        check_nesterov("SGD", nesterov, momentum, check.number("SGD", "dampening", dampening))
        super().__init__(
            params,
            {
                "lr": lr,
                "momentum": momentum,
                "dampening": dampening,
                "weight_decay": weight_decay,
                "nesterov": nesterov,
                "maximize": maximize,
            },
        )
        self._keep(accum=0, stat=1)

    @jit
    def construct(self, gradients: Sequence[Tensor]) -> None:
        for group, state, gradient in self._members(gradients):
            updates.apply(
                updates.sgd, state, gradient, group["lr"], group["momentum"], group["dampening"], group["nesterov"]
            )


class ASGD(Optimizer):
    """Descends at a rate that falls with `lambd` and `alpha`, and keeps in `ax` the mean weights since step `t0`."""

    def __init__(
        self,
        params: Parameters,
        lr: float = 1e-2,
        lambd: float = 1e-4,
        alpha: float = 0.75,
        t0: float = 1e6,
        weight_decay: float = 0.0,
        maximize: bool = False,
    ) -> None:
        super().__init__(
            params,
            {"lr": lr, "lambd": lambd, "alpha": alpha, "t0": t0, "weight_decay": weight_decay, "maximize": maximize},
        )
        self._keep(ax=0)
        self.step_t = Parameter(0, "step_t", False)

    @jit
    def construct(self, gradients: Sequence[Tensor]) -> None:
        done = counted(self.step_t) - 1
        for group, state, gradient in self._members(gradients):
            rate = group["lr"] / (1 + group["lambd"] * group["lr"] * done) ** group["alpha"]
            updates.apply(
                updates.averaged_descent, state, gradient, rate, group["lambd"], 1 / maximum(done - group["t0"], 1)
            )


class Adagrad(Optimizer):
    """Divides the gradient by the root of the sum of its squares so far, at a rate that falls with `lr_decay`."""

    def __init__(
        self,
        params: Parameters,
        lr: float = 1e-2,
        lr_decay: float = 0.0,
        weight_decay: float = 0.0,
        initial_accumulator_value: float = 0.0,
        eps: float = 1e-10,
        *,
        maximize: bool = False,
    ) -> None:
        check.number("Adagrad", "lr_decay", lr_decay, 0)
        check.number("Adagrad", "initial_accumulator_value", initial_accumulator_value, 0)
        super().__init__(
            params,
            {
                "lr": lr,
                "lr_decay": lr_decay,
                "eps": eps,
                "weight_decay": weight_decay,
                "initial_accumulator_value": initial_accumulator_value,
                "maximize": maximize,
            },
        )
        self._keep(accum="initial_accumulator_value")
        self.step_t = Parameter(0, "step_t", False)

    @jit
    def construct(self, gradients: Sequence[Tensor]) -> None:
        done = counted(self.step_t) - 1
        for group, state, gradient in self._members(gradients):
            updates.apply(updates.adagrad, state, gradient, group["lr"] / (1 + done * group["lr_decay"]), group["eps"])


class Adadelta(Optimizer):
    """Scales the gradient by the ratio of two running root mean squares: the step's over its own."""

    def __init__(
        self,
        params: Parameters,
        lr: float = 1.0,
        rho: float = 0.9,
        eps: float = 1e-6,
        weight_decay: float = 0.0,
        *,
        maximize: bool = False,
    ) -> None:
        check.number("Adadelta", "rho", rho, 0, 1)
        super().__init__(params, {"lr": lr, "rho": rho, "eps": eps, "weight_decay": weight_decay, "maximize": maximize})
        self._keep(accum=0, accum_update=0)

    @jit
    def construct(self, gradients: Sequence[Tensor]) -> None:
        for group, state, gradient in self._members(gradients):
            updates.apply(updates.adadelta, state, gradient, group["lr"], group["rho"], group["eps"])


class RMSprop(Optimizer):
    """Divides the gradient by `eps` plus the root of its running square, or if `centered` of its variance."""

    def __init__(
        self,
        params: Parameters,
        lr: float = 1e-2,
        alpha: float = 0.99,
        eps: float = 1e-8,
        weight_decay: float = 0.0,
        momentum: float = 0.0,
        centered: bool = False,
        maximize: bool = False,
    ) -> None:
        check.number("RMSprop", "alpha", alpha, 0)
        super().__init__(
            params,
            {
                "lr": lr,
                "momentum": momentum,
                "alpha": alpha,
                "eps": eps,
                "centered": centered,
                "weight_decay": weight_decay,
                "maximize": maximize,
            },
        )
        self._keep(mean_square=0, moment=0, mean_grad=0)

    @jit
    def construct(self, gradients: Sequence[Tensor]) -> None:
        for group, state, gradient in self._members(gradients):
            rule, used = (updates.centered_rmsprop, state) if group["centered"] else (updates.rmsprop, state[:3])
            updates.apply(rule, used, gradient, group["lr"], group["alpha"], group["momentum"], group["eps"], True)


class Rprop(Optimizer):
    """Steps by a size for each element, which `etas` grow while the gradient keeps its sign and shrink if it turns."""

    def __init__(
        self,
        params: Parameters,
        lr: float = 1e-2,
        etas: tuple[float, float] = (0.5, 1.2),
        step_sizes: tuple[float, float] = (1e-6, 50),
        *,
        maximize: bool = False,
    ) -> None:
        factors, bounds = rprop_settings(etas, step_sizes)
        super().__init__(params, {"lr": lr, "etas": factors, "step_sizes": bounds, "maximize": maximize})
        self._keep(prev=0, step_size="lr")
        self.step_t = Parameter(0, "step_t", False)

    @jit
    def construct(self, gradients: Sequence[Tensor]) -> None:
        is_first = counted(self.step_t) <= 1
        for group, state, gradient in self._members(gradients):
            updates.apply(updates.rprop, state, gradient, group["lr"], is_first, group["etas"], group["step_sizes"])
