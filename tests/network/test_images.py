import colorsys

import numpy as np
import pytest
from numpy.lib.stride_tricks import sliding_window_view
from PIL import Image
from scipy import ndimage

from mindspore import Tensor, float32, mint, nn, ops
from mindspore.mint.nn import functional as F
from mindspore.ops.operations import _grad_ops as G
from tests.harness import Case, Refusal, RefusalTable, ValueTable, assert_close, noise
from tests.network.references import bound, evaluated, first, ones, single, slopes

X, VOLUME, LAST = noise(2, 2, 4, 5), noise(1, 2, 2, 3, 4), noise(2, 4, 5, 3, low=0, high=1)
SIZE = (7, 3)


def read(x, places, order=1, mode="nearest"):
    """Interpolate each plane at the same coordinates."""
    places = np.broadcast_arrays(*places)
    planes = x.reshape(-1, *x.shape[-len(places) :])
    values = [ndimage.map_coordinates(plane, places, order=order, mode=mode) for plane in planes]
    return np.reshape(values, x.shape[: -len(places)] + places[0].shape)


def resized(size, place, order=1):
    return lambda x: read(x, np.ix_(*[place(np.arange(m), n, m) for n, m in zip(x.shape[2:], size)]), order)


def edges(i, n, m):
    return (i + 0.5) * n / m - 0.5


def corners(i, n, m):
    return i * (n - 1) / (m - 1)


def starts(i, n, m):
    return i * n / m


def cells(i, n, m):
    return i * n // m


def pillow(size, kind):
    def reference(x):
        planes = [Image.fromarray(plane).resize(size[::-1], kind) for plane in x.reshape(-1, *x.shape[2:])]
        return np.reshape(planes, x.shape[:2] + size)

    return reference


def cubic(x):
    for axis, count in zip((2, 3), SIZE):
        extent = x.shape[axis]
        d = abs(corners(np.arange(count), extent, count)[:, None] - np.arange(-2, extent + 2))
        weights = np.where(d <= 1, 1.25 * d**3 - 2.25 * d**2 + 1, (d < 2) * -0.75 * (d**3 - 5 * d**2 + 8 * d - 4))
        x = np.moveaxis(
            np.moveaxis(x, axis, -1)[..., np.arange(-2, extent + 2).clip(0, extent - 1)] @ weights.T, -1, axis
        )
    return x


def on_last(function):
    return lambda x: ops.permute(function(ops.permute(x, (0, 2, 3, 1))), (0, 3, 1, 2))


def gradient_case(name, spelling, operator, *inputs, count=1):
    """The spelling is given the gradient of the result, and then the inputs."""
    forward = evaluated(operator)
    dy = noise(*forward(*inputs).shape, seed=5)
    return Case(f"{name}-grad", spelling, lambda *_: slopes(forward, inputs, dy, count), dy, *inputs, order=0)


class TestResizing(ValueTable):
    cases = (
        Case(
            "bilinear",
            (
                bound(ops.interpolate, SIZE, mode="bilinear"),
                bound(ops.ResizeBilinearV2(False, True), SIZE),
                mint.nn.Upsample(SIZE, mode="bilinear"),
                bound(ops.UpsampleBilinear2D(), SIZE),
                bound(ops.ResizeV2(mode="linear"), None, None, (2, 2, *SIZE)),
            ),
            *(resized(SIZE, edges), X),
        ),
        Case(
            "bilinear-corners",
            (
                nn.Upsample(SIZE, mode="bilinear", align_corners=True),
                bound(nn.ResizeBilinear(), SIZE, align_corners=True),
                bound(ops.interpolate, None, None, SIZE, "align_corners", "bilinear"),
                bound(ops.interpolate, sizes=SIZE, mode="bilinear"),
                mint.nn.UpsamplingBilinear2d(SIZE),
            ),
            *(resized(SIZE, corners), X),
        ),
        Case(
            "bilinear-asymmetric",
            (ops.ResizeBilinear(SIZE), bound(nn.ResizeBilinear(), SIZE)),
            resized(SIZE, starts),
            X,
        ),
        Case("bilinear-many-readers", ops.ResizeBilinear((4, 45)), resized((4, 45), starts), X),
        Case("linear", bound(ops.ResizeLinear1D(), (9,)), resized((9,), corners), X[0]),
        Case(
            "linear-scaled",
            bound(ops.interpolate, None, 1.7, "linear"),
            resized((8,), lambda i, *_: edges(i, 1, 1.7)),
            X[0],
        ),
        Case(
            "trilinear",
            (
                nn.Upsample((3, 2, 5), mode="trilinear"),
                ops.UpsampleTrilinear3D([3, 2, 5]),
                bound(ops.UpsampleTrilinear3D(False), (3, 2, 5)),
            ),
            *(resized((3, 2, 5), edges), VOLUME),
        ),
        Case(
            "nearest",
            (
                bound(ops.upsample, SIZE),
                ops.ResizeNearestNeighbor(SIZE),
                on_last(bound(ops.ResizeNearestNeighborV2(data_format="NHWC"), SIZE)),
            ),
            *(resized(SIZE, cells, 0), X),
        ),
        Case(
            "nearest-double",
            (nn.Upsample(scale_factor=2.0), mint.nn.UpsamplingNearest2d(None, 2)),
            resized((8, 10), cells, 0),
            X,
        ),
        Case(
            "nearest-exact", bound(F.interpolate, SIZE, None, "nearest-exact"), resized(SIZE, edges, 0), X[..., :3, :]
        ),
        Case(
            "nearest-bytes",
            ops.UpsampleNearest3D((3, 2, 5)),
            resized((3, 2, 5), cells, 0),
            (9 * abs(VOLUME)).astype(np.uint8),
        ),
        Case("nearest-keeps-infinity", ops.ResizeBilinear((1, 2)), lambda x: x, np.float32([[[[np.inf, 1]]]])),
        Case(
            "bicubic",
            (bound(F.interpolate, SIZE, None, "bicubic", True), bound(ops.ResizeBicubic(True), SIZE)),
            single(cubic),
            X,
        ),
        Case("bicubic-centres", bound(ops.interpolate, (8, 10), None, "bicubic"), pillow((8, 10), Image.BICUBIC), X),
        Case("area", bound(ops.interpolate, (2, 1), None, "area"), lambda x: x.reshape(2, 2, 2, 1, -1).mean(-1), X),
        Case(
            "area-fractions",
            on_last(bound(ops.ResizeArea(), (4, 3))),
            lambda x: x.repeat(3, -1).reshape(2, 2, 4, 3, 5).mean(-1),
            X,
            order=0,
        ),
        *[
            Case(
                f"filter-{name}",
                on_last(bound(ops.ScaleAndTranslate(name), (6, 3), (1.5, 0.6), (0.0, 0.0))),
                *(pillow((6, 3), kind), X),
                order=0,
            )
            for name, kind in (("lanczos3", Image.LANCZOS), ("triangle", Image.BILINEAR))
        ],
        gradient_case("bilinear", G.ResizeBilinearGrad(True), ops.ResizeBilinear(SIZE, True), X[:1, :1]),
        gradient_case("bicubic", G.ResizeBicubicGrad(), bound(ops.ResizeBicubic(), SIZE), X[:1, :1]),
        gradient_case("linear", G.ResizeLinear1DGrad(), bound(ops.ResizeLinear1D(), (9,)), X[0]),
        gradient_case(
            "nearest",
            lambda dy, x: G.ResizeNearestNeighborGrad()(dy, (4, 5)),
            ops.ResizeNearestNeighbor(SIZE),
            X[:1, :1],
        ),
        gradient_case(
            "trilinear",
            lambda dy, x: G.UpsampleTrilinear3DGrad()(dy, x.shape, None, (2.0, 1.0, 0.5)),
            *(ops.UpsampleTrilinear3D(scales=(2.0, 1.0, 0.5)), VOLUME),
        ),
    )


GRID, THETA = noise(2, 2, 3, 2, low=-1.6, high=1.6), noise(2, 2, 3)
ROIS, BOXES, WHICH = (
    np.float32([[1, 0.6, 1.4, 5, 4], [0, 2, 0, 3, 2]]),
    noise(2, 4, low=0.1, high=0.9),
    np.int32([1, 0]),
)
OFFSETS, KERNEL = noise(2, 12, 3, 4), noise(3, 2, 2, 2)
DEFORMING = (1, 1, 1, 1), (0, 0, 0, 0), (2, 2)


def sampled(mode, order=1, align=False):
    def reference(x, grid):
        sizes = np.array(x.shape[:1:-1])
        places = (grid + 1) / 2 * (sizes - 1) if align else ((grid + 1) * sizes - 1) / 2
        return np.stack([read(image, np.moveaxis(p[..., ::-1], -1, 0), order, mode) for image, p in zip(x, places)])

    return reference


def affine(theta):
    y, x = np.meshgrid([-0.5, 0.5], [-2 / 3, 0, 2 / 3], indexing="ij")
    return np.einsum("nij,hwj->nhwi", theta, np.stack([x, y, 1 + 0 * x], -1))


def aligned(x):
    steps = (np.arange(4) + 0.5) / 4
    points = [
        read(x[int(n)], np.ix_((y1 + steps * (y2 + 1 - y1)) / 2, (x1 + steps * (x2 + 1 - x1)) / 2))
        for n, x1, y1, x2, y2 in ROIS
    ]
    return np.reshape(points, (2, 2, 2, 2, 2, 2)).mean((3, 5))


def cropped(images, boxes, which):
    crops = [
        read(np.moveaxis(images[n], -1, 0), np.ix_(np.linspace(y1, y2, 2) * 3, np.linspace(x1, x2, 3) * 4))
        for n, (y1, x1, y2, x2) in zip(which, boxes)
    ]
    return np.moveaxis(crops, 1, -1)


def deformed(x, offsets):
    """Return (batch, channels, tap rows, tap columns, rows, columns)."""
    i, j, h, w = np.indices((2, 2, 3, 4))
    moves = offsets.reshape(2, 3, 2, 2, 3, 4)
    return np.stack([read(p, (i + h + dy, j + w + dx), 1, "grid-constant") * m for p, (dx, dy, m) in zip(x, moves)])


def attended(value, points, weight):
    planes = value[0].transpose(1, 2, 0)
    levels = planes[..., :20].reshape(2, 3, 4, 5), planes[..., 20:].reshape(2, 3, 1, 2)
    grids, weights = 2 * points[0].transpose(2, 1, 0, 3, 4) - 1, weight[0].transpose(2, 1, 0, 3)
    values = [sampled("grid-constant")(level, grid) for level, grid in zip(levels, grids)]
    return np.einsum("lhcqp,lhqp->qhc", values, weights).reshape(1, 2, 6)


class TestSampling(ValueTable):
    cases = (
        Case("grid", (ops.grid_sample, ops.GridSampler2D()), sampled("grid-constant"), X, GRID),
        Case("grid-border", bound(ops.grid_sample, "bilinear", "border"), sampled("nearest"), X, GRID),
        Case("grid-reflect", bound(ops.grid_sample, "bilinear", "reflection"), sampled("reflect"), X, GRID),
        Case("grid-nearest", ops.GridSampler2D("nearest", "reflection", True), sampled("mirror", 0, True), X, GRID),
        Case("grid-volume", ops.GridSampler3D(), sampled("grid-constant"), VOLUME, noise(1, 1, 2, 2, 3) / 2, order=1),
        Case(
            "grid-cubic",
            lambda x: F.grid_sample(
                x, ops.affine_grid(ops.eye(2, 3, x.dtype)[None], (1, 1, *SIZE), True), "bicubic", "border", True
            ),
            *(single(cubic), X[:1, :1]),
            order=0,
        ),
        Case(
            "grid-not-finite",
            ops.grid_sample,
            lambda *_: np.float32([[[[0, np.nan]]]]),
            *(X[:1, :1], np.float32([[[[np.inf, 0], [np.nan, 0]]]])),
        ),
        Case(
            "affine",
            (bound(ops.affine_grid, (2, 1, 2, 3)), bound(ops.AffineGrid(), (2, 1, 2, 3))),
            single(affine),
            THETA,
        ),
        Case("roi-align", bound(ops.ROIAlign(2, 2, 0.5), Tensor(ROIS)), aligned, X),
        Case(
            "roi-align-adaptive",
            bound(ops.ROIAlign(1, 1, 1.0, 0, 0), Tensor([[0, 0.5, 0.5, 3.5, 2.5], [1, 1.5, 0.5, 2.5, 1.5]])),
            lambda x: np.stack([x[0, :, 1:3, 1:4].mean((1, 2)), x[1, :, 1, 2]])[..., None, None],
            X,
            order=0,
        ),
        Case(
            "position-sensitive",
            bound(ops.PSROIPooling(0.5, 2, 1), Tensor([[[0.0], [0], [2], [8], [6]]])),
            lambda x: np.float32(
                [[[[x[0, 2 * i + j, 1 + i, 2 * j : 2 * j + 2].mean() for j in (0, 1)] for i in (0, 1)]]]
            ),
            X.reshape(1, 4, 4, 5),
        ),
        Case(
            "crop",
            (bound(ops.crop_and_resize, (2, 3)), bound(ops.CropAndResize(), (2, 3))),
            cropped,
            LAST,
            BOXES,
            WHICH,
        ),
        Case(
            "crop-outside",
            bound(ops.CropAndResize("nearest", 7.0), (1, 3)),
            lambda x, *_: np.stack([x[0, 0, 0], x[0, 0, 4], 0 * x[0, 0, 0] + 7])[None, None],
            *(LAST, np.float32([[0, 0, 0, 2]]), WHICH[1:]),
            order=0,
        ),
        Case(
            "glimpse",
            lambda x: ops.ExtractGlimpse(False, False, False, "zero")(x, (2, 2), Tensor([[1.0, 2], [4, 5]])),
            lambda x: np.stack([x[0, :2, 1:3], np.pad(x[1, 3:, 4:], [(0, 1), (0, 1), (0, 0)])]),
            LAST,
        ),
        Case(
            "deformable-offsets",
            ops.DeformableOffsets(*DEFORMING),
            lambda *a: deformed(*a).transpose(0, 1, 4, 2, 5, 3).reshape(2, 2, 6, 8),
            *(X, OFFSETS),
            order=1,
        ),
        Case(
            "deformable-conv",
            lambda x, offsets, w, b: ops.deformable_conv2d(x, w, offsets, (2, 2), *DEFORMING[:2], b),
            lambda x, offsets, w, b: np.einsum("ncijhw,ocij->nohw", deformed(x, offsets), w) + b[:, None, None],
            *(X, OFFSETS, KERNEL, noise(3)),
            order=1,
        ),
        Case(
            "deformable-attention",
            lambda x, *rest: ops.multi_scale_deformable_attn_function(
                x, Tensor([[4, 5], [1, 2]]), Tensor([0, 20]), *rest
            ),
            attended,
            *(noise(1, 22, 2, 3), noise(1, 2, 2, 2, 3, 2, low=0, high=1), noise(1, 2, 2, 2, 3)),
            order=1,
        ),
        gradient_case("grid", G.GridSampler2DGrad(), ops.grid_sample, X[:1, :1], GRID[:1], count=2),
        gradient_case(
            "affine", lambda dy, _: G.AffineGridGrad()(dy, (2, 1, 2, 3)), bound(ops.affine_grid, (2, 1, 2, 3)), THETA
        ),
        gradient_case(
            "roi-align",
            lambda dy, x: G.ROIAlignGrad(2, 2, 0.5)(dy, Tensor(ROIS), x.shape),
            *(bound(ops.ROIAlign(2, 2, 0.5), Tensor(ROIS)), X[:, :1]),
        ),
        gradient_case(
            "crop",
            lambda dy, x, *rest: (
                ops.CropAndResizeGradImage(float32)(dy, *rest, x.shape),
                ops.CropAndResizeGradBoxes()(dy, x, *rest),
            ),
            *(bound(ops.crop_and_resize, (2, 3)), LAST[..., :1], BOXES, WHICH),
            count=2,
        ),
        gradient_case(
            "deformable",
            G.DeformableOffsetsGrad(*DEFORMING),
            *(ops.DeformableOffsets(*DEFORMING), X[:1, :1, :2, :3], OFFSETS[:1, :, :1, :2]),
            count=2,
        ),
    )


def windows(x, kernel=(2, 3)):
    """Return (batch, channels, rows, columns, tap rows, tap columns)."""
    return sliding_window_view(x, kernel, (2, 3))


def unfolded(x):
    taps = windows(np.pad(x, [(0, 0), (0, 0), (1, 1), (1, 1)]), (3, 3))[:, :, ::2, ::2, ::2]
    return taps.transpose(0, 1, 4, 5, 2, 3).reshape(2, 12, 6)


def ssim(x, y, contrast_only=False):
    curve = np.exp(-np.array([1, 0, 1]) / 4.5)

    def blur(image):
        return np.average(
            windows(image, (3, 3)).reshape(*windows(image, (3, 3)).shape[:4], 9), -1, np.outer(curve, curve).ravel()
        )

    a, b = blur(x), blur(y)
    contrast = (2 * (blur(x * y) - a * b) + 0.03**2) / (blur(x * x) - a * a + blur(y * y) - b * b + 0.03**2)
    return (contrast * (1 if contrast_only else (2 * a * b + 1e-4) / (a * a + b * b + 1e-4))).mean((2, 3))


def halved(x):
    return x.reshape(1, 2, 3, 2, 3, 2).mean((3, 5))


WINDOW = (2, 3), (2, 1), 1, 2
CLEAN = noise(1, 2, 6, 6, low=0, high=1)
NOISY = CLEAN + noise(1, 2, 6, 6) / 9
CUTS = np.int64([0, 1, 4]), np.int64([0, 3, 5])


def between(reduce):
    return lambda x: np.moveaxis(
        [[reduce(x[:, a:b, c:d], (1, 2)) for c, d in ((0, 3), (3, 5))] for a, b in ((0, 1), (1, 4))], 2, 0
    )


class TestWindows(ValueTable):
    cases = (
        Case(
            "unfold",
            (
                bound(ops.unfold, *WINDOW),
                bound(Tensor.unfold, *WINDOW),
                mint.nn.Unfold(*WINDOW),
                lambda x: ops.Im2Col((2, 3), 2, (2, 1), 1)(x).reshape(2, 12, 6),
            ),
            *(unfolded, X),
        ),
        Case(
            "fold",
            (
                bound(ops.fold, (4, 5), *WINDOW),
                bound(Tensor.col2im, (4, 5), *WINDOW),
                mint.nn.Fold((4, 5), *WINDOW),
                lambda x: ops.Col2Im(*WINDOW)(x.reshape(2, 2, 6, 6), Tensor([4, 5])),
            ),
            lambda columns: slopes(unfolded, [X], columns),
            noise(2, 12, 6),
        ),
        Case(
            "patches",
            (
                nn.Unfold((1, 2, 3, 1), (1, 1, 1, 1), (1, 1, 1, 1)),
                lambda x: ops.ExtractVolumePatches((1, 1, 1, 2, 3), 1, "valid")(x[:, :, None])[:, :, 0],
            ),
            lambda x: windows(x).transpose(0, 4, 5, 1, 2, 3).reshape(2, 12, 3, 3),
            X,
        ),
        Case(
            "dilation",
            ops.Dilation2D(1, 1),
            lambda x, f: (
                windows(np.pad(x, [(0, 0), (0, 0), (0, 1), (1, 1)], constant_values=-np.inf)) + f[:, None, None]
            ).max((4, 5)),
            *(X, THETA),
        ),
        gradient_case(
            "dilation",
            lambda dy, x, f: (G.Dilation2DBackpropInput(1, 1)(x, f, dy), G.Dilation2DBackpropFilter(1, 1)(x, f, dy)),
            *(ops.Dilation2D(1, 1), X[:1, :1], THETA[:1]),
            count=2,
        ),
        Case(
            "shuffles",
            lambda x: (nn.PixelShuffle(2)(x), nn.PixelUnshuffle(2)(nn.PixelShuffle(2)(x)), nn.ChannelShuffle(2)(x)),
            lambda x: (x.reshape(1, 1, 2, 2), x, x[:, [0, 2, 1, 3]]),
            noise(1, 4, 1, 1),
        ),
        Case(
            "lp-pool",
            (bound(ops.lp_pool2d, 2, (2, 3), 1), nn.LPPool2d(2, (2, 3), 1)),
            lambda x: np.linalg.norm(windows(x), axis=(4, 5)),
            X,
        ),
        Case("lp-pool-1d", (bound(ops.lp_pool1d, 1, 5), nn.LPPool1d(1, 5)), lambda x: x.sum(-1, keepdims=True), X[0]),
        Case(
            "fractional",
            (
                lambda x, samples: ops.fractional_max_pool2d(x, 2, 3, None, False, samples),
                lambda x, samples: nn.FractionalMaxPool2d(2, None, 0.5, False, samples)(x),
                first(ops.FractionalMaxPoolWithFixedKsize(2, 3)),
                lambda x, samples: ops.FractionalMaxPool3DWithFixedKsize((1, 2, 2), (1, 3, 3))(
                    x[:, :, None], samples[..., [0, 1, 0]]
                )[0][:, :, 0],
            ),
            lambda x, _: windows(x, (2, 2))[:, :, [0, 3, 5]][:, :, :, [0, 2, 5]].max((4, 5)),
            *(noise(1, 1, 7, 7), np.float32([[[0.1, 0.7]]])),
        ),
        Case(
            "fractional-max-grad",
            lambda x, dy, *cuts: G.FractionalMaxPoolGrad()(x, dy, dy, *cuts),
            lambda x, dy, *_: slopes(between(np.max), [x], dy),
            *(LAST, noise(2, 2, 2, 3), *CUTS),
            order=0,
        ),
        Case(
            "fractional-avg-grad",
            G.FractionalAvgPoolGrad(),
            lambda _, dy, *cuts: slopes(between(np.mean), [LAST], dy),
            *(LAST.shape, noise(2, 2, 2, 3), *CUTS),
            order=0,
        ),
        Case("psnr", nn.PSNR(2), lambda x, y: 10 * np.log10(4 / ((x - y) ** 2).mean((1, 2, 3))), CLEAN, NOISY),
        Case("ssim", nn.SSIM(filter_size=3), single(lambda x, y: ssim(x, y).mean(1)), CLEAN, NOISY, order=1),
        Case(
            "multiscale-ssim",
            nn.MSSSIM(power_factors=(0.4, 0.6), filter_size=3),
            single(lambda x, y: (ssim(x, y, True) ** 0.4 * ssim(halved(x), halved(y)) ** 0.6).mean(1)),
            *(CLEAN, NOISY),
            order=0,
        ),
        Case(
            "image-gradients",
            nn.ImageGradients(),
            lambda x: [np.diff(x, 1, a, append=x.take([-1], a)) for a in (2, 3)],
            X,
        ),
        Case("central-crop", nn.CentralCrop(0.5), lambda x: x[..., 1:3, 1:4], X),
    )


ANCHORS, TRUTHS = np.float32([[0, 0, 3, 3], [2, 2, 5, 9]]), np.float32([[2, 2, 3, 5], [8, 8, 9, 9]])
DELTAS = np.float32([[0.25, 0.5, np.log(0.5), 0], [1.25, 0.375, np.log(0.5), np.log(0.25)]])
CROWD, SCORES = (
    np.float32([[0, 0, 4, 4], [0, 1, 4, 5], [0, 2.5, 4, 6.5], [9, 9, 8, 8]]) / 10,
    np.float32([8, 9, 7, 1]) / 10,
)


def per_pixel(function):
    return single(lambda x, *rest: np.apply_along_axis(lambda pixel: function(*pixel, *rest), -1, x))


def adjusted(red, green, blue, turn, factor):
    hue, saturation, value = colorsys.rgb_to_hsv(red, green, blue)
    return colorsys.hsv_to_rgb((hue + turn) % 1, min(saturation * factor, 1), value)


class TestDetection(ValueTable):
    cases = (
        Case("iou", (ops.iou, ops.IOU()), lambda *_: np.float32([[4 / 20, 8 / 32], [0, 0]]), ANCHORS, TRUTHS, order=0),
        Case("iof", ops.IOU("iof"), lambda *_: np.float32([[0.5, 1], [0, 0]]), ANCHORS, TRUTHS, order=0),
        Case("encode", (ops.bounding_box_encode, ops.BoundingBoxEncode()), lambda *_: DELTAS, ANCHORS, TRUTHS),
        Case(
            "decode",
            ops.BoundingBoxDecode((20, 9), (1.0,) * 4, (2.0,) * 4),
            lambda *_: np.minimum(TRUTHS, np.float32([8, 19, 8, 19])),
            *(ANCHORS, (DELTAS - 1) / 2),
            order=0,
        ),
        Case(
            "valid",
            (ops.check_valid, ops.CheckValid()),
            lambda *_: np.array([True, False]),
            ANCHORS,
            np.float32([4, 5, 2]),
        ),
        Case(
            "nms-mask",
            ops.NMSWithMask(0.5),
            lambda x: (x[[1, 0, 2, 3]], np.arange(4, dtype=np.int32), np.array([True, False, True, True])),
            np.hstack([CROWD, SCORES[:, None]]),
        ),
        Case("nms", bound(ops.NonMaxSuppressionV3(), 9, Tensor(0.5), 0.2), lambda *_: np.int32([1, 2]), CROWD, SCORES),
        Case(
            "nms-overlaps",
            bound(ops.NonMaxSuppressionWithOverlaps(), 2, 0.5, 0.0),
            lambda *_: np.int32([1, 3]),
            *(np.float32([[1, 1, 0, 0], [1, 1, 1, 0], [0, 1, 1, 0], [0, 0, 0, 1]]), SCORES),
        ),
        Case(
            "nms-combined",
            bound(ops.CombinedNonMaxSuppression(), 2, 4, 0.5, 0.5),
            lambda *_: (
                np.vstack([CROWD[[1, 3, 2]], 0 * SCORES])[None],
                np.float32([[0.9, 0.8, 0.7, 0]]),
                np.float32([[0, 1, 0, 0]]),
                np.int32([3]),
            ),
            *(CROWD[None, :, None], np.stack([SCORES, 0.9 - SCORES], 1)[None]),
            order=0,
        ),
        Case("to-hsv", ops.RGBToHSV(), per_pixel(colorsys.rgb_to_hsv), LAST),
        Case(
            "to-hsv-grey", ops.RGBToHSV(), per_pixel(colorsys.rgb_to_hsv), np.float32([[0, 0, 0], [1, 1, 1]]), order=0
        ),
        Case("to-rgb", ops.HSVToRGB(), per_pixel(colorsys.hsv_to_rgb), LAST),
        Case("hue", bound(ops.AdjustHue(), -0.3), bound(per_pixel(adjusted), -0.3, 1), LAST, order=1),
        Case("saturation", bound(ops.AdjustSaturation(), 1.4), bound(per_pixel(adjusted), 0, 1.4), LAST, order=1),
        Case("contrast", bound(ops.AdjustContrastv2(), 2.0), lambda x: 2 * x - x.mean((1, 2), keepdims=True), LAST),
    )


class TestRefusals(RefusalTable):
    refusals = (
        Refusal("no-size", lambda: ops.interpolate(Tensor(X)), ValueError, "exactly one"),
        Refusal("rank", lambda: ops.interpolate(Tensor(X), 3, mode="linear"), ValueError, "3 dimensions"),
        Refusal(
            "nearest-corners", lambda: ops.interpolate(Tensor(X), 3, align_corners=True), ValueError, "'align_corners'"
        ),
        Refusal("both-flags", lambda: ops.ResizeBilinearV2(True, True), ValueError, "both"),
        Refusal("grid", lambda: ops.grid_sample(Tensor(X), ones(2, 1, 1, 3)), ValueError, "'grid'"),
        Refusal("roi-image", lambda: ops.ROIAlign(1, 1, 1.0)(Tensor(X), 2 * ones(1, 5)), IndexError, "got 2"),
        Refusal("fold", lambda: ops.fold(ones(1, 4, 5), (3, 3), 2), ValueError, "4 windows"),
        Refusal(
            "offsets", lambda: ops.DeformableOffsets(*DEFORMING)(Tensor(X), ones(2, 12, 1, 1)), ValueError, "'offsets'"
        ),
        Refusal("small-image", lambda: nn.SSIM()(Tensor(X), Tensor(X)), ValueError, "size 11"),
    )


@pytest.mark.parametrize(("kind", "reduce"), [(ops.FractionalMaxPool, np.max), (ops.FractionalAvgPool, np.mean)])
@pytest.mark.parametrize("flag", [False, True])
def test_fractional_pools_reduce_between_the_cuts_that_they_return(kind, reduce, flag, mode):
    x = noise(2, 11, 8, 2)
    result, rows, columns = [part.asnumpy() for part in mode.run(kind((1, 1.5, 2.6, 1), flag, flag), Tensor(x))]
    assert (set(np.diff(rows)), set(np.diff(columns)), rows[-1], columns[-1]) == ({1, 2}, {2, 3}, 11, 8)
    for i, j in np.ndindex(7, 3):
        assert_close(
            result[:, i, j], reduce(x[:, rows[i] : rows[i + 1] + flag, columns[j] : columns[j + 1] + flag], (1, 2))
        )


@pytest.mark.parametrize("seed", range(8))
def test_the_gradient_of_a_resize_is_its_transpose(seed):
    generator = np.random.default_rng(seed)
    x, dy = [generator.standard_normal((1, 2, *generator.integers(1, 12, 2))) for _ in range(2)]
    flags = bool(seed % 3 == 1), bool(seed % 3 == 2)
    forward = ops.ResizeBicubic(*flags)(Tensor(x), dy.shape[2:]).asnumpy()
    backward = G.ResizeBicubicGrad(*flags)(Tensor(dy), Tensor(x)).asnumpy()
    assert np.vdot(forward, dy) == pytest.approx(np.vdot(x, backward))


def test_a_distorted_box_keeps_to_its_limits(mode):
    draw = ops.SampleDistortedBoundingBoxV2(area_range=(0.2, 0.5))
    for _ in range(5):
        begin, size, box = mode.run(draw, Tensor([40, 60, 3]), Tensor([[[0.5, 0.5, 0.75, 0.75]]]), Tensor(1.0))
        begin, size = begin.asnumpy()[:2], size.asnumpy()[:2]
        assert 0.2 <= size.prod() / 2400 <= 0.5 and (begin <= [20, 30]).all() and (begin + size >= [30, 45]).all()
        assert_close(box[0, 0], np.float32([*begin, *(begin + size)]) / np.float32([40, 60, 40, 60]))
