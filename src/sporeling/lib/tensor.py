"""Python's operators on tensors."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import Any, Self

import numpy as np

from sporeling.base import dtypes, trees
from sporeling.base.shapes import Shape
from sporeling.lib import arithmetic, logic, products, subscripts
from sporeling.prims.views import Reshape
from sporeling.runtime import exchange
from sporeling.runtime.core import TensorCore
from sporeling.runtime.viewing import repeatable, view


class TensorBase(TensorCore, results=True):
    """A tensor as operators see it. There are no in-place operators: `x += 1` rebinds `x`."""

    __array_priority__ = 100  # Makes `array + tensor` a tensor.

    def __array_function__(self, function: Callable[..., Any], types: object, args: Any, kwargs: Any) -> Any:
        """Give NumPy's functions arrays. They would otherwise call our methods, with keywords of their own."""
        if function not in (np.moveaxis, np.squeeze, np.swapaxes, np.transpose):  # These keep a tensor a tensor.
            args, kwargs = trees.map_leaves(exchange.share, (args, kwargs), TensorCore)
        return getattr(function, "_implementation", function)(*args, **kwargs)

    @repeatable
    def reshaped(self, shape: Shape) -> Self:
        """Return a view under a shape that is known to fit."""
        return view(Reshape(shape), self)

    def _only_element(self) -> Any:
        if self.size != 1:
            raise ValueError(f"Only a Tensor of one element has a single value, but this one has shape {self.shape}.")
        return exchange.peek(self).item()

    def __bool__(self) -> bool:
        return bool(self._only_element())

    def __int__(self) -> int:
        return int(self._only_element())

    def __float__(self) -> float:
        return float(self._only_element())

    def __complex__(self) -> complex:
        return complex(self._only_element())

    def __index__(self) -> int:
        if self.size != 1 or not (self.dtype.is_integer or self.dtype is dtypes.bool_):
            raise TypeError(
                f"Only a Tensor of one integer can be an index, but got {self.dtype} of shape {self.shape}."
            )
        return int(self._only_element())

    def __len__(self) -> int:
        if not self.ndim:
            raise TypeError("A Tensor with no dimensions has no length.")
        return self.shape[0]

    def __iter__(self) -> Iterator[Self]:
        return map(self.__getitem__, range(len(self)))

    @repeatable
    def __getitem__(self, key: Any) -> Self:
        return subscripts.getitem(self, key)

    def __setitem__(self, key: Any, value: Any) -> None:
        subscripts.setitem(self, key, value)

    __hash__ = object.__hash__

    def __eq__(self, other: object) -> Self:  # type: ignore[override]
        return logic.equal(self, other) if _is_operand(other) else NotImplemented  # type: ignore[arg-type]

    def __ne__(self, other: object) -> Self:  # type: ignore[override]
        return logic.not_equal(self, other) if _is_operand(other) else NotImplemented  # type: ignore[arg-type]

    def __pos__(self) -> Self:
        return self

    def __invert__(self) -> Self:
        return logic.logical_not(self)  # Compat: `~` is logical for integers too.

    def __neg__(self) -> Self:
        return arithmetic.neg(self)

    def __abs__(self) -> Self:
        return arithmetic.abs(self)

    def __lt__(self, other: Any) -> Self:
        return logic.less(self, other)

    def __le__(self, other: Any) -> Self:
        return logic.less_equal(self, other)

    def __gt__(self, other: Any) -> Self:
        return logic.greater(self, other)

    def __ge__(self, other: Any) -> Self:
        return logic.greater_equal(self, other)

    def __add__(self, other: Any) -> Self:
        return arithmetic.add(self, other)

    def __radd__(self, other: Any) -> Self:
        return arithmetic.add(other, self)

    def __sub__(self, other: Any) -> Self:
        return arithmetic.sub(self, other)

    def __rsub__(self, other: Any) -> Self:
        return arithmetic.sub(other, self)

    def __mul__(self, other: Any) -> Self:
        return arithmetic.mul(self, other)

    def __rmul__(self, other: Any) -> Self:
        return arithmetic.mul(other, self)

    def __truediv__(self, other: Any) -> Self:
        return arithmetic.true_divide(self, other)

    def __rtruediv__(self, other: Any) -> Self:
        return arithmetic.true_divide(other, self)

    def __floordiv__(self, other: Any) -> Self:
        return arithmetic.floor_divide(self, other)

    def __rfloordiv__(self, other: Any) -> Self:
        return arithmetic.floor_divide(other, self)

    def __mod__(self, other: Any) -> Self:
        return arithmetic.remainder(self, other)

    def __rmod__(self, other: Any) -> Self:
        return arithmetic.remainder(other, self)

    def __pow__(self, other: Any) -> Self:
        return arithmetic.pow(self, other)

    def __rpow__(self, other: Any) -> Self:
        return arithmetic.pow(other, self)

    def __and__(self, other: Any) -> Self:
        return logic.bitwise_and(self, other)

    def __rand__(self, other: Any) -> Self:
        return logic.bitwise_and(other, self)

    def __or__(self, other: Any) -> Self:
        return logic.bitwise_or(self, other)

    def __ror__(self, other: Any) -> Self:
        return logic.bitwise_or(other, self)

    def __xor__(self, other: Any) -> Self:
        return logic.bitwise_xor(self, other)

    def __rxor__(self, other: Any) -> Self:
        return logic.bitwise_xor(other, self)

    def __lshift__(self, other: Any) -> Self:
        return logic.bitwise_left_shift(self, other)

    def __rlshift__(self, other: Any) -> Self:
        return logic.bitwise_left_shift(other, self)

    def __rshift__(self, other: Any) -> Self:
        return logic.bitwise_right_shift(self, other)

    def __rrshift__(self, other: Any) -> Self:
        return logic.bitwise_right_shift(other, self)

    def __matmul__(self, other: Any) -> Self:
        return products.matmul(self, other)


def _is_operand(other: object) -> bool:
    return isinstance(other, TensorCore | int | float | complex | list | tuple | np.ndarray | np.number | np.bool_)
