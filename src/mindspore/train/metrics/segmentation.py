"""Metrics that compare a predicted region with the true one."""

from __future__ import annotations

from abc import abstractmethod
from collections.abc import Callable
from typing import Any

import numpy as np

from mindspore.nn._settings import positive
from mindspore.train.metrics.classification import divided
from mindspore.train.metrics.metric import Metric, Ratio, rearrange_inputs
from sporeling.base import check
from sporeling.ir.graph import Array


class Dice(Ratio):
    """Twice the overlap over the sum of squares plus `smooth`, taken over each batch and averaged per sample."""

    def __init__(self, smooth: float = 1e-5) -> None:
        super().__init__()
        self.smooth = positive("Dice", "smooth", smooth)

    def _measure(self, inputs: tuple[Any, ...]) -> tuple[float, int]:
        predicted, true = (x.astype(np.float64) for x in self._pair(inputs))
        if predicted.shape != true.shape:
            raise ValueError(f"For 'Dice.update', 'y' must have shape {predicted.shape}, but got {true.shape}.")
        # Compat: one coefficient for the whole batch is divided by the number of samples.
        return 2 * (predicted * true).sum() / ((predicted**2 + true**2).sum() + self.smooth), len(true)


class _SurfaceDistance(Metric):
    """A metric of the last `update(y_pred, y, label_idx)`, from the borders of the regions that have that label."""

    def __init__(self, symmetric: bool = False, distance_metric: str = "euclidean") -> None:
        super().__init__()
        op = type(self).__name__
        self.symmetric = check.boolean(op, "symmetric", symmetric)
        self.distance_metric = check.choice(
            op, "distance_metric", distance_metric, ("euclidean", "chessboard", "taxicab")
        )
        self.clear()

    def clear(self) -> None:
        self._borders: list[Array] = []

    @rearrange_inputs
    def update(self, *inputs: Any) -> None:
        from scipy import ndimage

        op, label = f"{type(self).__name__}.update", self._expect(inputs, "y_pred", "y", "label_idx")[2]
        predicted, true = self._pair(inputs[:2])
        check.shape(op, "y", true.shape, predicted.shape)
        regions = [x if x.dtype == bool else x == check.number(op, "label_idx", label) for x in (predicted, true)]
        if not (regions[0].any() or regions[1].any()):
            raise ValueError(f"For '{op}', 'label_idx' must occur in 'y_pred' or in 'y', but got {label}.")
        self._borders = [region & ~ndimage.binary_erosion(region) for region in regions]

    def _distances(self, start: Array, end: Array) -> Array:
        from scipy import ndimage

        if not (start.any() and end.any()):
            return np.array([np.inf])
        if self.distance_metric == "euclidean":
            return np.asarray(ndimage.distance_transform_edt(~end)[start])
        return np.asarray(ndimage.distance_transform_cdt(~end, self.distance_metric)[start])

    @abstractmethod
    def _summary(self, directions: list[Array]) -> Any: ...

    def eval(self) -> float:
        self._require_data(self._borders)
        pairs = [self._borders, self._borders[::-1]] if self.symmetric else [self._borders]
        return float(self._summary([self._distances(*pair) for pair in pairs]))


class MeanSurfaceDistance(_SurfaceDistance):
    """The mean distance from the predicted border to the true one; if `symmetric`, averaged with the way back."""

    def _summary(self, directions: list[Array]) -> Any:
        return np.mean([distances.mean() for distances in directions])


class RootMeanSquareDistance(_SurfaceDistance):
    """Like `MeanSurfaceDistance`, for the root of the mean square."""

    def _summary(self, directions: list[Array]) -> Any:
        return np.sqrt(np.mean([np.square(distances).mean() for distances in directions]))


class HausdorffDistance(_SurfaceDistance):
    """The largest distance between the two borders, or a `percentile`; if `directed`, from the predicted one only."""

    def __init__(
        self,
        distance_metric: str = "euclidean",
        percentile: float | None = None,
        directed: bool = False,
        crop: bool = True,
    ) -> None:
        op = "HausdorffDistance"
        super().__init__(not check.boolean(op, "directed", directed), distance_metric)
        self.percentile = None if percentile is None else check.number(op, "percentile", percentile, 0, 100)
        self.directed, self.crop = directed, check.boolean(op, "crop", crop)

    def _summary(self, directions: list[Array]) -> Any:
        return max(np.percentile(x, self.percentile) if self.percentile and len(x) > 1 else x.max() for x in directions)


def _rate(part: Array, rest: Array) -> Array:
    return divided(part, part + rest, np.nan)


def _prevalence_threshold(tp: Array, fp: Array, tn: Array, fn: Array) -> Array:
    return _rate(np.sqrt(_rate(fp, tn)), np.sqrt(_rate(tp, fn)))


def _matthews(tp: Array, fp: Array, tn: Array, fn: Array) -> Array:
    return divided(tp * tn - fp * fn, np.sqrt((tp + fp) * (tp + fn) * (tn + fp) * (tn + fn)), np.nan)


_RATES: dict[tuple[str, ...], Callable[[Array, Array, Array, Array], Array]] = {
    ("tpr", "sensitivity", "recall", "hit_rate", "true_positive_rate"): lambda tp, fp, tn, fn: _rate(tp, fn),
    ("tnr", "specificity", "selectivity", "true_negative_rate"): lambda tp, fp, tn, fn: _rate(tn, fp),
    ("ppv", "precision", "positive_predictive_value"): lambda tp, fp, tn, fn: _rate(tp, fp),
    ("npv", "negative_predictive_value"): lambda tp, fp, tn, fn: _rate(tn, fn),
    ("fnr", "miss_rate", "false_negative_rate"): lambda tp, fp, tn, fn: _rate(fn, tp),
    ("fpr", "fall_out", "false_positive_rate"): lambda tp, fp, tn, fn: _rate(fp, tn),
    ("fdr", "false_discovery_rate"): lambda tp, fp, tn, fn: _rate(fp, tp),
    ("for", "false_omission_rate"): lambda tp, fp, tn, fn: _rate(fn, tn),
    ("pt", "prevalence_threshold"): _prevalence_threshold,
    ("ts", "threat_score", "critical_success_index", "csi"): lambda tp, fp, tn, fn: _rate(tp, fn + fp),
    ("acc", "accuracy"): lambda tp, fp, tn, fn: _rate(tp + tn, fp + fn),
    ("ba", "balanced_accuracy"): lambda tp, fp, tn, fn: (_rate(tp, fn) + _rate(tn, fp)) / 2,
    ("f1", "f1_score"): lambda tp, fp, tn, fn: _rate(2 * tp, fp + fn),
    ("mcc", "matthews_correlation_coefficient"): _matthews,
    ("fm", "fowlkes_mallows_index"): lambda tp, fp, tn, fn: np.sqrt(_rate(tp, fp) * _rate(tp, fn)),
    ("bm", "informedness", "bookmaker_informedness"): lambda tp, fp, tn, fn: _rate(tp, fn) - _rate(fp, tn),
    ("mk", "markedness", "deltap"): lambda tp, fp, tn, fn: _rate(tp, fp) - _rate(fn, tn),
}
_REDUCED_AXES = {
    "none": (),
    "mean": (0, 1),
    "sum": (0, 1),
    "mean_batch": (0,),
    "sum_batch": (0,),
    "mean_channel": (1,),
    "sum_channel": (1,),
}


class ConfusionMatrixMetric(Metric):
    """A rate, such as "sensitivity" or "f1 score", of masks of 0 and 1 shaped (samples, classes, ...).

    It is taken from the counts of all samples, or with `calculation_method` for each sample and class where it is
    defined; only then does `decrease` apply, which says how the samples and the classes are combined.
    """

    def __init__(
        self,
        skip_channel: bool = True,
        metric_name: str = "sensitivity",
        calculation_method: bool = False,
        decrease: str = "mean",
    ) -> None:
        super().__init__()
        op = "ConfusionMatrixMetric"
        self.skip_channel = check.boolean(op, "skip_channel", skip_channel)
        self.calculation_method = check.boolean(op, "calculation_method", calculation_method)
        self.decrease = check.choice(op, "decrease", decrease, _REDUCED_AXES)
        name = check.instance(op, "metric_name", metric_name, str).replace(" ", "_")
        self.metric_name = check.choice(op, "metric_name", name, [name for names in _RATES for name in names])
        self.clear()

    def clear(self) -> None:
        self._counts: list[Array] = []

    @rearrange_inputs
    def update(self, *inputs: Any) -> None:
        op, (predicted, true) = "ConfusionMatrixMetric.update", self._pair(inputs)
        check.shape(op, "y", true.shape, predicted.shape)
        if true.ndim < 2 or not np.isin(true, (0, 1)).all():
            raise ValueError(f"For '{op}', 'y' must have only 0 and 1, and its classes on axis 1.")
        # Compat: despite its name, it is `skip_channel=False` that leaves the first class out.
        first = int(not self.skip_channel and true.shape[1] > 1)
        said, real = (x.reshape(*x.shape[:2], -1)[:, first:] == 1 for x in (predicted, true))
        self._counts.append(np.stack([said & real, said & ~real, ~said & ~real, ~said & real]).sum(3, dtype=np.float64))

    def eval(self) -> Array:
        self._require_data(self._counts)
        counts, axes = np.concatenate(self._counts, 1), _REDUCED_AXES[self.decrease]
        formula = next(formula for names, formula in _RATES.items() if self.metric_name in names)
        if not self.calculation_method:
            return np.atleast_1d(formula(*counts.sum((1, 2))))
        rates = formula(*counts)
        for axis in reversed(axes):
            total, count = np.nansum(rates, axis), (~np.isnan(rates)).sum(axis)
            rates = divided(total, count, np.nan) if self.decrease.startswith("mean") else total
        return rates
