"""Train a small convolutional network to read handwritten digits, or other images in MNIST's format."""

from __future__ import annotations

import argparse
import gzip
import math
import sys
import time
from pathlib import Path

import numpy as np
from tqdm import tqdm

import mindspore as ms
from mindspore import nn

Split = tuple[np.ndarray, np.ndarray]
BATCH = 64


def bundled_digits() -> tuple[Split, Split]:
    """Return scikit-learn's 8x8 digits (E. Alpaydin and C. Kaynak, UCI), with a fifth held out for testing."""
    from sklearn.datasets import load_digits

    digits = load_digits()
    images, labels = (digits.images[:, None] / 16).astype(np.float32), digits.target.astype(np.int32)
    held_out = np.random.default_rng(0).permutation(len(labels)) % 5 == 0
    return (images[~held_out], labels[~held_out]), (images[held_out], labels[held_out])


def read_idx(folder: Path, name: str, rank: int) -> np.ndarray:
    """Read an array of bytes from the file `name`, which may be gzipped and may have a dot before "idx"."""
    paths = [folder / (stem + end) for stem in (name, name.replace("-idx", ".idx")) for end in ("", ".gz")]
    path = next((path for path in paths if path.is_file()), None)
    if path is None:
        sys.exit(f"{folder} has neither {name} nor {name}.gz")
    try:
        content = gzip.decompress(path.read_bytes()) if path.suffix == ".gz" else path.read_bytes()
        if content[:4] != bytes([0, 0, 8, rank]):
            raise ValueError("its header is not that of such a file")
        return np.frombuffer(content, np.uint8, offset=4 + 4 * rank).reshape(np.frombuffer(content, ">u4", rank, 4))
    except (OSError, EOFError, ValueError) as error:
        sys.exit(f"{path} is cut short or not in MNIST's format: {error}")


def mnist_split(folder: Path, prefix: str) -> Split:
    images = read_idx(folder, f"{prefix}-images-idx3-ubyte", 3)
    labels = read_idx(folder, f"{prefix}-labels-idx1-ubyte", 1)
    if len(images) != len(labels):
        sys.exit(f"{folder} has {len(images)} {prefix} images but {len(labels)} labels")
    return images[:, None].astype(np.float32) / 255, labels.astype(np.int32)


def network(height: int, width: int, classes: int) -> nn.Cell:
    def block(channels: int, filters: int) -> list[nn.Cell]:
        return [nn.Conv2d(channels, filters, 3), nn.BatchNorm2d(filters), nn.ReLU(), nn.MaxPool2d(2, 2)]

    features = 64 * (height // 4) * (width // 4)
    head = [nn.Flatten(), nn.Dense(features, 128, activation="relu"), nn.Dropout(p=0.2), nn.Dense(128, classes)]
    return nn.SequentialCell(*block(1, 32), *block(32, 64), *head)


def train(net: nn.Cell, images: np.ndarray, labels: np.ndarray, epochs: int) -> None:
    batches = math.ceil(len(labels) / BATCH)
    rates = np.linspace(2e-3, 0, epochs * batches, endpoint=False).tolist()
    step = nn.TrainOneStepCell(nn.WithLossCell(net, nn.CrossEntropyLoss()), nn.Adam(net.trainable_params(), rates))
    step.set_train()
    with tqdm(total=len(rates), desc="training", unit="step", disable=None) as progress:
        for _ in range(epochs):
            for rows in np.array_split(np.random.permutation(len(labels)), batches):
                loss = step(ms.Tensor(images[rows]), ms.Tensor(labels[rows]))
                progress.set_postfix(loss=f"{loss:.3f}", refresh=False)
                progress.update()


def accuracy(net: nn.Cell, images: np.ndarray, labels: np.ndarray) -> float:
    net.set_train(False)
    guesses = [net(ms.Tensor(images[at : at + 500])).argmax(1).asnumpy() for at in range(0, len(labels), 500)]
    return float(np.mean(np.concatenate(guesses) == labels))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, metavar="DIR", help="MNIST-format files (default: scikit-learn's digits)")
    parser.add_argument("--mode", choices=["graph", "pynative"], default="graph", help="compiled or eager steps")
    parser.add_argument("--epochs", type=int, help="passes over the training set (default: 20, or 2 with --data)")
    options = parser.parse_args()
    if options.epochs is not None and options.epochs < 1:
        parser.error("--epochs must be at least 1")
    ms.set_context(mode=ms.GRAPH_MODE if options.mode == "graph" else ms.PYNATIVE_MODE)
    ms.set_seed(0)

    folder = options.data
    training, test = (mnist_split(folder, "train"), mnist_split(folder, "t10k")) if folder else bundled_digits()
    net, start = network(*training[0].shape[2:], int(training[1].max()) + 1), time.perf_counter()
    train(net, *training, options.epochs or (2 if folder else 20))
    print(f"test accuracy {accuracy(net, *test):.1%} on {len(test[1])} images, in {time.perf_counter() - start:.1f} s")


if __name__ == "__main__":
    main()
