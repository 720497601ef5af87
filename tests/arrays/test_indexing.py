import numpy as np
import pytest

from mindspore import Parameter, Tensor, mint, ops
from mindspore.ops.operations import _grad_ops as G, _inner_ops as inner, array_ops
from tests.harness import Case, Refusal, RefusalTable, ValueTable, assert_close, noise

X, ROWS = noise(3, 4), np.int32([2, 0, 2])
UPDATES = noise(3, 4, low=1, high=2, seed=1)
CELLS, COLUMNS = np.int64([[2, 1], [0, 3], [2, 1]]), np.int64([[3, 0], [1, 1], [2, 0]])
MASK = noise(3, 4, seed=2) > 0
UFUNCS = {
    "add": np.add,
    "sub": np.subtract,
    "mul": np.multiply,
    "div": np.divide,
    "max": np.maximum,
    "min": np.minimum,
    "update": None,
}


def updated(x, key, values, ufunc=None):
    result = x.copy()
    if ufunc is None:
        result[key] = values
    else:
        ufunc.at(result, key, values)
    return result


def by_column(index):
    return np.arange(len(index))[:, None], index


def on_copy(method):
    """Turn a write into a function that returns what the write left in its target."""

    def call(x, *args):
        target = x.clone()
        method(target, *args)
        return target

    return call


class TestGathering(ValueTable):
    cases = (
        Case(
            "gather",
            (
                lambda x, i: ops.gather(x, i, 1),
                lambda x, i: ops.Gather()(x, i, Tensor([1])),
                lambda x, i: ops.GatherV2()(x, i, -1),
                lambda x, i: ops.SparseGatherV2()(x, i, 1),
                lambda x, i: x.gather(i, 1),
                lambda x, i: x.take(i, 1),
            ),
            lambda x, i: x[:, i],
            X,
            COLUMNS,
        ),
        Case(
            "elements",
            (
                lambda x, i: ops.gather_elements(x, 1, i),
                lambda x, i: ops.GatherD()(x, 1, i),
                lambda x, i: mint.gather(x, 1, i),
                lambda x, i: x.gather(dim=1, index=i),
                lambda x, i: ops.Gather(1)(x, i, 1),
            ),
            lambda x, i: x[by_column(i)],
            X,
            COLUMNS,
        ),
        Case(
            "elements-grad",
            (lambda i, dy: G.GatherDGradV2()(Tensor(X), 1, i, dy), G.GatherDGrad(1, X.shape)),
            lambda i, dy: updated(0 * X, by_column(i), dy, np.add),
            COLUMNS,
            noise(3, 2),
        ),
        Case("nd", (ops.gather_nd, ops.GatherNd(), Tensor.gather_nd), lambda x, i: x[tuple(i.T)], X, CELLS),
        Case("nd-rows", ops.gather_nd, lambda x, i: x[i[:, 0]], X, ROWS[:, None]),
        Case(
            "index-select",
            (
                lambda x, i: ops.index_select(x, 1, i),
                lambda x, i: x.index_select(dim=1, index=i),
                lambda x, i: mint.index_select(x, -1, i),
            ),
            lambda x, i: x[:, i],
            X,
            ROWS,
        ),
        Case("take", (ops.take, mint.take, lambda x, i: x.take(index=i)), np.take, X, np.int64([[11, -2]])),
        Case("take-clipped", Tensor.take, lambda x, _: x.flat[[11, 10, 0]], X, np.int64([99, -2, -99])),
        Case(
            "take-wrapped",
            lambda x, i: x.take(i, 0, "wrap"),
            lambda x, i: x.take(i, 0, mode="wrap"),
            X,
            np.int64([4, -5]),
        ),
        Case(
            "choose",
            (Tensor.choose, lambda i, x: i.choose(list(x))),
            lambda i, x: np.choose(i, x, mode="clip"),
            np.int64([2, -1, 1, 7]),
            X,
        ),
        Case(
            "reverse-sequence",
            (lambda x, n: ops.reverse_sequence(x, n, 1), ops.ReverseSequence(1), lambda x, n: x.reverse_sequence(n, 1)),
            lambda x, n: np.stack([np.r_[r[:k][::-1], r[k:]] for r, k in zip(x, n)]),
            X,
            np.int32([0, 3, 4]),
        ),
        Case("list-of-entries", lambda x: x[[Tensor([2, 0]), [1, 3]]], lambda x: x[[2, 0], [1, 3]], X),
        Case("list-of-numbers", lambda x: x[[2, 0]], lambda x: x[[2, 0]], X),
        Case(
            "masked-select", (ops.masked_select, ops.MaskedSelect(), Tensor.masked_select), lambda x, m: x[m], X, MASK
        ),
        Case(
            "masked-select-grad",
            G.MaskedSelectGrad(),
            lambda x, m, dy: updated(0 * x, m.nonzero()[1], dy, np.add),
            X[0],
            MASK,
            noise(int(MASK.sum())),
        ),
        Case(
            "masked-fill",
            (ops.masked_fill, ops.MaskedFill(), Tensor.masked_fill, on_copy(Tensor.masked_fill_)),
            lambda x, m, v: np.where(m, v, x),
            X,
            MASK[0],
            noise(),
        ),
        Case("masked-fill-keeps-dtype", ops.masked_fill, lambda x, m, v: np.where(m, 2, x), ROWS, ROWS > 0, 2.5),
        Case(
            "masked-scatter",
            (Tensor.masked_scatter, array_ops.MaskedScatter(), on_copy(Tensor.masked_scatter_)),
            lambda x, m, s: updated(x, m, s.flat[: m.sum()]),
            X,
            MASK,
            UPDATES,
        ),
        Case("nonzero", (ops.nonzero, ops.NonZero(), ops.argwhere, Tensor.nonzero, Tensor.argwhere), np.argwhere, MASK),
        Case("nonzero-by-axis", lambda x: mint.nonzero(x, as_tuple=True), np.nonzero, MASK),
    )


def scatter_cases(name, ufunc):
    title = name.title()
    rows = [on_copy(call) for call in (getattr(ops, f"scatter_{name}"), getattr(ops, f"Scatter{title}")())]
    yield Case(f"rows-{name}", rows, lambda x, i, u: updated(x, i, u, ufunc), X, ROWS, UPDATES)
    cells = [getattr(ops, f"tensor_scatter_{name}"), getattr(ops, f"TensorScatter{title}")()]
    cells += [on_copy(getattr(ops, f"scatter_nd_{name}")), on_copy(getattr(ops, f"ScatterNd{title}")())]
    cells += [getattr(Tensor, f"scatter_{name}")] if ufunc else []
    yield Case(
        f"cells-{name}", cells, lambda x, i, u: updated(x, tuple(i.T), u, ufunc), X, CELLS, UPDATES[:, 0], order=1
    )


class TestScattering(ValueTable):
    cases = (
        *[case for item in UFUNCS.items() for case in scatter_cases(*item)],
        Case(
            "integer-division",
            ops.tensor_scatter_div,
            lambda *_: np.int8([0, -3]),
            np.int8([100, -7]),
            np.int32([[0], [0], [1]]),
            np.int8([16, 16, 2]),
        ),
        Case(
            "into-zeros",
            (ops.scatter_nd, ops.ScatterNd()),
            lambda i, u, _: updated(0 * X, tuple(i.T), u, np.add),
            CELLS,
            noise(3),
            (3, 4),
        ),
        Case(
            "elements",
            (
                lambda x, i, u: ops.scatter(x, 1, i, u),
                ops.TensorScatterElements(1),
                lambda x, i, u: mint.scatter(x, 1, i, u),
                on_copy(lambda x, i, u: x.scatter_(1, i, u)),
            ),
            lambda x, i, u: updated(x, by_column(i), u[:, :2]),
            X,
            COLUMNS,
            UPDATES,
        ),
        Case(
            "elements-add",
            (
                ops.TensorScatterElements(1, "add"),
                ops.ScatterAddWithAxis(1),
                ops.TensorScatterElementsExt(1, reduce="add"),
                lambda x, i, u: mint.scatter_add(x, 1, i, u),
                lambda x, i, u: x.scatter_add(1, i, u),
                on_copy(lambda x, i, u: x.scatter_add_(1, i, u)),
            ),
            lambda x, i, u: updated(x, by_column(i), u, np.add),
            X,
            COLUMNS,
            noise(3, 2),
        ),
        Case(
            "elements-times-number",
            on_copy(lambda x, i: x.scatter_(1, i, value=3, reduce="multiply")),
            lambda x, i: updated(x, by_column(i), 3, np.multiply),
            X,
            COLUMNS,
        ),
        Case(
            "index-add",
            (
                lambda x, i, u: mint.index_add(x, 0, i, u / 2, alpha=2),
                lambda x, i, u: x.index_add(0, i, u),
                on_copy(ops.IndexAdd(0)),
                on_copy(ops.InplaceIndexAdd(0)),
                on_copy(lambda x, i, u: x.index_add(i, u, 0)),
                lambda x, i, u: ops.inplace_add(x, u, i),
                lambda x, _, u: ops.InplaceSub((2, 0, 2))(x, -u),
                lambda x, _, u: ops.InplaceAdd((2, 0, 2))(x, u),
            ),
            lambda x, i, u: updated(x, i, u, np.add),
            X,
            ROWS,
            UPDATES,
        ),
        Case(
            "index-copy",
            (
                ops.InplaceUpdateV2(),
                lambda x, i, u: x.inplace_update(u, i),
                lambda x, _, u: ops.InplaceUpdate((2, 0, 2))(x, u),
                on_copy(lambda x, i, u: x.index_copy_(0, i, u)),
            ),
            updated,
            X,
            ROWS,
            UPDATES,
        ),
        Case(
            "index-fill",
            (
                lambda x, i, v: ops.index_fill(x, 1, i, v),
                lambda x, i, v: array_ops.IndexFill()(x, Tensor(1), i, v),
                on_copy(lambda x, i, v: x.index_fill_(-1, i, v)),
            ),
            lambda x, i, v: updated(x, np.s_[:, i], v),
            X,
            np.int32([-1, 0, 3]),
            noise(),
        ),
        Case(
            "index-put",
            (
                lambda x, i, v: x.index_put(i, v, True),
                lambda x, i, v: array_ops.IndexPut(1)(x, v, i),
                on_copy(lambda x, i, v: x.index_put_(i, v, True)),
            ),
            lambda x, i, v: updated(x, i, v, np.add),
            X,
            tuple(CELLS.T),
            noise(1),
        ),
        Case(
            "put",
            (on_copy(Tensor.put_), on_copy(ops.put_)),
            lambda x, i, v: updated(x.ravel(), i, v).reshape(3, 4),
            X,
            np.int64([5, -1]),
            noise(2),
        ),
        Case(
            "itemset", (lambda x: x.itemset((1, 2), 9), lambda x: x.itemset(6, 9)), lambda x: updated(x, (1, 2), 9), X
        ),
        Case(
            "slice",
            (
                lambda x, u: ops.slice_scatter(x, u, 1, 1, None, 2),
                lambda x, u: inner.TensorCopySlices()(x, u, (0, 1), (3, 4), (1, 2)),
            ),
            lambda x, u: updated(x, np.s_[:, 1::2], u),
            X,
            noise(3, 2),
        ),
        Case(
            "select",
            (lambda x, u: ops.select_scatter(x, u, 1, -1), lambda x, u: x.select_scatter(u, 1, 3)),
            lambda x, u: updated(x, np.s_[:, 3], u),
            X,
            noise(3),
        ),
        Case(
            "stitch",
            inner.DynamicStitch(),
            lambda i, d: np.stack([d[1], 0 * d[1], d[0][0], d[0][1]]),
            (np.int32([2, 3]), np.array(0, np.int32)),
            (X[:2], X[2]),
        ),
    )


def segmented(reduce, empty):
    return lambda x, ids, count=3: np.stack(
        [reduce(x[ids == n], 0) if n in ids else np.full(x.shape[1:], empty, x.dtype) for n in range(count)]
    )


LARGEST, IDS, ASCENDING, SLICES = np.finfo(np.float32).max, np.int32([2, -1, 0, 2]), np.int64([0, 2, 2, 2]), noise(4, 2)


class TestSegments(ValueTable):
    cases = (
        Case("sum", (ops.unsorted_segment_sum, ops.UnsortedSegmentSum()), segmented(np.sum, 0), SLICES, IDS, 3),
        Case(
            "sum-by-cell",
            ops.unsorted_segment_sum,
            lambda x, i, n: np.float32(np.bincount(i.ravel(), x.ravel())),
            noise(3, 2),
            COLUMNS,
            4,
        ),
        Case(
            "prod",
            (ops.unsorted_segment_prod, ops.UnsortedSegmentProd(), Tensor.unsorted_segment_prod),
            segmented(np.prod, 1),
            SLICES,
            IDS,
            3,
        ),
        Case(
            "max",
            (ops.unsorted_segment_max, ops.UnsortedSegmentMax(), Tensor.unsorted_segment_max),
            segmented(np.max, -LARGEST),
            SLICES,
            IDS,
            3,
            order=0,
        ),
        Case(
            "min",
            (ops.unsorted_segment_min, ops.UnsortedSegmentMin(), Tensor.unsorted_segment_min),
            segmented(np.min, LARGEST),
            SLICES,
            IDS,
            3,
            order=0,
        ),
        Case("integer-min", ops.unsorted_segment_min, segmented(np.min, 2**31 - 1), IDS, IDS, 3),
        *[
            Case(
                f"sorted-{name}",
                getattr(array_ops, f"Segment{name}")(),
                segmented(getattr(np, name.lower()), name == "Prod"),
                SLICES,
                ASCENDING,
            )
            for name in ("Sum", "Prod", "Max", "Min", "Mean")
        ],
    )


def test_a_scatter_into_a_parameter_accumulates_over_calls(mode):
    table = Parameter(0 * X)
    for _ in range(2):
        result = mode.run(lambda: ops.ScatterAdd()(table, Tensor(ROWS), Tensor(UPDATES)))
    assert str(result) == str(table.asnumpy())
    assert_close(table, updated(0 * X, ROWS, 2 * UPDATES, np.add))


def test_a_refused_scatter_leaves_its_target_alone(mode):
    table = Parameter(X)
    with pytest.raises(IndexError, match="got 3"):
        mode.run(lambda rows: ops.scatter_update(table, rows, Tensor(UPDATES)), Tensor([0, 1, 3]))
    assert_close(table, X)


class TestRefusals(RefusalTable):
    refusals = (
        Refusal("coordinate", lambda: ops.gather_nd(Tensor(X), Tensor([[0, 4]])), RuntimeError, r"\[0, 4\)"),
        Refusal(
            "negative", lambda: ops.tensor_scatter_add(Tensor(X), Tensor([[0, -1]]), Tensor([1.0])), RuntimeError, "-1"
        ),
        Refusal("bool-sub", lambda: ops.scatter_sub(Tensor(MASK), Tensor(ROWS), Tensor(MASK)), TypeError, "Bool"),
        Refusal("too-deep", lambda: ops.gather_nd(Tensor(X), Tensor([[0, 0, 0]])), ValueError, "at most 2"),
        Refusal("updates", lambda: ops.scatter_add(Tensor(X), Tensor([0]), Tensor(X)), ValueError, "'updates'"),
        Refusal("float-index", lambda: ops.take(Tensor(X), Tensor([0.0])), TypeError, "'indices'"),
        Refusal("mask-dtype", lambda: ops.masked_select(Tensor(X), Tensor(X)), TypeError, "'mask'"),
        Refusal("mask-shape", lambda: Tensor(X)[Tensor([True])], ValueError, "mask"),
        Refusal("short-source", lambda: Tensor(X).masked_scatter(Tensor(MASK), Tensor([1.0])), ValueError, "'source'"),
        Refusal("id", lambda: ops.unsorted_segment_sum(Tensor(X), Tensor(ROWS), 2), RuntimeError, "'segment_ids'"),
        Refusal("unsorted", lambda: array_ops.SegmentSum()(Tensor(X), Tensor(ROWS)), ValueError, "ascending"),
        Refusal(
            "long-sequence",
            lambda: ops.reverse_sequence(Tensor(X), Tensor([5, 0, 0]), 1),
            RuntimeError,
            "'seq_lengths'",
        ),
    )


@pytest.mark.parametrize(
    "write", [lambda p, x: ops.scatter_add(p, Tensor([0]), x), ops.assign_add, lambda p, x: ops.assign_sub(p, -x)]
)
def test_the_result_of_a_write_follows_the_parameter_only_eagerly(write, mode):
    total = Parameter(ops.zeros(1))
    first, _ = [mode.run(lambda x: write(total, x), ops.ones(1)) for _ in range(2)]
    assert (first.item(), total.item()) == (1 if mode.is_graph else 2, 2)


@pytest.mark.parametrize("write", [ops.scatter_add, lambda p, i, x: ops.index_add(p, i, x, 0)])
def test_updates_of_a_parameter_have_a_gradient(write, mode):
    total = Parameter(ops.zeros(3))
    gradient = ops.grad(lambda x: write(total, Tensor([2, 0]), x) * Tensor([1.0, 2.0, 3.0]))
    assert_close(mode.run(gradient, ops.ones(2)), np.float32([3, 1]))
