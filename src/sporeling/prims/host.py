"""Calls to NumPy and SciPy, for operators too rare or too irregular to generate kernels for."""

from __future__ import annotations

from collections.abc import Callable, Hashable
from dataclasses import dataclass
from typing import Any

import numpy as np

from sporeling.base import dtypes
from sporeling.ir.graph import Array, Prim, Spec


def _nbytes(spec: Spec) -> int:
    return spec.size * spec.dtype.itemsize


@dataclass(frozen=True, slots=True)
class HostCall(Prim):
    """`function(*operands, *attributes)`, which is pure. Several results travel as one string of bytes."""

    function: Callable[..., Any]
    attributes: tuple[Hashable, ...]
    results: tuple[Spec, ...]
    gpu_function: Callable[..., Any] | None = None
    """Does the same with CuPy's arrays, given the module `cupy` first."""

    @property
    def name(self) -> str:
        return str(getattr(self.function, "__name__", "call")).removeprefix("_").removeprefix("host_")

    def infer(self, *operands: Spec) -> Spec:
        return self.results[0] if len(self.results) == 1 else Spec((sum(map(_nbytes, self.results)),), dtypes.uint8)

    def compute(self, *operands: Array) -> Array:
        returned = self.function(*operands, *self.attributes)
        if len(self.results) == 1:
            return self._converted(returned, self.results[0])
        arrays = [self._converted(part, spec) for part, spec in zip(returned, self.results, strict=True)]
        return np.concatenate([array.reshape(-1).view(np.uint8) for array in arrays])

    def _converted(self, result: Any, spec: Spec) -> Array:
        array = np.array(result, spec.dtype.numpy, order="C")
        if array.shape != spec.shape:
            raise ValueError(f"A result of {self.function!r} has shape {array.shape}, not the declared {spec.shape}.")
        return array


@dataclass(frozen=True, slots=True)
class HostResult(Prim):
    """One of the several results of a `HostCall`."""

    results: tuple[Spec, ...]
    position: int

    @property
    def start(self) -> int:
        """How many bytes come before it."""
        return sum(map(_nbytes, self.results[: self.position]))

    def infer(self, packed: Spec) -> Spec:
        return self.results[self.position]

    def compute(self, packed: Array) -> Array:
        start, spec = self.start, self.results[self.position]
        return packed[start : start + _nbytes(spec)].copy().view(spec.dtype.numpy).reshape(spec.shape)
