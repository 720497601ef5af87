"""Layer-wise adaptive rate scaling."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from mindspore.common.api import jit
from mindspore.common.parameter import Parameter
from mindspore.common.tensor import Tensor
from mindspore.nn._settings import real
from mindspore.nn.optim._shared import check_gradients
from mindspore.nn.optim.optimizer import Optimizer
from sporeling.base import check, dtypes
from sporeling.lib import creation, reductions, updates


def _is_scaled(parameter: Parameter) -> bool:
    return "LayerNorm" not in parameter.name and "bias" not in parameter.name


class LARS(Optimizer):
    """Scales each gradient to `coefficient` times its parameter's norm, and hands it to `optimizer`.

    It takes over that optimizer's weight decay and loss scale. Parameters that `lars_filter` rejects get neither the
    scaling nor decay. With `use_clip`, the scale is divided by the learning rate and limited to 1.
    """

    def __init__(
        self,
        optimizer: Optimizer,
        epsilon: float = 1e-5,
        coefficient: float = 0.001,
        use_clip: bool = False,
        lars_filter: Callable[[Parameter], bool] = _is_scaled,
    ) -> None:
        inner = check.instance("LARS", "optimizer", optimizer, Optimizer)
        super().__init__(0.0, inner.parameters, loss_scale=inner.loss_scale)
        del self.learning_rate, self.global_step
        self.opt, self.global_step, self.learning_rate = inner, inner.global_step, inner.learning_rate
        self.dynamic_lr, self.is_group, self.is_group_lr = inner.dynamic_lr, inner.is_group, inner.is_group_lr
        self.weight_decay, self.decay_flags = inner.weight_decay, inner.decay_flags
        self.exec_weight_decay, inner.exec_weight_decay, inner.need_scale = inner.exec_weight_decay, False, False
        self.epsilon, self.coefficient = real("LARS", "epsilon", epsilon), real("LARS", "coefficient", coefficient)
        self.use_clip = check.boolean("LARS", "use_clip", use_clip)
        self.lars_flag = tuple([lars_filter(parameter) for parameter in self.parameters])

    @jit
    def construct(self, gradients: Sequence[Tensor]) -> None:
        check_gradients("LARS", self.parameters, gradients)
        rates = self._for_each(self.get_lr() if self.use_clip else None)
        scaled = list(self.scale_grad(gradients))
        for at, (weight, decay, rate) in enumerate(zip(self.parameters, self._decays(), rates)):
            if self.lars_flag[at]:
                wide = [creation.astype(item, dtypes.widened(item.dtype)) for item in (weight, scaled[at])]
                squares = reductions.sum(wide[0] * wide[0]), reductions.sum(wide[1] * wide[1])
                settings = 0 if decay is None else decay / self.loss_scale, rate, self.coefficient, self.epsilon
                scaled[at] = updates.lars_gradient(weight, scaled[at], squares, *settings)
        self.opt(tuple(scaled))
