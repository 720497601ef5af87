"""Rearranging, joining and splitting."""

from __future__ import annotations

from collections.abc import Sequence

from mindspore._arguments import plain
from mindspore.common.tensor import Tensor
from mindspore.ops.functions import shape as functions
from sporeling.lib import joining, views
from sporeling.lib.types import Axes, Scalar

broadcast_to = functions.broadcast_to
dstack = joining.dstack
flatten = views.flatten
flip = functions.flip
hstack = joining.hstack
permute = functions.transpose
ravel = functions.ravel
reshape = functions.reshape
roll = functions.roll
swapaxes = views.swapaxes
t = functions.t
tile = functions.tile
transpose = functions.swapdims
unbind = functions.unbind
unsqueeze = functions.unsqueeze


def cat(tensors: Sequence[Tensor], dim: int = 0) -> Tensor:
    """Join tensors along an axis that they have, in the dtype in which they meet."""
    return joining.concat(joining.promoted("cat", tensors), dim)


concat = cat


def stack(tensors: Sequence[Tensor], dim: int = 0) -> Tensor:
    """Join tensors of one shape along a new axis, in the dtype in which they meet."""
    return joining.stack(joining.promoted("stack", tensors), dim)


def squeeze(input: Tensor, dim: Axes = None) -> Tensor:
    """Remove those of the given axes that have length 1, or by default all that have."""
    return functions.squeeze(input, dim)


def split(tensor: Tensor, split_size_or_sections: int | Sequence[int], dim: int = 0) -> tuple[Tensor, ...]:
    """Cut an axis into parts of the given sizes, or of one size with a shorter last part."""
    return views.split(tensor, plain(split_size_or_sections), dim)


def chunk(input: Tensor, chunks: int, dim: int = 0) -> tuple[Tensor, ...]:
    """Cut an axis into at most `chunks` parts of one size, with a shorter last part."""
    return views.chunk(input, chunks, dim)


def narrow(input: Tensor, dim: int, start: int, length: int) -> Tensor:
    """Keep `length` positions of one axis, from `start`."""
    return functions.narrow(input, dim, start, length)


def select(input: Tensor, dim: int, index: int) -> Tensor:
    """Keep one position of an axis, and drop the axis."""
    return views.select(input, dim, plain(index))


def repeat_interleave(
    input: Tensor, repeats: int | Sequence[int] | Tensor, dim: int | None = None, *, output_size: int | None = None
) -> Tensor:
    """Repeat each slice along an axis, or each element of the flattened tensor, by one count or by its own."""
    return views.require_tensor("repeat_interleave", "input", input).repeat_interleave(
        repeats, dim, output_size=output_size
    )


def item(input: Tensor) -> Scalar:
    """Return the only element as a Python number."""
    number: Scalar = views.require_tensor("item", "input", input).item()
    return number
