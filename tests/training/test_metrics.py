import numpy as np
import pytest
from scipy.spatial.distance import cdist
from sklearn import metrics as K

from mindspore import Tensor, nn, train
from tests.harness import noise

SCORES, LABELS = noise(40, 6), noise(40, dtype=np.int32, low=0, high=6)
BEST, MASK, OTHER = SCORES.argmax(1), noise(40, 6, seed=1) > 0, SCORES > 0
PROBABILITIES = np.exp(SCORES) / np.exp(SCORES).sum(1, keepdims=True)
ROWS = {
    "accuracy": (train.Accuracy(), SCORES, LABELS, K.accuracy_score(LABELS, BEST)),
    "one-hot": (nn.Accuracy(), SCORES, np.eye(6)[LABELS], K.accuracy_score(LABELS, BEST)),
    "multilabel": (
        train.Accuracy("multilabel"),
        OTHER[:, :2],
        MASK[:, :2],
        K.accuracy_score(MASK[:, :2], OTHER[:, :2]),
    ),
    "top-1": (nn.Top1CategoricalAccuracy(), SCORES, LABELS, K.accuracy_score(LABELS, BEST)),
    "top-5": (nn.metrics.Top5CategoricalAccuracy(), SCORES, LABELS, K.top_k_accuracy_score(LABELS, SCORES, k=5)),
    "precision": (train.Precision(), SCORES, LABELS, K.precision_score(LABELS, BEST, average=None)),
    "recall": (train.Recall(), SCORES, LABELS, K.recall_score(LABELS, BEST, average=None)),
    "recall-multilabel": (
        train.Recall("multilabel"),
        OTHER,
        MASK,
        K.recall_score(MASK.T, OTHER.T, average=None, zero_division=0),
    ),
    "f1": (train.F1(), SCORES, LABELS, K.f1_score(LABELS, BEST, average=None)),
    "f-beta": (train.Fbeta(2), SCORES, LABELS, K.fbeta_score(LABELS, BEST, beta=2, average=None)),
    "confusion": (
        train.ConfusionMatrix(6, "target"),
        SCORES,
        LABELS,
        K.confusion_matrix(LABELS, BEST, normalize="true"),
    ),
    "mae": (train.MAE(), SCORES[:, 0], LABELS, K.mean_absolute_error(LABELS, SCORES[:, 0])),
    "mse": (train.MSE(), SCORES[:, :1], LABELS, K.mean_squared_error(LABELS, SCORES[:, 0])),
    "perplexity": (train.Perplexity(), PROBABILITIES, LABELS, np.exp(K.log_loss(LABELS, PROBABILITIES))),
    "mcc": (train.ConfusionMatrixMetric(metric_name="mcc"), OTHER, MASK, [K.matthews_corrcoef(MASK.flat, OTHER.flat)]),
    "pooled": (
        train.ConfusionMatrixMetric(decrease="none"),
        OTHER,
        MASK,
        [K.recall_score(MASK.flat, OTHER.flat)],
    ),
    "fractions": (train.Accuracy(), SCORES, SCORES.argmax(1) + 0.5, 0),
    "balanced": (
        train.ConfusionMatrixMetric(metric_name="balanced accuracy"),
        OTHER,
        MASK,
        [K.balanced_accuracy_score(MASK.flat, OTHER.flat)],
    ),
}


@pytest.mark.parametrize("name", ROWS)
def test_batches_add_up_to_the_measure_of_the_whole(name):
    metric, predicted, true, expected = ROWS[name]
    metric.clear()
    with pytest.raises(RuntimeError, match="update"):
        metric.eval()
    for part in (slice(15), slice(15, None)):
        metric.update(Tensor(predicted[part]), true[part])
    np.testing.assert_allclose(metric.eval(), expected, 1e-5)


def test_roc_covers_all_batches():
    metric = train.ROC(6)
    metric.update(SCORES[:9], LABELS[:9])
    metric.update(SCORES[9:], LABELS[9:])
    areas = [train.auc(false, true) for false, true, _ in zip(*metric.eval())]
    np.testing.assert_allclose(areas, K.roc_auc_score(np.eye(6)[LABELS], SCORES, average=None))


def test_surface_distances():
    predicted, true = np.zeros((2, 8, 8), int)
    predicted[1:3, 1:4], true[4:6, 2:8] = 1, 1
    gaps = cdist(np.argwhere(predicted), np.argwhere(true))
    there, back = gaps.min(1), gaps.min(0)
    assert train.HausdorffDistance()(predicted, true, 1) == pytest.approx(back.max())
    assert train.MeanSurfaceDistance(True)(predicted, true, 1) == pytest.approx((there.mean() + back.mean()) / 2)
    assert train.RootMeanSquareDistance()(predicted, true, 1) == pytest.approx(np.sqrt(np.mean(there**2)))


def test_similarities():
    assert train.Dice()([[1, 1, 0]], [[0, 1, 0]]) == pytest.approx(2 / 3, 1e-4)
    assert train.BleuScore(2)(["aabc"], [["abcde", "xaxxxxxx"]]) == pytest.approx(
        np.exp(-0.25) * np.sqrt(3 / 4 * 2 / 3)
    )
    np.testing.assert_allclose(
        train.CosineSimilarity(zero_diagonal=False)(SCORES), K.pairwise.cosine_similarity(SCORES), atol=1e-6
    )
    occluded = train.OcclusionSensitivity(n_batch=3)(nn.Dense(4, 2, "ones"), np.float32([[1, 2, 3, 4]]), [1])
    np.testing.assert_allclose(occluded, [3, 6, 10, 9], 1e-5)


def test_indexes_choose_the_inputs():
    assert train.get_metric_fn("mae").set_indexes([2, 0])([1.0], [9.0], [3.0]) == 2


@pytest.mark.parametrize(
    ("metric", "labels"),
    [
        (train.Accuracy(), LABELS[:3]),
        (train.F1(), LABELS + 1),
        (train.Recall(), LABELS / 2),
        (train.ConfusionMatrix(6), -LABELS),
        (train.Perplexity(), -LABELS),
    ],
)
def test_labels_that_do_not_fit_are_refused(metric, labels):
    with pytest.raises(ValueError, match=type(metric).__name__):
        metric(SCORES, labels)
