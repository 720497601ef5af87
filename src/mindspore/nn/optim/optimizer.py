"""What all optimizers share: parameter groups, learning rates, weight decay and loss scale."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Any

from mindspore.common.parameter import Parameter, ParameterTuple
from mindspore.common.tensor import Tensor
from mindspore.nn.cell import Cell
from sporeling.base import check, dtypes
from sporeling.lib import gathering, reductions
from sporeling.lib.subscripts import assign

_Rate = float | Tensor | Iterable[float] | Cell
_Parameters = Iterable[Parameter] | Iterable[dict[str, Any]]
_GROUP_KEYS = ("params", "lr", "weight_decay", "order_params", "grad_centralization")


class _Listed(Cell):
    """A learning rate for each step."""

    def __init__(self, rates: Tensor, name: str) -> None:
        super().__init__(auto_prefix=False)
        self.learning_rate = Parameter(rates, name)

    def construct(self, global_step: Tensor) -> Tensor:
        return gathering.take(self.learning_rate, global_step, op="the list of learning rates", wrap=False)


class Optimizer(Cell):
    """Updates parameters when it is called with their gradients, as one compiled step in either mode.

    `parameters` may be groups: dicts of "params" with their own "lr", "weight_decay" or "grad_centralization". A rate
    is a number, a list with one for each step, or a cell that maps the step to it. Without groups, weight decay skips
    parameters with "beta" or "gamma" in their names.
    """

    def __init__(
        self, learning_rate: _Rate, parameters: _Parameters, weight_decay: float = 0.0, loss_scale: float = 1.0
    ) -> None:
        super().__init__(auto_prefix=False)
        op = type(self).__name__
        given: list[Any] = list(parameters)
        if not given:
            raise ValueError(f"For '{op}', 'params' must not be empty.")
        self.loss_scale = check.number(op, "loss_scale", loss_scale, 0, ends="()")
        self.weight_decay = check.number(op, "weight_decay", weight_decay, 0)
        self.global_step = Parameter(Tensor([0], dtypes.int32), "global_step", False)
        self.is_group = isinstance(given[0], dict)
        groups = self._checked_groups(given) if self.is_group else [{"params": given}]
        members = {
            check.instance(op, "params", p, Parameter): group for group in groups for p in group.get("params", ())
        }
        self.is_group_lr = any("lr" in group for group in groups)
        default = self._rate(learning_rate, "learning_rate")
        self.learning_rate: Any = default
        rates = {id(g): self._rate(g["lr"], f"learning_rate_group_{n}") for n, g in enumerate(groups) if "lr" in g}
        ordered = next((list(group["order_params"]) for group in groups if "order_params" in group), list(members))
        names = Counter(p.name for group in groups for p in group.get("params", ()))
        if max(names.values(), default=2) > 1 or set(map(id, ordered)) != set(map(id, members)):
            raise ValueError(f"For '{op}', 'params' must have distinct names, but got {list(names.elements())}.")
        self._rates = [rates.get(id(members[parameter]), default) for parameter in ordered]
        for position, rate in enumerate(rates.values()):
            setattr(self, f"_rate_{position}", rate)
        if self.is_group_lr:
            self.learning_rate = list(self._rates)
        self._decays: list[Any] = [
            members[p].get("weight_decay", weight_decay)
            if self.is_group or not ("beta" in p.name or "gamma" in p.name)
            else 0.0
            for p in ordered
        ]
        self._centralized = [members[parameter].get("grad_centralization", False) for parameter in ordered]
        self.parameters = self._parameters = ParameterTuple(ordered)

    def _checked_groups(self, groups: list[Any]) -> list[dict[str, Any]]:
        op = type(self).__name__
        for group in groups:
            if set(check.instance(op, "params", group, dict)) - set(_GROUP_KEYS) or not {
                "params",
                "order_params",
            } & set(group):
                raise KeyError(f"For '{op}', a group needs 'params' and may have {_GROUP_KEYS}, but got {list(group)}.")
            check.number(op, "weight_decay", group.get("weight_decay", 0.0), 0)
        return [{**group, "params": list(group.get("params", ()))} for group in groups]

    def _rate(self, value: _Rate, name: str) -> Parameter | Cell:
        if isinstance(value, Cell):
            return value
        op = type(self).__name__
        if isinstance(value, str) or not isinstance(value, Iterable):
            value = check.number(op, "learning_rate", value, 0)
        rates = Tensor(
            list(value) if isinstance(value, Iterable) and not isinstance(value, Tensor) else value, dtypes.float32
        )
        check.rank(op, "learning_rate", rates.shape, 0, 1)
        return _Listed(rates, name) if rates.ndim else Parameter(rates, name)

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        return self.compile_and_run(*args, **kwargs)

    def _current_rates(self) -> list[Tensor]:
        distinct = {id(rate): rate for rate in self._rates}
        values = {
            key: rate(self.global_step).reshape(()) if isinstance(rate, Cell) else rate
            for key, rate in distinct.items()
        }
        return [values[id(rate)] for rate in self._rates]

    def get_lr(self) -> Any:
        """Return the learning rate of this step; if groups have their own, one for each parameter."""
        rates = self._current_rates()
        return tuple(rates) if self.is_group_lr else rates[0]

    def scale_grad(self, gradients: Sequence[Tensor]) -> tuple[Tensor, ...]:
        """Divide the gradients by the loss scale."""
        return tuple([gradient if self.loss_scale == 1 else gradient * (1 / self.loss_scale) for gradient in gradients])

    def decay_weight(self, gradients: Sequence[Tensor]) -> tuple[Tensor, ...]:
        """Add the weight decay to gradients that still carry the loss scale."""
        triples = zip(gradients, self.parameters, self._decays)
        return tuple([grad + weight * (decay * self.loss_scale) if decay else grad for grad, weight, decay in triples])

    def gradients_centralization(self, gradients: Sequence[Tensor]) -> tuple[Tensor, ...]:
        """Subtract each filter's mean from the gradients of the groups that ask for it."""
        return tuple(
            gradient - reductions.mean(gradient, tuple(range(1, gradient.ndim)), True)
            if flag and gradient.ndim > 1
            else gradient
            for gradient, flag in zip(gradients, self._centralized)
        )

    def _begin_step(self, gradients: Sequence[Tensor]) -> list[tuple[Parameter, Tensor, Tensor]]:
        """Count a step, and return each parameter with its decayed, unscaled gradient and its learning rate."""
        op = type(self).__name__
        if not isinstance(gradients, tuple | list) or len(gradients) != len(self.parameters):
            raise ValueError(
                f"For '{op}', 'gradients' must be a tuple with one for each of the {len(self.parameters)} parameters."
            )
        for parameter, gradient in zip(self.parameters, gradients):
            check.shape(
                op,
                f"the gradient of {parameter.name}",
                check.instance(op, "gradients", gradient, Tensor).shape,
                parameter.shape,
            )
        ready = self.scale_grad(self.gradients_centralization(self.decay_weight(gradients)))
        rates = self._current_rates()
        assign(self.global_step, self.global_step + 1)
        return list(zip(self.parameters, ready, rates))
