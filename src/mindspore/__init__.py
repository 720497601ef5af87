"""The MindSpore interface, as implemented by Sporeling."""

from typing import TYPE_CHECKING

from mindspore import common as common, context as context
from mindspore._paths import deferred
from mindspore.common import dtype as dtype
from mindspore.common.api import (
    constexpr as constexpr,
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
from mindspore.common.dtype import (
    Int as Int,
    TensorType as TensorType,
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
    issubclass_ as issubclass_,
    list_ as list_,
    long as long,
    number as number,
    pytype_to_dtype as pytype_to_dtype,
    short as short,
    single as single,
    string as string,
    tensor_type as tensor_type,
    tuple_ as tuple_,
    type_none as type_none,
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
from mindspore.common.jit_config import JitConfig as JitConfig
from mindspore.common.parameter import Parameter as Parameter, ParameterTuple as ParameterTuple
from mindspore.common.seed import get_seed as get_seed, set_seed as set_seed
from mindspore.common.symbol import Symbol as Symbol
from mindspore.common.tensor import Tensor as Tensor, frombuffer as frombuffer, is_tensor as is_tensor, tensor as tensor
from mindspore.context import (
    COMPATIBLE as COMPATIBLE,
    GRAPH_MODE as GRAPH_MODE,
    LAX as LAX,
    PYNATIVE_MODE as PYNATIVE_MODE,
    STRICT as STRICT,
    get_context as get_context,
    set_context as set_context,
    set_device as set_device,
)
from mindspore.version import __version__ as __version__

if TYPE_CHECKING:
    from mindspore import nn as nn, ops as ops
    from mindspore.ops.functions.batching import vmap as vmap
    from mindspore.ops.functions.differentiation import (
        get_grad as get_grad,
        grad as grad,
        recompute as recompute,
        value_and_grad as value_and_grad,
        vjp as vjp,
    )
    from mindspore.ops.functions.jacobians import jacfwd as jacfwd, jacrev as jacrev, jvp as jvp

from_numpy, from_dlpack, to_dlpack = Tensor.from_numpy, Tensor.from_dlpack, Tensor.to_dlpack

_HOMES = {
    "mindspore.ops": ("get_grad", "grad", "jacfwd", "jacrev", "jvp", "recompute", "value_and_grad", "vjp", "vmap"),
    "mindspore._process": ("get_current_device", "run_check", "set_deterministic", "set_recursion_limit"),
    "mindspore.runtime": (
        "Event",
        "Stream",
        "StreamCtx",
        "current_stream",
        "default_stream",
        "empty_cache",
        "launch_blocking",
        "set_cur_stream",
        "synchronize",
        "communication_stream",
        "dispatch_threads_num",
        "set_cpu_affinity",
        "set_memory",
        "memory_allocated",
        "memory_reserved",
        "max_memory_allocated",
        "max_memory_reserved",
        "reset_peak_memory_stats",
        "reset_max_memory_allocated",
        "reset_max_memory_reserved",
    ),
    "mindspore.train": (
        "Accuracy",
        "BackupAndRestore",
        "BleuScore",
        "Callback",
        "CheckpointConfig",
        "ConfusionMatrix",
        "ConfusionMatrixMetric",
        "CosineSimilarity",
        "DatasetHelper",
        "Dice",
        "EarlyStopping",
        "F1",
        "Fbeta",
        "HausdorffDistance",
        "History",
        "LambdaCallback",
        "LearningRateScheduler",
        "Loss",
        "LossMonitor",
        "MAE",
        "MSE",
        "MeanSurfaceDistance",
        "Metric",
        "Model",
        "ModelCheckpoint",
        "OcclusionSensitivity",
        "OnRequestExit",
        "Perplexity",
        "Precision",
        "ROC",
        "Recall",
        "ReduceLROnPlateau",
        "RootMeanSquareDistance",
        "RunContext",
        "SummaryCollector",
        "SummaryRecord",
        "TimeMonitor",
        "Top1CategoricalAccuracy",
        "Top5CategoricalAccuracy",
        "TopKCategoricalAccuracy",
        "async_ckpt_thread_status",
        "auc",
        "build_searched_strategy",
        "ckpt_to_safetensors",
        "connect_network_with_dataset",
        "data_sink",
        "export",
        "get_metric_fn",
        "load",
        "load_checkpoint",
        "load_checkpoint_async",
        "load_param_into_net",
        "merge_sliced_parameter",
        "names",
        "rearrange_inputs",
        "safetensors_to_ckpt",
        "save_checkpoint",
    ),
    "mindspore.amp": ("DynamicLossScaleManager", "FixedLossScaleManager", "LossScaleManager", "build_train_network"),
    "mindspore.context": (
        "ParallelMode",
        "get_auto_parallel_context",
        "get_ps_context",
        "reset_auto_parallel_context",
        "reset_ps_context",
        "set_auto_parallel_context",
        "set_ps_context",
    ),
    "mindspore.common.sparse_tensor": ("COOTensor", "CSRTensor", "RowTensor", "SparseTensor"),
    "mindspore.common.generator": (
        "Generator",
        "default_generator",
        "get_rng_state",
        "initial_seed",
        "manual_seed",
        "seed",
        "set_rng_state",
    ),
    "mindspore.profiler": ("Profiler",),
    "mindspore.log": ("get_level", "get_log_config"),
    "mindspore.parallel": ("get_algo_parameters", "reset_algo_parameters", "set_algo_parameters"),
    "mindspore.mindrecord": ("FileReader", "FileWriter", "FAILED", "SUCCESS", "ImageNetToMR", "MnistToMR"),
}
"""The names of the parts that load on first use."""

_LATER = {name: home for home, names in _HOMES.items() for name in names}

__getattr__ = deferred(__name__, _LATER)

_UNSTARRED = {"TYPE_CHECKING", "bool", "deferred", "float", "int"}
__all__ = [name for name in [*globals(), *_LATER, "nn", "ops"] if name[0] != "_" and name not in _UNSTARRED]
