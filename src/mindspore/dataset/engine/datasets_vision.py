"""Image data sets with a file for each image. Images come as their files' bytes, or with `decode` as RGB."""

from __future__ import annotations

import functools
import json
import os
import re
from collections.abc import Callable, Mapping, Sequence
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


class _ImageFiles(MappableDataset):
    _image_columns: Sequence[str] = ("image",)
    decode = False
    decrypt: Decrypt = None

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
        if not paths:
            raise RuntimeError(f"For '{type(self).__name__}', there are no images {self._where()}.")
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
        self.extensions = tuple(
            [extension.lower() for extension in _checks.names("ImageFolder", "extensions", extensions)]
        )
        self.class_indexing, self.decode, self.decrypt = class_indexing, decode, decrypt
        self.column_names = ["image", "label"]

    def get_class_indexing(self) -> dict[str, int]:
        names = [entry.name for entry in entries(self._folder) if entry.is_dir()]
        if self.class_indexing:
            return {name: self.class_indexing[name] for name in names if name in self.class_indexing}
        return {name: label for label, name in enumerate(names)}

    def num_classes(self) -> int:
        return len(self.class_indexing or self.get_class_indexing())

    def _images(self, name: str) -> list[str]:
        paths = [entry.path for entry in entries(self._folder / name) if entry.is_file()]
        if self.extensions:
            return [path for path in paths if path.lower().endswith(self.extensions)]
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
        self.extensions = tuple([extension.lower() for extension in extensions or [""]])
        self.decode, self.decrypt, self.column_names = decode, decrypt, ["image", "attr"]

    def _list(self) -> tuple[list[str], Array]:
        rows = [line.split() for line in _lines.read(self._folder / "list_attr_celeba.txt")[2:]]
        rows = [row for row in rows if row[0].lower().endswith(self.extensions)]
        if len(self._parts) == 1:
            parts = dict(line.split() for line in _lines.read(self._folder / "list_eval_partition.txt"))
            rows = [row for row in rows if ("train", "valid", "test")[int(parts[row[0]])] in self._parts]
        return [str(self._folder / row[0]) for row in rows], (np.array([row[1:] for row in rows]) == "1").astype(
            np.uint32
        )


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
        path = _checks.files("ManifestDataset", dataset_file)[0]
        with _checks.parsing("ManifestDataset", path):
            records = [json.loads(line) for line in _lines.read(path)]
            rows = [
                (record["source"], [entry["name"] for entry in record["annotation"]])
                for record in records
                if record["usage"].lower() == wanted
            ]
        names = sorted({name for _, classes in rows for name in classes})
        self._classes = dict(class_indexing or {name: label for label, name in enumerate(names)})
        labelled = [
            (path, [self._classes[name] for name in classes if name in self._classes]) for path, classes in rows
        ]
        self._rows = [row for row in labelled if row[1]]
        self.decode, self.column_names = decode, ["image", "label"]

    def _total(self) -> int:
        return len(self._rows)

    def _row(self, index: int) -> Row:
        path, labels = self._rows[index]
        return self._file(path), np.array(labels, np.int32).squeeze()

    def get_class_indexing(self) -> dict[str, int]:
        return dict(self._classes)

    def num_classes(self) -> int:
        return len(self._classes)


class _Annotated(_ImageFiles):
    """Images with annotations, and with `extra_metadata` their names in the column `_meta-filename`."""

    extra_metadata = False
    _rows: Sequence[tuple[Path, Any]]

    def _annotations(self, entry: Any) -> list[Array]:
        raise NotImplementedError

    def _name_columns(self, names: Sequence[str], extra_metadata: bool) -> None:
        self.extra_metadata = check.boolean(type(self).__name__, "extra_metadata", extra_metadata)
        self.column_names = ["image", *names, *["_meta-filename"] * extra_metadata]

    def _total(self) -> int:
        return len(self._rows)

    def _row(self, index: int) -> Row:
        path, entry = self._rows[index]
        return [self._file(path), *self._annotations(entry), *[np.array(path.stem)] * self.extra_metadata]


def _voc_objects(path: Path) -> list[tuple[str, list[float], int, int]]:
    try:
        found = []
        for item in ElementTree.parse(path).iterfind("object"):
            left, top, right, bottom = [
                float(item.findtext(f"bndbox/{n}", "")) for n in ("xmin", "ymin", "xmax", "ymax")
            ]
            difficult, truncated = [int(item.findtext(flag) or 0) for flag in ("difficult", "truncated")]
            found.append((item.findtext("name", ""), [left, top, right - left, bottom - top], difficult, truncated))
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
        (listing,) = _checks.files(
            "VOCDataset", root / "ImageSets" / ("Main" if is_detection else self.task) / f"{usage}.txt"
        )
        images = [root / "JPEGImages" / f"{line.strip()}.jpg" for line in _lines.read(listing)]
        self._classes: dict[str, int] = {}
        if is_detection:
            objects = [_voc_objects(root / "Annotations" / f"{image.stem}.xml") for image in images]
            names = sorted({item[0] for items in objects for item in items})
            self._classes = dict(class_indexing or {name: label for label, name in enumerate(names)})
            known = [[item for item in items if item[0] in self._classes] for items in objects]
            self._rows = [(image, items) for image, items in zip(images, known) if items]
        else:
            self._rows = [(image, root / "SegmentationClass" / f"{image.stem}.png") for image in images]
            self._image_columns = ("image", "target")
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
    if name not in ("bbox", "segmentation", "keypoints"):
        return np.array([[item[name]] for item in items], np.uint32)
    rows = [item[name] for item in items]
    if name == "segmentation":
        rows = [row for shape in rows for row in ([shape["counts"]] if isinstance(shape, dict) else shape)]
    width = max(map(len, rows))
    return np.array([row + [-1] * (width - len(row)) for row in rows], np.float32)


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
        root, self.task = (
            _checks.folder("CocoDataset", dataset_dir),
            check.choice("CocoDataset", "task", task, _COCO_COLUMNS),
        )
        path = _checks.files("CocoDataset", annotation_file)[0]
        with _checks.parsing("CocoDataset", path):
            document = json.loads(Path(path).read_bytes())
            objects: dict[int, list[Any]] = {}
            for item in document["annotations"]:
                objects.setdefault(item["image_id"], []).extend(
                    item["segments_info"] if self.task == "Panoptic" else [item]
                )
            self._rows = [
                (root / image["file_name"], objects[image["id"]])
                for image in document["images"]
                if objects.get(image["id"])
            ]
        self._categories = document.get("categories", [])
        self.decode, self.decrypt = decode, decrypt
        self._name_columns(_COCO_COLUMNS[self.task], extra_metadata)

    def _annotations(self, entry: Any) -> list[Array]:
        return [_coco_column(name, entry) for name in _COCO_COLUMNS[self.task]]

    def get_class_indexing(self) -> dict[str, list[int]]:
        keys = ("id", "isthing") if self.task == "Panoptic" else ("id",)
        return {category["name"]: [category[key] for key in keys] for category in self._categories}
