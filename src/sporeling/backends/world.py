"""The processes of a job, and the exchange of arrays among them over MPI.

MPI is loaded only if a launcher started this process. Otherwise the world has one member.
"""

from __future__ import annotations

import atexit
import os
import sys
import time
import zlib
from collections.abc import Callable, Sequence
from types import TracebackType
from typing import Any

import numpy as np

from sporeling.base.settings import settings
from sporeling.ir.graph import Array

_RANK_VARIABLES = ("PMI_RANK", "PMIX_RANK", "OMPI_COMM_WORLD_RANK")
_SPIN_SECONDS = 0.002
_GRACE_SECONDS = 5.0
"""How long an exchange may still take after one of its members has left."""


def launched_rank() -> int | None:
    """Return the rank that an MPI launcher gave this process, if one did."""
    return next((int(os.environ[name]) for name in _RANK_VARIABLES if name in os.environ), None)


class Group:
    """Some ranks of the world, this one among them. All members must make the same exchanges in the same order."""

    def __init__(self, world: World, members: Sequence[int], comm: Any) -> None:
        self.world, self.members, self.comm = world, tuple(members), comm
        self.rank, self.size = self.members.index(world.rank), len(members)

    def meet(self, *purpose: object) -> None:
        """Wait for all members, and require that they came for the same purpose."""
        if self.size > 1:
            mine, all_ = np.array([zlib.crc32(repr(purpose).encode())], np.int64), np.empty(self.size, np.int64)
            self.world.wait(self.comm.Iallgather(mine, all_).Test, self.members)
            if (all_ != mine).any():
                others = [self.members[position] for position in np.flatnonzero(all_ != mine)]
                raise RuntimeError(
                    f"All ranks must make the same collective calls, with equal shapes and dtypes, but rank "
                    f"{self.world.rank} is at {purpose} and ranks {others} are at something else."
                )

    def sum(self, array: Array) -> Array:
        """Return the sum of the members' arrays."""
        self.meet("AllReduce", array.shape, array.dtype.name)
        total = np.empty(array.shape, array.dtype)
        self.comm.Allreduce(np.ascontiguousarray(array), total)
        return total

    def stack(self, array: Array) -> Array:
        """Return the members' arrays along a new first axis."""
        self.meet("AllGather", array.shape, array.dtype.name)
        stacked = np.empty((self.size, *array.shape), array.dtype)
        self.comm.Allgather(_raw(array), _raw(stacked))
        return stacked

    def broadcast(self, array: Array, root: int) -> Array:
        """Return the array of the member `root`."""
        self.meet("Broadcast", array.shape, array.dtype.name, root)
        shared = np.array(array, order="C")
        self.comm.Bcast(_raw(shared), root)
        return shared

    def deal(self, array: Array, sent: tuple[int, ...], received: tuple[int, ...]) -> Array:
        """Send each member its run of a vector, and return the runs received, joined."""
        self.meet("AlltoAll", array.dtype.name)
        offered = tuple(self.comm.alltoall(sent))
        if offered != received:
            raise RuntimeError(f"Rank {self.world.rank} expects {received} elements, but the ranks send it {offered}.")
        joined = np.empty(sum(received), array.dtype)
        sizes = [[count * array.itemsize for count in counts] for counts in (sent, received)]
        self.comm.Alltoallv([_raw(array), sizes[0]], [_raw(joined), sizes[1]])
        return joined

    def post(self, message: object, member: int, tag: int) -> None:
        """Send a Python object, without waiting for it to be received."""
        self.world.outbox = [request for request in self.world.outbox if not request.Test()]
        self.world.outbox.append(self.comm.isend(message, member, tag))

    def collect(self, member: int, tag: int) -> Any:
        """Return the next object that `member` posted under `tag`."""
        self.world.wait(lambda: self.comm.Iprobe(member, tag), [self.members[member]])
        return self.comm.recv(None, member, tag)

    def objects(self, mine: object) -> list[Any]:
        """Return a Python object from each member."""
        self.meet("objects")
        return self.comm.allgather(mine) if self.size > 1 else [mine]


def _raw(array: Array) -> Array:
    return np.ascontiguousarray(array).reshape(-1).view(np.uint8)


class World:
    """This process's place in the job. Making one joins the job, if there is one."""

    def __init__(self) -> None:
        self.rank, self.size = 0, 1
        self.neighbours: tuple[int, ...] = (0,)
        """The ranks on this host."""
        self.outbox: list[Any] = []
        self._comm: Any = None
        if launched_rank() is not None:
            self._join()
        self.everyone = Group(self, range(self.size), self._comm)

    def _join(self) -> None:
        try:
            from mpi4py import MPI
        except ImportError as error:
            raise RuntimeError("Running on several ranks needs MPI: pip install 'sporeling[mpi]'.") from error
        self._comm, self._farewell = MPI.COMM_WORLD.Dup(), MPI.COMM_WORLD.Dup()
        self.rank, self.size = self._comm.Get_rank(), self._comm.Get_size()
        self._departures = [self._farewell.Irecv(bytearray(), rank) for rank in range(self.size)]
        self._share_cores(self._comm.Split_type(MPI.COMM_TYPE_SHARED))
        report = sys.excepthook

        def abort(kind: type[BaseException], error: BaseException, traceback: TracebackType | None) -> None:
            report(kind, error, traceback)
            sys.stdout.flush()
            sys.stderr.flush()
            MPI.COMM_WORLD.Abort(1)

        sys.excepthook = abort
        atexit.register(self._leave, os.getpid())

    def _share_cores(self, host: Any) -> None:
        mine = os.sched_getaffinity(0) if hasattr(os, "sched_getaffinity") else {0}
        self.neighbours, affinities = zip(*host.allgather((self.rank, mine)))
        if not int(os.environ.get("SPORELING_THREADS", "0")):
            settings.threads = max(1, settings.threads // sum(bool(mine & cores) for cores in affinities))

    def _leave(self, process: int) -> None:
        """Tell all ranks that this one is done, so that none waits for it for ever, and stay until they are too."""
        if os.getpid() == process:
            requests = [self._farewell.Isend(b"", rank) for rank in range(self.size)] + self._departures
            while not all([request.Test() for request in requests]):  # noqa: C419 - testing each one drives it on.
                time.sleep(0.005)

    def wait(self, is_done: Callable[[], bool], ranks: Sequence[int]) -> None:
        """Poll `is_done`, which depends on `ranks`. It is an error if one of them leaves the job instead."""
        start = all_there = time.monotonic()
        while not is_done():
            now = time.monotonic()
            if now - start > _SPIN_SECONDS:
                gone = [rank for rank in ranks if self._departures[rank].Test()]
                if not gone:
                    all_there = now
                elif now - all_there > _GRACE_SECONDS:
                    raise RuntimeError(f"Rank {self.rank} is waiting for ranks {gone}, whose programs have ended.")
                time.sleep(min((now - start) / 100, 0.005))

    def group(self, members: Sequence[int]) -> Group:
        """Return a new group of these ranks, each of which must make the same call."""
        if len(members) == 1:
            return Group(self, members, None)
        return Group(self, members, self._comm.Create_group(self._comm.Get_group().Incl(list(members))))
