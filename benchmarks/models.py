"""The networks that are timed. Each takes a kit and returns its forward function."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial, reduce
from typing import Any, NamedTuple

import numpy as np
from kits import Layer


def chain(*layers: Layer) -> Layer:
    def forward(x: Any) -> Any:
        for layer in layers:
            x = layer(x)
        return x

    return forward


def flatten(x: Any) -> Any:
    return x.reshape(x.shape[0], -1)


def pooled(x: Any) -> Any:
    return x.mean((2, 3))


def normed(kit: Any, a: int, b: int, size: int, stride: int = 1, groups: int = 1, rank: int = 2) -> Layer:
    return chain(kit.conv(rank, a, b, size, stride, size // 2, groups), kit.batch_norm(rank, b))


def residual(body: Layer, shortcut: Layer) -> Layer:
    return lambda x: body(x) + shortcut(x)


def lenet(kit: Any) -> Layer:
    features = [kit.conv(2, 1, 6, 5, bias=True), kit.relu, kit.max_pool(2, 2, 2)]
    features += [kit.conv(2, 6, 16, 5, bias=True), kit.relu, kit.max_pool(2, 2, 2)]
    return chain(*features, flatten, kit.dense(400, 120), kit.relu, kit.dense(120, 84), kit.relu, kit.dense(84, 10))


def mlp(kit: Any) -> Layer:
    return chain(kit.dense(784, 1000), kit.relu, kit.dense(1000, 500), kit.relu, kit.dense(500, 10))


def resnet(kit: Any, depths: tuple[int, ...] = (2, 2, 2, 2), bottleneck: bool = False) -> Layer:
    layers, channels = [normed(kit, 3, 64, 7, 2), kit.relu, kit.max_pool(2, 3, 2, 1)], 64
    for stage, depth in enumerate(depths):
        for block in range(depth):
            width, stride = 64 << stage, 2 if stage and not block else 1
            out = 4 * width if bottleneck else width
            if bottleneck:
                parts = [
                    normed(kit, channels, width, 1),
                    normed(kit, width, width, 3, stride),
                    normed(kit, width, out, 1),
                ]
            else:
                parts = [normed(kit, channels, width, 3, stride), normed(kit, width, out, 3)]
            body = reduce(lambda first, second: chain(first, kit.relu, second), parts)
            shortcut = chain() if (stride, channels) == (1, out) else normed(kit, channels, out, 1, stride)
            layers, channels = [*layers, residual(body, shortcut), kit.relu], out
    return chain(*layers, pooled, kit.dense(channels, 1000))


def mobile_blocks(kit: Any) -> Layer:
    layers, channels = [normed(kit, 3, 32, 3, 2), kit.relu6], 32
    for out, stride, ratio in (
        (16, 1, 1),
        (24, 2, 6),
        (24, 1, 6),
        (32, 2, 6),
        (32, 1, 6),
        (32, 1, 6),
        (64, 2, 6),
        (64, 1, 6),
    ):
        wide = channels * ratio
        expand = [normed(kit, channels, wide, 1), kit.relu6] if ratio > 1 else []
        body = chain(*expand, normed(kit, wide, wide, 3, stride, wide), kit.relu6, normed(kit, wide, out, 1))
        layers.append(residual(body, chain()) if (stride, channels) == (1, out) else body)
        channels = out
    return chain(*layers, pooled, kit.dense(channels, 10))


def unet(kit: Any) -> Layer:
    def double(a: int, b: int) -> Layer:
        return chain(normed(kit, a, b, 3, rank=3), kit.relu, normed(kit, b, b, 3, rank=3), kit.relu)

    down, bottom = double(1, 16), chain(kit.max_pool(3, 2, 2), double(16, 32), kit.up(32, 16))
    up = chain(double(32, 16), kit.conv(3, 16, 3, 1, bias=True))

    def forward(x: Any) -> Any:
        skip = down(x)
        return up(kit.concat([skip, bottom(skip)], 1))

    return forward


def transformer(kit: Any, width: int = 192, heads: int = 4, depth: int = 4) -> Layer:
    def attention() -> Layer:
        project, merge = kit.dense(width, 3 * width), kit.dense(width, width)

        def forward(x: Any) -> Any:
            batch, length, _ = x.shape
            parts = kit.permute(project(x).reshape(batch, length, 3, heads, -1), (2, 0, 3, 1, 4))
            weights = kit.softmax(parts[0] @ kit.permute(parts[1], (0, 1, 3, 2)) * (width // heads) ** -0.5, -1)
            return merge(kit.permute(weights @ parts[2], (0, 2, 1, 3)).reshape(batch, length, width))

        return forward

    layers = [kit.embedding(1000, width)]
    for _ in range(depth):
        layers.append(residual(chain(kit.layer_norm(width), attention()), chain()))
        feed = chain(kit.layer_norm(width), kit.dense(width, 4 * width), kit.gelu, kit.dense(4 * width, width))
        layers.append(residual(feed, chain()))
    return chain(*layers, kit.layer_norm(width), lambda x: x.mean(1), kit.dense(width, 10))


def lstm(kit: Any) -> Layer:
    return chain(kit.lstm(128, 256, 2), lambda result: result[0][:, -1], kit.dense(256, 10))


class Model(NamedTuple):
    """A network, the shape of its input, and for training that of its labels."""

    build: Callable[[Any], Layer]
    shape: tuple[int, ...]
    labels: tuple[int, ...] | None = None
    takes_tokens: bool = False

    def prepare(self, kit: Any) -> Callable[[], np.ndarray]:
        """Return a function that takes one step and gives the loss or the logits."""
        random = np.random.default_rng(1)
        x = (
            random.integers(0, 1000, self.shape)
            if self.takes_tokens
            else random.standard_normal(self.shape, np.float32)
        )
        if self.labels is None:
            return kit.inference(self.build(kit), x)
        return kit.training(self.build(kit), x, random.integers(0, 3, self.labels))


resnet50 = partial(resnet, depths=(3, 4, 6, 3), bottleneck=True)
MODELS = {
    "LeNet training, 48": Model(lenet, (48, 1, 32, 32), (48,)),
    "MLP training, 128": Model(mlp, (128, 784), (128,)),
    "ResNet-18 training, 12x160²": Model(resnet, (12, 3, 160, 160), (12,)),
    "ResNet-18 inference, 1x224²": Model(resnet, (1, 3, 224, 224)),
    "ResNet-18 inference, 12x192²": Model(resnet, (12, 3, 192, 192)),
    "ResNet-50 training, 8x160²": Model(resnet50, (8, 3, 160, 160), (8,)),
    "ResNet-50 inference, 1x224²": Model(resnet50, (1, 3, 224, 224)),
    "MobileNetV2 blocks training, 12x160²": Model(mobile_blocks, (12, 3, 160, 160), (12,)),
    "3-D U-Net training, 2x24x40x40": Model(unet, (2, 1, 24, 40, 40), (2, 24, 40, 40)),
    "Transformer training, 8x160x192": Model(transformer, (8, 160), (8,), takes_tokens=True),
    "LSTM training, 32x50x256": Model(lstm, (32, 50, 128), (32,)),
}
