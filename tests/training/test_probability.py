import numpy as np
import pytest
from scipy import stats

import mindspore as ms
from mindspore import Tensor, nn
from mindspore.nn.probability import bijector as B, bnn_layers, distribution as D
from tests.harness import assert_close, noise

# Each row: the family, its twin in SciPy, its parameters, and those of another to diverge from.
FAMILIES = [
    (D.Normal, stats.norm, (0.5, 2.0), (1.0, 1.5)),
    (D.Laplace, stats.laplace, (0.5, 2.0), None),
    (D.Logistic, stats.logistic, (0.5, 2.0), None),
    (D.Cauchy, stats.cauchy, (0.5, 2.0), (1.0, 1.5)),
    (D.Gumbel, stats.gumbel_r, (0.5, 2.0), (1.0, 2.5)),
    (D.StudentT, stats.t, (5.0, 0.5, 2.0), None),
    (D.HalfNormal, stats.halfnorm, (0.5, 2.0), None),
    (D.Uniform, lambda low, high: stats.uniform(low, high - low), (0.5, 2.5), (0.0, 3.0)),
    (D.Exponential, lambda rate: stats.expon(scale=1 / rate), (2.0,), (3.0,)),
    (D.Gamma, lambda a, rate: stats.gamma(a, scale=1 / rate), (2.0, 3.0), (1.5, 1.0)),
    (D.Beta, stats.beta, (2.0, 3.0), (1.5, 1.0)),
    (D.LogNormal, lambda loc, scale: stats.lognorm(scale, scale=np.exp(loc)), (0.5, 0.7), (0.0, 1.0)),
    (D.Bernoulli, stats.bernoulli, (0.3,), (0.6,)),
    (D.Geometric, lambda p: stats.geom(p, -1), (0.3,), (0.6,)),
    (D.Poisson, stats.poisson, (2.5,), (1.0,)),
    (D.Categorical, lambda p: stats.rv_discrete(values=(range(3), p)), ([0.2, 0.5, 0.3],), ([0.4, 0.4, 0.2],)),
]
UNDEFINED = {
    D.Cauchy: "mean var sd",
    D.StudentT: "cdf log_cdf survival_function entropy",
    D.Beta: "cdf log_cdf survival_function",
    D.Poisson: "entropy",
}


@pytest.mark.parametrize(("family", "twin", "own", "other"), FAMILIES, ids=[row[0].__name__ for row in FAMILIES])
def test_family_agrees_with_scipy(family, twin, own, other):
    ours, theirs = family(*own), twin(*own)
    x = theirs.ppf([0.1, 0.5, 0.75])

    def log_density(distribution, at):
        is_discrete = family in (D.Bernoulli, D.Geometric, D.Poisson, D.Categorical)
        return distribution.logpmf(at) if is_discrete else distribution.logpdf(at)

    at = {
        "log_prob": log_density(theirs, x),
        "prob": np.exp(log_density(theirs, x)),
        "cdf": theirs.cdf(x),
        "log_cdf": theirs.logcdf(x),
        "survival_function": theirs.sf(x),
    }
    whole = {"mean": theirs.mean(), "var": theirs.var(), "sd": theirs.std(), "entropy": theirs.entropy()}
    for name, expected in (at | whole).items():
        if name not in UNDEFINED.get(family, "").split():
            arguments = [Tensor(x, ms.float32)] if name in at else []
            for result in (ours(name, *arguments), getattr(family(), name)(*arguments, *own)):
                np.testing.assert_allclose(result.asnumpy(), expected, 1e-4, 1e-6, err_msg=name)
    if other:
        start = -10 if family is D.Gumbel else None  # Further down, its density underflows.
        expected = theirs.expect(lambda at: log_density(theirs, at) - log_density(twin(*other), at), lb=start)
        assert float(ours.kl_loss(family.__name__, *other)) == pytest.approx(expected, 1e-4)
    drawn = ours.sample((4000,)).asnumpy()
    np.testing.assert_allclose((drawn[:, None] <= x).mean(0), theirs.cdf(x), atol=0.03)


def test_a_distribution_made_in_a_step_is_differentiable_and_draws_afresh(mode):
    def draw(mean):
        return D.Normal(mean, 1.0).sample((3,))

    compiled = ms.jit(draw)
    assert not np.array_equal(compiled(Tensor([0.0, 1.0])).asnumpy(), compiled(Tensor([0.0, 1.0])).asnumpy())
    assert_close(mode.run(ms.grad(draw), Tensor([0.0, 1.0])), np.float32([3, 3]))
    assert_close(D.Normal(seed=3).sample((2,), mean=0.0, sd=1.0), D.Normal(0.0, 1.0, seed=3).sample((2,)).asnumpy())


@pytest.mark.parametrize(
    ("bijector", "reference"),
    [
        (B.Exp(), np.exp),
        (B.PowerTransform(0.5), lambda x: (1 + x / 2) ** 2),
        (B.ScalarAffine(-2.0, 1.0), lambda x: 1 - 2 * x),
        (B.Softplus(2.0), lambda x: np.log1p(np.exp(2 * x)) / 2),
        (B.GumbelCDF(1.0, 2.0), stats.gumbel_r(1, 2).cdf),
        (B.Invert(B.Exp()), np.log),
    ],
)
def test_bijectors(bijector, reference):
    x = np.array([0.3, 1.0, 2.0])
    y, slope = reference(x), np.log(np.abs(reference(x + 1e-6) - reference(x - 1e-6)) / 2e-6)
    for name, at, expected in (
        ("forward", x, y),
        ("inverse", y, x),
        ("forward_log_jacobian", x, slope),
        ("inverse_log_jacobian", y, -slope),
    ):
        np.testing.assert_allclose(bijector(name, Tensor(at)).asnumpy(), expected, 1e-5, 1e-7)


def test_transformed_distributions():
    x = np.float32([-1, 0.5, 2])
    assert_close(B.Exp()(D.Normal(0.0, 1.0)).prob(Tensor(x)), np.float32(stats.lognorm(1).pdf(x)))
    assert_close(B.ScalarAffine(-2.0, 1.0)(D.Normal(1.0, 1.0)).cdf(Tensor(x)), np.float32(stats.norm(-1, 2).cdf(x)))


@pytest.mark.parametrize(
    "call",
    [
        lambda: D.Normal(0.0, -1.0),
        lambda: D.Uniform(1.0, 0.0),
        lambda: D.Categorical([0.5, 0.6]),
        lambda: D.Normal().mean(),
    ],
)
def test_bad_parameters_are_refused(call):
    with pytest.raises(ValueError, match="must be"):
        call()


def test_bayesian_layers_draw_around_their_means_and_learn(mode):
    x = noise(5, 3)
    for layer in (bnn_layers.DenseReparam(3, 2, has_bias=False), bnn_layers.DenseLocalReparam(3, 2, has_bias=False)):
        first, second = layer(Tensor(x)).asnumpy(), layer(Tensor(x)).asnumpy()
        assert 0 < np.abs(first - second).max() < 0.2
        np.testing.assert_allclose(first, x @ layer.weight_posterior.mean.asnumpy().T, atol=0.1)
    net = bnn_layers.ConvReparam(1, 1, 1, has_bias=True)
    for parameter in net.trainable_params():
        parameter.set_data(0.5)
    loss, sd = bnn_layers.WithBNNLossCell(net, nn.MSELoss(), 0, 0.5), np.log1p(np.exp(0.5))
    value, gradients = ms.value_and_grad(loss, None, net.trainable_params())(*[Tensor(noise(1, 1, 2, 2))] * 2)
    assert float(value) == pytest.approx(np.log(sd / 0.1) + 0.26 / (2 * sd**2) - 0.5, 1e-4)
    assert float(gradients[0]) == pytest.approx(0.25 / sd**2, 1e-4)


def test_rare_events_keep_their_precision():
    rare = Tensor([1e-9, 1.0])
    assert_close(D.Categorical(rare).log_prob(0), np.float32(np.log(1e-9)))
    assert_close(D.Bernoulli(1e-9).log_prob(1), np.float32(np.log(1e-9)))
    assert_close(D.Geometric(1e-8).log_prob(1e8), np.float32(stats.geom.logpmf(1e8 + 1, 1e-8)))


def test_the_cdf_outside_the_range_of_a_bijector():
    positive = D.TransformedDistribution(B.Exp(), D.Normal(0.0, 1.0))
    assert_close(positive.cdf([-1.0, 2.0]), np.float32(stats.lognorm.cdf([-1, 2], 1)))
    assert_close(D.TransformedDistribution(B.GumbelCDF(), D.Normal(0.0, 1.0)).cdf([-1.0, 2.0]), np.float32([0, 1]))
