"""The MindSpore interface, as implemented by Sporeling."""

from typing import TYPE_CHECKING

from mindspore import _arguments, _tracebacks, common as common, context as context
from mindspore._announced import announced
from mindspore.common import dtype as dtype
from mindspore.common.api import (
    _no_grad as _no_grad,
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
from mindspore.common.tensor import (
    Tensor as Tensor,
    frombuffer as frombuffer,
    is_tensor as is_tensor,
    swap_tensors as swap_tensors,
    tensor as tensor,
)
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

if TYPE_CHECKING:  # These load on first use.
    from mindspore import nn as nn, ops as ops
    from mindspore._process import (
        get_current_device as get_current_device,
        run_check as run_check,
        set_deterministic as set_deterministic,
        set_recursion_limit as set_recursion_limit,
    )
    from mindspore.amp import (
        DynamicLossScaleManager as DynamicLossScaleManager,
        FixedLossScaleManager as FixedLossScaleManager,
        LossScaleManager as LossScaleManager,
        build_train_network as build_train_network,
    )
    from mindspore.common.generator import (
        Generator as Generator,
        default_generator as default_generator,
        get_rng_state as get_rng_state,
        initial_seed as initial_seed,
        manual_seed as manual_seed,
        seed as seed,
        set_rng_state as set_rng_state,
    )
    from mindspore.common.sparse_tensor import (
        COOTensor as COOTensor,
        CSRTensor as CSRTensor,
        RowTensor as RowTensor,
        SparseTensor as SparseTensor,
    )
    from mindspore.context import (
        ParallelMode as ParallelMode,
        get_auto_parallel_context as get_auto_parallel_context,
        get_ps_context as get_ps_context,
        reset_auto_parallel_context as reset_auto_parallel_context,
        reset_ps_context as reset_ps_context,
        set_auto_parallel_context as set_auto_parallel_context,
        set_ps_context as set_ps_context,
    )
    from mindspore.log import get_level as get_level, get_log_config as get_log_config
    from mindspore.mindrecord import (
        FAILED as FAILED,
        SUCCESS as SUCCESS,
        FileReader as FileReader,
        FileWriter as FileWriter,
        ImageNetToMR as ImageNetToMR,
        MnistToMR as MnistToMR,
    )
    from mindspore.ops.functions.batching import vmap as vmap
    from mindspore.ops.functions.differentiation import (
        get_grad as get_grad,
        grad as grad,
        recompute as recompute,
        value_and_grad as value_and_grad,
        vjp as vjp,
    )
    from mindspore.ops.functions.jacobians import jacfwd as jacfwd, jacrev as jacrev, jvp as jvp
    from mindspore.parallel import (
        get_algo_parameters as get_algo_parameters,
        reset_algo_parameters as reset_algo_parameters,
        set_algo_parameters as set_algo_parameters,
        shard as shard,
    )
    from mindspore.profiler import Profiler as Profiler
    from mindspore.runtime import (
        Event as Event,
        Stream as Stream,
        StreamCtx as StreamCtx,
        communication_stream as communication_stream,
        current_stream as current_stream,
        default_stream as default_stream,
        dispatch_threads_num as dispatch_threads_num,
        empty_cache as empty_cache,
        launch_blocking as launch_blocking,
        max_memory_allocated as max_memory_allocated,
        max_memory_reserved as max_memory_reserved,
        memory_allocated as memory_allocated,
        memory_reserved as memory_reserved,
        reset_max_memory_allocated as reset_max_memory_allocated,
        reset_max_memory_reserved as reset_max_memory_reserved,
        reset_peak_memory_stats as reset_peak_memory_stats,
        set_cpu_affinity as set_cpu_affinity,
        set_cur_stream as set_cur_stream,
        set_memory as set_memory,
        synchronize as synchronize,
    )
    from mindspore.train import (
        F1 as F1,
        MAE as MAE,
        MSE as MSE,
        ROC as ROC,
        Accuracy as Accuracy,
        BackupAndRestore as BackupAndRestore,
        BleuScore as BleuScore,
        Callback as Callback,
        CheckpointConfig as CheckpointConfig,
        ConfusionMatrix as ConfusionMatrix,
        ConfusionMatrixMetric as ConfusionMatrixMetric,
        CosineSimilarity as CosineSimilarity,
        DatasetHelper as DatasetHelper,
        Dice as Dice,
        EarlyStopping as EarlyStopping,
        Fbeta as Fbeta,
        HausdorffDistance as HausdorffDistance,
        History as History,
        LambdaCallback as LambdaCallback,
        LearningRateScheduler as LearningRateScheduler,
        Loss as Loss,
        LossMonitor as LossMonitor,
        MeanSurfaceDistance as MeanSurfaceDistance,
        Metric as Metric,
        Model as Model,
        ModelCheckpoint as ModelCheckpoint,
        OcclusionSensitivity as OcclusionSensitivity,
        OnRequestExit as OnRequestExit,
        Perplexity as Perplexity,
        Precision as Precision,
        Recall as Recall,
        ReduceLROnPlateau as ReduceLROnPlateau,
        RootMeanSquareDistance as RootMeanSquareDistance,
        RunContext as RunContext,
        SummaryCollector as SummaryCollector,
        SummaryRecord as SummaryRecord,
        TimeMonitor as TimeMonitor,
        Top1CategoricalAccuracy as Top1CategoricalAccuracy,
        Top5CategoricalAccuracy as Top5CategoricalAccuracy,
        TopKCategoricalAccuracy as TopKCategoricalAccuracy,
        async_ckpt_thread_status as async_ckpt_thread_status,
        auc as auc,
        build_searched_strategy as build_searched_strategy,
        ckpt_to_safetensors as ckpt_to_safetensors,
        connect_network_with_dataset as connect_network_with_dataset,
        data_sink as data_sink,
        export as export,
        get_metric_fn as get_metric_fn,
        load as load,
        load_checkpoint as load_checkpoint,
        load_checkpoint_async as load_checkpoint_async,
        load_param_into_net as load_param_into_net,
        merge_sliced_parameter as merge_sliced_parameter,
        names as names,
        rearrange_inputs as rearrange_inputs,
        safetensors_to_ckpt as safetensors_to_ckpt,
        save_checkpoint as save_checkpoint,
    )

from_numpy, from_dlpack = Tensor.from_numpy, Tensor.from_dlpack
to_dlpack = _arguments.renamed(tensor="self")(Tensor.to_dlpack)

__getattr__, __dir__ = announced(__name__)
_tracebacks.install()
