"""The single operators that are timed: eagerly, from row-major inputs to a row-major NumPy result."""

from __future__ import annotations

import importlib
from collections.abc import Callable
from math import prod
from typing import Any, NamedTuple

import numpy as np

Shape = tuple[int, ...]


class Indices(NamedTuple):
    """An input of integers below `limit`; with `rising`, distinct along the flattened axes after the second."""

    shape: Shape
    limit: int
    rising: bool = False

    def draw(self, random: np.random.Generator) -> np.ndarray:
        if not self.rising:
            return random.integers(0, self.limit, self.shape)
        gap = self.limit // prod(self.shape[2:])
        return np.arange(prod(self.shape[2:])).reshape(self.shape[2:]) * gap + random.integers(0, gap, self.shape)


class Operator(NamedTuple):
    """`ours` and `theirs` take their framework's top module and then the inputs."""

    inputs: list[Shape | Indices]
    ours: Callable[..., Any]
    theirs: Callable[..., Any]
    flops: int = 0
    unread: int = 0
    """Elements of the inputs that need not be read."""

    def traffic(self, result_bytes: int) -> int:
        """Return the fewest bytes that must be read and written."""
        sizes = [8 * prod(x.shape) if isinstance(x, Indices) else 4 * prod(x) for x in self.inputs]
        return sum(sizes) - 4 * self.unread + result_bytes

    def arrays(self) -> list[np.ndarray]:
        random = np.random.default_rng(2)
        return [
            x.draw(random) if isinstance(x, Indices) else random.standard_normal(x, np.float32) for x in self.inputs
        ]

    def prepare(self, kit: Any) -> Callable[[], np.ndarray]:
        inputs = [kit.tensor(array) for array in self.arrays()]
        if hasattr(kit, "torch"):
            return kit.function(lambda *given: self.theirs(kit.torch, *given), inputs)
        return lambda: self.ours(kit.ms, *inputs).asnumpy()


def gradients() -> Any:
    return importlib.import_module("mindspore.ops.operations._grad_ops")


def alike(name: str, shapes: list[Shape | Indices], *settings: Any) -> Operator:
    """An operator that has the same name and leading arguments in both frameworks."""
    return Operator(
        shapes,
        lambda ms, *inputs: getattr(ms.ops, name)(*inputs, *settings),
        lambda torch, *inputs: getattr(torch.nn.functional, name)(*inputs, *settings),
    )


def convolutions(name: str, x: Shape, weight: Shape, stride: int, groups: int) -> dict[str, Operator]:
    pad, side = weight[2] // 2, (x[2] - 1) // stride + 1
    y = (x[0], weight[0], side, side)
    settings = {"pad_mode": "pad", "pad": pad, "stride": stride, "group": groups}
    flops, rest = 2 * prod(y) * prod(weight[1:]), (stride, pad, 1, groups)
    return {
        f"conv {name}": Operator(
            [x, weight],
            lambda ms, x, w: ms.ops.conv2d(x, w, None, stride, "pad", pad, 1, groups),
            lambda torch, x, w: torch.conv2d(x, w, None, *rest),
            flops,
        ),
        f"conv {name}, input gradient": Operator(
            [y, weight],
            lambda ms, dy, w: ms.ops.Conv2DBackpropInput(weight[0], weight[2], **settings)(dy, w, x),
            lambda torch, dy, w: torch.nn.grad.conv2d_input(x, w, dy, *rest),
            flops,
        ),
        f"conv {name}, weight gradient": Operator(
            [y, x],
            lambda ms, dy, x: gradients().Conv2DBackpropFilter(weight[0], weight[2], **settings)(dy, x, weight),
            lambda torch, dy, x: torch.nn.grad.conv2d_weight(x, weight, dy, *rest),
            flops,
        ),
    }


def matmul(rows: int, depth: int, columns: int) -> Operator:
    return Operator(
        [(rows, depth), (depth, columns)], lambda _, a, b: a @ b, lambda _, a, b: a @ b, 2 * rows * depth * columns
    )


def reduction(name: str, axis: int) -> Operator:
    return Operator(
        [(150, 201, 250)], lambda ms, x: getattr(ms.ops, name)(x, axis), lambda torch, x: getattr(torch, name)(x, axis)
    )


def _max_pool_gradient(torch: Any, x: Any, out: Any, grad: Any) -> Any:
    indices = torch.nn.functional.max_pool2d(x, 2, 2, return_indices=True)[1]
    return torch.ops.aten.max_pool2d_with_indices_backward(grad, x, [2, 2], [2, 2], [0, 0], [1, 1], False, indices)


def _batch_norm(ms: Any, x: Any, weight: Any, bias: Any) -> Any:
    return ms.ops.batch_norm(x, weight * 0, weight * 0, weight, bias, True)


OPERATORS = {
    "max pool 1-D": Operator(
        [(32, 64, 2001)], lambda ms, x: ms.nn.MaxPool1d(3, 2)(x), lambda torch, x: torch.max_pool1d(x, 3, 2)
    ),
    "max pool 2-D 3x3": alike("max_pool2d", [(9, 64, 113, 113)], 3, 2),
    "max pool 2-D padded": alike("max_pool2d", [(8, 48, 57, 57)], 3, 1, 1),
    "max pool 3-D": alike("max_pool3d", [(2, 24, 32, 50, 50)], 2, 2),
    "avg pool 1-D": alike("avg_pool1d", [(32, 64, 2001)], 4, 4),
    "avg pool 2-D": alike("avg_pool2d", [(9, 64, 113, 113)], 3, 2, 1),
    "avg pool 3-D": alike("avg_pool3d", [(2, 24, 32, 50, 50)], 2, 2),
    "adaptive avg pool 1-D": alike("adaptive_avg_pool1d", [(32, 64, 2001)], 100),
    "adaptive avg pool 2-D": alike("adaptive_avg_pool2d", [(16, 96, 45, 45)], 7),
    "adaptive avg pool 3-D": alike("adaptive_avg_pool3d", [(4, 32, 20, 30, 30)], 1),
    "adaptive max pool 1-D": alike("adaptive_max_pool1d", [(32, 64, 2001)], 100),
    "adaptive max pool 2-D": alike("adaptive_max_pool2d", [(16, 96, 45, 45)], 7),
    "adaptive max pool 3-D": alike("adaptive_max_pool3d", [(4, 32, 20, 30, 30)], 6),
    "max unpool 1-D": alike("max_unpool1d", [(32, 64, 1000), Indices((32, 64, 1000), 2000, True)], 2),
    "max unpool 2-D": alike("max_unpool2d", [(8, 64, 50, 50), Indices((8, 64, 50, 50), 10000, True)], 2),
    "max unpool 3-D": alike("max_unpool3d", [(2, 24, 16, 25, 25), Indices((2, 24, 16, 25, 25), 80000, True)], 2),
    "MaxPoolGrad": Operator(
        [(8, 64, 100, 100), (8, 64, 50, 50), (8, 64, 50, 50)],
        lambda ms, *inputs: gradients().MaxPoolGrad(2, 2)(*inputs),
        _max_pool_gradient,
        unread=8 * 64 * 50 * 50,
    ),
    "SliceGrad": Operator(
        [(60, 200, 250), (64, 301, 333)],
        lambda ms, dy, x: gradients().SliceGrad()(dy, x, (2, 50, 41), dy.shape),
        lambda torch, dy, x: torch.nn.functional.pad(dy, (41, 42, 50, 51, 2, 2)),
        unread=64 * 301 * 333,
    ),
    "Conv3DTranspose": Operator(
        [(2, 32, 12, 20, 20), (32, 24, 3, 3, 3)],
        lambda ms, x, w: ms.ops.Conv3DTranspose(32, 24, 3, pad_mode="pad", pad=1, stride=2, output_padding=1)(x, w),
        lambda torch, x, w: torch.conv_transpose3d(x, w, None, 2, 1, 1),
        2 * 2 * 32 * 12 * 20 * 20 * 24 * 27,
    ),
    **convolutions("plain", (8, 96, 48, 48), (96, 96, 3, 3), 1, 1),
    **convolutions("strided", (8, 60, 57, 57), (120, 60, 3, 3), 2, 1),
    **convolutions("grouped", (8, 128, 30, 30), (128, 16, 3, 3), 1, 8),
    **convolutions("depthwise", (8, 144, 56, 56), (144, 1, 3, 3), 1, 144),
    "matmul square": matmul(1002, 768, 1216),
    "matmul skinny": matmul(12, 2000, 3000),
    "matmul tall": matmul(20000, 150, 40),
    "matmul vector": matmul(1, 2500, 3000),
    "softmax last axis": alike("softmax", [(4000, 1001)], -1),
    "softmax middle axis": alike("softmax", [(8, 21, 150, 150)], 1),
    "layer norm": Operator(
        [(6000, 768), (768,), (768,)],
        lambda ms, x, w, b: ms.ops.layer_norm(x, (768,), w, b),
        lambda torch, x, w, b: torch.layer_norm(x, (768,), w, b),
    ),
    "batch norm": Operator(
        [(16, 72, 57, 57), (72,), (72,)],
        _batch_norm,
        lambda torch, x, w, b: torch.nn.functional.batch_norm(x, None, None, w, b, True),
    ),
    **{f"{name} axis {axis}": reduction(name, axis) for name in ("sum", "amax") for axis in range(3)},
    "transpose": Operator([(2003, 2500)], lambda ms, x: x.T, lambda torch, x: x.T.contiguous()),
    "transpose 4-D": Operator(
        [(16, 72, 57, 57)], lambda ms, x: x.permute(0, 2, 3, 1), lambda torch, x: x.permute(0, 2, 3, 1).contiguous()
    ),
    "concat": Operator(
        [(16, 40, 57, 57), (16, 24, 57, 57)],
        lambda ms, a, b: ms.ops.concat([a, b], 1),
        lambda torch, a, b: torch.cat([a, b], 1),
    ),
    "gather": Operator(
        [(30000, 200), Indices((20000,), 30000)],
        lambda ms, x, rows: ms.ops.gather(x, rows, 0),
        lambda torch, x, rows: x.index_select(0, rows),
        unread=10000 * 200,
    ),
    "scatter-add": Operator(
        [(10000, 200), Indices((20000,), 10000), (20000, 200)],
        lambda ms, x, rows, updates: ms.ops.tensor_scatter_add(x, rows.reshape(-1, 1), updates),
        lambda torch, x, rows, updates: x.index_add(0, rows, updates),
    ),
}


def _tiny_chain(_: Any, x: Any, y: Any) -> Any:
    for _ in range(50):
        x = (x * y + y).tanh()
    return x


TINY = {"150 tiny operators": Operator([(4, 4), (4, 4)], _tiny_chain, _tiny_chain)}
