import ml_dtypes
import numpy as np

import mindspore as ms
from mindspore import Tensor, mint, nn, ops
from mindspore.ops.operations import _grad_ops as G
from tests.harness import Case, Refusal, RefusalTable, ValueTable, noise
from tests.ops.windows import adaptive, adjoint, avg_pool, max_pool, same, sliding, unpool

F = mint.nn.functional
LINE, IMAGE, VOLUME = noise(2, 2, 9), noise(2, 2, 5, 7), noise(1, 2, 4, 5, 6)
VALID, SAME = [sliding(5, 3, 2), sliding(7, 3, 2)], [same(5, 2, 2), same(7, 2, 2)]
DILATED = [sliding(5, 2, 2, 1, 1, 2, True), sliding(7, 3, 2, 1, 1, 1, True)]
CUBES = [sliding(n, 3, 2, 1, 1) for n in (4, 5, 6)]
UNEVEN = [sliding(4, 2, 2, 1, 0), sliding(5, 2, 2, 0, 1), sliding(6, 2, 2, 1, 1)]
SQUEEZED, SQUEEZED_VOLUME = [adaptive(5, 3), adaptive(7, 4)], [adaptive(4, 2), adaptive(5, 5), adaptive(6, 4)]
HARD = np.float32([[[[1, np.nan, -np.inf, -np.inf, 2, 2], [3, np.nan, -np.inf, -np.inf, 2, 2]]]])


def last(x):
    return np.moveaxis(x, 1, -1)


def maxima(axes):
    return lambda x: max_pool(x, axes)[0]


def indexed(axes, dtype=np.int64):
    return lambda x: (max_pool(x, axes)[0], max_pool(x, axes)[1].astype(dtype))


def means(axes, *options):
    return lambda x: avg_pool(x, axes, *options)


def per_sample(x):
    values, indices = max_pool(x, VALID)
    return values, (indices + 35 * np.arange(2).reshape(2, 1, 1)).astype(np.int32)


def per_sample_last(x):
    values, indices = max_pool(np.moveaxis(x, -1, 1), VALID)
    return last(values), (last(indices) * 2 + np.arange(2)).astype(np.int32)


class TestMaxPool(ValueTable):
    cases = (
        Case("1d", nn.MaxPool1d(3, 2), maxima([sliding(9, 3, 2)]), LINE),
        Case("1d-same", nn.MaxPool1d(4, 2, "same"), maxima([same(9, 4, 2)]), LINE),
        Case(
            "1d-indices",
            nn.MaxPool1d(2, 3, "pad", 1, 2, True, True),
            indexed([sliding(9, 2, 3, 1, 1, 2, True)]),
            LINE[0],
        ),
        Case(
            "2d",
            [
                nn.MaxPool2d(3, 2),
                ops.MaxPool(3, 2),
                ops.MaxPool(ksize=(1, 3, 3, 1), strides=2, padding="VALID"),
                mint.nn.MaxPool2d(3, 2),
            ],
            maxima(VALID),
            IMAGE,
        ),
        Case("2d-same", [nn.MaxPool2d(2, 2, "same"), ops.MaxPool(2, 2, "SAME")], maxima(SAME), IMAGE),
        Case(
            "2d-indices",
            [
                nn.MaxPool2d((2, 3), 2, "pad", 1, (2, 1), True, True),
                ops.MaxPoolWithArgmaxV2((2, 3), 2, 1, (2, 1), True),
                lambda x: ops.max_pool2d(x, (2, 3), 2, 1, (2, 1), True, True),
                lambda x: F.max_pool2d(x, (2, 3), 2, 1, (2, 1), True, True),
            ],
            indexed(DILATED),
            IMAGE,
        ),
        Case(
            "2d-nhwc",
            [nn.MaxPool2d(3, 2, data_format="NHWC"), ops.MaxPool(3, 2, data_format="NHWC")],
            lambda x: last(max_pool(IMAGE, VALID)[0]),
            last(IMAGE),
        ),
        Case("2d-per-sample", ops.MaxPoolWithArgmax(3, 2), per_sample, IMAGE),
        Case("2d-per-sample-nhwc", ops.MaxPoolWithArgmax(3, 2, data_format="NHWC"), per_sample_last, last(IMAGE)),
        Case("nan-infinity-ties", ops.MaxPoolWithArgmaxV2(2), indexed([sliding(2, 2), sliding(6, 2, 2)]), HARD),
        Case("empty-batch", nn.MaxPool2d(3, 2), lambda x: np.zeros((0, 2, 2, 3), np.float32), IMAGE[:0], order=0),
        Case("3d", [ops.MaxPool3D(2, 2, "pad", (1, 0, 0, 1, 1, 1))], maxima(UNEVEN), VOLUME),
        Case(
            "3d-indices",
            [
                nn.MaxPool3d(3, 2, "pad", 1, return_indices=True),
                ops.MaxPool3DWithArgmax(3, 2, 1),
                lambda x: ops.max_pool3d(x, 3, 2, 1, 1, False, True),
            ],
            indexed(CUBES),
            VOLUME,
        ),
        Case(
            "adaptive-1d",
            [nn.AdaptiveMaxPool1d(4), lambda x: ops.adaptive_max_pool1d(x, 4)],
            maxima([adaptive(9, 4)]),
            LINE,
        ),
        Case(
            "adaptive-2d",
            [
                nn.AdaptiveMaxPool2d((3, 4), True),
                ops.AdaptiveMaxPool2D((3, 4)),
                lambda x: ops.adaptive_max_pool2d(x, (3, 4), True),
            ],
            indexed(SQUEEZED),
            IMAGE,
        ),
        Case(
            "adaptive-3d",
            [nn.AdaptiveMaxPool3d((2, None, 4), True), lambda x: ops.AdaptiveMaxPool3D()(x, Tensor([2, 5, 4]))],
            indexed(SQUEEZED_VOLUME, np.int32),
            VOLUME,
        ),
        *[
            Case(
                np.dtype(dtype).name,
                nn.MaxPool2d(2, 2, "same"),
                maxima(SAME),
                (IMAGE * 40).astype(np.int64).astype(dtype),
                order=0,
            )
            for dtype in (np.float16, ml_dtypes.bfloat16, np.float64, np.int8, np.uint8, np.int32, np.uint64)
        ],
    )


class TestAvgPool(ValueTable):
    cases = (
        Case(
            "1d",
            [
                nn.AvgPool1d(3, 2, "pad", 1),
                mint.nn.AvgPool1d(3, 2, 1),
                lambda x: ops.avg_pool1d(x, 3, 2, 1),
                lambda x: F.avg_pool1d(x, 3, 2, 1),
            ],
            means([sliding(9, 3, 2, 1, 1)], True),
            LINE,
        ),
        Case(
            "2d",
            [nn.AvgPool2d(3, 2), ops.AvgPool(ksize=3, strides=2), lambda x: F.avg_pool2d(x, 3, 2)],
            means(VALID),
            IMAGE,
        ),
        Case("2d-same", [nn.AvgPool2d(2, 2, "same"), ops.AvgPool(2, 2, "same")], means(SAME), IMAGE),
        *[
            Case(
                f"2d-ceil-{include}",
                [
                    nn.AvgPool2d(3, 3, "pad", 1, True, include),
                    lambda x, include=include: ops.avg_pool2d(x, 3, 3, 1, True, include),
                ],
                means([sliding(5, 3, 3, 1, 1, ceil=True), sliding(7, 3, 3, 1, 1, ceil=True)], include),
                IMAGE,
            )
            for include in (False, True)
        ],
        Case("2d-divisor", nn.AvgPool2d(3, 2, divisor_override=2), means(VALID, True, 2), IMAGE),
        Case("2d-nhwc", ops.AvgPool(2, 2, "same", "NHWC"), lambda x: last(avg_pool(IMAGE, SAME)), last(IMAGE)),
        Case(
            "3d",
            [ops.AvgPool3D(2, 2, "pad", (1, 0, 0, 1, 1, 1)), lambda x: ops.avg_pool3d(x, 2, 2, (1, 0, 0, 1, 1, 1))],
            means(UNEVEN, True),
            VOLUME,
        ),
        Case("3d-same", nn.AvgPool3d(2, 2, "same"), means([same(n, 2, 2) for n in (4, 5, 6)], True), VOLUME),
        Case(
            "adaptive-1d-growing",
            [nn.AdaptiveAvgPool1d(13), lambda x: ops.adaptive_avg_pool1d(x, 13)],
            means([adaptive(9, 13)]),
            LINE,
        ),
        Case("adaptive-2d", [nn.AdaptiveAvgPool2d((3, 4)), ops.AdaptiveAvgPool2D((3, 4))], means(SQUEEZED), IMAGE),
        Case(
            "adaptive-global",
            lambda x: ops.adaptive_avg_pool2d(x, 1),
            lambda x: x.mean((1, 2), keepdims=True),
            IMAGE[0],
        ),
        Case(
            "adaptive-3d",
            [nn.AdaptiveAvgPool3d((2, None, 4)), ops.AdaptiveAvgPool3D((2, 5, 4))],
            means(SQUEEZED_VOLUME),
            VOLUME,
        ),
        Case("float16", nn.AvgPool2d(3, 2), means(VALID), (IMAGE + 30000).astype(np.float16), order=0),
        Case("int8", nn.AvgPool2d(3, 2), means(VALID), (IMAGE * 10 + 90).astype(np.int8)),
    )


POOLED_LINE, POOLED_IMAGE = max_pool(LINE, [sliding(9, 2, 2)]), max_pool(IMAGE, VALID)
POOLED_VOLUME, DY = max_pool(VOLUME, CUBES), noise(2, 2, 2, 3)


class TestUnpool(ValueTable):
    cases = (
        Case(
            "1d",
            [nn.MaxUnpool1d(2), lambda *args: ops.max_unpool1d(*args, 2)],
            lambda *args: unpool(*args, [8]),
            *POOLED_LINE,
        ),
        Case(
            "2d",
            [nn.MaxUnpool2d(3, 2), ops.MaxUnpool2D(3, 2), lambda *args: ops.max_unpool2d(*args, 3, 2, 0, (2, 2, 5, 7))],
            lambda *args: unpool(*args, (5, 7)),
            DY,
            POOLED_IMAGE[1].astype(np.int32),
        ),
        Case(
            "2d-nhwc",
            ops.MaxUnpool2D(3, 2, data_format="NHWC"),
            lambda *_: last(unpool(*POOLED_IMAGE, (5, 7))),
            *map(last, POOLED_IMAGE),
        ),
        Case(
            "3d",
            [lambda *args: nn.MaxUnpool3d(3, 2, 1)(*args, (4, 5, 6)), ops.MaxUnpool3D(3, 2, 1, (1, 2, 4, 5, 6))],
            lambda *args: unpool(*args, (4, 5, 6)),
            *POOLED_VOLUME,
        ),
    )


def routed(x, axes, dy):
    return unpool(dy, max_pool(x, axes)[1], x.shape[2:], add=True)


def picked(source, indices):
    return np.take_along_axis(source.reshape(*source.shape[:2], -1), indices.reshape(*source.shape[:2], -1), 2).reshape(
        indices.shape
    )


class TestGradientClasses(ValueTable):
    cases = (
        Case(
            "max",
            [G.MaxPoolGrad(3, 2), G.MaxPoolGrad(ksize=3, strides=2, padding="VALID")],
            lambda x, _, dy: routed(x, VALID, dy),
            IMAGE,
            DY * 0,
            DY,
        ),
        Case(
            "max-3d",
            G.MaxPool3DGrad(3, 2, "pad", 1),
            lambda x, _, dy: routed(x, CUBES, dy),
            VOLUME,
            POOLED_VOLUME[0],
            POOLED_VOLUME[0],
        ),
        Case(
            "max-twice", G.MaxPoolGradGrad(3, 2), lambda x, _, dx: picked(dx, POOLED_IMAGE[1]), IMAGE, DY, IMAGE[::-1]
        ),
        Case(
            "per-sample",
            G.MaxPoolGradWithArgmax(3, 2),
            lambda x, dy, _: routed(x, VALID, dy),
            IMAGE,
            DY,
            per_sample(IMAGE)[1],
        ),
        Case(
            "per-sample-twice",
            G.MaxPoolGradGradWithArgmax(3, 2),
            lambda x, dx, _: picked(dx, POOLED_IMAGE[1]),
            IMAGE,
            IMAGE[::-1],
            per_sample(IMAGE)[1],
        ),
        Case(
            "per-plane",
            [G.MaxPoolGradWithArgmaxV2(3, 2), lambda x, dy, at: G.AdaptiveMaxPool2DGrad()(dy, x, at)],
            lambda x, dy, _: routed(x, VALID, dy),
            IMAGE,
            DY,
            POOLED_IMAGE[1],
        ),
        Case(
            "per-volume",
            [G.MaxPool3DGradWithArgmax(3, 2, 1), lambda x, dy, at: G.AdaptiveMaxPool3DGrad()(dy, x, at)],
            lambda x, dy, _: routed(x, CUBES, dy),
            VOLUME,
            *POOLED_VOLUME,
        ),
        Case("avg", G.AvgPoolGrad(3, 2), lambda x, _, dy: adjoint(means(VALID), x.shape, dy), IMAGE, DY, DY),
        Case(
            "avg-3d",
            G.AvgPool3DGrad(3, 2, 1),
            lambda shape, dy: adjoint(means(CUBES, True), shape, dy),
            VOLUME.shape,
            POOLED_VOLUME[0],
        ),
        Case(
            "adaptive-avg",
            G.AdaptiveAvgPool2DGrad(),
            lambda dy, shape: adjoint(means(SQUEEZED), shape, dy),
            noise(2, 2, 3, 4),
            IMAGE.shape,
        ),
        Case("unpool", G.MaxUnpool2DGrad(3, 2), lambda _, dy, at: picked(dy, at), DY, IMAGE, POOLED_IMAGE[1]),
    )


def far(value):
    return ops.ones((2, 2, 2, 3), ms.int64) * value


class TestRefusals(RefusalTable):
    refusals = (
        Refusal("kernel-type", lambda: nn.MaxPool2d(2.0), TypeError, "MaxPool2d.*'kernel_size'.*2.0"),
        Refusal("kernel-zero", lambda: ops.MaxPool(0), ValueError, "'kernel_size'.*0"),
        Refusal("stride-count", lambda: nn.AvgPool2d(2, (1, 2, 3)), ValueError, "'stride'"),
        Refusal("pad-mode", lambda: ops.MaxPool(pad_mode="pad"), ValueError, "'pad_mode'"),
        Refusal("padding-needs-pad", lambda: nn.MaxPool2d(3, padding=1), ValueError, "'padding'"),
        Refusal("indices-need-pad", lambda: nn.MaxPool1d(3, return_indices=True), ValueError, "'return_indices'"),
        Refusal("padding-too-wide", lambda: ops.max_pool2d(Tensor(IMAGE), 3, 1, 2), ValueError, "half"),
        Refusal("both-names", lambda: G.MaxPoolGrad(ksize=2, kernel_size=2), TypeError, "ksize"),
        Refusal("too-small", lambda: nn.MaxPool2d(6)(Tensor(IMAGE)), ValueError, r"\(6, 6\).*\(5, 7\)"),
        Refusal("rank", lambda: ops.MaxPool()(Tensor(LINE)), ValueError, "4 dimensions"),
        Refusal("dtype", lambda: nn.MaxPool2d()(Tensor(IMAGE * 1j)), TypeError, "Complex64"),
        Refusal("output-size", lambda: nn.AdaptiveAvgPool2d((0, 1)), ValueError, "'output_size'"),
        Refusal(
            "gradient-shape", lambda: G.MaxPoolGrad(2, 1)(Tensor(IMAGE), Tensor(DY), Tensor(DY)), ValueError, "'grad'"
        ),
        Refusal("unpool-index", lambda: ops.max_unpool2d(Tensor(DY), far(-1), 2), IndexError, r"\[0, 24\), but got -1"),
        Refusal(
            "unpool-size",
            lambda: ops.max_unpool2d(Tensor(DY), far(0), 2, output_size=(6, 6)),
            ValueError,
            "'output_size'",
        ),
        Refusal(
            "gradient-index",
            lambda: G.MaxPoolGradWithArgmax(3, 2)(Tensor(IMAGE), Tensor(DY), far(10**9)),
            IndexError,
            "1000000000",
        ),
    )
