"""Runs kernels next to pages that cannot be touched, so that any access out of bounds ends the process."""

import ctypes
import mmap
import sys
from functools import reduce

import numpy as np
from numpy.lib.stride_tricks import as_strided

from sporeling.backends.cpu import loader, threads
from sporeling.backends.cpu.densify import densified
from sporeling.backends.cpu.generate import generate
from sporeling.backends.cpu.launch import SLOT_SHIFT
from sporeling.backends.cpu.program import Program
from sporeling.backends.llvm.recipes import Launch
from sporeling.compiler.schedule import KernelStep, schedule
from sporeling.ir.loops import Buffer


def guarded(array, at_end):
    """Return a copy with the same strides that starts or ends right at a page which cannot be touched."""
    if sys.platform == "win32" or not array.size:
        return array
    low, high = np.lib.array_utils.byte_bounds(array)
    pages = -(-(high - low) // mmap.PAGESIZE)
    memory = np.frombuffer(mmap.mmap(-1, (pages + 2) * mmap.PAGESIZE), np.uint8)
    for page in (0, pages + 1):
        assert not ctypes.CDLL(None).mprotect(
            ctypes.c_void_p(memory.ctypes.data + page * mmap.PAGESIZE), mmap.PAGESIZE, 0
        )
    start = (pages + 1) * mmap.PAGESIZE - (high - low) if at_end else mmap.PAGESIZE
    copy = np.ndarray(array.shape, array.dtype, memory, start + array.ctypes.data - low, array.strides)
    copy[...] = array
    return copy


def _word(parameter, buffers):
    if isinstance(parameter, Buffer):
        return (buffers.index(parameter) + 1) << SLOT_SHIFT
    return (
        loader.load(parameter) if isinstance(parameter, str) else parameter % 2**64 if isinstance(parameter, int) else 1
    )


def run_guarded(request, arrays, specialized, at_end):
    """Run a program with every buffer, the temporary ones too, next to a guard page."""
    plan = schedule(request, densified)
    launches = [
        x
        for step in plan.steps
        for x in (generate(step.kernel, specialized) if isinstance(step, KernelStep) else [step])
    ]
    if not all(isinstance(launch, Launch) for launch in launches):
        return Program(request, specialized)(*[guarded(array, at_end) for array in arrays])
    memory = {buffer: guarded(array, at_end) for buffer, array in [*zip(plan.inputs, arrays), *plan.constants.items()]}
    for buffer in [x for launch in launches for x in launch.buffers] + [result.root.buffer for result in plan.results]:
        if buffer not in memory:
            memory[buffer] = guarded(np.zeros(buffer.last + 1, buffer.dtype.numpy), at_end)
    for launch in launches:
        parameters = np.array([_word(parameter, list(memory)) for parameter in launch.parameters], np.uint64)
        step = np.array([loader.load(launch.code), parameters.ctypes.data, launch.chunks], np.uint64)
        assert (
            threads.pool().run(step.ctypes.data, step.ctypes.data + step.nbytes, tuple(memory.values()), True) is None
        )
    results = []
    for root, views, _ in plan.results:
        array = as_strided(
            memory[root.buffer], root.spec.shape, [step * root.spec.dtype.itemsize for step in root.strides]
        )
        results.append(reduce(lambda array, view: view.compute(array), views, array))
    return results
