"""Writing values to a TensorBoard file."""

from __future__ import annotations

import os
import re
import time
import uuid
import weakref
from collections.abc import Callable
from pathlib import Path
from typing import Any, Self

import numpy as np

from mindspore import log
from mindspore.common.tensor import Tensor
from mindspore.nn.cell import Cell
from mindspore.ops import _summaries
from mindspore.train._utils import _make_directory
from sporeling.base import check, dtypes

_TENSORS = ("scalar", "image", "tensor", "histogram")
_TEXTS = ("train_lineage", "eval_lineage", "custom_lineage_data")


class SummaryRecord:
    """Writes values, and those given to the summary operators, to a TensorBoard file in `log_dir`.

    The file stops growing at `max_file_size` bytes. With `export_options={"tensor_format": "npy"}`, tensors are also
    saved under `tensor/`. Errors are always raised, and networks' graphs are not recorded.
    """

    def __init__(
        self,
        log_dir: str | os.PathLike[str],
        file_prefix: str = "events",
        file_suffix: str = "_MS",
        num_process: int = 32,
        network: Cell | None = None,
        max_file_size: int | None = None,
        raise_exception: bool = False,
        export_options: dict[str, Any] | None = None,
    ) -> None:
        from mindspore.train.summary import _events

        op = "SummaryRecord"
        for name, part in (("file_prefix", file_prefix), ("file_suffix", file_suffix)):
            if not re.fullmatch(r"[\w.-]*", check.instance(op, name, part, str)):
                raise ValueError(f"For '{op}', '{name}' may have letters, digits, '_', '-' and '.', but got {part!r}.")
        if export_options not in (None, {}, {"tensor_format": None}, {"tensor_format": "npy"}):
            raise ValueError(
                f"For '{op}', 'export_options' may set 'tensor_format' to 'npy', but got {export_options}."
            )
        self._room = np.inf if max_file_size is None else check.integer(op, "max_file_size", max_file_size, 0)
        self._exports = bool(export_options and export_options["tensor_format"])
        # TensorBoard reads the files that have "tfevents" in their names.
        name = f"{file_prefix}.out.tfevents.{int(time.time())}.{uuid.uuid4().hex[:8]}{file_suffix}"
        self._path = Path(_make_directory(log_dir, "log_dir"), name)
        self._writer = _events.RecordWriter(self._path.open("xb"))
        self._close = weakref.finalize(self, self._writer.close)
        self._writer.write(_events.header())
        self._pending: dict[tuple[str, str], Any] = {}
        self._mode, self.count = "train", 0

    def __enter__(self) -> Self:
        self._require_open()
        return self

    def __exit__(self, *err: Any) -> None:
        self.close()

    def _require_open(self) -> None:
        if not self._close.alive:
            raise ValueError("For 'SummaryRecord', the record has been closed.")

    @property
    def log_dir(self) -> str:
        """The path of the file."""
        return str(self._path)

    def set_mode(self, mode: str) -> None:
        """In mode "train", `record` includes what the summary operators were given; in "eval" it does not."""
        self._mode = check.choice("set_mode", "mode", mode, ("train", "eval"))

    def add_value(self, plugin: str, name: str, value: Any) -> None:
        """Keep a value for the next `record`: a "scalar", "image", "histogram" or "tensor", or a lineage as text."""
        plugin = check.choice("add_value", "plugin", plugin, _TENSORS + _TEXTS)
        if plugin in _TENSORS:
            _summaries.check_entry("add_value", plugin, name, value)
            value = value.astype(dtypes.widened(value.dtype)).asnumpy().copy()
        self._pending[plugin, name] = value

    def record(
        self, step: int | Tensor, train_network: Cell | None = None, plugin_filter: Callable[[str], bool] | None = None
    ) -> bool:
        """Write the values kept since the last call, of the plugins that `plugin_filter` accepts, under `step`."""
        from mindspore.train.summary import _events

        self._require_open()
        number = check.integer("record", "step", int(step) if isinstance(step, Tensor) else step)
        for plugin, name, value in _summaries.collect() if self._mode == "train" else ():
            self.add_value(plugin, name, value)
        entries = [(*key, x) for key, x in self._pending.items() if plugin_filter is None or plugin_filter(key[0])]
        self._pending.clear()
        event = _events.encoded(number, entries)
        if len(event) > self._room:
            if self._room >= 0:
                log.warning("For 'SummaryRecord', %s has reached 'max_file_size', and gets no more values.", self._path)
            self._room = -1
            return False
        self._room, self.count = self._room - len(event), self.count + 1
        self._writer.write(event)
        self.flush()
        for plugin, name, value in entries if self._exports else ():
            if plugin == "tensor":
                folder = Path(_make_directory(self._path.parent / "tensor"))
                np.save(folder / (re.sub(r"[^\w.-]", "_", name) + f"_{number}.npy"), value)
        return True

    def flush(self) -> None:
        """Hand what was recorded to the operating system."""
        if self._close.alive:
            self._writer.flush()

    def close(self) -> None:
        """Close the file."""
        self._close()
