"""Train a 3-D U-Net to tell balls from boxes in noisy generated volumes, and save its result as a picture."""

from __future__ import annotations

import argparse
from itertools import pairwise
from pathlib import Path

import numpy as np
from PIL import Image
from tqdm import trange

import mindspore as ms
from mindspore import nn, ops

COLOURS = np.array([[20, 20, 30], [240, 160, 40], [60, 150, 240]], np.uint8)
"""Of the classes: background, ball and box."""


def volumes(count: int, size: int, generator: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
    """Return noisy volumes that each hold a bright ball and a dark box, and the class of every voxel."""
    grid, labels = np.indices((size,) * 3), np.zeros((count, size, size, size), np.int32)
    for volume in labels:
        for label, order in ((2, np.inf), (1, 2)):
            offsets = grid - generator.uniform(0.25, 0.75, (3, 1, 1, 1)) * size
            volume[np.linalg.norm(offsets, order, axis=0) < generator.uniform(0.17, 0.27) * size] = label
    return (np.array([0, 1, -1])[labels] + generator.normal(0, 1, labels.shape))[:, None].astype(np.float32), labels


def stage(inputs: int, outputs: int) -> nn.SequentialCell:
    halves = [[nn.Conv3d(n, outputs, 3), nn.BatchNorm3d(outputs), nn.ReLU()] for n in (inputs, outputs)]
    return nn.SequentialCell(halves[0] + halves[1])


class UNet(nn.Cell):
    def __init__(self, widths: tuple[int, ...] = (8, 16, 32)) -> None:
        super().__init__()
        self.down = nn.CellList([stage(inputs, outputs) for inputs, outputs in zip((1, *widths), widths)])
        self.grow = nn.CellList([nn.Conv3dTranspose(wide, narrow, 2, 2) for narrow, wide in pairwise(widths)])
        self.up = nn.CellList([stage(2 * width, width) for width in widths[:-1]])
        self.pool, self.head = nn.MaxPool3d(2, 2), nn.Conv3d(widths[0], len(COLOURS), 1, has_bias=True)

    def construct(self, x: ms.Tensor) -> ms.Tensor:
        skipped = []
        for level, down in enumerate(self.down):
            x = down(self.pool(x) if level else x)
            skipped.append(x)
        for level in reversed(range(len(self.up))):
            x = self.up[level](ops.concat([skipped[level], self.grow[level](x)], 1))
        return self.head(x)


def picture(images: np.ndarray, labels: np.ndarray, guesses: np.ndarray) -> Image.Image:
    """Show the middle slice of each volume in a column: the input, the truth and the network's answer."""
    grey = np.clip(128 + 50 * images[:, 0, ..., None], 0, 255).astype(np.uint8).repeat(3, -1)
    rows = [np.hstack(list(row[:, labels.shape[1] // 2])) for row in (grey, COLOURS[labels], COLOURS[guesses])]
    zoom = max(160 // labels.shape[1], 1)
    return Image.fromarray(np.vstack(rows).repeat(zoom, 0).repeat(zoom, 1))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--steps", type=int, default=150, help="training steps of two volumes (default: 150)")
    parser.add_argument("--size", type=int, default=32, help="voxels along an edge, a multiple of 4 (default: 32)")
    parser.add_argument("--output", type=Path, default=Path("segmentation.png"), help="(default: segmentation.png)")
    options = parser.parse_args()
    if options.steps < 1 or options.size < 8 or options.size % 4:
        parser.error("--steps must be at least 1, and --size a multiple of 4 from 8 on")
    if not options.output.parent.is_dir() or options.output.suffix.lower() not in Image.registered_extensions():
        parser.error("--output must name an image file in a folder that exists")
    ms.set_context(mode=ms.GRAPH_MODE)
    ms.set_seed(0)

    net, generator = UNet(), np.random.default_rng(0)
    optimizer = nn.Adam(net.trainable_params(), 0.01)
    step = nn.TrainOneStepCell(nn.WithLossCell(net, nn.CrossEntropyLoss()), optimizer).set_train()
    for _ in (progress := trange(options.steps, disable=None)):
        loss = step(*map(ms.Tensor, volumes(2, options.size, generator)))
        progress.set_postfix(loss=f"{float(loss):.3f}", refresh=False)

    images, labels = volumes(6, options.size, generator)
    guesses = net.set_train(False)(ms.Tensor(images)).argmax(1).asnumpy()
    dice = [2 * np.sum((guesses == n) & (labels == n)) / (np.sum(guesses == n) + np.sum(labels == n)) for n in (1, 2)]
    picture(images, labels, guesses).save(options.output)
    print(f"Dice {dice[0]:.3f} for balls and {dice[1]:.3f} for boxes, on 6 new volumes; see {options.output}")


if __name__ == "__main__":
    main()
