"""The forms that gradients are asked for in, nesting, control flow and custom rules."""

import numpy as np
import pytest

import mindspore as ms
from mindspore import Parameter, ParameterTuple, Tensor, nn, ops
from tests.harness import assert_close, check_gradients, noise


def numbers(tree):
    return tuple(map(numbers, tree)) if isinstance(tree, tuple) else tree.tolist() if isinstance(tree, Tensor) else tree


class Scaled(nn.Cell):
    def __init__(self):
        super().__init__()
        self.w, self.unused = Parameter(2.0), Parameter(1.0)
        self.frozen = Parameter(1.0, requires_grad=False)

    def construct(self, x, y):
        return self.w * self.frozen * x * y, x + 1


@pytest.mark.parametrize(
    ("make", "expected"),
    [
        (lambda net: ms.grad(net), 11),
        (lambda net: ms.grad(net, (0, 1)), (11, 6)),
        (lambda net: ms.grad(net, (1,)), 6),
        (lambda net: ms.grad(net, None, net.w), 15),
        (lambda net: ms.grad(net, None, [net.w]), (15,)),
        (lambda net: ms.grad(net, 0, [net.w, net.unused, net.frozen]), (11, (15, 0, 0))),
        (lambda net: ms.grad(net, has_aux=True), (10, (4,))),
        (lambda net: ms.grad(net, 1, [net.w], return_ids=True), ((1, 6), (("w", 15),))),
        (lambda net: ms.value_and_grad(net, has_aux=True), ((30, 4), 10)),
        (lambda net: ops.GradOperation()(net), 11),
        (lambda net: ops.GradOperation(get_all=True)(net), (11, 6)),
        (lambda net: ops.GradOperation(get_by_list=True)(net, ParameterTuple([net.w])), (15,)),
        (lambda net: ops.GradOperation(True, True)(net, ParameterTuple([net.w])), ((11, 6), (15,))),
        (lambda net: lambda x, y: ops.GradOperation(sens_param=True)(net)(x, y, (y, x)), 53),
        (lambda net: lambda x, y: ms.vjp(net, x, y)[1](y, x), (53, 30)),
    ],
)
def test_forms(make, expected, mode):
    function = make(Scaled())
    for _ in range(2):
        assert numbers(function(Tensor(3.0), Tensor(5.0))) == expected


def test_higher_derivatives(mode):
    x = noise(5)
    function = ms.grad(lambda x: x.sin() * x)
    for expected in (np.sin(x) + x * np.cos(x), 2 * np.cos(x) - x * np.sin(x), -3 * np.sin(x) - x * np.cos(x)):
        assert_close(function(Tensor(x)), expected)
        function = ms.grad(function)


def test_nested_gradients_are_not_confused(mode):
    assert ms.grad(lambda x: x * ms.grad(lambda y: x + y)(x))(Tensor(3.0)).item() == 1


def test_gradient_penalty_reaches_the_weights(mode):
    w = Parameter(3.0, "w")
    penalty = ms.grad(lambda x: ms.grad(lambda x: w * w * x * x)(x) ** 2, None, w)
    assert penalty(Tensor(2.0)).item() == 2 * 36 * 24


def test_loop_that_depends_on_a_tensor(mode):
    def function(x):
        y = x
        while y.sum() < 20:
            y = y * x if y.sum() > 5 else y + x
        return y

    gradient = ms.value_and_grad(function)
    for start, expected in ((2.0, (24, 36)), (5.0, (50, 20)), (30.0, (30, 1)), (2.0, (24, 36))):
        assert numbers(gradient(Tensor(start))) == expected


def test_stop_gradient_and_reading_a_value_cut_the_path(mode):
    assert ms.grad(lambda x: x * ops.stop_gradient(x) + Tensor(x.asnumpy()))(Tensor(3.0)).item() == 3


def test_an_unused_output_adds_no_nan(mode):
    both = ms.jit(lambda x: (x * 2, x.sqrt()))
    assert ms.grad(lambda x: both(x)[0])(Tensor(0.0)).item() == 2


def test_gradients_do_not_share_memory(mode):
    first, second = ms.grad(lambda a, b: a + b, (0, 1))(ops.ones(3000), ops.ones(3000))
    first[0] = 5
    assert (first[1].item(), second[0].item()) == (1, 1)


def test_bprop(mode):
    class Custom(nn.Cell):
        def construct(self, x, y):
            return x * y

        def bprop(self, x, y, out, dout):
            return dout * out * 10, dout * x * x

    gradient = ms.grad(lambda x, y: Custom()(x, y) * 2, (0, 1))
    assert numbers(gradient(Tensor(3.0), Tensor(5.0))) == (300, 18)
    assert ms.grad(lambda x: gradient(x, Tensor(5.0))[1])(Tensor(3.0)).item() == 12


def test_complex_gradients():
    a, b = noise(3, 3, dtype=np.complex128), noise(3, 3, dtype=np.complex128, seed=1)
    check_gradients(lambda a, b: ((a @ b).exp() / b + a**3, abs(a * b)), a, b)


def test_a_failed_call_leaves_writes_working_in_place():
    with pytest.raises(ValueError, match="broadcast"):
        ms.grad(lambda x: x + ops.ones(3))(ops.ones(2))
    array = np.zeros(2, np.float32)
    Tensor.from_numpy(array)[0] = 1
    assert array[0] == 1
