"""The paths and the star imports by which programs reach operators."""

import copy

import pytest

from mindspore import mint, nn, ops
from mindspore.ops import auto_generate, composite, functional, operations
from mindspore.ops.function import math_func


@pytest.mark.parametrize("facade", [composite, functional, operations])
def test_ops_lists_all_that_its_parts_do(facade):
    assert set(facade.__all__) <= set(ops.__all__)
    assert all(vars(facade)[name] is vars(ops)[name] for name in facade.__all__)


def test_other_names_are_found_on_use():
    assert composite.add is ops.add
    assert math_func.argmax_ext is auto_generate.argmax_ext is ops.argmax_ext is mint.argmax
    assert not hasattr(ops, "neg_ext")


def test_a_copied_gradient_function_differentiates_the_copy():
    net = nn.Dense(1, 1, "ones")
    twin, gradient = copy.deepcopy((net, ops.grad(net)))
    twin.weight.set_data(ops.full((1, 1), 3.0))
    assert gradient(ops.ones((1, 1))).item() == 3
