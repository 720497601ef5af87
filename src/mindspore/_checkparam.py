"""MindSpore's argument checks, which libraries call. Each returns the value that it has checked."""

from __future__ import annotations

import functools
import inspect
import math
import operator
import re
import sys
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from typing import Any

import numpy as np

from mindspore._arguments import renamed
from mindspore.common import dtype as _dtype
from sporeling.base import check as _check, shapes

EQ, NE, LT, LE, GT, GE, INC_NEITHER, INC_LEFT, INC_RIGHT, INC_BOTH, IN, NOT_IN = range(1, 13)
Validator = Rel = sys.modules[__name__]
"""Before MindSpore 2.0 the checks and the relations were members of these two classes."""

_Name = str | None
_RELATIONS: dict[int, tuple[str, Callable[[Any, Any], bool]]] = {
    EQ: ("equal to", operator.eq),
    NE: ("other than", operator.ne),
    LT: ("less than", operator.lt),
    LE: ("at most", operator.le),
    GT: ("greater than", operator.gt),
    GE: ("at least", operator.ge),
    IN: ("in", lambda value, options: value in options),
    NOT_IN: ("outside", lambda value, options: value not in options),
}
_ENDS = {INC_NEITHER: "()", INC_LEFT: "[)", INC_RIGHT: "(]", INC_BOTH: "[]"}
_WITH_NUMPY: dict[type, tuple[type, ...]] = {int: (int, np.integer), float: (float, np.floating)}


def _complaint(prim_name: _Name, arg_name: _Name, rule: str, value: object) -> str:
    subject = f"'{arg_name}'" if arg_name else "the value"
    return (
        f"For '{prim_name}', {subject}" if prim_name else subject.capitalize()
    ) + f" must be {rule}, but got {value!r}."


def _several(items: Any) -> tuple[Any, ...]:
    return tuple(items) if isinstance(items, Iterable) else (items,)


def check(
    arg_name: str,
    arg_value: Any,
    value_name: str,
    value: Any,
    rel: int = EQ,
    prim_name: _Name = None,
    excp_cls: type[Exception] = ValueError,
) -> Any:
    """Require a relation to another value."""
    words, holds = _RELATIONS[rel]
    if not holds(arg_value, value):
        raise excp_cls(
            _complaint(prim_name, arg_name, " ".join(filter(None, [words, value_name, str(value)])), arg_value)
        )
    return arg_value


def check_number(arg_name: str, arg_value: Any, value: Any, rel: int, prim_name: _Name) -> Any:
    """Require a relation to a number."""
    return check(arg_name, arg_value, "", value, rel, prim_name)


def check_value_type(arg_name: _Name, arg_value: Any, valid_types: Any, prim_name: _Name = None) -> Any:
    """Require one of the Python types. A boolean does not count as an int."""
    kinds = _several(valid_types)
    if not isinstance(arg_value, kinds) or (isinstance(arg_value, bool) and bool not in kinds):
        names = " or ".join(getattr(kind, "__name__", str(kind)) for kind in kinds)
        raise TypeError(_complaint(prim_name, arg_name, f"of type {names}", arg_value))
    return arg_value


def check_isinstance(arg_name: str, arg_value: Any, classes: Any) -> Any:
    """Require an instance, with a `ValueError`."""
    if not isinstance(arg_value, classes):
        raise ValueError(_complaint(None, arg_name, f"an instance of {classes}", arg_value))
    return arg_value


def check_is_number(arg_value: Any, arg_type: type, arg_name: _Name = None, prim_name: _Name = None) -> Any:
    """Require a finite number of one type."""
    if not math.isfinite(check_value_type(arg_name, arg_value, _WITH_NUMPY.get(arg_type, arg_type), prim_name)):
        raise ValueError(_complaint(prim_name, arg_name, "finite", arg_value))
    return arg_value


def _related(kind: type, arg_value: Any, value: Any, rel: int, arg_name: _Name = None, prim_name: _Name = None) -> Any:
    return check(arg_name or "", check_is_number(arg_value, kind, arg_name, prim_name), "", value, rel, prim_name)


def _signed(kind: type, rel: int, arg_value: Any, arg_name: _Name = None, prim_name: _Name = None) -> Any:
    return _related(kind, arg_value, 0, rel, arg_name, prim_name)


def _all_signed(kind: type, rel: int, sequence: Sequence[Any], arg_name: _Name = None, prim_name: _Name = None) -> Any:
    for item in sequence:
        _signed(kind, rel, item, arg_name, prim_name)
    return sequence


check_int = functools.partial(_related, int)
check_float = functools.partial(_related, float)
check_positive_int = functools.partial(_signed, int, GT)
check_negative_int = functools.partial(_signed, int, LT)
check_non_positive_int = functools.partial(_signed, int, LE)
check_non_negative_int = functools.partial(_signed, int, GE)
check_positive_float = functools.partial(_signed, float, GT)
check_negative_float = functools.partial(_signed, float, LT)
check_non_positive_float = functools.partial(_signed, float, LE)
check_non_negative_float = functools.partial(_signed, float, GE)
check_positive_int_sequence = functools.partial(_all_signed, int, GT)
check_non_negative_int_sequence = functools.partial(_all_signed, int, GE)
check_positive_float_sequence = functools.partial(_all_signed, float, GT)


def check_is_int(arg_value: Any, arg_name: _Name = None, prim_name: _Name = None) -> Any:
    """Require an int."""
    return check_is_number(arg_value, int, arg_name, prim_name)


def check_is_float(arg_value: Any, arg_name: _Name = None, prim_name: _Name = None) -> Any:
    """Require a finite float."""
    return check_is_number(arg_value, float, arg_name, prim_name)


def check_equal_int(arg_value: Any, value: int, arg_name: _Name = None, prim_name: _Name = None) -> Any:
    """Require one particular int."""
    return check_int(arg_value, value, EQ, arg_name, prim_name)


def check_number_range(
    arg_value: Any,
    lower_limit: float,
    upper_limit: float,
    rel: int,
    value_type: type,
    arg_name: _Name = None,
    prim_name: _Name = None,
) -> Any:
    """Require a number of one type between two limits, of which `rel` says which are included."""
    check_value_type(arg_name, arg_value, _WITH_NUMPY.get(value_type, value_type), prim_name)
    _check.number(
        prim_name or "check_number_range", arg_name or "value", arg_value, lower_limit, upper_limit, _ENDS[rel]
    )
    return arg_value


def check_int_range(
    arg_value: Any, lower_limit: float, upper_limit: float, rel: int, arg_name: _Name = None, prim_name: _Name = None
) -> Any:
    """Require an int between two limits."""
    return check_number_range(arg_value, lower_limit, upper_limit, rel, int, arg_name, prim_name)


def check_float_range(
    arg_value: Any, lower_limit: float, upper_limit: float, rel: int, arg_name: _Name = None, prim_name: _Name = None
) -> Any:
    """Require a float between two limits."""
    return check_number_range(arg_value, lower_limit, upper_limit, rel, float, arg_name, prim_name)


def check_bool(arg_value: Any, arg_name: _Name = None, prim_name: _Name = None) -> Any:
    """Require True or False."""
    return check_value_type(arg_name, arg_value, bool, prim_name)


def check_string(arg_value: Any, valid_values: Collection[str], arg_name: _Name = None, prim_name: _Name = None) -> Any:
    """Require one of some strings."""
    return check(arg_name or "", arg_value, "", list(valid_values), IN, prim_name)


def check_str_by_regular(target: str, reg: str | None = None, flag: int = re.ASCII, prim_name: _Name = None) -> bool:
    """Require a string that matches `reg`, by default a name of letters, digits, dots and underscores."""
    if re.match(reg := reg or r"^\w+[0-9a-zA-Z_.]*$", target, flag) is None:
        raise ValueError(_complaint(prim_name, None, f"matched by {reg}", target))
    return True


def check_element_type_of_iterable(arg_name: str, arg_value: Any, valid_types: Any, prim_name: _Name = None) -> None:
    """Require a tuple or list of items of the Python types."""
    for item in check_value_type(arg_name, arg_value, (tuple, list), prim_name):
        check_value_type(arg_name, item, valid_types, prim_name)


def check_element_type_of_dict(
    arg_name: str, arg_value: Any, key_types: Any, value_types: Any, prim_name: _Name = None
) -> None:
    """Require a dict whose keys and values are of the Python types."""
    check_element_type_of_iterable(arg_name, list(check_value_type(arg_name, arg_value, dict)), key_types, prim_name)
    check_element_type_of_iterable(arg_name, list(arg_value.values()), value_types, prim_name)


def check_size_and_element_type_of_tuple(
    arg_name: str, arg_value: Any, expect_size: int, expect_element_type: Any, prim_name: _Name = None
) -> None:
    """Require a tuple of so many items of one Python type."""
    size = len(check_value_type(arg_name, arg_value, tuple, prim_name))
    check_equal_int(size, expect_size, f"{arg_name} size", prim_name)
    check_element_type_of_iterable(arg_name, arg_value, expect_element_type, prim_name)


def check_valid_input(arg_name: str, arg_value: Any, prim_name: _Name) -> Any:
    """Require something other than None."""
    if arg_value is None:
        raise ValueError(_complaint(prim_name, arg_name, "given", arg_value))
    return arg_value


def check_input_format(input_param: Any) -> Any:
    """Require "NCHW"."""
    return check_string(input_param, ["NCHW"], "data_format")


def check_pad_value_by_mode(pad_mode: str, padding: Any, prim_name: _Name) -> Any:
    """Require a padding of 0, unless the mode is "pad"."""
    return padding if pad_mode == "pad" else check_number("padding", padding, 0, EQ, prim_name)


def check_file_name_by_regular(target: str, reg: str | None = None, prim_name: _Name = None) -> bool:
    """Require the path of a file that matches `reg`, by default one of letters, digits and plain punctuation."""
    pattern = reg or r"^[\w@.:/\\-]*[\w@.:-]$"
    return check_str_by_regular(check_value_type("file name", target, str, prim_name), pattern, re.ASCII, prim_name)


def check_input_data(*data: Any, data_class: Any) -> None:
    """Require that all of `data` is None or a `data_class`, also within tuples, lists and dicts."""
    for item in data:
        if isinstance(item, tuple | list | dict):
            check_input_data(*(item.values() if isinstance(item, dict) else item), data_class=data_class)
        elif item is not None:
            check_value_type("data", item, data_class)


def check_subclass(
    arg_name: str, type_: Any, template_types: Any, prim_name: _Name, addition_error_info: Any = None
) -> None:
    """Require one of MindSpore's types, or a member of one of its groups of types."""
    if not any(_dtype.issubclass_(type_, template) for template in _several(template_types)):
        raise TypeError(_complaint(prim_name, arg_name, f"of a type among {template_types}", type_))


def check_type_name(arg_name: str, arg_type: Any, valid_types: Any, prim_name: _Name) -> Any:
    """Require one of some dtypes, also as the element type of a tensor type, and return that dtype."""
    element = arg_type.element_type() if hasattr(arg_type, "element_type") else None
    check_subclass(arg_name, element or arg_type, valid_types, prim_name)
    return element or arg_type


check_tensor_dtype_valid = renamed(valid_dtypes="valid_types")(check_type_name)


def check_types_same_and_valid(
    args: Mapping[str, Any], valid_values: Any, prim_name: _Name, allow_mix: bool = False
) -> None:
    """Require that the named types are equal, and among `valid_values`."""
    found = {name: check_type_name(name, kind, valid_values, prim_name) for name, kind in args.items()}
    _check.same_dtype(prim_name or "check_types_same_and_valid", **found)


check_scalar_or_tensor_types_same = check_types_same_and_valid


def check_tensors_dtypes_same_and_valid(args: Mapping[str, Any], valid_dtypes: Any, prim_name: _Name) -> None:
    """Require that the named tensor types are equal, with an element type among `valid_dtypes`."""
    check_types_same_and_valid(args, valid_dtypes, prim_name)


def check_axis_in_range(axis: int, ndim: int) -> int:
    """Require an axis, and return it as a non-negative one."""
    return _check.axis("check_axis_in_range", "axis", axis, ndim)


def check_axis_valid(axes: Any, ndim: int) -> tuple[int, ...]:
    """Require distinct axes, or None for all, and return them as non-negative ones."""
    return tuple(range(ndim)) if axes is None else _check.axes("check_axis_valid", "axes", axes, ndim)


def check_axis_type(axis: Any, type_int: bool = True, type_tuple: bool = True, type_list: bool = True) -> bool:
    """Require an axis or several, in one of the allowed forms."""
    forms = [kind for kind, is_allowed in ((int, type_int), (tuple, type_tuple), (list, type_list)) if is_allowed]
    _check.integers("check_axis_type", "axis", check_value_type("axis", axis, forms))
    return True


check_and_canonicalize_axes = check_axis_valid


def infer_out_shape(*given: Sequence[int]) -> tuple[int, ...]:
    """Return the shape that all shapes broadcast to."""
    return shapes.broadcast(*map(tuple, given), op="infer_out_shape")


def _repeated(count: int, m: Any) -> Any:
    if isinstance(m, tuple) and len(m) != count:
        raise TypeError(_complaint(None, None, f"an int or a tuple of {count} ints", m))
    items = m if isinstance(m, tuple) else (m,) * count
    return tuple([check_is_int(item) for item in items])


once = functools.partial(_repeated, 1)
twice = functools.partial(_repeated, 2)
triple = functools.partial(_repeated, 3)


def _repeated_sequence(count: int, m: Any) -> Any:
    return _repeated(count, tuple(m) if isinstance(m, list) else m)


once_sequence = functools.partial(_repeated_sequence, 1)
twice_sequence = functools.partial(_repeated_sequence, 2)
triple_sequence = functools.partial(_repeated_sequence, 3)


def args_type_check(*type_args: Any, **type_kwargs: Any) -> Callable[[Callable[..., Any]], Callable[..., Any]]:
    """Return a decorator that requires a function's arguments to be None or of these Python types."""

    def decorate(function: Callable[..., Any]) -> Callable[..., Any]:
        signature = inspect.signature(function)
        wanted = dict(zip(signature.parameters, type_args)) | type_kwargs

        @functools.wraps(function)
        def call(*args: Any, **kwargs: Any) -> Any:
            for name, value in (dict(zip(signature.parameters, args)) | kwargs).items():
                if value is not None and not isinstance(value, wanted.get(name, object)):
                    raise TypeError(_complaint(function.__name__, name, f"of type {wanted[name]}", value))
            return function(*args, **kwargs)

        return call

    return decorate
