"""The bases of operator classes."""

from __future__ import annotations

import functools
import inspect
from collections.abc import Callable, Sequence
from typing import Any, Self

from mindspore._arguments import renamed
from mindspore._paths import OPERATOR_CLASSES, offer
from mindspore.common import api, dtype
from sporeling.base import check

constexpr = api.constexpr
_primexpr = api.constexpr


class Primitive:
    """An operator with its settings fixed. Its public attributes are its `attrs`.

    One that does not define `__call__` runs the built-in operator of its name, with those of its `attrs` as settings.
    """

    def __init__(self, name: str | None = None) -> None:
        self._name = name

    @property
    def name(self) -> str:
        """The operator's name."""
        return getattr(self, "_name", None) or type(self).__name__

    @name.setter
    def name(self, value: str) -> None:
        self._name = value

    @property
    def attrs(self) -> dict[str, Any]:
        """The settings."""
        return {name: value for name, value in vars(self).items() if not name.startswith("_")}

    def get_attr_dict(self) -> dict[str, Any]:
        """Return the settings."""
        return self.attrs

    def add_prim_attr(self, name: str, value: Any) -> Self:
        """Set an attribute."""
        setattr(self, name, value)
        return self

    def del_prim_attr(self, name: str) -> Self:
        """Remove an attribute, if it is there."""
        vars(self).pop(name, None)
        return self

    def init_prim_io_names(self, inputs: Sequence[str], outputs: Sequence[str]) -> None:
        """Name the inputs and outputs."""
        self.input_names, self.output_names = inputs, outputs

    def set_prim_instance_name(self, instance_name: str) -> Self:
        """Name this instance."""
        return self.add_prim_attr("instance_name", instance_name)

    def set_device(self, device_target: str) -> Self:
        """Accept a hint on placement. Every operator runs on the current device."""
        return self.add_prim_attr("primitive_target", device_target)

    def set_stage(self, stage: int) -> Self:
        """Accept a hint on the pipeline stage, which does not change results."""
        return self.add_prim_attr("stage", stage)

    def place(self, role: str, rank_id: int) -> Self:
        """Accept a hint on the process to run in. Every operator runs in the one that calls it."""
        return self

    @renamed(strategy="in_strategy")
    def shard(self, in_strategy: Any = None, out_strategy: Any = None) -> Self:
        """Accept a hint on partitioning, which does not change results."""
        return self

    set_strategy = shard

    def recompute(self, mode: bool = True) -> Self:
        """Accept the hint to compute the result again for the gradient. The compiler decides that by cost."""
        check.boolean(self.name, "mode", mode)
        return self

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        return self._built_in()(*args, **kwargs)

    def _built_in(self) -> Any:
        try:
            kind = offer("mindspore.ops", *OPERATOR_CLASSES[:-1], "mindspore.ops.functional")(self.name)
        except AttributeError:
            kind = None
        if kind is None or (isinstance(kind, type) and (kind is type(self) or kind.__call__ is Primitive.__call__)):
            raise RuntimeError(
                f"There is no operator '{self.name}'. Define its '__call__', or wrap a function in ops.Custom."
            )
        if not isinstance(kind, type):
            return kind
        settings = inspect.signature(kind).parameters
        return kind(**{name: value for name, value in self.attrs.items() if name in settings})

    def __repr__(self) -> str:
        settings = ", ".join(f"{name}={value}" for name, value in self.attrs.items())
        return f"Prim[{self.name}]" + (f"<{settings}>" if settings else "")


class PrimitiveWithCheck(Primitive):
    """An operator whose `check_shape` and `check_dtype` see its inputs before it runs."""

    def check_shape(self, *args: Any) -> None:
        """Raise an error if the inputs' shapes do not fit."""

    def check_dtype(self, *args: Any) -> None:
        """Raise an error if the inputs' types do not fit."""

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        self.check_dtype(*map(_type_of, args))
        self.check_shape(*map(_shape_of, args))
        return super().__call__(*args, **kwargs)


class PrimitiveWithInfer(Primitive):
    """An operator whose `infer_shape` and `infer_dtype` see its inputs, and whose `infer_value` may give its result."""

    def infer_shape(self, *args: Any) -> Any:
        """Return the result's shape from the inputs'."""

    def infer_dtype(self, *args: Any) -> Any:
        """Return the result's type from the inputs'."""

    def infer_value(self, *args: Any) -> Any:
        """Return the result, or None to leave it to the built-in operator of this name."""

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        if hasattr(self, "__infer__"):  # It stands in for all three, and only describes the result.
            return super().__call__(*args, **kwargs)
        self.infer_dtype(*map(_type_of, args))
        self.infer_shape(*map(_shape_of, args))
        value = self.infer_value(*args)
        return super().__call__(*args, **kwargs) if value is None else value


def _shape_of(value: Any) -> Any:
    return tuple(map(_shape_of, value)) if isinstance(value, tuple | list) else list(getattr(value, "shape", ()))


def _type_of(value: Any) -> Any:
    return tuple(map(_type_of, value)) if isinstance(value, tuple | list) else dtype._type_of(value)


def prim_attr_register(fn: Callable[..., None]) -> Callable[..., None]:
    """Decorate an operator's `__init__`, so that its arguments become attributes before it runs."""
    signature = inspect.signature(fn)

    @functools.wraps(fn)
    def initialize(self: Primitive, *args: Any, **kwargs: Any) -> None:
        bound = signature.bind(self, *args, **kwargs)
        bound.apply_defaults()
        for name, value in list(bound.arguments.items())[1:]:
            self.add_prim_attr(name, value)
        fn(self, *args, **kwargs)

    return initialize


prim_arg_register = prim_attr_register
