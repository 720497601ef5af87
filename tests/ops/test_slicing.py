import numpy as np

from mindspore import Tensor, ops
from mindspore.ops.operations import _grad_ops as G
from tests.harness import Case, Refusal, RefusalTable, ValueTable, noise

X, S = noise(4, 5, 6), np.s_


def among_zeros(key):
    def reference(dy, *_):
        result = np.zeros_like(X)
        result[key] = dy
        return result

    return reference


def box_cases(name, begin, size, key):
    spellings = ops.Slice(), ops.slice, lambda x, begin, size: ops.slice(x, Tensor(begin), Tensor(size))
    yield Case(name, spellings, lambda x, *_: x[key], X, begin, size)
    yield Case(f"{name}-grad", G.SliceGrad(), among_zeros(key), X[key], X, begin, size)


def strided_cases(name, bounds, key, **masks):
    spellings = ops.StridedSlice(**masks), lambda *args: ops.strided_slice(*args, **masks)
    yield Case(name, spellings, lambda x, *_: x[key], X, *bounds)
    yield Case(f"{name}-grad", G.StridedSliceGrad(**masks), among_zeros(key), X[key], X.shape, *bounds)


class TestSlices(ValueTable):
    cases = (
        *box_cases("box", (1, 0, 2), (2, 5, 3), S[1:3, :, 2:5]),
        *box_cases("to-the-end", (1, 4, 0), (-1, -1, 1), S[1:, 4:, :1]),
        *box_cases("empty", (4, 0, 0), (0, 5, 6), S[4:]),
        *strided_cases("steps", ((0, 4, -5), (9, 0, -1), (2, -1, 3)), S[0:9:2, 4:0:-1, -5:-1:3]),
        *strided_cases("open-ends", ((2, 2), (3, 3), (1, -2)), S[:3, 2::-2], begin_mask=1, end_mask=2),
        *strided_cases("ellipsis", ((1, 0, 1), (3, 0, 4), (1, 1, 2)), S[1:3, ..., 1:4:2], ellipsis_mask=2),
        *strided_cases(
            "new-shrink", ((0, -1, 1), (0, 0, 3), (1, 1, 1)), S[None, -1, 1:3], new_axis_mask=1, shrink_axis_mask=2
        ),
    )


class TestRefusals(RefusalTable):
    refusals = (
        Refusal("past-the-end", lambda: ops.slice(Tensor(X), (3, 0, 0), (2, 1, 1)), ValueError, r"Slice.*\(2, 1, 1\)"),
        Refusal("negative-begin", lambda: ops.slice(Tensor(X), (-1, 0, 0), (1, 1, 1)), ValueError, "'begin'"),
        Refusal("rank", lambda: ops.slice(Tensor(X), (0,), (1,)), ValueError, "each axis"),
        Refusal("dy", lambda: G.SliceGrad()(Tensor(X), Tensor(X), (0, 0, 0), (1, 1, 1)), ValueError, "'dy'"),
        Refusal("zero-step", lambda: ops.strided_slice(Tensor(X), (0,), (1,), (0,)), ValueError, "stride of 0"),
        Refusal(
            "shrink", lambda: ops.StridedSlice(shrink_axis_mask=1)(Tensor(X), (4,), (5,), (1,)), IndexError, "'begin'"
        ),
        Refusal("two-ellipses", lambda: ops.StridedSlice(ellipsis_mask=3), ValueError, "ellipsis_mask"),
    )


def test_strided_slice_gradient_may_lack_axes_of_length_one():
    result = G.StridedSliceGrad()(Tensor([1.0, 2.0]), (2, 2), (1, 0), (2, 2), (1, 1))
    assert result.asnumpy().tolist() == [[0, 0], [1, 2]]
