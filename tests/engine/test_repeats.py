"""A repeated eager call takes a shorter path than the first. It must give the same values, aliases and errors."""

import weakref

import ml_dtypes
import numpy as np
import pytest

import mindspore as ms
from mindspore import Tensor, nn, ops
from tests.harness import assert_close, check_gradients, noise

X, IMAGE = noise(3, 4), noise(1, 2, 4, 4)
TURNS = range(3)


@pytest.mark.parametrize(
    ("call", "good", "bad"),
    [
        (ops.zeros, (2, 3), (2.0, 3)),
        (ops.zeros, (1, 3), (True, 3)),
        (lambda axes: ops.sum(Tensor(X), axes), (0, 1), (0, True)),
        (lambda axes: ops.var(Tensor(X), axes), (0, 1), (0.0, 1)),
        (lambda keep: ops.sum(Tensor(X), 0, keep), True, 1),
        (lambda size: ops.max_pool2d(Tensor(IMAGE), size), 2, 2.0),
        (lambda sizes: Tensor(X).split(sizes), (1, 2), (True, 2)),
        (lambda offset: Tensor(X).diagonal(offset=offset), 1, True),
        (lambda stop: Tensor(X)[:stop], 2, 2.0),
    ],
)
def test_an_equal_argument_of_the_wrong_type_is_still_refused(call, good, bad):
    for _ in TURNS:
        call(good)
        with pytest.raises(TypeError):
            call(bad)


def test_settings_in_tensors_are_read_on_every_call():
    for axis in (0, 1, 0, 1):
        assert_close(ops.sum(Tensor(X), Tensor(axis)), X.sum(axis))
        assert_close(ops.sum(Tensor(X), np.array(axis)), X.sum(axis))
        assert_close(ops.zeros((Tensor(axis + 1), 2)), np.zeros((axis + 1, 2), np.float32))


def test_the_sign_of_a_zero_counts():
    for zero in (0.0, -0.0, 0.0, -0.0):
        filled = [ops.pad(Tensor(X), (1, 0), value=zero), Tensor(X).masked_fill(Tensor(X < 9), zero), Tensor([zero])]
        assert [np.signbit(x.asnumpy().flat[0]) for x in (*filled, Tensor(zero))] == [np.signbit(zero)] * 4


@pytest.mark.parametrize("kind", [np.float16, np.float32, np.float64])
def test_the_sign_of_a_numpy_zero_counts(kind):
    scale = ms.jit(lambda x, factor: x * factor)
    for zero in map(kind, (0.0, -0.0, 0.0)):
        filled = ops.pad(Tensor(X), (1, 0), value=zero), scale(ops.ones(2), zero)
        assert [np.signbit(x.asnumpy().flat[0]) for x in filled] == [np.signbit(zero)] * 2


def test_the_side_of_a_branch_cut_counts():
    for number in (complex(-4, 0.0), complex(-4, -0.0)):
        made = ops.full((), number), Tensor(complex(-0.0, -0.0)) + number
        assert [ops.sqrt(x).item() for x in made] == [np.sqrt(number)] * 2


@pytest.mark.parametrize("container", [lambda x: {x: 0}, lambda x: frozenset({x})])
def test_equal_members_of_other_types_are_traced_apart(container):
    scale = ms.jit(lambda x, factors: x * next(iter(factors)))
    assert [scale(Tensor(True), container(x)).dtype for x in (1, 1.0)] == [ms.int64, ms.float32]


def test_tensors_in_a_subclass_of_list_are_read_on_every_call():
    class Batch(list):
        pass

    first = ms.jit(lambda parts: parts[0] * 1)
    for turn in TURNS:
        parts = Batch([Tensor(X + turn), Tensor(X)])
        results = ops.addn(parts), ops.concat(parts), ops.stack(tensors=parts), first(parts)
        assert_close(results, (2 * X + turn, np.vstack([X + turn, X]), np.stack([X + turn, X]), X + turn))
        assert_close(list(ms.grad(lambda parts: parts[0] * parts[1])(parts)), [X, X + turn])


@pytest.mark.parametrize("kind", [int, np.int16, np.int64, np.uint64])
def test_a_comparison_does_not_wrap_an_integer(kind, mode):
    compare = lambda x: (x < kind(300), x == kind(456), ops.gt(kind(300), x))  # noqa: E731
    assert [x.item() for x in mode.run(compare, Tensor(200, ms.uint8))] == [True, False, True]


@pytest.mark.cpu
def test_a_filled_tensor_is_laid_out_as_its_model():
    x = nn.Conv2d(4, 8, 3)(Tensor(noise(2, 4, 20, 20)))
    for _ in TURNS:
        assert ops.zeros_like(x)._layout is ops.ones_like(x)._layout is x._layout


def test_results_have_memory_of_their_own():
    x = Tensor(X)
    for _ in TURNS:
        made = [ops.zeros((3, 4)), Tensor(0.0), x.clone(), ops.flip(x, (0,)), ops.addn([x]), *ops.max(x, 1)]
        assert_close(made[:5], [0 * X, np.float32(0), X, X[::-1], X])
        for result in made:
            result[...] = 7
        assert_close(x, X)


def test_indices_are_checked_on_every_call():
    for _ in TURNS:
        assert_close(Tensor(X)[Tensor([2, -3])], X[[2, -3]])
        for index in (3, -4):
            with pytest.raises(IndexError, match=f"but got {index}"):
                Tensor(X)[Tensor([0, index])]
        with pytest.raises(IndexError, match="but got -1"):
            ops.gather_nd(Tensor(X), Tensor([[0], [-1]]))


@pytest.mark.parametrize("size", [3, 5000])
def test_a_tensor_from_a_failed_trace_is_refused(size):
    kept, x = [], Tensor(noise(size))
    with pytest.raises(ZeroDivisionError):
        ms.jit(lambda x: (kept.append(x * 2), 1 / 0))(x)
    for call in (ops.neg, lambda x: x + 1, lambda x: ops.sum(x, 0), lambda x: ops.concat([x, x])):
        for _ in TURNS:
            call(x)
        with pytest.raises(RuntimeError, match="left behind"):
            call(kept[0])


def _write_through_parts(x):
    x = x.swapaxes(0, 1)
    diagonal, (top, _) = x.diagonal(1, 0, 2), x.chunk(2)
    diagonal[0] = diagonal[1] * 3
    top[0, 1] = 5
    x.unbind(1)[2][1] = -1
    return x * 1, diagonal * 1


def test_remembered_views_are_aliases(mode):
    expected = noise(2, 3, 4)
    expected[[0, 1], 0, [1, 2]] = 3 * expected[[0, 1], 1, [1, 2]]
    expected[0, 1], expected[1, 2] = 5, -1
    for _ in TURNS:
        x = Tensor(noise(2, 3, 4).swapaxes(0, 1))
        assert_close(mode.run(_write_through_parts, x), (expected, expected.diagonal(1, 0, 2)))
        assert_close(x, expected.swapaxes(0, 1))
    check_gradients(lambda x: _write_through_parts(x * x), noise(3, 2, 4))


def test_many_remembered_parts_are_aliases():
    for _ in TURNS:
        x = ops.zeros((100, 2))
        x.unbind()[70][1] = 1
        assert x.nonzero().tolist() == [[70, 1]]


def test_a_diagonal_is_an_alias_in_any_layout():
    convolve = nn.Conv2d(4, 8, 3)
    for _ in TURNS:
        x = convolve(Tensor(noise(2, 4, 20, 20)))
        diagonal = x.diagonal(0, 1, 2)
        diagonal[1, 2, 3] = 5
        x[0, 1, 1, 0] = 6
        assert (x[1, 3, 3, 2].item(), diagonal[0, 0, 1].item()) == (5, 6)
        assert_close(diagonal, x.asnumpy().diagonal(0, 1, 2))


@pytest.mark.parametrize("dtype", [np.bool_, np.float16, ml_dtypes.bfloat16, np.complex64])
def test_broadcasts_follow_their_source(dtype):
    for _ in TURNS:
        x = Tensor(np.zeros((3, 1), dtype))
        wide = x.broadcast_to((2, 3, 4))
        x[1] = 1
        assert_close(wide, np.broadcast_to(np.array([[0], [1], [0]], dtype), (2, 3, 4)))


@pytest.mark.parametrize("descending", [False, True])
@pytest.mark.parametrize("rows", [1, 100])
def test_few_and_many_elements_sort_alike(rows, descending):
    row = np.float32([0, np.nan, -0.0, 1, -np.inf, -np.nan, 1, 0])
    order = np.int32([1, 5, 3, 6, 0, 2, 7, 4] if descending else [4, 0, 2, 7, 3, 6, 1, 5])
    ordered, found = ops.sort(Tensor(np.tile(row, (rows, 1))), -1, descending)
    assert_close(found, np.tile(order, (rows, 1)))
    if not descending:
        for sequence in (ordered, ordered[0]):
            places = ops.searchsorted(sequence, Tensor(np.tile(row, (rows, 1))))
            assert_close(places, np.tile([1, 6, 1, 4, 0, 6, 4, 1], (rows, 1)))


def test_padding_never_wins_a_maximum():
    lowest = Tensor(np.full((1, 1, 2, 2), -np.inf, np.float32))
    found = ops.max_pool2d(lowest, 2, 2, 1, return_indices=True)[1]
    assert found.asnumpy().ravel().tolist() == [0, 1, 2, 3]


def test_grad_frees_the_result_before_it_goes_back():
    results, were_alive = [], []

    def function(x):
        x.register_hook(lambda _: were_alive.append(results[-1]() is not None))
        results.append(weakref.ref(y := x + 1))
        return y

    ms.grad(function)(Tensor(X))
    ms.value_and_grad(function)(Tensor(X))
    assert were_alive == [False, True]


@pytest.mark.parametrize("dtype", [np.int8, np.uint8, np.int64, np.uint64, np.float16, np.float32, np.float64])
def test_single_numbers_compute_as_vectors_do(dtype):
    is_float = np.dtype(dtype).kind == "f"
    least, most = (limits := (np.finfo if is_float else np.iinfo)(dtype)).min, limits.max
    values = np.array([0, 1, 3, 70, least, most, *[np.nan, -0.0, np.inf] * is_float], dtype)
    a, b = np.repeat(values, len(values)), np.tile(values, len(values))
    bitwise = [ops.bitwise_and, ops.bitwise_or, ops.bitwise_xor, ops.bitwise_left_shift, ops.bitwise_right_shift]
    for operator in (ops.add, ops.sub, ops.mul, *([ops.div] if is_float else bitwise)):
        singles = [operator(Tensor(x), Tensor(y)).asnumpy() for x, y in zip(a, b)]
        assert_close(np.stack(singles), operator(Tensor(a), Tensor(b)), 0)
