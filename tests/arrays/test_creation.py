import itertools

import numpy as np
import pytest

import mindspore as ms
from mindspore import Parameter, Tensor, mint, ops
from mindspore.ops.operations import _inner_ops as inner, array_ops, math_ops
from tests.harness import Case, Refusal, RefusalTable, ValueTable, assert_close, noise

X, U, V = noise(2, 3), noise(2), noise(3)
F, I32 = np.float32, np.int32


def constant(name, expected, *spellings):
    return Case(name, spellings, lambda: expected)


class TestCreation(ValueTable):
    cases = (
        constant(
            "zeros",
            np.zeros((2, 3), F),
            lambda: ops.zeros((2, 3)),
            lambda: ops.Zeros()((2, Tensor(3)), ms.float32),
            lambda: mint.zeros([2, 3]),
            lambda: mint.empty(2, 3),
            lambda: Tensor(U).new_zeros(2, 3),
            lambda: Tensor(U).new_empty((2, 3)),
        ),
        constant(
            "ones",
            np.ones(2, I32),
            lambda: ops.ones(2, ms.int32),
            lambda: ops.Ones()(Tensor([2]), ms.int32),
            lambda: mint.ones(size=2, dtype=ms.int32),
            lambda: Tensor(U).new_ones((2,), ms.int32),
        ),
        constant(
            "full",
            np.full((2,), 3.5, F),
            lambda: ops.full((2,), 3.5),
            lambda: ops.Fill()(ms.float32, (2,), 3.5),
            lambda: ops.full_like(Tensor(U), 3.5),
            lambda: Tensor(U).new_full((2,), 3.5),
            lambda: Tensor(U).fill(3.5),
            lambda: ops.fills(Tensor(U), Tensor(3.5)),
        ),
        Case(
            "full-of-tensor",
            (lambda v: ops.full((2, 2), v), lambda v: ops.FillV2()(Tensor([2, 2]), v)),
            lambda v: np.full((2, 2), v),
            noise(),
        ),
        Case(
            "zeros-like", (ops.zeros_like, ops.ZerosLike(), mint.zeros_like, mint.empty_like), np.zeros_like, X, order=0
        ),
        Case("ones-like", (ops.ones_like, ops.OnesLike(), mint.ones_like), np.ones_like, X > 0),
        constant(
            "eye",
            np.eye(2, 3, dtype=F),
            lambda: ops.eye(2, 3),
            lambda: ops.Eye()(2, 3, ms.float32),
            lambda: mint.eye(2, 3),
        ),
        constant(
            "arange",
            np.arange(7, 0, -2),
            lambda: ops.arange(7, 0, -2),
            lambda: mint.arange(Tensor(7), 0, -2),
            lambda: ops.range(7, 0, -2),
        ),
        constant(
            "arange-in-float32",
            F([1, 1.1, 1.2]),
            lambda: ops.arange(1, 1.3, 0.1),
            lambda: ops.Range(3)(Tensor(1.0), Tensor(1.3), Tensor(0.1)),
        ),
        constant("arange-in-float64", np.arange(1, 1.3, 0.1).astype(F), lambda: mint.arange(1, 1.3, 0.1)),
        constant("range-keeps-dtype", I32([0, 2]), lambda: ops.Range()(*[Tensor(n, ms.int32) for n in (0, 4, 2)])),
        constant("arange-empty", np.arange(0), lambda: ops.arange(0)),
        Case(
            "linspace",
            (lambda a, b: ops.linspace(a, b, 5), lambda a, b: ops.LinSpace()(a, b, 5)),
            lambda a, b: np.linspace(a, b, 5, dtype=F),
            noise(),
            noise(seed=1),
        ),
        constant("linspace-one", F([2]), lambda: ops.linspace(2, 9, 1), lambda: mint.linspace(2, 9, 1)),
        constant("linspace-double", np.linspace(0.1, 0.7, 4), lambda: mint.linspace(0.1, 0.7, 4, dtype=ms.float64)),
        constant(
            "logspace",
            F([2, 4, 8]),
            lambda: ops.logspace(1, 3, 3, 2),
            lambda: array_ops.LogSpace(3, 2)(Tensor(1.0), Tensor(3.0)),
        ),
        Case("meshgrid-xy", (ops.meshgrid, lambda *v: ops.Meshgrid()(v)), np.meshgrid, U, V, noise(4)),
        Case(
            "meshgrid-ij",
            (mint.meshgrid, lambda *v: ops.meshgrid(v, indexing="ij")),
            lambda *v: np.meshgrid(*v, indexing="ij"),
            U,
            V,
        ),
        Case("cartesian", ops.cartesian_prod, lambda *v: F(list(itertools.product(*v))), U, V),
        Case("combinations", ops.combinations, lambda v: F(list(itertools.combinations(v, 2))), V),
        Case(
            "combinations-repeated",
            lambda v: ops.combinations(v, 3, True),
            lambda v: F(list(itertools.combinations_with_replacement(v, 3))),
            U,
        ),
        Case(
            "one-hot",
            (lambda i, a, b: ops.one_hot(i, 3, a, b, 0), lambda i, a, b: ops.OneHot(0)(i, 3, a, b)),
            lambda i, a, b: np.where(np.arange(3)[:, None] == i, a, b),
            I32([2, 0, -1, 3]),
            noise(),
            noise(seed=1),
        ),
        Case(
            "sequence-mask",
            (ops.sequence_mask, lambda n: inner.SequenceMask()(n, 3)),
            lambda n: np.arange(3) < n[:, None],
            I32([1, 3, 0]),
        ),
        Case(
            "unravel",
            array_ops.UnravelIndex(),
            lambda i, d: I32(np.unravel_index(i, d)),
            I32([0, 7, 23]),
            I32([2, 3, 4]),
        ),
        Case(
            "ragged-range",
            math_ops.RaggedRange(ms.int32),
            lambda *_: (I32([0, 3, 3, 5]), F([2, 3, 4, 8, 6.5])),
            F([2, 5, 8]),
            F([4.5, 3, 6]),
            F([1, 1, -1.5]),
        ),
        Case(
            "cast",
            (
                lambda x: ops.cast(x, ms.float64),
                lambda x: ops.Cast()(x, ms.float64),
                lambda x: ops.type_as(x, Tensor(0, ms.float64)),
            ),
            np.float64,
            X,
        ),
        Case(
            "copy",
            (
                ops.identity,
                ops.Identity(),
                ops.deepcopy,
                lambda x: ops.UpdateState()(ops.Load()(x), None),
                mint.clone,
                lambda x: array_ops.IdentityN()([x])[0],
                lambda x: ops.Depend()(x, None),
                lambda x: inner.SameTypeShape()(x, x),
            ),
            np.copy,
            X,
        ),
        Case("bytes", lambda x: x.view(ms.int16), lambda x: x.view(np.int16), X),
        Case("shape-tensor", (ops.dyn_shape, ops.TensorShape(), ops.DynamicShape()), lambda x: np.array(x.shape), X),
        constant(
            "from-scalar",
            F(2),
            lambda: ops.scalar_to_tensor(2),
            lambda: ops.ScalarToTensor()(2.0, ms.float32),
            lambda: ops.ScalarToArray()(2.0),
        ),
        constant("from-ints", I32([1, 2]), lambda: ops.tuple_to_array((1, 2)), lambda: ops.TupleToArray()((1, 2))),
        constant("from-mixed", F([1, 2.5]), lambda: ops.tuple_to_array((1, 2.5))),
        Case("format-axes", ops.DataFormatDimMap(), lambda _: I32([0, 3, 1, 2]), I32([0, 1, 2, -1])),
        Case("format-vector", ops.DataFormatVecPermute(), lambda v: v[[0, 3, 1, 2]], I32([5, 6, 7, 8])),
    )


def test_questions_give_python_values():
    x = Tensor(X)
    assert (ops.Shape()(x), ops.Rank()(x), ops.Size()(x), ops.numel(x), ops.DType()(x)) == ((2, 3), 2, 6, 6, ms.float32)
    assert (ops.is_tensor(x), ops.is_tensor(X), ops.is_nonzero(Tensor([0]))) == (True, False, False)
    assert ops.ScalarCast()(2.7, ms.int32) == 2
    assert ops.InvertPermutation()((2, 0, 1)) == (1, 2, 0)
    assert ops.reduced_shape((2, 3), -1) == (2, 1)
    assert ops.broadcast_gradient_args((4, 2, 1), (2, 7)) == ((2,), (0,))


@pytest.mark.parametrize(
    ("write", "expected"),
    [
        (lambda p: ops.Assign()(p, Tensor(X[::-1])), X[::-1]),
        (lambda p: p.fill_(2), np.full_like(X, 2)),
        (lambda p: p.zero_(), np.zeros_like(X)),
        (ops.zero_, np.zeros_like(X)),
        (lambda p: p.fill_diagonal_(9), np.where(np.eye(2, 3), 9, X)),
    ],
)
def test_writes_reach_the_parameter(write, expected, mode):
    parameter = Parameter(X)
    mode.run(lambda: write(parameter))
    assert_close(parameter, expected)


def test_stop_gradient_passes_none():
    assert_close(ms.grad(lambda x: ops.StopGradient()(x) * x)(Tensor(X)), X)


class TestRefusals(RefusalTable):
    refusals = (
        Refusal("negative-extent", lambda: ops.zeros((2, -1)), ValueError, "'shape'"),
        Refusal("many-values", lambda: ops.full((2,), Tensor(U)), ValueError, "one element"),
        Refusal("zero-step", lambda: ops.arange(0, 3, 0), ValueError, "'step'"),
        Refusal("endless", lambda: ops.arange(0, np.inf), ValueError, "'end'"),
        Refusal("text", lambda: ops.arange("3"), TypeError, "real numbers"),
        Refusal("wrong-way", lambda: ops.range(3, 0, 1), ValueError, "'step'"),
        Refusal("too-long", lambda: ops.range(0, 3, 1, 2), ValueError, "at most 2"),
        Refusal("steps", lambda: ops.linspace(0, 1, -1), ValueError, "'steps'"),
        Refusal("matrix-grid", lambda: ops.meshgrid(Tensor(X), Tensor(U)), ValueError, "'inputs'"),
        Refusal("no-permutation", lambda: ops.InvertPermutation()((0, 0)), ValueError, "once"),
        Refusal("part-of-element", lambda: Tensor(X).view(ms.float64), ValueError, "whole"),
    )
