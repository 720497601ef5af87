"""Pooling over windows at uneven, random steps."""

from __future__ import annotations

from collections.abc import Sequence
from typing import ClassVar

from mindspore.common.tensor import Tensor
from mindspore.ops._windows import Ints
from mindspore.ops.primitive import Primitive
from sporeling.base import check, dtypes
from sporeling.lib import creation, fractional, geometry, random, views
from sporeling.lib.geometry import Frame


class _Fractional(Primitive):
    """Also returns where it cut the rows and the columns. If `deterministic`, the seeds alone decide that."""

    _kind: ClassVar[str]

    def __init__(
        self,
        pooling_ratio: Sequence[float],
        pseudo_random: bool = False,
        overlapping: bool = False,
        deterministic: bool = False,
        seed: int = 0,
        seed2: int = 0,
    ) -> None:
        op = self.name
        self.pooling_ratio = tuple([check.number(op, "pooling_ratio", ratio, 1) for ratio in pooling_ratio])
        if len(pooling_ratio) != 4 or self.pooling_ratio[::3] != (1, 1):
            raise ValueError(f"For '{op}', 'pooling_ratio' must be (1, rows, columns, 1), but got {pooling_ratio}.")
        self.pseudo_random = check.boolean(op, "pseudo_random", pseudo_random)
        self.overlapping = check.boolean(op, "overlapping", overlapping)
        self.deterministic = check.boolean(op, "deterministic", deterministic)
        self.seed, self.seed2 = check.integer(op, "seed", seed), check.integer(op, "seed2", seed2)
        if (seed or seed2) and not deterministic:
            raise ValueError(f"For '{op}', the seeds must be 0 unless 'deterministic', but got {seed} and {seed2}.")

    def __call__(self, x: Tensor) -> tuple[Tensor, ...]:
        shape, fixed = views.require_tensor(self.name, "x", x).shape, ((self.seed << 32) + self.seed2) % 2**63
        key: Tensor = creation.full((), fixed, dtypes.uint64) if self.deterministic else random.default.next_key()
        cuts = fractional.boundaries(key, shape, self.pooling_ratio, self.pseudo_random, self.name)
        settings = fractional.longest_parts(shape, cuts), self.overlapping, self._kind, self.name
        return fractional.pool_between(x, cuts, *settings), *cuts


class FractionalMaxPool(_Fractional):
    """Takes the maxima of channels-last images over random windows, about `pooling_ratio` in size."""

    _kind = "max"


class FractionalAvgPool(_Fractional):
    """Takes the means of channels-last images over random windows, about `pooling_ratio` in size."""

    _kind = "mean"


class _Framed(Primitive):
    _rank: ClassVar[int] = 2

    def __init__(self, data_format: str | None = None) -> None:
        self._frame = Frame(self.name, geometry.is_channels_last(self.name, data_format, self._rank))
        self.data_format = data_format or "NC" + "DHW"[-self._rank :]


class FractionalMaxPoolWithFixedKsize(_Framed):
    """Takes the maxima of `output_shape` windows whose phases are `random_samples`, and their flat positions."""

    def __init__(self, ksize: Ints, output_shape: Ints, data_format: str | None = None) -> None:
        super().__init__(data_format)
        # Compat: a kernel size may be written as floats.
        whole = [int(n) if isinstance(n, float) else n for n in (ksize if isinstance(ksize, Sequence) else [ksize])]
        self.ksize = check.per_axis(self.name, "ksize", whole, self._rank)
        self.output_shape = check.per_axis(self.name, "output_shape", output_shape, self._rank)

    def __call__(self, input_x: Tensor, random_samples: Tensor) -> tuple[Tensor, ...]:
        settings = self.ksize, self.output_shape, self.name
        results = fractional.max_pool_with_fixed_kernel(self._frame.enter(input_x), random_samples, *settings)
        return tuple(map(self._frame.leave, results))


class FractionalMaxPool3DWithFixedKsize(FractionalMaxPoolWithFixedKsize):
    """Like `FractionalMaxPoolWithFixedKsize`, for volumes."""

    _rank = 3
