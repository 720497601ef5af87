import numpy as np
import pytest

import mindspore as ms
from mindspore import Tensor, mint, ops
from mindspore.ops.operations import array_ops
from tests.harness import Case, Refusal, RefusalTable, ValueTable, assert_close, noise

X, I32 = noise(3, 7), np.int32
LINES, REPEATS = np.sort(noise(2, 5, dtype=I32, low=0, high=6)), np.float32([4, 4, 1, 4, 2, 2])


def leading(k, axis, descending, dtype):
    def reference(x):
        order = np.argsort(-x if descending else x, axis, stable=True).take(range(k), axis)
        return np.take_along_axis(x, order, axis), order.astype(dtype)

    return reference


def searched(side, dtype):
    return lambda rows, values: np.array([np.searchsorted(*pair, side) for pair in zip(rows, values)], dtype)


class TestSorting(ValueTable):
    cases = (
        Case(
            "sort",
            (
                lambda x: ops.sort(x, 0),
                ops.Sort(0),
                lambda x: x.sort(axis=0),
                lambda x: (ops.msort(x), ops.argsort(x, 0)),
                lambda x: (x.msort(), x.argsort(0)),
            ),
            leading(3, 0, False, I32),
            X,
        ),
        Case(
            "sort-descending",
            (lambda x: mint.sort(x, descending=True), lambda x: (mint.topk(x, 7)[0], mint.argsort(x, 1, True))),
            leading(7, 1, True, np.int64),
            X,
        ),
        Case("sort-scalar", mint.sort, lambda x: (x, np.array(0)), noise()),
        Case("sort-empty", mint.sort, lambda x: (x, x.astype(np.int64)), noise(2, 0), order=0),
        Case(
            "topk",
            (
                lambda x: ops.topk(x, 2),
                lambda x: ops.TopK()(x, Tensor(2)),
                lambda x: ops.top_k(x, 2),
                lambda x: x.top_k(2),
            ),
            leading(2, 1, True, I32),
            X,
        ),
        Case(
            "least", (lambda x: ops.topk(x, 2, 0, False), lambda x: x.topk(2, 0, False)), leading(2, 0, False, I32), X
        ),
        Case(
            "kthvalue",
            (lambda x: mint.kthvalue(x, 3), lambda x: x.kthvalue(3)),
            lambda x: (np.sort(x)[:, 2], np.argsort(x)[:, 2]),
            X,
        ),
        Case("topk-class", lambda x: ops.TopkExt()(x, 2, 0), leading(2, 0, True, np.int64), X),
        Case("nth", lambda x: ops.NthElement(True)(x, 1), lambda x: np.sort(x)[:, -2], X),
        Case(
            "in-top-k",
            (lambda x, t: ops.intopk(x, t, 2), ops.InTopK(2)),
            lambda *_: np.array([True, False, False, False]),
            np.float32([[3, 2, 2], [3, 2, 1], [3, 2, 1], [3, 2, np.nan]]),
            I32([2, 2, 3, 0]),
        ),
        Case(
            "search-left",
            (ops.searchsorted, ops.SearchSorted(), ops.LowerBound(ms.int64)),
            searched("left", np.int64),
            LINES,
            np.tile(np.arange(-1, 7, dtype=I32), (2, 1)),
        ),
        Case(
            "search-right",
            (lambda x, v: mint.searchsorted(x, v, out_int32=True, side="right"), ops.UpperBound()),
            searched("right", I32),
            LINES,
            np.tile(np.arange(-1, 7, 0.5, np.float32), (2, 1)),
        ),
        Case(
            "search-with-sorter",
            (
                lambda x, v, s: ops.searchsorted(x, v, out_int32=True, sorter=s),
                lambda x, v, s: x.searchsorted(v, sorter=s),
            ),
            lambda x, v, s: I32(np.searchsorted(x, v, sorter=s)),
            X[0],
            X,
            np.argsort(X[0]),
        ),
        Case("bucketize", lambda x: ops.bucketize(x, [0.1, 2]), lambda x: I32([0, 1, 2]), np.float32([0.1, 2, 3])),
        Case("bucketize-right", ops.Bucketize([1.5, 2.0]), lambda x: I32([0, 2, 2]), I32([1, 2, 3])),
        Case(
            "unique",
            (ops.unique, ops.Unique()),
            lambda _: (np.float32([4, 1, 2]), I32([0, 0, 1, 0, 2, 2])),
            REPEATS,
            order=0,
        ),
        Case("unique-gradient", lambda x: mint.unique(x), np.unique, X),
        Case(
            "unique-sorted",
            (lambda x: mint.unique(x, True, True, True), lambda x: x.unique(True, True, True)),
            lambda x: np.unique(x, False, True, True),
            LINES,
        ),
        Case(
            "unique-columns",
            lambda x: mint.unique(x, True, True, True, 1),
            lambda x: np.unique(x, False, True, True, 1),
            I32([[1, 0, 1], [2, 5, 2]]),
        ),
        Case(
            "unique-padded",
            (ops.unique_with_pad, ops.UniqueWithPad(), Tensor.unique_with_pad),
            lambda *_: (I32([3, 1, 9]), I32([0, 1, 0])),
            I32([3, 1, 3]),
            9,
        ),
        Case(
            "runs",
            (
                lambda x: ops.unique_consecutive(x, True, True),
                ops.UniqueConsecutive(return_idx=True, return_counts=True),
                lambda x: x.unique_consecutive(True, True),
            ),
            lambda _: (np.float32([4, 1, 4, 2]), np.array([0, 0, 1, 2, 3, 3]), np.array([2, 1, 1, 2])),
            REPEATS,
            order=0,
        ),
        Case(
            "runs-of-rows", lambda x: ops.unique_consecutive(x, dim=0), lambda x: x[1:], I32([[1, 2], [1, 2], [1, 3]])
        ),
        Case(
            "difference",
            array_ops.ListDiff(),
            lambda *_: (I32([5, 5, 2]), I32([0, 2, 3])),
            I32([5, 1, 5, 2]),
            I32([1, 7]),
        ),
    )


@pytest.mark.parametrize(
    "dtype", ["bool", "int8", "uint16", "int32", "uint32", "int64", "uint64", "float16", "float32", "float64"]
)
@pytest.mark.parametrize("descending", [False, True])
def test_sorts_are_stable_over_the_whole_range(dtype, descending):
    if np.dtype(dtype).kind == "f":
        pool = np.array([np.nan, -np.nan, np.inf, -np.inf, 0.0, -0.0, 1.5, -1.5, -2, 1e-7], dtype)
    else:
        limits = (0, 1) if dtype == "bool" else (np.iinfo(dtype).min, np.iinfo(dtype).max)
        pool = np.array([*limits, 0, 1, limits[1] // 2], dtype)
    x = np.random.default_rng(0).choice(pool, 40)
    ranks = np.unique(x, return_inverse=True)[1]
    expected = np.argsort(-ranks if descending else ranks, stable=True)
    assert_close(mint.argsort(Tensor(x), descending=descending), expected)
    assert_close(mint.topk(Tensor(x), 9, largest=descending)[1], expected[:9])
    assert_close(ops.searchsorted(Tensor(np.sort(x)), Tensor(x)), np.searchsorted(np.sort(x), x))


class TestRefusals(RefusalTable):
    refusals = (
        Refusal("too-many", lambda: ops.topk(Tensor(X), 8), ValueError, "at most 7"),
        Refusal("none", lambda: mint.kthvalue(Tensor(X), 0), ValueError, "'k'"),
        Refusal("complex", lambda: ops.sort(Tensor([1j])), TypeError, "dtype"),
        Refusal("rows", lambda: ops.searchsorted(Tensor(X), Tensor(X[:2])), ValueError, "last axis"),
        Refusal("sides", lambda: ops.searchsorted(Tensor(X), Tensor(X), right=True, side="left"), ValueError, "'side'"),
    )


@pytest.mark.parametrize("dtype", [np.float16, np.float32, np.int64, np.uint8])
def test_few_greatest_of_long_rows_are_the_start_of_the_sort(dtype, mode):
    x = np.random.default_rng(0).integers(0, 60, (90, 203)).astype(dtype)
    if x.dtype.kind == "f":
        x[0], x[1, 3:], x[2, [7, 100]] = -np.inf, -np.inf, np.nan
    order = np.argsort(-np.nan_to_num(x.astype(float), nan=99, neginf=-99), stable=True)[:, :5]
    values, positions = mode.run(lambda x: ops.topk(x, 5), Tensor(x))
    np.testing.assert_array_equal(positions.asnumpy(), order)
    np.testing.assert_array_equal(values.asnumpy(), np.take_along_axis(x, order, 1))


@pytest.mark.parametrize("dtype", [np.int8, np.int64])
def test_unique_of_integers_in_a_narrow_range(dtype):
    x = np.random.default_rng(0).integers(-120, 120, 300).astype(dtype)
    for result, expected in zip(mint.unique(Tensor(x), True, True, True), np.unique(x, False, True, True)):
        np.testing.assert_array_equal(result.asnumpy(), expected)


@pytest.mark.parametrize("dtype", [np.float16, np.float32, np.float64, np.uint8, np.int64])
@pytest.mark.parametrize(("extent", "side"), [(0, "left"), (1, "right"), (64, "left"), (301, "right")])
def test_searching_for_many_values(dtype, extent, side):
    pool = np.array([0, 1, 5, 200] + ([-0.0, -np.inf, np.inf, np.nan] if dtype(0).dtype.kind == "f" else []), dtype)
    random = np.random.default_rng(0)
    rows, values = np.sort(random.choice(pool, (2, extent))), random.choice(np.append(pool, dtype(3)), (2, 4500))
    expected = np.array([np.searchsorted(row, wanted, side) for row, wanted in zip(rows, values)])
    assert_close(ops.searchsorted(Tensor(rows), Tensor(values), side=side), expected)
    assert_close(ops.searchsorted(Tensor(rows[0]), Tensor(values), side=side), np.searchsorted(rows[0], values, side))
