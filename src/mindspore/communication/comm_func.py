"""The collectives as functions. Ranks count in the world, and every exchange has ended when its call returns."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from typing import Any

from mindspore import _groups
from mindspore.common.tensor import Tensor
from mindspore.ops.primitives.communication import ReduceOp as ReduceOp
from sporeling.base import check, dtypes
from sporeling.base.dtypes import DType
from sporeling.base.shapes import Shape
from sporeling.lib import creation, views
from sporeling.transforms import collectives

_Template = Tensor | Sequence[int]


class CommHandle:
    """Stands for an exchange that has ended."""

    def wait(self) -> None:
        """Return at once."""


def _handle(async_op: bool) -> CommHandle | None:
    return CommHandle() if async_op else None


def _operands(op: str, tensor: Tensor, group: str | None) -> tuple[Tensor, _groups.Group]:
    return views.require_tensor(op, "tensor", tensor), _groups.find(op, group)


def _with_peer(op: str, tensor: Tensor, name: str, rank: int, group: str | None) -> tuple[Tensor, int, _groups.Group]:
    x, members = _operands(op, tensor, group)
    return x, _groups.member(op, name, rank, members), members


def _reduction(name: str, op: str) -> str:
    return check.choice(name, "op", op, collectives.REDUCTIONS)


def _shape(template: _Template) -> Shape:
    return template.shape if isinstance(template, Tensor) else tuple(template)


def all_reduce(
    tensor: Tensor, op: str = ReduceOp.SUM, group: str | None = None, async_op: bool = False
) -> tuple[Tensor, CommHandle | None]:
    """Return the combination of all ranks' tensors, and with `async_op` a handle."""
    x, members = _operands("all_reduce", tensor, group)
    return collectives.all_reduce(x, _reduction("all_reduce", op), members), _handle(async_op)


def all_gather_into_tensor(
    tensor: Tensor, group: str | None = None, async_op: bool = False
) -> tuple[Tensor, CommHandle | None]:
    """Return all ranks' tensors, joined along the first axis, and with `async_op` a handle."""
    return collectives.all_gather(*_operands("all_gather_into_tensor", tensor, group)), _handle(async_op)


def reduce_scatter_tensor(
    tensor: Tensor, op: str = ReduceOp.SUM, group: str | None = None, async_op: bool = False
) -> tuple[Tensor, CommHandle | None]:
    """Return this rank's part of the first axis of the combined tensors, and with `async_op` a handle."""
    x, members = _operands("reduce_scatter_tensor", tensor, group)
    return collectives.reduce_scatter(x, _reduction("reduce_scatter_tensor", op), members), _handle(async_op)


def reduce(tensor: Tensor, dst: int, op: str = ReduceOp.SUM, group: str | None = None) -> Tensor:
    """Give `dst` the combination of all ranks' tensors, and the others zeros."""
    x, root, members = _with_peer("reduce", tensor, "dst", dst, group)
    return collectives.reduce(x, root, _reduction("reduce", op), members)


def broadcast(tensor: Tensor, src: int = 0, group: str | None = None) -> Tensor:
    """Return the tensor of `src`."""
    return collectives.broadcast(*_with_peer("broadcast", tensor, "src", src, group))


def gather_into_tensor(tensor: Tensor, dst: int = 0, group: str | None = None) -> Tensor:
    """Give `dst` all ranks' tensors, joined along the first axis, and the others an empty tensor."""
    return collectives.gather(*_with_peer("gather_into_tensor", tensor, "dst", dst, group))


def scatter_tensor(tensor: Tensor, src: int = 0, group: str | None = None) -> Tensor:
    """Return this rank's part of the first axis of the tensor of `src`."""
    return collectives.scatter(*_with_peer("scatter_tensor", tensor, "src", src, group))


def barrier(group: str | None = None) -> None:
    """Wait until all ranks have come this far."""
    collectives.barrier(_groups.find("barrier", group))


def send(tensor: Tensor, dst: int = 0, group: str | None = None, tag: int = 0) -> None:
    """Send a tensor to `dst`."""
    x, peer, members = _with_peer("send", tensor, "dst", dst, group)
    collectives.send(x, peer, check.integer("send", "tag", tag), members)


def recv(tensor: Tensor, src: int = 0, group: str | None = None, tag: int = 0) -> Tensor:
    """Return what `src` sent, which has the shape and dtype of `tensor`."""
    like, peer, members = _with_peer("recv", tensor, "src", src, group)
    return collectives.receive(like, peer, check.integer("recv", "tag", tag), members)


def isend(tensor: Tensor, dst: int = 0, group: str | None = None, tag: int = 0) -> CommHandle:
    """Like `send`, and return a handle."""
    send(tensor, dst, group, tag)
    return CommHandle()


def irecv(tensor: Tensor, src: int = 0, group: str | None = None, tag: int = 0) -> tuple[Tensor, CommHandle]:
    """Like `recv`, and also return a handle. This waits for the message, so a rank must send before it calls this."""
    return recv(tensor, src, group, tag), CommHandle()


class P2POp:
    """An "isend" or an "irecv" for `batch_isend_irecv`. To receive, `tensor` may be a shape that has `recv_dtype`."""

    def __init__(
        self,
        op: str | Callable[..., Any],
        tensor: _Template,
        peer: int,
        group: str | None = None,
        tag: int = 0,
        *,
        recv_dtype: DType | None = None,
    ) -> None:
        self.op = check.choice("P2POp", "op", getattr(op, "__name__", op), ("isend", "irecv"))
        if not isinstance(tensor, Tensor):
            tensor = creation.full(tensor, 0, dtypes.resolve("P2POp", "recv_dtype", recv_dtype))
        self.tensor, self.peer, self.group, self.tag = tensor, peer, group, tag


def batch_isend_irecv(p2p_op_list: Sequence[P2POp]) -> tuple[Tensor, ...]:
    """Make all the sends and then all the receives. Return what each received, or for a send a zero."""
    for step in p2p_op_list:
        if step.op == "isend":
            send(step.tensor, step.peer, step.group, step.tag)
    zero = Tensor(0.0)
    return tuple([recv(s.tensor, s.peer, s.group, s.tag) if s.op == "irecv" else zero for s in p2p_op_list])


def all_to_all_with_output_shape(
    output_shape_list: Sequence[_Template],
    input_tensor_list: Sequence[Tensor],
    group: str | None = None,
    async_op: bool = False,
) -> tuple[tuple[Tensor, ...], CommHandle | None]:
    """Send each rank its tensor of the list, and return a tensor from each, in the given shapes."""
    members = _groups.find("all_to_all_with_output_shape", group)
    if not len(output_shape_list) == len(input_tensor_list) == members.size:
        raise ValueError(
            f"For 'all_to_all_with_output_shape', both lists must have an entry for each of {members.size} ranks."
        )
    outgoing, incoming = dict(enumerate(input_tensor_list)), dict(enumerate(map(_shape, output_shape_list)))
    return tuple(collectives.swap(outgoing, incoming, input_tensor_list[0].dtype, members).values()), _handle(async_op)


def all_to_all_single_with_output_shape(
    output_shape: _Template,
    tensor: Tensor,
    output_split_sizes: Sequence[int] | None = None,
    input_split_sizes: Sequence[int] | None = None,
    group: str | None = None,
    async_op: bool = False,
) -> tuple[Tensor, CommHandle | None]:
    """Send each rank some rows, by default equally many, and return the rows received."""
    x, members = _operands("all_to_all_single_with_output_shape", tensor, group)
    shape = _shape(output_shape)
    sent, received = [
        [rows * math.prod(whole[1:]) for rows in sizes or [whole[0] // members.size] * members.size]
        for sizes, whole in ((input_split_sizes, x.shape), (output_split_sizes, shape))
    ]
    return views.reshape(collectives.deal(x, sent, received, members), shape), _handle(async_op)
