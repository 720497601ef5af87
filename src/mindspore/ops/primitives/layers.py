"""Linear layers, embeddings and dropout."""

from __future__ import annotations

from typing import Any, ClassVar

from mindspore._arguments import plain
from mindspore.common.tensor import Tensor
from mindspore.ops._network import channel_axis, own_generator
from mindspore.ops.primitive import Primitive
from sporeling.base import check, dtypes
from sporeling.lib import dropouts, lookups, products, random, views


class _Formatted(Primitive):
    def __init__(self, data_format: str = "NCHW") -> None:
        self._axis, self.data_format = channel_axis(self.name, data_format), data_format


class BiasAdd(_Formatted):
    """Adds one value to each channel."""

    def __call__(self, input_x: Tensor, bias: Tensor) -> Tensor:
        return products.bias_add(input_x, bias) if self._axis == 1 else products.bias_add(input_x, bias, self._axis)


class Dense(Primitive):
    """Computes `input @ weight.T + bias`."""

    def __call__(self, input: Tensor, weight: Tensor, bias: Tensor | None = None) -> Tensor:
        return products.dense(input, weight, bias)


class Embedding(Primitive):
    """Looks rows of `weight` up, as `ops.embedding` does."""

    def __call__(
        self,
        input: Tensor,
        weight: Tensor,
        padding_idx: int | None = None,
        max_norm: float | None = None,
        norm_type: float = 2.0,
        scale_grad_by_freq: bool = False,
    ) -> Tensor:
        return lookups.embedding(input, weight, padding_idx, max_norm, norm_type, scale_grad_by_freq)


class EmbeddingLookup(Primitive):
    """Looks rows up in a table whose first row has the id `offset`. An id outside the table gives zeros."""

    def __call__(self, input_params: Tensor, input_indices: Tensor, offset: Tensor | int) -> Tensor:
        return lookups.lookup_in_shard(input_params, input_indices, offset)


class Dropout(Primitive):
    """Keeps each element with probability `keep_prob`, scaled up. Also returns the mask, in the input's dtype."""

    def __init__(self, keep_prob: float = 0.5, Seed0: int = 0, Seed1: int = 0) -> None:
        self.keep_prob = check.number(self.name, "keep_prob", keep_prob, 0, 1, "(]")
        self.Seed0, self.Seed1, self._generator = Seed0, Seed1, own_generator(self.name, Seed0, Seed1)

    def __call__(self, x: Tensor) -> tuple[Tensor, Tensor]:
        shape = views.require_tensor(self.name, "x", x).shape
        return dropouts.dropout_and_mask(x, self._generator.next_key(), self.keep_prob, shape, x.dtype)


class _ChannelDropout(Primitive):
    _rank: ClassVar[int]

    def __init__(self, keep_prob: float = 0.5) -> None:
        self.keep_prob = check.number(self.name, "keep_prob", keep_prob, 0, 1)

    def __call__(self, x: Tensor) -> tuple[Tensor, Tensor]:
        shape = dropouts.channel_shape(self.name, x, self._rank)
        return dropouts.dropout_and_mask(x, random.default.next_key(), self.keep_prob, shape, dtypes.bool_)


class Dropout2D(_ChannelDropout):
    """Keeps each channel of an image with probability `keep_prob`, scaled up. Also returns a boolean mask."""

    _rank = 2


class Dropout3D(_ChannelDropout):
    """Keeps each channel of a volume with probability `keep_prob`, scaled up. Also returns a boolean mask."""

    _rank = 3


class DropoutGenMask(Primitive):
    """Draws a packed mask for `DropoutDoMask`."""

    def __init__(self, Seed0: int = 0, Seed1: int = 0) -> None:
        self.Seed0, self.Seed1, self._generator = Seed0, Seed1, own_generator(self.name, Seed0, Seed1)

    def __call__(self, shape: Any, keep_prob: Tensor | float) -> Tensor:
        mask: Tensor = dropouts.packed_mask(self._generator.next_key(), plain(shape), keep_prob)
        return mask


class DropoutDoMask(Primitive):
    """Keeps the elements that a mask from `DropoutGenMask` marks, divided by `keep_prob`."""

    def __call__(self, input_x: Tensor, mask: Tensor, keep_prob: Tensor | float) -> Tensor:
        return dropouts.apply_packed_mask(input_x, mask, keep_prob)
