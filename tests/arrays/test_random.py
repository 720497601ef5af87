import copy
import pickle

import numpy as np
import pytest
import scipy.stats as stats

import mindspore as ms
from mindspore import Tensor, mint, ops
from mindspore.ops.operations import _grad_ops as G, random_ops
from tests.harness import Refusal, RefusalTable, assert_close

N = 2000
SHAPE, WEIGHTS = (N,), np.float32([1, 0, 3, 4])


def blank(dtype=ms.float32):
    return ops.zeros(SHAPE, dtype)


def cut_normal(*parameters):
    return random_ops.ParameterizedTruncatedNormal()((1, N), *[Tensor(float(x)) for x in parameters])[0]


CONTINUOUS = {
    "unit": (
        stats.uniform(),
        lambda: ops.rand(N),
        lambda: mint.rand(SHAPE),
        lambda: ops.rand_like(blank()),
        lambda: mint.rand_like(blank()),
        lambda: ops.UniformReal()(SHAPE),
    ),
    "uniform": (
        stats.uniform(-1, 4),
        lambda: ops.uniform(SHAPE, Tensor(-1.0), Tensor(3.0)),
        lambda: ops.uniform_(blank(), -1, 3),
        lambda: random_ops.Uniform(-1, 3)(blank()),
    ),
    "standard": (
        stats.norm(),
        lambda: ops.randn(N),
        lambda: mint.randn(N),
        lambda: mint.randn_like(blank()),
        lambda: ops.standard_normal(SHAPE),
        lambda: ops.StandardNormal()(SHAPE),
    ),
    "normal": (
        stats.norm(2, 3),
        lambda: ops.normal(SHAPE, 2, 3),
        lambda: mint.normal(blank() + 2, 3.0),
        lambda: mint.normal(2, 3, SHAPE),
        lambda: ops.normal_(blank(), 2, 3),
    ),
    "laplace": (
        stats.laplace(),
        lambda: ops.standard_laplace(SHAPE),
        lambda: ops.StandardLaplace()(SHAPE),
        lambda: ops.laplace(SHAPE, 1, 2) / 2 - 0.5,
    ),
    "exponential": (stats.expon(scale=0.25), lambda: ops.exponential_(blank(), 4)),
    "cauchy": (stats.cauchy(1, 2), lambda: blank().cauchy(1, 2), lambda: ops.Cauchy([N], 1, 2)()),
    "log-normal": (stats.lognorm(0.5, scale=np.e), lambda: ops.LogNormalReverse(1, 0.5)(blank())),
    "gamma": (
        stats.gamma(0.7, scale=2),
        lambda: ops.gamma(SHAPE, Tensor(0.7), Tensor(2.0)),
        lambda: ops.Gamma()(SHAPE, Tensor(0.7), Tensor(2.0)),
        lambda: 2 * ops.random_gamma(Tensor(SHAPE), Tensor([0.7]))[:, 0],
        lambda: 2 * ops.RandomGamma()(SHAPE, Tensor(0.7)),
    ),
    "truncated": (stats.truncnorm(-2, 2), lambda: ops.TruncatedNormal()(SHAPE)),
    "far-tail": (stats.truncnorm(40, 45, 1, 2), lambda: cut_normal(1, 2, 81, 91)),
}
POISSON = stats.poisson(1.5).pmf(range(14))
DISCRETE = {
    "integers": (
        [0, 1, 1, 1],
        lambda: ops.randint(1, 4, SHAPE),
        lambda: mint.randint(3, SHAPE) + 1,
        lambda: mint.randint_like(blank(), 1, 4),
        lambda: ops.randint_like(blank(ms.int8), 1, 4),
        lambda: ops.UniformInt()(SHAPE, Tensor(1), Tensor(4)),
        lambda: ops.uniform(SHAPE, Tensor(1), Tensor(4), dtype=ms.int32),
        lambda: ops.random_(blank(), 1, 4),
    ),
    "whole-range": (
        [1] * 4,
        lambda: blank(ms.uint8).random_() // 64,
        lambda: ops.NonDeterministicInts()(SHAPE) // 2**62 + 2,
    ),
    "bernoulli": (
        [3, 1],
        lambda: ops.bernoulli(blank(), 0.25),
        lambda: mint.bernoulli(blank() + 0.25),
        lambda: ops.bernoulli_(blank(ms.bool_), 0.25),
        lambda: ops.Bernoulli()(blank(), Tensor([0.25])),
    ),
    "poisson": (
        POISSON,
        lambda: ops.poisson(SHAPE, Tensor(1.5)),
        lambda: ops.Poisson()(SHAPE, Tensor(1.5)),
        lambda: ops.random_poisson(SHAPE, Tensor(1.5)),
        lambda: ops.RandomPoisson()(SHAPE, Tensor(1.5)),
    ),
    "weighted": (
        WEIGHTS,
        lambda: ops.multinomial(Tensor(WEIGHTS), N),
        lambda: ops.Multinomial()(Tensor([WEIGHTS] * 2), N)[1],
        lambda: ops.RandomCategorical()(ops.log(Tensor([WEIGHTS])) + 900, N)[0],
        lambda: ops.MultinomialWithReplacement(N, True)(Tensor(WEIGHTS), -1, 0),
        lambda: mint.multinomial(Tensor([WEIGHTS] * N), 2)[:, 0],
    ),
    "candidates": (
        [1, 0, 1, 1],
        lambda: ops.UniformCandidateSampler(1, N, False, 4, 0, True)(Tensor([[1]]))[0],
        lambda: ops.uniform_candidate_sampler(Tensor([[1]]), 1, N, False, 4, 0, True)[0],
    ),
    "zipf": (np.log([2, 3 / 2, 4 / 3]), lambda: ops.log_uniform_candidate_sampler(Tensor([[1]]), 1, N, False, 3)[0]),
}


def spellings(table):
    return [
        pytest.param(law, draw, id=f"{name}-{n}")
        for name, (law, *draws) in table.items()
        for n, draw in enumerate(draws)
    ]


def two_draws(draw, mode):
    ms.set_seed(0)
    call = ms.jit(draw) if mode.is_graph else draw
    first, second = call().asnumpy(), call().asnumpy()
    assert first.shape == SHAPE
    assert (first != second).mean() > 0.2
    return np.concatenate([first, second])


@pytest.mark.parametrize(("law", "draw"), spellings(CONTINUOUS))
def test_continuous_draws_are_fresh_and_follow_their_law(law, draw, mode):
    values = two_draws(draw, mode)
    assert values.dtype == np.float32
    assert stats.kstest(values.astype(float), law.cdf).pvalue > 1e-6


@pytest.mark.parametrize(("weights", "draw"), spellings(DISCRETE))
def test_discrete_draws_are_fresh_and_follow_their_law(weights, draw, mode):
    counts = np.bincount(two_draws(draw, mode).astype(int), minlength=len(weights))
    low, high = stats.binom(2 * N, np.divide(weights, np.sum(weights), dtype=float)).interval(1 - 1e-9)
    assert ((low <= counts) & (counts <= high)).all()


@pytest.mark.parametrize(
    "draw",
    [
        lambda: ops.randperm(20),
        lambda: mint.randperm(20),
        lambda: ops.RandpermV2()(Tensor([20])),
        lambda: ops.Randperm(22, 99)(Tensor([20]))[:20],
        lambda: ops.shuffle(ops.arange(20)),
        lambda: ops.RandomShuffle()(ops.arange(20)),
        lambda: mint.multinomial(ops.ones(20), 20),
        lambda: ops.choice_with_mask(ops.arange(30) < 20, 20)[0][:, 0],
        lambda: ops.LogUniformCandidateSampler(1, 20, True, 20)(Tensor([[0]]))[0],
    ],
)
def test_permutations_are_whole_and_fresh(draw, mode):
    call = ms.jit(draw) if mode.is_graph else draw
    first, second = call().tolist(), call().tolist()
    assert sorted(first) == sorted(second) == list(range(20))
    assert first != second


def test_a_choice_marks_the_rows_it_cannot_fill():
    coordinates, is_real = ops.RandomChoiceWithMask(3)(Tensor([[False, True], [True, False]]))
    assert (sorted(coordinates.tolist()[:2]), is_real.tolist()) == ([[0, 1], [1, 0]], [True, True, False])


def test_expected_counts_of_candidates():
    sampled, true_counts, counts = ops.log_uniform_candidate_sampler(Tensor([[1, 0]]), 2, 5, False, 9)
    expected = np.float32(5 * np.diff(np.log(np.arange(1, 11))) / np.log(10))
    assert_close((true_counts, counts), (expected[None, [1, 0]], expected[sampled.asnumpy()]))


def test_accidental_hits():
    rows, places, weights = ops.ComputeAccidentalHits(2)(Tensor([[1, 2], [0, 9]]), Tensor([2, 0, 1]))
    assert (rows.tolist(), places.tolist()) == ([0, 0, 1], [2, 0, 1])
    assert (weights.asnumpy() < -1e38).all()


def test_both_modes_draw_the_same_after_a_seed():
    def draw():
        return ops.randn(3) + ops.rand(3, seed=4)

    compiled, runs = ms.jit(draw), []
    for call in (draw, compiled, compiled):
        ms.set_seed(1)
        runs.append([call().asnumpy() for _ in range(2)])
    assert_close(runs[1:], [runs[0]] * 2)
    assert (runs[0][0] != runs[0][1]).all()


def test_an_operator_with_a_seed_has_its_own_stream():
    ms.set_seed(1)
    first, second = ops.StandardNormal(1), ops.StandardNormal(1)
    values = first((4,)).tolist()
    assert ops.randn(4).tolist() != values == second((4,)).tolist() != first((4,)).tolist()
    assert ops.randperm(20, 3).tolist() == ops.randperm(20, 3).tolist() != ops.randperm(20, 3, 1).tolist()


def test_copies_of_an_unseeded_operator_draw_differently():
    original = ops.UniformReal()
    assert copy.deepcopy(original)((4,)).tolist() != copy.deepcopy(original)((4,)).tolist()


def test_a_generator_restores_its_state(mode):
    generator = ms.Generator().manual_seed(-5)
    state = generator.get_state()
    clone, first = pickle.loads(pickle.dumps(generator)), mode.run(lambda: mint.rand(3, generator=generator))
    generator.seed()
    generator.set_state(state)
    assert generator.initial_seed() == -5
    assert_close([mint.rand(3, generator=source) for source in (generator, clone)], [first, first])


def test_the_default_generator_drives_every_unseeded_draw():
    ms.manual_seed(3)
    state, first = ms.get_rng_state(), ops.dropout(ops.rand(9))
    ms.set_rng_state(state)
    assert_close(ops.dropout(ops.rand(9)), first)
    assert ms.initial_seed() == ms.default_generator.initial_seed() == 3


@pytest.mark.parametrize("dtype", [ms.float16, ms.bfloat16])
def test_rounding_never_reaches_the_upper_bound(dtype):
    assert (ops.uniform(SHAPE, 64, 65, dtype=dtype) < 65).all()


def test_draws_are_differentiable_in_their_parameters():
    ms.set_seed(0)
    values, (by_mean, by_scale) = ms.value_and_grad(lambda m, s: ops.normal((5,), m, s), (0, 1))(
        Tensor(1.0), Tensor(2.0)
    )
    assert_close((by_mean, by_scale), (np.float32(5), ((values.asnumpy() - 1) / 2).sum()), 1e-4)
    alpha = np.array([0.5, 3.0])
    values, slopes = ms.value_and_grad(lambda a: ops.random_gamma((), a))(Tensor(alpha))
    share = stats.gamma.cdf(values.asnumpy(), alpha)
    expected = (stats.gamma.ppf(share, alpha + 1e-5) - stats.gamma.ppf(share, alpha - 1e-5)) / 2e-5
    assert_close((slopes, G.RandomGammaGrad()(Tensor(alpha), values)), (expected, expected), 1e-5)


class TestRefusals(RefusalTable):
    refusals = (
        Refusal("integer-rand", lambda: ops.rand(2, dtype=ms.int32), ValueError, "float type"),
        Refusal("empty-range", lambda: ops.randint(3, 3, (1,)), ValueError, "'low'"),
        Refusal("empty-tensor-range", lambda: ops.UniformInt()((1,), Tensor(3), Tensor(3)), ValueError, "'low'"),
        Refusal("narrow-dtype", lambda: ops.randint(0, 300, (1,), dtype=ms.uint8), ValueError, "UInt8"),
        Refusal("narrow-permutation", lambda: ops.randperm(200, dtype=ms.int8), ValueError, "Int8"),
        Refusal("negative-deviation", lambda: ops.normal((1,), 0, -1), ValueError, "scale"),
        Refusal("chance", lambda: mint.bernoulli(Tensor([1.5])), ValueError, r"\[0, 1\]"),
        Refusal("negative-weight", lambda: ops.multinomial(Tensor([2.0, -1.0]), 1), ValueError, "weights"),
        Refusal("too-few-classes", lambda: mint.multinomial(Tensor([1.0]), 2), ValueError, "too few"),
        Refusal("negative-rate", lambda: ops.poisson((1,), Tensor(-1.0)), ValueError, "'rate'"),
        Refusal("seed", lambda: ops.rand(1, seed=-2), ValueError, "'seed'"),
        Refusal("state", lambda: ms.Generator().set_state(ops.zeros(3, ms.uint8)), ValueError, "'state'"),
    )
