"""One of the paths that programs import functions from. Each of these paths offers them all."""

import mindspore.ops.function.grad  # noqa: F401  Loaded first, so that the function takes its name for good.
from mindspore._paths import deferred
from mindspore.ops.function import array_func as array_func
from mindspore.ops.functions.differentiation import grad as grad

__getattr__ = deferred(__name__, {}, "mindspore.ops.functional")
