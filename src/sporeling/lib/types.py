"""The names that operators' signatures are written in."""

from __future__ import annotations

from typing import TYPE_CHECKING, TypeVar

if TYPE_CHECKING:
    from sporeling.lib.tensor import TensorBase

T = TypeVar("T", bound="TensorBase")
"""The caller's tensor class. A function that makes a tensor from nothing returns it too, which mypy cannot verify."""

Scalar = bool | int | float | complex
Axes = int | tuple[int, ...] | list[int] | None
"""One axis or several. None and an empty sequence both mean all."""
