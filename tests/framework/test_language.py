import importlib
import pkgutil

import numpy as np
import pytest

import mindspore as ms
from mindspore import Tensor, _checkparam, ops
from mindspore.ops._grad.grad_base import bprop_getters
from mindspore.ops.operations import _inner_ops, _sequence_ops
from tests.harness import Case, Refusal, RefusalTable, ValueTable, assert_close, noise

X, Y = noise(2, 3), noise(2, 3, seed=1)
SQUARE = ops.Custom(np.square, lambda shape: shape, lambda dtype: dtype, "pyfunc", lambda x, out, dout: (2 * x * dout,))


class ReduceSum(ops.PrimitiveWithInfer):
    @ops.prim_attr_register
    def __init__(self, keep_dims=True):
        self.init_prim_io_names(["x"], ["y"])


class Cube(ops.Primitive):
    def __call__(self, x):
        return Tensor(x.asnumpy() ** 3)


@bprop_getters.register(Cube)
def _cube_bprop(self):
    return lambda x, out, dout: (3 * x * x * dout,)


class TestValues(ValueTable):
    cases = (
        Case("by-name", ops.Primitive("Mul"), np.multiply, X, Y),
        Case("user-class", ReduceSum(), lambda x: x.sum(keepdims=True), X),
        Case("registered-bprop", Cube(), lambda x: x**3, X),
        Case("custom", SQUARE, np.square, X),
        Case(
            "py-func",
            lambda x: ops.PyFunc(np.negative, [x.dtype], [(2, 3)], [x.dtype], [(2, 3)])((x,)),
            lambda x: (-x,),
            X,
            order=0,
        ),
        Case("dynamic", (_inner_ops.GpuConvertToDynamicShape(), ms.mutable), np.copy, X),
        Case(
            "hyper-map",
            lambda x, y: ops.HyperMap()(ops.Partial()(ops.mul, x), (x, [y])),
            lambda x, y: (x * x, (x * y,)),
            X,
            Y,
        ),
        Case(
            "scan",
            lambda x: ops.Scan()(lambda c, row: (c + row, c), x[0], x),
            lambda x: (2 * x[0] + x[1], [x[0], 2 * x[0]]),
            X,
        ),
        Case("fori", lambda x: ops.ForiLoop()(1, 4, lambda i, v: v * i, x), lambda x: 6 * x, X),
        Case(
            "while", lambda x: ops.WhileLoop()(lambda v: v < 5, lambda v: v * 2, x), lambda x: 8 * x, np.array(1.1, "f")
        ),
        Case("switch", lambda x, y: ops.Switch()(x[0, 0] < 9, x, y), lambda x, y: x, X, Y),
        Case(
            "sequence",
            lambda *x: _sequence_ops.SequenceAddN()(_sequence_ops.ListAppend()(x, x[0])),
            lambda x, y: 2 * x + y,
            X,
            Y,
        ),
    )


class TestRefusals(RefusalTable):
    refusals = (
        Refusal("unknown", lambda: ops.Primitive("Unheard")(), RuntimeError, "no operator 'Unheard'"),
        Refusal("aot", lambda: ops.Custom("a.so:f", func_type="aot"), NotImplementedError, "'func_type'"),
        Refusal("shape", lambda: ops.Custom(np.sum, (2,), ms.float32)(Tensor(X)), ValueError, "must have shape"),
        Refusal("no-bprop", lambda: ms.grad(ops.Custom(np.sum))(Tensor(X)), ValueError, "no 'bprop'"),
        Refusal("lengths", lambda: ops.Map(ops.add)((1,), (1, 2)), ValueError, "one length"),
        Refusal("assert", lambda: ops.Assert(2)(Tensor(False), [Tensor([1, 2, 3])]), RuntimeError, r"\[1 2\]"),
        Refusal("mutable", lambda: ms.mutable(["a"]), TypeError, "Tensors or numbers"),
        Refusal("positive", lambda: _checkparam.Validator.check_positive_int(0, "n", "Op"), ValueError, "'Op', 'n'"),
        Refusal("bool-is-no-int", lambda: _checkparam.check_is_int(True), TypeError, "of type int"),
        Refusal("range", lambda: _checkparam.check_float_range(1.0, 0, 1, _checkparam.INC_LEFT), ValueError, r"1\)"),
    )


def test_dispatch_by_type():
    kind = ops.MultitypeFuncGraph("kind")
    for name in ("Number", "Bool", "Tensor", "Function", "Tuple", "None"):
        kind.register(name)(lambda _, name=name: name)
    assert ops.Map(kind)([1.5, True, Tensor(1), len, (), None]) == (
        "Number",
        "Bool",
        "Tensor",
        "Function",
        "Tuple",
        "None",
    )
    with pytest.raises(ValueError, match=r"no implementation takes \(String\)"):
        kind("a")


def test_types():
    found = ops.typeof(Tensor(X))
    assert isinstance(found, ms.TensorType)
    assert found == ms.TensorType(ms.float32) != ms.TensorType(ms.int8)
    assert isinstance(ms.float16, ms.dtype.Float) and not ms.issubclass_(ms.int8, ms.dtype.Float)
    assert (ms.Int(16), ms.get_py_obj_dtype(1.0), ops.typeof(1.0)) == (ms.int16, ms.float64, ms.float32)


def test_print_and_hooks_run_on_every_call(mode, capsys):
    seen = []
    gradient = ms.grad(lambda x: ops.HookBackward(lambda given: seen.append(len(given)))(x))
    show = ms.jit(ops.Print())
    for _ in range(2):
        gradient(Tensor(X))
        show("text")
    assert (seen, capsys.readouterr().out) == ([1, 1], "text\ntext\n")


def test_tensor_memory():
    x = Tensor(X)
    view = x[1:, 1:].T
    assert (x.strides, view.stride(0), view.storage_offset()) == ((12, 4), 1, 4)
    np.from_dlpack(x)[0, 0] = 7
    assert ms.from_dlpack(x.to_dlpack())[0, 0] == 7
    assert_close(x.to("CPU", ms.int32)[0, 0], np.int32(7))
    assert x.set_dtype(ms.float64) is x.dtype is ms.float64
    assert_close((x.assign_value(Y[0]), view), (Y[0].astype(np.float64), X[1:, 1:].T))


def test_older_paths_offer_the_same_objects():
    for package, name in ((ops.operations, "Conv2D"), (ops.function, "conv2d"), (ops.auto_generate, "conv2d")):
        for module in pkgutil.iter_modules(package.__path__, f"{package.__name__}."):
            assert getattr(importlib.import_module(module.name), name) is getattr(ops, name)
    assert ops.function.grad is ms.grad


def test_process(capsys):
    ms.run_check()
    assert "right result" in capsys.readouterr().out
    assert ms.device_context.cpu.is_available() and not ms.hal.device_count("Ascend")
    stream = ms.Stream()
    with ms.StreamCtx(stream):
        assert ms.hal.current_stream() is stream
        assert stream.record_event().elapsed_time(stream.record_event()) >= 0
    assert ms.current_stream() is ms.default_stream()


def test_tensor_array_keeps_state_between_calls(mode):
    array = ms.nn.TensorArray(ms.float32, (3,))
    push = ms.jit(lambda row: array.write(2 * array.size(), row))
    for row in X:
        push(Tensor(row))
    assert_close(array.stack(), np.stack([X[0], np.zeros(3, "f"), X[1]]))
    with pytest.raises(IndexError, match="'index' must be in"):
        array.read(3)


def test_stopping_and_dumping_gradients(mode, tmp_path):
    def function(x):
        square = x * x
        ops.stop_gradient_(square)
        return ops.DumpGradient()(str(tmp_path / "gradient.npy"), x) * square

    assert_close(ms.grad(function)(Tensor(X)), X * X)
    assert_close(np.load(tmp_path / "gradient.npy"), X * X)
