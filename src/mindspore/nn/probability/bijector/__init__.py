"""Invertible maps of each element."""

from mindspore._aliases import also_at
from mindspore.nn.probability.bijector.bijector import (
    Bijector,
    Exp,
    GumbelCDF,
    Invert,
    PowerTransform,
    ScalarAffine,
    Softplus,
)

_PARTS = "exp gumbel_cdf invert power_transform scalar_affine softplus"
also_at(__name__, __name__, *_PARTS.split())

__all__ = ["Bijector", "Exp", "GumbelCDF", "Invert", "PowerTransform", "ScalarAffine", "Softplus"]
