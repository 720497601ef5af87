"""Rearranging, joining and splitting."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from mindspore._arguments import plain, renamed
from mindspore.common.tensor import Tensor
from sporeling.base import check, shapes
from sporeling.lib import blocks, joining, views
from sporeling.lib.types import Axes
from sporeling.runtime.composite import fused

_Vector = Sequence[int] | Tensor

cat = concat = renamed(input_x="tensors")(joining.concat)
channel_shuffle = blocks.channel_shuffle
chunk = views.chunk
column_stack = joining.column_stack
dstack = renamed(inputs="tensors")(joining.dstack)
hstack = joining.hstack
pixel_shuffle = blocks.pixel_shuffle
pixel_unshuffle = blocks.pixel_unshuffle
row_stack = vstack = renamed(inputs="tensors")(joining.vstack)
stack = renamed(input_x="tensors")(joining.stack)
swapaxes = views.swapaxes
tensor_split = views.tensor_split


@renamed(input_x="input", input_shape="shape")
def reshape(input: Tensor, shape: _Vector) -> Tensor:
    """Show the elements under another shape, in which one extent may be -1."""
    return views.reshape(input, plain(shape))


reshape_ = reshape


def view_as(input: Tensor, other: Tensor) -> Tensor:
    """Show the elements under the shape of `other`."""
    return views.reshape(input, views.require_tensor("view_as", "other", other).shape)


def flatten(input: Tensor, order: str = "C", *, start_dim: int = 1, end_dim: int = -1) -> Tensor:
    """Join the axes from `start_dim` to `end_dim`, by default all but the first. Order "F" first reverses the axes."""
    is_flat = views.require_tensor("flatten", "input", input).ndim < 2 and start_dim == 1
    return input.flatten(order, start_dim=0 if is_flat else start_dim, end_dim=end_dim)


def ravel(input: Tensor) -> Tensor:
    """Show the elements as a vector."""
    return views.flatten(input)


@renamed(input="input_x")
def expand_dims(input_x: Tensor, axis: int) -> Tensor:
    """Insert an axis of length 1."""
    position = plain(axis)
    return views.expand_dims(input_x, position[0] if isinstance(position, tuple) and len(position) == 1 else position)


def unsqueeze(input: Tensor, dim: int) -> Tensor:
    """Insert an axis of length 1."""
    return views.expand_dims(input, dim)


@renamed(input_x="input")
def squeeze(input: Tensor, axis: Axes = None) -> Tensor:
    """Remove those of the given axes that have length 1, or by default all that have."""
    return views.require_tensor("squeeze", "input", input).squeeze(axis)


def _at_least(inputs: Any, rank: int) -> Any:
    if isinstance(inputs, tuple | list):
        return tuple([views.at_least(tensor, rank) for tensor in inputs])
    return views.at_least(inputs, rank)


def atleast_1d(inputs: Tensor | Sequence[Tensor]) -> Any:
    """Make a vector of a 0-d tensor, or of each in a sequence."""
    return _at_least(inputs, 1)


def atleast_2d(inputs: Tensor | Sequence[Tensor]) -> Any:
    """Make a matrix of one row of a tensor of lower rank, or of each in a sequence."""
    return _at_least(inputs, 2)


def atleast_3d(inputs: Tensor | Sequence[Tensor]) -> Any:
    """Like `atleast_2d`, and then give each matrix a last axis of length 1."""
    return _at_least(inputs, 3)


@renamed(input_x="input", input_perm="dims")
def transpose(input: Tensor, dims: _Vector) -> Tensor:
    """Reorder all axes: axis `i` of the result is axis `dims[i]` of the input."""
    return views.permute(input, plain(dims))


def permute(input: Tensor, axis: _Vector) -> Tensor:
    """Reorder all axes, as `transpose` does."""
    return views.permute(input, plain(axis))


def t(input: Tensor) -> Tensor:
    """Transpose a matrix. A tensor of lower rank stays as it is."""
    return views.require_tensor("t", "input", input).t()


def swapdims(input: Tensor, dim0: int, dim1: int) -> Tensor:
    """Exchange two axes."""
    return views.swapaxes(input, dim0, dim1)


def moveaxis(x: Tensor, source: int | Sequence[int], destination: int | Sequence[int]) -> Tensor:
    """Move axes to new places, keeping the others in order."""
    return views.moveaxis(x, source, destination)


movedim = moveaxis


@renamed(x="input")
def broadcast_to(input: Tensor, shape: _Vector) -> Tensor:
    """Repeat axes of length 1, and add leading ones. An extent of -1 keeps the input's."""
    return views.broadcast_to(input, plain(shape))


def expand(input_x: Tensor, size: _Vector) -> Tensor:
    """Broadcast to `size`, as `broadcast_to` does."""
    return views.broadcast_to(input_x, plain(size))


def expand_as(input: Tensor, other: Tensor) -> Tensor:
    """Broadcast to the shape of `other`."""
    return views.broadcast_to(input, views.require_tensor("expand_as", "other", other).shape)


@renamed(input_x="input", multiples="dims")
def tile(input: Tensor, dims: _Vector) -> Tensor:
    """Repeat the whole tensor so many times along each of its last axes, adding leading axes as needed."""
    return joining.tile(input, plain(dims))


@renamed(dim="axis")
@fused
def repeat_interleave(input: Tensor, repeats: int | _Vector, axis: int | None = None) -> Tensor:
    """Repeat each slice along an axis, or each element of the flattened tensor, by one count or by its own."""
    return joining.repeat_interleave(input, plain(repeats), axis)


def repeat_elements(x: Tensor, rep: int, axis: int = 0) -> Tensor:
    """Repeat each slice along an axis `rep` times."""
    return joining.repeat_interleave(x, check.positive_int("repeat_elements", "rep", rep), axis)


def block_diag(*inputs: Tensor) -> Tensor:
    """Lay matrices out along a diagonal, among zeros. Vectors count as rows."""
    return joining.block_diag(inputs)


def roll(input: Tensor, shifts: int | _Vector, dims: Axes = None) -> Tensor:
    """Shift elements cyclically along the given axes, or by default along the flattened tensor."""
    return joining.roll(input, plain(shifts), plain(dims))


@renamed(axis="dims")
@fused
def flip(input: Tensor, dims: Sequence[int]) -> Tensor:
    """Return a copy with the given axes reversed."""
    return views.require_tensor("flip", "input", input).flip(dims)


def reverse(x: Tensor, axis: Sequence[int]) -> Tensor:
    """Return a copy with the given axes reversed."""
    return flip(x, axis)


def fliplr(input: Tensor) -> Tensor:
    """Return a copy with axis 1 reversed."""
    return flip(input, (1,))


def flipud(input: Tensor) -> Tensor:
    """Return a copy with axis 0 reversed."""
    return flip(input, (0,))


def rot90(input: Tensor, k: int = 1, dims: Sequence[int] = (0, 1)) -> Tensor:
    """Return a copy turned `k` quarter turns in the plane of two axes, from the first towards the second."""
    return views.require_tensor("rot90", "input", input).rot90(k, dims)


def narrow(input: Tensor, axis: int, start: int, length: int) -> Tensor:
    """Keep `length` positions of one axis, from `start`."""
    return views.narrow(input, axis, plain(start), plain(length))


@renamed(input_x="tensor", x="tensor")
def split(
    tensor: Tensor, split_size_or_sections: int | _Vector | None = None, axis: int = 0, *, output_num: int | None = None
) -> tuple[Tensor, ...]:
    """Cut an axis into parts of the given sizes, or of one size with a shorter last part.

    With `output_num`, as in MindSpore 1, the parts are that many and equal, and a second positional is the axis.
    """
    if output_num is None:
        return views.split(tensor, plain(split_size_or_sections), axis)
    return views.split_evenly(
        tensor, output_num, axis if split_size_or_sections is None else plain(split_size_or_sections)
    )


def hsplit(input: Tensor, indices_or_sections: int | Sequence[int]) -> tuple[Tensor, ...]:
    """Apply `tensor_split` to axis 1."""
    return views.tensor_split(input, indices_or_sections, 1)


def vsplit(input: Tensor, indices_or_sections: int | Sequence[int]) -> tuple[Tensor, ...]:
    """Apply `tensor_split` to axis 0."""
    return views.tensor_split(input, indices_or_sections, 0)


def dsplit(input: Tensor, indices_or_sections: int | Sequence[int]) -> tuple[Tensor, ...]:
    """Apply `tensor_split` to axis 2."""
    return views.tensor_split(input, indices_or_sections, 2)


def unstack(input_x: Tensor, axis: int = 0) -> tuple[Tensor, ...]:
    """Return the slices along an axis, without that axis."""
    return views.unbind(input_x, axis)


def unbind(input: Tensor, dim: int = 0) -> tuple[Tensor, ...]:
    """Return the slices along an axis, without that axis."""
    return views.unbind(input, dim)


def space_to_batch_nd(input_x: Tensor, block_size: int | _Vector, paddings: Sequence[Sequence[int]]) -> Tensor:
    """Pad the last axes with zeros, cut them into blocks, and make a batch of each cell of the block."""
    return blocks.space_to_batch(input_x, plain(block_size), plain(paddings))


def batch_to_space_nd(input_x: Tensor, block_shape: int | _Vector, crops: Sequence[Sequence[int]]) -> Tensor:
    """Undo `space_to_batch_nd`, cutting `crops` off where it pads."""
    return blocks.batch_to_space(input_x, plain(block_shape), plain(crops))


def broadcast_gradient_args(s0: _Vector, s1: _Vector) -> tuple[tuple[int, ...], ...]:
    """Return, for each of two shapes that broadcast together, the axes of the result over which it is repeated."""
    given = plain(s0), plain(s1)
    whole = shapes.broadcast(*given, op="broadcast_gradient_args")
    lined = [(1,) * (len(whole) - len(shape)) + shape for shape in given]
    return tuple([tuple([axis for axis, n in enumerate(shape) if n == 1 and given[0] != given[1]]) for shape in lined])


def reduced_shape(shape: Sequence[int], axis: Axes) -> tuple[int, ...]:
    """Return `shape` with length 1 on the given axes, or if there are none on all."""
    axes = check.axes("reduced_shape", "axis", () if axis is None else axis, len(shape))
    return tuple([1 if position in axes or not axes else n for position, n in enumerate(shape)])
