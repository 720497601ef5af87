"""From the arguments of pooling and convolution to windows over a given input."""

from __future__ import annotations

from dataclasses import dataclass

from sporeling.base import check
from sporeling.base.bounded import remembering
from sporeling.base.shapes import Shape, ceil_div
from sporeling.lib import views
from sporeling.lib.types import T
from sporeling.prims import windows
from sporeling.prims.windows import Sliding, Windows

Margins = tuple[tuple[int, int], ...]


@dataclass(frozen=True)
class Frame:
    """The operator's name, for errors, and where the channel axis is."""

    op: str
    channels_last: bool

    def enter(self, x: T) -> T:
        """Return `x` with its channels before the spatial axes."""
        return views.moveaxis(x, -1, 1) if self.channels_last else x

    def leave(self, x: T) -> T:
        """Undo `enter`."""
        return views.moveaxis(x, 1, -1) if self.channels_last else x

    def entered(self, shape: Shape) -> Shape:
        """Return the shape that `enter` gives."""
        return (shape[0], shape[-1], *shape[1:-1]) if self.channels_last else shape


@dataclass(frozen=True)
class Geometry(Frame):
    """Sliding windows, with an entry for each spatial axis. Margins of None mean "same" padding."""

    kernel: Shape
    stride: Shape
    dilation: Shape
    margins: Margins | None
    ceil_mode: bool = False
    is_valid: bool = False
    """Whether the padding was given as "valid", which for a transposed convolution differs from a padding of 0."""

    @property
    def rank(self) -> int:
        return len(self.stride)

    def spans(self) -> Shape:
        return tuple([(taps - 1) * dilation + 1 for taps, dilation in zip(self.kernel, self.dilation)])

    def margins_for(self, extents: Shape) -> Margins:
        """Return the padding before and after each axis. The odd cell of "same" padding goes after."""
        if self.margins is not None:
            return self.margins
        totals = [
            max((ceil_div(n, step) - 1) * step + span - n, 0)
            for n, step, span in zip(extents, self.stride, self.spans())
        ]
        return tuple([(total // 2, total - total // 2) for total in totals])

    def windows(self, extents: Shape) -> tuple[Sliding, ...]:
        """Return the windows over an input with these spatial extents."""
        result = []
        for axis, (extent, span, (before, after)) in enumerate(zip(extents, self.spans(), self.margins_for(extents))):
            stride, room = self.stride[axis], before + extent + after - span
            count = (ceil_div(room, stride) if self.ceil_mode else room // stride) + 1
            if self.ceil_mode and (count - 1) * stride >= before + extent:
                count -= 1  # The last window must start inside the input or its leading padding.
            if count < 1 or not extent:
                raise ValueError(
                    f"For '{self.op}', the kernel {self.kernel} with dilation {self.dilation} must fit the input of"
                    f" spatial shape {extents} with padding {self.margins_for(extents)}."
                )
            result.append(Sliding(extent, count, self.kernel[axis], stride, self.dilation[axis], before))
        return tuple(result)


@dataclass(frozen=True)
class AdaptiveGeometry(Frame):
    """Windows that give so many results on each spatial axis; None keeps the input's extent."""

    counts: tuple[int | None, ...]

    @property
    def rank(self) -> int:
        return len(self.counts)

    def windows(self, extents: Shape) -> tuple[Windows, ...]:
        if 0 in extents:
            raise ValueError(f"For '{self.op}', the pooled axes must not be empty, but got spatial shape {extents}.")
        return tuple([windows.adaptive(extent, count or extent) for extent, count in zip(extents, self.counts)])


def is_channels_last(op: str, data_format: object, rank: int) -> bool:
    """Read a `data_format` such as "NCHW" or "NHWC"; None is channels first."""
    spatial = "DHW"[-rank:]
    options = (f"NC{spatial}", f"N{spatial}C")
    return data_format is not None and check.choice(op, "data_format", data_format, options) == options[1]


def spatial(op: str, name: str, value: object, rank: int, channels_last: bool = False, least: int = 1) -> Shape:
    """Read a value for each spatial axis: one for all, one for each, or with entries for batch and channel too."""
    items = check.integers(op, name, value, least)
    if len(items) == rank + 2:
        for others, inner in ((items[:2], items[2:]), ((items[0], items[-1]), items[1:-1]))[
            :: -1 if channels_last else 1
        ]:
            if others == (least, least):
                return inner
    return check.per_axis(op, name, value, rank, least)


def margins(op: str, name: str, pad_mode: object, padding: object, rank: int) -> Margins | None:
    """Read a `pad_mode` and its padding: one value, one for each axis, or one before and one after each."""
    mode = check.choice(op, "pad_mode", pad_mode, ("valid", "same", "pad"))
    items = check.integers(op, name, padding, 0)
    if any(items) and mode != "pad":
        raise ValueError(
            f"For '{op}', '{name}' must be 0 unless 'pad_mode' is 'pad', but got {padding} with {pad_mode!r}."
        )
    if mode == "same":
        return None
    if len(items) == 2 * rank:
        return tuple(zip(items[::2], items[1::2]))
    return tuple([(item, item) for item in check.per_axis(op, name, padding, rank, 0)])


@remembering
def sliding(
    op: str,
    rank: int,
    kernel_size: object,
    stride: object,
    pad_mode: object = "pad",
    padding: object = 0,
    dilation: object = 1,
    ceil_mode: object = False,
    data_format: object = None,
) -> Geometry:
    """Check an operator's arguments. A stride of None is the kernel size."""
    last = is_channels_last(op, data_format, rank)
    kernel = spatial(op, "kernel_size", kernel_size, rank, last)
    return Geometry(
        op,
        last,
        kernel,
        kernel if stride is None else spatial(op, "stride", stride, rank, last),
        spatial(op, "dilation", dilation, rank, last),
        margins(op, "padding", pad_mode, padding, rank),
        check.boolean(op, "ceil_mode", ceil_mode),
        str(pad_mode).lower() == "valid",
    )


def half_padded(geometry: Geometry) -> Geometry:
    """Return `geometry` if no margin is more than half of a window, as the operators modelled on PyTorch require."""
    if any(2 * max(pair) > span for pair, span in zip(geometry.margins or (), geometry.spans())):
        raise ValueError(
            f"For '{geometry.op}', 'padding' must be at most half of the window {geometry.spans()},"
            f" but got {geometry.margins}."
        )
    return geometry


def adaptive(op: str, rank: int, output_size: object) -> AdaptiveGeometry:
    """Check an `output_size`: one int, or an int or None for each axis."""
    items = (
        list(output_size)
        if isinstance(output_size, tuple | list)
        else [check.integer(op, "output_size", output_size)] * rank
    )
    if len(items) != rank:
        raise ValueError(f"For '{op}', 'output_size' must be an int or have {rank} entries, but got {output_size}.")
    return AdaptiveGeometry(
        op, False, tuple([None if n is None else check.positive_int(op, "output_size", n) for n in items])
    )
