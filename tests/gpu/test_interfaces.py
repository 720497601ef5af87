"""Our declarations and our PTX against NVIDIA's headers, libraries and assembler, where those are installed."""

import ctypes
import re
import shutil
import subprocess
from functools import cache
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest

import mindspore as ms
from mindspore import ops
from sporeling.backends.cuda import api, detours, ptx
from sporeling.backends.cuda.generate import Terms, generate
from sporeling.compiler.schedule import KernelStep, schedule
from sporeling.lib import gathering
from tests.engine.test_kernels import request_for, with_gradients
from tests.harness import noise

pathfinder = pytest.importorskip("cuda.pathfinder")
HEADERS = {"cuda": ("cudart", "cuda.h"), "cublas": ("cublas", "cublas_api.h"), "cudnn": ("cudnn", "cudnn.h")}
PREFIXES = {"cuda": "CU_|CUDA_ERROR", "cublas": "CUBLAS_|CUDA_R_", "cudnn": "CUDNN_"}


@cache
def folder_of(name):
    found = pathfinder.find_nvidia_header_directory(HEADERS[name][0])
    return Path(found) if found else pytest.skip(f"{name}'s headers are not installed")


def _letter(parameter):
    handles = r"CU(context|stream|graph\w*|memoryPool|deviceptr|event|module|function)\b|(Handle|Descriptor|Stream)_t"
    if re.search(rf"[*[]|{handles}", parameter):
        return "p"
    return next((x for words, x in {"size_t": "z", "long long": "l", "char": "b"}.items() if words in parameter), "i")


@pytest.mark.parametrize("name", HEADERS)
def test_prototypes_match_the_headers(name):
    paths = folder_of(name).glob("cudnn_*.h" if name == "cudnn" else HEADERS[name][1])
    text = re.sub(r"/\*.*?\*/|//[^\n]*", "", "".join(path.read_text() for path in paths), flags=re.DOTALL)
    for symbol, letters in api.PROTOTYPES[name].items():
        plain = symbol.removesuffix("_v2") if name == "cuda" else symbol
        renamed = re.search(rf"#\s*define {plain}\s+(?:\w+\()?(\w+)", text)
        assert symbol == (renamed[1] if renamed else plain) or symbol == "cuCtxSynchronize"
        # The header offers this one under a shorter name.
        declared = "cuGraphInstantiate" if plain == "cuGraphInstantiateWithFlags" else plain
        parameters = re.search(rf"\b{declared}\s*\(([^;{{]*)\)\s*;", text)[1]
        assert "".join(_letter(x) for x in parameters.split(",") if x != "void") == letters, symbol


@pytest.mark.parametrize("name", HEADERS)
def test_constants_match_the_headers(name):
    claims = [f"{constant} == {value}" for constant, value in vars(api).items() if re.match(PREFIXES[name], constant)]
    for kind in ("Fwd", "BwdData", "BwdFilter") if name == "cudnn" else ():
        struct, ours = f"cudnnConvolution{kind}AlgoPerf_t", api.AlgorithmRating
        claims.append(f"sizeof({struct}) == {ctypes.sizeof(ours)}")
        claims += [f"__builtin_offsetof({struct}, {x}) == {getattr(ours, x).offset}" for x, _ in ours._fields_]
    header = "cublas_v2.h" if name == "cublas" else HEADERS[name][1]
    source = f"#include <{header}>\n" + "".join(f'_Static_assert({claim}, "");\n' for claim in claims)
    compiler = shutil.which("cc") or pytest.skip("needs a C compiler")
    command = [compiler, "-fsyntax-only", "-w", f"-I{folder_of(name)}", f"-I{folder_of('cuda')}", "-xc", "-"]
    assert claims and subprocess.run(command, input=source, text=True, capture_output=True).stderr == ""


@pytest.mark.parametrize("name", ["cublas", "cudnn"])
def test_libraries_have_the_functions_and_explain_their_errors(name):
    folder_of(name)
    library = api.Library(name)
    assert all(callable(getattr(library, symbol)) for symbol in api.PROTOTYPES[name])
    with pytest.raises(api.CudaError, match=f"failed with {name.upper()}_STATUS_"):
        library.cublasSetMathMode(None, 0) if name == "cublas" else library.cudnnSetConvolutionGroupCount(None, 1)


def _sample(x, cells):
    rows = (
        ops.softmax(ops.gelu(x) + ops.sin(x) ** x % 3)
        + x.argmax(0)
        + x.sum(0)
        + ops.cumsum(x, 1)
        + (x > 0).any(1, True)
    )
    scattered = [gathering.scatter_elements(x, 0, cells, rows, combine) for combine in (None, "add", "mul", "max")]
    return ops.max_pool2d(sum(scattered).T.reshape(1, 1, 64, 40), 3, 2, 1)


@pytest.mark.parametrize("dtype", [ms.float32, ms.float16, ms.bfloat16, ms.float64], ids=str)
def test_ptx_assembles_and_needs_no_local_memory(dtype, tmp_path):
    assembler = pathfinder.find_nvidia_binary_utility("ptxas") or pytest.skip("ptxas is not installed")
    arrays = [noise(40, 64).astype(dtype.numpy), np.zeros((40, 64), np.int64)]
    kernels = [
        x.kernel for x in schedule(request_for(with_gradients(_sample, 1), arrays)).steps if isinstance(x, KernelStep)
    ]
    terms = Terms(specialized=dtype in (ms.float32, ms.bfloat16), aligned=True, deterministic=False)
    codes = [ptx.compile_kernel(code) for code in {launch.code for x in kernels for launch in generate(x, terms)}]
    for number, code in enumerate(codes):
        assert not re.search(rb"\.local|\.extern|\b(ld|st)\.(v\d\.)?[bfsu]\d", code), "a slow kind of access, or a call"
        (tmp_path / "kernel.ptx").write_bytes(code)
        card = ("sm_75", "sm_90", "sm_120")[number % 3]
        subprocess.run([assembler, f"-arch={card}", "-o", "kernel.cubin", "kernel.ptx"], cwd=tmp_path, check=True)
    assert all(any(word in code for code in codes) for word in (b"ld.global.v", b"shfl.sync", b"bar.sync", b"atom."))


def test_cupy_has_what_is_called():
    cupy = pytest.importorskip("cupy")
    if not hasattr(cupy, "__version__") or cupy.__version__ == np.__version__:
        pytest.skip("CuPy is emulated")
    memory = cupy.cuda.UnownedMemory(4096, 64, object(), 0)
    array = cupy.ndarray((2, 3), np.dtype(np.float32), cupy.cuda.MemoryPointer(memory, 8), (4, 8))
    assert (array.data.ptr, array.strides) == (4104, (4, 8))
    assert cupy.cuda.Stream.from_external(SimpleNamespace(__cuda_stream__=lambda: (0, 77))).ptr == 77
    names = [
        "argsort",
        "isnan",
        "matmul",
        "asnumpy",
        "ascontiguousarray",
        "copysign",
        "get_default_memory_pool",
        *detours._NAMESAKES.values(),
    ]
    assert all(hasattr(cupy, name) for name in names) and hasattr(cupy.cuda.Device, "pci_bus_id")
