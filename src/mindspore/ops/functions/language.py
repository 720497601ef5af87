"""Python's own constructs, as the functions that MindSpore's compiler has for them."""

from __future__ import annotations

import builtins
import functools
import math
import operator
from collections.abc import Callable, Sequence
from typing import Any

from mindspore._arguments import needs_tensors
from mindspore.common import dtype as _dtype
from mindspore.common.tensor import Tensor
from sporeling.base import check, trees
from sporeling.base.dtypes import DType
from sporeling.lib import creation

partial = functools.partial
typeof = _dtype._type_of
issubclass_ = _dtype.issubclass_
make_range = builtins.range
make_slice = builtins.slice
tuple_len = list_len = len
tuple_getitem = list_getitem = dict_getitem = operator.getitem
tuple_equal = list_equal = string_eq = scalar_eq = bool_eq = operator.eq
string_concat = scalar_add = operator.add
scalar_sub = operator.sub
scalar_mul = operator.mul
scalar_div = operator.truediv
scalar_floordiv = operator.floordiv
scalar_mod = operator.mod
scalar_pow = operator.pow
scalar_log = math.log
scalar_uadd = operator.pos
scalar_usub = operator.neg
scalar_ne = operator.ne
scalar_lt = operator.lt
scalar_le = operator.le
scalar_gt = operator.gt
scalar_ge = operator.ge
scalar_max = builtins.max
scalar_min = builtins.min
bool_not = operator.not_
bool_and = operator.and_
bool_or = operator.or_
is_ = operator.is_
is_not = operator.is_not


def make_tuple(*items: Any) -> tuple[Any, ...]:
    """Return the arguments as a tuple."""
    return items


def make_list(*items: Any) -> list[Any]:
    """Return the arguments as a list."""
    return list(items)


def make_dict(keys: Sequence[Any], values: Sequence[Any]) -> dict[Any, Any]:
    """Return a dict from corresponding keys and values."""
    return dict(zip(keys, values, strict=True))


def list_setitem(sequence: Sequence[Any], index: Any, value: Any) -> list[Any]:
    """Return a list like `sequence`, with `value` at `index`."""
    items = list(sequence)
    items[index] = value
    return items


def tuple_setitem(sequence: Sequence[Any], index: Any, value: Any) -> tuple[Any, ...]:
    """Return a tuple like `sequence`, with `value` at `index`."""
    return tuple(list_setitem(sequence, index, value))


def dict_setitem(mapping: dict[Any, Any], key: Any, value: Any) -> dict[Any, Any]:
    """Return a dict like `mapping`, with `value` at `key`."""
    return {**mapping, key: value}


def tuple_reversed(sequence: Sequence[Any]) -> tuple[Any, ...]:
    """Return the items from the last to the first."""
    return tuple(reversed(sequence))


def in_dict(key: Any, mapping: dict[Any, Any]) -> bool:
    """Whether `mapping` has `key`."""
    return key in mapping


def not_in_dict(key: Any, mapping: dict[Any, Any]) -> bool:
    """Whether `mapping` lacks `key`."""
    return key not in mapping


def shape_mul(shape: Sequence[int]) -> int:
    """Return the product of the extents."""
    return math.prod(shape)


def isinstance_(value: Any, kind: Any) -> bool:
    """Whether `value` has one of MindSpore's types, such as `mindspore.tensor_type`."""
    return issubclass_(typeof(value), kind)


def isconstant(value: Any) -> bool:
    """Whether `value` is known at compile time, as everything but tensors is."""
    return not trees.leaves(value, Tensor)


def is_sequence_value_unknown(shape: Sequence[int]) -> bool:
    """Whether `shape` has an unknown extent, as only that of a placeholder can."""
    return any(extent < 0 for extent in shape)


def is_sequence_shape_unknown(shape: Sequence[int]) -> bool:
    """Whether `shape` has an unknown number of axes, as only that of a placeholder can."""
    return -2 in shape


def switch(cond: Any, true_value: Any, false_value: Any) -> Any:
    """Return `true_value` if `cond` holds, and else `false_value`."""
    return true_value if cond else false_value


def switch_layer(index: Any, layers: Sequence[Callable[..., Any]]) -> Callable[..., Any]:
    """Return the one of `layers` that the integer or tensor `index` picks."""
    return layers[operator.index(index)]


def mixed_precision_cast(dst_type: DType, value: Any) -> Any:
    """Convert the floating tensors in `value`, which may be nested."""
    return trees.map_leaves(lambda x: creation.astype(x, dst_type) if x.dtype.is_float else x, value, Tensor)


def control_depend(src: Any, dst: Any) -> bool:
    """Accept the demand that `src` run before `dst`. Effects keep the program's order by themselves."""
    return True


hastype = isinstance_


def is_floating_point(input: Tensor) -> bool:
    """Whether the dtype of `input` is a real floating one."""
    return check.instance("is_floating_point", "input", input, Tensor).is_floating_point()


def is_complex(input: Tensor) -> bool:
    """Whether the dtype of `input` is complex."""
    return check.instance("is_complex", "input", input, Tensor).is_complex()


@needs_tensors
def array_to_scalar(input: Tensor) -> Any:
    """Return the only element as a Python number."""
    return input.item()


@needs_tensors
def move_to(input: Tensor, to: str = "CPU", blocking: bool = True) -> Tensor:
    """The function form of `Tensor.move_to`."""
    return input.move_to(to, blocking)


def tail(sequence: Sequence[Any]) -> Sequence[Any]:
    """Return all items but the first."""
    return sequence[1:]


def zip_operation(*sequences: Sequence[Any]) -> tuple[Any, ...]:
    """Return the tuples of corresponding items."""
    return tuple(zip(*sequences))


def tuple_div(x: Sequence[int], y: Sequence[int]) -> tuple[int, ...]:
    """Divide one shape by another, extent by extent."""
    return tuple([a // b for a, b in zip(x, y, strict=True)])
