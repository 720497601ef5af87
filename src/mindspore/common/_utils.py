"""Tests of shapes that programs import. Only a placeholder has an unknown one."""

from collections.abc import Sequence


def is_shape_unknown(shape: Sequence[int]) -> bool:
    """Whether an extent, or the number of axes, is unknown."""
    return any(extent < 0 for extent in shape)


def is_dim_unknown(shape: Sequence[int]) -> bool:
    """Whether the number of axes is unknown."""
    return -2 in shape
