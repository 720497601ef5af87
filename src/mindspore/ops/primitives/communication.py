"""Operators that exchange tensors among the ranks of a group. Ranks in their settings count within that group."""

from __future__ import annotations

from collections.abc import Sequence

from mindspore import _groups
from mindspore._arguments import plain
from mindspore._groups import HCCL_WORLD_COMM_GROUP
from mindspore.common.tensor import Tensor
from mindspore.ops.primitive import Primitive
from sporeling.base import check, dtypes
from sporeling.base.dtypes import DType
from sporeling.lib import creation, joining, views
from sporeling.transforms import collectives

_Sizes = Sequence[int] | Tensor


class ReduceOp:
    """The ways to combine the ranks' tensors."""

    SUM, MAX, MIN, PROD, AVG = "sum", "max", "min", "prod", "avg"


class _Collective(Primitive):
    def __init__(self, group: str = HCCL_WORLD_COMM_GROUP) -> None:
        self.group = check.instance(self.name, "group", group, str)

    @property
    def _members(self) -> _groups.Group:
        return _groups.find(self.name, self.group)

    @property
    def rank_size(self) -> int:
        """The number of ranks in the group."""
        return self._members.size

    def _tensor(self, value: Tensor) -> Tensor:
        return views.require_tensor(self.name, "input_x", value)

    def _member(self, name: str) -> int:
        return _groups.position(self.name, name, getattr(self, name), self._members)


class _Reducing(_Collective):
    def __init__(self, op: str = ReduceOp.SUM, group: str = HCCL_WORLD_COMM_GROUP) -> None:
        super().__init__(group)
        self.op = check.choice(self.name, "op", op, collectives.REDUCTIONS)


class AllReduce(_Reducing):
    """Gives every rank the combination of all ranks' tensors."""

    def __call__(self, input_x: Tensor) -> Tensor:
        return collectives.all_reduce(self._tensor(input_x), self.op, self._members)


class Reduce(_Reducing):
    """Gives `dest_rank` the combination of all ranks' tensors, and the others zeros."""

    def __init__(self, dest_rank: int, op: str = ReduceOp.SUM, group: str = HCCL_WORLD_COMM_GROUP) -> None:
        super().__init__(op, group)
        self.dest_rank = check.integer("Reduce", "dest_rank", dest_rank, 0)

    def __call__(self, input_x: Tensor) -> Tensor:
        return collectives.reduce(self._tensor(input_x), self._member("dest_rank"), self.op, self._members)


class ReduceScatter(_Reducing):
    """Combines all ranks' tensors, and gives each rank an equal part of the first axis."""

    def __call__(self, input_x: Tensor) -> Tensor:
        return collectives.reduce_scatter(self._tensor(input_x), self.op, self._members)


class ReduceScatterV(_Reducing):
    """Combines all ranks' flattened tensors, and gives each rank a run of its own length."""

    def __call__(self, input_x: Tensor, input_split_sizes: _Sizes) -> Tensor:
        return collectives.reduce_runs(self._tensor(input_x), plain(input_split_sizes), self.op, self._members)


class AllGather(_Collective):
    """Gives every rank all ranks' tensors, joined along the first axis."""

    def __call__(self, input_x: Tensor) -> Tensor:
        return collectives.all_gather(self._tensor(input_x), self._members)


class AllGatherV(_Collective):
    """Gives every rank all ranks' flattened tensors, which have the given sizes, joined."""

    def __call__(self, input_x: Tensor, output_split_sizes: _Sizes) -> Tensor:
        copies = joining.concat([views.reshape(self._tensor(input_x), -1)] * self.rank_size)
        return collectives.deal(copies, [input_x.size] * self.rank_size, plain(output_split_sizes), self._members)


class Broadcast(_Collective):
    """Gives every rank the tuple of tensors of `root_rank`."""

    def __init__(self, root_rank: int, group: str = HCCL_WORLD_COMM_GROUP) -> None:
        super().__init__(group)
        self.root_rank = check.integer("Broadcast", "root_rank", root_rank, 0)

    def __call__(self, input_x: Sequence[Tensor]) -> tuple[Tensor, ...]:
        if not isinstance(input_x, tuple | list):
            raise TypeError(f"For 'Broadcast', 'input_x' must be a tuple of Tensors, but got {type(input_x).__name__}.")
        root = self._member("root_rank")
        return tuple([collectives.broadcast(self._tensor(x), root, self._members) for x in input_x])


class CollectiveGather(_Collective):
    """Gives `dest_rank` all ranks' tensors, joined along the first axis, and the others an empty tensor."""

    def __init__(self, dest_rank: int, group: str = HCCL_WORLD_COMM_GROUP) -> None:
        super().__init__(group)
        self.dest_rank = check.integer("CollectiveGather", "dest_rank", dest_rank, 0)

    def __call__(self, input_x: Tensor) -> Tensor:
        return collectives.gather(self._tensor(input_x), self._member("dest_rank"), self._members)


class CollectiveScatter(_Collective):
    """Gives each rank an equal part of the first axis of the tensor of `src_rank`."""

    def __init__(self, src_rank: int = 0, group: str = HCCL_WORLD_COMM_GROUP) -> None:
        super().__init__(group)
        self.src_rank = check.integer("CollectiveScatter", "src_rank", src_rank, 0)

    def __call__(self, input_x: Tensor) -> Tensor:
        return collectives.scatter(self._tensor(input_x), self._member("src_rank"), self._members)


class AlltoAll(_Collective):
    """Cuts `split_dim` into a part for each rank, and joins the parts received along `concat_dim`."""

    def __init__(self, split_count: int, split_dim: int, concat_dim: int, group: str = HCCL_WORLD_COMM_GROUP) -> None:
        super().__init__(group)
        self.split_count = check.positive_int("AlltoAll", "split_count", split_count)
        self.split_dim, self.concat_dim = split_dim, concat_dim

    def __call__(self, input_x: Tensor) -> Tensor:
        count, axis = self.rank_size, check.axis("AlltoAll", "split_dim", self.split_dim, self._tensor(input_x).ndim)
        if self.split_count != count or input_x.shape[axis] % count:
            raise ValueError(
                f"For 'AlltoAll', 'split_count' must be the number of ranks, {count}, and divide axis {axis} "
                f"of shape {input_x.shape}, but got {self.split_count}."
            )
        parts = joining.stack(views.split(input_x, input_x.shape[axis] // count, axis))
        sizes = [input_x.size // count] * count
        received = collectives.deal(parts, sizes, sizes, self._members).reshaped(parts.shape)
        return joining.concat([received[member] for member in range(count)], self.concat_dim)


class AlltoAllV(_Collective):
    """Sends each rank a run of the flattened tensor, and joins the runs received. Lengths count in `block_size`."""

    def __init__(self, group: str = HCCL_WORLD_COMM_GROUP, block_size: int = 1) -> None:
        super().__init__(group)
        self.block_size = check.positive_int(self.name, "block_size", block_size)

    def __call__(self, input_x: Tensor, send_numel_list: _Sizes, recv_numel_list: _Sizes) -> Tensor:
        sent, received = [[n * self.block_size for n in plain(sizes)] for sizes in (send_numel_list, recv_numel_list)]
        return collectives.deal(self._tensor(input_x), sent, received, self._members)


class AlltoAllVC(_Collective):
    """Like `AlltoAllV`, with a matrix of what each rank (row) sends to each (column), or with `transpose` receives."""

    def __init__(self, group: str = HCCL_WORLD_COMM_GROUP, block_size: int = 1, transpose: bool = False) -> None:
        super().__init__(group)
        self._runs = AlltoAllV(group, block_size)
        self.block_size, self.transpose = block_size, check.boolean("AlltoAllVC", "transpose", transpose)

    def __call__(self, input_x: Tensor, send_count_matrix: Sequence[Sequence[int]] | Tensor) -> Tensor:
        matrix, rank = plain(send_count_matrix), self._members.rank
        row, column = matrix[rank], [counts[rank] for counts in matrix]
        return self._runs(input_x, column, row) if self.transpose else self._runs(input_x, row, column)


class Barrier(_Collective):
    """Waits until all ranks have come this far."""

    def __call__(self) -> None:
        collectives.barrier(self._members)


class Send(_Collective):
    """Sends a tensor to the `Receive` with the same tag on `dest_rank`, and returns it."""

    def __init__(
        self, sr_tag: int, dest_rank: int, group: str = HCCL_WORLD_COMM_GROUP, group_back: str = HCCL_WORLD_COMM_GROUP
    ) -> None:
        super().__init__(group)
        self.sr_tag, self.dest_rank = check.integer("Send", "sr_tag", sr_tag), dest_rank

    def __call__(self, input_x: Tensor) -> Tensor:
        return collectives.send(self._tensor(input_x), self._member("dest_rank"), self.sr_tag, self._members)


class Receive(_Collective):
    """Returns what the `Send` with the same tag on `src_rank` sent.

    To pass a gradient back to the sender, call it with any tensor that is being differentiated.
    """

    def __init__(
        self,
        sr_tag: int,
        src_rank: int,
        shape: Sequence[int],
        dtype: DType,
        group: str = HCCL_WORLD_COMM_GROUP,
        group_back: str = HCCL_WORLD_COMM_GROUP,
    ) -> None:
        super().__init__(group)
        self.sr_tag, self.src_rank = check.integer("Receive", "sr_tag", sr_tag), src_rank
        self.shape, self.dtype = check.integers("Receive", "shape", shape, 0), dtypes.resolve("Receive", "dtype", dtype)

    def __call__(self, x: Tensor | None = None) -> Tensor:
        like: Tensor = creation.full(self.shape, 0, self.dtype)
        if x is not None:
            like = views.broadcast_to(creation.astype(views.reshape(x, -1)[0], self.dtype), self.shape)
        return collectives.receive(like, self._member("src_rank"), self.sr_tag, self._members)


class NeighborExchange(_Collective):
    """Sends a tensor to each of `send_rank_ids`, and returns one from each of `recv_rank_ids`."""

    def __init__(
        self,
        send_rank_ids: Sequence[int],
        recv_rank_ids: Sequence[int],
        recv_shapes: Sequence[Sequence[int]],
        send_shapes: Sequence[Sequence[int]],
        recv_type: DType,
        group: str = HCCL_WORLD_COMM_GROUP,
    ) -> None:
        super().__init__(group)
        self.send_rank_ids, self.recv_rank_ids = send_rank_ids, recv_rank_ids
        self.recv_shapes, self.send_shapes, self.recv_type = recv_shapes, send_shapes, recv_type

    def __call__(self, input_x: Sequence[Tensor] = ()) -> tuple[Tensor, ...]:
        outgoing = dict(zip(self.send_rank_ids, input_x, strict=True))
        incoming = dict(zip(self.recv_rank_ids, map(tuple, self.recv_shapes), strict=True))
        received = collectives.swap(outgoing, incoming, self.recv_type, self._members)
        return tuple([received[rank] for rank in self.recv_rank_ids])
