"""One of the paths that programs import functions from. Each of these paths offers them all."""

from mindspore._aliases import also_at
from mindspore._paths import offer

also_at(__name__, "mindspore.ops.composite", "array_ops", "clip_ops", "random_ops")
__getattr__ = offer(__name__, "mindspore.ops.functional")
