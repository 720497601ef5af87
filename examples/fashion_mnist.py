"""Train a convolutional network on Fashion-MNIST with `Model.train`, and resume if it is interrupted.

Fashion-MNIST (Zalando Research) is four files in MNIST's format: https://github.com/zalandoresearch/fashion-mnist
A run that is resumed with the same options ends with the same weights as one that was never stopped.
"""

from __future__ import annotations

import argparse
import re
import sys
from pathlib import Path

import mindspore as ms
from mindspore import dataset as ds, nn, train


def network() -> nn.Cell:
    def block(channels: int, filters: int) -> list[nn.Cell]:
        return [nn.Conv2d(channels, filters, 3), nn.BatchNorm2d(filters), nn.ReLU(), nn.MaxPool2d(2, 2)]

    head = [nn.Flatten(), nn.Dense(64 * 7 * 7, 128, activation="relu"), nn.Dropout(p=0.3), nn.Dense(128, 10)]
    return nn.SequentialCell([*block(1, 32), *block(32, 64), *head])


def batches(folder: Path, usage: str, batch_size: int) -> ds.Dataset:
    is_training = usage == "train"
    rows = ds.FashionMnistDataset(str(folder), usage, shuffle=is_training)
    rows = rows.map(ds.vision.ToTensor(), "image").map(ds.transforms.TypeCast(ms.int32), "label")
    return rows.batch(batch_size, drop_remainder=is_training)


def latest_checkpoint(folder: Path) -> tuple[int, Path | None]:
    """Return the last epoch that was saved in `folder`, and its file."""
    found = [(int(m[1]), path) for path in folder.glob("*.ckpt") if (m := re.fullmatch(r"epoch-(\d+)", path.stem))]
    return max(found, default=(0, None))


def parse(arguments: list[str] | None) -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--data", type=Path, required=True, metavar="DIR", help="folder of the files, gzipped or not")
    parser.add_argument("--epochs", type=int, default=5, help="length of the whole run (default: %(default)s)")
    parser.add_argument("--batch-size", type=int, default=128, help="images in a step (default: %(default)s)")
    parser.add_argument(
        "--checkpoints",
        type=Path,
        default=Path("fashion_mnist_run"),
        metavar="DIR",
        help="folder for a checkpoint of each epoch (default: %(default)s)",
    )
    parser.add_argument("--resume", action="store_true", help="go on from the last checkpoint")
    parser.add_argument("--stop-after", type=int, metavar="EPOCH", help="stop early, to resume later")
    parser.add_argument("--seed", type=int, default=1, help="seed of weights, order and dropout (default: %(default)s)")
    parser.add_argument("--eager", action="store_true", help="run operator by operator instead of compiling the step")
    options = parser.parse_args(arguments)
    if min(options.epochs, options.batch_size, options.stop_after or 1) < 1 or options.seed < 0:
        parser.error("--epochs, --batch-size and --stop-after must be positive, and --seed must not be negative")
    return options


def main(arguments: list[str] | None = None) -> float:
    options = parse(arguments)
    done, checkpoint = latest_checkpoint(options.checkpoints)
    if checkpoint and not options.resume:
        sys.exit(f"{options.checkpoints} holds an earlier run. Pass --resume, or other --checkpoints.")
    try:
        training, test = (batches(options.data, usage, options.batch_size) for usage in ("train", "test"))
        steps, _ = training.get_dataset_size(), test.get_dataset_size()
    except (OSError, RuntimeError, ValueError) as error:
        sys.exit(str(error))
    if not steps:
        sys.exit(f"{options.data} has fewer training images than one batch of {options.batch_size}.")

    ms.set_context(mode=ms.PYNATIVE_MODE if options.eager else ms.GRAPH_MODE)
    ms.set_seed(options.seed)
    net = network()
    optimizer = nn.Adam(net.trainable_params(), nn.CosineDecayLR(0.0, 2e-3, options.epochs * steps))
    model = train.Model(net, nn.CrossEntropyLoss(), optimizer, metrics={"accuracy"})
    if checkpoint:
        ms.load_checkpoint(str(checkpoint), model.train_network)
        print(f"Resuming after epoch {done}")

    saver = train.ModelCheckpoint(
        lambda run: f"epoch-{run.cur_epoch_num}",
        options.checkpoints,
        train.CheckpointConfig(steps, keep_checkpoint_max=2),
    )
    for epoch in range(done + 1, min(options.epochs, options.stop_after or options.epochs) + 1):
        # Checkpoints hold no random state, so each epoch's order and dropout come from a seed of its own.
        ms.set_seed(options.seed * 1000 + epoch)
        model.train(epoch, training, [train.LossMonitor(steps), train.TimeMonitor(), saver], initial_epoch=epoch - 1)
    accuracy: float = model.eval(test)["accuracy"]
    print(f"Test accuracy: {accuracy:.2%}")
    return accuracy


if __name__ == "__main__":
    main()
