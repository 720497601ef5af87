"""The MindSpore interface, as implemented by Sporeling."""

from mindspore import common as common, context as context, nn as nn, ops as ops
from mindspore._paths import deferred
from mindspore.common import dtype as dtype
from mindspore.common.api import jit as jit, ms_function as ms_function
from mindspore.common.dtype import (
    Type as Type,
    bfloat16 as bfloat16,
    bool as bool,
    bool_ as bool_,
    byte as byte,
    cdouble as cdouble,
    cfloat as cfloat,
    complex64 as complex64,
    complex128 as complex128,
    double as double,
    dtype_to_nptype as dtype_to_nptype,
    dtype_to_pytype as dtype_to_pytype,
    float as float,
    float16 as float16,
    float32 as float32,
    float64 as float64,
    float_ as float_,
    get_py_obj_dtype as get_py_obj_dtype,
    half as half,
    int as int,
    int8 as int8,
    int16 as int16,
    int32 as int32,
    int64 as int64,
    int_ as int_,
    intc as intc,
    intp as intp,
    long as long,
    pytype_to_dtype as pytype_to_dtype,
    short as short,
    single as single,
    string as string,
    ubyte as ubyte,
    uint as uint,
    uint8 as uint8,
    uint16 as uint16,
    uint32 as uint32,
    uint64 as uint64,
    uintc as uintc,
    uintp as uintp,
    ushort as ushort,
)
from mindspore.common.parameter import Parameter as Parameter, ParameterTuple as ParameterTuple
from mindspore.common.seed import get_seed as get_seed, set_seed as set_seed
from mindspore.common.tensor import Tensor as Tensor, tensor as tensor
from mindspore.context import (
    COMPATIBLE as COMPATIBLE,
    GRAPH_MODE as GRAPH_MODE,
    LAX as LAX,
    PYNATIVE_MODE as PYNATIVE_MODE,
    STRICT as STRICT,
    ParallelMode as ParallelMode,
    get_auto_parallel_context as get_auto_parallel_context,
    get_context as get_context,
    get_ps_context as get_ps_context,
    reset_auto_parallel_context as reset_auto_parallel_context,
    reset_ps_context as reset_ps_context,
    set_auto_parallel_context as set_auto_parallel_context,
    set_context as set_context,
    set_device as set_device,
    set_ps_context as set_ps_context,
)
from mindspore.ops.functions.differentiation import grad as grad, value_and_grad as value_and_grad, vjp as vjp
from mindspore.parallel import (
    get_algo_parameters as get_algo_parameters,
    reset_algo_parameters as reset_algo_parameters,
    set_algo_parameters as set_algo_parameters,
)

__version__ = "2.10.0"
"""The release of MindSpore whose behaviour this follows. Ours is `sporeling.__version__`."""

from_numpy = Tensor.from_numpy

__getattr__ = deferred(__name__, {})
