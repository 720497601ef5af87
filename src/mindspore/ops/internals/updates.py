"""Steps of optimizers that MindSpore keeps among its inner operators."""

from __future__ import annotations

from mindspore.common.tensor import Tensor
from mindspore.ops.primitives.updates import _Number, _Update
from sporeling.lib import updates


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
