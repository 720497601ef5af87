"""Follows the names of a parsed program back to `mindspore`, and judges each use."""

from __future__ import annotations

import ast
import builtins
from collections import ChainMap, Counter, deque
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from sporeling.commands import interface
from sporeling.commands.differences import Pattern, patterns
from sporeling.commands.interface import Call, Known
from sporeling.commands.sources import Parsed

_Function = ast.FunctionDef | ast.AsyncFunctionDef | ast.Lambda
_Comprehension = ast.ListComp | ast.SetComp | ast.DictComp | ast.GeneratorExp
_Scope = ChainMap[str, Known | None]

_FOREIGN = Known("", None)
"""Something that was imported from another package."""
_LOOKUP_ERRORS = {"ImportError", "ModuleNotFoundError", "AttributeError"}
_PREDEFINED = {*dir(builtins), "__file__", "__path__", "__class__", "display", "get_ipython"}


class Finding(NamedTuple):
    """A use that is "missing" or "refused", or that "differs"."""

    cell: int
    line: int
    kind: str
    text: str
    doubt: str = ""
    """Why the program may run all the same."""


def findings(parts: Sequence[Parsed]) -> list[Finding]:
    """Judge a file, or the cells of a notebook, in the order of the source."""
    walker = _Walker([part.tree for part in parts])
    if not walker.imports_mindspore:
        return []
    for walker.cell, tree in parts:
        walker.visit_all(tree.body)
    walker.enter_functions()
    return sorted(set(walker.found))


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

    def __init__(self, trees: list[ast.Module]) -> None:
        self.found: list[Finding] = []
        self.cell = 0
        self._scope: _Scope = ChainMap()
        self._outer: _Scope | None = None
        """In the body of a class, the scope round it, which is the one that methods see."""
        self._bindings = Counter(name for tree in trees for name in _bound_names(tree))
        self._functions: deque[tuple[_Function, _Scope, int, str]] = deque()
        self._doubt = ""
        self._in_construct = False
        self._patched: set[str] = set()
        self._passing: list[str] = []
        """Names that are bound in several places, whose values are known only to the end of the current block."""

        nodes = [node for tree in trees for node in ast.walk(tree)]
        self._assigned = {n.attr for n in nodes if isinstance(n, ast.Attribute) and isinstance(n.ctx, ast.Store)}
        sources = [node for node in nodes if isinstance(node, ast.ImportFrom)]
        ours = [node for node in sources if _is_ours(node.module) and not node.level]
        plain = [name.name for node in nodes if isinstance(node, ast.Import) for name in node.names]
        self.imports_mindspore = bool(ours) or any(map(_is_ours, plain))
        stars = [node for node in sources if node.names[0].name == "*"]
        self._stars = sorted({str(node.module) for node in stars}) if all(node in ours for node in stars) else []
        """The modules that any unbound name must come from."""
        self._own = {name for node in nodes for name in _bound_names(node)} | _PREDEFINED if self._stars else set()

    def enter_functions(self) -> None:
        """Visit the bodies of functions. They come last, so that they see all that is bound round them."""
        while self._functions:
            function, scope, self.cell, self._doubt = self._functions.popleft()
            self._bindings = Counter(_bound_names(function))
            self._scope = scope.new_child(dict.fromkeys(self._bindings))
            self._in_construct = getattr(function, "name", "") == "construct"
            self.visit_all([function.body] if isinstance(function, ast.Lambda) else function.body)

    def visit_all(self, nodes: Sequence[ast.AST | None], doubt: str = "") -> None:
        """Visit a block. If `doubt` is given, it is why the block's errors may not stop the program."""
        before, self._doubt, count = self._doubt, doubt or self._doubt, len(self._passing)
        for node in filter(None, nodes):
            self.visit(node)
        self._doubt = before
        while len(self._passing) > count:
            self._scope[self._passing.pop()] = None

    # Reports

    def _report(self, line: int, kind: str, text: str, doubt: str = "") -> None:
        doubt = doubt or ("" if kind == "differs" else self._doubt)
        self.found.append(Finding(self.cell, line, kind, text, doubt))

    def _report_row(self, line: int, pattern: Pattern, path: str, doubt: str = "") -> None:
        self._report(line, pattern.kind, f"{path}: {pattern.text}", doubt)

    def _present(self, target: Known | None, line: int) -> Known | None:
        """Return `target`, or report that it is missing."""
        if target is None or not target.is_missing:
            return target
        if target.path not in self._patched:
            notes = [pattern.text for pattern in patterns().get(target.name, ()) if pattern.is_about(target)]
            self._report(line, "missing", ": ".join([target.path, *notes[:1]]))
        return None

    def _judge(self, target: Known | None, line: int, call: Call | None = None) -> None:
        if target is not None and not target.is_instance:
            for pattern in patterns().get(target.name, ()):
                if pattern.holds(call) and pattern.is_about(target):
                    self._report_row(line, pattern, target.path)

    def _guess_method(self, name: str, node: ast.Call) -> None:
        """Judge a method call on an object of unknown type, in case it is a Tensor or a Cell."""
        for pattern in patterns().get(name, ()):
            owner = pattern.owner
            if owner.name not in ("Tensor", "Cell") or (name == "repeat" and not self._in_construct):
                continue  # Elsewhere `repeat` is mostly a dataset's.
            method = interface.member(owner._replace(is_instance=True), name)
            if pattern.holds(None) or (method and pattern.holds(Call(method, node))):
                self._report_row(node.lineno, pattern, f"{owner.path}.{name}", f"if the object is a {owner.name}")

    def _judge_method(self, owner: Known, name: str, node: ast.Call) -> None:
        """Judge a call to something that an instance's class does not define as a plain method."""
        if name not in self._assigned and interface.lacks_method(owner, name):
            doubt = "unless it is added at run time" if hasattr(owner.value, "__getattr__") else ""
            self._report(node.lineno, "missing", f"{owner.path}.{name}", doubt)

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
            found = self._present(interface.module(alias.name), alias.lineno)
            self._bind(alias.asname or top, found if alias.asname else interface.module(top))
            if found is None:
                parts = alias.name.split(".")
                self._patched.update(".".join(parts[:count]) for count in range(2, len(parts) + 1))

    def visit_ImportFrom(self, node: ast.ImportFrom) -> None:
        if node.level or not _is_ours(node.module):
            self._scope.update({alias.asname or alias.name: _FOREIGN for alias in node.names})
            return
        source = self._present(interface.module(str(node.module)), node.lineno)
        for alias in node.names:
            if alias.name != "*":
                found = source and self._present(interface.member(source, alias.name), alias.lineno)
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
            self._report(node.lineno, "missing", f"{node.id}, from the star import of {' or '.join(self._stars)}")
        target = self._scope.get(node.id)
        self._judge(target, node.lineno)
        return target

    def visit_Attribute(self, node: ast.Attribute) -> Known | None:
        return self._attribute(self.visit(node.value), node)

    def _attribute(self, owner: Known | None, node: ast.Attribute) -> Known | None:
        if owner is None or owner is _FOREIGN:
            return owner
        if isinstance(node.ctx, ast.Store):
            self._patched.add(f"{owner.path}.{node.attr}")
            return None
        line = node.end_lineno or node.lineno
        target = self._present(interface.member(owner, node.attr), line)
        self._judge(target, line)
        return target

    def visit_Call(self, node: ast.Call) -> Known | None:
        if isinstance(node.func, ast.Attribute):
            owner = self.visit(node.func.value)
            target = self._attribute(owner, node.func)
            if owner is None:
                self._guess_method(node.func.attr, node)
            elif owner.is_instance and target is None:
                self._judge_method(owner, node.func.attr, node)
        else:
            target = self.visit(node.func)
        self.visit_all([*node.args, *node.keywords])
        if target is None or target is _FOREIGN or target.is_instance or target.path in self._patched:
            return None
        call = Call(target, node)
        self._judge(target, node.lineno, call)
        for line, fault in call.surplus():
            self._report(line, "missing", f"{target.path} {fault}")
        return interface.result(target)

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
        self.visit_all([node.iter, node.target, *node.body])
        self.visit_all(node.orelse)

    def visit_While(self, node: ast.While) -> None:
        self.visit_all([node.test, *node.body])
        self.visit_all(node.orelse)

    def visit_ExceptHandler(self, node: ast.ExceptHandler | ast.match_case) -> None:
        self.visit_all(list(ast.iter_child_nodes(node)))

    visit_match_case = visit_ExceptHandler

    def visit_FunctionDef(self, node: _Function) -> None:
        self.visit(node.args)
        if not isinstance(node, ast.Lambda):
            self.visit_all([*node.decorator_list, node.returns])
            self._scope[node.name] = None
        self._functions.append((node, self._scope if self._outer is None else self._outer, self.cell, self._doubt))

    visit_AsyncFunctionDef = visit_Lambda = visit_FunctionDef

    def visit_ClassDef(self, node: ast.ClassDef) -> None:
        self.visit_all([*node.decorator_list, *node.bases, *node.keywords])
        before = self._scope, self._outer, self._bindings
        self._outer = self._scope if self._outer is None else self._outer
        self._scope, self._bindings = self._outer.new_child(), Counter(_bound_names(node))
        self.visit_all(node.body)
        self._scope, self._outer, self._bindings = before
        self._scope[node.name] = None

    def visit_ListComp(self, node: _Comprehension) -> None:
        before = self._scope, self._outer
        self._scope, self._outer = self._scope.new_child(), None
        for loop in node.generators:
            self.visit_all([loop.iter, loop.target, *loop.ifs])
        self.visit_all([node.key, node.value] if isinstance(node, ast.DictComp) else [node.elt])
        self._scope, self._outer = before

    visit_SetComp = visit_DictComp = visit_GeneratorExp = visit_ListComp

    # Programs that allow for several releases

    def visit_Try(self, node: ast.Try) -> None:
        only_imports = all(isinstance(statement, ast.Import | ast.ImportFrom) for statement in node.body)
        expected = _LOOKUP_ERRORS | ({"Exception", "BaseException"} if only_imports else set())
        is_guard = any(expected & _caught(handler) for handler in node.handlers)
        count = len(self.found)
        self.visit_all(node.body, "the program catches the error" if is_guard else "")
        is_skipped = is_guard and not any(finding.kind == "missing" for finding in self.found[count:])
        kept = {name: value for name, value in self._scope.maps[0].items() if value and value is not _FOREIGN}
        self.visit_all(node.handlers, "only in a fallback" if is_skipped else "")
        if is_skipped:
            self._scope.update(kept)
        self.visit_all([*node.orelse, *node.finalbody])

    def visit_If(self, node: ast.If | ast.IfExp) -> None:
        self.visit(node.test)
        words = {getattr(part, "id", None) or getattr(part, "attr", None) for part in ast.walk(node.test)}
        doubt = "the program tests for a release or a name first" if words & {"hasattr", "__version__"} else ""
        for branch in (node.body, node.orelse):
            self.visit_all(branch if isinstance(branch, list) else [branch], doubt)

    visit_IfExp = visit_If


def _caught(handler: ast.ExceptHandler) -> set[str]:
    if handler.type is None:
        return {"BaseException"}
    return {node.id for node in ast.walk(handler.type) if isinstance(node, ast.Name)}
