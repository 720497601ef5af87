import numpy as np
import pytest
import scipy.linalg

import mindspore as ms
from mindspore import Tensor, mint, nn, ops
from mindspore.ops.operations import _grad_ops as G
from sporeling.lib.linalg import matrices
from tests.harness import Case, Refusal, RefusalTable, ValueTable, assert_close, noise


def values(*shape):
    """Complex double precision tests the conjugates in each derivative, and leaves no doubt about rounding."""
    return noise(*shape, dtype=np.complex128)


def h(x):
    return x.conj().swapaxes(-1, -2) if isinstance(x, np.ndarray) else matrices.adjoint(x)


SQUARE, STACK, RHS, TALL, WIDE = values(3, 3), values(2, 3, 3), values(3, 2), values(4, 2), values(2, 4)
REAL = noise(2, 3, 3) + 3 * np.eye(3, dtype="f")
LOWER, EYE = np.tril(SQUARE), np.eye(3)
LU, PIVOTS = scipy.linalg.lu_factor(SQUARE)


def svd_invariants(s, u, v):
    rank = s.shape[-1]
    return s, u[:, :rank] * (s * s) @ h(v[:, :rank]), u[:, rank:] @ h(u[:, rank:]), v[:, rank:] @ h(v[:, rank:])


def numpy_svd(x, complete):
    u, s, vh = np.linalg.svd(x, complete)
    return svd_invariants(s, u, h(vh))


def qr_invariants(q, r):
    return q[:, :2], q[:, 2:] @ h(q[:, 2:]), r


def eigen_invariants(w, v):
    return w, abs(v)


def banded_solve(d, b):
    return np.linalg.solve(np.diag(d[0, :-1], 1) + np.diag(d[1]) + np.diag(d[2, 1:], -1), b)


def reflections(x, tau):
    v = np.tril(x, -1) + np.eye(*x.shape)
    first, second = [np.eye(len(x)) - t * np.outer(column, column.conj()) for t, column in zip(tau, v.T)]
    return first @ second


def numpy_lu(x):
    lu, pivots, _ = scipy.linalg.lapack.zgetrf(x)
    order = np.arange(len(x), dtype=np.int32)
    for row, pivot in enumerate(pivots):
        order[[row, pivot]] = order[[pivot, row]]
    return lu, order


class TestSolvers(ValueTable):
    cases = (
        Case("inverse", (ops.inverse, ops.MatrixInverse(), nn.MatInverse(), mint.linalg.inv), np.linalg.inv, STACK),
        Case("nan", (ops.inverse, ops.cholesky), lambda x: x * np.nan, np.array([[np.nan, 1], [1, 1]])),
        Case("inverse-real", Tensor.inverse, np.linalg.inv, REAL),
        Case("det", (ops.det, ops.MatrixDeterminant(), nn.MatDet(), Tensor.det), np.linalg.det, STACK),
        Case("det-singular", ops.det, np.linalg.det, np.array([[1.0, 2], [2, 4]]), order=1),
        Case(
            "slogdet", (ops.slogdet, ops.LogMatrixDeterminant()), lambda x: list(np.array(np.linalg.slogdet(x))), STACK
        ),
        Case("logdet", ops.logdet, lambda x: np.log(np.linalg.det(x)), REAL),
        Case("solve", (ops.matrix_solve, ops.MatrixSolve()), np.linalg.solve, STACK, RHS),
        Case(
            "triangular",
            ops.MatrixTriangularSolve(True, True),
            lambda a, b: np.linalg.solve(h(np.tril(a)), b),
            STACK,
            RHS,
        ),
        Case(
            "unit",
            lambda b, a: mint.triangular_solve(b, a, True, True, True),
            lambda b, a: (np.linalg.solve((np.triu(a, 1) + EYE).T, b), a),
            RHS,
            SQUARE,
        ),
        Case("tridiagonal", ops.TridiagonalSolve(), banded_solve, values(3, 4), TALL),
        *[Case(f"pinv {x.shape}", ops.pinv, np.linalg.pinv, x) for x in (TALL, WIDE)],
        Case("pinv-cut", lambda x: ops.pinv(x, atol=0.5), lambda x: np.diag([0.5, 0]), np.diag([2, 0.1]), order=0),
        Case("lstsq", (ops.lstsq, ops.Lstsq()), lambda a, b: np.linalg.lstsq(a, b, None)[0], TALL, values(4, 3)),
        Case(
            "ridge",
            ops.MatrixSolveLs(),
            lambda a, b, r: np.linalg.solve(h(a) @ a + r * EYE, h(a) @ b),
            SQUARE,
            RHS,
            2.0,
        ),
        *[Case(f"power {n}", ops.matrix_power, np.linalg.matrix_power, STACK, n, order=1) for n in (0, 5, -2)],
        Case("exp", (ops.matrix_exp, ops.MatrixExp()), scipy.linalg.expm, STACK),
        Case("log", ops.MatrixLogarithm(), scipy.linalg.logm, SQUARE, order=1),
    )


class TestFactorizations(ValueTable):
    cases = (
        Case("cholesky", lambda x: ops.cholesky(x @ h(x)), lambda x: np.linalg.cholesky(x @ h(x)), STACK),
        Case("upper", lambda x: ops.Cholesky(True)(x @ h(x)), lambda x: h(np.linalg.cholesky(x @ h(x))), REAL, order=1),
        Case(
            "cholesky-inverse", (ops.cholesky_inverse, ops.CholeskyInverse()), lambda x: np.linalg.inv(x @ h(x)), LOWER
        ),
        Case("cholesky-solve", ops.CholeskySolve(True), lambda b, u: np.linalg.solve(h(u) @ u, b), RHS, LOWER.T),
        *[Case(f"lu {x.shape}", ops.Lu(), numpy_lu, x) for x in (TALL, WIDE)],
        Case("lu-solve", (ops.lu_solve, ops.LuSolve()), lambda b, *_: np.linalg.solve(SQUARE, b), RHS, LU, PIVOTS + 1),
        Case(
            "lu-unpack",
            (ops.lu_unpack, ops.LuUnpack()),
            lambda *_: [x + 0j for x in scipy.linalg.lu(SQUARE)],
            LU,
            PIVOTS + 1,
        ),
        Case("unpack-grad", G.LuUnpackGrad(True, True), lambda a, b, _: (np.tril(a, -1), np.triu(b)), *STACK, LU),
        *[Case(f"qr {x.shape}", (ops.qr, ops.Qr(), Tensor.qr), np.linalg.qr, x) for x in (TALL, WIDE)],
        Case(
            "qr-complete",
            lambda x: qr_invariants(*x.qr(False)),
            lambda x: qr_invariants(*np.linalg.qr(x, "complete")),
            TALL,
        ),
        Case("geqrf", (ops.geqrf, ops.Geqrf()), lambda x: scipy.linalg.qr(x, mode="raw")[0], TALL, order=0),
        Case("orgqr", (ops.orgqr, ops.Orgqr()), lambda x, tau: reflections(x, tau)[:, :2], TALL, values(2)),
        Case("ormqr", ops.Ormqr(False, True), lambda x, tau, y: y @ h(reflections(x, tau)), TALL, values(2), WIDE),
        *[
            Case(f"svd {x.shape}", lambda x, complete: svd_invariants(*ops.svd(x, complete)), numpy_svd, x, complete)
            for x, complete in ((TALL, False), (WIDE, True))
        ],
        Case("singular-values", lambda x: ops.Svd(compute_uv=False)(x)[0], lambda x: np.linalg.svd(x)[1], REAL),
        Case("svd-nan", lambda x: x.svd(compute_uv=False), lambda x: np.full(3, np.nan), EYE * np.nan),
        Case(
            "eigh",
            (
                lambda x: eigen_invariants(*ops.Eigh()(x + h(x))),
                lambda x: eigen_invariants(*ops.SelfAdjointEig()(x + h(x))),
            ),
            lambda x: (np.linalg.eigvalsh(x + h(x)) + 0j, abs(np.linalg.eigh(x + h(x))[1])),
            STACK,
        ),
        Case("eig", lambda x: eigen_invariants(*ops.eig(x)), lambda x: eigen_invariants(*np.linalg.eig(x)), SQUARE),
        Case("eigvals", (ops.eigvals, lambda x: ops.Eig()(x)[0]), lambda x: np.linalg.eigvals(x) + 0j, SQUARE.real),
    )


def test_the_cholesky_gradient_class_agrees_with_differentiation():
    x = Tensor(REAL @ h(REAL))
    assert_close(G.CholeskyGrad()(ops.cholesky(x), Tensor(np.ones_like(REAL))), ms.grad(ops.cholesky)(x).asnumpy())


@pytest.mark.parametrize("function", [ops.inverse, ops.cholesky, ops.matrix_exp, ops.pinv, ops.cholesky_inverse])
def test_an_empty_stack_stays_empty(function):
    assert function(Tensor(REAL[:0])).shape == (0, 3, 3)


class TestRefusals(RefusalTable):
    refusals = (
        Refusal("singular", lambda: ops.inverse(Tensor(EYE * 0)), RuntimeError, "singular"),
        Refusal("indefinite", lambda: ops.cholesky(Tensor(-EYE)), RuntimeError, "positive definite"),
        Refusal("not-square", lambda: ops.det(Tensor(TALL)), ValueError, r"square.*\(4, 2\)"),
        Refusal("rows", lambda: ops.matrix_solve(Tensor(SQUARE), Tensor(TALL)), ValueError, "equally many rows"),
        Refusal("pivot", lambda: ops.lu_unpack(Tensor(LU), Tensor([0, 1, 2])), IndexError, "pivots"),
        Refusal("geqrf", lambda: ms.grad(ops.geqrf)(Tensor(REAL)), NotImplementedError, "no gradient"),
    )
