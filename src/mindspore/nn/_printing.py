"""How cells are printed."""

from __future__ import annotations

import inspect
import itertools
from typing import TYPE_CHECKING

from mindspore.nn._tree import CellTree
from sporeling.base.dtypes import DType

if TYPE_CHECKING:
    from mindspore.nn.cell import Cell

_PRINTABLE = bool, int, float, str, DType, type(None)
_RUN = 3
"""From this many equal neighbours in a list, one is printed for all."""


def settings(cell: CellTree) -> str:
    """List the plain arguments of one of our own layers that it keeps under their names, and that are no defaults."""
    initialiser = type(cell).__init__
    if not getattr(initialiser, "__module__", "").startswith("mindspore."):
        return ""
    shown = []
    for name, parameter in inspect.signature(initialiser).parameters.items():
        value = vars(cell).get(name)
        if isinstance(value, float) and value != parameter.default:
            value = float(f"{value:.7g}")  # Some layers round their settings to float32.
        parts = value if isinstance(value, tuple | list) else [value]
        if all(isinstance(part, _PRINTABLE) for part in parts) and value not in (parameter.default, (), None):
            shown.append(f"{name}={value}")
    return ", ".join(shown)


def outline(cell: Cell) -> str:
    """Describe `cell` and, indented, the cells below it."""
    name, lines = type(cell).__name__, [cell.extend_repr()]
    if not cell._cells:
        return f"{name}({lines[0]})"
    texts = {key: repr(child) for key, child in cell._cells.items()}
    for text, run in itertools.groupby(texts, texts.get):
        keys = list(run)
        if len(keys) >= _RUN and all(map(str.isdigit, keys)):
            lines.append(f"({keys[0]}-{keys[-1]}): {len(keys)} x {text}")
        else:
            lines += [f"({key}): {text}" for key in keys]
    return f"{name}(\n  " + "\n".join(filter(None, lines)).replace("\n", "\n  ") + "\n)"
