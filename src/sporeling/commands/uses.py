"""Follows the names of a program back to `mindspore`, through imports, assignments and scopes."""

from __future__ import annotations

import ast
import builtins
import os
from collections import ChainMap, Counter, deque
from collections.abc import Iterator, Sequence
from pathlib import Path

from sporeling.commands import interface, sources
from sporeling.commands.interface import Known
from sporeling.commands.sources import Parsed, Unreadable
from sporeling.commands.verdicts import Finding, Judge

_Function = ast.FunctionDef | ast.AsyncFunctionDef | ast.Lambda
_Comprehension = ast.ListComp | ast.SetComp | ast.DictComp | ast.GeneratorExp
_Scope = ChainMap[str, Known | None]

_FOREIGN = Known("", None)
"""Something that was imported from another package."""
_LOOKUP_ERRORS = {"ImportError", "ModuleNotFoundError", "AttributeError"}
_PREDEFINED = {*dir(builtins), "__file__", "__path__", "__class__", "display", "get_ipython"}


class Program:
    """The files that are checked together. They may take MindSpore's names from one another."""

    def __init__(self, files: Sequence[Path]) -> None:
        self._files = {os.path.abspath(file) for file in files}
        self._findings: dict[str, list[Finding]] = {}
        self._exports: dict[str, dict[str, Known]] = {}

    def findings(self, file: Path) -> list[Finding]:
        """Judge one of the files, in the order of its source."""
        key = os.path.abspath(file)
        if key not in self._findings:
            parts = sources.read(file)
            found = [Finding(p.cell, p.line, "unreadable", p.cause) for p in parts if isinstance(p, Unreadable)]
            self._findings[key] = found  # A circular import ends here.
            walker = _Walker(self, Path(key), [part for part in parts if isinstance(part, Parsed)])
            try:
                self._exports[key] = walker.walk()
            except RecursionError:
                found.append(Finding(0, 0, "unreadable", "it nests too deeply"))
            found += walker.judge.found
        return sorted(set(self._findings[key]))

    def exports(self, importer: Path, node: ast.ImportFrom) -> dict[str, Known]:
        """Return MindSpore's names in the module that an import reads, if it is one of the files."""
        for folder in importer.parents[node.level - 1 : node.level] if node.level else importer.parents:
            stem = os.path.join(folder, *(node.module or "").split("."))
            for key in (os.path.join(stem, "__init__.py"), f"{stem}.py"):
                if key in self._files:
                    self.findings(Path(key))
                    return self._exports.get(key, {})
        return {}


def _bound_names(node: ast.AST) -> Iterator[str]:
    """Yield a name for each place that binds it in the scope of `node`."""
    pending = list(ast.iter_child_nodes(node))
    while pending:
        match child := pending.pop():
            case ast.Name(name, ast.Store()) | ast.arg(name):
                yield name
            case ast.alias(name, other):
                yield other or name.partition(".")[0]
            case ast.FunctionDef(name) | ast.AsyncFunctionDef(name) | ast.ClassDef(name):
                yield name
            case ast.ExceptHandler(name=str(name)) | ast.MatchAs(name=str(name)) | ast.MatchStar(str(name)):
                yield name
        if not isinstance(child, _Function | _Comprehension | ast.ClassDef):
            pending += ast.iter_child_nodes(child)


def _is_ours(path: str | None) -> bool:
    return (path or "").partition(".")[0] == "mindspore"


class _Walker(ast.NodeVisitor):
    """Visits statements in order. Visiting an expression returns what it stands for, if that is known."""

    def __init__(self, program: Program, file: Path, parts: list[Parsed]) -> None:
        self.judge = Judge()
        self._program, self._file, self._parts = program, file, parts
        self._scope: _Scope = ChainMap()
        self._outer: _Scope | None = None
        """In the body of a class, the scope round it, which is the one that methods see."""
        self._bindings = Counter(name for part in parts for name in _bound_names(part.tree))
        self._functions: deque[tuple[_Function, _Scope, int, str]] = deque()
        self._in_construct = False
        self._uses_mindspore = False
        self._passing: list[str] = []
        """Names that are bound in several places, whose values are known only to the end of the current block."""

        nodes = [node for part in parts for node in ast.walk(part.tree)]
        self._assigned = {n.attr for n in nodes if isinstance(n, ast.Attribute) and isinstance(n.ctx, ast.Store)}
        stars = [node for node in nodes if isinstance(node, ast.ImportFrom) and node.names[0].name == "*"]
        are_ours = all(_is_ours(node.module) and not node.level for node in stars)
        self._stars = sorted({str(node.module) for node in stars}) if are_ours else []
        """The modules that any unbound name must come from."""
        self._own = {name for node in nodes for name in _bound_names(node)} | _PREDEFINED if self._stars else set()

    def walk(self) -> dict[str, Known]:
        """Visit the file, and return its globals that stand for something of MindSpore's."""
        for part in self._parts:
            self.judge.cell = part.cell
            self._visit_all(part.tree.body)
        exports = {name: value for name, value in self._scope.items() if value and value is not _FOREIGN}
        # The bodies of functions come last, so that they see all that is bound round them.
        while self._functions:
            function, scope, self.judge.cell, self.judge.doubt = self._functions.popleft()
            self._bindings = Counter(_bound_names(function))
            self._scope = scope.new_child(dict.fromkeys(self._bindings))
            self._in_construct = getattr(function, "name", "") == "construct"
            self._visit_all([function.body] if isinstance(function, ast.Lambda) else function.body)
        return exports

    def _visit_all(self, nodes: Sequence[ast.AST | None], doubt: str = "") -> None:
        """Visit a block. If `doubt` is given, it is why the block's errors may not stop the program."""
        before, self.judge.doubt, count = self.judge.doubt, doubt or self.judge.doubt, len(self._passing)
        for node in filter(None, nodes):
            self.visit(node)
        self.judge.doubt = before
        while len(self._passing) > count:
            self._scope[self._passing.pop()] = None

    # Imports

    def _bind(self, name: str, target: Known | None) -> None:
        """Bind an imported name. An import that fails leaves the name as it was."""
        self._scope[name] = target or self._scope.maps[0].get(name)

    def visit_Import(self, node: ast.Import) -> None:
        for alias in node.names:
            top = alias.name.partition(".")[0]
            if not _is_ours(top):
                self._scope[alias.asname or top] = _FOREIGN
                continue
            self._uses_mindspore = True
            found = self.judge.present(interface.module(alias.name), alias.lineno)
            self._bind(alias.asname or top, found if alias.asname else interface.module(top))
            if found is None:
                parts = alias.name.split(".")
                self.judge.excused.update(".".join(parts[:count]) for count in range(2, len(parts) + 1))

    def visit_ImportFrom(self, node: ast.ImportFrom) -> None:
        if node.level or not _is_ours(node.module):
            exports = self._program.exports(self._file, node)
            taken = {alias.asname or alias.name: exports.get(alias.name, _FOREIGN) for alias in node.names}
            self._scope.update(exports if "*" in taken else taken)
            self._uses_mindspore |= bool(exports)
            return
        self._uses_mindspore = True
        source = self.judge.present(interface.module(str(node.module)), node.lineno)
        for alias in node.names:
            if alias.name != "*":
                found = source and self.judge.present(interface.member(source, alias.name), alias.lineno)
                self._bind(alias.asname or alias.name, found)
            elif source is None:
                self._stars = []
            else:
                self._scope.update({name: interface.member(source, name) for name in interface.starred(source)})

    # Expressions

    def visit_Name(self, node: ast.Name) -> Known | None:
        if isinstance(node.ctx, ast.Store):
            self._scope[node.id] = None
        elif node.id not in self._scope and self._stars and node.id not in self._own:
            self.judge.report(node.lineno, "missing", f"{node.id}, from the star import of {' or '.join(self._stars)}")
        target = self._scope.get(node.id)
        self.judge.mention(target, node.lineno)
        return target

    def visit_Attribute(self, node: ast.Attribute) -> Known | None:
        return self._attribute(self.visit(node.value), node)

    def _attribute(self, owner: Known | None, node: ast.Attribute) -> Known | None:
        if owner is None or owner is _FOREIGN:
            return owner
        if isinstance(node.ctx, ast.Store):
            self.judge.excused.add(f"{owner.path}.{node.attr}")
            return None
        line = node.end_lineno or node.lineno
        target = self.judge.present(interface.member(owner, node.attr), line)
        self.judge.mention(target, line)
        return target

    def visit_Call(self, node: ast.Call) -> Known | None:
        if isinstance(node.func, ast.Attribute):
            owner = self.visit(node.func.value)
            target = self._attribute(owner, node.func)
            name = node.func.attr
            # Outside a forward pass, `repeat` is mostly a dataset's.
            if owner is None and self._uses_mindspore and (name != "repeat" or self._in_construct):
                self.judge.possible_method(name, node)
            elif owner is not None and owner.is_instance and target is None and name not in self._assigned:
                self.judge.undefined_method(owner, name, node.lineno)
        else:
            target = self.visit(node.func)
        self._visit_all([*node.args, *node.keywords])
        return None if target is None or target is _FOREIGN else self.judge.call(target, node)

    def visit_BinOp(self, node: ast.BinOp) -> None:
        left: ast.expr = node
        while isinstance(left, ast.BinOp):  # A loop, since a long sum nests deeper than calls may.
            self.visit(left.right)
            left = left.left
        self.visit(left)

    def visit_Constant(self, node: ast.Constant) -> None:
        pass

    # Bindings and scopes

    def visit_Assign(self, node: ast.Assign | ast.AnnAssign | ast.NamedExpr) -> None:
        value = self.visit(node.value) if node.value else None
        for target in node.targets if isinstance(node, ast.Assign) else [node.target]:
            self.visit(target)
            if isinstance(target, ast.Name) and value is not None:
                self._scope[target.id] = value
                if self._bindings[target.id] > 1:
                    self._passing.append(target.id)

    def visit_AnnAssign(self, node: ast.AnnAssign) -> None:
        self.visit(node.annotation)
        self.visit_Assign(node)

    visit_NamedExpr = visit_Assign

    def visit_For(self, node: ast.For) -> None:
        self._visit_all([node.iter, node.target, *node.body])
        self._visit_all(node.orelse)

    def visit_While(self, node: ast.While) -> None:
        self._visit_all([node.test, *node.body])
        self._visit_all(node.orelse)

    def visit_ExceptHandler(self, node: ast.ExceptHandler | ast.match_case) -> None:
        self._visit_all(list(ast.iter_child_nodes(node)))

    visit_match_case = visit_ExceptHandler

    def visit_FunctionDef(self, node: _Function) -> None:
        self.visit(node.args)
        if not isinstance(node, ast.Lambda):
            self._visit_all([*node.decorator_list, node.returns])
            self._scope[node.name] = None
        self._functions.append(
            (node, self._scope if self._outer is None else self._outer, self.judge.cell, self.judge.doubt)
        )

    visit_AsyncFunctionDef = visit_Lambda = visit_FunctionDef

    def visit_ClassDef(self, node: ast.ClassDef) -> None:
        self._visit_all([*node.decorator_list, *node.bases, *node.keywords])
        before = self._scope, self._outer, self._bindings
        self._outer = self._scope if self._outer is None else self._outer
        self._scope, self._bindings = self._outer.new_child(), Counter(_bound_names(node))
        self._visit_all(node.body)
        self._scope, self._outer, self._bindings = before
        self._scope[node.name] = None

    def visit_ListComp(self, node: _Comprehension) -> None:
        before = self._scope, self._outer
        self._scope, self._outer = self._scope.new_child(), None
        for loop in node.generators:
            self._visit_all([loop.iter, loop.target, *loop.ifs])
        self._visit_all([node.key, node.value] if isinstance(node, ast.DictComp) else [node.elt])
        self._scope, self._outer = before

    visit_SetComp = visit_DictComp = visit_GeneratorExp = visit_ListComp

    # Programs that allow for several releases

    def visit_Try(self, node: ast.Try) -> None:
        only_imports = all(isinstance(statement, ast.Import | ast.ImportFrom) for statement in node.body)
        expected = _LOOKUP_ERRORS | ({"Exception", "BaseException"} if only_imports else set())
        is_guard = any(expected & _caught(handler) for handler in node.handlers)
        count = len(self.judge.found)
        self._visit_all(node.body, "the program catches the error" if is_guard else "")
        is_skipped = is_guard and not any(finding.kind == "missing" for finding in self.judge.found[count:])
        kept = {name: value for name, value in self._scope.maps[0].items() if value and value is not _FOREIGN}
        self._visit_all(node.handlers, "only in a fallback" if is_skipped else "")
        if is_skipped:
            self._scope.update(kept)
        self._visit_all([*node.orelse, *node.finalbody])

    def visit_If(self, node: ast.If | ast.IfExp) -> None:
        self.visit(node.test)
        words = {getattr(part, "id", None) or getattr(part, "attr", None) for part in ast.walk(node.test)}
        doubt = "the program tests for a release or a name first" if words & {"hasattr", "__version__"} else ""
        for branch in (node.body, node.orelse):
            self._visit_all(branch if isinstance(branch, list) else [branch], doubt)

    visit_IfExp = visit_If


def _caught(handler: ast.ExceptHandler) -> set[str]:
    if handler.type is None:
        return {"BaseException"}
    return {node.id for node in ast.walk(handler.type) if isinstance(node, ast.Name)}
