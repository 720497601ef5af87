import itertools

import numpy as np
from scipy import special

from mindspore import Tensor, mint, nn, ops
from mindspore.mint.nn import functional as F
from mindspore.ops.operations import _grad_ops as G
from tests.harness import Case, Refusal, RefusalTable, ValueTable, noise
from tests.network.references import bound, first, ones, single, slopes

X, Y, Z = [2 * noise(3, 4, seed=seed) for seed in range(3)]
P, Q = [noise(3, 4, low=0.05, high=0.95, seed=seed) for seed in range(2)]
W, LABELS, SIGNS = noise(4, low=0.5, high=2), np.int32([2, 0, 3]), np.sign(Z).astype(np.int32)
ROWS, LISTS, ONE = np.arange(3), np.int32([[3, 0, -1, 1], [-1, 0, 0, 0], [0, 1, 2, -1]]), np.float32(1)[...]


def huber(x, y):
    return np.where(abs(x - y) < 2, (x - y) ** 2 / 2, 2 * abs(x - y) - 2)


def bce(p, q, w=1, positive=1):
    return -w * (positive * q * np.log(p) + (1 - q) * np.log1p(-p))


def nll(scores, labels, w):
    return -(scores[ROWS, labels] * w[labels]).sum() / w[labels].sum()


def entropy(x, shares):
    return -(special.log_softmax(x, 1) * shares).sum(1)


def cosine(x, y):
    return (x * y).sum(1) / np.linalg.norm(x, axis=1) / np.linalg.norm(y, axis=1)


def multi_margin(x, labels):
    return ((np.maximum(1 - x[ROWS, labels, None] + x, 0) ** 2).sum(1) - 1).mean() / 4


def multilabel_margin(x, lists):
    listed = [list(itertools.takewhile(lambda label: label >= 0, row)) for row in lists]
    gaps = [1 - x[n, i] + x[n, j] for n in ROWS for i in listed[n] for j in range(4) if j not in listed[n]]
    return np.maximum(gaps, 0).sum() / 12


def triplet(x, y, z):
    near, far, other = [np.linalg.norm(a - b, axis=1) for a, b in ((x, y), (x, z), (y, z))]
    return np.maximum(near - np.minimum(far, other) + 1, 0).mean()


def dice(p, q, axis=None):
    return 1 - 2 * (p * q).sum(axis) / ((p * p + q * q).sum(axis) + 1e-5)


def focal(x, shares):
    return -((1 - special.softmax(x, 1)) ** 2) * special.log_softmax(x, 1) * shares * W


def sampled(weights, biases, labels, inputs):
    scores = inputs @ weights.T + biases
    others = np.where(labels[:, None] == [0, 1], -np.inf, scores[:, :2] - np.log(0.25))
    return -special.log_softmax(np.hstack([scores[ROWS, labels, None] - np.log(0.5), others]), 1)[:, 0]


def row(name, spellings, reference, *inputs):
    return Case(name, spellings, single(reference), *inputs)


def gradient_row(name, spelling, reference, *inputs):
    return Case(
        f"{name}-grad", spelling, lambda *_: slopes(reference, inputs, 2), *inputs, np.asarray(2 * ONE), order=0
    )


class TestLosses(ValueTable):
    cases = (
        row("mse", (ops.mse_loss, nn.MSELoss(), ops.MSELossExt()), lambda x, y: np.mean((x - y) ** 2), X, Y),
        row("rmse", nn.RMSELoss(), lambda x, y: np.mean((x - y) ** 2) ** 0.5, X, Y),
        row("l1", (ops.l1_loss, nn.L1Loss(), nn.MAELoss()), lambda x, y: abs(x - y).mean(), X, W),
        row("l2", ops.L2Loss(), lambda x: (x * x).sum() / 2, X),
        row("huber", (bound(ops.huber_loss, "none", 2.0), nn.HuberLoss("none", 2.0)), huber, X, Y),
        row(
            "smooth-l1",
            (
                bound(ops.smooth_l1_loss, 2.0),
                ops.SmoothL1Loss(2.0),
                nn.SmoothL1Loss(2.0),
                mint.nn.SmoothL1Loss("none", 2),
            ),
            lambda x, y: huber(x, y) / 2,
            X,
            Y,
        ),
        row("bce", (ops.binary_cross_entropy, ops.BinaryCrossEntropy()), lambda *a: bce(*a).mean(), P, Q, W),
        row("bce-layer", nn.BCELoss(reduction="none"), bce, P, Q),
        Case(
            "bce-certain",
            nn.BCELoss(reduction="none"),
            lambda *_: np.float32([0, 0, -np.log(1e-12)]),
            np.float32([0, 1, 0]),
            np.float32([0, 1, 1]),
            order=0,
        ),
        row(
            "bce-logits",
            (
                ops.binary_cross_entropy_with_logits,
                ops.BCEWithLogitsLoss(),
                lambda x, q, w, positive: F.binary_cross_entropy_with_logits(x, q, w, "mean", positive),
                lambda x, q, w, positive: mint.nn.BCEWithLogitsLoss(w, "mean", positive)(x, q),
            ),
            lambda x, *rest: bce(special.expit(x), *rest).mean(),
            *(X, Q, W, W[::-1]),
        ),
        row(
            "bce-logits-extremes",
            ops.SigmoidCrossEntropyWithLogits(),
            lambda *_: [0, 500, 0, np.inf],
            np.float32([500, -500, np.inf, np.inf]),
            np.float32([1, 1, 1, 0]),
        ),
        row("kl", (ops.kl_div, ops.KLDivLoss(), nn.KLDivLoss()), lambda x, p: (p * (np.log(p) - x)).mean(), X, P),
        row("kl-logs", mint.nn.KLDivLoss("batchmean", True), lambda x, y: (np.exp(y) * (y - x)).sum() / 3, X, Y),
        row("kl-zero", nn.KLDivLoss("none"), lambda *_: [0, 1], np.float32([-np.inf, -1]), np.float32([0, 1])),
        row(
            "gaussian",
            (bound(ops.gaussian_nll_loss, True), nn.GaussianNLLLoss(full=True)),
            lambda x, y, v: (np.log(2 * np.pi * v[:, None]) + (x - y) ** 2 / v[:, None]).mean() / 2,
            *(X, Y, W[:3]),
        ),
        row(
            "poisson",
            nn.PoissonNLLLoss(full=True, reduction="none"),
            lambda x, n: np.exp(x) - n * x + (n > 1) * (n * np.log(n) - n + np.log(2 * np.pi * n) / 2),
            *(X, 4 * P),
        ),
        row("nll", (ops.nll_loss, first(ops.NLLLoss()), lambda x, c, w: nn.NLLLoss(w)(x, c)), nll, X, LABELS, W),
        row("nll-weight", lambda x, c: ops.NLLLoss()(x, c, Tensor(W))[1], lambda x, c: W[c].sum(), X, LABELS),
        row(
            "entropy-classes",
            (
                ops.cross_entropy,
                nn.CrossEntropyLoss(),
                nn.SoftmaxCrossEntropyWithLogits(True, "mean"),
                ops.SparseSoftmaxCrossEntropyWithLogits(),
            ),
            lambda x, c: entropy(x, np.eye(4)[c]).mean(),
            *(X, LABELS),
        ),
        row(
            "entropy-smoothed-ignoring",
            nn.CrossEntropyLoss(ignore_index=0, label_smoothing=0.2),
            lambda x, c: entropy(x, 0.8 * np.eye(4)[c] + 0.05)[c != 0].mean(),
            *(X, LABELS),
        ),
        Case(
            "entropy-shares",
            ops.SoftmaxCrossEntropyWithLogits(),
            lambda x, p: (entropy(x, p), special.softmax(x, 1) - p),
            X,
            P,
        ),
        row(
            "entropy-slope",
            ops.SparseSoftmaxCrossEntropyWithLogits(True),
            lambda x, c: (special.softmax(x, 1) - np.eye(4)[c]) / 3,
            *(X, LABELS),
        ),
        row("focal", nn.FocalLoss(Tensor(W)), lambda x, c: focal(x, np.eye(4)[c[:, 0]]).sum() / 3, X, LABELS[:, None]),
        row("focal-shares", nn.FocalLoss(Tensor(W), reduction="none"), focal, X, P),
        row("dice", nn.DiceLoss(), dice, P, Q),
        row(
            "dice-classes",
            nn.MultiClassDiceLoss(None, 0),
            lambda x, q: dice(special.softmax(x, 1), q, 0)[1:].sum() / 4,
            X,
            Q,
        ),
        row("cosine", ops.cosine_similarity, cosine, X, Y),
        row(
            "cosine-embedding",
            (bound(ops.cosine_embedding_loss, -0.9), nn.CosineEmbeddingLoss(-0.9)),
            lambda x, y, s: np.where(s == 1, 1 - cosine(x, y), np.maximum(cosine(x, y) + 0.9, 0)).mean(),
            *(X, Y, np.int32([1, -1, -1])),
        ),
        row(
            "ranking",
            (bound(ops.margin_ranking_loss, 0.5), nn.MarginRankingLoss(0.5)),
            lambda x, y, s: np.maximum(0.5 - s * (x - y), 0).mean(),
            *(X, Y, SIGNS),
        ),
        row(
            "hinge",
            (ops.hinge_embedding_loss, nn.HingeEmbeddingLoss()),
            lambda x, s: np.where(s == 1, x, np.maximum(1 - x, 0)).mean(),
            *(X, SIGNS),
        ),
        row(
            "soft-margin",
            (ops.soft_margin_loss, ops.SoftMarginLoss(), nn.SoftMarginLoss()),
            lambda x, s: np.logaddexp(0, -s * x).mean(),
            *(X, SIGNS),
        ),
        row(
            "multilabel-soft",
            (ops.multilabel_soft_margin_loss, nn.MultiLabelSoftMarginLoss()),
            lambda x, q: bce(special.expit(x), q).mean(),
            *(X, Q),
        ),
        row(
            "multi-margin",
            (bound(ops.multi_margin_loss, 2), ops.MultiMarginLoss(2), nn.MultiMarginLoss(2)),
            *(multi_margin, X, LABELS),
        ),
        row(
            "multilabel-margin",
            (ops.multilabel_margin_loss, first(ops.MultilabelMarginLoss()), nn.MultilabelMarginLoss()),
            *(multilabel_margin, X, LISTS),
        ),
        row(
            "triplet",
            (
                bound(ops.triplet_margin_loss, swap=True),
                bound(ops.TripletMarginLoss(swap=True), 1.0),
                nn.TripletMarginLoss(swap=True),
                nn.TripletMarginWithDistanceLoss(swap=True),
            ),
            *(triplet, X, Y, Z),
        ),
        row(
            "sampled-softmax",
            nn.SampledSoftmaxLoss(2, 4, sampled_values=(Tensor([0, 1]), Tensor([0.5]), Tensor([0.25, 0.25]))),
            *(sampled, noise(4, 4), W, LABELS, X),
        ),
        row(
            "sampled-softmax-of-all",
            nn.SampledSoftmaxLoss(4, 4),
            lambda w, b, c, x: entropy(x @ w.T + b, np.eye(4)[c]),
            *(noise(4, 4), W, LABELS, X),
        ),
        gradient_row("smooth-l1", G.SmoothL1LossGrad(2.0, "sum"), lambda x, y: huber(x, y).sum() / 2, X, Y),
        gradient_row("bce", G.BinaryCrossEntropyGrad(), lambda p, q: bce(p, q).mean(), P, Q),
        gradient_row("kl", lambda x, p, dy: G.KLDivLossGrad()(dy, x, p), lambda x, p: -(p * x).mean(), X, P),
        gradient_row("soft-margin", G.SoftMarginLossGrad(), lambda x, y: np.logaddexp(0, -y * x).mean(), X, Y),
        gradient_row("multi-margin", lambda x, c, dy: G.MultiMarginLossGrad(2)(dy, x, c), multi_margin, X, LABELS),
        gradient_row(
            "multilabel-margin", lambda x, c, dy: G.MultilabelMarginLossGrad()(dy, x, c, c), multilabel_margin, X, LISTS
        ),
        gradient_row("nll", lambda x, c, w, dy: G.NLLLossGrad()(x, dy, c, w, w[c].sum()), nll, X, LABELS, W),
        row(
            "logistic-grad",
            G.SigmoidCrossEntropyWithLogitsGrad(),
            lambda x, p, dy: (special.expit(x) - p) * dy,
            X,
            P,
            Y,
        ),
    )


SCORES = noise(4, 3, 3)
LOGS = special.log_softmax(SCORES, 2)
TARGETS, STEPS, COUNTS = np.int32([[1, 1], [2, 0], [0, 0]]), np.int32([4, 3, 2]), np.int32([2, 1, 0])


def path_cost(logs, labels, blank, merge=True):
    """Add up every path that spells the labels."""
    scores = [
        logs[np.arange(len(logs)), path].sum()
        for path in itertools.product(range(logs.shape[1]), repeat=len(logs))
        if [c for c in ([c for c, _ in itertools.groupby(path)] if merge else path) if c != blank] == list(labels)
    ]
    return -special.logsumexp(scores) if scores else np.inf


def ctc(logs, targets=TARGETS, steps=STEPS, counts=COUNTS):
    return np.array([path_cost(logs[: steps[n], n], targets[n, : counts[n]], 0) for n in range(3)])


def sparse_ctc_case(name, kept, **settings):
    def costs(x):
        logs, merge = special.log_softmax(x, 2), settings.get("ctc_merge_repeated", True)
        return np.array([path_cost(logs[: STEPS[n], n], kept[n], 2, merge) for n in range(3)])

    def reference(x, *_):
        return single(costs)(x), slopes(costs, [x], 1)

    places = np.int64([[0, 0], [0, 1], [1, 0]])
    return Case(name, ops.CTCLoss(**settings), reference, SCORES, places, np.int32([1, 1, 0]), STEPS, order=0)


def transducer(acts):
    logs = special.log_softmax(acts[0], -1)

    def rest(t, u):
        waiting = logs[t, u, 0] + (rest(t + 1, u) if t < 2 else 0 if u == 2 else -np.inf)
        return np.logaddexp(waiting, logs[t, u, [2, 1][u]] + rest(t, u + 1)) if u < 2 else waiting

    return -rest(0, 0)[None]


class TestAlignments(ValueTable):
    cases = (
        Case(
            "ctc", (first(ops.CTCLossV2()), nn.CTCLoss(0, "none")), single(ctc), LOGS, TARGETS, STEPS, COUNTS, order=1
        ),
        Case(
            "ctc-concatenated",
            first(ops.ctc_loss),
            single(lambda logs, *_: (ctc(logs) / [2, 1, 1]).mean()),
            *(LOGS, np.int32([1, 1, 2]), (4, 3, 2), (2, 1, 0)),
            order=1,
        ),
        Case(
            "ctc-impossible",
            nn.CTCLoss(0, "none", True),
            single(lambda *a: np.nan_to_num(ctc(*a), posinf=0)),
            *(LOGS, TARGETS, np.int32([2, 3, 0]), COUNTS),
            order=1,
        ),
        Case(
            "ctc-grad",
            lambda dy, *rest: ops.CTCLossV2Grad(0)(dy, *rest, dy, dy),
            lambda dy, *_: slopes(lambda x: ctc(special.log_softmax(x, 2)), [SCORES], dy),
            *(W[:3], LOGS, TARGETS, STEPS, COUNTS),
            order=0,
        ),
        sparse_ctc_case("sparse", [[1, 1], [0], []]),
        sparse_ctc_case("sparse-collapsed", [[1], [0], []], preprocess_collapse_repeated=True),
        sparse_ctc_case("sparse-unmerged", [[1, 1], [0], []], ctc_merge_repeated=False),
        Case(
            "transducer",
            ops.RNNTLoss(),
            lambda x, *_: (single(transducer)(x), slopes(transducer, [x], 1)),
            *(noise(1, 3, 3, 3), np.int32([[2, 1]]), np.int32([3]), np.int32([2])),
            order=0,
        ),
        Case(
            "greedy",
            (ops.ctc_greedy_decoder, ops.CTCGreedyDecoder()),
            lambda *_: (
                np.int64([[0, 0], [0, 1], [1, 0]]),
                np.int64([0, 0, 1]),
                np.int64([2, 2]),
                np.float32([[-4], [-1]]),
            ),
            *(np.eye(3, dtype=np.float32)[[[0, 1], [0, 0], [2, 0], [0, 0]]], np.int32([4, 1])),
        ),
        Case(
            "no-repeat",
            ops.NoRepeatNGram(2),
            lambda _, scores: np.where([0, 0, 1, 1], np.finfo(np.float32).min, scores),
            *(np.int32([[[1, 2, 1, 3, 1]]]), W[None, None]),
            order=0,
        ),
    )


class TestRefusals(RefusalTable):
    refusals = (
        Refusal(
            "ctc-second-derivative",
            lambda: ops.grad(ops.grad(bound(nn.CTCLoss(), Tensor([[1]]), (2,), (1,))))(ones(2, 1, 3)),
            NotImplementedError,
            "second derivative",
        ),
        Refusal("reduction", lambda: nn.L1Loss("most"), ValueError, "'reduction'"),
        Refusal("label", lambda: nn.NLLLoss()(ones(1, 2), Tensor([2])), IndexError, "got 2"),
        Refusal("layer-name", lambda: nn.CrossEntropyLoss()(ones(1, 2), Tensor([2])), IndexError, "of 'labels'"),
        Refusal("layer-shape", lambda: nn.CrossEntropyLoss()(ones(1, 2), ones(1, 3)), ValueError, "'labels'"),
        Refusal("function-name", lambda: ops.cross_entropy(ones(1, 2), Tensor([2])), IndexError, "of 'target'"),
        Refusal("margin-label", lambda: nn.MultiMarginLoss()(ones(1, 2), Tensor([-1])), IndexError, "got -1"),
        Refusal("target-shape", lambda: nn.BCELoss()(ones(2, 1), ones(2)), ValueError, "'target'"),
        Refusal("weight-shape", lambda: nn.BCELoss(ones(2, 2))(ones(2), ones(2)), ValueError, "'weight'"),
        Refusal("ctc-label", lambda: nn.CTCLoss()(ones(2, 1, 3), Tensor([[3]]), (2,), (1,)), ValueError, "'targets'"),
        Refusal("ctc-length", lambda: nn.CTCLoss()(ones(2, 1, 3), Tensor([[1]]), (3,), (1,)), ValueError, "got 3"),
    )
