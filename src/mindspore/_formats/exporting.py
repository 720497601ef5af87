"""Traces a network into a program, and writes that in a model format."""

from __future__ import annotations

import importlib
import inspect
import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from mindspore._formats import program, rewriting
from mindspore._formats.program import Program
from mindspore.common.tensor import Placeholder, Tensor
from mindspore.nn.cell import Cell
from sporeling.base import trees
from sporeling.ir.graph import Graph, Spec, Value
from sporeling.runtime import exchange
from sporeling.transforms.capture import capture

_WRITERS = {"ONNX": "onnx_writer", "MINDIR": "mindir_writer"}
_TRIAL_SIZES = (7, 11, 29)
"""Batch sizes that other extents are unlikely to equal."""
_MOST_BYTES = 2**31 - 2**24


@contextmanager
def _inference(net: object) -> Iterator[None]:
    training = [cell for _, cell in net.cells_and_names() if cell.training] if isinstance(net, Cell) else []
    try:
        for cell in training:
            cell.training = False
        yield
    finally:
        for cell in training:
            cell.training = True


def _distinct(wanted: Sequence[str], taken: set[str]) -> list[str]:
    names = []
    for name in wanted:
        while name in taken:
            name += "_"
        taken.add(name)
        names.append(name)
    return names


def _traced(net: Callable[..., Any], inputs: Sequence[Any], specs: Sequence[Spec], ranks: tuple[int, ...]) -> Program:
    def call(*stand_ins: Tensor) -> Any:
        remaining = iter(stand_ins)
        return net(*trees.map_leaves(lambda _: next(remaining), tuple(inputs), Tensor))

    captured = capture(call, specs)
    if captured is None:
        return Program({}, {}, [], [], ["control flow or shapes that depend on the values of tensors"])
    results = trees.leaves(captured.result, Value)
    labels = [*inspect.signature(net.construct if isinstance(net, Cell) else net).parameters][: len(specs)]
    if len(labels) < len(specs) or not all(isinstance(x, Tensor) for x in inputs):
        labels = [f"input_{place}" for place in range(len(specs))]
    taken: set[str] = set()
    labels = _distinct(labels, taken)
    keys = _distinct([getattr(x, "name", f"constant_{n}") for n, x in enumerate(captured.sources)], taken)
    outputs = _distinct(["output"] if len(results) == 1 else [f"output_{n}" for n in range(len(results))], taken)
    weights = {key: exchange.peek(source) for key, source in zip(keys, captured.sources)}
    lowered = program.lowered(
        rewriting.portable(Graph(captured.graph.inputs, results), ranks), labels, weights, outputs
    )
    if changed := [[*labels, *keys][place] for place in captured.written if place >= len(labels)]:
        lowered.problems.append(f"random numbers or writes to state ({', '.join(changed[:5])})")
    if not results:
        lowered.problems.append("a result without tensors")
    if sum(array.nbytes for array in lowered.weights.values()) > _MOST_BYTES:
        lowered.problems.append("weights of more than 2 GiB")
    return lowered


def _for_any_batch(trace: Callable[[int], Program], size: int, fixed: Program) -> Program | None:
    """Return a program that has a dynamic batch, and is `fixed` at `size`."""
    try:
        general = program.generalized({n: fixed if n == size else trace(n) for n in (*_TRIAL_SIZES, size) if n > 1})
    except Exception:  # Any error of the network at another size means that its batch is fixed.
        return None
    # Steps drop out at size 1, so only the ranks of the results can be compared. A bare squeeze() changes them.
    ranks = [[len(step.spec.shape) for step in x.steps if step.name in x.outputs] for x in (general or fixed, fixed)]
    return general if ranks[0] == ranks[1] else None


def serialized(net: Callable[..., Any], inputs: Sequence[Any], file_format: str) -> bytes:
    """Return the file of `net` in inference mode, or raise one error that lists what stands in the way."""
    tensors = trees.leaves(tuple(inputs), Tensor)
    is_open = any(isinstance(x, Placeholder) and x.shape[:1] == (-1,) for x in tensors)
    problems = [] if file_format in _WRITERS else [f"the {file_format} format (use 'MINDIR' or 'ONNX')"]
    if vague := [x.shape for x in tensors if x.shape == (-2,) or -1 in x.shape[1:]]:
        problems += [f"the input shape {shape}, in which more than the first axis is dynamic" for shape in vague]
    else:
        writer = importlib.import_module(f"mindspore._formats.{_WRITERS.get(file_format, 'mindir_writer')}")
        lead = (-1,) if is_open else tensors[0].shape[:1] if tensors else ()

        def trace(size: int) -> Program:
            shapes = [(size, *x.shape[1:]) if lead and x.shape[:1] == lead else x.shape for x in tensors]
            return _traced(
                net, inputs, [Spec(shape, x.dtype) for shape, x in zip(shapes, tensors)], writer.POOLED_RANKS
            )

        with _inference(net):
            size = _TRIAL_SIZES[0] if is_open or not lead else lead[0]
            result = trace(size)
            problems += result.problems
            if not problems and lead and (is_open or file_format == "ONNX"):
                general = _for_any_batch(trace, size, result)
                if general is None and is_open:
                    problems.append("a dynamic batch, since the network's operators change with the batch size")
                elif general is None:
                    message = f"For 'export', the network's operators change with the batch size, which stays {size}."
                    warnings.warn(message, stacklevel=3)
                result = general or result
        content: bytes = writer.serialized(result, type(net).__name__, problems) if result.outputs else b""
    if problems:
        raise NotImplementedError("For 'export', these cannot be exported:\n  " + "\n  ".join(dict.fromkeys(problems)))
    return content
