"""Joining a job of several processes, and this process's rank in its groups."""

from __future__ import annotations

from collections.abc import Sequence

from mindspore import _groups, context
from mindspore._groups import (
    HCCL_WORLD_COMM_GROUP as HCCL_WORLD_COMM_GROUP,
    MCCL_WORLD_COMM_GROUP as MCCL_WORLD_COMM_GROUP,
    NCCL_WORLD_COMM_GROUP as NCCL_WORLD_COMM_GROUP,
    GlobalComm as GlobalComm,
)
from sporeling.backends import devices
from sporeling.base import check

DEFAULT_WORLD_COMM_GROUP = HCCL_WORLD_COMM_GROUP


def init(backend_name: str | None = None) -> None:
    """Join the job that `mpirun` or `msrun` started, or without one form a world of one. All back ends are MPI.

    The ranks of a machine spread over its GPUs, unless they have chosen a `device_id` other than 0.
    """
    backend = check.choice("init", "backend_name", "mccl" if backend_name is None else backend_name, _BACKENDS)
    world = _groups.world()
    if devices.current() == "GPU" and len(world.neighbours) > 1 and not context.get_context("device_id"):
        context.set_context(device_id=world.neighbours.index(world.rank) % devices.count("GPU"))
    GlobalComm.BACKEND, GlobalComm.WORLD_COMM_GROUP, GlobalComm.INITED = backend, f"{backend[:4]}_world_group", True


_BACKENDS = ("hccl", "hccl_mpi", "nccl", "mccl")


def release() -> None:
    """Forget the groups, until the next `init`."""
    _groups.named.clear()
    GlobalComm.INITED = False


def get_rank(group: str = HCCL_WORLD_COMM_GROUP) -> int:
    """Return this process's position in `group`."""
    return _groups.find("get_rank", group).rank


def get_group_size(group: str = HCCL_WORLD_COMM_GROUP) -> int:
    """Return the number of ranks in `group`."""
    return _groups.find("get_group_size", group).size


def _on_this_host(op: str, group: str) -> list[int]:
    found = _groups.find(op, group)
    return [rank for rank in found.members if rank in found.world.neighbours]


def get_local_rank(group: str = HCCL_WORLD_COMM_GROUP) -> int:
    """Return this process's position among the members of `group` on this host."""
    return _on_this_host("get_local_rank", group).index(get_rank())


def get_local_rank_size(group: str = HCCL_WORLD_COMM_GROUP) -> int:
    """Return the number of members of `group` on this host."""
    return len(_on_this_host("get_local_rank_size", group))


def get_process_group_ranks(group: str = HCCL_WORLD_COMM_GROUP) -> list[int]:
    """List the members of `group` by their ranks in the world."""
    return list(_groups.find("get_process_group_ranks", group).members)


def get_world_rank_from_group_rank(group: str, group_rank_id: int) -> int:
    """Return the rank in the world of a member of `group`."""
    op = "get_world_rank_from_group_rank"
    found = _groups.find(op, group)
    return found.members[_groups.position(op, "group_rank_id", group_rank_id, found)]


def get_group_rank_from_world_rank(world_rank_id: int, group: str) -> int:
    """Return the position in `group` of a rank of the world."""
    op = "get_group_rank_from_world_rank"
    return _groups.member(op, "world_rank_id", world_rank_id, _groups.find(op, group))


def get_comm_name(group: str = HCCL_WORLD_COMM_GROUP) -> str:
    """Return the name of the communicator of `group`, which is the group's own."""
    _groups.find("get_comm_name", group)
    return group


def create_group(group: str, rank_ids: Sequence[int], options: object = None) -> None:
    """Name a group of ranks. All its members must make this call, and other ranks may."""
    everyone = _groups.find("create_group")
    members = tuple([_groups.position("create_group", "rank_ids", rank, everyone) for rank in rank_ids])
    if not members or len(set(members)) < len(members):
        raise ValueError(f"For 'create_group', 'rank_ids' must be distinct ranks, but got {rank_ids}.")
    known = everyone if check.instance("create_group", "group", group, str) in _groups.WORLD_NAMES else None
    known = known or _groups.named.get(group)
    if known is None:
        _groups.named[group] = everyone.world.group(members) if everyone.rank in members else None
    elif known.members != members:
        raise ValueError(f"For 'create_group', {group!r} already has the ranks {list(known.members)}, not {rank_ids}.")


def destroy_group(group: str) -> None:
    """Forget a group that `create_group` made."""
    if check.instance("destroy_group", "group", group, str) not in _groups.named:
        raise ValueError(f"For 'destroy_group', 'group' must be one that 'create_group' made, but got {group!r}.")
    del _groups.named[group]
