"""The path of `parallel._transformer` in MindSpore 1.x."""

from mindspore._aliases import also_at
from mindspore._paths import offer

_HOME = "mindspore.parallel._transformer"
_PARTS = "layers", "loss", "moe", "op_parallel_config", "transformer"

__getattr__ = offer(__name__, _HOME, *[f"{_HOME}.{part}" for part in _PARTS])
also_at(__name__, __name__, *_PARTS)
