"""cuBLAS, cuDNN and CuPy in NumPy, as far as Sporeling calls them, after their manuals."""

import contextlib
import ctypes
import itertools
from ctypes import c_double, c_float, c_int, c_size_t
from types import SimpleNamespace

import ml_dtypes
import numpy as np

from sporeling.backends.cuda.api import AlgorithmRating
from tests.gpu.driver import answer

NOT_SUPPORTED = 3000


def _tf32(x):
    return (x.astype(np.float32).view(np.uint32) & 0xFFFFE000).view(np.float32)


def _check_scaling(alpha, beta, dtype):
    kind = c_double if dtype == np.float64 else c_float
    assert (kind.from_address(alpha).value, kind.from_address(beta).value) == (1, 0)


class _Library:
    def __init__(self, driver):
        self.driver = driver

    def create(self, pointer):
        self.driver.handle(pointer, SimpleNamespace(groups=1, math=0, stream=None, workspace=None))

    def set_stream(self, handle, stream):
        self.driver[handle].stream, self.driver[handle].workspace = stream, None


class Cublas(_Library):
    cublasCreate_v2, cublasSetStream_v2 = _Library.create, _Library.set_stream

    def cublasSetWorkspace_v2(self, handle, address, nbytes):
        assert address % 256 == 0
        self.driver[handle].workspace = address, nbytes

    def cublasSetMathMode(self, handle, mode):
        assert mode == 16

    def cublasGemmEx(self, handle, ta, tb, m, n, k, alpha, a, ka, lda, b, kb, ldb, beta, c, kc, ldc, compute, algo):
        operands = a, ka, lda, 0, b, kb, ldb, 0, beta, c, kc, ldc, 0
        self.cublasGemmStridedBatchedEx(handle, ta, tb, m, n, k, alpha, *operands, 1, compute, algo)

    def cublasGemmStridedBatchedEx(self, handle, ta, tb, m, n, k, alpha, *rest):
        (*a, b0, b1, b2, b3, beta), (*c, count, compute, algo) = rest[:9], rest[9:]
        dtype = {0: np.float32, 1: np.float64, 2: np.float16, 14: ml_dtypes.bfloat16}[c[1]]
        assert a[1] == b1 == c[1] and algo == -1 and self.driver[handle].workspace
        assert compute in {np.float64: [70], np.float32: [68, 77]}.get(dtype, [68])
        _check_scaling(alpha, beta, dtype)

        def matrices(operand, rows, columns, is_transposed):
            address, _, pitch, step = operand
            rows, columns = (columns, rows) if is_transposed else (rows, columns)
            assert pitch >= rows
            stored = self.driver.machine.array_at(address, dtype, (count, rows, columns), (step, 1, pitch))
            return stored.swapaxes(1, 2) if is_transposed else stored

        def work():
            self.driver.machine.bytes_at(*self.driver[handle].workspace)
            factors = matrices(a, m, k, ta), matrices((b0, b1, b2, b3), k, n, tb)
            left, right = [(_tf32(x) if compute == 77 else x).astype(np.float64) for x in factors]
            with np.errstate(all="ignore"):
                matrices(c, m, n, False)[...] = left @ right

        self.driver.enqueue(self.driver[handle].stream, work)


def _integers(pointer, count):
    return list((c_int * count).from_address(pointer))


_DTYPES = {0: np.float32, 1: np.float64, 2: np.float16, 9: ml_dtypes.bfloat16}


def _packed(shape, is_channels_last):
    order = [0, *range(2, len(shape)), 1] if is_channels_last else list(range(len(shape)))
    return [int(np.prod([shape[inner] for inner in order[order.index(axis) + 1 :]])) for axis in range(len(shape))]


class Cudnn(_Library):
    """Of the algorithms that it suggests, the first has no workspace size, the second is refused when it is run, and
    the third is not deterministic.
    """

    workspace = 1000
    supports = staticmethod(lambda image: True)
    cudnnCreate = cudnnCreateTensorDescriptor = cudnnCreateFilterDescriptor = _Library.create
    cudnnCreateConvolutionDescriptor, cudnnSetStream = _Library.create, _Library.set_stream

    def cudnnDestroyTensorDescriptor(self, descriptor):
        self.driver.destroy(descriptor)

    cudnnDestroyFilterDescriptor = cudnnDestroyConvolutionDescriptor = cudnnDestroyTensorDescriptor

    def cudnnSetTensorNdDescriptor(self, descriptor, kind, rank, shape, strides):
        shape, strides = _integers(shape, rank), _integers(strides, rank)
        assert rank in (4, 5) and min(shape) > 0 and strides in (_packed(shape, False), _packed(shape, kind != 1))
        vars(self.driver[descriptor]).update(dtype=_DTYPES[kind], shape=shape, strides=strides, role="tensor")

    def cudnnSetFilterNdDescriptor(self, descriptor, kind, form, rank, shape):
        shape = _integers(shape, rank)
        vars(self.driver[descriptor]).update(
            dtype=_DTYPES[kind], shape=shape, strides=_packed(shape, form), role="filter"
        )

    def cudnnSetConvolutionNdDescriptor(self, descriptor, rank, pads, strides, dilations, mode, kind):
        axes = list(zip(*[_integers(pointer, rank) for pointer in (pads, strides, dilations)]))
        assert mode == 1 and all(pad >= 0 and stride > 0 and dilation > 0 for pad, stride, dilation in axes)
        vars(self.driver[descriptor]).update(axes=axes, dtype=_DTYPES[kind])

    def cudnnSetConvolutionGroupCount(self, descriptor, groups):
        self.driver[descriptor].groups = groups

    def cudnnSetConvolutionMathType(self, descriptor, math):
        self.driver[descriptor].math = math

    def _described(self, image, weight, windows, features):
        x, w, conv, y = [self.driver[descriptor] for descriptor in (image, weight, windows, features)]
        assert (x.role, w.role, y.role) == ("tensor", "filter", "tensor") and x.dtype == w.dtype == y.dtype
        assert conv.dtype == (np.float64 if x.dtype == np.float64 else np.float32)
        spatial = zip(x.shape[2:], w.shape[2:], conv.axes, strict=True)
        counts = [1 + (n + 2 * pad - (taps - 1) * gap - 1) // stride for n, taps, (pad, stride, gap) in spatial]
        assert y.shape == [x.shape[0], w.shape[0], *counts] and x.shape[1] == w.shape[1] * conv.groups
        assert any(all(t.strides == _packed(t.shape, form) for t in (x, w, y)) for form in (0, 1)), "mixed layouts"
        return x, w, conv, y

    def _suggest(self, descriptors, most, count, ratings):
        image = self._described(*descriptors)[0]
        offered = [(7, 0, 0, 0, 1, 0), (6, 0, 0, 0, 1, 0), (0, 0, 0, 0, 0, 2), (1, 0, 0, 0, 1, 2)]
        offered = [*offered * self.supports(image), (2, NOT_SUPPORTED, 0, 0, 1, 0)][:most]
        (AlgorithmRating * len(offered)).from_address(ratings)[:] = [AlgorithmRating(*row) for row in offered]
        answer(count, len(offered), c_int)

    def _measure(self, descriptors, algorithm, size):
        self._described(*descriptors)
        return NOT_SUPPORTED + 2 if algorithm == 7 else answer(size, self.workspace, c_size_t)

    def _run(self, handle, descriptors, addresses, wanted, algorithm, workspace, nbytes, alpha, beta):
        x, w, conv, y = self._described(*descriptors)
        if algorithm == 6:
            return NOT_SUPPORTED
        assert algorithm in (0, 1) and nbytes >= self.workspace and not any(at % 16 for at in (*addresses, workspace))
        assert x.dtype != np.float32 or conv.math in (0, 3), "float32 must not be converted to float16"
        _check_scaling(alpha, beta, x.dtype)
        self.driver.calls[f"algorithm {algorithm}"] += 1
        rounds = x.dtype == np.float32 and conv.math == 0

        def work():
            self.driver.machine.bytes_at(workspace, nbytes).fill(0xFF)
            arrays = [
                self.driver.machine.array_at(at, t.dtype, t.shape, t.strides) for at, t in zip(addresses, (x, w, y))
            ]
            given = [(_tf32(array) if rounds else array).astype(np.float64) for array in arrays]
            given[wanted] = np.zeros(arrays[wanted].shape)
            arrays[wanted][...] = _convolve(*given, conv, wanted)

        return self.driver.enqueue(self.driver[handle].stream, np.errstate(all="ignore")(work))

    def cudnnGetConvolutionForwardAlgorithm_v7(self, handle, x, w, conv, y, *rest):
        return self._suggest((x, w, conv, y), *rest)

    def cudnnGetConvolutionBackwardDataAlgorithm_v7(self, handle, w, dy, conv, dx, *rest):
        return self._suggest((dx, w, conv, dy), *rest)

    def cudnnGetConvolutionBackwardFilterAlgorithm_v7(self, handle, x, dy, conv, dw, *rest):
        return self._suggest((x, dw, conv, dy), *rest)

    def cudnnGetConvolutionForwardWorkspaceSize(self, handle, x, w, conv, y, *rest):
        return self._measure((x, w, conv, y), *rest)

    def cudnnGetConvolutionBackwardDataWorkspaceSize(self, handle, w, dy, conv, dx, *rest):
        return self._measure((dx, w, conv, dy), *rest)

    def cudnnGetConvolutionBackwardFilterWorkspaceSize(self, handle, x, dy, conv, dw, *rest):
        return self._measure((x, dw, conv, dy), *rest)

    def cudnnConvolutionForward(self, handle, alpha, x, px, w, pw, conv, algo, space, size, beta, y, py):
        return self._run(handle, (x, w, conv, y), (px, pw, py), 2, algo, space, size, alpha, beta)

    def cudnnConvolutionBackwardData(self, handle, alpha, w, pw, dy, py, conv, algo, space, size, beta, dx, px):
        return self._run(handle, (dx, w, conv, dy), (px, pw, py), 0, algo, space, size, alpha, beta)

    def cudnnConvolutionBackwardFilter(self, handle, alpha, x, px, dy, py, conv, algo, space, size, beta, dw, pw):
        return self._run(handle, (x, dw, conv, dy), (px, pw, py), 1, algo, space, size, alpha, beta)


def _convolve(image, weight, features, conv, wanted):
    """Add to the zeros of one of the three what the other two give, tap by tap, and return it."""
    pads, groups = [pad for pad, _, _ in conv.axes], conv.groups
    padded = np.pad(image, [(0, 0), (0, 0), *[(pad, pad) for pad in pads]])
    x, y = [array.reshape(len(array), groups, -1, *array.shape[2:]) for array in (padded, features)]
    w = weight.reshape(groups, -1, *weight.shape[1:])
    for tap in itertools.product(*map(range, weight.shape[2:])):
        axes = zip(tap, features.shape[2:], conv.axes)
        cells = x[(..., *[slice(t * gap, t * gap + (n - 1) * stride + 1, stride) for t, n, (_, stride, gap) in axes])]
        operands, names, z = [cells, w[(..., *tap)], y], ["ngc", "gfc", "ngf"], "xyz"[: len(pads)]
        names = [names[0] + z, names[1], names[2] + z]
        result, name = operands.pop(wanted), names.pop(wanted)
        result += np.einsum(f"{','.join(names)}->{name}", *operands, optimize=True)
    inner = x.reshape(padded.shape)[(..., *[slice(pad, pad + n) for pad, n in zip(pads, image.shape[2:])])]
    return (inner, w.reshape(weight.shape), y.reshape(features.shape))[wanted]


class _Device(contextlib.nullcontext):
    current = 0

    def __init__(self, number=None):
        super().__init__()
        self.pci_bus_id = _Device.current = _Device.current if number is None else number


class _Addressed(np.ndarray):
    data = property(lambda self: SimpleNamespace(ptr=self.ctypes.data))


class _Communicator:
    """Serves the group of all ranks."""

    def __init__(self, ndev, commId, rank):
        from mpi4py import MPI

        self.comm = MPI.COMM_WORLD
        assert (ndev, commId, rank) == (self.comm.size, b"name", self.comm.rank)

    def allReduce(self, sendbuf, recvbuf, count, datatype, op, stream):
        Nccl.sums += 1
        self.comm.Allreduce(
            *[np.frombuffer((datatype * count).from_address(at), datatype) for at in (sendbuf, recvbuf)]
        )


class Nccl:
    """Stands for the module `cupy.cuda.nccl`."""

    NCCL_FLOAT32, NCCL_FLOAT64, NCCL_SUM, NcclCommunicator, sums = ctypes.c_float, ctypes.c_double, 0, _Communicator, 0
    get_unique_id = staticmethod(lambda: b"name")


class Cupy:
    """Stands for the module. Its arrays are NumPy's, in the device's memory."""

    __spec__ = "emulated"

    def __init__(self, driver):

        def on_stream(holder):
            version, stream = holder.__cuda_stream__()
            assert version == 0
            driver.cuStreamSynchronize(stream)
            return np.errstate(all="ignore")

        def ndarray(shape, dtype, memptr, strides):
            steps = [step // dtype.itemsize for step in strides]
            return driver.machine.array_at(memptr, dtype, shape, steps).view(_Addressed)

        def rfftn(x, *arguments):
            assert x.ctypes.data % (2 * x.itemsize) == 0, "CUFFT_INVALID_VALUE"
            return np.fft.rfftn(x, *arguments)

        self.ndarray, self.asnumpy = ndarray, np.array
        self.fft = SimpleNamespace(**{**vars(np.fft), "rfftn": rfftn})
        self.floor_divide = lambda a, b: np.floor(a / b)
        self.remainder = lambda a, b: a - np.floor(a / b) * b
        self.get_default_memory_pool = lambda: SimpleNamespace(
            free_all_blocks=lambda: driver.calls.update(["free_all_blocks"])
        )
        self.cuda = SimpleNamespace(
            Device=_Device,
            get_current_stream=lambda: SimpleNamespace(ptr=0),
            Stream=SimpleNamespace(from_external=on_stream),
            UnownedMemory=lambda ptr, size, owner, device_id: driver.machine.bytes_at(ptr, size).ctypes.data,
            MemoryPointer=lambda memory, offset: memory + offset,
        )

    def empty(self, shape, dtype):
        return np.empty(shape, dtype).view(_Addressed)

    def ascontiguousarray(self, array):
        return np.ascontiguousarray(array).view(_Addressed)

    def __getattr__(self, name):
        return getattr(np, name)
