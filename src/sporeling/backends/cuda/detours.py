"""Steps for primitives that have no generated kernel: CuPy's routines, or else NumPy's by way of the host."""

from __future__ import annotations

import importlib
import warnings
from collections.abc import Callable
from functools import partial
from importlib.util import find_spec
from itertools import accumulate
from types import ModuleType
from typing import Any

import numpy as np

from sporeling.backends import allocator
from sporeling.backends.cuda.arrays import DeviceArray, span
from sporeling.backends.cuda.builder import WIDEST
from sporeling.backends.cuda.gpu import Gpu
from sporeling.backends.cuda.steps import Step, start_of
from sporeling.backends.host.interpreter import quietly
from sporeling.base import dtypes, shapes
from sporeling.base.dtypes import DType
from sporeling.compiler.homes import Placement
from sporeling.compiler.schedule import HostStep
from sporeling.ir.graph import Prim, Spec
from sporeling.prims.host import HostCall, HostResult
from sporeling.prims.pointwise import Cast, Copy, Pointwise, Special
from sporeling.prims.products import Matmul

_NAMESAKES = {"div": "divide", "pow": "power", "where": "where", "imag": "imag"}


class HostDetourWarning(RuntimeWarning):
    """An operator on the GPU copies its data to the host and back."""


def _divided(cupy: ModuleType, part: int, a: Any, b: Any) -> Any:
    """Return `divmod(a, b)[part]` of floats. CuPy's own start from the rounded quotient, so that `1 // 0.1` is 10."""
    a, b = [x.astype(np.promote_types(x.dtype, np.float32), copy=False) for x in (a, b)]
    rest = cupy.fmod(a, b)
    wraps = (rest != 0) & ((rest < 0) != (b < 0))
    if part:
        return cupy.copysign(cupy.where(wraps, rest + b, rest), b)
    whole = (a - rest) / b - wraps
    whole = cupy.floor(whole) + (whole - cupy.floor(whole) > 0.5)
    return cupy.where(b == 0, a / b, cupy.copysign(whole, a / b))


def _joined(cupy: ModuleType, dtype: DType, real: Any, imaginary: Any) -> Any:
    result = cupy.empty(np.broadcast_shapes(real.shape, imaginary.shape), dtype.numpy)
    result.real, result.imag = real, imaginary
    return result


def _aligned(array: Any) -> Any:
    """cuFFT refuses real numbers that do not start where a complex one could, and CuPy before 14.3 passes them on."""
    return array.copy() if array.data.ptr % WIDEST else array


def _twin(prim: Prim, dtype: DType, cupy: ModuleType) -> Callable[..., Any] | None:
    """Return what computes `prim`, whose result has `dtype`, from CuPy's arrays, if there is such a thing."""
    match prim:
        case Pointwise(name="floor_div" | "mod" as name):
            return partial(_divided, cupy, int(name == "mod"))
        case Pointwise(name="complex"):
            return partial(_joined, cupy, dtype)
        case Pointwise(function=np.ufunc() as function):
            return getattr(cupy, function.__name__, None)
        case Pointwise(function=Special(name=name)):
            return getattr(importlib.import_module("cupyx.scipy.special"), name, None)
        case Pointwise(name=name) if name in _NAMESAKES and dtype in dtypes.INEXACT:
            return getattr(cupy, _NAMESAKES[name])  # type: ignore[no-any-return]
        case Copy():
            return lambda x: x
        case Cast() if dtype in dtypes.INEXACT:
            return lambda x: x if dtype.is_complex else x.real
        case Matmul():
            return cupy.matmul  # type: ignore[no-any-return]
        case HostCall(gpu_function=twin) if twin is not None:
            return lambda *arrays: twin(cupy, *map(_aligned, arrays), *prim.attributes)
    return None


def _cupy_array(cupy: ModuleType, gpu: Gpu, address: int, spec: Spec, strides: shapes.Strides) -> Any:
    if not spec.size:
        return cupy.empty(spec.shape, spec.dtype.numpy)
    start, nbytes = span(spec, strides)
    pointer = cupy.cuda.MemoryPointer(cupy.cuda.UnownedMemory(address + start, nbytes, gpu, gpu.number), -start)
    return cupy.ndarray(spec.shape, spec.dtype.numpy, pointer, tuple([step * spec.dtype.itemsize for step in strides]))


def _through_cupy(gpu: Gpu, step: HostStep) -> Callable[..., None] | None:
    specs = step.prim.results if isinstance(step.prim, HostCall) else (step.result.spec,)
    if any(spec.dtype is dtypes.bfloat16 for spec in (*specs, *[place.spec for place in step.operands])):
        return None
    starts = [0, *accumulate(spec.size * spec.dtype.itemsize for spec in specs)]
    if any(start % spec.dtype.itemsize for start, spec in zip(starts, specs)) or not find_spec("cupy"):
        return None
    cupy = importlib.import_module("cupy")
    twin = _twin(step.prim, step.result.spec.dtype, cupy)
    if twin is None:
        return None
    layouts = [step.result.strides] if len(specs) == 1 else [shapes.dense_strides(spec.shape) for spec in specs]

    def run(*addresses: int) -> None:
        with cupy.cuda.Device(gpu.number), cupy.cuda.Stream.from_external(gpu):
            places = zip(addresses, step.operands)
            results = twin(*[_cupy_array(cupy, gpu, at + start_of(x), x.spec, x.strides) for at, x in places])
            for result, start, spec, strides in zip([results] if len(specs) == 1 else results, starts, specs, layouts):
                _cupy_array(cupy, gpu, addresses[-1] + start, spec, strides)[...] = result

    return run


def _through_host(gpu: Gpu, step: HostStep) -> Callable[..., None]:
    name, out = step.label.partition(" [")[0], step.result
    start, nbytes = span(out.spec, out.strides)

    def fetch(address: int, place: Placement) -> Any:
        return DeviceArray(gpu, None, address + start_of(place), place.spec, place.strides).to_host()

    def run(*addresses: int) -> None:
        warnings.warn(f"'{name}' has no GPU kernel, so its data goes to the host and back.", HostDetourWarning, 1)
        is_dense = out.strides == shapes.dense_strides(out.spec.shape, shapes.order_of(out.strides))
        result = allocator.maker(out.spec, out.strides)() if is_dense else fetch(addresses[-1], out)
        quietly(step.prim.compute_into, result, *map(fetch, addresses, step.operands))
        gpu.transfers.upload(addresses[-1] + start, result.ctypes.data + start, nbytes)

    return run


def detour_step(gpu: Gpu, step: HostStep) -> Step:
    buffers = [place.buffer for place in (*step.operands, step.result)]
    if isinstance(step.prim, HostResult):
        start, nbytes = step.prim.start, span(step.result.spec, step.result.strides)[1]
        return Step(step.label, buffers, lambda packed, result: gpu.copy(result, packed + start, nbytes))
    return Step(step.label, buffers, _through_cupy(gpu, step) or _through_host(gpu, step), waits=True)
