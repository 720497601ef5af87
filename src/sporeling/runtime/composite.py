"""Turns a function written in other operators into one operator: traced once per signature, then one fused call."""

from __future__ import annotations

import functools
import inspect
from collections.abc import Callable, Collection, Hashable, Sequence
from dataclasses import dataclass
from typing import Any, TypeVar

import numpy as np

from sporeling.backends import devices
from sporeling.backends.host.interpreter import QUIET
from sporeling.base import check, dtypes, promotion, trees
from sporeling.base.bounded import remember
from sporeling.base.dtypes import DType
from sporeling.ir.graph import Array, Spec, Value
from sporeling.prims.markers import CustomGradient
from sporeling.prims.pointwise import Cast
from sporeling.runtime.core import C, Layout, TensorCore, make
from sporeling.runtime.dispatch import apply
from sporeling.runtime.exchange import from_array
from sporeling.runtime.function import Function
from sporeling.runtime.literals import scalar_data, scalar_tensor, to_array
from sporeling.runtime.signatures import PLAIN, describe, is_hashable
from sporeling.runtime.state import state
from sporeling.runtime.trace import array_of, on_values, to_graph

F = TypeVar("F", bound=Callable[..., Any])
_SCALARS = promotion.SCALAR_DEFAULTS
_SIGNATURES_KEPT = 1024


@dataclass(slots=True)
class _Variant:
    """An operator for one signature."""

    function: Function
    result: Any
    """The result with graph values in place of tensors, or None if it is one tensor."""
    scalars: DType | None
    """The dtype in which Python scalars among the promoted arguments are passed."""
    on_host: tuple[Callable[..., Any], list[Layout]] | None = None
    """Once it has run on the host, the function of arrays that does the work, and the layouts of its results."""

    def nested(self, outputs: list[Any]) -> Any:
        """Return the outputs arranged as the body's result was."""
        if self.result is None:
            return outputs[0]
        if type(self.result) is tuple and self.result == self.function.graph.outputs:
            return tuple(outputs)
        remaining = iter(outputs)
        return trees.map_leaves(lambda _: next(remaining), self.result, Value)


def _is_list_subclass(argument: object) -> bool:
    return isinstance(argument, list) and type(argument) is not list


def _as_list(argument: Any) -> Any:
    return list(argument) if _is_list_subclass(argument) else argument


class _Operator:
    shows_layouts = False
    """Whether the body's stand-ins have the strides of the arguments, and not row-major ones."""

    def __init__(
        self,
        body: Callable[..., Any],
        accepts: Collection[DType] | None,
        promote: Sequence[str],
        inexact: bool,
        widen: bool,
    ) -> None:
        self.body, self.accepts, self.promote, self.inexact, self.widen = body, accepts, promote, inexact, widen
        self.name = body.__name__.strip("_")
        names = body.__code__.co_varnames[: body.__code__.co_argcount]
        self.promoted: set[int | str] = {*promote, *[names.index(name) for name in promote if name in names]}
        self.variants: dict[Hashable, _Variant] = {}
        self.shortcuts: dict[Any, tuple[Callable[..., Array], Layout, DType | None]] = {}
        devices.on_opening.append(self.shortcuts.clear)  # They take it that all tensors are on the host.

    def call(self, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
        tensors: list[Any] = []
        key: list[Any] = [len(args), *kwargs]
        has_scalars = False
        for place, argument in (*enumerate(args), *kwargs.items()) if kwargs else enumerate(args):
            kind = type(argument)
            if kind in PLAIN and (place not in self.promoted or argument is None):
                key.append(argument)
            elif isinstance(argument, TensorCore):
                tensors.append(argument)
                key.append(argument._layout)
            elif place not in self.promoted:
                key.append((kind, argument) if kind is bool else describe(argument, tensors))
            elif kind in _SCALARS:
                has_scalars = True
                tensors.append(argument)
                key.append(kind)
            elif isinstance(place, int):
                return self.call((*args[:place], self._operand(argument), *args[place + 1 :]), kwargs)
            else:
                return self.call(args, {**kwargs, place: self._operand(argument)})
        try:
            variant = self.variants.get(tuple(key))
        except TypeError:
            variant = None
        if variant is None:
            if any(map(_is_list_subclass, (*args, *kwargs.values()))):
                return self.call(tuple(map(_as_list, args)), {name: _as_list(x) for name, x in kwargs.items()})
            if (variant := self._new_variant(tuple(key), args, kwargs, tensors)) is None:
                return self.body(*args, **kwargs)
        is_direct = state.is_plain and devices.target() is None and not devices.opened
        if is_direct and variant.on_host is not None:
            (run, layouts), scalars = variant.on_host, variant.scalars
            arrays = []
            for x in tensors:
                arrays.append(scalar_data(x, scalars) if scalars and type(x) in _SCALARS else array_of(x))
            results = QUIET.copy().run(run, *arrays)
            if variant.result is None:
                return make(results, layouts[0])
            return variant.nested(list(map(make, [results] if len(layouts) == 1 else results, layouts)))
        if has_scalars and variant.scalars is not None:
            tensors = [x if isinstance(x, TensorCore) else scalar_tensor(x, variant.scalars) for x in tensors]
        outputs = variant.function(tensors)
        if is_direct:
            compiled = variant.function.compiled(tensors)
            variant.on_host = compiled.bare(), compiled.layouts
            if variant.result is None and not kwargs and 0 < len(args) == len(tensors) < 3:
                self._add_shortcut(args, *variant.on_host, variant.scalars if has_scalars else None)
        return variant.nested(outputs)

    def _new_variant(
        self, signature: Hashable, args: tuple[Any, ...], kwargs: dict[str, Any], tensors: list[Any]
    ) -> _Variant | None:
        """Trace the body and keep the outcome. None means that the body is to be called as it is."""
        if not is_hashable(signature):
            self._checked(args, kwargs)
            raise TypeError(f"For '{self.name}', arguments must be Tensors or plain values, but got {args}.")
        return remember(self.variants, signature, self._trace(args, kwargs, tensors), _SIGNATURES_KEPT)

    def _add_shortcut(
        self, args: tuple[Any, ...], run: Callable[..., Array], layouts: list[Layout], scalars: DType | None
    ) -> None:
        """Let the next such call go straight to the compiled code, if each argument is an operand."""
        if all(isinstance(x, TensorCore) or (at in self.promoted and x is not None) for at, x in enumerate(args)):
            key = len(args), *[getattr(x, "_layout", type(x)) for x in (args[0], args[-1])]
            remember(self.shortcuts, key, (run, layouts[0], scalars), _SIGNATURES_KEPT)

    def _operand(self, argument: object) -> Any:
        if isinstance(argument, np.generic) and not isinstance(argument, np.str_):
            return argument.item()
        if isinstance(argument, list | tuple | np.ndarray):
            return from_array(to_array(argument))
        raise TypeError(f"For '{self.name}', an operand must be a Tensor or a number, but got {argument!r}.")

    def _checked(self, args: tuple[Any, ...], kwargs: dict[str, Any]) -> dict[str, Any]:
        """Return the arguments by name. Require tensors where the body's annotations name them."""
        try:
            arguments = inspect.signature(self.body).bind(*args, **kwargs).arguments
        except TypeError as error:
            raise TypeError(f"For '{self.name}', {error}.") from None
        for name, value in arguments.items():
            annotation = self.body.__annotations__.get(name)
            if name in self.promote:
                is_right = value is not None or "None" in str(annotation)
            elif annotation == "Sequence[T]" and isinstance(value, tuple | list):
                is_right = all(isinstance(item, TensorCore) for item in value)
            else:
                is_wanted = annotation in ("T", "Sequence[T]") or (annotation == "T | None" and value is not None)
                is_right = not is_wanted or (isinstance(value, TensorCore) and annotation != "Sequence[T]")
            if not is_right:
                wanted = "a tuple or list of Tensors" if annotation == "Sequence[T]" else "a Tensor"
                raise TypeError(f"For '{self.name}', '{name}' must be {wanted}, but got {type(value).__name__}.")
        return arguments

    def _trace(self, args: tuple[Any, ...], kwargs: dict[str, Any], tensors: list[Any]) -> _Variant:
        arguments = self._checked(args, kwargs)
        operands = [arguments[name] for name in self.promote if arguments.get(name) is not None]
        leading = operands or trees.leaves(list(arguments.values()), TensorCore)[:1]
        given = working = None
        if leading:
            given = promotion.result_type([x.dtype if isinstance(x, TensorCore) else type(x) for x in leading])
            first = (
                self.promote[0] if operands else next(n for n, x in arguments.items() if trees.leaves(x, TensorCore))
            )
            check.dtype(self.name, first, given, dtypes.ALL if self.accepts is None else self.accepts)
            given = promotion.inexact(given) if self.inexact else given
            working = dtypes.widened(given) if self.widen else given

        def convert(tensor: TensorCore, is_leading: bool) -> TensorCore:
            dtype = working if is_leading and working else dtypes.widened(tensor.dtype) if self.widen else tensor.dtype
            return tensor if tensor.dtype is dtype else Cast(dtype)(tensor)

        def body(*inputs: TensorCore) -> Any:
            for tensor, stand_in in zip(tensors, inputs) if self.shows_layouts else ():
                stand_in._layout = tensor._layout
            remaining = iter(inputs)

            def substitute(place: int | str, argument: Any) -> Any:
                if place in self.promoted and argument is not None:
                    return convert(next(remaining), True)
                is_leading = not operands and argument is leading[0] if leading else False
                return trees.map_leaves(lambda _: convert(next(remaining), is_leading), argument, TensorCore)

            positional = [substitute(place, argument) for place, argument in enumerate(args)]
            result = self.body(*positional, **{name: substitute(name, argument) for name, argument in kwargs.items()})
            if given is None or given is working:
                return result
            return trees.map_leaves(lambda x: Cast(given)(x) if x.dtype is working else x, result, TensorCore)

        specs = [x._layout.spec if isinstance(x, TensorCore) else Spec((), working or dtypes.float32) for x in tensors]
        graph, result = to_graph(body, specs)
        return _Variant(Function(graph), None if isinstance(result, Value) else result, working)


class _Adapter(_Operator):
    """An operator whose body also works on real tensors, and gets those whenever it cannot be traced."""

    shows_layouts = True

    def __init__(self, body: Callable[..., Any]) -> None:
        super().__init__(body, None, (), False, False)
        self._untraceable: dict[Hashable, None] = {}

    def _new_variant(
        self, signature: Hashable, args: tuple[Any, ...], kwargs: dict[str, Any], tensors: list[Any]
    ) -> _Variant | None:
        if state.trace is not None or not is_hashable(signature) or signature in self._untraceable:
            return None
        try:
            return super()._new_variant(signature, args, kwargs, tensors)
        except Exception:  # If the arguments are at fault, the plain call says so.
            return remember(self._untraceable, signature, None, _SIGNATURES_KEPT)


def composite(
    accepts: Collection[DType] | None = None, promote: Sequence[str] = (), inexact: bool = False, widen: bool = False
) -> Callable[[F], F]:
    """Declare an operator. Its body runs on stand-ins, so it may check shapes but cannot read or write elements.

    The arguments named in `promote` may be Python scalars, and reach the body as tensors of one dtype. That dtype, or
    else the first tensor's, must be in `accepts`; with `inexact`, integers and booleans then become float32. With
    `widen`, the body sees 16-bit floats as float32, and its float32 results are rounded back. Arguments annotated
    `T`, `T | None` or `Sequence[T]` are checked to be tensors. Results never share memory with arguments.
    """

    return lambda body: _entry(body, _Operator(body, accepts, promote, inexact, widen))


def fused(function: F) -> F:
    """Cache, for each signature, the checks that `function` makes and the operators that it calls, as one operator.

    It must have no effects, and return tensors with memory of their own. Unlike a composite it may read its tensors,
    say for an axis; such a call is not cached. Numbers are part of the signature, so they should rarely change.
    """
    return _entry(function, _Adapter(function))


def _entry(body: F, operator: _Operator) -> F:
    """Return the function that callers see."""
    shortcuts, general, quiet, new = operator.shortcuts, operator.call, QUIET.copy, object.__new__

    @functools.wraps(body)
    def call(*args: Any, **kwargs: Any) -> Any:
        if kwargs or not (shortcuts and args and state.is_plain):
            return general(args, kwargs)
        # Calls with one or two operands are most of a small program's time, so their path is written out.
        first, last = args[0], args[-1]
        shortcut = shortcuts.get(
            (len(args), getattr(first, "_layout", type(first)), getattr(last, "_layout", type(last)))
        )
        if shortcut is None:
            return general(args, kwargs)
        run, layout, scalars = shortcut
        left = first._data if scalars is None or isinstance(first, TensorCore) else scalar_data(first, scalars)
        right = last._data if scalars is None or isinstance(last, TensorCore) else scalar_data(last, scalars)
        if type(left) is Value or type(right) is Value:
            return general(args, kwargs)
        result = new(TensorCore._result_class)
        result._data = quiet().run(run, left, right) if len(args) == 2 else quiet().run(run, left)
        result._layout = layout
        return result

    return call  # type: ignore[return-value]


@dataclass(frozen=True)
class _Rule:
    rule: Callable[..., Sequence[Any]]
    attributes: tuple[Hashable, ...]

    def __call__(self, *values: Value) -> Sequence[Value | None]:
        return on_values(lambda *tensors: tuple(self.rule(*tensors, *self.attributes)), values)  # type: ignore[no-any-return]


def with_gradient(value: C, rule: Callable[..., Sequence[Any]], operands: Sequence[C], *attributes: Hashable) -> C:
    """Return `value` with a derivative of its own, for use in the body of an operator.

    `rule(grad, out, *operands, *attributes)` returns the gradients of the leading `operands`, or None for zero. It
    must use no other tensors, and is itself differentiated for higher derivatives.
    """
    return apply(CustomGradient(_Rule(rule, attributes)), [value, *operands])  # type: ignore[no-any-return]
