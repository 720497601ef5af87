"""The names that operators' signatures are written in."""

from __future__ import annotations

from typing import TYPE_CHECKING, TypeVar

if TYPE_CHECKING:
    import typing_extensions

    from sporeling.lib.tensor import TensorBase

    # The default lets functions that make a tensor from nothing return `T` as well.
    T = typing_extensions.TypeVar("T", bound=TensorBase, default=TensorBase)
else:
    T = TypeVar("T")

Scalar = bool | int | float | complex
Axes = int | tuple[int, ...] | list[int] | None
"""One axis or several. None and an empty sequence both mean all."""
