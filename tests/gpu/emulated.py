"""A plugin, `pytest -p tests.gpu.emulated`, that gives the process two emulated GPUs.

Sporeling calls them through ctypes, as it would call NVIDIA's libraries. Kernels are compiled to PTX as usual, and
their LLVM IR runs on the host.
"""

import ctypes
import hashlib
import sys
import traceback
from types import SimpleNamespace

import scipy.special

from sporeling.backends.cuda import api, ptx
from tests.gpu.driver import UNKNOWN, Driver
from tests.gpu.libraries import Cublas, Cudnn, Cupy, Nccl

driver = Driver()
libraries = {"cuda": driver, "cublas": Cublas(driver), "cudnn": Cudnn(driver)}


def _as_c_function(name, method, letters):
    def call(*arguments):
        driver.calls[name] += 1
        try:
            return method(*arguments) or 0
        except Exception:
            driver.failure.value = traceback.format_exc().encode()[:60000]
            return UNKNOWN

    return ctypes.CFUNCTYPE(ctypes.c_int, *[api.TYPES[letter] for letter in letters])(call)


def _open_library(name):
    functions = {
        x: _as_c_function(x, getattr(libraries[name], x), form) for x, form in api.PROTOTYPES.get(name, {}).items()
    }
    explain = ctypes.CFUNCTYPE(ctypes.c_void_p, ctypes.c_int)(lambda _: ctypes.addressof(driver.failure))
    return SimpleNamespace(**functions, cublasGetStatusName=explain, cudnnGetErrorString=explain)


def _remembering_source(assemble):
    def wrapper(key, text):
        code = assemble(key, text)
        driver.sources[hashlib.sha256(code).digest()] = text
        return code

    return wrapper


api.open_library, ptx.cached = _open_library, _remembering_source(ptx.cached)
sys.modules |= {"cupy": Cupy(driver), "cupy.cuda.nccl": Nccl, "cupyx.scipy.special": scipy.special}
