import numpy as np
import pytest
import scipy.sparse
import scipy.special

from mindspore import COOTensor, CSRTensor, RowTensor, Tensor, grad, jit, nn, ops
from mindspore.ops.operations import _grad_ops as G
from tests.harness import Case, Refusal, RefusalTable, ValueTable, assert_close, noise

SHAPE = (3, 4)
PLACES, VALUES = np.array([[2, 1], [0, 3], [0, 0], [2, 2]]), noise(4)
OTHER_PLACES, OTHER_VALUES = np.array([[0, 0], [1, 2]]), noise(2)
POINTERS, COLUMNS = np.array([0, 2, 2, 4]), np.array([0, 3, 1, 2])
DENSE, RIGHT, ORDER = noise(3, 4), noise(4, 2), [2, 1, 0, 3]
A, B = (PLACES, VALUES, SHAPE), (OTHER_PLACES, OTHER_VALUES, SHAPE)
CSR = (POINTERS, COLUMNS, VALUES, SHAPE)
FIVE = (np.array(SHAPE), np.array([0, 4]), POINTERS, COLUMNS, VALUES)
STACK = (np.array([2, 2, 3]), np.array([0, 1, 4]), np.array([0, 0, 1, 0, 2, 3]), np.array([2, 0, 1, 1]), VALUES)


def dense(indices, values, shape):
    result = np.zeros(shape, values.dtype)
    np.add.at(result, tuple(indices.T), values)
    return result


def unpacked(pointers, columns, values, shape):
    return scipy.sparse.csr_array((values, columns, pointers), shape).toarray()


X, Y, C = dense(*A), dense(*B), unpacked(*CSR)
S = dense(np.array([[0, 1, 2], [1, 0, 0], [1, 0, 1], [1, 1, 1]]), VALUES, (2, 2, 3))


def gives(name, spellings, expected, *inputs):
    return Case(name, spellings, lambda *_: expected, *inputs, order=1)


def densely(operator):
    """Follow an operator that gives indices, values and perhaps a shape, or five tensors, with a conversion."""

    def call(*args):
        parts = operator(*args)
        return ops.CSRSparseMatrixToDense()(*parts) if len(parts) == 5 else ops.SparseToDense()(*(*parts, SHAPE)[:3])

    return call


def on_csr(function):
    def call(pointers, columns, values, shape, *rest):
        result = function(CSRTensor(pointers, columns, values, shape), *rest)
        return result if isinstance(result, Tensor) else result.to_dense()

    return call


def on_pair(function):
    return lambda *parts: function(COOTensor(*parts[:3]), COOTensor(*parts[3:])).to_dense()


def softmax(x):
    return np.nan_to_num(scipy.special.softmax(np.where(x != 0, x, -1e30), -1)) * (x != 0)


ROWS, SEGMENTS = np.array([0, 2, 2]), np.array([0, 0, 2])
SUMS = np.stack([DENSE[0] + DENSE[2], DENSE[0] * 0, DENSE[2]])


def segment_cases(kind, divisor):
    scale = np.float32([[divisor], [1], [1]])
    counted = getattr(ops, f"SparseSegment{kind}WithNumSegments")()
    spellings = getattr(ops, f"SparseSegment{kind}")(), lambda *args: counted(*args, 3)
    yield gives(kind, spellings, SUMS / scale, DENSE, ROWS, SEGMENTS)
    back = np.stack([DENSE[0] / divisor, DENSE[0] * 0, DENSE[0] / divisor + DENSE[2]])
    yield gives(f"{kind}-grad", getattr(G, f"SparseSegment{kind}Grad")(), back, DENSE, ROWS, SEGMENTS, 3)


class TestCoordinates(ValueTable):
    cases = (
        gives("to-dense", (ops.SparseToDense(), lambda *x: nn.SparseToDense()(COOTensor(*x))), X, *A),
        gives("to-csr", lambda *x: COOTensor(*x).to_csr().to_tuple()[:3], (POINTERS, COLUMNS, VALUES[ORDER]), *A),
        Case("from-dense", lambda x: x.to_csr().to_coo().to_dense(), lambda x: x, X, order=0),
        gives(
            "default",
            ops.SparseToDenseV2(),
            np.float32([2, 5, 2]),
            np.array([2, 0]),
            (3,),
            *map(np.array, np.float32([2, 5])),
        ),
        gives(
            "rows",
            lambda *x: ops.row_tensor_add(RowTensor(*x), RowTensor(*x)).to_dense(),
            np.stack([2 * DENSE[0], 0 * DENSE[0]]),
            ROWS[:1],
            DENSE[:1],
            (2, 4),
        ),
        gives("dense-add", (ops.SparseTensorDenseAdd(), lambda *x: COOTensor(*x[:3]) + x[3]), X + DENSE, *A, DENSE),
        gives("matmul", (ops.SparseTensorDenseMatmul(), nn.SparseTensorDenseMatmul()), X @ RIGHT, *A, RIGHT),
        gives("adjoint", ops.SparseTensorDenseMatmul(True, True), X.T @ DENSE, *A, DENSE.T),
        gives("addmm", ops.SparseAddmm(), 2 * X @ RIGHT + 3 * DENSE[:, :2], *A, RIGHT, DENSE[:, :2], 2, 3),
        gives("cwise-add", ops.SparseDenseCwiseAdd(), VALUES + DENSE[0, PLACES[:, 1]], *A, DENSE[0]),
        gives("cwise-mul", ops.SparseDenseCwiseMul(), VALUES * DENSE[tuple(PLACES.T)], *A, DENSE),
        gives("cwise-div", ops.SparseDenseCwiseDiv(), VALUES / DENSE[PLACES[:, 0], 0], *A, DENSE[:, :1]),
        gives("add", densely(lambda *x: ops.SparseAdd()(*x, Tensor(0.0))), X + Y, *A, *B),
        gives("threshold", on_pair(lambda a, b: ops.coo_add(a, b, Tensor(99.0))), (X + Y) * (X * Y == 0), *A, *B),
        gives("subtract", on_pair(lambda a, b: (a - b).coalesce()), X - Y, *A, *B),
        gives("maximum", densely(ops.SparseSparseMaximum()), np.maximum(X, Y), *A, *B),
        gives("minimum", densely(ops.SparseSparseMinimum()), np.minimum(X, Y), *A, *B),
        gives("concat", on_pair(lambda *x: ops.coo_concat(x, -1)), np.hstack([X, Y]), *A, *B),
        gives("concat-class", densely(ops.SparseConcat()), np.vstack([X, Y]), *zip(A, B)),
        gives("slice", densely(ops.SparseSlice()), X[1:, 1:3], *A, (1, 1), (9, 2)),
        gives("split", densely(lambda *x: ops.SparseSplit(2)(0, *x)[::2]), X[:2], *A),
        gives("reorder", ops.SparseReorder(), (PLACES[ORDER], VALUES[ORDER]), *A),
        gives(
            "reshape",
            ops.SparseReshape(),
            (np.array([[1, 3], [0, 3], [0, 0], [1, 4]]), np.array([2, 6])),
            PLACES,
            SHAPE,
            (-1, 6),
        ),
        gives("softmax", ops.SparseSoftmax(), softmax(X)[tuple(PLACES.T)], *A),
        gives(
            "fill",
            densely(lambda *x: ops.SparseFillEmptyRows()(*x)[:2]),
            X + dense(np.array([[1, 0]]), noise(1), SHAPE),
            *A,
            noise(1),
        ),
        gives("fill-grad", G.SparseFillEmptyRowsGrad(), (VALUES[[3, 0]], VALUES[1:3].sum()), np.array([3, 0]), VALUES),
        gives(
            "add-grad",
            G.SparseAddGrad(),
            (VALUES, VALUES[2] * np.float32([1, 0])),
            VALUES,
            PLACES,
            OTHER_PLACES,
            PLACES,
        ),
        gives(
            "slice-grad",
            G.SparseSliceGrad(),
            np.float32([0, 0, 0, 7]),
            np.float32([7]),
            PLACES,
            np.array([1, 2]),
            np.array([[1, 0]]),
        ),
        gives(
            "count",
            densely(ops.SparseCountSparseOutput()),
            np.float32([[1, 1], [0, 0], [0, 2]]),
            PLACES,
            np.array([1, 0, 1, 1]),
            SHAPE,
            noise(0),
        ),
        gives(
            "ragged",
            densely(ops.RaggedTensorToSparse(np.int64)),
            np.stack([VALUES[:3] * [1, 0, 0], VALUES[1:]]).astype("f"),
            [np.array([0, 1, 4])],
            VALUES,
        ),
        gives(
            "sets",
            densely(ops.DenseToSparseSetOperation("a-b")),
            np.array([[2, 0], [3, 4], [5, 0]]),
            np.array([[1, 2], [4, 3], [5, 5]]),
            PLACES,
            np.array([7, 1, 9, 8]),
            SHAPE,
        ),
        gives(
            "coalesce",
            ops.coalesce,
            (np.array([[0, 2]]), np.float32([VALUES[:2].sum(), VALUES[2]]), np.array([3])),
            SEGMENTS[None],
            VALUES[:3],
            (3,),
        ),
        gives("set-size", ops.SetSize(), np.int32([2, 0, 1]), PLACES, np.array([7, 1, 9, 7]), SHAPE),
        gives(
            "dense-sets",
            densely(ops.DenseToDenseSetOperation("union")),
            np.array([[1, 2, 3]]),
            np.array([[3, 1]]),
            np.array([[2, 3, 3]]),
        ),
        gives(
            "ragged-dense",
            ops.RaggedTensorToTensor(["FIRST_DIM_SIZE", "VALUE_ROWIDS"]),
            np.float32([[VALUES[0]], [noise()], [VALUES[2]]]),
            (-1, 1),
            VALUES[:3],
            noise(),
            [np.array(3), SEGMENTS],
        ),
        *segment_cases("Sum", 1),
        *segment_cases("Mean", 2),
        *segment_cases("SqrtN", 2**0.5),
    )


class TestCompressed(ValueTable):
    cases = (
        gives("to-dense", (on_csr(ops.csr_to_dense), on_csr(ops.csr_to_coo)), C, *CSR),
        gives("mul", on_csr(ops.csr_mul), C * DENSE, *CSR, DENSE),
        gives("div", (on_csr(ops.csr_div), ops.CSRDiv()), VALUES / DENSE[C != 0], *CSR, DENSE),
        gives("mv", (on_csr(ops.csr_mv), ops.CSRMV(), ops.CSRMM()), C @ RIGHT[:, :1], *CSR, RIGHT[:, :1]),
        gives("sum", (on_csr(ops.csr_reduce_sum), ops.CSRReduceSum()), C.sum(1, keepdims=True), *CSR, 1),
        gives("mm", on_csr(lambda x: ops.csr_mm(x, x, trans_a=True)), C.T @ C, *CSR),
        gives("add", on_csr(lambda x: ops.csr_add(x, -x, 3, 1)), 2 * C, *CSR),
        gives("softmax", on_csr(lambda x: ops.csr_softmax(x, x.dtype)), softmax(C), *CSR),
        gives("gather", ops.csr_gather, DENSE[C != 0], POINTERS, COLUMNS, DENSE, SHAPE),
        gives("pointers", lambda p: ops.coo2csr(ops.csr2coo(p, 4), 3), POINTERS, POINTERS),
        gives(
            "round-trip",
            lambda *x: ops.SparseTensorToCSRSparseMatrix()(*ops.CSRSparseMatrixToSparseTensor()(*x)),
            STACK,
            *STACK,
        ),
        gives("from-dense", ops.DenseToCSRSparseMatrix(), FIVE, C, np.argwhere(C)),
        gives("count", ops.SparseMatrixNNZ(), np.int32([1, 3]), *STACK),
        gives("transpose", densely(ops.SparseMatrixTranspose()), S.swapaxes(1, 2), *STACK),
        gives("stack-softmax", densely(lambda *x: ops.SparseMatrixSoftmax(x[4].dtype)(*x)), softmax(S), *STACK),
        gives("stack-add", densely(ops.SparseMatrixAdd()), 5 * S, *STACK, *STACK, 2, 3),
        gives("stack-dense", ops.SparseMatrixMatMul(transpose_x2=True), S @ S.swapaxes(1, 2), *STACK, S),
        gives("stack-sparse", densely(ops.SparseMatrixSparseMatMul(True)), S.swapaxes(1, 2) @ S, *STACK, *STACK),
    )


@pytest.mark.parametrize(
    "name",
    sorted(
        name[4:]
        for name in ops.__all__
        if name[:4] == "coo_" and hasattr(ops, name[4:]) and name[4:] not in ("add", "concat")
    ),
)
def test_functions_of_values_leave_the_places(name):
    expected = getattr(ops, name)(Tensor(VALUES)).asnumpy()
    assert_close(getattr(ops, f"coo_{name}")(COOTensor(*map(Tensor, A[:2]), SHAPE)).values, expected)
    assert_close(getattr(ops, f"csr_{name}")(CSRTensor(*map(Tensor, CSR[:3]), SHAPE)).values, expected)


def test_a_product_is_added_entry_by_entry():
    parts = [Tensor(x) for x in (OTHER_PLACES.T, OTHER_VALUES, SHAPE, PLACES.T, VALUES, SHAPE, noise(4, 4), 2, 3)]
    indices, values, _ = ops.Sspaddmm()(*parts)
    assert_close(dense(indices.asnumpy().T, values.asnumpy(), SHAPE), 3 * Y + 2 * X @ noise(4, 4))


def test_the_hub_of_a_star_is_ordered_last():
    star = scipy.sparse.csr_array(np.eye(5) + np.eye(5)[0])
    parts = [Tensor(x) for x in ((5, 5), (0, star.nnz), star.indptr, star.indices, star.data)]
    order = ops.SparseMatrixOrderingAMD()(*parts).asnumpy()
    assert sorted(order) == [0, 1, 2, 3, 4]
    assert 0 in order[-2:]


def test_a_tensor_may_have_no_entries():
    empty = Tensor(DENSE * 0).to_csr()
    assert_close(empty.mm(Tensor(RIGHT)), np.zeros((3, 2), "f"))
    assert_close((empty + empty).to_dense(), DENSE * 0)


class TestRefusals(RefusalTable):
    refusals = (
        Refusal(
            "outside", lambda: ops.SparseToDense()(Tensor(PLACES), Tensor(VALUES), (3, 3)), IndexError, r"\[0, 3\)"
        ),
        Refusal("count", lambda: COOTensor(Tensor(PLACES), Tensor(OTHER_VALUES), SHAPE), ValueError, "a row for each"),
        Refusal("pointers", lambda: ops.csr2coo(Tensor([0, 3, 2]), 2), ValueError, "must rise"),
        Refusal("float-indices", lambda: COOTensor(Tensor(RIGHT), Tensor(VALUES), SHAPE), TypeError, "'indices'"),
        Refusal("dense", lambda: ops.csr_sin(Tensor(DENSE)), TypeError, "csr_sin.*CSRTensor"),
    )


def test_sparse_tensors_pass_through_compiled_functions():
    double = jit(lambda x: x * 2)
    for values in (VALUES, -VALUES):
        assert_close(
            double(COOTensor(Tensor(PLACES), Tensor(values), SHAPE)).to_dense(), dense(PLACES, 2 * values, SHAPE)
        )


def test_the_gradient_of_a_sparse_tensor_is_in_its_places():
    found = grad(lambda x: x.to_dense() * Tensor(DENSE))(COOTensor(Tensor(PLACES), Tensor(VALUES), SHAPE))
    assert_close(found.to_dense(), DENSE * (X != 0))
