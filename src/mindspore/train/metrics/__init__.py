"""Measures of a network's quality, and their names."""

from __future__ import annotations

from collections.abc import Callable, Collection, Mapping
from typing import Any

from mindspore.train.metrics.averages import MAE, MSE, Loss, Perplexity
from mindspore.train.metrics.classification import (
    F1,
    Accuracy,
    ConfusionMatrix,
    Fbeta,
    Precision,
    Recall,
    Top1CategoricalAccuracy,
    Top5CategoricalAccuracy,
    TopKCategoricalAccuracy,
)
from mindspore.train.metrics.curves import ROC, auc
from mindspore.train.metrics.metric import Metric, rearrange_inputs
from mindspore.train.metrics.segmentation import (
    ConfusionMatrixMetric,
    Dice,
    HausdorffDistance,
    MeanSurfaceDistance,
    RootMeanSquareDistance,
)
from mindspore.train.metrics.similarity import BleuScore, CosineSimilarity, OcclusionSensitivity

__all__ = [
    "F1",
    "MAE",
    "MSE",
    "ROC",
    "Accuracy",
    "BleuScore",
    "ConfusionMatrix",
    "ConfusionMatrixMetric",
    "CosineSimilarity",
    "Dice",
    "Fbeta",
    "HausdorffDistance",
    "Loss",
    "MeanSurfaceDistance",
    "Metric",
    "OcclusionSensitivity",
    "Perplexity",
    "Precision",
    "Recall",
    "RootMeanSquareDistance",
    "Top1CategoricalAccuracy",
    "Top5CategoricalAccuracy",
    "TopKCategoricalAccuracy",
    "auc",
    "get_metric_fn",
    "names",
    "rearrange_inputs",
]

_BY_NAME: dict[str, Callable[..., Any]] = {
    "F1": F1,
    "acc": Accuracy,
    "accuracy": Accuracy,
    "auc": auc,
    "bleu_score": BleuScore,
    "confusion_matrix": ConfusionMatrix,
    "confusion_matrix_metric": ConfusionMatrixMetric,
    "cosine_similarity": CosineSimilarity,
    "dice": Dice,
    "hausdorff_distance": HausdorffDistance,
    "loss": Loss,
    "mae": MAE,
    "mean_surface_distance": MeanSurfaceDistance,
    "mse": MSE,
    "occlusion_sensitivity": OcclusionSensitivity,
    "perplexity": Perplexity,
    "precision": Precision,
    "recall": Recall,
    "roc": ROC,
    "root_mean_square_distance": RootMeanSquareDistance,
    "top_1_accuracy": Top1CategoricalAccuracy,
    "top_5_accuracy": Top5CategoricalAccuracy,
    "topk": TopKCategoricalAccuracy,
}


def names() -> list[str]:
    """Return the names that `get_metric_fn` knows."""
    return list(_BY_NAME)


def get_metric_fn(name: str, *args: Any, **kwargs: Any) -> Any:
    """Make the metric of this name from the other arguments."""
    if name not in _BY_NAME:
        raise KeyError(f"For 'get_metric_fn', 'name' must be one of {names()}, but got {name!r}.")
    return _BY_NAME[name](*args, **kwargs)


def get_metrics(metrics: Mapping[str, Metric] | Collection[str] | None) -> dict[str, Metric]:
    """Return metrics by name, from a dict of them or from a set of names."""
    if isinstance(metrics, set | frozenset | list | tuple):
        return {name: get_metric_fn(name) for name in (sorted(metrics) if isinstance(metrics, set) else metrics)}
    if metrics is None:
        return {}
    if not isinstance(metrics, Mapping) or not all(isinstance(metric, Metric) for metric in metrics.values()):
        raise TypeError(f"For 'Model', 'metrics' must be a set of names or a dict of Metrics, but got {metrics!r}.")
    return dict(metrics)
