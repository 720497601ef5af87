"""How a cell holds its parameters and its children, and names them."""

from __future__ import annotations

from collections import Counter, OrderedDict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Any, Self, cast

from mindspore.common.parameter import UNNAMED, Parameter, ParameterTuple
from mindspore.common.tensor import Tensor
from mindspore.nn._precision import scopes
from sporeling.base import check
from sporeling.lib import subscripts
from sporeling.runtime.state import state
from sporeling.transforms.jit import Traces, clock

if TYPE_CHECKING:
    from mindspore.nn.cell import Cell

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

    # Unlike `update` and `setdefault`, these do not go through the two above.

    def pop(self, name: str, *default: Any) -> Any:
        clock.note_change(self._born)
        return super().pop(name, *default)

    def popitem(self, last: bool = True) -> tuple[str, Any]:
        clock.note_change(self._born)
        return super().popitem(last)

    def clear(self) -> None:
        clock.note_change(self._born)
        super().clear()

    def move_to_end(self, key: str, last: bool = True) -> None:
        clock.note_change(self._born)
        super().move_to_end(key, last)


class CellTree:
    """The part of `Cell` that registers what is assigned to its attributes."""

    _params: dict[str, Parameter]
    _cells: dict[str, Cell]
    _traces: Traces
    _auto_prefix = True
    _prefix = ""
    _born = 0

    def __new__(cls, *args: Any, **kwargs: Any) -> Self:
        cell = super().__new__(cls)
        vars(cell).update(_params=_Members(), _cells=_Members(), _traces=Traces(), _born=clock.now())
        return cell

    def __setstate__(self, attributes: dict[str, Any]) -> None:
        vars(self).update(attributes, _traces=Traces(), _born=self._born)
        vars(self).update(_params=_Members(attributes["_params"]), _cells=_Members(attributes["_cells"]))

    def __dir__(self) -> list[str]:
        return [*super().__dir__(), *filter(str.isidentifier, [*self._params, *self._cells])]

    def __getattr__(self, name: str) -> Any:
        if name in self._cells:
            return self._cells[name]
        if name in self._params:
            scope = scopes.current
            return self._params[name] if scope is None else scope.read(self._params[name])
        if (operator := self._inherited_operator(name)) is None:
            raise AttributeError(f"'{type(self).__name__}' object has no attribute '{name}'")
        return operator

    def _inherited_operator(self, name: str) -> Any:
        """Return the operator that MindSpore's class has under `name` and users' subclasses call, if there is one."""

    def __setattr__(self, name: str, value: Any) -> None:
        if isinstance(value, Parameter):
            if name not in self._params:
                self._vacate(name)
            self.insert_param_to_cell(name, value)
        elif isinstance(value, Tensor) and name in self._params:
            if scopes.current is not None:
                scopes.current.settle(self._params[name])
            if state.is_plain:
                self._params[name].set_data(value)
            else:
                subscripts.assign(self._params[name], value)
        elif name in self._params and value is not None and not self._is_listed(self._params[name]):
            raise TypeError(
                f"For '{type(self).__name__}', the parameter '{name}' takes a Parameter, a Tensor or None, "
                f"but got {type(value).__name__}."
            )
        elif isinstance(value, CellTree):
            if name not in self._cells:
                self._vacate(name)
            self.insert_child_to_cell(name, cast("Cell", value))
            if self._auto_prefix:
                value.update_parameters_name(name + ".")
        elif isinstance(getattr(type(self), name, None), property):
            super().__setattr__(name, value)
        else:
            self._set_plain(name, value)

    def _vacate(self, name: str) -> None:
        """Free a name for a parameter or a child, which an attribute of the class would hide."""
        if hasattr(type(self), name) and hasattr(self, name):
            raise KeyError(
                f"For '{type(self).__name__}', a Parameter or a Cell cannot be named '{name}', "
                "since the class has an attribute of that name."
            )
        self._forget(name)

    def _is_listed(self, parameter: Parameter) -> bool:
        """Whether a tuple brought `parameter`, whose name may then equal an attribute's by chance."""
        return any(item is parameter for held in vars(self).values() if isinstance(held, tuple | list) for item in held)

    def _set_plain(self, name: str, value: Any) -> None:
        old = vars(self).get(name, self)
        if old is not value and not (type(old) is type(value) and isinstance(value, _SIMPLE) and old == value):
            clock.note_change(self._born)
        self._forget(name)
        vars(self)[name] = value
        if isinstance(value, tuple | list) and all(isinstance(item, Parameter) for item in value):
            self._register_all(name, value, old if isinstance(old, tuple | list) else ())

    def _register_all(self, name: str, parameters: Sequence[Parameter], old: Sequence[object]) -> None:
        """Register an attribute's parameters under their own names, in place of namesakes that it held before."""
        replaced = {*map(id, old)} - {*map(id, parameters)}
        for position, parameter in enumerate(parameters):
            if parameter.name == UNNAMED:
                parameter.name = f"{name}.{position}"
            key = parameter.name
            while (holder := self._params.setdefault(key, parameter)) is not parameter:
                if id(holder) in replaced:
                    self._params[key] = parameter
                elif isinstance(parameters, ParameterTuple):
                    raise ValueError(
                        f"For '{type(self).__name__}', parameters need distinct names, but two are '{key}'."
                    )
                else:
                    key += "_"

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

    def _make_room(self, op: str, name: str, members: Mapping[str, Any]) -> None:
        """Refuse a name that is taken by anything but None or one of `members`."""
        if name not in members:
            if name in self._params or name in self._cells or vars(self).get(name) is not None:
                raise KeyError(f"For '{op}', {type(self).__name__} already has an attribute '{name}'.")
            self._forget(name)

    def insert_param_to_cell(
        self, param_name: str, param: Parameter | None, check_name_contain_dot: bool = True
    ) -> None:
        """Register a parameter. One that has no name takes `param_name`."""
        if not param_name or (check_name_contain_dot and "." in param_name):
            raise KeyError(
                f"For 'insert_param_to_cell', 'param_name' must be a name without dots, but got {param_name!r}."
            )
        if param is None:
            self._set_plain(param_name, None)
            return
        if check.instance("insert_param_to_cell", "param", param, Parameter).name == UNNAMED:
            param.name = param_name
        if self._params.get(param_name) is not param:
            self._make_room("insert_param_to_cell", param_name, self._params)
            self._params[param_name] = param

    def insert_child_to_cell(self, child_name: str, child_cell: Cell | None) -> None:
        """Register a child, without renaming its parameters."""
        if not check.instance("insert_child_to_cell", "child_name", child_name, str) or "." in child_name:
            raise KeyError(
                f"For 'insert_child_to_cell', 'child_name' must be a name without dots, but got {child_name!r}."
            )
        if child_cell is None:
            self._set_plain(child_name, None)
            return
        if not isinstance(child_cell, CellTree):
            raise TypeError(f"For 'insert_child_to_cell', 'child_cell' must be a Cell, but got {child_cell!r}.")
        self._make_room("insert_child_to_cell", child_name, self._cells)
        self._cells[child_name] = child_cell

    def name_cells(self) -> OrderedDict[str, Cell]:
        """Return the children by name, each once."""
        first = {id(cell): name for name, cell in reversed(self._cells.items())}
        return OrderedDict((name, cell) for name, cell in self._cells.items() if first[id(cell)] == name)

    def cells(self) -> Any:
        """Return the children."""
        return self.name_cells().values()

    def cells_and_names(self, cells: set[Cell] | None = None, name_prefix: str = "") -> Iterator[tuple[str, Cell]]:
        """Yield this cell and all below it with their paths, each once, skipping those in `cells`."""
        seen, this = set() if cells is None else cells, cast("Cell", self)
        if this not in seen:
            seen.add(this)
            yield name_prefix, this
            for name, cell in list(self._cells.items()):
                yield from cell.cells_and_names(seen, f"{name_prefix}.{name}" if name_prefix else name)

    def _below(self, recurse: bool, prefix: str = "") -> Iterable[tuple[str, Cell]]:
        return self.cells_and_names(name_prefix=prefix) if recurse else [(prefix, cast("Cell", self))]

    def get_sub_cell(self, target: str) -> Cell:
        """Return the cell at a dotted path."""
        cell = cast("Cell", self)
        for name in target.split(".") if target else ():
            if name not in cell._cells:
                raise AttributeError(f"For 'get_sub_cell', {type(cell).__name__} has no child '{name}' of '{target}'.")
            cell = cell._cells[name]
        return cell

    def parameters_and_names(self, name_prefix: str = "", expand: bool = True) -> Iterator[tuple[str, Parameter]]:
        """Yield each parameter once, with its attribute path. With `expand`, those of all cells below follow."""
        seen = set()
        for path, cell in self._below(expand, name_prefix):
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
        for path, cell in self._below(recurse):
            vars(cell)["_prefix"] = f"{prefix}{path}." if path else prefix
        for path, parameter in self.parameters_and_names(expand=recurse):
            parameter.name = prefix + path

    def check_names(self) -> None:
        """Raise an error if two parameters have one name."""
        for name, count in Counter(parameter.name for parameter in self.get_parameters()).items():
            if count > 1:
                raise ValueError(
                    f"For '{type(self).__name__}', parameters need distinct names, but {count} are '{name}'."
                )

    def check_names_and_refresh_name(self) -> None:
        """Name the parameters by their attribute paths if two have one name."""
        if len(self.parameters_dict()) < len(list(self.get_parameters())):
            self.update_parameters_name()
