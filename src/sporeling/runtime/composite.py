"""Turns a function written in other operators into one operator: traced once per signature, then one fused call."""

from __future__ import annotations

import functools
import inspect
from collections.abc import Callable, Collection, Hashable, Sequence
from dataclasses import dataclass
from itertools import compress
from typing import TYPE_CHECKING, Any, TypeVar

import numpy as np

from sporeling.backends import devices
from sporeling.backends.host.interpreter import QUIET
from sporeling.base import check, dtypes, promotion, trees
from sporeling.base.bounded import remember
from sporeling.base.dtypes import DType
from sporeling.ir.graph import Array, Spec, Value
from sporeling.prims.markers import CustomGradient
from sporeling.prims.pointwise import Cast
from sporeling.runtime import residence
from sporeling.runtime.core import C, Layout, TensorCore, make
from sporeling.runtime.dispatch import apply
from sporeling.runtime.exchange import from_array
from sporeling.runtime.function import Function
from sporeling.runtime.literals import to_array
from sporeling.runtime.state import state
from sporeling.runtime.trace import on_values, to_graph

if TYPE_CHECKING:
    from sporeling.backends.cuda.gpu import Gpu

F = TypeVar("F", bound=Callable[..., Any])
_SCALARS = promotion.SCALAR_DEFAULTS
_PLAIN = frozenset({int, str, type(None), DType})
_SIGNATURES_KEPT = 1024


def describe(argument: Any, tensors: list[Any]) -> Any:
    """Return a key for an argument that is equal only if a trace would be the same, and collect its tensors."""
    kind = type(argument)
    if kind in _PLAIN:
        return argument
    if isinstance(argument, TensorCore):
        tensors.append(argument)
        return argument._layout
    if isinstance(argument, tuple | list):
        return (kind, *[describe(item, tensors) for item in argument])
    if isinstance(argument, dict):
        return (kind, *[(name, describe(item, tensors)) for name, item in argument.items()])
    if isinstance(argument, trees.Node):
        return kind, describe(vars(argument), tensors)
    return kind, argument.hex() if isinstance(argument, float) else argument


@functools.lru_cache(maxsize=1024, typed=True)
def _cached_scalar(value: complex, dtype: DType, sign: str) -> tuple[Array, Layout]:
    return dtypes.scalar_array(value, dtype), Layout.of(Spec((), dtype))


def _constant(value: complex, dtype: DType) -> tuple[Array, Layout]:
    return _cached_scalar(value, dtype, "" if value else repr(value))


@functools.lru_cache(maxsize=1024, typed=True)
def _scalar_on(gpu: Gpu, value: complex, dtype: DType, sign: str) -> Any:
    return residence.copied_to(gpu, *_constant(value, dtype))


def _scalar(value: complex, dtype: DType) -> Any:
    array, layout = _constant(value, dtype)
    if state.trace is not None:
        return from_array(array)
    target = devices.target()
    return make(_scalar_on(target.gpu, value, dtype, "" if value else repr(value)) if target else array, layout)


def _plain_key(args: tuple[Any, ...]) -> Hashable:
    return *[argument._layout if isinstance(argument, TensorCore) else argument for argument in args], *map(type, args)


def _is_simple(argument: object) -> bool:
    """Whether any argument of the same type that compares equal means the same, as 0.0 and -0.0 do not."""
    if isinstance(argument, tuple):
        return all(type(item) is int for item in argument)
    return not isinstance(argument, list | dict | complex) and not (isinstance(argument, float) and not argument)


@dataclass(slots=True)
class _Variant:
    """An operator for one signature."""

    function: Function
    result: Any
    """The result with graph values in place of tensors, or None if it is one tensor."""
    scalars: DType | None
    """The dtype in which Python scalars among the promoted arguments are passed."""
    allows_shortcut: bool = True


class _Operator:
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
        self._settled: dict[Any, tuple[Callable[..., Array], Layout, Any, list[bool]]] = {}
        self.shortcuts: dict[Any, tuple[Callable[..., Array], Layout, DType | None]] = {}
        # These two take it that all tensors are on the host.
        devices.on_opening += [self._settled.clear, self.shortcuts.clear]

    def call(self, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
        tensors: list[Any] = []
        key: list[Any] = list(kwargs)
        has_scalars = False
        for place, argument in (*enumerate(args), *kwargs.items()):
            if isinstance(argument, TensorCore):
                tensors.append(argument)
                key.append(argument._layout)
            elif place not in self.promoted or argument is None:
                key.append(describe(argument, tensors))
            elif type(argument) in _SCALARS:
                has_scalars = True
                tensors.append(argument)
                key.append(type(argument))
            elif isinstance(place, int):
                return self.call((*args[:place], self._operand(argument), *args[place + 1 :]), kwargs)
            else:
                return self.call(args, {**kwargs, place: self._operand(argument)})
        signature = (len(args), *key) if kwargs else tuple(key)
        try:
            variant = self.variants.get(signature)
        except TypeError:
            self._checked(args, kwargs)
            raise TypeError(f"For '{self.name}', arguments must be Tensors or plain values, but got {args}.") from None
        if variant is None:
            variant = remember(self.variants, signature, self._trace(args, kwargs, tensors), _SIGNATURES_KEPT)
        if has_scalars and variant.scalars is not None:
            tensors = [x if isinstance(x, TensorCore) else _scalar(x, variant.scalars) for x in tensors]
        outputs = variant.function(tensors)
        if variant.result is None:
            if variant.allows_shortcut and state.is_plain and not kwargs and not devices.opened:
                self._add_shortcut(args, tensors, variant)
            return outputs[0]
        remaining = iter(outputs)
        return trees.map_leaves(lambda _: next(remaining), variant.result, Value)

    def _add_shortcut(self, args: tuple[Any, ...], tensors: list[Any], variant: _Variant) -> None:
        """Let the next such call go straight to the compiled code, if its arguments are simple to recognise."""
        is_data = [isinstance(x, TensorCore) or (at in self.promoted and x is not None) for at, x in enumerate(args)]
        if sum(is_data) != len(tensors) or not all(flag or _is_simple(x) for flag, x in zip(is_data, args)):
            variant.allows_shortcut = False
            return
        run, (layout,), _ = variant.function.compiled(tensors)
        single = getattr(run, "ufunc", None) or (lambda *arrays: run(*arrays)[0])
        scalars = None if all(isinstance(x, TensorCore) for x in compress(args, is_data)) else variant.scalars
        if all(is_data) and 0 < len(args) < 3:
            key = len(args), *[getattr(x, "_layout", type(x)) for x in (args[0], args[-1])]
            remember(self.shortcuts, key, (single, layout, scalars), _SIGNATURES_KEPT)
        else:
            remember(self._settled, _plain_key(args), (single, layout, scalars, is_data), _SIGNATURES_KEPT)

    def call_plainly(self, args: tuple[Any, ...]) -> Any:
        """Like `call`, when there are no keywords, no trace and no tape."""
        try:
            run, layout, scalars, is_data = self._settled[_plain_key(args)]
        except (KeyError, TypeError):
            return self.call(args, {})
        arrays = [x._data if isinstance(x, TensorCore) else _constant(x, scalars)[0] for x in compress(args, is_data)]
        return make(QUIET.copy().run(run, *arrays), layout)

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
            remaining = iter(zip(tensors, inputs))

            def substitute(place: int | str, argument: Any) -> Any:
                if place in self.promoted and argument is not None:
                    return convert(next(remaining)[1], True)
                is_leading = not operands and argument is leading[0] if leading else False
                return trees.map_leaves(lambda _: convert(next(remaining)[1], is_leading), argument, TensorCore)

            positional = [substitute(place, argument) for place, argument in enumerate(args)]
            result = self.body(*positional, **{name: substitute(name, argument) for name, argument in kwargs.items()})
            if given is None or given is working:
                return result
            return trees.map_leaves(lambda x: Cast(given)(x) if x.dtype is working else x, result, TensorCore)

        specs = [x._layout.spec if isinstance(x, TensorCore) else Spec((), working or dtypes.float32) for x in tensors]
        graph, result = to_graph(body, specs)
        return _Variant(Function(graph), None if isinstance(result, Value) else result, working)


def composite(
    accepts: Collection[DType] | None = None, promote: Sequence[str] = (), inexact: bool = False, widen: bool = False
) -> Callable[[F], F]:
    """Declare an operator. Its body runs on stand-ins, so it may check shapes but cannot read or write elements.

    The arguments named in `promote` may be Python scalars, and reach the body as tensors of one dtype. That dtype, or
    else the first tensor's, must be in `accepts`; with `inexact`, integers and booleans then become float32. With
    `widen`, the body sees 16-bit floats as float32, and its float32 results are rounded back. Arguments annotated
    `T`, `T | None` or `Sequence[T]` are checked to be tensors. Results never share memory with arguments.
    """

    def decorate(body: F) -> F:
        operator = _Operator(body, accepts, promote, inexact, widen)
        shortcuts, general, quiet, new = operator.shortcuts, operator.call, QUIET.copy, object.__new__

        @functools.wraps(body)
        def call(*args: Any, **kwargs: Any) -> Any:
            if kwargs or not (args and state.is_plain):
                return general(args, kwargs)
            # Calls with one or two operands are most of a small program's time, so their path is written out.
            first, last = args[0], args[-1]
            shortcut = shortcuts.get(
                (len(args), getattr(first, "_layout", type(first)), getattr(last, "_layout", type(last)))
            )
            if shortcut is None:
                return operator.call_plainly(args)
            run, layout, scalars = shortcut
            result = new(TensorCore._result_class)
            if scalars is not None:
                arrays = [x._data if isinstance(x, TensorCore) else _constant(x, scalars)[0] for x in args]
                result._data = quiet().run(run, *arrays)
            else:
                result._data = (
                    quiet().run(run, first._data, last._data) if len(args) == 2 else quiet().run(run, first._data)
                )
            result._layout = layout
            return result

        return call  # type: ignore[return-value]

    return decorate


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
