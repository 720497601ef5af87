from functools import partial

import numpy as np

from mindspore.ops.operations import _inner_ops as inner
from tests.harness import Case, ValueTable, noise

X = noise(6, 2)
STATISTICS = {"max": np.max, "min": np.min, "sum": np.sum, "mean": np.mean}
STATISTICS |= {"var": partial(np.var, ddof=1), "std": partial(np.std, ddof=1)}


def moving(method, before, after, missing=np.nan):
    def reference(x):
        windows = [x[max(n - before, 0) : n + after + 1] for n in range(len(x))]
        return np.array([STATISTICS[method](w, 0) if len(w) > 1 else [missing] * 2 for w in windows]).astype(x.dtype)

    return reference


class TestSeries(ValueTable):
    cases = (
        *[Case(name, inner.Rolling(3, 2, True, 0, "right", name), moving(name, 1, 1), X) for name in STATISTICS],
        Case("left", inner.Rolling(3, 2, False, 0, "left", "mean"), moving("mean", 3, -1), X, order=0),
        Case("both", inner.Rolling(3, 2, False, -2, "both", "max"), moving("max", 3, 0), X, order=0),
        Case("integers", inner.Rolling(3, 2, False, 0, "neither", "var"), moving("var", 2, -1, 0), np.int32(9 * X)),
        Case("lag", inner.Shift(2, 0), lambda x, v: np.vstack([np.full((2, 2), v), x[:-2]]), X, noise()),
        Case("lead-past-the-end", inner.Shift(-3), lambda x, v: np.full_like(x, v), X, 7.0),
    )
