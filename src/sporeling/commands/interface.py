"""What Sporeling's `mindspore` package offers, found by looking at the package itself."""

from __future__ import annotations

import ast
import importlib
import inspect
from collections.abc import Iterator
from types import FunctionType, ModuleType
from typing import NamedTuple

MISSING = object()


class Known(NamedTuple):
    """What an expression stands for: the object at `path`, or with `is_instance`, an instance of that class."""

    path: str
    value: object
    is_instance: bool = False
    is_bound: bool = False
    """Whether it is a method that was taken from an instance."""

    @property
    def name(self) -> str:
        """The last part of the path."""
        return self.path.rpartition(".")[2]

    @property
    def is_missing(self) -> bool:
        """Whether Sporeling has nothing at the path."""
        return self.value is MISSING


def module(path: str) -> Known:
    """Import a module of `mindspore`."""
    try:
        return Known(path, importlib.import_module(path))
    except ModuleNotFoundError:
        return Known(path, MISSING)


def member(owner: Known, name: str) -> Known | None:
    """Return an attribute or a submodule, or None if only running the program could tell."""
    path = f"{owner.path}.{name}"
    if isinstance(owner.value, ModuleType) and owner.value.__name__.partition(".")[0] in ("mindspore", "sporeling"):
        value = getattr(owner.value, name, MISSING)
        return module(path) if value is MISSING else Known(path, value)
    if not isinstance(owner.value, type):
        return None
    value = getattr(owner.value, name, MISSING)
    if owner.is_instance and not isinstance(inspect.getattr_static(owner.value, name, None), FunctionType):
        return None
    return Known(path, value, is_bound=owner.is_instance)


def lacks_method(owner: Known, name: str) -> bool:
    """Whether neither the class of an instance, nor its bases or subclasses, has or mentions an attribute."""
    assert isinstance(owner.value, type)
    family = [owner.value]
    for kind in family:
        family += kind.__subclasses__()
    spaces = [vars(kind) for kind in {*family, *owner.value.__mro__}]
    codes = [inspect.unwrap(item).__code__ for space in spaces for item in space.values() if inspect.isfunction(item)]
    is_mentioned = any(name in code.co_names or repr(name) in repr(code.co_consts) for code in codes)
    return not is_mentioned and not any(name in space for space in spaces)


def result(target: Known) -> Known | None:
    """Return what a call gives, if it makes an instance or is annotated as returning one of `mindspore`'s."""
    if isinstance(target.value, type):
        return target._replace(is_instance=True)
    if inspect.isfunction(target.value):
        function = inspect.unwrap(target.value)
        kind = function.__globals__.get(function.__annotations__.get("return"))
        if isinstance(kind, type) and kind.__module__.startswith("mindspore.") and kind.__name__[0] != "_":
            return Known(kind.__name__, kind, is_instance=True)
    return None


def look_up(path: str) -> Known:
    """Return what a dotted path below `mindspore` stands for."""
    found: Known | None = module("mindspore")
    for name in filter(None, path.split(".")):
        found = found and member(found, name)
    return found or Known(f"mindspore.{path}", MISSING)


def starred(source: Known) -> list[str]:
    """List the names that a star import takes from a module."""
    public = [name for name in vars(source.value) if not name.startswith("_")]
    return list(getattr(source.value, "__all__", public))


class Call:
    """A call in a program, matched with the parameters of what it calls."""

    def __init__(self, target: Known, node: ast.Call) -> None:
        self._target = target
        parameters, old_names = _parameters(target)
        self.parameters = {parameter.name: parameter for parameter in parameters}
        self._kinds = {parameter.kind for parameter in parameters}
        self._slots = [p.name for p in parameters if p.kind in (p.POSITIONAL_ONLY, p.POSITIONAL_OR_KEYWORD)]
        self._keywords = {p.name for p in parameters if p.kind in (p.POSITIONAL_OR_KEYWORD, p.KEYWORD_ONLY)}
        self._keywords.update(old_names)
        stars = [index for index, argument in enumerate(node.args) if isinstance(argument, ast.Starred)]
        self._positional = node.args[: min(stars, default=len(node.args))]
        self._named = {keyword.arg: keyword for keyword in node.keywords if keyword.arg}
        self.given = dict(zip(self._slots, self._positional)) | {k: v.value for k, v in self._named.items()}
        self.is_whole = not stars and len(self._named) == len(node.keywords)
        """Whether every argument can be seen: none comes from `*` or `**`."""

    def accepts(self, keyword: str) -> bool:
        """Whether the call may have this keyword."""
        if keyword in self._keywords:
            return True
        if self._target.name == "set_context":  # Its settings are a table, not parameters.
            return keyword in importlib.import_module("mindspore.context")._hints
        return inspect.Parameter.VAR_KEYWORD in self._kinds

    def surplus(self) -> Iterator[tuple[int, str]]:
        """Yield the line of each argument that no parameter takes, and what is wrong with it."""
        for name, keyword in self._named.items():
            if not self.accepts(name):
                yield keyword.lineno, f"takes no keyword '{name}'"
        count, given = len(self._slots), len(self._positional)
        if given > count and inspect.Parameter.VAR_POSITIONAL not in self._kinds:
            yield self._positional[count].lineno, f"has positions for {count} of these {given} arguments"


def _parameters(target: Known) -> tuple[list[inspect.Parameter], list[str]]:
    """Return the parameters of a call to `target`, and the older keywords that it also takes."""
    is_class = isinstance(target.value, type)
    function = inspect.getattr_static(target.value, "__init__") if is_class else target.value
    if not inspect.isfunction(function) and not inspect.ismethod(function):
        function = _anything
    parameters = list(inspect.signature(function).parameters.values())
    if (is_class or target.is_bound) and parameters and parameters[0].kind is not inspect.Parameter.VAR_POSITIONAL:
        del parameters[0]
    old_names: list[str] = []
    while hasattr(function, "__wrapped__"):
        old_names += inspect.getclosurevars(function).nonlocals.get("old_to_new", ())  # See `_arguments.renamed`.
        function = function.__wrapped__
    return parameters, old_names


def _anything(*args: object, **kwargs: object) -> None:
    """Lends its signature to callables whose own cannot be read."""
