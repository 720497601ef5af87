import numpy as np

from mindspore import Tensor, mint, nn, ops
from mindspore.ops.operations import _grad_ops as G
from mindspore.ops.operations.nn_ops import Conv3DBackpropInput
from tests.harness import Case, Refusal, RefusalTable, ValueTable, noise
from tests.ops.windows import adjoint, conv, same, sliding

F = mint.nn.functional
LINE, IMAGE, VOLUME = noise(2, 4, 7), noise(2, 4, 5, 6), noise(1, 2, 3, 4, 4)
FILTER, CUBE, BIAS = noise(6, 2, 2, 3), noise(4, 1, 2, 2, 3), noise(6)
UNEVEN = [sliding(5, 2, 2, 1, 0, 2), sliding(6, 3, 1, 2, 1)]
SETTINGS = {"pad_mode": "pad", "pad": (1, 0, 2, 1), "stride": (2, 1), "dilation": (2, 1), "group": 2}
CUBES = [sliding(3, 2, 1, 1, 1), sliding(4, 2, 2, 1, 1), sliding(4, 3, 2, 1, 1)]
CUBE_SETTINGS = {"pad_mode": "pad", "pad": 1, "stride": (1, 2, 2), "group": 2}
DY, DY_VOLUME = noise(*conv(IMAGE, FILTER, UNEVEN, 2).shape), noise(*conv(VOLUME, CUBE, CUBES, 2).shape)


def layer(cell):
    """Call a layer with its parameters replaced by the further arguments."""

    def call(x, *weights):
        for parameter, value in zip(cell.get_parameters(), weights):
            ops.assign(parameter, value.reshape(parameter.shape))
        return cell(x)

    return call


def last(x):
    return np.moveaxis(x, 1, -1)


def transposed(shape, axes, groups=1):
    return lambda dy, weight, *_: adjoint(lambda x: conv(x, weight, axes, groups), shape, dy)


class TestConvolution(ValueTable):
    cases = (
        Case(
            "1d",
            [lambda x, w: ops.conv1d(x, w, None, 2, "same", dilation=2), layer(nn.Conv1d(4, 3, 3, 2, dilation=2))],
            lambda x, w: conv(x, w, [same(7, 3, 2, 2)]),
            LINE,
            noise(3, 4, 3),
        ),
        Case(
            "1d-unbatched",
            lambda x, w: F.conv1d(x, w, padding="same"),
            lambda x, w: conv(x[None], w, [same(7, 2)])[0],
            LINE[0],
            noise(3, 4, 2),
        ),
        Case(
            "2d",
            [
                lambda x, w, b: ops.conv2d(x, w, b, (2, 1), "pad", (1, 0, 2, 1), (2, 1), 2),
                lambda x, w, b: ops.bias_add(ops.Conv2D(6, (2, 3), **SETTINGS)(x, w), b),
                layer(nn.Conv2d(4, 6, (2, 3), (2, 1), "pad", (1, 0, 2, 1), (2, 1), 2, True)),
            ],
            lambda x, w, b: conv(x, w, UNEVEN, 2) + b[:, None, None],
            IMAGE,
            FILTER,
            BIAS,
        ),
        Case(
            "2d-nhwc",
            [
                ops.Conv2D(6, (2, 3), data_format="NHWC", **SETTINGS),
                layer(nn.Conv2d(4, 6, (2, 3), (2, 1), "pad", (1, 0, 2, 1), (2, 1), 2, data_format="NHWC")),
            ],
            lambda *_: last(conv(IMAGE, FILTER, UNEVEN, 2)),
            last(IMAGE),
            last(FILTER),
        ),
        Case(
            "2d-reflected",
            layer(mint.nn.Conv2d(4, 6, (2, 3), padding=(1, 2), groups=2, bias=False, padding_mode="reflect")),
            lambda x, w: conv(
                np.pad(x, [(0, 0), (0, 0), (1, 1), (2, 2)], "reflect"), w, [sliding(7, 2), sliding(10, 3)], 2
            ),
            IMAGE,
            FILTER,
            order=0,
        ),
        Case(
            "depthwise",
            ops.DepthwiseConv2dNative(2, 3, pad_mode="same"),
            lambda x, w: conv(x, w.swapaxes(0, 1).reshape(8, 1, 3, 3), [same(5, 3), same(6, 3)], 4),
            IMAGE,
            noise(2, 4, 3, 3),
        ),
        Case(
            "3d",
            [
                ops.Conv3D(4, (2, 2, 3), **CUBE_SETTINGS),
                lambda x, w: F.conv3d(x, w, None, (1, 2, 2), 1, 1, 2),
                layer(nn.Conv3d(2, 4, (2, 2, 3), (1, 2, 2), "pad", 1, group=2)),
            ],
            lambda x, w: conv(x, w, CUBES, 2),
            VOLUME,
            CUBE,
        ),
        Case("empty-batch", ops.Conv2D(6, (2, 3), **SETTINGS), lambda *_: DY[:0], IMAGE[:0], FILTER, order=0),
        *[
            Case(
                np.dtype(dtype).name,
                ops.Conv2D(6, (2, 3), **SETTINGS),
                lambda x, w: conv(x, w, UNEVEN, 2),
                noise(2, 4, 5, 6, dtype=dtype),
                noise(6, 2, 2, 3, dtype=dtype),
            )
            for dtype in (np.float16, np.float64, np.int32, np.complex64)
        ],
    )


class TestTransposed(ValueTable):
    cases = (
        Case(
            "1d-same",
            layer(nn.Conv1dTranspose(4, 3, 3, 2)),
            transposed((2, 3, 14), [same(14, 3, 2)]),
            LINE,
            noise(4, 3, 3),
            order=0,
        ),
        Case(
            "1d-valid",
            layer(nn.Conv1dTranspose(4, 1, 2, 3, "valid")),
            transposed((2, 1, 21), [sliding(21, 2, 3)]),
            LINE,
            noise(4, 1, 2),
            order=0,
        ),
        Case(
            "2d",
            [
                lambda x, w: ops.conv_transpose2d(x, w, None, 2, 1, 1, 2, (2, 1)),
                layer(nn.Conv2dTranspose(6, 4, (2, 3), 2, "pad", 1, 1, (2, 1), 2)),
                layer(mint.nn.ConvTranspose2d(6, 4, (2, 3), 2, 1, 1, 2, False, (2, 1))),
            ],
            transposed((1, 4, 4, 6), [sliding(4, 2, 2, 1, 1, 2), sliding(6, 3, 2, 1, 1)], 2),
            noise(1, 6, 2, 3),
            FILTER,
        ),
        Case(
            "3d",
            [
                ops.Conv3DTranspose(4, 2, (2, 2, 3), output_padding=(0, 0, 1), **CUBE_SETTINGS),
                lambda x, w: ops.conv3d_transpose(x, w, "pad", 1, (1, 2, 2), 1, 2, (0, 0, 1)),
                lambda x, w: Conv3DBackpropInput(4, (2, 2, 3), **CUBE_SETTINGS)(w, x, VOLUME.shape),
                layer(nn.Conv3dTranspose(4, 2, (2, 2, 3), (1, 2, 2), "pad", 1, 1, 2, (0, 0, 1))),
            ],
            transposed(VOLUME.shape, CUBES, 2),
            DY_VOLUME,
            CUBE,
        ),
        Case(
            "3d-output-padding-by-dilation",
            ops.Conv3DTranspose(2, 1, 2, pad_mode="pad", dilation=2, output_padding=1),
            transposed((1, 1, 5, 5, 5), [sliding(4, 2, dilation=2)] * 3),
            noise(1, 2, 2, 2, 2),
            noise(2, 1, 2, 2, 2),
        ),
    )


class TestGradientClasses(ValueTable):
    cases = (
        Case(
            "input",
            [ops.Conv2DBackpropInput(6, (2, 3), **SETTINGS), ops.Conv2DTranspose(6, (2, 3), **SETTINGS)],
            transposed(IMAGE.shape, UNEVEN, 2),
            DY,
            FILTER,
            IMAGE.shape,
        ),
        Case(
            "filter",
            G.Conv2DBackpropFilter(6, (2, 3), **SETTINGS),
            lambda dy, x, shape: adjoint(lambda w: conv(x, w, UNEVEN, 2), shape, dy),
            DY,
            IMAGE,
            FILTER.shape,
        ),
        Case(
            "filter-3d",
            G.Conv3DBackpropFilter(4, (2, 2, 3), **CUBE_SETTINGS),
            lambda x, dy, shape: adjoint(lambda w: conv(x, w, CUBES, 2), shape, dy),
            VOLUME,
            DY_VOLUME,
            CUBE.shape,
        ),
    )


class TestRefusals(RefusalTable):
    refusals = (
        Refusal(
            "channels", lambda: nn.Conv2d(3, 2, 1)(Tensor(IMAGE)), ValueError, r"Conv2d.*3 channels.*\(2, 4, 5, 6\)"
        ),
        Refusal("rank", lambda: nn.Conv2d(4, 2, 1)(Tensor(LINE)), ValueError, "4 dimensions"),
        Refusal("dtypes", lambda: nn.Conv2d(4, 2, 1)(Tensor(IMAGE.astype(np.float64))), TypeError, "Float64.*Float32"),
        Refusal("groups", lambda: nn.Conv2d(4, 3, 1, group=2), ValueError, "'group'"),
        Refusal("padding-needs-pad", lambda: nn.Conv2d(1, 1, 3, padding=1), ValueError, "'pad_mode'"),
        Refusal("kernel", lambda: ops.Conv2D(6, 2, group=2)(Tensor(IMAGE), Tensor(FILTER)), ValueError, "kernel size"),
        Refusal(
            "out-channel",
            lambda: ops.Conv2D(5, (2, 3), group=2)(Tensor(IMAGE), Tensor(FILTER)),
            ValueError,
            "'out_channel'",
        ),
        Refusal("too-small", lambda: nn.Conv2d(4, 1, 6, pad_mode="valid")(Tensor(IMAGE)), ValueError, "must fit"),
        Refusal("bias", lambda: ops.conv2d(Tensor(IMAGE), Tensor(FILTER), ops.ones(5), groups=2), ValueError, "'bias'"),
        Refusal(
            "output-padding",
            lambda: ops.Conv3DTranspose(1, 1, 2, pad_mode="pad", output_padding=1),
            ValueError,
            "'output_padding'",
        ),
        Refusal(
            "no-output", lambda: nn.Conv2dTranspose(4, 1, 1, 1, "pad", 3)(Tensor(IMAGE)), ValueError, "leave an output"
        ),
        Refusal(
            "dout",
            lambda: ops.Conv2DBackpropInput(6, (2, 3), group=2)(Tensor(DY), Tensor(FILTER), IMAGE.shape),
            ValueError,
            "'dout'",
        ),
    )
