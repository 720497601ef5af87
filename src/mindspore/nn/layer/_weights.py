"""The parameters of linear layers."""

from __future__ import annotations

import math

from mindspore.common.initializer import Init, Uniform, initializer
from mindspore.common.parameter import Parameter
from sporeling.base.dtypes import DType
from sporeling.base.shapes import Shape


def fan_in_parameter(name: str, init: Init | None, shape: Shape, fan_in: int, dtype: DType) -> Parameter:
    """Return a parameter that is drawn, unless `init` says otherwise, uniformly within `1 / sqrt(fan_in)` of zero."""
    return Parameter(initializer(Uniform(1 / math.sqrt(fan_in)) if init is None else init, shape, dtype), name)
