"""Image data sets with a file for each image. Images come as their files' bytes, or with `decode` as RGB."""

from __future__ import annotations

import functools
import json
import os
import re
from collections.abc import Callable, Iterable, Mapping, Sequence, Sized
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

import numpy as np

from mindspore.dataset import _checks, _values
from mindspore.dataset._checks import Location
from mindspore.dataset.engine import _flow, _lines, mapping
from mindspore.dataset.engine._chunks import Column, Row
from mindspore.dataset.engine._columns import Replacement
from mindspore.dataset.engine._flow import Flow, Run, Stage
from mindspore.dataset.engine.sources import MappableDataset, Sampling
from sporeling.base import check
from sporeling.ir.graph import Array

_IMAGE_FILE = re.compile(r"\.(jpe?g|jpe|jfif|jp2|png|bmp|gif|tiff?|webp|avif|p[bgnp]m)$", re.IGNORECASE)
_LITTER = ("thumbs.db", "ehthumbs.db", "desktop.ini", "__macosx", "@eadir", "icon\r")
Decrypt = Callable[[str], bytes] | None


def entries(folder: Location) -> list[os.DirEntry[str]]:
    """List a folder by name, without hidden files and what file managers leave behind."""
    with os.scandir(folder) as found:
        kept = [entry for entry in found if not entry.name.startswith(".") and entry.name.lower() not in _LITTER]
    return sorted(kept, key=lambda entry: entry.name)


def _holds_images(folder: Location) -> bool:
    return any(
        _holds_images(entry) if entry.is_dir(follow_symlinks=False) else _IMAGE_FILE.search(entry.name)
        for entry in entries(folder)
    )


def _extensions(op: str, extensions: Sequence[str] | None) -> tuple[str, ...]:
    return tuple(map(str.lower, _checks.names(op, "extensions", extensions)))


def _classes(op: str, class_indexing: Mapping[str, int] | None, names: Iterable[str]) -> dict[str, int]:
    """Return the labels that were given, or else number the `names` in their sorted order."""
    if not class_indexing:
        return {name: label for label, name in enumerate(sorted(names))}
    if not isinstance(class_indexing, Mapping):
        raise TypeError(f"For '{op}', 'class_indexing' must be a dict, but got {class_indexing!r}.")
    return {name: check.integer(op, "class_indexing", label) for name, label in class_indexing.items()}


class _ImageFiles(MappableDataset):
    _image_columns: Sequence[str] = ("image",)
    decode = False
    decrypt: Decrypt = None

    def _require_images(self, rows: Sized, where: str) -> None:
        if not rows:
            raise RuntimeError(f"For '{type(self).__name__}', there are no images {where}.")

    def _file(self, path: str | Path) -> Array:
        if self.decrypt is not None:
            return _values.Encoded.of(np.frombuffer(bytearray(self.decrypt(str(path))), np.uint8), str(path))
        return _values.read_bytes(str(path))

    def _stage(self) -> Stage:
        if self.decrypt is None:
            return super()._stage()
        return _flow.user_stage(self._load_chunk, self.num_parallel_workers, False)

    def _plan(self, run: Run) -> Flow:
        flow = super()._plan(run)
        for name in self._image_columns if check.boolean(type(self).__name__, "decode", self.decode) else ():
            from mindspore.dataset.vision import Decode

            where = Replacement("decode", self.column_names, [name], [])
            flow = mapping.mapped(flow, [Decode()], where, self.num_parallel_workers)
        return flow


class _Labelled(_ImageFiles):
    """Files with a dense column of labels."""

    def _list(self) -> tuple[list[str], Array]:
        raise NotImplementedError

    @functools.cached_property
    def _index(self) -> tuple[Array, Array]:
        paths, labels = self._list()
        self._require_images(paths, self._where())
        return np.array(paths, np.dtypes.StringDType() if all(map(str.isascii, paths)) else object), labels

    def _where(self) -> str:
        return "for this usage"

    def _total(self) -> int:
        return len(self._index[0])

    def _labels(self, name: str) -> Array:
        return self._index[1]

    def _load(self, indices: list[int]) -> list[Column]:
        paths, labels = self._index
        return [[self._file(paths[index]) for index in indices], labels[indices]]


class ImageFolderDataset(_Labelled):
    """A folder with a subfolder of images for each class: `image`, and `label` as int32.

    Classes are numbered in the order of their names, unless `class_indexing` picks and numbers them. `extensions`
    match in any case. Without them, a class has its image files or, if it has none, all its files.
    """

    def __init__(
        self,
        dataset_dir: Location,
        num_samples: int | None = None,
        num_parallel_workers: int | None = None,
        shuffle: bool | None = None,
        sampler: Sampling = None,
        extensions: Sequence[str] | None = None,
        class_indexing: Mapping[str, int] | None = None,
        decode: bool = False,
        num_shards: int | None = None,
        shard_id: int | None = None,
        cache: object = None,
        decrypt: Decrypt = None,
    ) -> None:
        super().__init__(num_parallel_workers, sampler, num_samples, shuffle, num_shards, shard_id, cache)
        self.dataset_dir, self._folder = dataset_dir, _checks.folder(type(self).__name__, dataset_dir)
        self.extensions = _extensions(type(self).__name__, extensions)
        self.class_indexing, self.decode, self.decrypt = class_indexing, decode, decrypt
        self.column_names = ["image", "label"]

    def get_class_indexing(self) -> dict[str, int]:
        op, names = type(self).__name__, {entry.name for entry in entries(self._folder) if entry.is_dir()}
        classes = _classes(op, self.class_indexing, names)
        if absent := [name for name in classes if name not in names]:
            raise RuntimeError(f"For '{op}', 'class_indexing' names {absent}, which {self._folder} has no folders for.")
        return dict(sorted(classes.items()))

    def num_classes(self) -> int:
        return len(self.get_class_indexing())

    def _images(self, name: str) -> list[str]:
        found = entries(self._folder / name)
        paths = [entry.path for entry in found if not entry.is_dir()]
        if self.extensions:
            return [path for path in paths if path.lower().endswith(self.extensions)]
        if nested := next((entry.path for entry in found if entry.is_dir() and _holds_images(entry)), None):
            raise RuntimeError(
                f"For '{type(self).__name__}', images must lie directly in their class's folder, but some are in "
                f"{nested}. Move them, choose a deeper 'dataset_dir', or pass 'extensions' to leave them out."
            )
        return list(filter(_IMAGE_FILE.search, paths)) or paths

    def _list(self) -> tuple[list[str], Array]:
        classes = self.get_class_indexing()
        files = [self._images(name) for name in classes]
        labels = np.repeat(np.array(list(classes.values()), np.int32), np.array(list(map(len, files)), int))
        return [path for paths in files for path in paths], labels

    def _where(self) -> str:
        return f"in the subfolders of {self._folder}, of which there must be one for each class"


ImageFolderDatasetV2 = ImageFolderDataset


class Caltech256Dataset(ImageFolderDataset):
    """Caltech 256, which is a folder for each class."""

    def __init__(
        self,
        dataset_dir: Location,
        num_samples: int | None = None,
        num_parallel_workers: int | None = None,
        shuffle: bool | None = None,
        decode: bool = False,
        sampler: Sampling = None,
        num_shards: int | None = None,
        shard_id: int | None = None,
        cache: object = None,
    ) -> None:
        super().__init__(
            dataset_dir, num_samples, num_parallel_workers, shuffle, sampler, None, None, decode, num_shards, shard_id
        )


class CelebADataset(_Labelled):
    """CelebA, with its images beside `list_attr_celeba.txt`: `image`, and `attr` as uint32 zeros and ones."""

    def __init__(
        self,
        dataset_dir: Location,
        num_parallel_workers: int | None = None,
        shuffle: bool | None = None,
        usage: str = "all",
        sampler: Sampling = None,
        decode: bool = False,
        extensions: Sequence[str] | None = None,
        num_samples: int | None = None,
        num_shards: int | None = None,
        shard_id: int | None = None,
        cache: object = None,
        decrypt: Decrypt = None,
    ) -> None:
        super().__init__(num_parallel_workers, sampler, num_samples, shuffle, num_shards, shard_id, cache)
        self.dataset_dir, self._folder = dataset_dir, _checks.folder("CelebADataset", dataset_dir)
        self._parts = _checks.usage("CelebADataset", usage, ("train", "valid", "test"))
        self.extensions = _extensions("CelebADataset", extensions) or ("",)
        self.decode, self.decrypt, self.column_names = decode, decrypt, ["image", "attr"]

    def _list(self) -> tuple[list[str], Array]:
        attributes, partition = self._folder / "list_attr_celeba.txt", self._folder / "list_eval_partition.txt"
        with _checks.parsing("CelebADataset", attributes):
            count, _, *lines = _lines.read(attributes)
            if not count.strip().isdigit():
                raise ValueError(f"its first line must be the number of images, but is {count!r}.")
            rows = [row for row in map(str.split, lines) if row[0].lower().endswith(self.extensions)]
            if odd := next((row for row in rows if len(row) != len(rows[0])), None):
                raise ValueError(f"{rows[0][0]} and {odd[0]} have different numbers of attributes.")
            names, flags = [row[0] for row in rows], np.array([row[1:] for row in rows], np.float32) == 1
        kept: Sequence[int] = range(len(names))
        if len(self._parts) == 1:
            with _checks.parsing("CelebADataset", partition):
                parts = dict(line.split() for line in _lines.read(partition))
                kept = [n for n in kept if ("train", "valid", "test")[int(parts[names[n]])] in self._parts]
        return [str(self._folder / names[n]) for n in kept], flags[list(kept)].astype(np.uint32)


class ManifestDataset(_ImageFiles):
    """A file of JSON lines with `source`, `usage` and `annotation`: `image`, and `label` as one or several int32."""

    def __init__(
        self,
        dataset_file: Location,
        usage: str = "train",
        num_samples: int | None = None,
        num_parallel_workers: int | None = None,
        shuffle: bool | None = None,
        sampler: Sampling = None,
        class_indexing: Mapping[str, int] | None = None,
        decode: bool = False,
        num_shards: int | None = None,
        shard_id: int | None = None,
        cache: object = None,
    ) -> None:
        super().__init__(num_parallel_workers, sampler, num_samples, shuffle, num_shards, shard_id, cache)
        wanted = check.choice("ManifestDataset", "usage", usage, ("train", "eval", "inference"))
        path = _checks.file("ManifestDataset", dataset_file)
        with _checks.parsing("ManifestDataset", path):
            records = [json.loads(line) for line in _lines.read(path)]
            rows = [
                (os.path.abspath(record["source"]), [entry["name"] for entry in record["annotation"]])
                for record in records
                if record["usage"].lower() == wanted
            ]
            self._names = {name for _, classes in rows for name in classes}
        self._classes = _classes("ManifestDataset", class_indexing, self._names)
        labelled = [
            (path, [self._classes[name] for name in classes if name in self._classes]) for path, classes in rows
        ]
        self._rows = [row for row in labelled if row[1]]
        self._require_images(self._rows, f"of the classes asked for in {path} for the usage '{usage}'")
        self.decode, self.column_names = decode, ["image", "label"]

    def _total(self) -> int:
        return len(self._rows)

    def _row(self, index: int) -> Row:
        path, labels = self._rows[index]
        return self._file(path), np.array(labels, np.int32).squeeze()

    def get_class_indexing(self) -> dict[str, int]:
        return dict(self._classes)

    def num_classes(self) -> int:
        return len(self._names & self._classes.keys())


class _Annotated(_ImageFiles):
    """Images with annotations, and with `extra_metadata` their names in the column `_meta-filename`."""

    extra_metadata = False
    _folder: Path
    _rows: Sequence[tuple[str, Any]]
    """Each image's path from `_folder`, and its annotations."""

    def _annotations(self, entry: Any) -> list[Array]:
        raise NotImplementedError

    def _name_columns(self, names: Sequence[str], extra_metadata: bool) -> None:
        self.extra_metadata = check.boolean(type(self).__name__, "extra_metadata", extra_metadata)
        self.column_names = ["image", *names, *["_meta-filename"] * extra_metadata]

    def _total(self) -> int:
        return len(self._rows)

    def _row(self, index: int) -> Row:
        name, entry = self._rows[index]
        stem = [np.array(os.path.splitext(name)[0])] * self.extra_metadata
        return [self._file(self._folder / name), *self._annotations(entry), *stem]


def _voc_flag(text: str) -> int:
    return 0 if text.strip() in ("", "Unspecified") else int(text)


def _voc_objects(path: Path) -> list[tuple[str, list[float], int, int]]:
    try:
        found = []
        for item in ElementTree.parse(path).iterfind("object"):
            left, top, right, bottom = [
                float(item.findtext(f"bndbox/{n}", "")) for n in ("xmin", "ymin", "xmax", "ymax")
            ]
            if right < left or bottom < top:
                raise ValueError(f"the box {[left, top, right, bottom]} ends before it begins.")
            difficult, truncated = [_voc_flag(item.findtext(flag, "")) for flag in ("difficult", "truncated")]
            if name := item.findtext("name", "").strip():
                found.append((name, [left, top, right - left, bottom - top], difficult, truncated))
    except (ElementTree.ParseError, ValueError) as error:
        raise RuntimeError(f"The annotation {path} is damaged: {error}") from None
    return found


class VOCDataset(_Annotated):
    """PASCAL VOC: `image`, with `target` for segmentation, or `bbox`, `label`, `difficult` and `truncate`."""

    def __init__(
        self,
        dataset_dir: Location,
        task: str = "Segmentation",
        usage: str = "train",
        class_indexing: Mapping[str, int] | None = None,
        num_samples: int | None = None,
        num_parallel_workers: int | None = None,
        shuffle: bool | None = None,
        decode: bool = False,
        sampler: Sampling = None,
        num_shards: int | None = None,
        shard_id: int | None = None,
        cache: object = None,
        extra_metadata: bool = False,
        decrypt: Decrypt = None,
    ) -> None:
        super().__init__(num_parallel_workers, sampler, num_samples, shuffle, num_shards, shard_id, cache)
        root = _checks.folder("VOCDataset", dataset_dir)
        self.task = check.choice("VOCDataset", "task", task, ("Segmentation", "Detection"))
        self.decode, self.decrypt, is_detection = decode, decrypt, self.task == "Detection"
        lists = root / "ImageSets" / ("Main" if is_detection else self.task)
        listing = _checks.file("VOCDataset", lists / f"{usage}.txt")
        self._folder, stems = root / "JPEGImages", [line.strip() for line in _lines.read(listing)]
        self._classes: dict[str, int] = {}
        if is_detection:
            objects = [_voc_objects(root / "Annotations" / f"{stem}.xml") for stem in stems]
            self._classes = _classes("VOCDataset", class_indexing, {item[0] for items in objects for item in items})
            known = [[item for item in items if item[0] in self._classes] for items in objects]
            self._rows = [(f"{stem}.jpg", items) for stem, items in zip(stems, known) if items]
        elif class_indexing is not None:
            raise ValueError("For 'VOCDataset', 'class_indexing' goes only with the task 'Detection'.")
        else:
            self._rows = [(f"{stem}.jpg", root / "SegmentationClass" / f"{stem}.png") for stem in stems]
            self._image_columns = ("image", "target")
        self._require_images(self._rows, f"in {listing}" + " with objects of the classes asked for" * is_detection)
        self._name_columns(("bbox", "label", "difficult", "truncate") if is_detection else ("target",), extra_metadata)

    def _annotations(self, entry: Any) -> list[Array]:
        if isinstance(entry, Path):
            return [self._file(entry)]
        names, boxes, *flags = zip(*entry)
        numbers = [[self._classes[name] for name in names], *flags]
        return [np.array(boxes, np.float32), *[np.array(values, np.uint32)[:, None] for values in numbers]]

    def get_class_indexing(self) -> dict[str, int]:
        return dict(self._classes)


_COCO_COLUMNS = {
    "Detection": ("bbox", "category_id", "iscrowd"),
    "Stuff": ("segmentation", "iscrowd"),
    "Keypoint": ("keypoints", "num_keypoints"),
    "Panoptic": ("bbox", "category_id", "iscrowd", "area"),
    "Captioning": ("captions",),
}


def _coco_column(name: str, items: list[dict[str, Any]]) -> Array:
    if name == "captions":
        return np.array([[item["caption"]] for item in items])
    if name == "iscrowd":
        return np.array([[item.get(name, 0)] for item in items], np.uint32)
    if name not in ("bbox", "segmentation", "keypoints"):
        return np.array([[item[name]] for item in items], np.uint32)
    rows = [item[name] for item in items]
    if name == "segmentation":
        rows = [row for shape in rows for row in ([shape["counts"]] if isinstance(shape, dict) else shape)]
    if not all(isinstance(row, list) and None not in row for row in rows):
        raise ValueError(f"each '{name}' must be made of lists of numbers, and not be compressed.")
    width = max(map(len, rows), default=0)
    return np.array([row + [-1] * (width - len(row)) for row in rows], np.float32).reshape(len(rows), width)


class CocoDataset(_Annotated):
    """The annotated images of COCO: `image`, and the columns of `task`, which have a row for each object."""

    def __init__(
        self,
        dataset_dir: Location,
        annotation_file: Location,
        task: str = "Detection",
        num_samples: int | None = None,
        num_parallel_workers: int | None = None,
        shuffle: bool | None = None,
        decode: bool = False,
        sampler: Sampling = None,
        num_shards: int | None = None,
        shard_id: int | None = None,
        cache: object = None,
        extra_metadata: bool = False,
        decrypt: Decrypt = None,
    ) -> None:
        super().__init__(num_parallel_workers, sampler, num_samples, shuffle, num_shards, shard_id, cache)
        self._folder = _checks.folder("CocoDataset", dataset_dir)
        self.task = check.choice("CocoDataset", "task", task, _COCO_COLUMNS)
        self._path = path = _checks.file("CocoDataset", annotation_file)
        with _checks.parsing("CocoDataset", path):
            document = json.loads(Path(path).read_bytes())
            objects: dict[int, list[Any]] = {}
            for item in document["annotations"]:
                objects.setdefault(item["image_id"], []).extend(
                    item["segments_info"] if self.task == "Panoptic" else [item]
                )
            self._rows = [
                (os.fspath(image["file_name"]), objects[image["id"]])
                for image in document["images"]
                if objects.get(image["id"])
            ]
        self._require_images(self._rows, f"in {path} whose 'id' is an annotation's 'image_id'")
        self._categories = document.get("categories", [])
        self.decode, self.decrypt = decode, decrypt
        self._name_columns(_COCO_COLUMNS[self.task], extra_metadata)

    def _annotations(self, entry: Any) -> list[Array]:
        with _checks.parsing("CocoDataset", self._path):
            return [_coco_column(name, entry) for name in _COCO_COLUMNS[self.task]]

    def get_class_indexing(self) -> dict[str, list[int]]:
        keys = ("id", "isthing") if self.task == "Panoptic" else ("id",)
        with _checks.parsing("CocoDataset", self._path):
            return {category["name"]: [category[key] for key in keys] for category in self._categories}
