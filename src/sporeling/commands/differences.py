"""The rows of `differences.toml`, and the uses of MindSpore that each one is about."""

from __future__ import annotations

import ast
import functools
import tomllib
from collections import defaultdict
from importlib import resources
from typing import Any, NamedTuple

from sporeling.commands.interface import Call, Known, look_up

_KINDS = {"differs": "differs", "refuses": "refused", "missing": "missing"}
_UNKNOWN = object()


class Pattern(NamedTuple):
    """A name, perhaps with conditions on its arguments, of which one must hold."""

    path: str
    conditions: list[ast.expr]
    kind: str
    text: str

    def is_about(self, target: Known) -> bool:
        """Whether `target` is this name, by whichever path it was reached."""
        if target.is_missing:
            return self.kind == "missing" and self.owner.value is look_up(_parent(target.path)).value
        value = look_up(self.path).value
        return value is target.value or (callable(value) and value == target.value)

    @property
    def owner(self) -> Known:
        """The module or class that has the name."""
        return look_up(_parent(f"mindspore.{self.path}"))

    def holds(self, call: Call | None) -> bool:
        """Whether it applies to `call`, or with None, to any mention of the name."""
        if call is None:
            return not self.conditions
        return any(_holds(condition, call) for condition in self.conditions)


def _parent(path: str) -> str:
    return ".".join(path.split(".")[1:-1])


def _literal(node: ast.expr) -> object:
    try:
        return ast.literal_eval(node)
    except (ValueError, TypeError):
        return _UNKNOWN


def parameter_of(condition: ast.expr) -> str:
    """Return the name of the parameter that a condition tests."""
    return ast.unparse(condition.left if isinstance(condition, ast.Compare) else condition)


def _holds(condition: ast.expr, call: Call) -> bool:
    name = parameter_of(condition)
    default = call.parameters[name].default if name in call.parameters else None
    if not isinstance(condition, ast.Compare):
        return name in call.given and _literal(call.given[name]) not in (default, None)
    value = _literal(call.given[name]) if name in call.given else default if call.is_whole else _UNKNOWN
    other = _literal(condition.comparators[0])
    if isinstance(condition.ops[0], ast.Gt):
        return isinstance(value, int) and isinstance(other, int) and value > other
    return value is not _UNKNOWN and (value == other) == isinstance(condition.ops[0], ast.Eq)


def tables() -> dict[str, dict[str, list[dict[str, Any]]]]:
    """Return the rows, by "difference" or "gap" and then by topic."""
    return tomllib.loads(resources.files(__package__).joinpath("differences.toml").read_text("utf-8"))


def _text(row: dict[str, Any]) -> str:
    if "note" in row:
        return f"{row['what']}: {row['note']}"
    return f"{row['where']}. MindSpore: {row['mindspore']}. Sporeling: {row['sporeling']}"


@functools.cache
def patterns() -> dict[str, list[Pattern]]:
    """Return the patterns of all rows, by the last part of their paths."""
    found = defaultdict(list)
    for row in [row for topics in tables().values() for rows in topics.values() for row in rows]:
        for field, kind in _KINDS.items():
            listed = ast.parse(f"[{row.get(field, '')}]", mode="eval").body
            assert isinstance(listed, ast.List)
            for item in listed.elts:
                name, conditions = (item.func, item.args) if isinstance(item, ast.Call) else (item, [])
                path = ast.unparse(name)
                found[path.rpartition(".")[2]].append(Pattern(path, conditions, kind, _text(row)))
    return dict(found)
