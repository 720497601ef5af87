"""The job that this process has joined, and its groups by name."""

from __future__ import annotations

import functools

from sporeling.backends.world import Group as Group, World
from sporeling.base import check

HCCL_WORLD_COMM_GROUP = "hccl_world_group"
NCCL_WORLD_COMM_GROUP = "nccl_world_group"
MCCL_WORLD_COMM_GROUP = "mccl_world_group"
WORLD_NAMES = (HCCL_WORLD_COMM_GROUP, NCCL_WORLD_COMM_GROUP, MCCL_WORLD_COMM_GROUP)


class GlobalComm:
    """What `init` has set up. Every back end's name for the group of all ranks is valid at all times."""

    BACKEND = "hccl"
    WORLD_COMM_GROUP = HCCL_WORLD_COMM_GROUP
    INITED = False
    CHECK_ENVS = True


named: dict[str, Group | None] = {}
"""The groups that the program made. One is None on the ranks outside it."""


@functools.cache
def world() -> World:
    """Return the job, which is joined on the first call."""
    return World()


def find(op: str, group: str | None = None) -> Group:
    """Return the group of that name; for None, all ranks."""
    if not GlobalComm.INITED:
        raise RuntimeError(f"For '{op}', call mindspore.communication.init() first.")
    if group is None or check.instance(op, "group", group, str) in WORLD_NAMES:
        return world().everyone
    found = named.get(group)
    if found is None:
        raise ValueError(f"For '{op}', 'group' must name a group that rank {world().rank} is in, but got {group!r}.")
    return found


def member(op: str, name: str, world_rank: int, group: Group) -> int:
    """Return the position in `group` of a rank of the world."""
    if check.integer(op, name, world_rank) not in group.members:
        raise ValueError(f"For '{op}', '{name}' must be one of the ranks {list(group.members)}, but got {world_rank}.")
    return group.members.index(world_rank)


def position(op: str, name: str, group_rank: int, group: Group) -> int:
    """Return `group_rank` if `group` has such a position."""
    if not 0 <= check.integer(op, name, group_rank) < group.size:
        raise ValueError(f"For '{op}', '{name}' must be in [0, {group.size}), but got {group_rank}.")
    return group_rank
