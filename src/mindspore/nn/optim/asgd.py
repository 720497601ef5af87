"""Averaged stochastic gradient descent."""

from __future__ import annotations

from collections.abc import Sequence

from mindspore.common.api import jit
from mindspore.common.parameter import Parameter, ParameterTuple
from mindspore.common.tensor import Tensor
from mindspore.nn._settings import real
from mindspore.nn.optim.optimizer import Optimizer, _Decay, _Parameters, _Rate
from sporeling.base import dtypes
from sporeling.lib import creation, logic, updates
from sporeling.lib.arithmetic import maximum
from sporeling.lib.subscripts import assign


class ASGD(Optimizer):
    """Descends at a rate that falls with `lambd` and `alpha`, and keeps in `ax` the mean weights since step `t0`."""

    def __init__(
        self,
        params: _Parameters,
        learning_rate: _Rate = 0.1,
        lambd: float = 1e-4,
        alpha: float = 0.75,
        t0: float = 1e6,
        weight_decay: _Decay = 0.0,
    ) -> None:
        super().__init__(learning_rate, params, weight_decay)
        self.lambd, self.alpha = real("ASGD", "lambd", lambd), real("ASGD", "alpha", alpha)
        self.t0 = real("ASGD", "t0", t0)
        self.mu = ParameterTuple(Parameter(1.0, f"mu_{weight.name}") for weight in self.parameters)
        self.eta = ParameterTuple(Parameter(0.0, f"eta_{weight.name}") for weight in self.parameters)
        self.ax = self._filled("ax_")

    @jit
    def construct(self, gradients: Sequence[Tensor]) -> None:
        steps = self._begin_step(gradients)
        count = creation.astype(self.global_step, dtypes.float32).reshaped(())
        for (weight, gradient, rate), average, share, eta in zip(steps, self.ax, self.mu, self.eta):
            present = logic.where(count <= 1, rate, eta)
            updates.apply(updates.averaged_descent, (weight, average), gradient, present, self.lambd, share)
            assign(eta, rate / (1 + self.lambd * rate * count) ** self.alpha)
            assign(share, 1 / maximum(count - self.t0, 1))
