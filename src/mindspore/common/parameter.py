"""Named tensors that hold a network's state."""

from __future__ import annotations

import copy
from collections.abc import Iterable
from threading import get_ident
from typing import Any, Self

from mindspore.common.initializer import Init, initializer
from mindspore.common.tensor import Tensor
from sporeling.base import check, dtypes, shapes
from sporeling.lib import creation, subscripts
from sporeling.prims.pointwise import Copy
from sporeling.runtime import exchange, literals, mutation
from sporeling.runtime.core import views_of
from sporeling.runtime.state import state
from sporeling.runtime.tape import Edge
from sporeling.transforms.jit import clock

UNNAMED = "Parameter"


class Parameter(Tensor):
    """A copy of `default_input` that a Cell lists, an optimizer updates, and compiled code always reads afresh."""

    _is_state = True
    comm_fusion = 0
    cache_enable = sliced = is_param_ps = False
    inited_param = cache_shape = key = None
    parallel_optimizer_comm_recompute = False

    def __init__(
        self,
        default_input: Any,
        name: str | None = None,
        requires_grad: bool = True,
        layerwise_parallel: bool = False,
        parallel_optimizer: bool = True,
        storage_format: str = "",
        device: str | None = None,
    ) -> None:
        if isinstance(default_input, Tensor):
            self._data, self._layout = exchange.detached_copy(default_input)
        else:
            # Compat: a Python int becomes int32 here, but int64 in a Tensor.
            exchange.hold(self, literals.to_array(default_input, dtypes.int32 if type(default_input) is int else None))
        self.name = name
        self._requires_grad = check.boolean("Parameter", "requires_grad", requires_grad)
        self._was_trainable = requires_grad
        self.layerwise_parallel = check.boolean("Parameter", "layerwise_parallel", layerwise_parallel)
        self.parallel_optimizer = check.boolean("Parameter", "parallel_optimizer", parallel_optimizer)

    @property
    def _edge(self) -> Edge | None:
        """Threads that share a network each differentiate it on a tape of their own."""
        edges: dict[int, Edge] | None = self.__dict__.get("_edge")
        return edges.get(get_ident()) if edges else None

    @_edge.setter
    def _edge(self, edge: Edge | None) -> None:
        edges = self.__dict__.setdefault("_edge", {})
        if edge is None:
            edges.pop(get_ident(), None)
        else:
            edges[get_ident()] = edge

    @property
    def name(self) -> str:
        """The key in checkpoints. A cell replaces the default, and a parent cell any name, by the attribute path."""
        return str(vars(self).get("name", UNNAMED))

    @name.setter
    def name(self, value: str | None) -> None:
        if not isinstance(value, str | None):
            raise ValueError(f"For 'Parameter', 'name' must be a string or None, but got {value!r}.")
        vars(self)["name"] = (value or "").strip() or UNNAMED

    @property
    def requires_grad(self) -> bool:
        """Whether the parameter is trained. The gradient of one that is not is zero."""
        return self._requires_grad

    @requires_grad.setter
    def requires_grad(self, value: bool) -> None:
        if check.boolean("Parameter", "requires_grad", value) != self._requires_grad:
            self._requires_grad = value
            clock.note_change()

    def requires_grad_(self, requires_grad: bool = True) -> Self:
        """Set `requires_grad`."""
        self.requires_grad = requires_grad
        return self

    @property
    def data(self) -> Self:
        """The parameter itself. Assigning to this calls `set_data`."""
        return self

    @data.setter
    def data(self, value: Tensor) -> None:
        self.set_data(value)

    default_input = data

    def assign_value(self, value: Any) -> Self:
        """Replace the value, as `set_data` does."""
        return self.set_data(value)

    def add_pipeline_stage(self, stage: int) -> None:
        """Accept a hint on the pipeline stages that use the parameter, which does not change results."""
        check.integer("add_pipeline_stage", "stage", stage, 0)

    def set_param_ps(self, init_in_server: bool = False) -> None:
        """Accept the wish that a parameter server update this. It is updated in this process."""

    def value(self) -> Tensor:
        """Return the present value, which later updates do not change."""
        return creation.copy(self)

    def set_data(self, data: Any, slice_shape: bool = False) -> Self:
        """Replace the value, keeping the dtype. A number fills it; a tensor may have another shape."""
        is_number = isinstance(data, int | float)
        value: Tensor = (
            creation.full(self.shape, data, self.dtype) if is_number else creation.as_tensor(data, self.dtype)
        )
        if not state.is_plain:
            return subscripts.assign(self, value, "set_data")
        if value.shape != self.shape:
            for view in views_of(self):
                view._link = None
            clock.note_change()
        order = shapes.order_of(self._layout.strides) if value.ndim == self.ndim else None
        mutation.replace(self, Copy(order)(value))
        return self

    set_parameter_data = set_data

    def clone(self, init: Init = "same", *, prefix: str | None = None) -> Parameter:
        """Return a parameter with the same settings, and the same value unless `init` gives another.

        It has the same name, after `prefix` and a dot if that is given.
        """
        twin = copy.copy(self)
        if prefix is not None:
            twin.name = f"{check.instance('clone', 'prefix', prefix, str)}.{self.name}"
        if not (isinstance(init, str) and init == "same"):
            exchange.hold(twin, literals.to_array(exchange.peek(initializer(init, self.shape, self.dtype))))
            exchange.rearrange(twin, shapes.order_of(self._layout.strides))
        return twin

    def copy(self) -> Self:
        """Return a parameter with the same name, settings and value; under `jit` or `grad`, a plain tensor."""
        return copy.copy(self) if state.is_plain else creation.copy(self)

    def __repr__(self) -> str:
        return (
            f"Parameter (name={self.name}, shape={self.shape}, dtype={self.dtype}, requires_grad={self.requires_grad})"
        )

    __str__ = __repr__


class ParameterTuple(tuple[Parameter, ...]):
    """Parameters that a Cell registers under their own names."""

    def __new__(cls, iterable: Iterable[Parameter] = ()) -> Self:
        return super().__new__(
            cls, [check.instance("ParameterTuple", "iterable", item, Parameter) for item in iterable]
        )

    def clone(self, prefix: str, init: Init = "same") -> ParameterTuple:
        """Clone each parameter, and put `prefix` and a dot before its name."""
        check.instance("clone", "prefix", prefix, str)
        return ParameterTuple(parameter.clone(init, prefix=prefix) for parameter in self)
