"""Calls the public functions, methods and classes with awkward arguments. None may crash, hang or fill the memory.

A call starts out valid: it is overheard from other tests, or else guessed from the signature. Then one or two of
its arguments are spoilt. See `python -m tests.trust.arguments --help`.
"""

import argparse
import contextlib
import functools
import importlib
import inspect
import io
import random
import re
import sys
import warnings
import zlib
from collections import Counter
from typing import NamedTuple

import numpy as np
import pytest

import mindspore as ms
from mindspore import Parameter, Tensor, nn
from sporeling.backends.cpu import program
from sporeling.base import trees
from sporeling.base.settings import settings
from sporeling.runtime import exchange
from sporeling.runtime.state import state
from tests.engine.guards import run_guarded
from tests.harness import noise, tensors
from tests.trust.children import outcomes

SPACES = (
    "ops ops.operations._grad_ops ops.operations._inner_ops nn mint mint.nn mint.nn.functional mint.linalg"
    " mint.special numpy numpy.fft scipy.linalg dataset.vision dataset.transforms dataset.text"
)
TESTS = [
    "tests/data/test_vision.py",
    "tests/data/test_text.py",
    "tests/arrays",
    "tests/network",
    "tests/ops",
    "tests/files/test_sequence_layers.py",
    "tests/training/test_update_operators.py",
    "tests/training/test_optimizers.py",
    "tests/framework/test_cell.py",
]
EFFECTS = re.compile("(?i)dump|custom|pyfunc|print|register|summary|^(read|write)_|(while|fori)_?loop")
"""What writes files, loads code, changes the process or loops for as long as it is told to is left out."""
INTEGERS = (0, -1, -7, 1, 9, 2**31 - 1, 2**32 + 1, 2**40, -(2**40), 2**62, 2**63 - 1, -(2**63), 10**30)
FLOATS = (0.0, -1.0, 1e-30, 1e30, 1e300, np.nan, np.inf, -np.inf)
STRANGERS = (None, "x", (), 1.5, True, 2**40, -1, (2**40, 2), (0, 0), (-1, -1), [[1], []], np.nan, ms.int8)
KINDS = (bool, np.uint8, np.int32, np.int64, np.float16, np.float64, np.complex64)


class Call(NamedTuple):
    """`stages` are the (args, kwargs) of a function, or of a class and then its instance. Arrays stand for tensors."""

    name: str
    stages: tuple

    def __str__(self):
        def brief(x):
            return f"{x.dtype}{list(x.shape)}{x.ravel()[:3]}"

        return self.name + str(trees.map_leaves(brief, self.stages, np.ndarray))


def public():
    """Return the owner and the attribute of each public callable, by name."""
    owners = {space: importlib.import_module(f"mindspore.{space}") for space in SPACES.split()} | {"Tensor": Tensor}
    found = {}
    for space, owner in owners.items():
        for name in dir(owner):
            value = inspect.getattr_static(owner, name, None)
            is_class = isinstance(value, type) and any("__call__" in vars(base) for base in value.__mro__)
            is_public = not name.startswith("_") or name in ("__getitem__", "__setitem__", "__pow__", "__matmul__")
            is_ours = (is_class or inspect.isfunction(value)) and value.__module__.startswith(
                ("mindspore", "sporeling")
            )
            if is_public and is_ours and not EFFECTS.search(name):
                found[f"{space}.{name}"] = owner, name
    return found


PUBLIC = public()


def _method(kind, name):
    """Return a method as a function that takes `self`, even if it is static."""
    function = getattr(kind, name)
    if isinstance(inspect.getattr_static(kind, name), staticmethod):
        return lambda self, *args, **kwargs: function(*args, **kwargs)
    return function


def overheard(tests):
    """Return the valid calls that some tests make, by the function or class called."""
    heard, built = {}, {}

    def note(target, *stages):
        if state.is_plain and len(heard.setdefault(target, [])) < 3:
            heard[target].append(stages)

    def plain(args, kwargs):
        return trees.map_leaves(lambda x: np.array(exchange.peek(x)) if state.is_plain else x, (args, kwargs), Tensor)

    def listening(function, role="function"):
        @functools.wraps(function)
        def call(*args, **kwargs):
            stage = plain(args if role == "function" else args[1:], kwargs)
            result = function(*args, **kwargs)
            if role == "function":
                note(function, stage)
            elif role == "__init__":
                built[id(args[0])] = args[0], stage
            elif id(args[0]) in built:
                note(type(args[0]), built[id(args[0])][1], stage)
            return result

        return call

    with pytest.MonkeyPatch.context() as patch:
        targets = [(owner, name, getattr(owner, name)) for owner, name in PUBLIC.values()]
        kinds = [target for *_, target in targets if isinstance(target, type)]
        methods = {(kind, role): _method(kind, role) for kind in kinds for role in ("__init__", "__call__")}
        for (kind, role), method in methods.items():
            patch.setattr(kind, role, listening(method, role))
        for owner, name, target in targets:
            if not isinstance(target, type):
                patch.setattr(owner, name, listening(target))
        with contextlib.redirect_stdout(io.StringIO()):
            pytest.main([*tests, "--tb=no", "-p", "no:cacheprovider", "-k", "not (graph or strided or refuses)"])
    return heard


def _parameters(target):
    if not isinstance(target, type):
        return [list(inspect.signature(target).parameters.values())]
    stages = []
    for name in ("__init__", "construct" if issubclass(target, nn.Cell) else "__call__"):
        method, is_static = getattr(target, name), isinstance(inspect.getattr_static(target, name), staticmethod)
        stages.append(
            list(inspect.signature(method).parameters.values())[not is_static :] if inspect.isfunction(method) else []
        )
    return stages


def _guess(parameter, shape, draw):
    kind, name = str(parameter.annotation), parameter.name
    if "dtype" in name or "DType" in kind:
        return ms.float32
    if re.search(r"\bT\b|Tensor|Parameter|Operand|Array|Any|empty|object", kind) and not re.search(
        "shape|axis|dim", name
    ):
        is_index = re.search("ind|label|target|id|len", name) or draw.random() < 0.1
        shape = draw.choice([shape] * 4 + [(), (2,), shape[:-1]])
        array = noise(*shape, dtype=np.int32 if is_index else np.float32, low=0.1, high=2 if is_index else 0.9)
        return [array, array] if re.match(r"Sequence\[T", kind) else array
    return draw.choice(
        [False] if kind == "bool" else [0.5] if kind == "float" else [0, 1, 2, 2, 2, (2, 2), (1,), (0, 1)]
    )


def guessed(name, draw):
    """Return a call whose required arguments suit their annotations."""
    shape = (2,) * draw.choice([0, 1, 2, 2, 2, 3, 4, 4, 5])
    stages = [
        (tuple(_guess(x, shape, draw) for x in stage if x.default is x.empty and x.kind < x.KEYWORD_ONLY), {})
        for stage in _parameters(getattr(*PUBLIC[name]))
    ]
    if name.startswith("dataset") and len(stages) == 2:
        stages[1] = (noise(6, 5, 3, dtype=np.uint8, low=0, high=256),), {}
    return Call(name, tuple(stages))


def _spoilt_array(x, draw):
    axis, kind = draw.randrange(max(x.ndim, 1)), draw.randrange(4, 9) if x.dtype.kind in "USO" else draw.randrange(10)
    if kind < 4 and x.size:
        x = x.astype(np.int64) if x.dtype.kind in "iu" and draw.random() < 0.5 else x.copy()
        value = np.array(draw.choice(INTEGERS[:-1] if x.dtype.kind in "iub" else FLOATS)).astype(x.dtype)
        x.flat[draw.choice([0, -1, slice(None)])] = value
        return x
    if kind < 7 and x.ndim:
        return np.resize(x, (*x.shape[:axis], draw.choice([0, 0, 1, x.shape[axis] + 1, 37]), *x.shape[axis + 1 :]))
    if kind < 9:
        return np.resize(x, draw.choice([(), (0,), x.shape[1:], (1, *x.shape), (*x.shape, 2), (x.size,)]))
    return x.astype(draw.choice(KINDS))


def spoilt(value, draw):
    """Return something awkward in the place of `value`."""
    if draw.random() < 0.08:
        return draw.choice([*STRANGERS, np.array([2**40, -1]), noise(0)])
    if isinstance(value, np.ndarray):
        return _spoilt_array(value, draw)
    if isinstance(value, tuple | list) and value:
        at, item = draw.randrange(len(value)), spoilt(draw.choice(value), draw)
        changed = [*value[:at], item, *value[at + 1 :]]
        return (list if isinstance(value, list) else tuple)(
            draw.choice([changed] * 4 + [[item] * len(value), value[1:], value * 2])
        )
    if isinstance(value, bool):
        return not value
    return draw.choice(
        FLOATS if isinstance(value, float) else INTEGERS if isinstance(value, int) else INTEGERS + STRANGERS
    )


def spoilt_call(call, draw):
    """Return `call` with one argument spoilt, which may be one that it left to its default."""
    stages = [(list(args), dict(kwargs)) for args, kwargs in call.stages]
    places = []
    for (args, kwargs), parameters in zip(stages, _parameters(getattr(*PUBLIC[call.name]))):
        defaults = {x.name: x.default for x in parameters[len(args) :] if x.default is not x.empty}
        places += [(args, at, x) for at, x in enumerate(args)]
        places += [(kwargs, key, x) for key, x in (defaults | kwargs).items() if not isinstance(x, str)]
    if places:
        holder, key, value = draw.choice(places)
        holder[key] = spoilt(value, draw)
    return Call(call.name, tuple(stages))


class Guarded(program.Program):
    """Runs once with every buffer next to a guard page, and then as usual."""

    def __init__(self, request, specialized):
        super().__init__(request, specialized)
        self.given = request, specialized

    def __call__(self, *arrays):
        if all(array.size < 1 << 20 for array in arrays):
            for at_end in (False, True):
                with contextlib.suppress(AssertionError, OSError):  # A failed index check, or no room for the copies.
                    run_guarded(self.given[0], arrays, self.given[1], at_end)
        return super().__call__(*arrays)


def _differentiated(function):
    """Return a compiled function that also takes the gradients of the positional arguments."""

    def both(*args, **kwargs):
        floats = [at for at, x in enumerate(args) if any(y.dtype.is_float for y in trees.leaves(x, Tensor))]
        return ms.value_and_grad(lambda *given: function(*given, **kwargs), tuple(floats))(*args)

    return ms.jit(both)


def attempt(call, with_gradients=False):
    """Make a call. A failure of our own invariants, or of the compiler, is no refusal."""
    result = getattr(*PUBLIC[call.name])
    try:
        for stage, parameters in zip(call.stages, _parameters(result)):
            states = [at for at, x in enumerate(parameters) if x.annotation == "Parameter"]
            args, kwargs = stage if call.name.startswith("dataset") else tensors(stage)
            function = _differentiated(result) if with_gradients and stage is call.stages[-1] else result
            result = function(*[Parameter(x) if at in states else x for at, x in enumerate(args)], **kwargs)
    except (AssertionError, SystemError, RecursionError, NameError):
        raise
    except Exception as error:
        if "LLVM" in str(error):
            raise
        return "refused"
    return "accepted"


def valid_calls(names, tests):
    """Return some valid calls for each name, or failing that a guess."""
    heard, calls = overheard(tests), {}
    for name in names:
        calls[name] = [Call(name, stages) for stages in heard.get(getattr(*PUBLIC[name]), ())]
    guesses = {
        name: [guessed(name, random.Random(f"{name}{n}")) for n in range(25)] for name in names if not calls[name]
    }

    def first_valid(name):
        return next((at for at, call in enumerate(guesses[name]) if attempt(call) == "accepted"), None)

    found = dict(zip(guesses, outcomes(first_valid, list(guesses))))
    missed = [name for name, at in found.items() if not isinstance(at, int)]
    print(f"{len(names)} callables, {len(missed)} without a valid call:", *missed)
    return calls | {name: [guesses[name][at]] if isinstance(at, int) else guesses[name] for name, at in found.items()}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--names", default="", help="a pattern for the names to call")
    parser.add_argument("--part", default="0/1", help="K/N for the Kth of N parts of the names")
    parser.add_argument("--tests", nargs="+", default=TESTS, help="the tests to overhear valid calls from")
    parser.add_argument("--calls", type=int, default=30, help="calls for each name")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--kernels", action="store_true", help="run generated kernels, between guard pages")
    parser.add_argument("--gradients", action="store_true", help="compile each call with its gradients")
    options = parser.parse_args()
    warnings.simplefilter("ignore")
    first, step = map(int, options.part.split("/"))
    distinct = {getattr(*PUBLIC[name]): name for name in reversed(PUBLIC) if re.search(options.names, name)}
    names = [name for name in sorted(distinct.values()) if zlib.crc32(name.encode()) % step == first]
    calls = []
    for name, valid in valid_calls(names, options.tests).items():
        draw = random.Random(f"{name}{options.seed}")
        for turn in range(options.calls):
            call = spoilt_call(draw.choice(valid), draw)
            calls.append(spoilt_call(call, draw) if turn % 4 == 3 else call)
    if options.kernels:
        settings.tiny, program.Program = -1, Guarded
    counts = Counter()
    results = outcomes(lambda call: attempt(call, options.gradients), calls, 10 if options.kernels else 3)
    for call, outcome in zip(calls, results, strict=True):
        counts[outcome.split()[0]] += 1
        if outcome.startswith("FAULT"):
            print(outcome, call, flush=True)
    print(dict(counts))
    return counts["FAULT"] > 0


if __name__ == "__main__":
    sys.exit(main())
