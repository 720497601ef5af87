"""What all optimizers share: parameter groups, learning rates, weight decay and loss scale."""

from __future__ import annotations

import functools
import inspect
from collections.abc import Callable, Iterable, Sequence
from typing import Any

from mindspore import ops
from mindspore.common.parameter import Parameter, ParameterTuple
from mindspore.common.tensor import Tensor
from mindspore.nn.cell import Cell
from mindspore.nn.optim._shared import check_distinct, check_gradients
from sporeling.base import check, dtypes
from sporeling.lib import gathering, logic, reductions
from sporeling.lib.subscripts import assign

_Rate = float | Tensor | Iterable[float] | Cell
_Decay = float | Cell
_Parameters = Iterable[Parameter] | Iterable[dict[str, Any]]
_GROUP_KEYS = ("params", "lr", "weight_decay", "order_params", "grad_centralization")


def opt_init_args_register(fn: Callable[..., None]) -> Callable[..., None]:
    """Decorate an optimizer's `__init__`, so that it keeps its settings as the dict `init_args`."""

    @functools.wraps(fn)
    def initialise(self: Optimizer, *args: Any, **kwargs: Any) -> None:
        bound = inspect.signature(fn).bind(self, *args, **kwargs)
        bound.apply_defaults()
        fn(self, *args, **kwargs)
        settings = list(bound.arguments.items())[1:]
        self.init_args = {name: value for name, value in settings if name not in ("params", "optimizer")}

    return initialise


class _Stored(Cell):
    """A learning rate for each step, or one for all."""

    def __init__(self, rates: Parameter) -> None:
        super().__init__(auto_prefix=False)
        self.learning_rate = rates

    def construct(self, global_step: Tensor) -> Tensor:
        if self.learning_rate.size == 1:
            return self.learning_rate.value()
        return gathering.take(self.learning_rate, global_step, op="the list of learning rates", wrap=False)


class Optimizer(Cell):
    """Updates parameters when it is called with their gradients. The built-in ones compile that in either mode.

    `parameters` may be groups: dicts of "params" with their own "lr", "weight_decay" or "grad_centralization", and one
    of "order_params". A rate is a number, a list with one for each step, or a cell that maps the step to it; a weight
    decay is a number or such a cell. Without groups, decay skips parameters with "beta" or "gamma" in their names.
    """

    _target = "CPU"
    _unique = True
    _use_flattened_params = use_parallel = False

    def __init__(
        self, learning_rate: _Rate, parameters: _Parameters, weight_decay: _Decay = 0.0, loss_scale: float = 1.0
    ) -> None:
        super().__init__(auto_prefix=False)
        op = type(self).__name__
        if parameters is None:
            raise ValueError(f"For '{op}', 'params' must not be None.")
        if not isinstance(parameters, Iterable) or isinstance(parameters, Tensor):
            raise TypeError(f"For '{op}', 'params' must be a list of Parameters or of groups, but got {parameters!r}.")
        given: list[Any] = list(parameters)
        self.loss_scale = check.number(op, "loss_scale", loss_scale, 0, ends="()")
        self.need_scale, self.reciprocal_scale = self.loss_scale != 1, Tensor(1 / self.loss_scale, dtypes.float32)
        self.global_step = Parameter(Tensor([0], dtypes.int32), "global_step", False)
        self.global_step_increase_tensor = Tensor([1], dtypes.int32)
        self.is_group = bool(given) and isinstance(given[0], dict)
        groups = [self._checked_group(group) for group in given] if self.is_group else [{"params": given}]
        ordered = self._order(groups)
        homes = {parameter: number for number, group in enumerate(groups) for parameter in group["params"]}
        self._group_of = [homes[parameter] for parameter in ordered]
        self._set_rates(learning_rate, groups)
        self._set_decays(weight_decay, groups, ordered)
        self.grad_centralization_flags = self._spread([group.get("grad_centralization", False) for group in groups])
        self.parameters = self._parameters = ParameterTuple(ordered)
        self.grad_centralization = any(self.grad_centralization_flags)
        if self.is_group:  # These repeat what is registered above.
            decays = self._spread([group.get("weight_decay", weight_decay) for group in groups])
            scaled = [decay if isinstance(decay, Cell) else decay * self.loss_scale for decay in decays]
            rates = list(self._for_each(self.learning_rate))
            vars(self).update(group_params=ordered, group_lr=rates, group_weight_decay=scaled)
        self.param_length, self.optim_filter = len(ordered), (True,) * len(ordered)

    def _checked_group(self, group: Any) -> dict[str, Any]:
        op, keys = type(self).__name__, set(check.instance(type(self).__name__, "params", group, dict))
        if keys - set(_GROUP_KEYS) or not keys & {"params", "order_params"}:
            raise KeyError(f"For '{op}', a group needs 'params' and may have {_GROUP_KEYS}, but got {list(group)}.")
        check.boolean(op, "grad_centralization", group.get("grad_centralization", False))
        if "order_params" in keys and len(keys) > 1:
            raise ValueError(f"For '{op}', 'order_params' must be alone in its group, but got {list(group)}.")
        members = list(group.get("params", ()))
        if "params" in keys and not members:
            raise ValueError(f"For '{op}', the 'params' of a group must not be empty.")
        return {**group, "params": members}

    def _order(self, groups: list[dict[str, Any]]) -> list[Parameter]:
        op, members = type(self).__name__, [parameter for group in groups for parameter in group["params"]]
        if sum(len(set(map(id, group["params"]))) for group in groups) > len(set(map(id, members))):
            raise RuntimeError(f"For '{op}', a parameter must not be in more than one group.")
        check_distinct(op, members)
        ordered = next((list(group["order_params"]) for group in groups if "order_params" in group), members)
        self.is_group_params_ordered = ordered is not members
        if sorted(map(id, ordered)) != sorted(map(id, members)):
            raise ValueError(f"For '{op}', 'order_params' must list exactly the parameters of the groups.")
        return ordered

    def _spread(self, by_group: Sequence[Any]) -> tuple[Any, ...]:
        return tuple([by_group[number] for number in self._group_of])

    def _set_rates(self, learning_rate: _Rate, groups: list[dict[str, Any]]) -> None:
        default = self._rate(learning_rate, "learning_rate")
        rates = [
            self._rate(g["lr"], f"learning_rate_group_{n}") if "lr" in g else default for n, g in enumerate(groups)
        ]
        self.is_group_lr = any("lr" in group for group in groups)
        self.dynamic_lr = any(isinstance(rate, Cell) for rate in self._spread(rates))
        self.learning_rate: Any
        if not self.is_group_lr:
            self.learning_rate = default
        elif self.dynamic_lr:
            cells = {id(rate): rate if isinstance(rate, Cell) else _Stored(rate) for rate in self._spread(rates)}
            for number, cell in enumerate(cells.values()):
                self.insert_child_to_cell(f"_rate_{number}", cell)
            self.learning_rate = tuple([cells[id(rate)] for rate in self._spread(rates)])
        else:
            self.learning_rate = ParameterTuple(self._spread(rates))

    def _rate(self, value: _Rate, name: str) -> Parameter | Cell:
        if isinstance(value, Cell):
            return value
        op = type(self).__name__
        if isinstance(value, str) or not isinstance(value, Iterable):
            value = check.number(op, "learning_rate", value, 0, ends="[)")
        is_listed = isinstance(value, Iterable) and not hasattr(value, "shape")
        rates = Parameter(Tensor([*value] if is_listed else value, dtypes.float32), name)  # type: ignore[misc]
        check.rank(op, "learning_rate", rates.shape, 0, 1)
        return _Stored(rates) if rates.ndim else rates

    def _set_decays(self, weight_decay: _Decay, groups: list[dict[str, Any]], ordered: list[Parameter]) -> None:
        given = [group.get("weight_decay", weight_decay) for group in groups]
        decays: list[Tensor | Cell] = []
        for number, decay in enumerate(given):
            if isinstance(decay, Cell):
                self.insert_child_to_cell(f"_decay_{number}", decay)
                decays.append(decay)
            else:
                amount = check.number(type(self).__name__, "weight_decay", decay, 0, ends="[)")
                decays.append(Tensor(amount * self.loss_scale, dtypes.float32))
        self.weight_decay: Any = self._spread(decays) if self.is_group else decays[0]
        self.dynamic_weight_decay = any(isinstance(decay, Cell) for decay in decays)
        self.decay_flags = tuple(
            decay != 0 if self.is_group else "beta" not in parameter.name and "gamma" not in parameter.name
            for parameter, decay in zip(ordered, self._spread(given))
        )
        self.exec_weight_decay = any(self.decay_flags) and any(decay != 0 for decay in given)
        vars(self)["_step_asked"] = Parameter(Tensor([-1], dtypes.int32), "step_asked", False)

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        if not self._is_dynamic_lr_or_weight_decay():
            return self._reported(super().__call__(*args, **kwargs))
        # Up to MindSpore 2.0 `get_lr` counted the step; since then subclasses do. Schedules must move on with either.
        assign(self._step_asked, -1)
        result = super().__call__(*args, **kwargs)
        assign(self.global_step, self.global_step + logic.equal(self._step_asked, self.global_step))
        return self._reported(result)

    def _reported(self, result: Any) -> Any:
        """Return what a subclass gave, or else a success for each parameter."""
        return (True,) * self.param_length if result is None else result

    def construct(self, gradients: Sequence[Tensor]) -> Any:
        raise NotImplementedError(f"For '{type(self).__name__}', the method 'construct' is not defined.")

    def _is_dynamic_lr_or_weight_decay(self) -> bool:
        return self.dynamic_lr or self.dynamic_weight_decay

    @property
    def target(self) -> str:
        """Where sparse updates should run. It is a hint that does not change results."""
        return self._target

    @target.setter
    def target(self, value: str) -> None:
        self._set_base_target(value)

    def _set_base_target(self, value: str) -> None:
        self._target = check.choice(type(self).__name__, "target", value, ("CPU", "GPU", "Ascend"))

    @property
    def unique(self) -> bool:
        """Whether repeated rows of sparse gradients should be merged. They always are."""
        return self._unique

    @unique.setter
    def unique(self, value: bool) -> None:
        self._unique = check.boolean(type(self).__name__, "unique", value)

    def _inherited_operator(self, name: str) -> Any:
        # `map_reverse` differs from `map_` only in the order of its calls.
        kinds = {"map_": "Map", "map_reverse": "Map", "hyper_map": "HyperMap", "hyper_map_reverse": "HyperMap"}
        kind = "AssignAdd" if name == "assignadd" else kinds.get(name)
        return getattr(ops, kind)() if kind else None

    def _current(self, settings: Any, scale: float = 1) -> Any:
        """Return a setting, or a tuple of them, with each schedule replaced by `scale` times its value."""
        items = settings if isinstance(settings, tuple | list) else (settings,)
        cells = {id(item): item for item in items if isinstance(item, Cell)}
        values = {key: cell(self.global_step) * scale for key, cell in cells.items()}
        values = {key: value.reshape(()) if isinstance(value, Tensor) else value for key, value in values.items()}
        current = tuple([values.get(id(item), item) for item in items])
        return current if items is settings else current[0]

    def _for_each(self, settings: Any) -> Sequence[Any]:
        return settings if isinstance(settings, tuple | list) else [settings] * len(self._parameters)

    def get_lr(self) -> Any:
        """Return the learning rate of this step; if groups have their own, one for each parameter."""
        if self._is_dynamic_lr_or_weight_decay():
            assign(self._step_asked, self.global_step)
        return self._current(self.learning_rate)

    def get_lr_parameter(self, param: Parameter | list[Parameter]) -> Any:
        """Return the Parameter or the cell that gives the learning rate of a parameter, or of each in a list."""
        if isinstance(param, list):
            return [self.get_lr_parameter(item) for item in param]
        rates = dict(zip(self._parameters, self._for_each(self.learning_rate)))
        if check.instance("get_lr_parameter", "param", param, Parameter) not in rates:
            raise ValueError(f"For 'get_lr_parameter', the optimizer does not update '{param.name}'.")
        rate = rates[param]
        return rate.learning_rate if isinstance(rate, _Stored) else rate

    def get_weight_decay(self) -> Any:
        """Return the weight decay of this step times the loss scale; with groups, one for each parameter."""
        return self._current(self.weight_decay, self.loss_scale)

    def _decays(self) -> list[Tensor | None]:
        pairs = zip(self._for_each(self.get_weight_decay()), self.decay_flags)
        return [decay if flag and self.exec_weight_decay else None for decay, flag in pairs]

    def flatten_gradients(self, gradients: Sequence[Tensor]) -> Sequence[Tensor]:
        """Return the gradients as they are: parameters are never joined into one."""
        return gradients

    def _grad_sparse_indices_deduplicate(self, gradients: Sequence[Tensor]) -> Sequence[Tensor]:
        return gradients

    def broadcast_params(self, optim_result: Any) -> Any:
        """Return the argument: every process updates all parameters, so there is nothing to send."""
        return optim_result

    def scale_grad(self, gradients: Sequence[Tensor]) -> tuple[Tensor, ...]:
        """Divide the gradients by the loss scale."""
        return tuple([gradient * (1 / self.loss_scale) if self.need_scale else gradient for gradient in gradients])

    def decay_weight(self, gradients: Sequence[Tensor]) -> tuple[Tensor, ...]:
        """Add the weight decay to gradients that still carry the loss scale."""
        triples = zip(gradients, self._parameters, self._decays())
        return tuple(
            grad if decay is None else grad + (weight * decay).astype(grad.dtype) for grad, weight, decay in triples
        )

    def gradients_centralization(self, gradients: Sequence[Tensor]) -> tuple[Tensor, ...]:
        """Subtract each filter's mean from the gradients of the groups that ask for it."""
        return tuple(
            gradient - reductions.mean(gradient, tuple(range(1, gradient.ndim)), True)
            if flag and gradient.ndim > 1
            else gradient
            for gradient, flag in zip(gradients, self.grad_centralization_flags)
        )

    def _begin_step(self, gradients: Sequence[Tensor], decay: bool = True) -> list[tuple[Parameter, Tensor, Tensor]]:
        """Count a step, and return each parameter with its decayed, unscaled gradient and its learning rate."""
        check_gradients(type(self).__name__, self._parameters, gradients)
        ready = self.scale_grad(self.gradients_centralization(self.decay_weight(gradients) if decay else gradients))
        rates = self._for_each(self.get_lr())
        assign(self.global_step, self.global_step + 1)
        return list(zip(self._parameters, ready, rates))

    def _filled(self, prefix: str, value: float = 0) -> ParameterTuple:
        """Return state for each parameter."""
        return self._parameters.clone(prefix, value)
