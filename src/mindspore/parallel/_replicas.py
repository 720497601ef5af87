"""Keeping the copies of a model on all ranks equal."""

from __future__ import annotations

import functools
from collections.abc import Sequence
from typing import TYPE_CHECKING

from mindspore import _groups
from mindspore.parallel import _utils
from sporeling.backends.world import Group
from sporeling.lib import subscripts
from sporeling.transforms import collectives

if TYPE_CHECKING:
    from mindspore.common.parameter import Parameter
    from mindspore.common.tensor import Tensor


def group_or_alone(op: str, name: str | None = None) -> Group:
    """Return a group. A process that is alone in its job need not have called `init`."""
    if not _groups.GlobalComm.INITED and _groups.world().size == 1:
        return _groups.world().everyone
    return _groups.find(op, name)


def total(gradients: Sequence[Tensor], is_shared: Sequence[bool], group: Group, divisor: int) -> tuple[Tensor, ...]:
    """Return the gradients with the shared ones added up over `group` and divided."""
    if group.size == 1 and divisor == 1:
        return tuple(gradients)
    add = functools.partial(collectives.all_reduce, op="sum", group=group)
    shared = [gradient for gradient, flag in zip(gradients, is_shared) if flag]
    reduced = iter(collectives.in_buckets(add, shared, divisor))
    return tuple([next(reduced) if flag else gradient for gradient, flag in zip(gradients, is_shared)])


def broadcast(parameters: Sequence[Parameter], group: Group) -> None:
    """Give all ranks the first one's values of the parameters that they share."""
    for parameter in parameters if group.size > 1 else ():
        if not parameter.layerwise_parallel:
            subscripts.assign(parameter, collectives.broadcast(parameter, 0, group))


def mirrored(weights: Sequence[Parameter], gradients: list[Tensor]) -> list[Tensor]:
    """Return the weights' gradients as the automatic modes define them: those of the batches of all ranks."""
    if not (weights and _groups.GlobalComm.INITED and _utils._is_in_auto_parallel_mode()):
        return gradients
    group = _groups.world().everyone
    if group.size == 1 or _utils._get_full_batch():
        return gradients
    if not _utils._get_gradients_mean():
        raise NotImplementedError(
            f"The parallel mode '{_utils._get_parallel_mode()}' runs data-parallel, which needs 'gradients_mean=True' "
            f"and a loss that is a mean over the batch, or else 'full_batch=True'."
        )
    return list(total(gradients, [not weight.layerwise_parallel for weight in weights], group, group.size))
