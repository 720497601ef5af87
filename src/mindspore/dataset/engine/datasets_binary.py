"""Image data sets that come as a few binary files, and are held in memory."""

from __future__ import annotations

import functools
import gzip
import math
import struct
import zlib
from collections.abc import Sequence
from pathlib import Path
from typing import ClassVar

import numpy as np

from mindspore.dataset import _checks
from mindspore.dataset._checks import Location
from mindspore.dataset.engine.sources import ArrayDataset, Sampling
from sporeling.base import check
from sporeling.base.bounded import require_room
from sporeling.ir.graph import Array

_DEFLATE_RATIO = 1032
"""No gzipped file unpacks to more times its size."""


class _Stored(ArrayDataset):
    """Reads the parts that `usage` asks for when the first row or the size is needed."""

    _names: ClassVar[tuple[str, ...]] = ("image", "label")
    _usages: ClassVar[tuple[str, ...]] = ("train", "test")

    def __init__(
        self,
        dataset_dir: Location,
        usage: str | None = None,
        num_samples: int | None = None,
        num_parallel_workers: int | None = None,
        shuffle: bool | None = None,
        sampler: Sampling = None,
        num_shards: int | None = None,
        shard_id: int | None = None,
        cache: object = None,
    ) -> None:
        super().__init__(num_parallel_workers, sampler, num_samples, shuffle, num_shards, shard_id, cache)
        self.dataset_dir, self.usage, self.column_names = dataset_dir, usage, list(self._names)
        self._folder = _checks.folder(type(self).__name__, dataset_dir)
        self._parts = _checks.usage(type(self).__name__, usage, self._usages)

    def _read(self, part: str) -> list[Sequence[Array]]:
        """Return the columns of each file of a part."""
        raise NotImplementedError

    def _find(self, *patterns: str) -> list[Path]:
        """Return the files that match the first of `patterns` that any matches."""
        matches = (sorted(filter(Path.is_file, self._folder.glob(pattern))) for pattern in patterns)
        return next(filter(None, matches), [])

    @functools.cached_property
    def _columns(self) -> Sequence[Array]:  # type: ignore[override]
        files = [columns for part in self._parts for columns in self._read(part)]
        if not files:
            present = sorted(path.name for path in self._folder.iterdir())[:8]
            raise RuntimeError(
                f"For '{type(self).__name__}', {self._folder} has no files of this data set for {self._parts}. "
                f"It holds {present}."
            )
        if len(shapes := {columns[0].shape[1:] for columns in files}) > 1:
            raise RuntimeError(f"The files in {self._folder} have images of different shapes: {sorted(shapes)}.")
        return [np.concatenate(parts) for parts in zip(*files)]


def _idx(path: Path, rank: int) -> Array:
    """Read an array of bytes in the IDX format, gzipped or not."""
    try:
        with path.open("rb") as stored:
            is_packed = stored.peek(2).startswith(b"\x1f\x8b")
            file = gzip.GzipFile(fileobj=stored) if is_packed else stored
            magic, *shape = struct.unpack(f">{rank + 1}I", file.read(4 * (rank + 1)))
            if magic != 0x800 + rank or not all(shape[1:]):
                raise ValueError(f"it is no IDX file of bytes in {rank} dimensions")
            size = math.prod(shape)
            if max(size, *shape) > path.stat().st_size * (_DEFLATE_RATIO if is_packed else 1):
                raise ValueError(f"it is too short for the shape {shape} in its header")
            require_room(f"The file {path}", size)
            # Only MNIST's own size of image makes spare bytes harmless. Reading them reaches gzip's checksum.
            data, rest = file.read(size), file.read(1)
            if len(data) < size or (rest and shape[1:] not in ([], [28, 28])):
                raise ValueError(f"its length does not fit the shape {shape} in its header")
            while rest:
                rest = file.read(1 << 20)
    except (ValueError, EOFError, struct.error, zlib.error, gzip.BadGzipFile) as error:
        raise RuntimeError(f"The file {path} is damaged or cut short: {error}") from None
    return np.frombuffer(data, np.uint8).reshape(shape)


class MnistDataset(_Stored):
    """MNIST's IDX files, gzipped or not: `image` is uint8 (28, 28, 1) and `label` uint32."""

    _usages = ("test", "train")

    def _prefix(self, part: str) -> str:
        return "t10k" if part == "test" else part

    def _read(self, part: str) -> list[Sequence[Array]]:
        stems = [f"{self._prefix(part)}-images[-.]idx3-ubyte", f"{self._prefix(part)}-labels[-.]idx1-ubyte"]
        found = [self._find(stem, f"{stem}.gz", f"{stem}/{stem}") for stem in stems]
        if not any(found):
            return []
        if not all(found):
            raise RuntimeError(f"For '{type(self).__name__}', {self._folder} must hold both of {stems}.")
        images, labels = _idx(found[0][0], 3), _idx(found[1][0], 1)
        return [_labelled(images[..., None], labels.astype(np.uint32), found[0][0], found[1][0])]


class FashionMnistDataset(MnistDataset):
    """Fashion-MNIST, which has MNIST's files and columns."""


class KMnistDataset(MnistDataset):
    """Kuzushiji-MNIST, which has MNIST's files and columns."""


class EMnistDataset(MnistDataset):
    """The set `name` of EMNIST, which has MNIST's columns."""

    def __init__(
        self,
        dataset_dir: Location,
        name: str,
        usage: str | None = None,
        num_samples: int | None = None,
        num_parallel_workers: int | None = None,
        shuffle: bool | None = None,
        sampler: Sampling = None,
        num_shards: int | None = None,
        shard_id: int | None = None,
        cache: object = None,
    ) -> None:
        super().__init__(dataset_dir, usage, num_samples, num_parallel_workers, shuffle, sampler, num_shards, shard_id)
        self.name = check.choice(
            "EMnistDataset", "name", name, ["byclass", "bymerge", "balanced", "letters", "digits", "mnist"]
        )

    def _prefix(self, part: str) -> str:
        return f"emnist-{self.name}-{part}"


def _records(path: Path, size: int) -> Array:
    nbytes = path.stat().st_size
    if not nbytes or nbytes % size:
        raise RuntimeError(f"The file {path} has {nbytes} bytes, which is no whole number of {size}-byte records.")
    require_room(f"The file {path}", nbytes)
    return np.fromfile(path, np.uint8).reshape(-1, size)


def _labelled(images: Array, labels: Array, *paths: Path) -> Sequence[Array]:
    if len(images) != len(labels):
        raise RuntimeError(f"{paths[0]} has {len(images)} images, but {paths[-1]} has {len(labels)} labels.")
    return images, labels


class Cifar10Dataset(_Stored):
    """The binary version of CIFAR-10: `image` is uint8 (32, 32, 3) and `label` uint32."""

    _patterns: ClassVar[dict[str, str]] = {"train": "data_batch*.bin", "test": "test_batch*.bin"}

    def _read(self, part: str) -> list[Sequence[Array]]:
        labels = len(self._names) - 1
        files = [_records(path, labels + 3 * 32 * 32) for path in self._find(self._patterns[part])]
        return [
            (
                rows[:, labels:].reshape(-1, 3, 32, 32).transpose(0, 2, 3, 1).copy(),
                *rows[:, :labels].T.astype(np.uint32),
            )
            for rows in files
        ]


class Cifar100Dataset(Cifar10Dataset):
    """The binary version of CIFAR-100: `image`, `coarse_label` and `fine_label`."""

    _names, _usages = ("image", "coarse_label", "fine_label"), ("test", "train")
    _patterns: ClassVar[dict[str, str]] = {"train": "train*.bin", "test": "test*.bin"}


class STL10Dataset(_Stored):
    """The binary version of STL-10: `image` is uint8 (96, 96, 3) and `label` int32 from 0, or -1 if there is none."""

    _usages = ("train", "test", "unlabeled", "train+unlabeled")

    def _read(self, part: str) -> list[Sequence[Array]]:
        if part == "train+unlabeled":
            return self._read("train") + self._read("unlabeled") if len(self._parts) == 1 else []
        files: list[Sequence[Array]] = []
        for path in self._find(f"{part}_X.bin"):
            images = _records(path, 3 * 96 * 96).reshape(-1, 3, 96, 96).transpose(0, 3, 2, 1).copy()
            answers = path.with_name(f"{part}_y.bin")
            labels = np.zeros(len(images)) if part == "unlabeled" else _records(answers, 1).ravel()
            files.append(_labelled(images, labels.astype(np.int32) - 1, path, answers))
        return files


class SVHNDataset(_Stored):
    """The cropped digits of SVHN, from MATLAB files: `image` is uint8 (32, 32, 3) and `label` uint32."""

    _usages = ("train", "test", "extra")

    def _read(self, part: str) -> list[Sequence[Array]]:
        from scipy.io import loadmat

        files = []
        for path in self._find(f"{part}_32x32.mat"):
            try:
                stored = loadmat(path)
                images, labels = np.moveaxis(stored["X"], 3, 0).copy(), stored["y"].ravel().astype(np.uint32) % 10
            except Exception as error:  # SciPy raises many kinds.
                raise RuntimeError(f"The file {path} is damaged, or lacks the arrays 'X' and 'y': {error!r}") from None
            files.append(_labelled(images, labels, path))
        return files
