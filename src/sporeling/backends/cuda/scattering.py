"""The GPU schedules for scatters, in which several turns of a loop may write one place."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from sporeling.backends.cuda.builder import THREADS
from sporeling.backends.cuda.emitter import BUSY, GpuEmitter, power_of_two
from sporeling.backends.llvm import arithmetic
from sporeling.backends.llvm.frames import Frame
from sporeling.backends.llvm.recipes import Launch
from sporeling.base import dtypes
from sporeling.base.shapes import ceil_div
from sporeling.ir import loops
from sporeling.ir.loops import Buffer, Expr, Kernel, Rewriter, Store


def _targets(store: Store) -> list[Expr]:
    """List the parts of the address that come from a tensor."""
    return [atom for atom in loops.terms_of(store.address)[0] if atom.op == "as_index"]


def last_wins(kernel: Kernel) -> list[Kernel]:
    """Return kernels that first find the last turn for each place, so that all turns can write that one's value."""
    (store,), (turn,) = kernel.stores, kernel.serial
    terms, targets = loops.terms_of(store.address)[0], _targets(store)
    nest = tuple([v for v in kernel.loops if v is turn or any(v in target.variables for target in targets)])
    axes = sorted([*targets, *[v for v in nest if v is not turn]], key=lambda atom: -abs(terms.get(atom, 0)))
    place = loops.flatten(axes, [loops.bounds(atom)[1] + 1 for atom in axes])
    winners = Buffer(dtypes.int32 if turn.extent < 2**31 else dtypes.int64, loops.bounds(place)[1])
    any_turn = Store(winners, place, loops.cast(turn, winners.dtype))
    value = Rewriter({turn: loops.as_index(loops.load(winners, place), turn.extent)})(store.value)
    return [
        Kernel(nest, (any_turn,)),
        Kernel(nest, (any_turn._replace(combine="max"),), kernel.serial),
        Kernel(kernel.loops, (store._replace(value=value),)),
    ]


def atomic_operation(store: Store, deterministic: bool) -> str | None:
    """Name the instruction that combines as `store` does in any order, if there is one."""
    dtype, combine = store.buffer.dtype, store.combine
    if dtype.is_float and combine == "add":
        return None if deterministic else "fadd"
    if combine == "mul" or dtype.itemsize < 4:
        return None
    return f"f{combine}imum" if dtype.is_float else f"u{combine}" if dtype.is_unsigned and combine != "add" else combine


def write_atomically(emitter: GpuEmitter, stores: Sequence[Store], frame: Frame) -> None:
    (store,) = stores
    operation, dtype = atomic_operation(store, deterministic=False), store.buffer.dtype
    assert operation is not None
    value = arithmetic.to_memory(emitter.value(store.value, frame), dtype)
    pointer = emitter.locate(store.buffer, store.address, frame)[0]
    emitter.builder.update(operation, pointer, value.bits("bfloat") if dtype is dtypes.bfloat16 else value)


def in_order(kernel: Kernel, specialized: bool) -> Launch:
    """Let each thread go through all turns, and carry out those for the places that it owns."""
    (turn,), targets = kernel.serial, _targets(kernel.stores[0])
    others = [variable for variable in kernel.loops if variable is not turn]
    emitter, count = GpuEmitter(replace(kernel, loops=tuple(others)), specialized), loops.volume(others)
    builder, owners = emitter.builder, power_of_two(min(BUSY // count, targets[0].attr, 1024)) if targets else 1
    number, is_real = emitter.confined(builder.block * THREADS + builder.thread, owners * count)
    owner, item = emitter.digits(number, [owners, count])
    frame = emitter.bind_all(emitter.root, others, item)
    with builder.loop(0, is_real.select(emitter.size(turn.extent), 0)) as loop:
        inner = frame.bind(turn, loop.index)
        row = emitter.total(emitter.position(targets[0], inner)) if targets else owner
        with builder.when((row & emitter.size(owners - 1)).equals(owner)):
            emitter.write(kernel.stores, inner)
    return emitter.launch(ceil_div(owners * count, THREADS))
