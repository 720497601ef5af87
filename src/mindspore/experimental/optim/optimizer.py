"""The base of optimizers whose settings are in `param_groups`."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import Any

from mindspore import ops
from mindspore.common.parameter import Parameter, ParameterTuple
from mindspore.common.tensor import Tensor
from mindspore.nn.cell import Cell
from mindspore.nn.optim._shared import check_distinct, check_gradients
from sporeling.base import check, dtypes
from sporeling.lib.subscripts import assign
from sporeling.transforms.jit import clock

Parameters = Iterable[Parameter] | Iterable[dict[str, Any]]


class _Group(dict[str, Any]):
    """Parameters with their settings. A new "lr" is written to the group's Parameter; other changes trace again."""

    def __setitem__(self, key: str, value: Any) -> None:
        if key == "lr" and key in self:
            assign(self[key], value, "param_groups")
        else:
            clock.note_change()
            super().__setitem__(key, value)

    def update(self, *args: Any, **kwargs: Any) -> None:
        for key, value in dict(*args, **kwargs).items():
            self[key] = value


class Optimizer(Cell):
    """Updates parameters when it is called with their gradients.

    `params` may be groups: dicts of "params" and of the settings in which they differ from `defaults`.
    """

    def __init__(self, params: Parameters, defaults: dict[str, Any]) -> None:
        super().__init__(auto_prefix=False)
        if not isinstance(params, Iterable) or isinstance(params, Tensor):
            raise TypeError(
                f"For '{type(self).__name__}', 'params' must be a list of Parameters or of groups, but got {params!r}."
            )
        given: list[Any] = list(params)
        self.defaults, self.hyper_map, self.map_ = defaults, ops.HyperMap(), ops.Map()
        self.state: dict[Any, Any] = defaultdict(dict)
        self.param_groups: list[dict[str, Any]] = []
        self.parameters, self.lrs, self.group_start_id = ParameterTuple(), ParameterTuple(), [0]
        self._slots: dict[str, float | str] = {}
        for group in given if given and isinstance(given[0], dict) else [{"params": given}]:
            self.add_param_group(group)

    def add_param_group(self, param_group: dict[str, Any]) -> None:
        """Add parameters, whose gradients then follow the others'."""
        op = type(self).__name__
        members = check.instance(op, "param_group", param_group, dict)["params"]
        if isinstance(members, set):
            raise TypeError(f"For '{op}', 'params' must be in a fixed order, which a set is not.")
        added = [members] if isinstance(members, Parameter) else list(members)
        check_distinct(op, [*self.parameters, *added])
        settings = {**self.defaults, **param_group, "params": added}
        for name in ("lr", "weight_decay", "eps", "momentum"):
            if name in settings and not isinstance(settings[name], Tensor):
                check.number(op, name, settings[name], 0)
        rate = Parameter(Tensor(settings["lr"], dtypes.float32), f"learning_rate_group_{len(self.lrs)}", False)
        self.param_groups = [*self.param_groups, _Group(settings, lr=rate)]
        self.parameters, self.lrs = ParameterTuple([*self.parameters, *added]), ParameterTuple([*self.lrs, rate])
        self.group_start_id = [*self.group_start_id, len(self.parameters)]
        self._keep(**self._slots)

    def _keep(self, **slots: float | str) -> None:
        """Give each parameter state of these names, which starts at a number or at the setting that a string names."""
        self._slots = slots
        members = [(weight, group) for group in self.param_groups for weight in group["params"]]
        for name, start in slots.items():
            state = list(getattr(self, name, ()))
            for weight, group in members[len(state) :]:
                state += ParameterTuple([weight]).clone(name, float(group[start]) if isinstance(start, str) else start)
            setattr(self, name, ParameterTuple(state))

    def _members(
        self, gradients: Sequence[Tensor], decay: bool = True
    ) -> list[tuple[dict[str, Any], tuple[Parameter, ...], Tensor]]:
        """Return for each parameter its group, itself with its state, and the gradient to descend along."""
        check_gradients(type(self).__name__, self.parameters, gradients)
        groups = [group for group in self.param_groups for _ in group["params"]]
        states = zip(self.parameters, *[getattr(self, name) for name in self._slots])
        members = []
        for group, state, given in zip(groups, states, gradients):
            gradient, amount = -given if group.get("maximize") else given, group.get("weight_decay", 0)
            if decay and (isinstance(amount, Tensor) or amount):
                gradient = gradient + state[0] * amount
            members.append((group, state, gradient))
        return members

    def construct(self, gradients: Sequence[Tensor]) -> None:
        raise NotImplementedError(f"For '{type(self).__name__}', the method 'construct' is not defined.")


def counted(steps: Parameter) -> Tensor:
    """Count a step, and return its number, from 1."""
    return assign(steps, steps + 1).astype(dtypes.float32).reshape(())
