"""The few names of MindSpore's native module that programs import."""

from types import SimpleNamespace

from mindspore.common import dtype, tensor

Tensor = TensorPy = tensor.Tensor
typing = dtype
security = SimpleNamespace(enable_security=lambda: False)


def disable_multi_thread() -> None:
    """Start operators from the calling thread alone, as they always are."""
