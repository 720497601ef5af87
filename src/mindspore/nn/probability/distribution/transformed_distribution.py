"""The distribution of a function of a draw."""

from __future__ import annotations

from typing import Any

from mindspore.common.tensor import Tensor
from mindspore.nn.probability.bijector import Bijector
from mindspore.nn.probability.distribution.distribution import Distribution
from sporeling.base import check
from sporeling.base.shapes import Shape
from sporeling.lib import logic


class TransformedDistribution(Distribution):
    """The distribution of `bijector.forward` of a draw from `distribution`, whose parameters its methods take."""

    def __init__(
        self,
        bijector: Bijector,
        distribution: Distribution,
        seed: int | None = None,
        name: str = "transformed_distribution",
    ) -> None:
        base = check.instance(name, "distribution", distribution, Distribution)
        super().__init__(seed, base.dtype, name, {})
        self.bijector, self.distribution = check.instance(name, "bijector", bijector, Bijector), base
        self.is_linear_transformation = bijector.is_constant_jacobian
        self.broadcast_shape = self.batch_shape = base.batch_shape
        if self.seed:
            base._generator = self._generator

    def _log_prob(self, x: Tensor, *args: Any, **kwargs: Any) -> Any:
        inside = self.distribution.log_prob(self.bijector.inverse(x), *args, **kwargs)
        # A value that the map never gives has no inverse.
        return logic.where(
            logic.isfinite(inside) | logic.isnan(x), inside + self.bijector.inverse_log_jacobian(x), -float("inf")
        )

    def _cdf(self, x: Tensor, *args: Any, **kwargs: Any) -> Any:
        source = self.bijector.inverse(x)
        below = self.distribution.cdf(source, *args, **kwargs)
        if not self.is_linear_transformation:
            # A value that the map never gives lies above all that it does, or below them.
            is_above = (x > self.bijector.forward(x * 0)).astype(below.dtype)
            return logic.where(logic.isnan(source) & logic.isfinite(x), is_above, below)
        return logic.where(self.bijector.forward(source * 0 + 1) > self.bijector.forward(source * 0), below, 1 - below)

    def _mean(self, *args: Any, **kwargs: Any) -> Any:
        if not self.is_linear_transformation:
            raise NotImplementedError(f"For '{self.name}', 'mean' needs a linear bijector.")
        return self.bijector.forward(self.distribution.mean(*args, **kwargs))

    def _sample(self, shape: Shape, *args: Any, **kwargs: Any) -> Any:
        return self.bijector.forward(self.distribution.sample(shape, *args, **kwargs))
