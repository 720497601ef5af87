"""A cell's buffers, and its whole state as a dict by attribute paths."""

from __future__ import annotations

from collections import OrderedDict
from collections.abc import Callable, Iterator, Mapping
from typing import TYPE_CHECKING, Any, NamedTuple, cast

from mindspore.common.hook_handle import HookHandle
from mindspore.common.tensor import Tensor
from mindspore.nn._hooks import CellHooks
from sporeling.base import check

if TYPE_CHECKING:
    from mindspore.nn.cell import Cell

_EXTRA = "_extra_state"


class IncompatibleKeys(NamedTuple):
    """What `load_state_dict` did not find, and what it did not use."""

    missing_keys: list[str]
    unexpected_keys: list[str]


class CellState(CellHooks):
    """The part of `Cell` that lists and restores its state."""

    _is_persistent: Mapping[str, bool] = {}
    """The buffers' names. Their values are plain attributes."""

    def register_buffer(self, name: str, tensor: Tensor | None, persistent: bool = True) -> None:
        """Keep state that is no parameter as an attribute. If `persistent`, it is part of `state_dict`."""
        if not check.instance("register_buffer", "name", name, str) or "." in name:
            raise KeyError(f"For 'register_buffer', 'name' must be a name without dots, but got {name!r}.")
        if hasattr(self, name) and name not in self._is_persistent:
            raise KeyError(f"For 'register_buffer', {type(self).__name__} already has an attribute '{name}'.")
        self._set_plain(name, tensor if tensor is None else check.instance("register_buffer", "tensor", tensor, Tensor))
        self._is_persistent = {**self._is_persistent, name: check.boolean("register_buffer", "persistent", persistent)}

    def _own_buffers(self) -> dict[str, Tensor]:
        return {name: value for name in self._is_persistent if isinstance(value := vars(self).get(name), Tensor)}

    def named_buffers(
        self, prefix: str = "", recurse: bool = True, remove_duplicate: bool = True
    ) -> Iterator[tuple[str, Tensor]]:
        """Yield the buffers with their attribute paths."""
        seen = set()
        for path, cell in self._below(recurse, prefix):
            for name, buffer in cell._own_buffers().items():
                if not (remove_duplicate and id(buffer) in seen):
                    seen.add(id(buffer))
                    yield (f"{path}.{name}" if path else name), buffer

    def buffers(self, recurse: bool = True) -> Iterator[Tensor]:
        """Yield the buffers."""
        return (buffer for _, buffer in self.named_buffers(recurse=recurse))

    def get_buffer(self, target: str) -> Tensor:
        """Return the buffer at a dotted path."""
        path, _, name = target.rpartition(".")
        found = self.get_sub_cell(path)._own_buffers()
        if name not in found:
            raise AttributeError(f"For 'get_buffer', {type(self).__name__} has no buffer '{target}'.")
        return found[name]

    def get_extra_state(self) -> Any:
        """Return further state for `state_dict`. Subclasses may define this, together with `set_extra_state`."""
        raise RuntimeError(f"{type(self).__name__} does not define 'get_extra_state'.")

    def set_extra_state(self, state: Any) -> None:
        """Take back what `get_extra_state` gave."""
        raise RuntimeError(f"{type(self).__name__} does not define 'set_extra_state'.")

    def register_state_dict_pre_hook(self, hook: Callable[..., Any]) -> HookHandle:
        """Call `hook(cell, prefix, keep_vars)` before `state_dict` lists this cell."""
        return self._add_hook("state_dict_pre", hook)

    def register_state_dict_post_hook(self, hook: Callable[..., Any]) -> HookHandle:
        """Call `hook(cell, state_dict, prefix, metadata)` after `state_dict` has listed this cell."""
        return self._add_hook("state_dict_post", hook)

    def register_load_state_dict_pre_hook(self, hook: Callable[..., Any]) -> HookHandle:
        """Call `hook(cell, state_dict, prefix, metadata, strict, missing, unexpected, errors)` before loading."""
        return self._add_hook("load_state_dict_pre", hook)

    def register_load_state_dict_post_hook(self, hook: Callable[..., Any]) -> HookHandle:
        """Call `hook(cell, incompatible_keys)` after loading. It may change the two lists."""
        return self._add_hook("load_state_dict_post", hook)

    def _own_state(self) -> dict[str, Tensor]:
        return self._params | {name: x for name, x in self._own_buffers().items() if self._is_persistent[name]}

    def state_dict(
        self, destination: dict[str, Any] | None = None, prefix: str = "", keep_vars: bool = False
    ) -> dict[str, Any]:
        """Return the parameters and persistent buffers themselves, by their attribute paths."""
        found = OrderedDict() if destination is None else destination
        for hook in self._hooks_of("state_dict_pre"):
            hook(self, prefix, keep_vars)
        found.update({prefix + name: tensor for name, tensor in self._own_state().items()})
        if type(self).get_extra_state is not CellState.get_extra_state:
            found[prefix + _EXTRA] = self.get_extra_state()
        for name, cell in self._cells.items():
            cell.state_dict(destination=found, prefix=f"{prefix}{name}.", keep_vars=keep_vars)
        for hook in self._hooks_of("state_dict_post"):
            hook(self, found, prefix, {})
        return found

    def _paths(self, prefix: str) -> Iterator[tuple[str, Cell]]:
        """Yield this cell and those below it under every path that leads to them."""
        yield prefix, cast("Cell", self)
        for name, cell in self._cells.items():
            yield from cell._paths(f"{prefix}{name}.")

    def load_state_dict(self, state_dict: Mapping[str, Any], strict: bool = True) -> IncompatibleKeys:
        """Copy values by attribute path. If a shape, or with `strict` a key, does not match, nothing changes."""
        if not isinstance(state_dict, Mapping):
            raise TypeError(f"For 'load_state_dict', 'state_dict' must be a dict, but got {type(state_dict).__name__}.")
        given, keys = dict(state_dict), IncompatibleKeys([], [])
        errors: list[str] = []
        targets: dict[str, Tensor | Cell] = {}
        for prefix, cell in self._paths(""):
            for hook in cell._hooks_of("load_state_dict_pre"):
                hook(cell, given, prefix, {}, strict, *keys, errors)
            targets |= {prefix + name: tensor for name, tensor in cell._own_state().items()}
            if type(cell).set_extra_state is not CellState.set_extra_state:
                targets[prefix + _EXTRA] = cell
        keys.missing_keys.extend(key for key in targets if key not in given)
        keys.unexpected_keys.extend(key for key in given if key not in targets)
        matched = [(key, target, given[key]) for key, target in targets.items() if key in given]
        for key, target, value in matched:
            if isinstance(target, Tensor) and not (isinstance(value, Tensor) and value.shape == target.shape):
                got = value.shape if isinstance(value, Tensor) else type(value).__name__
                errors.append(f"'{key}' must be a Tensor of shape {target.shape}, but got {got}")
        listeners = [(cell, hook) for _, cell in self._paths("") for hook in cell._hooks_of("load_state_dict_post")]
        if not listeners:  # A hook may yet excuse keys.
            self._refuse(errors, keys, strict)
        self._refuse(errors, keys, False)
        for _, target, value in matched:
            (target.assign_value if isinstance(target, Tensor) else target.set_extra_state)(value)
        for cell, hook in listeners:
            hook(cell, keys)
        self._refuse([], keys, strict)
        return keys

    def _refuse(self, errors: list[str], keys: IncompatibleKeys, strict: bool) -> None:
        kinds = zip(("Missing", "Unexpected"), keys) if strict else ()
        problems = [*[f"{kind} key(s) in state_dict: {names}" for kind, names in kinds if names], *errors]
        if problems:
            raise RuntimeError(f"For 'load_state_dict' of {type(self).__name__}: {'; '.join(problems)}.")
