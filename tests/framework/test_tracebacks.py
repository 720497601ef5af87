import dataclasses
import subprocess
import sys
import traceback

import numpy as np
import pytest

import mindspore as ms
from mindspore import Tensor, nn, ops
from sporeling.lib import activations

X = Tensor(np.ones((2, 3), np.float32))


class Calling(nn.Cell):
    def __init__(self, function):
        super().__init__()
        self.function, self.body = function, nn.SequentialCell(nn.ReLU(), nn.Dense(4, 1))

    def construct(self, x):
        return self.function(self, x)


def failure(function, *args):
    with pytest.raises(Exception) as caught:
        function(*args)
    return caught.value, traceback.extract_tb(caught.value.__traceback__)


MISTAKES = {
    "shapes": lambda net, x: x + x.T,
    "axis": lambda net, x: ops.ReduceSum()(x, 5),
    "layer": lambda net, x: net.body(x),
    "count": lambda net, x: net.body(x, x),
    "keyword": lambda net, x: x.sum(axes=0),
    "own": lambda net, x: {}["key"],
    "in a gradient": lambda net, x: ms.grad(net.body)(x),
}


@pytest.mark.parametrize("name", MISTAKES)
def test_errors_end_at_the_users_line(mode, name):
    _, frames = failure(Calling(MISTAKES[name]), X)
    assert {frame.filename for frame in frames} == {__file__}
    assert frames[-1].line.startswith(f'"{name}"')


def test_an_error_names_the_layer(mode):
    error, _ = failure(Calling(MISTAKES["layer"]), X)
    assert error.__notes__ == ["In the layer 'body.1' (Dense)"]


def test_a_bad_index_ends_at_the_call_of_compiled_code():
    error, frames = failure(ms.jit(lambda x, at: ops.gather(x, at, 0)), X, Tensor([7]))
    assert isinstance(error, IndexError)
    assert {frame.filename for frame in frames} == {__file__}


def test_a_fault_of_ours_stays_in_view(mode, monkeypatch):
    monkeypatch.setattr(activations, "relu", None)
    _, frames = failure(Calling(MISTAKES["layer"]), X)
    assert frames[-1].filename.endswith("activation.py")


def test_every_frame_on_request(monkeypatch):
    monkeypatch.setenv("SPORELING_TRACEBACK", "full")
    assert failure(Calling(MISTAKES["axis"]), X)[1][-1].filename != __file__


def test_an_uncaught_error_outside_any_cell():
    program = "import mindspore as ms\nms.Tensor([1, 2]).reshape(3)"
    lines = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True, check=False).stderr
    assert [line.strip() for line in lines.splitlines() if "File" in line] == ['File "<string>", line 2, in <module>']
    assert lines.splitlines()[-1].startswith("ValueError: For 'reshape'")


def test_the_users_own_error_passes_unchanged():
    @dataclasses.dataclass(frozen=True)
    class Frozen(Exception):
        code: int

    def fail(net, x):
        raise Frozen(3)

    assert failure(Calling(fail), X)[0] == Frozen(3)
