"""Converting well-known layouts of data to MindRecord files."""

from __future__ import annotations

import itertools
import os
from collections.abc import Iterator, Mapping
from typing import Any

from mindspore.dataset import ImageFolderDataset, MnistDataset, _checks
from mindspore.dataset.engine import _lines
from mindspore.mindrecord.filewriter import SUCCESS, FileWriter, MSRStatus


def _write(destination: str, shards: int, types: Mapping[str, str], rows: Iterator[dict[str, Any]]) -> None:
    writer = FileWriter(destination, shards)
    writer.add_schema({name: {"type": kind} for name, kind in types.items()})
    while group := list(itertools.islice(rows, 256)):
        writer.write_raw_data(group)
    writer.commit()


class ImageNetToMR:
    """Converts a folder for each class to `label`, `image` and `file_name`. A line of `map_file` is "class label"."""

    def __init__(self, map_file: str, image_dir: str, destination: str, partition_number: int = 1) -> None:
        self.map_file, self.image_dir = map_file, _checks.folder("ImageNetToMR", image_dir)
        self.destination, self.partition_number = destination, partition_number

    def run(self) -> MSRStatus:
        """Write the files."""
        classes = {name: int(label) for name, label, *_ in map(str.split, _lines.read(self.map_file))}
        present = {name: label for name, label in classes.items() if (self.image_dir / name).is_dir()}
        images = ImageFolderDataset(self.image_dir, class_indexing=present or classes)
        rows = (
            {"label": label, "image": images._file(path), "file_name": os.fspath(path)}
            for path, label in zip(*images._index)
        )
        _write(
            self.destination, self.partition_number, {"label": "int32", "image": "bytes", "file_name": "string"}, rows
        )
        return SUCCESS

    transform = run


class MnistToMR:
    """Converts MNIST to `<destination>_train.mindrecord` and `_test.mindrecord`, with `label` and a JPEG in `data`."""

    def __init__(self, source: str, destination: str, partition_number: int = 1) -> None:
        self.source, self.destination, self.partition_number = source, destination, partition_number

    def run(self) -> MSRStatus:
        """Write the files."""
        from mindspore.dataset.vision import encode_jpeg

        for part in ("train", "test"):
            digits = MnistDataset(self.source, part, shuffle=False)._arrays()
            rows = ({"label": label, "data": encode_jpeg(image, 95)} for image, label in digits)
            _write(
                f"{self.destination}_{part}.mindrecord",
                self.partition_number,
                {"label": "int64", "data": "bytes"},
                rows,
            )
        return SUCCESS

    transform = run
