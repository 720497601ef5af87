"""Convolutions and their gradients through cuDNN."""

from __future__ import annotations

import weakref
from collections.abc import Sequence
from ctypes import byref, c_double, c_float, c_int, c_size_t
from dataclasses import dataclass, replace
from functools import cache, lru_cache
from math import prod
from typing import Any

from sporeling.backends.cuda import api
from sporeling.backends.cuda.builder import WIDEST
from sporeling.backends.cuda.gpu import Gpu
from sporeling.backends.cuda.memory import OutOfMemoryError
from sporeling.backends.cuda.steps import Step, scratch, start_of
from sporeling.base import dtypes, shapes
from sporeling.base.shapes import Order, Shape, Strides
from sporeling.compiler.schedule import HostStep
from sporeling.ir.graph import Prim, Spec, Value
from sporeling.prims.convolution import Conv, Convolving, ConvTranspose, ConvWeight
from sporeling.prims.views import Slice, padded, whole

_TYPES = {
    dtypes.float32: api.CUDNN_DATA_FLOAT,
    dtypes.float64: api.CUDNN_DATA_DOUBLE,
    dtypes.float16: api.CUDNN_DATA_HALF,
    dtypes.bfloat16: api.CUDNN_DATA_BFLOAT16,
}
_IMAGE, _WEIGHT, _FEATURES = range(3)
_PASSES: dict[type[Prim], tuple[str, tuple[int, int, int]]] = {
    Conv: ("Forward", (_IMAGE, _WEIGHT, _FEATURES)),
    ConvTranspose: ("BackwardData", (_WEIGHT, _FEATURES, _IMAGE)),
    ConvWeight: ("BackwardFilter", (_IMAGE, _FEATURES, _WEIGHT)),
}
"""For each primitive, cuDNN's name for it, and what that takes first and second and gives."""
_AMPLE_WORKSPACE = 1 << 30
"""What an algorithm may take besides room for rearranged copies of its tensors."""
_MOST_RATINGS = 16
_SHORTAGES = (
    api.CUDNN_STATUS_INTERNAL_ERROR_HOST_ALLOCATION_FAILED,
    api.CUDNN_STATUS_INTERNAL_ERROR_DEVICE_ALLOCATION_FAILED,
)


def _integers(values: Sequence[int]) -> Any:
    return (c_int * len(values))(*values)


@cache
def _handle(gpu: Gpu) -> int:
    cudnn = api.library("cudnn")
    handle: int = api.ask(cudnn.cudnnCreate)
    cudnn.cudnnSetStream(handle, gpu.stream)
    return handle


class _Call:
    """The descriptors and the algorithm for one convolution. `algorithm` is None if cuDNN has none."""

    def __init__(
        self, gpu: Gpu, prim: Convolving, specs: tuple[Spec, ...], form: int, allows_tf32: bool, deterministic: bool
    ) -> None:
        self.gpu, self.cudnn, self.dtype = gpu, api.library("cudnn"), specs[0].dtype
        self.name, roles = _PASSES[type(prim)]
        self._form, self._sizes = form, [spec.size * self.dtype.itemsize for spec in specs]
        self._function = getattr(self.cudnn, f"cudnnConvolution{self.name}")
        self._scales = [byref((c_double if self.dtype is dtypes.float64 else c_float)(number)) for number in (1, 0)]
        # A line is an image of one row.
        planar = [(*x.shape[:2], *(1,) * (4 - len(x.shape)), *x.shape[2:]) for x in specs]
        first, second, result = [
            (self._filter if role == _WEIGHT else self._tensor)(x) for role, x in zip(roles, planar)
        ]
        self.descriptors = first, second, self._windows(prim), result
        self.algorithm: int | None = None
        self.workspace = 0
        self._choose(allows_tf32, deterministic)

    def __call__(self, a: int, b: int, out: int, workspace: int) -> None:
        (first, second, windows, result), (one, zero) = self.descriptors, self._scales
        method = windows, self.algorithm, workspace, self.workspace
        self._function(_handle(self.gpu), one, first, a, second, b, *method, zero, result, out)

    def order(self, rank: int) -> Order:
        return shapes.channels_last(rank) if self._form == api.CUDNN_TENSOR_NHWC else shapes.row_major(rank)

    def _create(self, kind: str) -> int:
        descriptor: int = api.ask(getattr(self.cudnn, f"cudnnCreate{kind}Descriptor"))
        weakref.finalize(self, self.gpu.pool.later, getattr(self.cudnn, f"cudnnDestroy{kind}Descriptor"), descriptor)
        return descriptor

    def _tensor(self, shape: Shape) -> int:
        descriptor, order = self._create("Tensor"), self.order(len(shape))
        # cuDNN tells the layout from the strides, so axes of length 1 need their true ones too.
        strides = [prod(shape[inner] for inner in order[order.index(axis) + 1 :]) for axis in range(len(shape))]
        self.cudnn.cudnnSetTensorNdDescriptor(
            descriptor, _TYPES[self.dtype], len(shape), _integers(shape), _integers(strides)
        )
        return descriptor

    def _filter(self, shape: Shape) -> int:
        descriptor = self._create("Filter")
        self.cudnn.cudnnSetFilterNdDescriptor(descriptor, _TYPES[self.dtype], self._form, len(shape), _integers(shape))
        return descriptor

    def _windows(self, prim: Convolving) -> int:
        descriptor = self._create("Convolution")
        axes = [(0, 1, 1)] * (2 - len(prim.windows)) + [(x.before, x.stride, x.dilation) for x in prim.windows]
        arithmetic = _TYPES[dtypes.widened(self.dtype)]
        self.cudnn.cudnnSetConvolutionNdDescriptor(
            descriptor, len(axes), *map(_integers, zip(*axes)), api.CUDNN_CROSS_CORRELATION, arithmetic
        )
        self.cudnn.cudnnSetConvolutionGroupCount(descriptor, prim.groups)
        return descriptor

    def _choose(self, allows_tf32: bool, deterministic: bool) -> None:
        """Take the first of cuDNN's suggestions that keeps to the settings. Timing them would differ between runs."""
        cudnn, handle, is_single = self.cudnn, _handle(self.gpu), self.dtype is dtypes.float32
        math = api.CUDNN_FMA_MATH if is_single and not allows_tf32 else api.CUDNN_DEFAULT_MATH
        math = api.CUDNN_TENSOR_OP_MATH if self.dtype in dtypes.HALVES else math
        cudnn.cudnnSetConvolutionMathType(self.descriptors[2], math)
        ratings, count, size = (api.AlgorithmRating * _MOST_RATINGS)(), c_int(), c_size_t()
        suggest = getattr(cudnn, f"cudnnGetConvolution{self.name}Algorithm_v7")
        measure = getattr(cudnn, f"cudnnGetConvolution{self.name}WorkspaceSize")
        if not self._is_supported(suggest, handle, *self.descriptors, len(ratings), byref(count), ratings):
            return
        most = _AMPLE_WORKSPACE + 2 * sum(self._sizes)
        for rating in ratings[: count.value]:
            if rating.status in (0, *_SHORTAGES) and (
                not deterministic or rating.determinism == api.CUDNN_DETERMINISTIC
            ):
                # For float32 a suggestion may come with a type of arithmetic that rounds more than was allowed.
                cudnn.cudnnSetConvolutionMathType(self.descriptors[2], math if is_single else rating.mathType)
                fits = self._is_supported(measure, handle, *self.descriptors, rating.algo, byref(size))
                self.algorithm, self.workspace = rating.algo, size.value
                if fits and size.value <= most and self._runs():
                    return
        self.algorithm = None

    def _runs(self) -> bool:
        """Try the algorithm on scrap memory. cuDNN may refuse to run one that it has suggested."""
        try:
            blocks = list(map(self.gpu.pool.take, (*self._sizes, max(self.workspace, 1))))
        except OutOfMemoryError:  # The call itself needs less, as its operands are there already.
            return True
        return self._is_supported(self, *[block.address for block in blocks])

    def _is_supported(self, function: Any, *arguments: object) -> bool:
        """Whether cuDNN accepts a call. The answer is kept for good, so a shortage of memory must not give one."""
        try:
            return _succeeds(function, *arguments)
        except OutOfMemoryError:
            self.gpu.pool.trim()
            return _succeeds(function, *arguments)


def _succeeds(function: Any, *arguments: object) -> bool:
    try:
        function(*arguments)
    except api.CudaError as error:
        if error.status in _SHORTAGES:
            raise OutOfMemoryError(f"cuDNN is out of memory: {error}") from None
        if error.status < api.CUDNN_STATUS_BAD_PARAM:  # The library is at fault, not this convolution.
            raise
        return False
    return True


_call = lru_cache(maxsize=1024)(_Call)


@dataclass(frozen=True, slots=True)
class Cudnn(Prim):
    """One of the convolution primitives, with its operands in cuDNN's order."""

    call: _Call
    result: Spec

    @property
    def name(self) -> str:
        return f"Convolution{self.call.name}"

    def infer(self, *operands: Spec) -> Spec:
        return self.result

    def order(self, out: Spec, operands: Sequence[tuple[Spec, Order | None]]) -> Order:
        return self.call.order(len(out.shape))

    def needed_order(self, operand: Spec, strides: Strides, offset: int) -> Order | None:
        order = self.call.order(len(strides))
        is_ready = (
            strides == shapes.dense_strides(operand.shape, order) and not offset * operand.dtype.itemsize % WIDEST
        )
        return None if is_ready else order


def _refitted(x: Value, margins: Sequence[tuple[int, int]]) -> Value:
    """Add zeros round the spatial axes, or crop them where a margin is negative."""
    x = padded(x, [(max(before, 0), max(after, 0)) for before, after in margins])
    kept = [range(-min(before, 0), extent + min(after, 0)) for (before, after), extent in zip(margins, x.shape[2:])]
    return Slice((*whole(x.shape[:2]), *kept))(x)


def convolution(gpu: Gpu, prim: Convolving, a: Value, b: Value, allows_tf32: bool, deterministic: bool) -> Value | None:
    """Return the primitive's result as a call of cuDNN, unless that cannot compute it."""
    windows, margins = [], []
    for axis in prim.windows:
        # cuDNN pads both ends alike, and by less than a window. The rest is added to the image, or cut from it.
        shared = min(max(axis.before, 0), max(axis.after + axis.stride - 1, 0), axis.span - 1)
        short = axis.after - shared
        margins.append((axis.before - shared, 0 if -axis.stride < short < 0 else short))
        windows.append(replace(axis, extent=axis.extent + sum(margins[-1]), before=shared))
    if len(windows) > 3 or min(axis.extent for axis in windows) < 1:
        return None
    even = replace(prim, windows=tuple(windows))
    is_transposed = isinstance(prim, ConvTranspose)
    a = a if is_transposed else _refitted(a, margins)
    operands, result = (b, a) if is_transposed else (a, b), even.infer(a.spec, b.spec)
    specs = (*[operand.spec for operand in operands], result)
    if max(spec.size for spec in specs) >= 2**31:
        return None
    # Tensor cores read channels last, but channels first has more algorithms, and all those for float64.
    forms = [api.CUDNN_TENSOR_NHWC] * (a.dtype is not dtypes.float64) + [api.CUDNN_TENSOR_NCHW]
    calls = (_call(gpu, even, specs, form, allows_tf32, deterministic) for form in forms)
    call = next((call for call in calls if call.algorithm is not None), None)
    if call is None:
        return None
    value = Cudnn(call, result)(*operands)
    return _refitted(value, [(-before, -after) for before, after in margins]) if is_transposed else value


def cudnn_step(prim: Cudnn, step: HostStep) -> Step:
    call, starts = prim.call, list(map(start_of, step.operands))

    def run(a: int, b: int, out: int, workspace: int) -> None:
        call(a + starts[0], b + starts[1], out, workspace)

    buffers = [place.buffer for place in (*step.operands, step.result)]
    return Step(step.label, [*buffers, scratch(max(call.workspace, 1))], run)
