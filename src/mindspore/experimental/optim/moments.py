"""Adam and its relatives."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import Any

from mindspore.common.api import jit
from mindspore.common.parameter import Parameter
from mindspore.common.tensor import Tensor
from mindspore.experimental.optim.optimizer import Optimizer, Parameters, counted
from mindspore.nn._settings import pair
from sporeling.base import check
from sporeling.lib import elementary, logic, updates
from sporeling.lib.elementary import sqrt
from sporeling.lib.subscripts import assign

_Betas = tuple[float, float]


def _filled_share(beta: float, step: Tensor) -> Tensor:
    """Return `1 - beta ** step`, the weight of all samples in an average that started at 0, without cancellation."""
    return -elementary.expm1(step * (math.log(beta) if beta else -math.inf))


def _betas(op: str, betas: object) -> _Betas:
    return pair(op, "betas", betas, 1)


class Adam(Optimizer):
    """Steps by the gradient's running mean over the root of its running square; with `amsgrad`, the largest so far.

    As in `nn.Adam`, `eps` is added to the root before that is corrected for its start at 0.
    """

    _corrects_first = _decays_apart = False

    def __init__(
        self,
        params: Parameters,
        lr: float = 1e-3,
        betas: _Betas = (0.9, 0.999),
        eps: float = 1e-8,
        weight_decay: float = 0.0,
        amsgrad: bool = False,
        *,
        maximize: bool = False,
    ) -> None:
        super().__init__(
            params,
            {
                "lr": lr,
                "betas": _betas(type(self).__name__, betas),
                "eps": eps,
                "weight_decay": weight_decay,
                "amsgrad": amsgrad,
                "maximize": maximize,
            },
        )
        self._keep(exp_avg=0, exp_avg_sq=0, max_exp_avg_sq=0)
        self.state_step = Parameter(0, "state_step", False)

    @jit
    def construct(self, gradients: Sequence[Tensor]) -> None:
        step = counted(self.state_step)
        for group, state, gradient in self._members(gradients, decay=not self._decays_apart):
            beta1, beta2 = group["betas"]
            root = sqrt(_filled_share(beta2, step))
            rate, eps = (
                group["lr"] * root / _filled_share(beta1, step),
                group["eps"] * (root if self._corrects_first else 1),
            )
            shrink = group["lr"] * group["weight_decay"] if self._decays_apart else None
            rule, used = (updates.amsgrad, state) if group["amsgrad"] else (updates.adam, state[:3])
            updates.apply(rule, used, gradient, rate, beta1, beta2, eps, False, shrink)


class AdamW(Adam):
    """PyTorch's AdamW: weights lose `lr * weight_decay` of themselves, and `eps` is added to the corrected root."""

    _corrects_first = _decays_apart = True

    def __init__(
        self,
        params: Parameters,
        lr: float = 1e-3,
        betas: _Betas = (0.9, 0.999),
        eps: float = 1e-8,
        weight_decay: float = 1e-2,
        amsgrad: bool = False,
        *,
        maximize: bool = False,
    ) -> None:
        super().__init__(params, lr, betas, eps, weight_decay, amsgrad, maximize=maximize)


class Adamax(Optimizer):
    """Like `Adam`, but divides by the decaying largest magnitude of the gradient."""

    def __init__(
        self,
        params: Parameters,
        lr: float = 2e-3,
        betas: _Betas = (0.9, 0.999),
        eps: float = 1e-8,
        weight_decay: float = 0.0,
        *,
        maximize: bool = False,
    ) -> None:
        super().__init__(
            params,
            {
                "lr": lr,
                "betas": _betas("Adamax", betas),
                "eps": eps,
                "weight_decay": weight_decay,
                "maximize": maximize,
            },
        )
        self._keep(exp_avg=0, exp_inf=0)
        self.step_t = Parameter(0, "step_t", False)

    @jit
    def construct(self, gradients: Sequence[Tensor]) -> None:
        step = counted(self.step_t)
        for group, state, gradient in self._members(gradients):
            rate = group["lr"] / _filled_share(group["betas"][0], step)
            updates.apply(updates.adamax, state, gradient, rate, *group["betas"], 0, group["eps"])


class RAdam(Optimizer):
    """Adam at a rate that is lowered while the running square is uncertain. The first steps use momentum alone."""

    def __init__(
        self,
        params: Parameters,
        lr: float = 1e-3,
        betas: _Betas = (0.9, 0.999),
        eps: float = 1e-8,
        weight_decay: float = 0.0,
    ) -> None:
        super().__init__(params, {"lr": lr, "betas": _betas("RAdam", betas), "eps": eps, "weight_decay": weight_decay})
        self._keep(exp_avg=0, exp_avg_sq=0)
        self.step_t = Parameter(0, "step_t", False)

    @jit
    def construct(self, gradients: Sequence[Tensor]) -> None:
        step = counted(self.step_t)
        for group, state, gradient in self._members(gradients):
            beta1, beta2 = group["betas"]
            rate, share, limit = (
                group["lr"] / _filled_share(beta1, step),
                _filled_share(beta2, step),
                2 / (1 - beta2) - 1,
            )
            length = limit - 2 * step * (1 - share) / share
            trust = sqrt(share * (length - 4) * (length - 2) * limit / ((limit - 4) * (limit - 2) * length))
            rates = logic.where(length > 5, rate * trust, 0), 0, logic.where(length > 5, 0, rate)
            updates.apply(updates.mixed_adam, state, gradient, rates, beta1, beta2, group["eps"])


class NAdam(Optimizer):
    """Adam with Nesterov's momentum, which warms up with `momentum_decay`."""

    def __init__(
        self,
        params: Parameters,
        lr: float = 2e-3,
        betas: _Betas = (0.9, 0.999),
        eps: float = 1e-8,
        weight_decay: float = 0.0,
        momentum_decay: float = 4e-3,
    ) -> None:
        check.number("NAdam", "momentum_decay", momentum_decay, 0)
        super().__init__(
            params,
            {
                "lr": lr,
                "betas": _betas("NAdam", betas),
                "eps": eps,
                "weight_decay": weight_decay,
                "momentum_decay": momentum_decay,
            },
        )
        self._keep(exp_avg=0, exp_avg_sq=0)
        self.step_t = Parameter(0, "step_t", False)

    def add_param_group(self, param_group: dict[str, Any]) -> None:
        super().add_param_group(param_group)
        known = list(getattr(self, "mu_product", ()))
        self.mu_product = known + [Parameter(1.0, f"mu_product_{p.name}", False) for p in self.parameters[len(known) :]]

    @jit
    def construct(self, gradients: Sequence[Tensor]) -> None:
        step = counted(self.step_t)
        for (group, state, gradient), product in zip(self._members(gradients), self.mu_product):
            beta1, beta2 = group["betas"]
            mu, following = [beta1 * (1 - 0.5 * 0.96 ** (t * group["momentum_decay"])) for t in (step, step + 1)]
            assign(product, product * mu)
            root = sqrt(_filled_share(beta2, step))
            rates = (
                group["lr"] * root * following / (1 - product * following),
                group["lr"] * root * (1 - mu) / (1 - product),
                0,
            )
            updates.apply(updates.mixed_adam, state, gradient, rates, beta1, beta2, group["eps"] * root)
