import numpy as np
import pytest
from scipy import special as sp

import mindspore as ms
from mindspore import Tensor, mint, ops
from mindspore.ops.operations import _grad_ops as G, _inner_ops as inner
from sporeling.backends import profile
from tests.harness import Case, Refusal, RefusalTable, ValueTable, assert_close, noise

INF, NAN = np.inf, np.nan
X, Y, ROW = noise(2, 3), noise(2, 3, seed=1), noise(3)
UNIT, CHANCE = noise(2, 3, low=-0.9, high=0.9), noise(2, 3, low=0.05, high=0.95)
ABOVE, OTHER = noise(2, 3, low=1.2, high=4), noise(2, 3, low=0.5, high=3, seed=1)
Z = noise(2, 3, dtype=np.complex64)
EDGES = np.float32([0, -0.0, 1, -1, 1e-30, 89, -89, 1e30, -1e30, INF, -INF, NAN])
COUNTS, DIVISORS = np.int32([[7, -7, 12], [0, 9, -20]]), np.int32([2, -3, 8])


def spelled(names):
    """Find each name as a class, or else wherever it is among the functions and methods."""
    found = [getattr(home, name, None) for name in names.split() for home in (ops, mint, mint.special, Tensor)]
    assert all(any(found[at : at + 4]) for at in range(0, len(found), 4)), names
    return tuple(dict.fromkeys(x() if isinstance(x, type) else x for x in found if x))


def in_double(reference):
    return lambda *arrays: reference(*[x.astype(np.float64) for x in arrays]).astype(arrays[0].dtype)


def row(names, reference, *inputs, **options):
    return Case(f"{names.split()[0]}-{inputs[0].dtype}", spelled(names), reference, *inputs, **options)


def logit(x, eps=0):
    return sp.logit(np.clip(x, eps, 1 - eps))


class TestFunctions(ValueTable):
    cases = (
        row("sqrt Sqrt", np.sqrt, ABOVE),
        row("rsqrt Rsqrt", lambda x: x**-0.5, ABOVE),
        row("exp Exp tensor_exp", np.exp, X),
        row("exp2", np.exp2, X),
        row("expm1 Expm1 tensor_expm1", np.expm1, X),
        row("log Log", np.log, ABOVE),
        row("log1p Log1p", np.log1p, UNIT),
        row("log2", np.log2, ABOVE),
        row("log10", np.log10, ABOVE),
        row("logit Logit", logit, CHANCE),
        Case("logit-eps", (ops.Logit(0.3), lambda x: x.logit(0.3)), lambda x: logit(x, 0.3), CHANCE),
        row("sin Sin", np.sin, X),
        row("cos Cos", np.cos, X),
        row("tan Tan", np.tan, UNIT),
        row("tanh Tanh", np.tanh, X),
        row("asin arcsin Asin", np.arcsin, UNIT),
        row("acos arccos ACos", np.arccos, UNIT),
        row("atan arctan Atan", np.arctan, X),
        row("atan2 arctan2 Atan2", np.arctan2, X, ROW),
        row("hypot Hypot", np.hypot, X, ROW),
        row("sinh Sinh", np.sinh, X),
        row("cosh Cosh", np.cosh, X),
        row("asinh arcsinh Asinh", np.arcsinh, X),
        row("acosh arccosh Acosh", np.arccosh, ABOVE),
        row("atanh arctanh Atanh", np.arctanh, UNIT),
        row("asinh", np.arcsinh, Z),
        row("acos", np.arccos, Z),
        row("acosh", np.arccosh, Z),
        row("cosh", lambda x: np.cosh(x.astype(np.float32)), DIVISORS),
        row("sinh", np.sinh, X.astype(np.float16), order=0),
        row("sinc Sinc", np.sinc, np.float32([0, 0.01, -0.03, 0.4, -2.5])),
        row("deg2rad", np.deg2rad, X),
        row("rad2deg", np.rad2deg, X),
        row("erf Erf", sp.erf, X),
        row("erfc Erfc", sp.erfc, X),
        row("erfinv Erfinv", sp.erfinv, UNIT),
        row("lgamma Lgamma", sp.gammaln, X),
        row("digamma Digamma", sp.psi, ABOVE),
        Case(
            "polygamma",
            (ops.polygamma, ops.Polygamma()),
            lambda n, x: sp.polygamma(n, x).astype(x.dtype),
            np.array(2),
            ABOVE,
        ),
        Case(
            "mvlgamma",
            (ops.Mvlgamma(3), lambda x: ops.mvlgamma(x, 3), lambda x: x.mvlgamma(3)),
            in_double(lambda x: sp.multigammaln(x, 3)),
            ABOVE,
        ),
        row("igamma Igamma", sp.gammainc, ABOVE, OTHER, order=1),
        row("igammac Igammac", sp.gammaincc, ABOVE, OTHER, order=1),
        row("zeta Zeta", sp.zeta, ABOVE, OTHER, order=1),
        row("Betainc", sp.betainc, ABOVE, OTHER, CHANCE, order=1),
        row("i0", sp.i0, X),
        *[
            row(f"bessel_{name} Bessel{name.capitalize()}", getattr(sp, name), ABOVE if name[0] in "ky" else X)
            for name in ("i0", "i0e", "i1", "i1e", "j0", "j1", "k0", "k0e", "k1", "k1e", "y0", "y1")
        ],
        row("logaddexp", np.logaddexp, X, np.float32([X[0, 0], 200, -200])),
        row("logaddexp2", np.logaddexp2, X, np.float32([X[0, 0], 200, -200])),
        Case("logaddexp-edges", ops.logaddexp, np.logaddexp, EDGES[-3:, None], EDGES[-4:]),
        row("xlogy Xlogy", sp.xlogy, X, ABOVE),
        Case("xlogy-edges", ops.xlogy, sp.xlogy, np.float32([[0], [2]]), np.float32([0, -1, INF, NAN])),
        row("ldexp", lambda x, n: np.ldexp(x, n), np.float32([1.5, 2**-140, -3]), np.int32([3, 145, -2]), order=0),
        Case("float_power", spelled("float_power"), lambda x, y: np.float_power(x, y), ABOVE, 0.1),
    )


class TestArithmetic(ValueTable):
    cases = (
        row("add Add TensorAdd AddV2 tensor_add", np.add, X, ROW),
        row("sub Sub subtract tensor_sub", np.subtract, X, ROW),
        row("mul Mul multiply tensor_mul", np.multiply, X, ROW),
        row("div Div RealDiv divide true_divide tensor_div DivMod DivNoNan Xdivy xdivy", np.divide, X, ABOVE),
        row("div Div", lambda x, y: np.float32(x / y), COUNTS, DIVISORS),
        row("RealDiv TruncateDiv truncate_div tensor_div", lambda x, y: np.int32(x / y), COUNTS, DIVISORS),
        row("truncate_div", lambda x, y: np.trunc(x / y), 5 * X, ABOVE),
        row("floor_divide FloorDiv floor_div floordiv tensor_floordiv", np.floor_divide, COUNTS, DIVISORS),
        Case("div-floor", lambda x, y: x.div(y, rounding_mode="floor"), np.floor_divide, COUNTS, DIVISORS),
        row("remainder FloorMod floor_mod floormod tensor_mod", np.mod, 5 * X, ABOVE),
        row("fmod Mod TruncateMod truncate_mod", np.fmod, 5 * X, ABOVE),
        row("fmod", np.fmod, COUNTS, DIVISORS),
        row("gcd Gcd", np.gcd, COUNTS, DIVISORS),
        row("lcm Lcm", np.lcm, COUNTS, DIVISORS),
        row("pow Pow pows tensor_pow", np.power, ABOVE, Y),
        row("neg Neg negative neg_tensor", np.negative, X),
        row("positive", np.positive, X),
        row("abs Abs absolute", np.abs, X),
        row("abs ComplexAbs", np.abs, Z),
        row("sign Sign sgn", np.sign, EDGES),
        row("square Square", np.square, X),
        row("reciprocal Reciprocal inv Inv", np.reciprocal, ABOVE),
        row("maximum Maximum fmax Fmax", np.maximum, X, ROW),
        row("minimum Minimum fmin Fmin", np.minimum, X, ROW),
        Case("fmax-nan", ops.fmax, np.fmax, EDGES[:, None], EDGES),
        Case("fmin-nan", ops.fmin, np.fmin, EDGES[:, None], EDGES),
        Case("clamp", (*spelled("clamp clip"), ops.clip_by_value), np.clip, X, -0.5, 0.25),
        Case("clip_by_value-keeps-dtype", ops.clip_by_value, lambda x, *_: np.clip(x, -3, 8), COUNTS, -3.5, 8.5),
        Case("clip_by_value-several", ops.clip_by_value, lambda xs, low: [x.clip(low) for x in xs], [X, ROW], 0.1),
        Case("alpha", lambda x, y: mint.add(x, y, alpha=2.5).sub(y, alpha=3), lambda x, y: x - 0.5 * y, X, ROW),
        Case("alpha-class", inner.AddExt(), lambda x, y, alpha: x + alpha * y, X, ROW, 2),
        Case("alpha-class-sub", inner.SubExt(), lambda x, y, alpha: x - alpha * y, X, ROW, 2),
        Case("weak-weight", ops.lerp, lambda x, y, w: (x + y) / 2, *np.float16([X, Y]), np.float32([0.5]), order=0),
        Case("power-of-mask", ops.pow, np.power, X > 0, 2),
        Case("addn", spelled("addn AddN accumulate_n AccumulateNV2"), sum, [X, Y, UNIT]),
        Case("addcmul", spelled("addcmul Addcmul"), lambda x, a, b, c: x + c * a * b, X, Y, ROW, 0.5),
        Case("addcdiv", spelled("addcdiv Addcdiv"), lambda x, a, b, c: x + c * a / b, X, Y, ABOVE, 0.5),
        row("lerp Lerp", lambda x, y, w: x + w * (y - x), X, ROW, CHANCE),
        row("SquaredDifference", lambda x, y: (x - y) ** 2, X, ROW),
        Case("zero-divisor", ops.DivNoNan(), lambda x, y: np.zeros_like(x), EDGES, 0.0),
        Case("zero-factor", ops.MulNoNan(), lambda x, y: np.zeros_like(x), EDGES, 0.0),
        row("MulNoNan", np.multiply, X, np.float32([0, 1, 2])),
        Case("zero-dividend", ops.xdivy, lambda x, y: np.zeros_like(y), np.float32([0]), EDGES),
        row("floor Floor", np.floor, 3 * X),
        row("ceil Ceil", np.ceil, 3 * X),
        row("trunc Trunc fix", np.trunc, 3 * X),
        row("round Round Rint", np.rint, np.float32([0.5, 1.5, -2.5, 2.6]), order=0),
        Case("round-places", lambda x: ops.round(x, decimals=2), lambda x: x.round(2), X),
        Case("round-tens", lambda x: x.round(decimals=-1), lambda x: x.round(-1), COUNTS),
        row("frac", lambda x: np.modf(x)[0], 3 * X),
        row("signbit", np.signbit, EDGES),
        row("copysign", np.copysign, X, np.float32([-0.0, 0, -2]), order=0),
        row("heaviside Heaviside", np.heaviside, EDGES, np.float32([0.5])),
        row("nextafter NextAfter", np.nextafter, X, ROW, order=0, tolerance=0),
        row("eps Eps", lambda x: np.full_like(x, 2**-23), X, order=0, tolerance=0),
        row("nan_to_num NanToNum", np.nan_to_num, EDGES, tolerance=0),
        Case("nan_to_num-given", ops.nan_to_num, lambda x, *to: np.nan_to_num(x, True, *to), EDGES, 1, 2.0, 3.0),
        row("real Real", np.real, Z),
        row("imag Imag", np.imag, Z),
        row("conj Conj", np.conj, Z),
        row("angle Angle", np.angle, Z),
        row("isreal", np.isreal, np.complex64([1, 1j])),
        row("Complex", lambda x, y: x + 1j * y, X, ROW),
        row("polar Polar", lambda size, angle: size * np.exp(1j * angle), ABOVE, X),
        row("view_as_real", lambda z: np.stack([z.real, z.imag], -1), Z),
    )


class TestLogic(ValueTable):
    cases = (
        row("eq Equal", np.equal, EDGES[:, None], EDGES),
        row("ne not_equal NotEqual", np.not_equal, EDGES[:, None], EDGES),
        row("lt less Less tensor_lt", np.less, EDGES[:, None], EDGES),
        row("le less_equal LessEqual tensor_le", np.less_equal, EDGES[:, None], EDGES),
        row("gt greater Greater tensor_gt", np.greater, EDGES[:, None], EDGES),
        row("ge greater_equal GreaterEqual tensor_ge", np.greater_equal, EDGES[:, None], EDGES),
        row("isclose IsClose", np.isclose, EDGES[:, None] * np.float32(1.000001), EDGES),
        Case("isclose-nan", ops.isclose, np.isclose, EDGES[:, None], EDGES, 0.5, 1.0, True),
        row("isclose", np.isclose, np.uint8([1, 200]), np.uint8([[1], [201]])),
        row("approximate_equal ApproximateEqual", lambda x, y: abs(x - y) < 1e-5, EDGES[:, None], EDGES),
        row("isnan IsNan", np.isnan, EDGES),
        row("isinf IsInf", np.isinf, EDGES),
        row("isfinite IsFinite", np.isfinite, EDGES),
        row("isfinite", np.isfinite, np.complex64([3e38 + 3e38j, complex(0, INF), complex(NAN, 0)])),
        row("isposinf", np.isposinf, EDGES),
        row("isneginf", np.isneginf, EDGES),
        row("logical_and LogicalAnd", np.logical_and, COUNTS, X > 0),
        row("logical_or LogicalOr", np.logical_or, COUNTS, X > 0),
        row("logical_xor LogicalXor", np.logical_xor, COUNTS, X > 0),
        row("logical_not LogicalNot", np.logical_not, COUNTS),
        row("bitwise_and BitwiseAnd", np.bitwise_and, COUNTS, DIVISORS),
        row("bitwise_or BitwiseOr", np.bitwise_or, COUNTS, DIVISORS),
        row("bitwise_xor BitwiseXor", np.bitwise_xor, COUNTS, DIVISORS),
        row("bitwise_not invert Invert", np.invert, COUNTS),
        row("bitwise_left_shift LeftShift", np.left_shift, COUNTS, abs(DIVISORS)),
        row("bitwise_right_shift RightShift", np.right_shift, COUNTS, abs(DIVISORS)),
        row("population_count PopulationCount", lambda x: np.uint8([0, 3, 16]), np.int16([0, 7, -1])),
        row("CompareAndBitpack", lambda x, t: np.packbits(x > t, -1), noise(2, 16), np.array(0.2, np.float32)),
        Case(
            "where",
            (ops.where, ops.select, ops.Select(), mint.where, lambda c, x, y: x.where(c, y)),
            np.where,
            Y > 0,
            X,
            ROW,
        ),
        Case("where-positions", mint.where, np.nonzero, X > 0),
    )


def shared(pick, x, y, dy):
    first = np.where(x == y, dy / 2, dy * (pick(x, y) == x))
    return first, (dy - first).sum(0)


class TestGradientOperators(ValueTable):
    cases = (
        Case("abs", G.AbsGrad(), lambda x, dy: dy * np.sign(x), X, Y),
        Case("acos", G.ACosGrad(), lambda x, dy: -dy / np.sqrt(1 - x * x), UNIT, Y),
        Case("asin", G.AsinGrad(), lambda x, dy: dy / np.sqrt(1 - x * x), UNIT, Y),
        Case("atan", G.AtanGrad(), lambda x, dy: dy / (1 + x * x), X, Y),
        Case("acosh", G.AcoshGrad(), lambda y, dy: dy / np.sinh(y), ABOVE, Y),
        Case("asinh", G.AsinhGrad(), lambda y, dy: dy / np.cosh(y), X, Y),
        Case("sqrt", G.SqrtGrad(), lambda y, dy: dy / (2 * y), ABOVE, Y),
        Case("rsqrt", G.RsqrtGrad(), lambda y, dy: -dy * y**3 / 2, ABOVE, Y),
        Case("tanh", G.TanhGrad(), lambda y, dy: dy * (1 - y * y), UNIT, Y),
        Case("reciprocal", (G.ReciprocalGrad(), G.InvGrad()), lambda y, dy: -dy * y * y, X, Y),
        Case("logit", G.LogitGrad(0.3), lambda dy, x: dy / (x - x * x) * (abs(x - 0.5) < 0.2), Y, CHANCE),
        Case("mvlgamma", G.MvlgammaGrad(2), lambda dy, x: dy * (sp.psi(x) + sp.psi(x - 0.5)), Y, ABOVE),
        Case(
            "igamma",
            G.IgammaGradA(),
            in_double(lambda a, x: (sp.gammainc(a + 1e-5, x) - sp.gammainc(a - 1e-5, x)) / 2e-5),
            ABOVE,
            OTHER,
            order=0,
        ),
        Case("maximum", G.MaximumGrad(), lambda *a: shared(np.maximum, *a), X, X[0], Y, order=0),
        Case("minimum", G.MinimumGrad(), lambda *a: shared(np.minimum, *a), X, ROW, Y),
        *[
            Case(
                second.name,
                second,
                lambda x, y, dx, dy, pick=pick: (0 * x, 0 * y, np.where(pick(x, y) == x, dx, dy)),
                X,
                ROW,
                Y,
                UNIT[0],
            )
            for second, pick in ((G.MaximumGradGrad(), np.maximum), (G.MinimumGradGrad(), np.minimum))
        ],
    )


@pytest.mark.parametrize(
    "name", ["arcsin", "arccos", "arctan", "sinh", "cosh", "arcsinh", "arccosh", "arctanh", "erfc", "arctan2", "hypot"]
)
def test_generated_formulas_are_accurate_everywhere(name):
    sizes = np.concatenate([np.geomspace(1e-37, 3e38, 3000), np.linspace(0, 10, 3000), np.linspace(80, 90, 500)])
    x = np.concatenate([sizes, -sizes, 1 + sizes[sizes < 1], 1 - sizes[sizes < 1], EDGES]).astype(np.float32)
    inputs = [x]
    if name in ("arctan2", "hypot"):
        few = np.concatenate([x[::150], EDGES])
        inputs = np.broadcast_arrays(few[:, None], few)
    with np.errstate(all="ignore"):
        expected = in_double(getattr(np, name, None) or getattr(sp, name))(*inputs)
    actual = getattr(ops, name)(*map(Tensor, inputs)).asnumpy()
    np.testing.assert_allclose(actual, expected, rtol=8e-7, atol=1e-37)
    assert (np.signbit(actual) == np.signbit(expected))[~np.isnan(expected)].all()


@pytest.mark.parametrize("name", ["asin", "acos", "atan", "sinh", "cosh", "asinh", "acosh", "atanh", "erfc"])
def test_generated_formulas_fuse_into_one_kernel(name):
    function, x = ms.jit(lambda x: getattr(ops, name)(x * 2) + 1), Tensor(noise(64, 64))
    function(x)
    with profile.record() as events:
        function(x)
    assert len(events) == 1, events


def test_logarithms_of_exact_powers_are_whole():
    powers = np.arange(10, dtype=np.float32)
    np.testing.assert_array_equal(ops.log2(ops.exp2(Tensor(powers))).asnumpy(), powers)
    np.testing.assert_array_equal(ops.log10(Tensor([10.0, 100.0, 1000.0])).asnumpy(), [1, 2, 3])


@pytest.mark.parametrize(
    ("name", "arguments"),
    [
        *[(name, (Tensor(OTHER),)) for name in ("add", "sub", "mul", "div", "floor_divide", "remainder")],
        ("clamp", (0.3, 0.6)),
        *[(name, ()) for name in ("sign", "floor", "exp", "log", "tanh", "erfinv")],
    ],
)
def test_in_place_methods_write_through_views(name, arguments, mode):
    whole = ms.Parameter(np.stack([CHANCE, CHANCE]))
    mode.run(lambda: getattr(whole[1], name + "_")(*arguments))
    expected = getattr(Tensor(CHANCE), name)(*arguments).asnumpy()
    np.testing.assert_allclose(whole.asnumpy(), [CHANCE, expected], 1e-6)


def test_assign_add_and_sub_keep_the_variable(mode):
    step, weight = ms.Parameter(np.int32([3])), ms.Parameter(X.astype(np.float16))
    for _ in range(2):
        mode.run(lambda: (ops.AssignAdd()(step, 2), ops.assign_sub(weight, Tensor(Y))))
    assert (step.dtype, step.asnumpy().tolist(), weight.dtype) == (ms.int32, [7], ms.float16)
    np.testing.assert_allclose(weight.asnumpy(), X - 2 * Y, atol=1e-2)


def test_whole_tensor_comparisons_give_booleans():
    x = Tensor(X)
    assert (mint.equal(x, x + 0), mint.equal(x, x + 1), mint.equal(x[0], x[:1])) == (True, False, False)
    assert (mint.allclose(x, x + 1e-9), x.allclose(x + 1)) == (True, False)


@pytest.mark.parametrize("values", [[1.0, 2.0], [1.0, INF], [NAN, 2.0]])
def test_overflow_checks(values, mode):
    x, expected = Tensor(values), not np.isfinite(values).all()
    assert mode.run(ops.FloatStatus(), x).asnumpy().tolist() == [expected]
    assert bool(mode.run(ops.AllFinite(), (Tensor(X), x))) == expected


@pytest.mark.parametrize("is_compiled", [False, True])
def test_the_overflow_register_follows_gradients(is_compiled):
    def step(x):
        status = ops.NPUAllocFloatStatus()()
        ops.NPUClearFloatStatus()(status)
        ms.grad(ops.sqrt)(x)
        ops.NPUGetFloatStatus()(status)
        return status.sum(), ops.NPUGetFloatStatusV2()(status)[0]

    step = ms.jit(step) if is_compiled else step
    assert [list(map(float, step(Tensor([value])))) for value in (1.0, 0.0, 4.0)] == [[0, 0], [1, 1], [0, 0]]


class TestRefusals(RefusalTable):
    refusals = (
        Refusal("rounding", lambda: ops.div(Tensor(X), 2, rounding_mode="up"), ValueError, "'rounding_mode'"),
        Refusal("fmod-zero", lambda: ops.fmod(Tensor(COUNTS), 0), ZeroDivisionError, "fmod"),
        Refusal("gcd-floats", lambda: ops.gcd(Tensor(X), Tensor(X)), TypeError, "gcd"),
        Refusal("addn-shapes", lambda: ops.addn([Tensor(X), Tensor(ROW)]), ValueError, "addn"),
        Refusal("addn-dtypes", lambda: ops.addn([Tensor(X), Tensor(COUNTS)]), TypeError, "one dtype"),
        Refusal("addn-nothing", lambda: ops.addn([]), ValueError, "empty"),
        Refusal("no-bounds", lambda: ops.clip_by_value(Tensor(X)), ValueError, "at least one"),
        Refusal("in-place-shape", lambda: Tensor(ROW).add_(Tensor(X)), ValueError, "add_.*shape"),
        Refusal("in-place-dtype", lambda: Tensor(COUNTS).mul_(0.5), TypeError, "mul_.*Float32"),
        Refusal("assign-shape", lambda: ops.assign_add(Tensor(X), Tensor(ROW)), ValueError, "'value'"),
        Refusal("polygamma-order", lambda: ops.polygamma(Tensor(-1), Tensor(X)), ValueError, "'n'"),
        Refusal("not-finite", lambda: ops.CheckNumerics()(Tensor(EDGES)), RuntimeError, "3 of its"),
        Refusal("bitpack", lambda: ops.CompareAndBitpack()(Tensor(X), Tensor(0.0)), ValueError, "multiple of 8"),
        Refusal("tolerance", lambda: ops.IsClose(rtol=-1.0), ValueError, "'rtol'"),
    )


@pytest.mark.parametrize(("function", "reference", "reach"), [(ops.erfinv, sp.erfinv, 0), (ops.lgamma, sp.gammaln, 30)])
def test_fitted_special_functions_are_accurate(function, reference, reach):
    random = np.random.default_rng(0)
    near_one, wide = 1 - 10 ** random.uniform(-8, 0, 3000), 10 ** random.uniform(-30, reach, 3000)
    x = np.float32([*near_one, *random.uniform(0, 1 + reach, 3000), *wide, 0, 1, 2, INF, NAN])
    np.testing.assert_allclose(function(Tensor(x)).asnumpy(), reference(x.astype(float)), 1e-6)
    np.testing.assert_allclose(function(Tensor(-x[:-2])).asnumpy(), reference(-x[:-2].astype(float)), 2e-6, 2e-6)


@pytest.mark.parametrize("dtype", [np.float16, np.float32, np.float64])
def test_lgamma_is_positive_at_both_infinities(dtype, mode):
    assert_close(mode.run(ops.lgamma, Tensor(np.array([-INF, INF, -3, 1], dtype))), np.array([INF, INF, INF, 0], dtype))
