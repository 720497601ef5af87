"""The base of all layers and networks."""

from __future__ import annotations

from collections import OrderedDict
from collections.abc import Callable, Iterator
from typing import Any, Self

from mindspore.common.parameter import UNNAMED, Parameter, ParameterTuple
from mindspore.common.tensor import Tensor
from sporeling.base import check, trees
from sporeling.base.settings import settings
from sporeling.lib import creation, subscripts
from sporeling.runtime.state import state
from sporeling.transforms.grad import call_with_rule
from sporeling.transforms.jit import Traces, clock

_SIMPLE = (bool, int, float, str, type(None))


class _Members(OrderedDict[str, Any]):
    """A cell's parameters or children. Programs change these directly too, and traces must notice."""

    def __init__(self, *args: Any) -> None:
        self._born = clock.now()
        super().__init__(*args)

    def __setitem__(self, name: str, value: Any) -> None:
        clock.note_change(self._born)
        super().__setitem__(name, value)

    def __delitem__(self, name: str) -> None:
        clock.note_change(self._born)
        super().__delitem__(name)


class Cell:
    """A computation, defined by `construct`, together with its parameters and the cells that it is made of.

    Assigning a cell to an attribute names its parameters by their path from here, unless `auto_prefix` is false.
    A method `bprop(*inputs, out, dout)` replaces the gradient with respect to the inputs.
    """

    _params: dict[str, Parameter]
    _cells: dict[str, Cell]
    _traces: Traces
    _training = False
    _auto_prefix = True
    _prefix = ""
    _born = 0
    requires_grad = False

    def __new__(cls, *args: Any, **kwargs: Any) -> Self:
        cell = super().__new__(cls)
        vars(cell).update(_params=_Members(), _cells=_Members(), _traces=Traces(), _born=clock.now())
        return cell

    def __init__(self, auto_prefix: bool = True, flags: dict[str, Any] | None = None) -> None:
        self._auto_prefix = auto_prefix
        for name, value in (flags or {}).items():
            setattr(self, name, value)

    def construct(self, *args: Any, **kwargs: Any) -> Any:
        """Compute the result. Subclasses define this."""
        raise AttributeError(f"For '{type(self).__name__}', the method 'construct' is not defined.")

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        if settings.graph_mode:
            return self.compile_and_run(*args, **kwargs)
        return self._run(*args, **kwargs)

    def _run(self, *args: Any, **kwargs: Any) -> Any:
        if state.tapes and hasattr(self, "bprop"):
            return self._run_with_bprop(args, kwargs)
        return self.construct(*args, **kwargs)

    def _run_with_bprop(self, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
        weights = self.trainable_params()

        def rule(saved: tuple[Any, ...], out: Any, dout: Any) -> list[Tensor | None]:
            inputs = saved[: len(args)]
            given = self.bprop(*inputs, out, dout, **kwargs)
            learned: dict[Parameter, Tensor] = {}
            if isinstance(given, tuple) and len(given) == 2 and isinstance(given[1], dict):
                given, learned = given
            given = given if isinstance(given, tuple | list) else (given,)
            return _bprop_gradients(
                type(self).__name__, [*inputs, *weights], [*given, *map(learned.get, weights)], len(weights)
            )

        return call_with_rule(lambda *_: self.construct(*args, **kwargs), (*args, *weights), rule)

    def compile(self, *args: Any, **kwargs: Any) -> None:
        """Check and compile a call with these arguments, and change no tensor."""
        self._traces["call"].compile(self._run, args, kwargs)

    def compile_and_run(self, *args: Any, **kwargs: Any) -> Any:
        """Call the cell as in graph mode."""
        return self._traces["call"](self._run, args, kwargs)

    def __getattr__(self, name: str) -> Any:
        for members in (self._params, self._cells):
            if name in members:
                return members[name]
        raise AttributeError(f"'{type(self).__name__}' object has no attribute '{name}'")

    def __setattr__(self, name: str, value: Any) -> None:
        if isinstance(value, Parameter):
            self.insert_param_to_cell(name, value)
        elif isinstance(value, Tensor) and name in self._params:
            if state.is_plain:
                self._params[name].set_data(value)
            else:
                subscripts.assign(self._params[name], value)
        elif isinstance(value, Cell):
            self.insert_child_to_cell(name, value)
            if self._auto_prefix:
                value.update_parameters_name(name + ".")
        elif isinstance(getattr(type(self), name, None), property):
            super().__setattr__(name, value)
        else:
            self._set_plain(name, value)

    def _set_plain(self, name: str, value: Any) -> None:
        old = vars(self).get(name, self)
        if old is not value and not (type(old) is type(value) and isinstance(value, _SIMPLE) and old == value):
            clock.note_change(self._born)
        self._forget(name)
        vars(self)[name] = value
        is_listing = isinstance(value, tuple | list) and all(isinstance(item, Parameter) for item in value)
        for position, parameter in enumerate(value if is_listing else ()):
            if parameter.name == UNNAMED:
                parameter.name = f"{name}.{position}"
            if self._params.setdefault(parameter.name, parameter) is not parameter and isinstance(
                value, ParameterTuple
            ):
                raise ValueError(
                    f"For '{type(self).__name__}', parameters need distinct names, but two are '{parameter.name}'."
                )

    def _forget(self, name: str) -> bool:
        holders: list[dict[str, Any]] = [vars(self), self._params, self._cells]
        found = [holder for holder in holders if name in holder]
        for holder in found:
            del holder[name]
        return bool(found)

    def __delattr__(self, name: str) -> None:
        if not self._forget(name):
            raise AttributeError(f"'{type(self).__name__}' object has no attribute '{name}'")
        clock.note_change(self._born)

    def insert_param_to_cell(self, param_name: str, param: Parameter, check_name_contain_dot: bool = True) -> None:
        """Register a parameter. One that has no name takes `param_name`."""
        if not param_name or (check_name_contain_dot and "." in param_name):
            raise KeyError(
                f"For 'insert_param_to_cell', 'param_name' must be a name without dots, but got {param_name!r}."
            )
        if check.instance("insert_param_to_cell", "param", param, Parameter).name == UNNAMED:
            param.name = param_name
        if self._params.get(param_name) is not param:
            if param_name not in self._params:
                self._forget(param_name)
            self._params[param_name] = param

    def insert_child_to_cell(self, child_name: str, child_cell: Cell) -> None:
        """Register a child, without renaming its parameters."""
        if not check.instance("insert_child_to_cell", "child_name", child_name, str) or "." in child_name:
            raise KeyError(
                f"For 'insert_child_to_cell', 'child_name' must be a name without dots, but got {child_name!r}."
            )
        if child_name not in self._cells:
            self._forget(child_name)
        self._cells[child_name] = check.instance("insert_child_to_cell", "child_cell", child_cell, Cell)

    def name_cells(self) -> OrderedDict[str, Cell]:
        """Return the children by name, each once."""
        first = {id(cell): name for name, cell in reversed(self._cells.items())}
        return OrderedDict((name, cell) for name, cell in self._cells.items() if first[id(cell)] == name)

    def cells(self) -> Any:
        """Return the children."""
        return self.name_cells().values()

    def cells_and_names(self, cells: set[Cell] | None = None, name_prefix: str = "") -> Iterator[tuple[str, Cell]]:
        """Yield this cell and all below it with their paths, each once, skipping those in `cells`."""
        seen = set() if cells is None else cells
        if self not in seen:
            seen.add(self)
            yield name_prefix, self
            for name, cell in list(self._cells.items()):
                yield from cell.cells_and_names(seen, f"{name_prefix}.{name}" if name_prefix else name)

    def parameters_and_names(self, name_prefix: str = "", expand: bool = True) -> Iterator[tuple[str, Parameter]]:
        """Yield each parameter once, with its attribute path. With `expand`, those of all cells below follow."""
        seen = set()
        for path, cell in self.cells_and_names(name_prefix=name_prefix) if expand else [(name_prefix, self)]:
            for name, parameter in list(cell._params.items()):
                if id(parameter) not in seen:
                    seen.add(id(parameter))
                    yield (f"{path}.{name}" if path else name), parameter

    def get_parameters(self, expand: bool = True) -> Iterator[Parameter]:
        """Yield the parameters."""
        return (parameter for _, parameter in self.parameters_and_names(expand=expand))

    def trainable_params(self, recurse: bool = True) -> list[Parameter]:
        """List the parameters that require a gradient."""
        return [parameter for parameter in self.get_parameters(recurse) if parameter.requires_grad]

    def untrainable_params(self, recurse: bool = True) -> list[Parameter]:
        """List the parameters that require no gradient."""
        return [parameter for parameter in self.get_parameters(recurse) if not parameter.requires_grad]

    def parameters_dict(self, recurse: bool = True) -> OrderedDict[str, Parameter]:
        """Return the parameters by their own names."""
        return OrderedDict((parameter.name, parameter) for parameter in self.get_parameters(recurse))

    def update_parameters_name(self, prefix: str = "", recurse: bool = True) -> None:
        """Name each parameter by `prefix` and its attribute path."""
        check.instance("update_parameters_name", "prefix", prefix, str)
        for path, cell in self.cells_and_names() if recurse else [("", self)]:
            vars(cell)["_prefix"] = f"{prefix}{path}." if path else prefix
        for path, parameter in self.parameters_and_names(expand=recurse):
            parameter.name = prefix + path

    @property
    def training(self) -> bool:
        """Whether the cell behaves as in training. It starts false."""
        if state.trace is not None:
            state.trace.guard(self, "_training")
        return self._training

    @training.setter
    def training(self, mode: bool) -> None:
        # Each trace is guarded by the flags that it read, so switching back and forth compiles nothing again.
        if self.training != mode and state.trace is not None:
            state.trace.forbid_replay()
        vars(self)["_training"] = mode

    def set_train(self, mode: bool = True) -> Self:
        """Switch this cell and all below it to training or to inference."""
        for _, cell in self.cells_and_names():
            cell.training = mode
        return self

    def set_grad(self, requires_grad: bool = True) -> Self:
        """Accept the hint that the cell will be differentiated, which any cell can be."""
        vars(self)["requires_grad"] = requires_grad
        return self

    def init_parameters_data(self, auto_parallel_mode: bool = False) -> dict[Parameter, Parameter]:
        """Map each parameter to itself: parameters are filled as soon as they are made."""
        return {parameter: parameter for parameter in self.get_parameters()}

    def apply(self, fn: Callable[[Cell], object]) -> Self:
        """Call `fn` on all cells below this one, and then on this one."""
        for cell in self.cells():
            cell.apply(fn)
        fn(self)
        return self

    def extend_repr(self) -> str:
        """Describe the cell's settings, for `print`."""
        return ""

    def __repr__(self) -> str:
        if not self._cells:
            return f"{type(self).__name__}({self.extend_repr()})"
        lines = [self.extend_repr(), *[f"({name}): {cell!r}" for name, cell in self._cells.items()]]
        return f"{type(self).__name__}(\n  " + "\n".join(filter(None, lines)).replace("\n", "\n  ") + "\n)"

    def __setstate__(self, attributes: dict[str, Any]) -> None:
        vars(self).update(attributes, _traces=Traces(), _born=self._born)
        vars(self).update(_params=_Members(attributes["_params"]), _cells=_Members(attributes["_cells"]))


def _bprop_gradients(op: str, inputs: list[Any], given: list[Any], weights: int) -> list[Tensor | None]:
    """Check what a `bprop` returned, and list a gradient for each tensor among `inputs`."""
    if len(given) != len(inputs):
        inputs = [value for value in inputs if trees.leaves(value, Tensor)]
    if len(given) != len(inputs):
        raise TypeError(
            f"For '{op}', 'bprop' must return {len(inputs) - weights} gradients, but got {len(given) - weights}."
        )
    gradients: list[Tensor | None] = []
    for value, gradient in zip(inputs, given):
        tensors = trees.leaves(value, Tensor)
        parts = (
            [gradient] * len(tensors)
            if isinstance(value, Tensor) or gradient is None
            else trees.leaves(gradient, Tensor)
        )
        for tensor, part in zip(tensors, parts, strict=True) if tensors else ():
            converted: Tensor | None = None if part is None else creation.as_tensor(part, tensor.dtype)
            if converted is not None and converted.shape != tensor.shape:
                if converted.size != 1:
                    check.shape(op, "a gradient from bprop", converted.shape, tensor.shape)
                converted = subscripts.fitted(converted, tensor.shape)
            gradients.append(converted)
    return gradients
