"""Rows per second through three input pipelines, beside MindSpore's own and a PyTorch DataLoader.

    python benchmarks/data_pipeline.py --mindspore PYTHON --torch PYTHON

Each side runs in a process of its own, with one worker and with one for each core (PyTorch also with none), and its
best rate counts. A rate is that of the fastest epoch after a warm-up. PyTorch's side does what torchvision would, with
Pillow and tensor operations. `--clock cpu` counts the processor time of the main process instead, and so uses no
worker processes: that compares the work done on a busy machine.
"""

import argparse
import json
import os
import random
import struct
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
from PIL import Image

MEAN, STD = [123.675, 116.28, 103.53], [58.395, 57.12, 57.375]
BATCH = 32
WORKLOADS = {
    "jpeg": "JPEG folder: decode, random crop, flip, normalise",
    "jpeg-resized": "JPEG folder: decode, random resized crop, flip, normalise",
    "mnist": "MNIST in memory: resize, rescale, normalise",
    "generator": "GeneratorDataset of 16 floats and a label",
}


def make_data(folder, images, rows):
    """Write JPEGs of ImageNet's usual size and weight, and files in MNIST's format."""
    draws = np.random.default_rng(0)
    for number in range(images):
        smooth = Image.fromarray(draws.integers(256, size=(38, 50, 3), dtype=np.uint8)).resize(
            (500, 375), Image.BICUBIC
        )
        pixels = np.clip(np.asarray(smooth) + draws.normal(0, 8, (375, 500, 3)), 0, 255).astype(np.uint8)
        (folder / "jpeg" / str(number % 8)).mkdir(parents=True, exist_ok=True)
        Image.fromarray(pixels).save(folder / "jpeg" / str(number % 8) / f"{number}.jpg", quality=90)
    (folder / "train-images-idx3-ubyte").write_bytes(struct.pack(">4I", 2051, rows, 28, 28) + draws.bytes(rows * 784))
    (folder / "train-labels-idx1-ubyte").write_bytes(
        struct.pack(">2I", 2049, rows) + bytes(n % 10 for n in range(rows))
    )


class SmallRows:
    def __init__(self, folder):
        self.labels = np.fromfile(folder / "train-labels-idx1-ubyte", np.uint8, offset=8).astype(np.int32)
        self.features = np.random.default_rng(0).random((len(self.labels), 16), np.float32)

    def __getitem__(self, index):
        return self.features[index], self.labels[index]

    def __len__(self):
        return len(self.labels)


def mindspore_loader(workload, folder, workers):
    import mindspore as ms
    import mindspore.dataset as ds
    from mindspore.dataset import transforms, vision

    parallel = {"num_parallel_workers": workers}
    if workload == "generator":
        data = ds.GeneratorDataset(SmallRows(folder), ["x", "label"], **parallel)
    elif workload == "mnist":
        steps = [vision.Resize((32, 32)), vision.Rescale(1 / 255, 0), vision.Normalize([0.1307], [0.3081])]
        data = ds.MnistDataset(str(folder), "train", **parallel).map([*steps, vision.HWC2CHW()], "image", **parallel)
        data = data.map(transforms.TypeCast(ms.int32), "label", **parallel)
    else:
        steps = (
            [vision.Decode(), vision.RandomCrop(224)] if workload == "jpeg" else [vision.RandomCropDecodeResize(224)]
        )
        steps += [vision.RandomHorizontalFlip(), vision.Normalize(MEAN, STD), vision.HWC2CHW()]
        data = ds.ImageFolderDataset(str(folder / "jpeg"), **parallel).map(steps, "image", **parallel)
    return data.batch(BATCH, **parallel).create_tuple_iterator()


def random_box(workload, width, height):
    for _ in range(10):
        area, ratio = width * height * random.uniform(0.08, 1), (4 / 3) ** random.uniform(-1, 1)
        across, down = (
            (224, 224) if workload == "jpeg" else (round((area * ratio) ** 0.5), round((area / ratio) ** 0.5))
        )
        if across <= width and down <= height:
            left, top = random.randint(0, width - across), random.randint(0, height - down)
            return left, top, left + across, top + down
    return 0, 0, width, height


def torch_loader(workload, folder, workers):
    import torch

    def normalised(image, mean, std):
        pixels = torch.from_numpy(np.atleast_3d(np.array(image)))
        return pixels.permute(2, 0, 1).contiguous().float().sub_(mean).div_(std)

    class Jpegs:
        paths = tuple(sorted((folder / "jpeg").glob("*/*")))
        mean, std = torch.tensor([MEAN, STD]).view(2, 3, 1, 1)

        def __getitem__(self, index):
            image = Image.open(self.paths[index])
            image = image.crop(random_box(workload, *image.size))
            if image.size != (224, 224):
                image = image.resize((224, 224), Image.BILINEAR)
            if random.random() < 0.5:
                image = image.transpose(Image.FLIP_LEFT_RIGHT)
            return normalised(image, self.mean, self.std), int(self.paths[index].parent.name)

        def __len__(self):
            return len(self.paths)

    class Digits(SmallRows):
        images = np.fromfile(folder / "train-images-idx3-ubyte", np.uint8, offset=16).reshape(-1, 28, 28)

        def __getitem__(self, index):
            image = Image.fromarray(self.images[index]).resize((32, 32), Image.BILINEAR)
            return normalised(image, 255 * 0.1307, 255 * 0.3081), int(self.labels[index])

    source = SmallRows(folder) if workload == "generator" else Digits(folder) if workload == "mnist" else Jpegs()
    return torch.utils.data.DataLoader(source, BATCH, True, num_workers=workers, persistent_workers=workers > 0)


def measure(options):
    """Print one side's rates as JSON."""
    is_torch, is_wall = options.side == "torch", options.clock == "wall"
    clock = time.perf_counter if is_wall else time.process_time
    counts = {1, options.cores, *[0] * is_torch} if is_wall else {0 if is_torch else 1}
    rates = {}
    for workload in WORKLOADS:
        for workers in sorted(counts):
            loader = (torch_loader if is_torch else mindspore_loader)(workload, options.folder, workers)
            for epoch in range(1 + options.epochs):
                start = clock()
                rate = sum(batch[0].shape[0] for batch in loader) / (clock() - start)
                rates[workload] = max(rates.get(workload, [0]), [rate * bool(epoch), workers])
            del loader
    print(json.dumps(rates))


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--mindspore", help="a Python that has MindSpore")
    parser.add_argument("--torch", help="a Python that has PyTorch")
    parser.add_argument("--images", type=int, default=2048)
    parser.add_argument("--rows", type=int, default=60000)
    parser.add_argument("--epochs", type=int, default=3)
    parser.add_argument("--clock", choices=["wall", "cpu"], default="wall")
    for name, kind in (("--side", str), ("--folder", Path), ("--cores", int)):
        parser.add_argument(name, type=kind, help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.side:
        return measure(options)

    from sporeling.base.settings import usable_cores

    results = {}
    with tempfile.TemporaryDirectory() as folder:
        make_data(Path(folder), options.images, options.rows)
        for side, python in (("sporeling", sys.executable), ("mindspore", options.mindspore), ("torch", options.torch)):
            if python:
                environment = {k: v for k, v in os.environ.items() if k != "PYTHONPATH" or side == "sporeling"}
                command = [
                    python,
                    __file__,
                    *sys.argv[1:],
                    "--side",
                    side,
                    "--folder",
                    folder,
                    f"--cores={usable_cores()}",
                ]
                output = subprocess.run(command, env=environment, stdout=subprocess.PIPE, text=True, check=True).stdout
                results[side] = json.loads(output.splitlines()[-1])
    print(f"Rows per second of {options.clock} time (workers), in batches of {BATCH} on {usable_cores()} cores\n")
    print(f"| Pipeline | {' | '.join(results)} | over the faster peer |\n" + "|---" * (len(results) + 2) + "|")
    for workload, title in WORKLOADS.items():
        ours, *peers = [rates[workload] for rates in results.values()]
        cells = [f"{rate:,.0f} ({workers})" for rate, workers in (ours, *peers)]
        print(f"| {title} | {' | '.join(cells)} | {f'{ours[0] / max(peers)[0]:.2f}x' if peers else ''} |")
    return None


if __name__ == "__main__":
    main()
