"""Tensors, parameters, dtypes and compilation."""

from mindspore._paths import offer
from mindspore.common import dtype as dtype, initializer as initializer
from mindspore.common.api import jit as jit, ms_function as ms_function
from mindspore.common.parameter import Parameter as Parameter, ParameterTuple as ParameterTuple
from mindspore.common.seed import get_seed as get_seed, set_seed as set_seed
from mindspore.common.tensor import Tensor as Tensor

__getattr__ = offer(__name__, "mindspore.common.dtype")
