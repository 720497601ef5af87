import numpy as np
import pytest
import scipy.fft
import scipy.linalg
import scipy.optimize

from mindspore import Tensor
from mindspore.scipy import fft, linalg, optimize
from tests.harness import Case, ValueTable, assert_close, noise

A, TALL, V = noise(3, 3, dtype=np.float64), noise(4, 3, dtype=np.float64), noise(3, dtype=np.float64)
POSITIVE = A @ A.T + np.eye(3)


def same(name, call, *inputs, order=1):
    """`call` takes the module, so that one expression serves as the spelling and as the reference."""
    return Case(name, lambda *x: call(linalg, *x), lambda *x: call(scipy.linalg, *x), *inputs, order=order)


def pencil(module, a, b, kind):
    values, vectors = module.eigh(a + a.T, b + b.T, type=kind)
    return values, abs(vectors)


class TestScipy(ValueTable):
    cases = (
        same("inv", lambda m, a: m.inv(a), np.array([[1, 2], [3, 4]])),
        same("det", lambda m, a: m.det(a), A),
        same("block_diag", lambda m, a, v: m.block_diag(a, v), TALL, V),
        same("triangular", lambda m, a, v: m.solve_triangular(a, v, 1, True), A, V),
        same("cholesky", lambda m, a, v: m.cho_solve(m.cho_factor(a + a.T), v), POSITIVE, V),
        same("lu", lambda m, a: m.lu(a, True), TALL),
        same("lu_solve", lambda m, a, v: m.lu_solve(m.lu_factor(a), v, 1), A, V),
        *[same(f"eigh {kind}", pencil, A, POSITIVE, kind) for kind in (1, 2, 3)],
        Case(
            "lstsq",
            lambda *x: linalg.lstsq(*x, driver="gelsd"),
            lambda *x: (*np.linalg.lstsq(*x, None)[:2], np.int64(3), np.linalg.svd(x[0])[1]),
            TALL,
            TALL[:, :2] ** 2,
            order=1,
        ),
        Case("dct", fft.dct, lambda *x: scipy.fft.dct(*x, norm="ortho"), TALL, 2, 5, 0),
        Case("idct", fft.idct, lambda *x: scipy.fft.idct(*x, norm="ortho"), TALL, 1),
        Case("dctn", fft.dctn, lambda *x: scipy.fft.dctn(*x, norm="ortho"), TALL),
        Case("idctn", fft.idctn, lambda *x: scipy.fft.idctn(*x, norm="ortho"), TALL, 3, (2,)),
        Case("assignment", optimize.linear_sum_assignment, scipy.optimize.linear_sum_assignment, TALL, True),
    )


def bowl(x, center):
    return ((x - center) ** 2 * Tensor([1.0, 4, 9])).sum()


@pytest.mark.parametrize("method", ["BFGS", "LBFGS"])
def test_minimize_finds_the_bottom(method):
    found = optimize.minimize(bowl, Tensor(np.zeros(3)), (Tensor(V),), method, tol=1e-9)
    assert_close(found.x, V, 1e-5)


def test_a_line_search_goes_down():
    found = optimize.line_search(lambda x: bowl(x, 0), Tensor(V), Tensor(-3 * V))
    assert not found.failed
    assert found.a_k == pytest.approx(1 / 3)
