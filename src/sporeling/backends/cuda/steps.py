"""The steps of a GPU program."""

from __future__ import annotations

import ctypes
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from sporeling.backends.cuda import ptx
from sporeling.backends.cuda.builder import THREADS
from sporeling.backends.cuda.emitter import STATUS
from sporeling.backends.cuda.gpu import Gpu
from sporeling.backends.llvm.recipes import Launch
from sporeling.base import dtypes
from sporeling.compiler.homes import Placement
from sporeling.ir.loops import Buffer
from sporeling.prims.indexing import Require


@dataclass(frozen=True)
class Step:
    """`run` queues work, given the addresses of `buffers`."""

    label: str
    buffers: Sequence[Buffer]
    run: Callable[..., None]
    waits: bool = False
    """Whether it does more than queue kernels and copies, and so cannot be part of a CUDA graph."""


def scratch(nbytes: int) -> Buffer:
    return Buffer(dtypes.uint8, nbytes - 1)


def start_of(place: Placement) -> int:
    """Return how many bytes into its buffer a value starts."""
    return place.offset * place.spec.dtype.itemsize


def kernel_step(gpu: Gpu, label: str, launch: Launch, checks: Mapping[Require, int]) -> Step:
    """Return the step that launches a generated kernel. `checks` gives each check its number."""
    known: dict[object, int] = dict([(STATUS, gpu.status.address), *checks.items()])
    values = [0 if isinstance(x, Buffer) else x if isinstance(x, int) else known[x] for x in launch.parameters]
    words = (ctypes.c_uint64 * max(len(values), 1))(*values)
    arguments = (ctypes.c_void_p * 1)(ctypes.addressof(words))
    positions = [at for at, parameter in enumerate(launch.parameters) if isinstance(parameter, Buffer)]
    function, enqueue, blocks, stream = ptx.load(gpu, launch.code), gpu.driver.cuLaunchKernel, launch.chunks, gpu.stream

    def run(*addresses: int) -> None:
        for position, address in zip(positions, addresses):
            words[position] = address
        enqueue(function, blocks, 1, 1, THREADS, 1, 1, 0, stream, arguments, None)

    return Step(label, launch.buffers, run)


def reset_step(gpu: Gpu) -> Step:
    """Return the step that clears the status, ahead of kernels that check."""
    status = gpu.status
    return Step("check", (), lambda: gpu.driver.cuMemsetD8Async(status.address, 0, status.nbytes, gpu.stream))


def verdict_step(gpu: Gpu, checks: Sequence[Require]) -> Step:
    """Return the step that waits for the checks, and raises the error of one that failed."""

    def run() -> None:
        words = np.zeros(2, np.int64)
        gpu.transfers.download(words.ctypes.data, gpu.status.address, words.nbytes)
        if words[0]:
            raise checks[words[0] - 1].failure(int(words[1]))

    return Step("check", (), run, waits=True)
