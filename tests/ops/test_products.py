from functools import partial

import numpy as np
import scipy.spatial.distance as distance

import mindspore as ms
from mindspore import Tensor, mint, nn, ops
from mindspore.ops.operations import _grad_ops as G
from tests.harness import Case, Refusal, RefusalTable, ValueTable, assert_close, noise

A, B, U, V = noise(3, 4), noise(4, 2), noise(3), noise(4)
AS, BS, Z = noise(2, 3, 4), noise(2, 4, 2), noise(3, 4, dtype=np.complex64)
POINTS = noise(5, 4)


def einsum_case(equation, *shapes):
    spellings = (lambda *xs: ops.einsum(equation, *xs), lambda *xs: ops.Einsum(equation)(xs))
    operands = [noise(*shape, seed=n) for n, shape in enumerate(shapes)]
    return Case(f"einsum {equation}", spellings, lambda *xs: np.einsum(equation, *xs), *operands, order=1)


def added(name, product, *inputs):
    spellings = [partial(getattr(home, name), beta=0.5, alpha=3) for home in (ops, Tensor)]
    return Case(name, spellings, lambda x, a, b: 0.5 * x + 3 * product(a, b), *inputs, order=1)


def tridiagonal(upper, main, lower):
    return np.diag(upper[0, :-1], 1) + np.diag(main[0]) + np.diag(lower[0, 1:], -1)


class TestProducts(ValueTable):
    cases = (
        Case("mm", (ops.mm, ops.MatMul(), nn.MatMul(), mint.mm, Tensor.mm, ops.dot), np.matmul, A, B),
        Case("transposed", (ops.MatMul(True, True), nn.MatMul(True, True)), lambda b, a: b.T @ a.T, B, A),
        Case("bmm", (ops.bmm, ops.BatchMatMul(), mint.bmm, Tensor.bmm, ops.batch_dot), np.matmul, AS, BS),
        Case("mv", (ops.mv, mint.mv, Tensor.mv, ops.dot, ops.inner), np.matmul, A, V),
        Case("vectors", (mint.dot, mint.vdot, ops.vecdot), np.dot, V, V + 1),
        Case("conjugating", (mint.vdot, ops.vecdot), np.vdot, Z[0], Z[1]),
        Case("dot", (ops.dot, Tensor.dot), np.dot, A, BS),
        Case("batch-dot", ops.batch_dot, lambda a, b: (a * b).sum(1, keepdims=True), A, A + 1),
        Case("tensor-dot", ops.tensor_dot, np.tensordot, AS, BS, ((0, 2), (2, 1))),
        Case("tensor-dot-count", ops.tensor_dot, np.tensordot, AS, A, 2),
        Case("reversed-axes", ops.tensor_dot, lambda a, b, _: a.T.ravel() @ b.ravel(), A, A + 1, ((1, 0), (0, 1))),
        Case("outer", (ops.outer, ops.ger, ops.Ger(), Tensor.outer), np.outer, U, V),
        Case("kron", ops.kron, np.kron, B, AS),
        Case("cross", (ops.cross, ops.Cross(), Tensor.cross), lambda a, b: np.cross(a, b, axis=0), A, A**2),
        Case("trace", (ops.trace, ops.Trace(), mint.trace, Tensor.trace), np.trace, B),
        Case("trace-offset", Tensor.trace, np.trace, AS, -1, 2, 1),
        Case("trace-outside", Tensor.trace, np.trace, A, 5),
        Case("trace-grad", G.TraceGrad(), lambda g, shape: g * np.eye(*shape, dtype="f"), noise(), (2, 3)),
        Case("tridiagonal", ops.TridiagonalMatMul(), lambda *x: tridiagonal(*x[:3]) @ x[3], *A[:, None], B),
        added("addmm", np.matmul, noise(2), A, B),
        added("addmv", np.matmul, U, A, V),
        added("addr", np.outer, A, U, V),
        added("baddbmm", np.matmul, noise(3, 2), AS, BS),
        added("addbmm", lambda a, b: (a @ b).sum(0), noise(3, 2), AS, BS),
        Case("beta-0", lambda *x: ops.addmm(*x, beta=0), lambda x, a, b: a @ b, np.float32([np.nan]), A, B),
        einsum_case("bhqd,bhkd->bqhk", (2, 3, 4, 5), (2, 3, 2, 5)),
        einsum_case("...ij,...jk", (2, 1, 3, 4), (5, 4, 2)),
        einsum_case("iji->j", (3, 2, 3)),
        einsum_case("ab,bc,cd,a->da", (2, 3), (3, 4), (4, 2), (2,)),
        einsum_case("i,,Bj", (3,), (), (2, 2)),
        einsum_case("ij,ij->i", (3, 1), (3, 4)),
        Case("sublists", lambda a, b: ops.einsum(a, [0, 1], b, [1, 30], [30, 0]), lambda a, b: (a @ b).T, A, B),
        Case(
            "einsum-grad",
            lambda a, b, g: G.EinsumGrad("ij,j")((a, b), g),
            lambda a, b, g: (np.outer(g, b), g @ a),
            A,
            V,
            U,
        ),
    )


def renormed(x, p, axis, limit):
    return x * np.minimum(1, limit / np.linalg.norm(x, p, 1 - axis, True))


class TestNorms(ValueTable):
    cases = (
        Case("all", (ops.norm, Tensor.norm, nn.Norm(), mint.norm, ops.vector_norm), np.linalg.norm, AS),
        *[
            Case(f"vector {p}", (ops.norm, ops.vector_norm, mint.norm), np.linalg.norm, x, p, 1, True)
            for p, x in ((0, A), (1, A), (2, Z), (3, Z), (0.5, A), (-2, A), (np.inf, A), (-np.inf, A))
        ],
        *[
            Case(f"matrix {p}", (ops.norm, mint.linalg.matrix_norm), np.linalg.norm, AS, p, (2, 1), order=1)
            for p in ("fro", "nuc", 1, -2, np.inf)
        ],
        Case("huge", ops.norm, lambda x: np.float32(5e30), np.float32([3e30, 4e30]), order=0),
        Case("old-form", (ops.LpNorm([1], 1), lambda x: ops.norm(x, 1, p=1)), lambda x: abs(x).sum(1), A),
        Case("euclidean", ops.EuclideanNorm(), lambda x, axes: np.linalg.norm(x, axis=0), A, np.array([0])),
        Case("nuclear", ops.NuclearNorm(), lambda x: np.linalg.norm(x, "nuc"), A),
        Case("dist", ops.dist, lambda a, b, p: np.linalg.norm((a - b).ravel(), p), A, V, 3),
        *[Case(f"cond {p}", ops.cond, np.linalg.cond, A[:, :3], p, order=1) for p in (None, 1)],
        Case("renorm", (ops.renorm, lambda x, *a: ops.Renorm(*a)(x)), renormed, A, 2, 0, 1.5),
        Case("cdist", (ops.cdist, ops.Cdist(), mint.cdist), lambda a, b: np.float32(distance.cdist(a, b)), A, POINTS),
        Case(
            "cdist-wide", ops.cdist, lambda a, b: np.float32(distance.cdist(a, b)), *[noise(32, 32) + 99] * 2, order=0
        ),
        Case("pdist", (ops.pdist, ops.Pdist()), lambda a: np.float32(distance.pdist(a)), POINTS),
    )


def test_the_norm_of_zero_has_zero_gradient(mode):
    for p in (0.5, 1, 2, 3, np.inf):
        assert_close(mode.run(ms.grad(lambda x, p=p: ops.norm(x, p)), Tensor(V * 0)), V * 0)


def test_distance_gradient_classes_agree_with_differentiation():
    a, b = Tensor(A), Tensor(POINTS)
    found = G.CdistGrad(3.0)(Tensor(np.ones((3, 5), "f")), a, b, ops.cdist(a, b, 3.0))
    assert_close(found, ms.grad(lambda x: ops.cdist(x, b, 3.0))(a).asnumpy())
    assert_close(G.PdistGrad()(Tensor(np.ones(10, "f")), b, ops.pdist(b)), ms.grad(ops.pdist)(b).asnumpy())


def test_updates_in_place():
    x = Tensor(A)
    mint.addr_(x, Tensor(U), Tensor(V)).addmm_(Tensor(A), Tensor(np.eye(4, dtype="f")))
    assert_close(x, 2 * A + np.outer(U, V))


class TestRefusals(RefusalTable):
    refusals = (
        Refusal("rank", lambda: ops.MatMul()(Tensor(AS), Tensor(B)), ValueError, "MatMul.*2 dimensions"),
        Refusal("extents", lambda: ops.tensor_dot(Tensor(A), Tensor(A), 1), ValueError, r"tensor_dot.*\(3, 4\)"),
        Refusal("batch-axis", lambda: ops.batch_dot(Tensor(A), Tensor(A), 0), ValueError, "batch axis"),
        Refusal("no-three", lambda: ops.cross(Tensor(B), Tensor(B)), ValueError, "length 3"),
        Refusal("operands", lambda: ops.einsum("i,j", Tensor(U)), ValueError, "each of the 1"),
        Refusal("letters", lambda: ops.einsum("i,i", Tensor(U), Tensor(V)), ValueError, "equally long"),
        Refusal("result", lambda: ops.einsum("i->j", Tensor(U)), ValueError, "distinct letters"),
        Refusal("order", lambda: ops.norm(Tensor(A), 3), ValueError, "'ord' of a matrix"),
        Refusal("text-order", lambda: ops.norm(Tensor(U), "fro"), TypeError, "two axes"),
    )
