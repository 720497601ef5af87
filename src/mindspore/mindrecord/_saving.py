"""Writing a dataset's rows to MindRecord files."""

from __future__ import annotations

import io
import itertools
import os
from collections.abc import Iterator
from typing import Any

import numpy as np

from mindspore.mindrecord.filewriter import FileWriter

_IMAGE_FORMATS = ("JPEG", "PNG", "BMP", "GIF", "TIFF", "WEBP", "PPM", "JPEG2000")


def _is_image_file(value: Any) -> bool:
    """Whether a value is an encoded image. Any other vector of uint8 is numbers, and must come back as numbers."""
    from PIL import Image

    array = np.asarray(value)
    if array.dtype != np.uint8 or array.ndim != 1:
        return False
    try:
        Image.open(io.BytesIO(array.tobytes()), formats=_IMAGE_FORMATS)
    except Image.DecompressionBombError:
        return True
    except (OSError, ValueError):
        return False
    return True


def _field(name: str, value: Any, is_file: bool) -> dict[str, Any]:
    """Return the field that holds such values without loss."""
    array = np.asarray(value)
    if array.dtype.kind == "S" or (is_file and array.dtype == np.uint8 and array.ndim == 1):
        return {"type": "bytes"}
    if array.dtype.kind == "U" and not array.ndim:
        return {"type": "string"}
    if array.dtype.kind not in "biuf":
        raise TypeError(f"For 'save', column '{name}' must hold numbers, bytes or one string, but got {array!r}.")
    narrow, wide = ("float32", "float64") if array.dtype.kind == "f" else ("int32", "int64")
    kind = narrow if np.can_cast(array.dtype, narrow) else wide
    return {"type": kind} | ({"shape": [-1, *array.shape[1:]]} if array.ndim else {})


def save_rows(rows: Iterator[dict[str, Any]], file_name: str | os.PathLike[str], shards: int) -> None:
    """Write rows under the schema of the first."""
    writer, schema = FileWriter(file_name, shards), None
    while group := list(itertools.islice(rows, 64)):
        if schema is None:
            schema = {name: _field(name, value, _is_image_file(value)) for name, value in group[0].items()}
            writer.add_schema(schema)
        for name, value in itertools.chain.from_iterable(row.items() for row in group):
            if (field := _field(name, value, schema[name]["type"] == "bytes")) != schema[name]:
                raise RuntimeError(f"For 'save', column '{name}' begins as {schema[name]}, but has {field}.")
        writer.write_raw_data(group)
    if schema is None:
        raise RuntimeError("For 'save', the dataset has no rows.")
    writer.commit()
