"""Descriptions of the dtypes and formats that a custom operator takes. They are recorded, and select no kernel."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, Self, TypeVar

_F = TypeVar("_F")


class DataType:
    """Pairs of a dtype's and a format's name."""

    None_None = ("", "")
    None_Default = ("", "DefaultFormat")
    BOOL_Default = ("bool", "DefaultFormat")
    I8_Default = ("int8", "DefaultFormat")
    I16_Default = ("int16", "DefaultFormat")
    I32_Default = ("int32", "DefaultFormat")
    I64_Default = ("int64", "DefaultFormat")
    U8_Default = ("uint8", "DefaultFormat")
    U16_Default = ("uint16", "DefaultFormat")
    U32_Default = ("uint32", "DefaultFormat")
    U64_Default = ("uint64", "DefaultFormat")
    F16_Default = ("float16", "DefaultFormat")
    BF16_Default = ("bfloat16", "DefaultFormat")
    F32_Default = ("float32", "DefaultFormat")
    F64_Default = ("float64", "DefaultFormat")
    C64_Default = ("complex64", "DefaultFormat")
    C128_Default = ("complex128", "DefaultFormat")
    F16_None = ("float16", "")
    F32_None = ("float32", "")
    F16_NCHW = ("float16", "NCHW")
    F32_NCHW = ("float32", "NCHW")
    F16_NHWC = ("float16", "NHWC")
    F32_NHWC = ("float32", "NHWC")
    F16_5HD = ("float16", "NC1HWC0")
    F32_5HD = ("float32", "NC1HWC0")


class CustomRegOp:
    """Builds the description of a custom operator, one call after the other."""

    def __init__(self, op_name: str = "") -> None:
        self._info: dict[str, Any] = {"op_name": op_name, "inputs": [], "outputs": [], "attr": [], "dtype_format": []}

    def _add(self, key: str, item: Any) -> Self:
        self._info[key].append(item)
        return self

    def input(
        self, index: int | None = None, name: str | None = None, param_type: str = "required", **kwargs: Any
    ) -> Self:
        """Describe an input."""
        return self._add("inputs", {"index": index, "name": name, "paramType": param_type, **kwargs})

    def output(
        self, index: int | None = None, name: str | None = None, param_type: str = "required", **kwargs: Any
    ) -> Self:
        """Describe an output."""
        return self._add("outputs", {"index": index, "name": name, "paramType": param_type, **kwargs})

    def attr(
        self,
        name: str | None = None,
        param_type: str | None = None,
        value_type: str | None = None,
        default_value: Any = None,
    ) -> Self:
        """Describe a setting."""
        return self._add(
            "attr", {"name": name, "paramType": param_type, "type": value_type, "defaultValue": default_value}
        )

    def dtype_format(self, *args: tuple[str, str]) -> Self:
        """Add a combination of `DataType`s, one for each input and output."""
        return self._add("dtype_format", args)

    def target(self, target: str | None = None) -> Self:
        """Name the device."""
        self._info["target"] = target
        return self

    def fusion_type(self, fusion_type: str) -> Self:
        """Name the pattern by which MindSpore would fuse the operator."""
        self._info["fusion_type"] = fusion_type
        return self

    def get_op_info(self) -> dict[str, Any]:
        """Return the description."""
        return self._info


CpuRegOp = AiCPURegOp = TBERegOp = CustomRegOp


def custom_info_register(*reg_info: Any) -> Callable[[_F], _F]:
    """Return a decorator that keeps descriptions on a function, as its `reg_info`."""

    def decorate(function: Any) -> Any:
        function.reg_info = reg_info
        return function

    return decorate


op_info_register = custom_info_register
