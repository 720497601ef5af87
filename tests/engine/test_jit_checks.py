"""A check that fails in a compiled function names the line of its operator."""

import numpy as np
import pytest

import mindspore as ms
from mindspore import Tensor, nn, ops
from sporeling.base.settings import settings
from sporeling.transforms import segments
from tests.harness import noise

GOOD, BAD, WORSE = [0, 1], [0, 5], [9, 0]


@pytest.fixture(autouse=True, params=["numpy", "kernels"])
def _back_end(request, monkeypatch):
    # Segments are shared, so each back end gets a table of its own.
    monkeypatch.setattr(settings, "tiny", -1 if request.param == "kernels" else 2048)
    monkeypatch.setattr(segments, "_segments", {})


def _failure(function, *indices, error=IndexError):
    """Return the message of the error, and the source lines in its note."""
    with pytest.raises(error) as caught:
        function(Tensor(noise(3, 4)), *map(Tensor, indices))
    lines = [line.strip() for note in getattr(caught.value, "__notes__", ()) for line in note.splitlines()[1:]]
    assert all(line.startswith(f'File "{__file__}", line') for line in lines[::2])
    return str(caught.value), lines[1::2]


def test_equal_functions_share_a_segment_but_not_a_line():
    @ms.jit
    def first(x, index):
        return x[index] + 1

    @ms.jit
    def second(y, rows):
        return y[rows] + 1

    for _ in range(2):
        assert _failure(first, BAD)[1] == ["return x[index] + 1"]
        assert _failure(second, BAD)[1] == ["return y[rows] + 1"]
    assert len(segments._segments) == 1


def _three_lookups(x, i, j, k):
    a = x[i]
    b = x[j]
    c = x[k]
    return (c * b * a).sum()


@pytest.mark.parametrize("transform", [lambda function: function, ms.grad, lambda f: ms.grad(ms.grad(f))])
def test_the_first_of_equal_checks_to_fail_is_named(transform):
    compiled = ms.jit(transform(_three_lookups))
    for indices, line, element in [
        ((BAD, GOOD, GOOD), "a = x[i]", 5),
        ((GOOD, BAD, GOOD), "b = x[j]", 5),
        ((GOOD, GOOD, BAD), "c = x[k]", 5),
        ((GOOD, WORSE, BAD), "b = x[j]", 9),
    ]:
        message, lines = _failure(compiled, *indices)
        assert (message.endswith(f"got {element}."), lines) == (True, [line])


def test_the_calls_that_lead_to_the_operator_are_named():
    def pick(x, index):
        return ops.gather(x, index, 0)

    @ms.jit
    def function(x, i, j):
        a = pick(x, i)
        return a + pick(x, j)

    assert _failure(function, GOOD, BAD)[1] == ["return a + pick(x, j)", "return ops.gather(x, index, 0)"]


def test_each_segment_names_its_own_lines():
    @ms.jit
    def function(x, i, j):
        a = x[i]
        if a.abs().sum() > 0:
            return x[j]
        return a

    assert _failure(function, BAD, GOOD)[1] == ["a = x[i]"]
    assert _failure(function, GOOD, BAD)[1] == ["return x[j]"]


def test_other_checks_and_constants_are_named():
    @ms.jit
    def function(x, i, j):
        a = i // j
        return x[a] + x[Tensor(7)] if len(i) == 1 else a

    assert _failure(function, GOOD, GOOD, error=ZeroDivisionError)[1] == ["a = i // j"]
    assert _failure(function, [1], [1])[1] == ["return x[a] + x[Tensor(7)] if len(i) == 1 else a"]


def test_a_batched_function_is_named_by_the_line_that_calls_it():
    rows = ms.vmap(lambda row, index: row[index])

    @ms.jit
    def function(x, i, j):
        first = rows(x, i)
        return first + rows(x, j)

    assert _failure(function, [0, 1, 2], [0, 4, 0])[1] == ["return first + rows(x, j)"]


def test_a_layer_is_named_by_the_line_that_calls_it():
    class Net(nn.Cell):
        def __init__(self):
            super().__init__()
            self.loss, self.calls = nn.CrossEntropyLoss(), ms.Parameter(0)

        def construct(self, x, labels):
            ops.assign_add(self.calls, 1)
            first = self.loss(x, ops.zeros_like(labels))
            return first + self.loss(x, labels)

    ms.set_context(mode=ms.GRAPH_MODE)
    net = Net()
    assert _failure(net, np.array([0, 1, 4]))[1] == ["return first + self.loss(x, labels)"]
    assert net.calls.item() == 0
