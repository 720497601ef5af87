"""Matrix products through cuBLAS."""

from __future__ import annotations

from collections.abc import Sequence
from ctypes import byref, c_double, c_float
from dataclasses import dataclass
from functools import cache
from math import prod

from sporeling.backends.cuda import api
from sporeling.backends.cuda.gpu import Gpu
from sporeling.backends.cuda.memory import Block
from sporeling.backends.cuda.steps import Step, start_of
from sporeling.base import dtypes, shapes
from sporeling.base.shapes import Order, Shape, Strides
from sporeling.compiler.schedule import HostStep
from sporeling.ir.graph import Prim, Spec, Value
from sporeling.prims.products import Matmul
from sporeling.prims.views import Expand, Reshape

_TYPES = {
    dtypes.float32: api.CUDA_R_32F,
    dtypes.float64: api.CUDA_R_64F,
    dtypes.float16: api.CUDA_R_16F,
    dtypes.bfloat16: api.CUDA_R_16BF,
}
_WORKSPACE = 32 << 20
"""What cuBLAS's manual recommends for the largest cards. With its own, it would allocate during a capture."""


def _form(shape: Shape, strides: Strides) -> tuple[int, int] | None:
    """Return whether cuBLAS, which is column-major, must transpose a matrix to see its transpose, and its pitch."""
    (rows, columns), (down, across) = shape[-2:], strides[-2:]
    if across == 1 and columns <= down < 2**31:
        return api.CUBLAS_OP_N, down
    return (api.CUBLAS_OP_T, across) if down == 1 and rows <= across < 2**31 else None


def _batch_step(shape: Shape, strides: Strides) -> int | None:
    """Return the distance between the matrices, if it is even."""
    merged = shapes.reshaped_strides(shape[:-2], strides[:-2], (prod(shape[:-2]),))
    return merged[0] if merged and merged[0] >= 0 else None


@dataclass(frozen=True, slots=True)
class Gemm(Prim):
    """`Matmul` of operands with the same batch, none of whose sides is 1."""

    allows_tf32: bool

    def infer(self, a: Spec, b: Spec) -> Spec:
        return Matmul().infer(a, b)

    def order(self, out: Spec, operands: Sequence[tuple[Spec, Order | None]]) -> Order:
        return shapes.row_major(len(out.shape))

    def needed_order(self, operand: Spec, strides: Strides, offset: int) -> Order | None:
        rank, form = len(strides), _form(operand.shape, strides)
        if form and _batch_step(operand.shape, strides) is not None:
            return None
        return (*range(rank - 2), rank - 1, rank - 2) if strides[-2] == 1 else shapes.row_major(rank)


def matmul(a: Value, b: Value, allows_tf32: bool) -> Value | None:
    """Return the product as a call of cuBLAS, unless it is too large for that."""
    shape = Matmul().infer(a.spec, b.spec).shape
    if len(b.shape) == 2:
        a = Reshape((prod(a.shape[:-1]), a.shape[-1]))(a)
    else:
        a, b = [Expand((*shape[:-2], *x.shape[-2:]))(x) for x in (a, b)]
    is_too_large = max(prod(a.shape[:-2]), *a.shape[-2:], b.shape[-1]) >= 2**31
    return None if is_too_large else Reshape(shape)(Gemm(allows_tf32)(a, b))


@cache
def _handle(gpu: Gpu) -> tuple[int, Block]:
    cublas, workspace = api.library("cublas"), gpu.pool.take(_WORKSPACE)
    handle = api.ask(cublas.cublasCreate_v2)
    cublas.cublasSetStream_v2(handle, gpu.stream)
    cublas.cublasSetWorkspace_v2(handle, workspace.address, workspace.nbytes)  # Setting the stream would undo this.
    cublas.cublasSetMathMode(handle, api.CUBLAS_MATH_DISALLOW_REDUCED_PRECISION_REDUCTION)
    return handle, workspace


def gemm_step(gpu: Gpu, prim: Gemm, step: HostStep) -> Step:
    """Return the step for a `Gemm`. A row-major result is the column-major product of the operands swapped."""
    (a, b), out, cublas = step.operands, step.result, api.library("cublas")
    (*batch, rows, columns), dtype, kind = out.spec.shape, out.spec.dtype, _TYPES[out.spec.dtype]
    form_a, form_b = _form(a.spec.shape, a.strides), _form(b.spec.shape, b.strides)
    assert form_a and form_b
    one, zero = [byref((c_double if dtype is dtypes.float64 else c_float)(number)) for number in (1, 0)]
    is_tf32 = prim.allows_tf32 and dtype is dtypes.float32 and gpu.card.capability >= (8, 0)
    single = api.CUBLAS_COMPUTE_32F_FAST_TF32 if is_tf32 else api.CUBLAS_COMPUTE_32F
    head = _handle(gpu)[0], form_b[0], form_a[0], columns, rows, a.spec.shape[-1], one
    tail: tuple[int, ...] = api.CUBLAS_COMPUTE_64F if dtype is dtypes.float64 else single, api.CUBLAS_GEMM_DEFAULT
    layouts = [[kind, pitch] for pitch in (form_b[1], form_a[1], columns)]
    function, start_a, start_b = cublas.cublasGemmEx, start_of(a), start_of(b)
    if prod(batch) > 1:
        function, tail = cublas.cublasGemmStridedBatchedEx, (prod(batch), *tail)
        for layout, place in zip(layouts, (b, a, out)):
            layout.append(_batch_step(place.spec.shape, place.strides) or 0)

    def run(left: int, right: int, result: int) -> None:
        function(*head, right + start_b, *layouts[0], left + start_a, *layouts[1], zero, result, *layouts[2], *tail)

    return Step(step.label, [a.buffer, b.buffer, out.buffer], run)
