"""Operators that exchange tensors among ranks, with their gradients.

A graph takes its steps to be pure, so each exchange reads and advances one state tensor. That makes it run on every
call, in program order, even if its result is unused or an equal exchange came before.
"""

from __future__ import annotations

import functools
import math
from collections.abc import Callable, Hashable, Mapping, Sequence
from typing import Any

import numpy as np

from sporeling.backends import devices
from sporeling.backends.world import Group
from sporeling.base import dtypes
from sporeling.base.shapes import Shape
from sporeling.ir.graph import Array, Spec
from sporeling.lib import creation, joining, views
from sporeling.lib.host import host_call
from sporeling.lib.tensor import TensorBase
from sporeling.lib.types import T
from sporeling.prims.reductions import Reduce
from sporeling.runtime import exchange, mutation
from sporeling.runtime.composite import composite
from sporeling.runtime.state import state
from sporeling.transforms.grad import call_with_rule

REDUCTIONS = ("sum", "avg", "max", "min", "prod")
BUCKET_BYTES = 16 * 2**20
_GRADIENT_TAGS = 2**14
"""Gradients of messages travel under their message's tag plus this."""


class _Token(TensorBase):
    _is_state = True


@functools.cache
def _token() -> Any:
    token = object.__new__(_Token)
    exchange.hold(token, np.zeros((), np.int64))
    return token


def _step(token: Array, array: Array, action: Callable[..., Array], is_empty: bool, *settings: Hashable) -> Array:
    result = action(array, *settings)
    return token if is_empty else result


def _advance(token: Array, result: Array) -> Array:
    return token + 1


def _advance_on_gpu(cupy: Any, token: Any, result: Any) -> Any:
    return token + 1


def _sum_on_gpu(cupy: Any, token: Any, array: Any, action: Any, is_empty: bool) -> Any:
    from sporeling.backends.cuda import nccl

    return nccl.total(cupy, array, action.__self__)


def _exchange(action: Callable[..., Array], x: T, shape: Shape, *settings: Hashable, on_gpu: Any = None) -> T:
    """Return `action(array, *settings)`, which has `shape` and the dtype of `x`."""
    if state.trace is None and devices.current() == "CPU":
        result: T = exchange.from_array(action(exchange.peek(x), *settings))
        return result
    # A graph drops a step whose result is empty, so such a one returns the token instead.
    token, is_empty = _token(), 0 in shape
    spec = token._layout.spec if is_empty else Spec(shape, x.dtype)
    (result,) = host_call(_step, [token, x], [spec], action, is_empty, *settings, on_gpu=on_gpu)
    mutation.write(token, host_call(_advance, [token, result], [token._layout.spec], on_gpu=_advance_on_gpu)[0])
    return creation.full(shape, 0, x.dtype) if is_empty else result


def _linear(forward: Callable[[T], T], transpose: Callable[[T], T], x: T) -> T:
    result: T = call_with_rule(forward, [x], lambda _, out, grad: [transpose(grad)])
    return result


def _sum(x: T, group: Group) -> T:
    wide = creation.astype(x, dtypes.int32 if x.dtype is dtypes.bool_ else dtypes.widened(x.dtype))
    twin = _sum_on_gpu if wide.dtype.is_float and x.size else None
    total = _linear(
        lambda value: _exchange(group.sum, value, x.shape, on_gpu=twin), lambda grad: _sum(grad, group), wide
    )
    return creation.astype(total, x.dtype)


@composite(widen=True)
def _combine(stacked: T, op: str) -> T:
    combined = Reduce({"sum": "add", "avg": "add", "prod": "mul"}.get(op, op), (0,))(stacked)
    return (combined / stacked.shape[0] if op == "avg" else combined).reshaped(stacked.shape[1:])


def all_reduce(x: T, op: str, group: Group) -> T:
    """Combine the members' tensors, element by element, by one of `REDUCTIONS`."""
    if group.size > 1 and op in ("sum", "avg"):
        wide = creation.astype(x, dtypes.widened(x.dtype))
        return creation.astype(_sum(wide, group) / group.size, x.dtype) if op == "avg" else _sum(x, group)
    return creation.astype(_combine(all_stack(x, group), op), x.dtype)


def all_stack(x: T, group: Group) -> T:
    """Return the members' tensors along a new first axis."""
    if group.size == 1:
        return creation.copy(x).reshaped((1, *x.shape))
    return _linear(
        lambda value: _exchange(group.stack, value, (group.size, *x.shape)),
        lambda grad: reduce_scatter(grad, "sum", group).reshaped(x.shape),
        x,
    )


def all_gather(x: T, group: Group) -> T:
    """Join the members' tensors along their first axis."""
    return all_stack(x, group).reshaped((group.size * (x.shape or (1,))[0], *x.shape[1:]))


def deal(x: T, sent: Sequence[int], received: Sequence[int], group: Group) -> T:
    """Cut the flattened `x` into runs of the lengths `sent`, one for each member, and join the runs `received`."""
    if min(*sent, *received) < 0 or sum(sent) != x.size or not len(sent) == len(received) == group.size:
        raise ValueError(
            f"An exchange among {group.size} ranks needs that many sizes to send, which add up to the {x.size} "
            f"elements, and that many to receive, but got {list(sent)} and {list(received)}."
        )
    if group.size == 1:
        return creation.copy(views.reshape(x, received))
    return _linear(
        lambda value: _exchange(group.deal, value, (sum(received),), tuple(sent), tuple(received)),
        lambda grad: deal(grad, received, sent, group),
        x.reshaped((x.size,)),
    )


def _share(op: str, shape: Shape, group: Group) -> Shape:
    if not shape or shape[0] % group.size:
        raise ValueError(f"For '{op}', the first axis must divide among {group.size} ranks, but got shape {shape}.")
    return (shape[0] // group.size, *shape[1:])


def reduce_scatter(x: T, op: str, group: Group) -> T:
    """Combine the members' tensors, and return this member's equal part of the first axis."""
    shape = _share("ReduceScatter", x.shape, group)
    return reduce_runs(x, [math.prod(shape)] * group.size, op, group).reshaped(shape)


def reduce_runs(x: T, sizes: Sequence[int], op: str, group: Group) -> T:
    """Combine the members' flattened tensors, and return this member's run. The runs have the given `sizes`."""
    mine = sizes[group.rank % len(sizes)]
    return creation.astype(
        _combine(deal(x, sizes, [mine] * group.size, group).reshaped((group.size, mine)), op), x.dtype
    )


def reduce(x: T, root: int, op: str, group: Group) -> T:
    """Give `root` the combination of the members' tensors. The others get zeros."""
    combined = reduce_runs(x, _only(root, x.size, group), op, group)
    # Padding the empty result, rather than making zeros, keeps it on the way of the gradient, which all must take.
    return joining.pad_constant(combined, [(0, x.size - combined.size)]).reshaped(x.shape)


def swap(outgoing: Mapping[int, T], incoming: Mapping[int, Shape], dtype: dtypes.DType, group: Group) -> dict[int, T]:
    """Send some members a tensor each, and return the tensors of the given shapes that some members send."""
    nothing: T = creation.full(0, 0, dtype)
    parts = [views.reshape(outgoing.get(member, nothing), -1) for member in range(group.size)]
    sizes = [math.prod(incoming.get(member, (0,))) for member in range(group.size)]
    received = views.split(deal(joining.concat(parts), [part.size for part in parts], sizes, group), sizes)
    return {member: received[member].reshaped(shape) for member, shape in incoming.items()}


def _only(member: int, count: int, group: Group) -> list[int]:
    return [count * (other == member) for other in range(group.size)]


def gather(x: T, root: int, group: Group) -> T:
    """Give `root` the members' tensors, joined along their first axis. The others get an empty tensor."""
    count = group.size if group.rank == root else 0
    joined = deal(x, _only(root, x.size, group), [x.size if count else 0] * group.size, group)
    return joined.reshaped((count * (x.shape or (1,))[0], *x.shape[1:]))


def scatter(x: T, root: int, group: Group) -> T:
    """Return this member's equal part of the first axis of the tensor of `root`. Others' tensors give the shape."""
    shape = _share("CollectiveScatter", x.shape, group)
    size, source = math.prod(shape), x if group.rank == root else x[:0]
    return deal(source, [source.size // group.size] * group.size, _only(root, size, group), group).reshaped(shape)


def broadcast(x: T, root: int, group: Group) -> T:
    """Return the tensor of the member `root`."""
    if group.size == 1:
        return creation.copy(x)

    def back(grad: T) -> T:
        total = _sum(grad, group)
        return total if group.rank == root else creation.zeros_like(total)

    return _linear(lambda value: _exchange(group.broadcast, value, x.shape, root), back, x)


def _meet(array: Array, group: Group) -> Array:
    group.meet("Barrier")
    return array


def barrier(group: Group) -> None:
    """Wait until all members have come this far."""
    if group.size > 1:
        _exchange(_meet, _token(), (), group)


def _post(array: Array, group: Group, member: int, tag: int) -> Array:
    group.post(array, member, tag)
    return np.array(array, order="C")


def _collect(like: Array, group: Group, member: int, tag: int) -> Array:
    array = np.array(group.collect(member, tag), order="C")
    if (array.shape, array.dtype) != (like.shape, like.dtype):
        raise ValueError(
            f"For 'Receive', shape {like.shape} and dtype {like.dtype} are expected, "
            f"but rank {group.members[member]} sent {array.shape} and {array.dtype}."
        )
    return array


def _require_peer(op: str, member: int, tag: int, group: Group) -> None:
    if member == group.rank or not 0 <= tag < _GRADIENT_TAGS:
        raise ValueError(
            f"For '{op}', the peer must be another rank and the tag in [0, {_GRADIENT_TAGS}), "
            f"but got {member} and {tag}."
        )


def send(x: T, member: int, tag: int, group: Group) -> T:
    """Send `x` and return a copy. Its gradient is the one that the matching `receive` gets."""
    _require_peer("Send", member, tag, group)
    return _linear(
        lambda value: _exchange(_post, value, x.shape, group, member, tag),
        lambda grad: _exchange(_collect, grad, x.shape, group, member, tag + _GRADIENT_TAGS),
        x,
    )


def receive(like: T, member: int, tag: int, group: Group) -> T:
    """Return what `member` sent, which must be shaped `like` a tensor. A gradient goes back to the sender."""
    _require_peer("Receive", member, tag, group)
    return _linear(
        lambda value: _exchange(_collect, value, like.shape, group, member, tag),
        lambda grad: creation.zeros_like(_exchange(_post, grad, like.shape, group, member, tag + _GRADIENT_TAGS)),
        like,
    )


@composite()
def _pack(tensors: Sequence[T]) -> T:
    flat = [creation.astype(x, dtypes.widened(x.dtype)).reshaped((x.size,)) for x in tensors]
    return joining.concat(flat)


@composite()
def _unpack(flat: T, specs: Sequence[tuple[Shape, dtypes.DType]], divisor: int) -> list[T]:
    parts = views.split(flat, [math.prod(shape) for shape, _ in specs])
    return [
        creation.astype(part if divisor == 1 else part / divisor, dtype).reshaped(shape)
        for part, (shape, dtype) in zip(parts, specs)
    ]


def in_buckets(collective: Callable[[T], T], tensors: Sequence[T], divisor: int = 1) -> list[T]:
    """Apply an elementwise `collective` to all `tensors` in few large exchanges, and divide by `divisor`."""
    buckets: list[list[int]] = []
    filling: dict[dtypes.DType, tuple[list[int], int]] = {}
    for position, tensor in enumerate(tensors):
        dtype = dtypes.widened(tensor.dtype)
        bucket, used = filling.get(dtype, ([], BUCKET_BYTES))
        if used >= BUCKET_BYTES:
            bucket, used = [], 0
            buckets.append(bucket)
        bucket.append(position)
        filling[dtype] = bucket, used + tensor.size * dtype.itemsize
    results = list(tensors)
    for bucket in buckets:
        members = [tensors[position] for position in bucket]
        parts = _unpack(collective(_pack(members)), [(x.shape, x.dtype) for x in members], divisor)
        for position, part in zip(bucket, parts):
            results[position] = part
    return results
