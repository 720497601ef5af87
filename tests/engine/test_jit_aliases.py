"""A compiled function sees the same aliases among its arguments, what it captures and its results as NumPy does."""

import itertools

import numpy as np
import pytest

import mindspore as ms
from mindspore import Parameter, Tensor, nn
from tests.harness import assert_close, check_gradients, noise

TURNS = range(3)
ARGUMENTS = {
    "whole": lambda x: x,
    "transposed": lambda x: x.swapaxes(0, 2),
    "last-transposed": lambda x: x.swapaxes(1, 2),
    "gaps": lambda x: x[:, :, :3],
    "reversed": lambda x: x[:, ::-1],
    "broadcast": lambda x: x[0].broadcast_to((4, 4, 4)),
}
VIEWS = {
    "diagonal": lambda x: x.diagonal(1, 0, 1),
    "last-diagonal": lambda x: x.diagonal(0, 2, 1),
    "reshape": lambda x: x.reshape(-1),
    "turned-back": lambda x: x.swapaxes(0, 2).view(-1),
    "contiguous": lambda x: x.contiguous(),
}


@pytest.fixture(params=["replayed", "read-before", "read-between"])
def reads(request):
    """A function of a place and a tensor, which reads a value at one of the places and so ends a segment."""
    return lambda place, x: request.param == f"read-{place}" and float(x.sum())


@pytest.mark.parametrize("view", VIEWS.values(), ids=VIEWS)
def test_a_view_of_a_view_is_an_alias_as_it_is_eagerly(view, reads):
    def function(x):
        reads("before", x)
        before = x.stride(), x.is_contiguous()
        part = view(x)
        reads("between", x)
        part[0] = 7
        return x * 1, before

    compiled = ms.jit(function)
    for _, argument in itertools.product(range(2), ARGUMENTS.values()):
        actual, expected = Tensor(noise(4, 4, 4)), Tensor(noise(4, 4, 4))
        (got, got_layout), (wanted, layout) = compiled(argument(actual)), function(argument(expected))
        assert_close((got, actual), (wanted, expected))
        assert got_layout == layout


def test_a_write_through_a_transposed_argument():
    @ms.jit
    def function(x):
        x.reshape(-1)[0] = 1
        x.T.reshape(-1)[1] = 2

    for _ in TURNS:
        function((x := Tensor(np.zeros((2, 3)))).T)
        assert x.tolist() == [[0, 2, 0], [0, 0, 0]]


@pytest.mark.parametrize("size", [4, 3000])
@pytest.mark.parametrize("kind", [Tensor, Parameter])
def test_inputs_that_share_memory_see_each_others_writes(kind, size, reads, mode):
    def make(captured):
        def function(a, b):
            reads("before", a)
            old = a[::-1] * 1
            a[1] = b[0] + 10
            reads("between", a)
            b[2] = a[1] + b[1] + 20
            seen = captured * 1
            captured[1] = 30
            return old, seen, a * 1, b * 1

        return function

    array, other = noise(2, size), noise(2, size, seed=1)
    tensor, second = kind(Tensor(array)), Tensor(other)
    compiled = ms.jit(make(tensor[0])) if mode.is_graph else make(tensor[0])
    pairs = [
        lambda x, y: (y[0], y[1]),
        lambda x, y: (y[0], y[0]),
        lambda x, y: (y[0], y[0, ::-1]),
        lambda x, y: (x[0], y[1]),
        lambda x, y: (y[0], x[0]),
        lambda x, y: (x[0], x[1]),
    ]
    for pair in pairs * 2:
        assert_close(compiled(*pair(tensor, second)), make(array[0])(*pair(array, other)))
        assert_close((tensor, second), (array, other))


def test_an_argument_that_is_also_captured():
    captured = Tensor([1, 2])

    @ms.jit
    def function(x):
        x[0] = x[0] + 1
        return captured * 1, captured.tolist() if len(x) == 1 else None

    assert function(Tensor([5, 5]))[0].tolist() == [1, 2]
    assert function(captured)[0].tolist() == [2, 2]
    assert function(captured[1:])[1] == [2, 3]


def test_writes_to_parts_that_lie_apart_replay():
    traces, cache = [], Tensor(np.zeros((4, 2)))

    @ms.jit
    def fill(keys, values):
        traces.append(None)
        keys[0], values[1] = 1, 2

    fill(cache[0], cache[1])
    fill(cache[2], cache[3])
    assert (cache.tolist(), len(traces)) == ([[1, 0], [0, 2]] * 2, 1)


def test_the_gradient_passes_between_arguments_that_share_memory():
    def function(a, b):
        a[0] = a[1] * a[2]
        return b * b

    def through_jit(x):
        y = x * 1
        return ms.jit(function)(y, y[:2])

    check_gradients(through_jit, noise(3))
    gradient, x = ms.grad(function, (0, 1)), noise(3)
    for _ in TURNS:
        first, second = Tensor(x), Tensor(x)
        assert_close(ms.jit(gradient)(first, first[:2]), gradient(second, second[:2]))
        assert_close(first, second)


def test_returned_views_are_aliases(reads):
    @ms.jit
    def function(x):
        reads("before", x)
        x[0, 0], y = 1, x * 2
        row = x.T[1]
        reads("between", x)
        return {"row": row, "made": (y, y[0])}

    for _ in TURNS:
        x = Tensor(np.zeros((2, 2)))
        result = function(x)
        result["row"][1], x[0, 1], result["made"][1][1] = 3, 4, 5
        assert (x.tolist(), result["row"].tolist()) == ([[1, 4], [0, 3]], [4, 3])
        assert result["made"][0].tolist() == [[0, 5], [0, 0]]


@pytest.mark.cpu
def test_a_write_reaches_an_argument_whose_layout_needs_a_copy(reads):
    @ms.jit
    def function(flat):
        reads("before", flat)
        flat[1] = 7

    x = nn.Conv2d(4, 8, 3)(Tensor(noise(2, 4, 20, 20)))
    function(x.reshape(-1))
    assert x[0, 0, 0, 1].item() == 7


@pytest.mark.parametrize("size", [3, 3000])
def test_writing_to_a_captured_broadcast_leaves_its_source_alone(size):
    source = Tensor(np.zeros(size))
    wide = source.broadcast_to((2, size))

    @ms.jit
    def count():
        wide[0, 0] = wide[0, 0] + 1

    count(), count()
    assert (source.sum().item(), wide[:, 0].tolist()) == (0, [2, 0])


def test_a_broadcast_that_was_written_to_is_read_as_itself():
    wide = Tensor([1, 2]).broadcast_to((2, 2))
    total = ms.jit(lambda: wide.sum())
    assert total().item() == 6
    wide[0, 0] = 5
    assert total().item() == 10


def test_a_broadcast_argument_is_contiguous_once_written_to(mode):
    def function(wide):
        wide[0, 0] = 5
        wide.reshape(-1)[3] = 6

    mode.run(function, wide := Tensor([1, 2]).broadcast_to((2, 2)))
    assert wide.tolist() == [[5, 2], [1, 6]]


def test_a_returned_view_of_a_captured_tensor_is_an_alias():
    table = Tensor([0, 0])
    tail = ms.jit(lambda: table[1:])
    for turn in TURNS:
        tail()[0] = turn + 1
        assert table.tolist() == [0, turn + 1]
