"""TensorBoard's messages for each kind of value."""

from __future__ import annotations

import io
import json
import time
from collections.abc import Iterable
from typing import Any

import numpy as np
from PIL import Image

from sporeling.ir.graph import Array

try:
    from tensorboard.compat.proto.event_pb2 import Event
    from tensorboard.compat.proto.summary_pb2 import HistogramProto, Summary, SummaryMetadata
    from tensorboard.summary.writer.record_writer import RecordWriter
    from tensorboard.util.tensor_util import make_tensor_proto
except ImportError as error:
    raise ImportError("Summaries are TensorBoard files, which need: pip install 'sporeling[tensorboard]'") from error

__all__ = ["RecordWriter", "encoded", "header"]


def header() -> bytes:
    """Return the event that a file starts with."""
    return bytes(Event(wall_time=time.time(), file_version="brain.Event:2").SerializeToString())


def _histogram(array: Array) -> Any:
    values = array[np.isfinite(array)].astype(np.float64)
    low, high = (values.min(), values.max()) if values.size else (0.0, 1.0)
    # Given only their number, NumPy refuses bins that are narrower than a float's precision, as when weights diverge.
    margin, shares = 0.5 * (low == high), np.linspace(0, 1, 31)
    edges = np.sort((low - margin) * (1 - shares) + (high + margin) * shares)
    counts, _ = np.histogram(values, edges)
    with np.errstate(over="ignore", invalid="ignore"):
        totals = {"num": values.size, "sum": values.sum(), "sum_squares": np.square(values).sum()}
    return HistogramProto(min=edges[0], max=edges[-1], bucket_limit=edges[1:], bucket=counts, **totals)


def _image(array: Array) -> Any:
    """Return the first image of a batch. Values up to 1 are fractions; others outside 0 to 255 are stretched."""
    pixels = np.nan_to_num(np.moveaxis(array[0], 0, -1).astype(np.float64), posinf=0, neginf=0)
    if pixels.min() < 0 or pixels.max() > 255:
        pixels = (pixels - pixels.min()) / (np.ptp(pixels) or 1)
    pixels = (pixels * 255 if pixels.max() <= 1 and array.dtype != np.uint8 else pixels).round().astype(np.uint8)
    height, width, channels = pixels.shape
    Image.fromarray(pixels[..., 0] if channels == 1 else pixels).save(png := io.BytesIO(), "PNG")
    return Summary.Image(height=height, width=width, colorspace=channels, encoded_image_string=png.getvalue())


def _fields(plugin: str, value: Any) -> dict[str, Any]:
    if plugin == "scalar":
        return {"simple_value": float(value.item())}
    if plugin == "histogram":
        return {"histo": _histogram(value)}
    if plugin == "image":
        return {"image": _image(value)}
    if plugin != "tensor":
        # TensorBoard reads text as Markdown, where indented lines stay as they are.
        plugin, value = "text", "    " + json.dumps(value, default=str, ensure_ascii=False)
    metadata = SummaryMetadata(plugin_data=SummaryMetadata.PluginData(plugin_name=plugin))
    return {"tensor": make_tensor_proto(value), "metadata": metadata}


def encoded(step: int, entries: Iterable[tuple[str, str, Any]]) -> bytes:
    """Return an event with the entries, each a plugin, a name and a value."""
    values = [Summary.Value(tag=name, **_fields(plugin, value)) for plugin, name, value in entries]
    return bytes(Event(wall_time=time.time(), step=step, summary=Summary(value=values)).SerializeToString())
