"""Tensors, parameters, dtypes and compilation."""

from typing import TYPE_CHECKING

from mindspore._aliases import also_at
from mindspore._announced import announced
from mindspore.common import dtype as dtype, initializer as initializer
from mindspore.common.api import (
    _no_grad as _no_grad,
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
from mindspore.common.tensor import Tensor as Tensor, is_tensor as is_tensor, swap_tensors as swap_tensors

if TYPE_CHECKING:  # These load on first use.
    from mindspore._process import set_recursion_limit as set_recursion_limit
    from mindspore.common.generator import (
        Generator as Generator,
        default_generator as default_generator,
        get_rng_state as get_rng_state,
        initial_seed as initial_seed,
        manual_seed as manual_seed,
        set_rng_state as set_rng_state,
    )
    from mindspore.common.sparse_tensor import (
        COOTensor as COOTensor,
        CSRTensor as CSRTensor,
        RowTensor as RowTensor,
        RowTensorInner as RowTensorInner,
        SparseTensor as SparseTensor,
    )
    from mindspore.ops.functions.differentiation import recompute as recompute

also_at("mindspore.common.api", __name__, "lazy_inline", "mutable", "no_inline")
from_numpy = Tensor.from_numpy

__getattr__, __dir__ = announced(__name__, "mindspore.common.dtype")
