"""The C interfaces of NVIDIA's driver, cuBLAS and cuDNN. A test checks each declaration against their headers."""

from __future__ import annotations

import ctypes
import importlib
import sys
from collections.abc import Callable
from ctypes import c_char_p, c_float, c_int, c_int64, c_size_t, c_uint8, c_void_p
from functools import cache
from typing import Any

TYPES: dict[str, Any] = {"p": c_void_p, "i": c_int, "l": c_int64, "z": c_size_t, "b": c_uint8}

PROTOTYPES = {
    "cuda": {
        "cuInit": "i",
        "cuDriverGetVersion": "p",
        "cuGetErrorName": "ip",
        "cuDeviceGetCount": "p",
        "cuDeviceGet": "pi",
        "cuDeviceGetName": "pii",
        "cuDeviceGetAttribute": "pii",
        "cuDeviceGetDefaultMemPool": "pi",
        "cuDevicePrimaryCtxRetain": "pi",
        "cuCtxSetCurrent": "p",
        "cuCtxSynchronize": "",
        "cuStreamCreate": "pi",
        "cuStreamSynchronize": "p",
        "cuStreamWaitEvent": "ppi",
        "cuStreamBeginCapture_v2": "pi",
        "cuStreamEndCapture": "pp",
        "cuGraphInstantiateWithFlags": "ppl",
        "cuGraphLaunch": "pp",
        "cuGraphDestroy": "p",
        "cuGraphExecDestroy": "p",
        "cuMemPoolSetAttribute": "pip",
        "cuMemPoolGetAttribute": "pip",
        "cuMemPoolTrimTo": "pz",
        "cuMemAllocAsync": "pzp",
        "cuMemFreeAsync": "pp",
        "cuMemGetInfo_v2": "pp",
        "cuMemHostAlloc": "pzi",
        "cuMemcpyHtoDAsync_v2": "ppzp",
        "cuMemcpyDtoHAsync_v2": "ppzp",
        "cuMemcpyDtoDAsync_v2": "ppzp",
        "cuMemsetD8Async": "pbzp",
        "cuEventCreate": "pi",
        "cuEventRecord": "pp",
        "cuEventQuery": "p",
        "cuEventSynchronize": "p",
        "cuEventElapsedTime_v2": "ppp",
        "cuEventDestroy_v2": "p",
        "cuModuleLoadData": "pp",
        "cuModuleGetFunction": "ppp",
        "cuLaunchKernel": "piiiiiiippp",
    },
    "cublas": {
        "cublasCreate_v2": "p",
        "cublasSetStream_v2": "pp",
        "cublasSetWorkspace_v2": "ppz",
        "cublasSetMathMode": "pi",
        "cublasGemmEx": "piiiiippiipiippiiii",
        "cublasGemmStridedBatchedEx": "piiiiippiilpiilppiiliii",
    },
    "cudnn": {
        "cudnnCreate": "p",
        "cudnnSetStream": "pp",
        "cudnnCreateTensorDescriptor": "p",
        "cudnnCreateFilterDescriptor": "p",
        "cudnnCreateConvolutionDescriptor": "p",
        "cudnnDestroyTensorDescriptor": "p",
        "cudnnDestroyFilterDescriptor": "p",
        "cudnnDestroyConvolutionDescriptor": "p",
        "cudnnSetTensorNdDescriptor": "piipp",
        "cudnnSetFilterNdDescriptor": "piiip",
        "cudnnSetConvolutionNdDescriptor": "pipppii",
        "cudnnSetConvolutionGroupCount": "pi",
        "cudnnSetConvolutionMathType": "pi",
        "cudnnGetConvolutionForwardAlgorithm_v7": "pppppipp",
        "cudnnGetConvolutionBackwardDataAlgorithm_v7": "pppppipp",
        "cudnnGetConvolutionBackwardFilterAlgorithm_v7": "pppppipp",
        "cudnnGetConvolutionForwardWorkspaceSize": "pppppip",
        "cudnnGetConvolutionBackwardDataWorkspaceSize": "pppppip",
        "cudnnGetConvolutionBackwardFilterWorkspaceSize": "pppppip",
        "cudnnConvolutionForward": "pppppppipzppp",
        "cudnnConvolutionBackwardData": "pppppppipzppp",
        "cudnnConvolutionBackwardFilter": "pppppppipzppp",
    },
}
"""Each function returns a status. Its arguments are a letter each, which `TYPES` explains."""

CUDA_ERROR_OUT_OF_MEMORY = 2
CUDA_ERROR_NOT_READY = 600
CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR = 75
CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR = 76
CU_DEVICE_ATTRIBUTE_MEMORY_POOLS_SUPPORTED = 115
CU_MEMPOOL_ATTR_RELEASE_THRESHOLD = 4
CU_MEMPOOL_ATTR_RESERVED_MEM_CURRENT = 5
CU_MEMPOOL_ATTR_RESERVED_MEM_HIGH = 6
CU_MEMPOOL_ATTR_USED_MEM_CURRENT = 7
CU_MEMPOOL_ATTR_USED_MEM_HIGH = 8
CU_STREAM_NON_BLOCKING = 1
CU_STREAM_CAPTURE_MODE_RELAXED = 2
CUDA_R_32F, CUDA_R_64F, CUDA_R_16F, CUDA_R_16BF = 0, 1, 2, 14
CUBLAS_OP_N, CUBLAS_OP_T = 0, 1
CUBLAS_COMPUTE_32F, CUBLAS_COMPUTE_64F, CUBLAS_COMPUTE_32F_FAST_TF32 = 68, 70, 77
CUBLAS_GEMM_DEFAULT = -1
CUBLAS_MATH_DISALLOW_REDUCED_PRECISION_REDUCTION = 16
CUDNN_DATA_FLOAT, CUDNN_DATA_DOUBLE, CUDNN_DATA_HALF, CUDNN_DATA_BFLOAT16 = 0, 1, 2, 9
CUDNN_TENSOR_NCHW, CUDNN_TENSOR_NHWC = 0, 1
CUDNN_DEFAULT_MATH, CUDNN_TENSOR_OP_MATH, CUDNN_FMA_MATH = 0, 1, 3
CUDNN_CROSS_CORRELATION = 1
CUDNN_DETERMINISTIC = 1
CUDNN_STATUS_BAD_PARAM = 2000
CUDNN_STATUS_INTERNAL_ERROR_HOST_ALLOCATION_FAILED = 4003
CUDNN_STATUS_INTERNAL_ERROR_DEVICE_ALLOCATION_FAILED = 4004


class AlgorithmRating(ctypes.Structure):
    """`cudnnConvolutionFwdAlgoPerf_t`, and its two siblings."""

    _fields_ = (
        ("algo", c_int),
        ("status", c_int),
        ("time", c_float),
        ("memory", c_size_t),
        ("determinism", c_int),
        ("mathType", c_int),
        ("reserved", c_int * 3),
    )


class Unavailable(RuntimeError):
    """Says why a GPU cannot be used."""


class CudaError(RuntimeError):
    """A failure that one of NVIDIA's libraries reported."""

    def __init__(self, message: str, status: int = 0) -> None:
        super().__init__(message)
        self.status = status


def open_library(name: str) -> Any:
    """Load the driver ("cuda") or a library that the `cuda` extra installs."""
    if name == "cuda":
        try:
            return ctypes.CDLL("nvcuda.dll" if sys.platform == "win32" else "libcuda.so.1")
        except OSError as error:
            raise Unavailable(f"NVIDIA's driver is not installed ({error})") from None
    try:
        return ctypes.CDLL(importlib.import_module("cuda.pathfinder").load_nvidia_dynamic_lib(name).abs_path)
    except (ImportError, OSError, RuntimeError) as error:
        reason = str(error).partition("\n")[0]
        raise Unavailable(f"{name} did not load ({reason}); pip install 'sporeling[cuda]' brings it") from None


class Library:
    """The functions of one library as attributes. They raise `CudaError` in place of returning a status."""

    def __init__(self, name: str) -> None:
        self._name, self._handle = name, open_library(name)

    def __getattr__(self, symbol: str) -> Callable[..., None]:
        function = getattr(self._handle, symbol)
        function.argtypes = [TYPES[letter] for letter in PROTOTYPES[self._name][symbol]]

        def check(status: int, *_: object) -> None:
            if status:
                raise CudaError(f"{symbol} failed with {self._explain(status)}.", status)

        function.errcheck = check
        setattr(self, symbol, function)
        return function  # type: ignore[no-any-return]

    def _explain(self, status: int) -> str:
        if self._name == "cuda":
            name = c_char_p()
            self._handle.cuGetErrorName(status, ctypes.byref(name))
            return (name.value or b"error %d" % status).decode()
        function = getattr(self._handle, "cublasGetStatusName" if self._name == "cublas" else "cudnnGetErrorString")
        function.restype = c_char_p
        return str(function(status).decode())


library = cache(Library)


def ask(function: Callable[..., None], *arguments: object, kind: Any = c_void_p) -> Any:
    """Call a function that answers through its first argument, and return the answer."""
    answer = kind()
    function(ctypes.byref(answer), *arguments)
    return answer.value
