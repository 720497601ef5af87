"""The collectives in PyTorch's style: they write into their arguments, and have ended when they return."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

from mindspore import _groups, communication
from mindspore.common.tensor import Tensor
from mindspore.communication import comm_func
from mindspore.communication.comm_func import CommHandle, ReduceOp as ReduceOp, isend as isend, send as send
from sporeling.base import check
from sporeling.lib import joining, subscripts, views

_Handle = CommHandle | None


def _store(targets: Sequence[Tensor], values: Tensor | Sequence[Tensor], async_op: bool) -> _Handle:
    """Write each value, or each equal part of one value, into its target."""
    for target, value in zip(
        targets, views.reshape(values, (len(targets), -1)) if isinstance(values, Tensor) else values
    ):
        subscripts.assign(target, views.reshape(value, target.shape))
    return CommHandle() if async_op else None


def _name(group: str | None) -> str:
    return group or _groups.HCCL_WORLD_COMM_GROUP


def is_available() -> bool:
    """Collectives are always there, if only for a world of one."""
    return True


def is_initialized() -> bool:
    """Whether this process has joined its job."""
    return _groups.GlobalComm.INITED


def init_process_group(
    backend: str = "hccl",
    init_method: str | None = None,
    timeout: object = None,
    world_size: int = -1,
    rank: int = -1,
    store: object = None,
    group_name: str = "",
    pg_options: object = None,
    device_id: object = None,
) -> None:
    """Join the job that the launcher started. `world_size` and `rank`, if given, must be the launcher's."""
    communication.init(backend)
    if world_size not in (-1, get_world_size()) or rank not in (-1, get_rank()):
        raise ValueError(
            f"For 'init_process_group', this is rank {get_rank()} of {get_world_size()}, but got {rank} of "
            f"{world_size}. Start the ranks with msrun or mpirun."
        )


def destroy_process_group(group: str | None = None) -> None:
    """Forget a group, or for None all of them."""
    if _name(group) in _groups.WORLD_NAMES:
        communication.release()
    else:
        communication.destroy_group(_name(group))


def new_group(
    ranks: Sequence[int] | None = None,
    timeout: object = None,
    backend: str | None = None,
    pg_options: object = None,
    use_local_synchronization: bool = False,
    group_desc: str | None = None,
) -> str:
    """Return the name of a group of these ranks, by default all."""
    members = sorted(range(get_world_size()) if ranks is None else ranks)
    communication.create_group(name := f"ranks {members}", members)
    return name


def get_backend(group: str | None = None) -> str:
    """Return the name of the back end that was asked for."""
    return _groups.GlobalComm.BACKEND


def get_rank(group: str | None = None) -> int:
    """Return this process's position in `group`."""
    return communication.get_rank(_name(group))


def get_world_size(group: str | None = None) -> int:
    """Return the number of ranks in `group`."""
    return communication.get_group_size(_name(group))


def get_process_group_ranks(group: str | None = None) -> list[int]:
    """List the members of `group` by their ranks in the world."""
    return communication.get_process_group_ranks(_name(group))


def get_global_rank(group: str | None, group_rank: int) -> int:
    """Return the rank in the world of a member of `group`."""
    return communication.get_world_rank_from_group_rank(_name(group), group_rank)


def get_group_rank(group: str | None, global_rank: int) -> int:
    """Return the position in `group` of a rank of the world."""
    return communication.get_group_rank_from_world_rank(global_rank, _name(group))


def barrier(group: str | None = None, async_op: bool = False, device_ids: object = None) -> _Handle:
    """Wait until all ranks have come this far."""
    comm_func.barrier(group)
    return _store((), (), async_op)


def all_reduce(tensor: Tensor, op: str = ReduceOp.SUM, group: str | None = None, async_op: bool = False) -> _Handle:
    """Replace `tensor` by the combination of all ranks' tensors."""
    return _store([tensor], comm_func.all_reduce(tensor, op, group)[:1], async_op)


def reduce(
    tensor: Tensor, dst: int, op: str = ReduceOp.SUM, group: str | None = None, async_op: bool = False
) -> _Handle:
    """Replace the tensor of `dst` by the combination of all ranks' tensors."""
    return _store([tensor] * (get_rank() == dst), [comm_func.reduce(tensor, dst, op, group)], async_op)


def broadcast(tensor: Tensor, src: int, group: str | None = None, async_op: bool = False) -> _Handle:
    """Replace `tensor` by that of `src`."""
    return _store([tensor], [comm_func.broadcast(tensor, src, group)], async_op)


def _per_rank(op: str, tensors: Sequence[Tensor], group: str | None) -> Sequence[Tensor]:
    check.shape(op, "the list of tensors", (len(tensors),), (get_world_size(group),))
    return tensors


def all_gather(
    tensor_list: Sequence[Tensor], tensor: Tensor, group: str | None = None, async_op: bool = False
) -> _Handle:
    """Fill the list with all ranks' tensors, which may differ in shape."""
    return all_to_all(tensor_list, [tensor] * get_world_size(group), group, async_op)


def all_gather_into_tensor(
    output_tensor: Tensor, input_tensor: Tensor, group: str | None = None, async_op: bool = False
) -> _Handle:
    """Fill `output_tensor` with all ranks' tensors."""
    return _store([output_tensor], comm_func.all_gather_into_tensor(input_tensor, group)[:1], async_op)


def gather(
    tensor: Tensor, gather_list: Sequence[Tensor], dst: int = 0, group: str | None = None, async_op: bool = False
) -> _Handle:
    """Fill the list of `dst` with all ranks' tensors."""
    joined = comm_func.gather_into_tensor(tensor, dst, group)
    return (
        _store(_per_rank("gather", gather_list, group), joined, async_op)
        if get_rank() == dst
        else _store((), (), async_op)
    )


def scatter(
    tensor: Tensor, scatter_list: Sequence[Tensor], src: int = 0, group: str | None = None, async_op: bool = False
) -> _Handle:
    """Replace `tensor` by this rank's entry in the list of `src`."""
    parts = _per_rank("scatter", scatter_list, group) if get_rank() == src else [tensor] * get_world_size(group)
    return _store([tensor], [comm_func.scatter_tensor(joining.stack(parts), src, group)], async_op)


def reduce_scatter_tensor(
    output: Tensor, input: Tensor, op: str = ReduceOp.SUM, group: str | None = None, async_op: bool = False
) -> _Handle:
    """Fill `output` with this rank's part of the first axis of the combined inputs."""
    return _store([output], comm_func.reduce_scatter_tensor(input, op, group)[:1], async_op)


def reduce_scatter(
    output: Tensor,
    input_list: Sequence[Tensor],
    op: str = ReduceOp.SUM,
    group: str | None = None,
    async_op: bool = False,
) -> _Handle:
    """Fill `output` with the combination of this rank's entries in all ranks' lists."""
    return reduce_scatter_tensor(
        output, joining.stack(_per_rank("reduce_scatter", input_list, group)), op, group, async_op
    )


def all_to_all(
    output_tensor_list: Sequence[Tensor],
    input_tensor_list: Sequence[Tensor],
    group: str | None = None,
    async_op: bool = False,
) -> _Handle:
    """Send each rank its entry of the inputs, and fill the outputs with what each sent."""
    received, _ = comm_func.all_to_all_with_output_shape(output_tensor_list, input_tensor_list, group)
    return _store(output_tensor_list, received, async_op)


def all_to_all_single(
    output: Tensor,
    input: Tensor,
    output_split_sizes: Sequence[int] | None = None,
    input_split_sizes: Sequence[int] | None = None,
    group: str | None = None,
    async_op: bool = False,
) -> _Handle:
    """Send each rank some rows, by default equally many, and fill `output` with the rows received."""
    received, _ = comm_func.all_to_all_single_with_output_shape(
        output, input, output_split_sizes, input_split_sizes, group
    )
    return _store([output], [received], async_op)


def recv(tensor: Tensor, src: int = 0, group: str | None = None, tag: int = 0) -> int:
    """Replace `tensor` by what `src` sent, and return 0."""
    _store([tensor], [comm_func.recv(tensor, src, group, tag)], False)
    return 0


class _Receipt(CommHandle):
    def __init__(self, tensor: Tensor, src: int, group: str | None, tag: int) -> None:
        self._pending = [(tensor, src, group, tag)]

    def wait(self) -> None:
        """Receive the message, if that has not happened yet."""
        while self._pending:
            recv(*self._pending.pop())


def irecv(tensor: Tensor, src: int = 0, group: str | None = None, tag: int = 0) -> CommHandle:
    """Return a handle whose `wait` does `recv`."""
    return _Receipt(tensor, src, group, tag)


def all_gather_object(object_list: list[Any], obj: object, group: str | None = None) -> None:
    """Fill the list with a picklable object from each rank."""
    object_list[:] = _groups.find("all_gather_object", group).objects(obj)


def broadcast_object_list(
    object_list: list[Any], src: int = 0, group: str | None = None, device: object = None
) -> None:
    """Replace the list's picklable objects by those of `src`."""
    members = _groups.find("broadcast_object_list", group)
    root = _groups.member("broadcast_object_list", "src", src, members)
    object_list[:] = members.objects(list(object_list) if members.rank == root else None)[root]


def gather_object(
    obj: object, object_gather_list: list[Any] | None = None, dst: int = 0, group: str | None = None
) -> None:
    """Fill the list of `dst` with a picklable object from each rank."""
    members = _groups.find("gather_object", group)
    root, objects = _groups.member("gather_object", "dst", dst, members), members.objects(obj)
    if members.rank == root:
        check.instance("gather_object", "object_gather_list", object_gather_list, list)[:] = objects


def scatter_object_list(
    scatter_object_output_list: list[Any], scatter_object_input_list: list[Any], src: int = 0, group: str | None = None
) -> None:
    """Put this rank's entry in the list of `src` first in the output list."""
    objects = list(scatter_object_input_list or ())
    broadcast_object_list(objects, src, group)
    check.shape("scatter_object_list", "the input list", (len(objects),), (get_world_size(group),))
    scatter_object_output_list[:1] = [objects[get_rank(group)]]


def all_gather_into_tensor_uneven(
    output: Tensor,
    input: Tensor,
    output_split_sizes: Sequence[int] | None = None,
    group: str | None = None,
    async_op: bool = False,
) -> _Handle:
    """Fill `output` with all ranks' tensors, which have `output_split_sizes` rows."""
    return all_gather(_rows(output, output_split_sizes, group), input, group, async_op)


def reduce_scatter_tensor_uneven(
    output: Tensor,
    input: Tensor,
    input_split_sizes: Sequence[int] | None = None,
    op: str = ReduceOp.SUM,
    group: str | None = None,
    async_op: bool = False,
) -> _Handle:
    """Fill `output` with this rank's part of the combined inputs. The parts have `input_split_sizes` rows."""
    parts = _rows(comm_func.all_reduce(input, op, group)[0], input_split_sizes, group)
    return _store([output], [parts[get_rank(group)]], async_op)


def _rows(tensor: Tensor, sizes: Sequence[int] | None, group: str | None) -> Sequence[Tensor]:
    parts = views.split(tensor, sizes) if sizes else views.split_evenly(tensor, get_world_size(group))
    return _per_rank("split_sizes", parts, group)


class P2POp:
    """One message for `batch_isend_irecv`. `op` is `isend` or `irecv`, or that name."""

    def __init__(
        self, op: str | Callable[..., Any], tensor: Tensor, peer: int, group: str | None = None, tag: int = 0
    ) -> None:
        self.op = check.choice("P2POp", "op", op if isinstance(op, str) else op.__name__, ("isend", "irecv"))
        self.tensor, self.peer, self.group, self.tag = tensor, peer, group, tag


def batch_isend_irecv(p2p_op_list: Sequence[P2POp]) -> list[CommHandle]:
    """Start all messages, and return their handles."""
    return [(isend if x.op == "isend" else irecv)(x.tensor, x.peer, x.group, x.tag) for x in p2p_op_list]
