"""Generates a kernel's launches, or recalls those of an equal kernel: writing code costs more than loading it."""

from __future__ import annotations

import hashlib
import json
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

import sporeling
from sporeling.backends.llvm import cache as disk
from sporeling.base import dtypes
from sporeling.base.bounded import remember
from sporeling.ir import loops
from sporeling.ir.loops import Buffer, Expr, Kernel, Var
from sporeling.prims.indexing import Require

_WORTH_STORING = 1 << 16
"""Eager kernels come in many sizes, so only those with this many results go to disk."""
_recipes: dict[str, list[Any]] = {}


@dataclass(frozen=True)
class Launch:
    """A kernel and its arguments. Parameters are integers, buffers, checks, and texts that the back end resolves."""

    code: str
    parameters: list[Any]
    chunks: int

    @property
    def buffers(self) -> list[Buffer]:
        return [parameter for parameter in self.parameters if isinstance(parameter, Buffer)]


@cache
def _generator_digest() -> str:
    """Identify the source that decides what code a kernel gets."""
    package = Path(sporeling.__file__).parent
    paths = sorted(path for folder in ("backends", "compiler", "ir") for path in (package / folder).rglob("*.py"))
    return hashlib.sha256(b"".join(path.read_bytes() for path in paths)).hexdigest()


def _describe(kernel: Kernel) -> tuple[str, list[Any]]:
    """Return a text that is equal for equal kernels, and the buffers and checks that it refers to by number."""
    numbers: dict[Expr, int] = {}
    objects: dict[Any, int] = {}

    def refer(item: Buffer | Require) -> object:
        number = objects.setdefault(item, len(objects))
        return (number, item.dtype.name, item.first, item.last) if isinstance(item, Buffer) else number

    def number(expr: Expr) -> int:
        return numbers.setdefault(expr, len(numbers))

    lines: list[object] = []
    for expr in kernel.expressions():
        attr: Any = (
            expr.extent if isinstance(expr, Var) else refer(expr.attr) if expr.op in ("load", "require") else expr.attr
        )
        if expr.op == "running":
            attr = attr[0], number(attr[1]), attr[1].extent
        elif expr.op == "reduce":
            attr = attr._replace(over=[(number(variable), variable.extent) for variable in attr.over])
        lines.append((number(expr), expr.op, expr.dtype.name, [numbers[arg] for arg in expr.args], attr))
    lines += [(refer(s.buffer), numbers[s.address], numbers[s.value], s.combine) for s in kernel.stores]
    lines += [(number(variable), variable.extent, variable in kernel.serial) for variable in kernel.loops]
    return repr((lines, kernel.product and numbers.get(kernel.product))), list(objects)


def _recipe(launches: list[Launch], objects: list[Any]) -> list[Any]:
    """Return the launches as plain data: the temporary buffers, then each launch with objects as `[number]`."""
    temporary = list(dict.fromkeys(x for launch in launches for x in launch.buffers if x not in objects))
    known = objects + temporary

    def plain(parameter: Any) -> Any:
        return [known.index(parameter)] if isinstance(parameter, Buffer | Require) else parameter

    buffers = [(buffer.dtype.name, buffer.last) for buffer in temporary]
    return [buffers, *[(launch.code, list(map(plain, launch.parameters)), launch.chunks) for launch in launches]]


def recall(kernel: Kernel, specialized: bool, options: object, write: Callable[[], list[Launch]]) -> list[Launch]:
    """Return what `write` gives for `kernel`. The text of `options` must hold all else that this depends on."""
    text, objects = _describe(kernel)
    key = hashlib.sha256(f"{_generator_digest()}{options}{specialized}{text}".encode()).hexdigest()
    recipe = _recipes.get(key)
    if recipe is None:
        if specialized or loops.volume(kernel.loops) >= _WORTH_STORING:
            recipe = json.loads(disk.fetch(key, lambda: json.dumps(_recipe(write(), objects)).encode()))
        else:
            recipe = _recipe(write(), objects)
        remember(_recipes, key, recipe, 256)
    by_name = {dtype.name: dtype for dtype in dtypes.ALL}
    known = objects + [Buffer(by_name[name], last) for name, last in recipe[0]]
    return [
        Launch(code, [known[item[0]] if isinstance(item, list) else item for item in parameters], chunks)
        for code, parameters, chunks in recipe[1:]
    ]
