"""Adaptive steps with little state."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from mindspore.common.api import jit
from mindspore.common.parameter import Parameter, ParameterTuple
from mindspore.common.tensor import Tensor
from mindspore.nn._settings import pair
from mindspore.nn.optim.optimizer import Optimizer, _Decay, _Parameters, _Rate
from sporeling.base import check, dtypes
from sporeling.lib import creation, updates
from sporeling.lib.arithmetic import minimum
from sporeling.lib.elementary import rsqrt
from sporeling.lib.subscripts import assign


class AdaFactor(Optimizer):
    """Like `Adam`, but keeps only the row and column means of a matrix's running square.

    With `relative_step` the rate is the inverse root of the step, at most 0.01, or with `warmup_init` 1e-6 times the
    step. `scale_parameter` multiplies it by each parameter's root mean square. `compression` keeps the running mean
    in float16. Weight decay applies to every parameter, whatever its name.
    """

    def __init__(
        self,
        params: _Parameters,
        learning_rate: _Rate | None = None,
        eps: tuple[float, float] = (1e-30, 1e-3),
        clip_threshold: float = 1.0,
        decay_rate: float = 0.8,
        beta1: float | None = 0.9,
        weight_decay: _Decay = 0.0,
        scale_parameter: bool = True,
        relative_step: bool = True,
        warmup_init: bool = False,
        compression: bool = False,
        loss_scale: float = 1.0,
    ) -> None:
        op = "AdaFactor"
        super().__init__(0.0 if learning_rate is None else learning_rate, params, weight_decay, loss_scale)
        self.scale_parameter = check.boolean(op, "scale_parameter", scale_parameter)
        self.relative_step = check.boolean(op, "relative_step", relative_step)
        self.warmup_init = check.boolean(op, "warmup_init", warmup_init)
        self.compression = check.boolean(op, "compression", compression)
        if relative_step != (learning_rate is None):
            raise ValueError(f"For '{op}', give either a 'learning_rate' or 'relative_step=True', and not both.")
        if warmup_init and not relative_step:
            raise ValueError(f"For '{op}', 'warmup_init' needs 'relative_step=True'.")
        self.eps, self.clip_threshold = pair(op, "eps", eps), check.number(op, "clip_threshold", clip_threshold, 0)
        self.decay_rate = check.number(op, "decay_rate", decay_rate, 0, 1)
        self.beta1 = check.number(op, "beta1", 0 if beta1 is None else beta1, 0, 1)
        self.use_first_moment = self.beta1 > 0
        self.exp_avg = self._zeros("exp_avg.", lambda shape: shape if self.use_first_moment else (1,))
        self.exp_avg_sq_row = self._zeros("exp_avg_sq_row_", lambda shape: shape[:-1] or (1,))
        self.exp_avg_sq_col = self._zeros("exp_avg_sq_col_", lambda s: s[:-2] + s[-1:] if len(s) > 1 else (1,))
        self.exp_avg_sq = self._zeros("exp_avg_sq_", lambda shape: (1,) if len(shape) > 1 else shape)
        self.step = Parameter([0.0], "afactor_step")

    def _zeros(self, prefix: str, shape_for: Callable[[tuple[int, ...]], tuple[int, ...]]) -> ParameterTuple:
        # Squares start near 1e-30, which float16 would round to 0.
        dtype = dtypes.float16 if self.compression and prefix == "exp_avg." else dtypes.float32
        return ParameterTuple(
            Parameter(creation.full(shape_for(p.shape), 0, dtype), prefix + p.name) for p in self.parameters
        )

    @jit
    def construct(self, gradients: Sequence[Tensor]) -> None:
        decays, steps = self._for_each(self.get_weight_decay()), self._begin_step(gradients, decay=False)
        count = assign(self.step, self.step + 1).reshaped(())
        relative = minimum(count * 1e-6 if self.warmup_init else 0.01, rsqrt(count))
        betas = self.beta1 if self.use_first_moment else None, 1 - count**-self.decay_rate
        states = zip(self.exp_avg, self.exp_avg_sq_row, self.exp_avg_sq_col, self.exp_avg_sq)
        for (weight, gradient, rate), decay, state in zip(steps, decays, states):
            settings = *betas, self.eps, self.clip_threshold, decay / self.loss_scale, self.scale_parameter
            updates.apply(
                updates.adafactor, (weight, *state), gradient, relative if self.relative_step else rate, *settings
            )
