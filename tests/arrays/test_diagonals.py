import numpy as np

import mindspore as ms
from mindspore import Tensor, mint, ops
from mindspore.ops.operations import _inner_ops as inner, array_ops, math_ops
from tests.harness import Case, Refusal, RefusalTable, ValueTable, noise

X, V, TALL = noise(2, 3, 4), noise(3), noise(7, 2)
M = np.arange(1, 13, dtype=np.float32).reshape(3, 4)
BANDS = {
    "RIGHT_LEFT": [[0, 3, 8], [2, 7, 12], [1, 6, 11], [5, 10, 0]],
    "LEFT_RIGHT": [[3, 8, 0], [2, 7, 12], [1, 6, 11], [0, 5, 10]],
    "LEFT_LEFT": [[3, 8, 0], [2, 7, 12], [1, 6, 11], [5, 10, 0]],
    "RIGHT_RIGHT": [[0, 3, 8], [2, 7, 12], [1, 6, 11], [0, 5, 10]],
}
IN_BAND = np.triu(np.tril(np.ones((3, 4), bool), 2), -1)


def filled(x, wrap):
    result = x.copy()
    np.fill_diagonal(result, 5, wrap)
    return result


def with_diagonal(x, src):
    result = x.copy()
    result[[0, 1], :, [1, 2]] = src.T
    return result


def band_cases(align):
    packed, k = np.float32(BANDS[align]), (-1, 2)
    yield Case(
        f"part-{align}",
        (
            lambda x: ops.matrix_diag_part(x, k, 0, align),
            lambda x: ops.MatrixDiagPartV3(align)(x, Tensor(k), Tensor(0.0)),
        ),
        lambda _: packed,
        M,
        order=1,
    )
    yield Case(
        f"make-{align}",
        (
            lambda x: ops.matrix_diag(x, k, 3, 4, 9, align),
            lambda x: ops.MatrixDiagV3(align)(x, Tensor(k), Tensor(3), Tensor(4), Tensor(9.0)),
        ),
        lambda _: np.where(IN_BAND, M, 9),
        packed,
        order=1,
    )
    yield Case(
        f"set-{align}",
        ops.MatrixSetDiagV3(align),
        lambda x, *_: np.where(IN_BAND, M, x),
        X[0],
        packed,
        np.int32(k),
        order=1,
    )


class TestDiagonals(ValueTable):
    cases = (
        Case(
            "tril",
            (lambda x: ops.tril(x, -1), ops.Tril(-1), lambda x: x.tril(-1), lambda x: mint.tril(x, -1)),
            lambda x: np.tril(x, -1),
            X,
        ),
        Case("triu", (lambda x: ops.triu(x, 1), ops.Triu(1), lambda x: x.triu(1)), lambda x: np.triu(x, 1), X),
        Case("triu-bool", ops.triu, np.triu, X > 0),
        Case("tril-of-infinity", ops.tril, np.tril, np.full((2, 2), np.inf, np.float32)),
        Case("band", (ops.matrix_band_part, ops.MatrixBandPart()), lambda x, *_: np.triu(x, -1), X, 1, np.array(-1)),
        Case(
            "tril-indices",
            (lambda: ops.tril_indices(3, 4, -1, dtype=ms.int32), ops.TrilIndices(3, 4, -1)),
            lambda: np.int32(np.argwhere(np.tri(3, 4, -1)).T),
        ),
        Case(
            "triu-indices",
            (lambda: ops.triu_indices(2, 2, dtype=ms.int32), ops.TriuIndices(2, 2)),
            lambda: np.int32([[0, 0, 1], [0, 1, 1]]),
        ),
        *[
            Case(
                f"diagonal-{k}",
                (
                    lambda x, k=k: ops.diagonal(x, k, 2, 1),
                    math_ops.Diagonal(k, -1, 1),
                    lambda x, k=k: x.diagonal(k, axis1=2, axis2=1),
                ),
                lambda x, k=k: x.diagonal(k, 2, 1),
                X,
                order=1,
            )
            for k in (-9, -2, 0, 1, 3)
        ],
        Case(
            "diagonal-scatter",
            (lambda x, s: ops.diagonal_scatter(x, s, 1, 0, 2), lambda x, s: x.diagonal_scatter(s, -1, 2, 0)),
            with_diagonal,
            X,
            noise(3, 2),
        ),
        Case(
            "embed",
            (
                lambda v: ops.diag_embed(v, -1),
                lambda v: ops.diagflat(v, -1),
                lambda v: mint.diag(v, -1),
                lambda v: v.diag(-1),
                lambda v: ops.matrix_diag(v, -1),
            ),
            lambda v: np.diag(v, -1),
            V,
        ),
        Case(
            "embed-elsewhere",
            lambda x: ops.diag_embed(x, 1, 2, 0),
            lambda x: np.stack([np.diag(v, 1).T for v in x], 1),
            M,
        ),
        Case(
            "diag-of-matrix",
            (lambda x: mint.diag(x, 1), lambda x: ops.matrix_diag_part(x, 1)),
            lambda x: np.diag(x, 1),
            M,
        ),
        Case("tensor-diag", (ops.diag, ops.Diag(), Tensor.diag), lambda x: np.diag(x.ravel()).reshape(3, 4, 3, 4), M),
        Case("tensor-diag-part", ops.DiagPart(), lambda x: np.einsum("ijij->ij", x), noise(2, 3, 2, 3)),
        Case("fill", (ops.FillDiagonal(5), lambda x: x.fill_diagonal(5)), lambda x: filled(x, False), TALL),
        Case("fill-wrapping", ops.FillDiagonal(5, True), lambda x: filled(x, True), TALL),
        Case("fill-cube", array_ops.FillDiagonal(5), lambda x: filled(x, False), noise(3, 3, 3)),
        Case(
            "assisted",
            lambda v, e: inner.MatrixDiagPart()(inner.MatrixSetDiag()(inner.MatrixDiag()(v, e), 2 * v, e), e),
            lambda v, e: 2 * v,
            V,
            np.eye(3, dtype=np.float32),
        ),
        *[case for align in BANDS for case in band_cases(align)],
    )


class TestRefusals(RefusalTable):
    refusals = (
        Refusal("vector", lambda: ops.tril(Tensor(V)), ValueError, "2 dimensions"),
        Refusal("one-axis", lambda: ops.diagonal(Tensor(M), 0, 1, -1), ValueError, "twice"),
        Refusal("src", lambda: ops.diagonal_scatter(Tensor(M), Tensor(V), 2), ValueError, "'src'"),
        Refusal("halves", lambda: ops.DiagPart()(Tensor(M)), ValueError, "equal halves"),
        Refusal("outside", lambda: ops.matrix_diag_part(Tensor(M), 4), ValueError, "'k'"),
        Refusal("reversed-band", lambda: ops.matrix_diag_part(Tensor(M), (1, 0)), ValueError, "'k'"),
    )


def test_the_diagonal_of_a_transpose_is_a_view():
    x = ops.zeros((3, 4))
    ops.diagonal(x.T, -1)[:] = 1
    assert x.tolist() == np.eye(3, 4, 1).tolist()


def test_grids_do_not_follow_their_vectors():
    x = Tensor([1, 2])
    rows, columns = ops.meshgrid(x, x, indexing="ij")
    x[0], rows[0, 0] = 7, 9
    assert (rows.tolist(), columns.tolist(), x.tolist()) == ([[9, 1], [2, 2]], [[1, 2], [1, 2]], [7, 2])
