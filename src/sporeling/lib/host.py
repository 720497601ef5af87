"""Operators that NumPy or SciPy compute."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Sequence
from typing import Any

from sporeling.ir.graph import Spec
from sporeling.lib.types import T
from sporeling.prims.host import HostCall, HostResult


def host_call(
    function: Callable[..., Any],
    operands: Sequence[T],
    results: Sequence[Spec],
    *attributes: Hashable,
    on_gpu: Callable[..., Any] | None = None,
) -> list[T]:
    """Return the results of `function(*arrays, *attributes)`, converted to the dtypes of `results`.

    The function must be pure and defined at module level, and return one array or a sequence of several. It also
    runs inside compiled graphs. It has no derivative unless its results go through `with_gradient`. On a GPU,
    `on_gpu(cupy, *arrays, *attributes)` takes its place; without that, the data goes to the host and back.
    """
    specs = tuple(results)
    packed = HostCall(function, attributes, specs, on_gpu)(*operands)
    return [packed] if len(specs) == 1 else [HostResult(specs, position)(packed) for position in range(len(specs))]
