"""Compiled functions: when they replay, when they trace again, and what they leave changed."""

import numpy as np
import pytest

import mindspore as ms
import sporeling
from mindspore import Parameter, Tensor, nn, ops
from mindspore.common.api import _cell_graph_executor
from sporeling.backends import profile
from sporeling.base.settings import settings
from tests.harness import assert_close, noise


@pytest.fixture(autouse=True)
def _graph_mode(monkeypatch):
    ms.set_context(mode=ms.GRAPH_MODE)
    monkeypatch.setattr(settings, "tiny", -1)


class Counting(nn.Cell):
    def __init__(self):
        super().__init__()
        self.traces, self.factor, self.w = [], 2, Parameter(1.0)

    def construct(self, x, offset=0):
        self.traces.append(None)
        return x * self.factor * self.w + offset + (100 if self.training else 0)


def test_a_trace_replays_until_something_changes():
    net, x = Counting(), Tensor(1.0)
    assert [net(x).item(), net(x + 1).item(), len(net.traces)] == [2, 4, 1]
    net.w.set_data(3)
    nn.Dense(1, 1)
    assert [net(x).item(), len(net.traces)] == [6, 1]
    for _ in range(2):
        assert [net.set_train()(x).item(), net.set_train(False)(x).item(), len(net.traces)] == [106, 6, 2]
    assert [net(x, 1).item(), net(x, offset=2).item(), net(ops.ones(2)).tolist()] == [7, 8, [6, 6]]
    net.factor = 5
    assert net(x).item() == 15


def test_a_function_notices_the_cells_that_it_closes_over():
    net = nn.SequentialCell(Counting())
    function = ms.jit(lambda x: net(x))
    assert function(Tensor(1.0)).item() == 2
    net.set_train()
    assert function(Tensor(1.0)).item() == 102
    net.append(nn.Sigmoid())
    assert function(Tensor(1.0)).item() == 1


def test_python_effects_happen_on_every_call(capsys):
    class Effects(nn.Cell):
        def __init__(self):
            super().__init__()
            self.calls = 0

        def construct(self, x):
            self.calls += 1
            return x + self.calls

    net, kept = Effects(), []
    keep, show = ms.jit(lambda x: kept.append(x * 2)), ms.jit(lambda x: print(x + 1))
    for step in range(1, 4):
        assert net(Tensor(0)).item() == step
        keep(Tensor(step)), show(Tensor(step))
    assert [x.item() for x in kept] == [2, 4, 6]
    assert capsys.readouterr().out.split() == ["2", "3", "4"]


def test_reads_and_writes_of_state_keep_their_order():
    a, b = Parameter(ops.ones(3), "a"), Parameter(ops.zeros(3), "b")
    tail = a[1:]

    @ms.jit
    def swap(seen):
        old = a * 1
        ops.assign(a, b + a[::-1] * Tensor([1.0, 2, 3]))
        ops.assign(b, old)
        return old, tail + 0, seen + 0

    assert [x.tolist() for x in swap(a[:2])] == [[1, 1, 1], [2, 3], [1, 2]]
    assert [x.tolist() for x in swap(a[:2])] == [[1, 2, 3], [5, 4], [4, 5]]
    assert (a.tolist(), b.tolist(), tail.tolist()) == ([4, 5, 4], [1, 2, 3], [5, 4])


def test_tensors_made_inside_start_afresh():
    @ms.jit
    def function(x):
        total = Tensor(np.zeros(2, np.float32))
        total[0] = total[0] + x
        return total, Tensor([1, 2])

    for _ in range(2):
        total, constant = function(Tensor(1.0))
        assert (total.tolist(), constant.tolist()) == ([1, 0], [1, 2])
        constant[0] = 9


def test_an_argument_is_not_mistaken_for_a_captured_tensor():
    captured = Tensor(10.0)
    function = ms.jit(lambda x, y: x * captured + y)
    assert [function(captured, captured).item(), function(Tensor(1.0), Tensor(2.0)).item()] == [110, 12]
    assert function(one := Tensor(1.0), one).item() == 11


def test_branches_follow_the_data_and_writes_survive_them():
    count = Parameter(0, "count")

    @ms.jit
    def function(x):
        ops.assign(count, count + 1)
        x[0] = 0
        if x.sum() > 0:
            x[1] = count
            return x[1:]
        return -x

    for step, (given, result, after) in enumerate(
        [([5, 7], [1], [0, 1]), ([5, -7], [0, 7], [0, -7]), ([1, 1], [3], [0, 3])]
    ):
        x = Tensor(given)
        assert (function(x).tolist(), x.tolist(), count.item()) == (result, after, step + 1)


def test_random_numbers_are_fresh_and_seeded():
    layer, x = nn.Dropout(p=0.25).set_train(), ops.ones(4000)
    ms.set_seed(1)
    first, second = layer(x).asnumpy(), layer(x).asnumpy()
    assert (first == 0).mean() == pytest.approx(0.25, abs=0.03)
    assert ((first == 0) & (second == 0)).mean() == pytest.approx(0.0625, abs=0.02)
    ms.set_seed(1)
    ms.set_context(mode=ms.PYNATIVE_MODE)
    assert_close(layer(x), first)


def _training_step():
    net = nn.SequentialCell(nn.Conv2d(2, 4, 3), nn.BatchNorm2d(4), nn.ReLU(), nn.Flatten(), nn.Dense(64, 3))
    step = nn.TrainOneStepCell(nn.WithLossCell(net, nn.CrossEntropyLoss()), nn.Adam(net.trainable_params())).set_train()
    return step, lambda: [parameter.asnumpy().copy() for parameter in step.get_parameters()]


def test_compiling_and_failing_change_nothing():
    (step, state), x = _training_step(), Tensor(noise(2, 2, 4, 4))
    before = state()
    _cell_graph_executor.compile(step, x, Tensor([0, 1]))
    with pytest.raises(ValueError, match="channels"):
        _cell_graph_executor.compile(step, ops.ones((2, 3, 4, 4)), Tensor([0, 1]))
    with pytest.raises(IndexError, match="but got 3"):
        step(x, Tensor([0, 3]))
    assert_close(state(), before, 0)


def test_compiling_a_function_that_reads_values_changes_nothing():
    class Reading(Counting):
        def construct(self, x):
            self.w += 1
            x[0] = 5
            return x * 2 if self.w > 1 else x

    net, x = Reading(), ops.ones(2)
    _cell_graph_executor.compile(net, x)
    assert (net.w.item(), x.tolist()) == (1, [1, 1])
    assert (net(x).tolist(), net.w.item()) == ([10, 2], 2)


@pytest.mark.parametrize(
    ("make", "shape", "kernels"),
    [
        (lambda: lambda x: (x * 2 + 1).tanh() * x, (64, 64), 1),
        (lambda: lambda x: ops.softmax(x * 0.5 + 1), (64, 64), 1),
        (lambda: nn.LayerNorm((64,)), (64, 64), 1),
        (lambda: nn.Dense(64, 32, activation="gelu"), (4, 16, 64), 1),
        (lambda: nn.SequentialCell(nn.Conv2d(8, 8, 3, pad_mode="valid", has_bias=True), nn.ReLU()), (2, 8, 9, 9), 1),
    ],
)
def test_fusion(make, shape, kernels):
    function, x = ms.jit(make()), Tensor(noise(*shape))
    with profile.record() as events:
        function(x)
    assert len(events) == kernels


def test_long_chains_and_many_slices():
    def function(x):
        total, rest = x[0], x
        for _ in range(len(x) - 1):
            rest = rest[1:]
            total = (total * 0.5 + rest[0]).tanh()
        return total + sum(x[row] * x[row] for row in range(0, len(x), 3))

    x = Tensor(noise(250, 9))
    compiled = ms.value_and_grad(function)(x)
    ms.set_context(mode=ms.PYNATIVE_MODE)
    settings.tiny = x.size
    assert_close(compiled, ms.value_and_grad(function)(x))


@pytest.mark.cpu
def test_memory_is_reused():
    net, x = nn.SequentialCell([nn.Dense(256, 256) for _ in range(8)]), Tensor(noise(64, 256))
    net(x)
    (segment,) = net._traces["call"].segments()
    assert segment.compiled([x, *net.get_parameters()], in_place=True).run.arena_bytes == 2 * x.nbytes


def test_print_prints_on_every_call(capsys):
    original, shown = print, ms.jit(lambda x: print("shape", x.shape, sep=": ") or x + 1)
    assert [shown(Tensor([1.0])).item() for _ in range(3)] == [2] * 3 and print is original
    assert capsys.readouterr().out == "shape: (1,)\n" * 3


def test_a_missing_operand_is_a_type_error():
    for call in (lambda x: ms.ops.mul(x, None), lambda x: ms.ops.maximum(x)):
        with pytest.raises(TypeError, match="For 'm"):
            call(Tensor([1.0]))


def test_a_returned_parameter_keeps_the_value_that_it_had():
    count = ms.Parameter(ms.ops.zeros(2))

    @ms.jit
    def step():
        ms.ops.assign_add(count, ms.ops.ones(2))
        return count, count[1]

    assert [(whole.tolist(), part.item()) for whole, part in [step(), step()]] == [([1, 1], 1), ([2, 2], 2)]


def test_explain_lists_the_graph_and_its_kernels_and_changes_nothing():
    weight = ms.Parameter(ms.ops.ones((64, 64)), "weight")

    def step(x):
        y = ms.ops.relu(x @ weight + 2)
        ms.ops.assign_add(weight, weight)
        return y

    graph, kernels = sporeling.explain(step, ms.ops.ones((128, 64))).split("Kernels:")
    assert "in1: float32[64, 64]  # weight" in graph and "= Matmul in0 in1" in graph and "in1 <- v" in graph
    assert "[128, 64]" in kernels and weight.max() == 1
