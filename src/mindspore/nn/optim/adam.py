"""Adaptive moment estimation."""

from __future__ import annotations

from collections.abc import Sequence

from mindspore.common.parameter import Parameter
from mindspore.common.tensor import Tensor
from mindspore.nn.optim.optimizer import Optimizer, _Parameters, _Rate
from sporeling.base import check
from sporeling.lib.arithmetic import maximum
from sporeling.lib.elementary import sqrt
from sporeling.lib.subscripts import assign


class Adam(Optimizer):
    """Steps by the gradient's running mean over the root of its running square, both corrected for their start at 0.

    `eps` is added to the uncorrected root. `use_amsgrad` divides by the largest root so far.
    """

    def __init__(
        self,
        params: _Parameters,
        learning_rate: _Rate = 1e-3,
        beta1: float = 0.9,
        beta2: float = 0.999,
        eps: float = 1e-8,
        use_locking: bool = False,
        use_nesterov: bool = False,
        weight_decay: float = 0.0,
        loss_scale: float = 1.0,
        use_amsgrad: bool = False,
    ) -> None:
        super().__init__(learning_rate, params, weight_decay, loss_scale)
        self.beta1 = check.number("Adam", "beta1", beta1, 0, 1, "[)")
        self.beta2 = check.number("Adam", "beta2", beta2, 0, 1, "[)")
        self.eps = check.number("Adam", "eps", eps, 0, ends="()")
        self.use_locking = check.boolean("Adam", "use_locking", use_locking)
        self.use_nesterov = check.boolean("Adam", "use_nesterov", use_nesterov)
        self.use_amsgrad = check.boolean("Adam", "use_amsgrad", use_amsgrad)
        self.beta1_power, self.beta2_power = Parameter(1.0, "beta1_power"), Parameter(1.0, "beta2_power")
        self.moment1, self.moment2 = (
            self.parameters.clone("moment1", "zeros"),
            self.parameters.clone("moment2", "zeros"),
        )
        self.vhat = self.parameters.clone("vhat", "zeros") if use_amsgrad else self.moment2

    def construct(self, gradients: Sequence[Tensor]) -> None:
        steps = self._begin_step(gradients)
        assign(self.beta1_power, self.beta1_power * self.beta1)
        assign(self.beta2_power, self.beta2_power * self.beta2)
        correction = sqrt(1 - self.beta2_power) / (1 - self.beta1_power)
        for (weight, gradient, rate), mean, square, peak in zip(steps, self.moment1, self.moment2, self.vhat):
            assign(mean, self.beta1 * mean + (1 - self.beta1) * gradient)
            assign(square, self.beta2 * square + (1 - self.beta2) * gradient * gradient)
            if self.use_amsgrad:
                assign(peak, maximum(peak, square))
            direction = self.beta1 * mean + (1 - self.beta1) * gradient if self.use_nesterov else mean
            assign(weight, weight - rate * correction * direction / (sqrt(peak) + self.eps))
