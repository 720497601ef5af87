"""Judges one use of a MindSpore name against the package and the list of differences."""

from __future__ import annotations

import ast
from typing import NamedTuple

from sporeling.commands import interface
from sporeling.commands.differences import patterns
from sporeling.commands.interface import Call, Known


class Finding(NamedTuple):
    """A use that is "missing" or "refused", or that "differs"; or a part of a file that is "unreadable"."""

    cell: int
    line: int
    kind: str
    text: str
    doubt: str = ""
    """Why the program may run all the same."""


class Judge:
    """Collects the findings of one file. Its caller keeps `cell` and `doubt` current."""

    def __init__(self) -> None:
        self.found: list[Finding] = []
        self.cell = 0
        self.doubt = ""
        self.excused: set[str] = set()
        """Paths that the program assigns to, or whose absence has been reported at an import."""

    def report(self, line: int, kind: str, text: str, doubt: str = "") -> None:
        """Add a finding."""
        self.found.append(Finding(self.cell, line, kind, text, doubt or ("" if kind == "differs" else self.doubt)))

    def present(self, target: Known | None, line: int) -> Known | None:
        """Return `target`, or report that it is missing."""
        if target is None or not target.is_missing:
            return target
        if target.path not in self.excused:
            notes = [pattern.text for pattern in patterns().get(target.name, ()) if pattern.is_about(target)]
            self.report(line, "missing", ": ".join([target.path, *notes[:1]]))
        return None

    def mention(self, target: Known | None, line: int, call: Call | None = None) -> None:
        """Cite the rows about any use of a name, or given a `call`, those about its arguments."""
        if target is not None and not target.is_instance:
            for pattern in patterns().get(target.name, ()):
                if pattern.holds(call) and pattern.is_about(target):
                    self.report(line, pattern.kind, f"{target.path}: {pattern.text}")

    def call(self, target: Known, node: ast.Call) -> Known | None:
        """Judge a call's arguments, and return what it gives if that is known."""
        if target.is_instance or target.path in self.excused:
            return None
        call = Call(target, node)
        self.mention(target, node.lineno, call)
        for line, fault in call.surplus():
            self.report(line, "missing", f"{target.path} {fault}")
        return interface.result(target)

    def undefined_method(self, owner: Known, name: str, line: int) -> None:
        """Judge a call to something that an instance's class does not define as a plain method."""
        if interface.lacks_method(owner, name):
            doubt = "unless it is added at run time" if hasattr(owner.value, "__getattr__") else ""
            self.report(line, "missing", f"{owner.path}.{name}", doubt)

    def possible_method(self, name: str, node: ast.Call) -> None:
        """Judge a method call on an object of unknown type, in case it is a Tensor or a Cell."""
        for pattern in patterns().get(name, ()):
            if (owner := pattern.owner).name in ("Tensor", "Cell"):
                method = interface.member(owner._replace(is_instance=True), name)
                if pattern.holds(None) or (method and pattern.holds(Call(method, node))):
                    text = f"{owner.path}.{name}: {pattern.text}"
                    self.report(node.lineno, pattern.kind, text, f"if the object is a {owner.name}")
