"""Converting tensors, asking about them, and assigning to them."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from mindspore._arguments import renamed
from mindspore.common.tensor import Tensor
from sporeling.base import check, dtypes, trees
from sporeling.base.dtypes import DType
from sporeling.base.shapes import Shape
from sporeling.lib import creation, subscripts, views
from sporeling.lib.types import Scalar


@renamed(input_x="input")
def cast(input: Any, dtype: DType) -> Tensor:
    """Convert a tensor or a number to `dtype`."""
    return creation.as_tensor(input, dtypes.resolve("cast", "dtype", dtype))


def type_as(input: Tensor, other: Tensor) -> Tensor:
    """Convert to the dtype of `other`."""
    return cast(input, dtype(other))


def dtype(x: Tensor) -> DType:
    """Return the element type."""
    return check.instance("dtype", "x", x, Tensor).dtype


def shape(input_x: Tensor) -> Shape:
    """Return the length of each axis, as a tuple."""
    return views.require_tensor("shape", "input_x", input_x).shape


shape_ = shape


def dyn_shape(input_x: Tensor) -> Tensor:
    """Return the length of each axis, as an int64 vector."""
    return creation.as_tensor(shape(input_x), dtypes.int64)


def rank(input_x: Tensor) -> int:
    """Return the number of axes."""
    return views.require_tensor("rank", "input_x", input_x).ndim


def size(input_x: Tensor) -> int:
    """Return the number of elements."""
    return views.require_tensor("size", "input_x", input_x).size


def numel(input: Tensor) -> int:
    """Return the number of elements."""
    return size(input)


def is_tensor(obj: object) -> bool:
    """Test whether `obj` is a tensor."""
    return isinstance(obj, Tensor)


def is_nonzero(input: Tensor) -> bool:
    """Test whether the only element is not zero."""
    return bool(views.require_tensor("is_nonzero", "input", input))


def scalar_to_tensor(input_x: Scalar, dtype: DType = dtypes.float32) -> Tensor:
    """Return a number as a 0-d tensor."""
    return creation.scalar("scalar_to_tensor", "input_x", input_x, dtypes.resolve("scalar_to_tensor", "dtype", dtype))


def scalar_to_array(input_x: Scalar) -> Tensor:
    """Return a number as a 0-d tensor: int32 for an int, float32 for a float."""
    return tuple_to_array((input_x,)).reshaped(())


def tuple_to_array(input_x: Sequence[Scalar]) -> Tensor:
    """Return numbers as a vector: int32 if all are ints, otherwise float32."""
    if not isinstance(input_x, tuple | list):
        raise TypeError(f"For 'tuple_to_array', 'input_x' must be a tuple of numbers, but got {input_x!r}.")
    if not input_x:
        raise ValueError("For 'tuple_to_array', 'input_x' must not be empty.")
    return creation.as_tensor(input_x, dtypes.int32 if all(isinstance(x, int) for x in input_x) else dtypes.float32)


def scalar_cast(input_x: Tensor | Scalar, input_y: DType) -> Scalar:
    """Return a number, or the only element of a tensor, as a Python number with the value it has in `input_y`."""
    wanted = dtypes.resolve("scalar_cast", "input_y", input_y)
    converted: Tensor = creation.scalar("scalar_cast", "input_x", input_x, wanted)
    number: Scalar = converted.item()
    return number


def deepcopy(input_x: Tensor) -> Tensor:
    """Return a tensor with the same value and memory of its own."""
    return creation.copy(views.require_tensor("deepcopy", "input_x", input_x))


def identity(x: Any) -> Any:
    """Return `x`, with copies of the tensors in it."""
    return trees.map_leaves(creation.copy, x, Tensor)


def assign(variable: Tensor, value: Any) -> Tensor:
    """Write `value` into `variable`, and return that."""
    return subscripts.outcome(subscripts.assign(variable, value))


def depend(value: Any, expr: Any) -> Any:
    """Return `value`. Effects keep the program's order by themselves."""
    return value
