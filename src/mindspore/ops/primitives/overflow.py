"""The overflow register of an Ascend card, which hand-written loss-scaling cells read.

Here it is a tensor. Between a clearing and the next reading, any gradient that is infinite or NaN sets it.
"""

from __future__ import annotations

import functools
from collections.abc import Sequence

from mindspore.common.tensor import Tensor
from mindspore.ops.primitive import Primitive
from sporeling.base import check, dtypes, trees
from sporeling.lib import compound, creation, floats, subscripts, views
from sporeling.runtime.core import TensorCore
from sporeling.transforms import grad

_STATUS_SHAPE = (8,)


@functools.cache
def _register() -> Tensor:
    return Tensor(False)


def _observe(gradients: Sequence[TensorCore]) -> None:
    if tensors := trees.leaves(list(gradients), Tensor):
        subscripts.assign(_register(), _register() | floats.has_overflow(tensors))


class _Status(Primitive):
    def __init__(self) -> None:
        _register()

    def _check(self, x: Tensor) -> None:
        check.shape(self.name, "x", views.require_tensor(self.name, "x", x).shape, _STATUS_SHAPE)

    def _clear(self, x: Tensor) -> Tensor:
        self._check(x)
        subscripts.assign(_register(), False)
        if _observe not in grad.observers:
            grad.observers.append(_observe)
        return creation.zeros_like(x)

    def _read(self, x: Tensor) -> Tensor:
        self._check(x)
        if _observe in grad.observers:
            grad.observers.remove(_observe)
        positions: Tensor = creation.iota(_STATUS_SHAPE, 0)
        return creation.astype((positions < 1) & _register(), x.dtype)


class NPUAllocFloatStatus(_Status):
    """Gives eight float32 zeros, to hold the status."""

    def __call__(self) -> Tensor:
        return creation.full(_STATUS_SHAPE, 0, dtypes.float32)


class NPUClearFloatStatus(_Status):
    """Clears the register, and gives zeros."""

    def __call__(self, x: Tensor) -> Tensor:
        return self._clear(x)


class NPUGetFloatStatus(_Status):
    """Adds the register to the first element of `x`, in place, and gives zeros."""

    def __call__(self, x: Tensor) -> Tensor:
        return creation.zeros_like(compound.assign_add(x, self._read(x)))


class NPUClearFloatStatusV2(NPUClearFloatStatus):
    """Clears the register, and gives zeros."""


class NPUGetFloatStatusV2(_Status):
    """Gives a status like `x`, whose first element is the register."""

    def __call__(self, x: Tensor) -> Tensor:
        return self._read(x)
