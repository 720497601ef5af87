"""Bayesian layers, whose weights are drawn afresh from learned distributions for each call."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

from mindspore.common.initializer import Normal as NormalInit, initializer
from mindspore.common.parameter import Parameter
from mindspore.common.tensor import Tensor
from mindspore.nn.cell import Cell
from mindspore.nn.layer.activation import get_activation
from mindspore.nn.probability.distribution import Normal
from sporeling.base import check, dtypes
from sporeling.base.dtypes import DType
from sporeling.base.shapes import Shape
from sporeling.lib import activations, convolution, elementary, geometry

_Prior = Callable[[], Cell]
_Posterior = Callable[..., Cell]


class NormalPrior(Normal):
    """A fixed normal distribution, the same for every weight."""

    def __init__(self, dtype: DType = dtypes.float32, mean: float = 0, std: float = 0.1) -> None:
        super().__init__(mean, std, dtype=dtype)


class NormalPosterior(Cell):
    """A normal distribution for each weight, with a learned `mean` and the softplus of a learned `untransformed_std`.

    Call it as a `Distribution` is called, with the name of a method.
    """

    def __init__(
        self,
        name: str,
        shape: Sequence[int],
        dtype: DType = dtypes.float32,
        loc_mean: float = 0,
        loc_std: float = 0.1,
        untransformed_scale_mean: float = -5,
        untransformed_scale_std: float = 0.1,
    ) -> None:
        super().__init__()
        sizes = check.integers("NormalPosterior", "shape", shape, 1)
        self.mean = Parameter(initializer(NormalInit(loc_std, loc_mean), sizes, dtype), f"{name}_mean")
        spread = NormalInit(untransformed_scale_std, untransformed_scale_mean)
        self.untransformed_std = Parameter(initializer(spread, sizes, dtype), f"{name}_untransformed_std")
        self.normal = Normal(dtype=dtype)

    def construct(self, name: str, *inputs: Any) -> Any:
        if name == "get_dist_type":
            return self.normal(name)
        return self.normal(name, *inputs, mean=self.mean, sd=activations.softplus(self.untransformed_std) + 1e-6)


class _Variational(Cell):
    def _add_weights(
        self, shape: Shape, has_bias: bool, priors: tuple[_Prior, _Prior], posteriors: tuple[_Posterior, _Posterior]
    ) -> None:
        self.has_bias = check.boolean(type(self).__name__, "has_bias", has_bias)
        self.weight_prior = priors[0] if isinstance(priors[0], Cell) else priors[0]()
        self.weight_posterior = posteriors[0](name="bnn_weight", shape=list(shape))
        if has_bias:
            self.bias_prior = priors[1] if isinstance(priors[1], Cell) else priors[1]()
            self.bias_posterior = posteriors[1](name="bnn_bias", shape=list(shape[:1]))

    def _bias(self) -> Any:
        return self.bias_posterior("sample") if self.has_bias else None

    def compute_kl_loss(self) -> Any:
        """Return the summed divergence between the priors and the posteriors."""
        pairs = [(self.weight_prior, self.weight_posterior)]
        pairs += [(self.bias_prior, self.bias_posterior)] if self.has_bias else []
        # Compat: it is the prior's divergence from the posterior, to which programs' `bnn_factor` is tuned.
        return sum(
            prior("kl_loss", learned("get_dist_type"), *learned("get_dist_args")).sum() for prior, learned in pairs
        )


class DenseReparam(_Variational):
    """A dense layer with one draw of its weights for the whole batch."""

    def __init__(
        self,
        in_channels: int,
        out_channels: int,
        activation: Any = None,
        has_bias: bool = True,
        weight_prior_fn: _Prior = NormalPrior,
        weight_posterior_fn: _Posterior = NormalPosterior,
        bias_prior_fn: _Prior = NormalPrior,
        bias_posterior_fn: _Posterior = NormalPosterior,
    ) -> None:
        super().__init__()
        self.in_channels = check.positive_int(type(self).__name__, "in_channels", in_channels)
        self.out_channels = check.positive_int(type(self).__name__, "out_channels", out_channels)
        self._add_weights(
            (out_channels, in_channels),
            has_bias,
            (weight_prior_fn, bias_prior_fn),
            (weight_posterior_fn, bias_posterior_fn),
        )
        self.activation = get_activation(activation) if isinstance(activation, str) else activation

    def _product(self, x: Tensor) -> Any:
        return x @ self.weight_posterior("sample").T

    def construct(self, x: Tensor) -> Any:
        result = self._product(x) + self._bias() if self.has_bias else self._product(x)
        return result if self.activation is None else self.activation(result)


class DenseLocalReparam(DenseReparam):
    """A dense layer that draws each output from the distribution that normal weights give it, with less variance."""

    def _product(self, x: Tensor) -> Any:
        mean, sd = self.weight_posterior("get_dist_args")
        # The root has no finite slope at 0, which an input of zeros would reach.
        spread = elementary.sqrt((x * x) @ (sd * sd).T + 1e-30)
        return Normal(dtype=spread.dtype).sample((), x @ mean.T, spread)


class ConvReparam(_Variational):
    """A `Conv2d` with one draw of its weights for the whole batch."""

    def __init__(
        self,
        in_channels: int,
        out_channels: int,
        kernel_size: int | tuple[int, int],
        stride: int | tuple[int, int] = 1,
        pad_mode: str = "same",
        padding: int | tuple[int, ...] = 0,
        dilation: int | tuple[int, int] = 1,
        group: int = 1,
        has_bias: bool = False,
        weight_prior_fn: _Prior = NormalPrior,
        weight_posterior_fn: _Posterior = NormalPosterior,
        bias_prior_fn: _Prior = NormalPrior,
        bias_posterior_fn: _Posterior = NormalPosterior,
    ) -> None:
        super().__init__()
        self._geometry = geometry.sliding("ConvReparam", 2, kernel_size, stride, pad_mode, padding, dilation)
        self.in_channels, self.out_channels = in_channels, out_channels
        self.group = convolution.require_groups("ConvReparam", in_channels, out_channels, group)
        shape = (out_channels, in_channels // group, *self._geometry.kernel)
        self._add_weights(shape, has_bias, (weight_prior_fn, bias_prior_fn), (weight_posterior_fn, bias_posterior_fn))

    def construct(self, x: Tensor) -> Any:
        return convolution.conv(x, self.weight_posterior("sample"), self._bias(), self._geometry, self.group)


class WithBNNLossCell(Cell):
    """Adds the loss times `dnn_factor` and the divergences of the backbone's Bayesian layers times `bnn_factor`."""

    def __init__(
        self, backbone: Cell, loss_fn: Callable[..., Any], dnn_factor: float = 1, bnn_factor: float = 1
    ) -> None:
        super().__init__(auto_prefix=False)
        self.backbone_network, self._loss_fn = backbone, loss_fn
        self.dnn_factor = check.number("WithBNNLossCell", "dnn_factor", dnn_factor, 0)
        self.bnn_factor = check.number("WithBNNLossCell", "bnn_factor", bnn_factor, 0)

    def construct(self, x: Any, label: Any) -> Any:
        layers = [cell for _, cell in self.backbone_network.cells_and_names() if isinstance(cell, _Variational)]
        loss = self._loss_fn(self.backbone_network(x), label)
        return loss * self.dnn_factor + sum(layer.compute_kl_loss() for layer in layers) * self.bnn_factor
