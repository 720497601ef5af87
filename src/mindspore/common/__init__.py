"""Tensors, parameters, dtypes and compilation."""

from mindspore._paths import deferred
from mindspore.common import dtype as dtype, initializer as initializer
from mindspore.common.api import (
    enable_dynamic as enable_dynamic,
    jit as jit,
    jit_class as jit_class,
    lazy_inline as lazy_inline,
    ms_class as ms_class,
    ms_function as ms_function,
    ms_memory_recycle as ms_memory_recycle,
    mutable as mutable,
    no_inline as no_inline,
)
from mindspore.common.jit_config import JitConfig as JitConfig
from mindspore.common.parameter import Parameter as Parameter, ParameterTuple as ParameterTuple
from mindspore.common.seed import get_seed as get_seed, set_seed as set_seed
from mindspore.common.symbol import Symbol as Symbol
from mindspore.common.tensor import Tensor as Tensor, is_tensor as is_tensor

__getattr__ = deferred(
    __name__,
    dict.fromkeys(
        ("COOTensor", "CSRTensor", "RowTensor", "RowTensorInner", "SparseTensor"), "mindspore.common.sparse_tensor"
    )
    | dict.fromkeys(
        ("Generator", "default_generator", "manual_seed", "initial_seed", "get_rng_state", "set_rng_state"),
        "mindspore.common.generator",
    ),
    "mindspore.common.dtype",
)
