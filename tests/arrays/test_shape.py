import numpy as np
import pytest
import scipy.linalg

from mindspore import Tensor, mint, nn, ops
from mindspore.ops.operations import _grad_ops as G, _inner_ops as inner, array_ops
from tests.harness import Case, Refusal, RefusalTable, ValueTable, assert_close, noise

X, Y, V, IMAGES = noise(2, 3, 4), noise(2, 3, 4, seed=1), noise(3), noise(2, 8, 2, 4)
M = X[0]


def row(name, reference, *spellings, x=X):
    return Case(name, spellings, reference, x, order=1)


def pair(name, reference, *spellings, x=(X, Y)):
    return Case(name, spellings, reference, x, order=1)


class TestRearranging(ValueTable):
    cases = (
        row(
            "reshape",
            lambda x: x.reshape(4, 6),
            lambda x: ops.reshape(x, (4, -1)),
            lambda x: ops.Reshape()(x, Tensor([4, 6])),
            lambda x: x.reshape(4, 6),
            lambda x: x.view(shape=(4, 6)),
            lambda x: mint.reshape(x, [4, 6]),
            lambda x: x.view_as(ops.zeros((4, 6))),
            lambda x: G.FlattenGrad()(x, (4, 6)),
        ),
        row(
            "flatten-keeps-batch",
            lambda x: x.reshape(2, 12),
            ops.flatten,
            ops.Flatten(),
            lambda x: x.flatten(1),
            lambda x: mint.flatten(x, 1, 2),
        ),
        row("flatten-all", np.ravel, Tensor.flatten, ops.ravel, Tensor.ravel, mint.flatten, mint.ravel),
        row(
            "flatten-by-column",
            lambda x: x.ravel("F"),
            lambda x: x.flatten("F"),
            lambda x: ops.flatten(x, "F", start_dim=0),
        ),
        row("unflatten", lambda x: x.reshape(2, 3, 2, 2), lambda x: x.unflatten(-1, (2, -1))),
        row("resize", lambda x: np.append(x, np.float32(0)).reshape(5, 5), lambda x: x.resize(5, 5)),
        row(
            "expand-dims",
            lambda x: x[:, :, None],
            lambda x: ops.expand_dims(x, -2),
            lambda x: ops.ExpandDims()(x, 2),
            lambda x: ops.unsqueeze(x, 2),
            lambda x: x.unsqueeze(2),
            array_ops.Unsqueeze(2),
        ),
        row(
            "squeeze",
            lambda x: x[0],
            lambda x: ops.squeeze(x, 0),
            ops.Squeeze((0, 1)),
            lambda x: x.squeeze(0),
            lambda x: mint.squeeze(x, 0),
            x=noise(1, 3, 1),
        ),
        row("squeeze-all", np.squeeze, ops.squeeze, ops.Squeeze(), Tensor.squeeze, x=noise(1, 3, 1)),
        row(
            "at-least",
            lambda x: (np.atleast_1d(x), np.atleast_2d(x), np.atleast_3d(x)),
            lambda x: (ops.atleast_1d(x), *ops.atleast_2d([x]), ops.atleast_3d(x)),
            x=V,
        ),
        row(
            "permute",
            lambda x: x.transpose(2, 0, 1),
            lambda x: ops.transpose(x, (2, 0, 1)),
            lambda x: ops.Transpose()(x, (-1, 0, 1)),
            lambda x: ops.permute(x, (2, 0, 1)),
            lambda x: x.permute(2, 0, 1),
            lambda x: ops.TransposeView()(x, (2, 0, 1)),
            lambda x: x.transpose((2, 0, 1)),
            lambda x: ops.movedim(x, 2, 0),
            lambda x: x.moveaxis(-1, 0),
        ),
        row(
            "swap",
            lambda x: x.swapaxes(0, 2),
            lambda x: ops.swapaxes(x, 0, 2),
            lambda x: ops.swapdims(x, 0, 2),
            lambda x: ops.TransposeExtView()(x, 0, 2),
            lambda x: mint.transpose(x, 0, -1),
            lambda x: x.transpose(dim0=0, dim1=2),
            lambda x: x.T,
        ),
        row("t", np.transpose, ops.t, Tensor.t, mint.t, x=M),
        row(
            "broadcast",
            lambda x: np.broadcast_to(x, (2, 3)),
            lambda x: ops.broadcast_to(x, (2, -1)),
            ops.BroadcastTo((2, 3)),
            lambda x: x.expand(2, 3),
            lambda x: ops.expand(x, Tensor([2, 3])),
            lambda x: x.expand_as(ops.zeros((2, 3))),
            lambda x: inner.DynamicBroadcastTo()(x, (2, 3)),
            x=V,
        ),
        row("sum-to-size", lambda x: x.sum((0, 2))[:, None], lambda x: x.sum_to_size(3, 1)),
        row(
            "tile",
            lambda x: np.tile(x, (2, 1, 2)),
            lambda x: ops.tile(x, (2, 1, 2)),
            lambda x: ops.Tile()(x, (2, 1, 2)),
            lambda x: x.repeat(2, 1, 2),
            lambda x: x.tile((2, 1, 2)),
            x=M,
        ),
        row(
            "repeat",
            lambda x: x.repeat(2, 1),
            lambda x: ops.repeat_interleave(x, 2, 1),
            lambda x: ops.repeat_elements(x, 2, -2),
            lambda x: x.repeat(2, axis=1),
            lambda x: x.repeat(2, 1),
            lambda x: mint.repeat_interleave(x, Tensor(2), 1, output_size=6),
        ),
        row("repeat-each", lambda x: x.repeat([2, 0, 1], 1), lambda x: x.repeat_interleave(Tensor([2, 0, 1]), 1)),
        row("repeat-flat", lambda x: x.repeat(2), lambda x: ops.repeat_interleave(x, 2), lambda x: x.repeat(2)),
        row(
            "roll",
            lambda x: np.roll(x, (1, -5), (1, 2)),
            lambda x: ops.roll(x, (1, -5), (1, 2)),
            ops.Roll(shift=(1, -5), axis=(1, -1)),
            lambda x: x.roll([1, 3], [1, 2]),
        ),
        row("roll-flat", lambda x: np.roll(x, 5), lambda x: mint.roll(x, 5)),
        row(
            "flip",
            lambda x: x[:, ::-1],
            lambda x: ops.flip(x, (1,)),
            ops.ReverseV2([-2]),
            ops.fliplr,
            Tensor.fliplr,
            lambda x: x.reverse([1]),
        ),
        row("slice", lambda x: x[1:], lambda x: array_ops.StridedSliceV2()(x, Tensor([1]), Tensor([2]), Tensor([1]))),
        row(
            "slice-grad", lambda x: np.pad(x, (1, 0)), lambda x: G.StridedSliceV2Grad()((4,), (1,), (4,), (1,), x), x=V
        ),
        row("flipud", np.flipud, ops.flipud, Tensor.flipud),
        *[
            row(f"rot90-{k}", lambda x, k=k: np.rot90(x, k, (2, 1)), lambda x, k=k: ops.rot90(x, k, (2, 1)))
            for k in (-1, 0, 1, 2)
        ],
        row(
            "narrow",
            lambda x: x[:, 1:],
            lambda x: ops.narrow(x, 1, 1, 2),
            lambda x: x.narrow(1, -2, 2),
            lambda x: mint.narrow(x, 1, 1, 2),
        ),
        row("select", lambda x: x[:, -1], lambda x: mint.select(x, 1, -1), lambda x: x.select(1, 2)),
    )


class TestJoiningAndSplitting(ValueTable):
    cases = (
        pair(
            "concat",
            lambda x: np.concatenate(x, 1),
            lambda x: ops.cat(x, 1),
            ops.Concat(-2),
            lambda x: mint.cat(x, 1),
            ops.hstack,
        ),
        pair(
            "stack",
            lambda x: np.stack(x, 1),
            lambda x: ops.stack(x, 1),
            ops.Stack(1),
            ops.Pack(1),
            lambda x: mint.stack(x, 1),
        ),
        pair("promotion", lambda x: np.concatenate(x, dtype=np.float32), mint.cat, ops.hstack, x=(np.int32([1]), V)),
        pair("vstack", np.vstack, ops.vstack, ops.row_stack, x=(M.T, V)),
        pair("dstack", np.dstack, ops.dstack, mint.dstack, x=(V, V)),
        pair("column-stack", np.column_stack, ops.column_stack, x=(M, V)),
        pair("parallel", np.concatenate, ops.ParallelConcat(), x=(X[:1], Y[:1])),
        pair("block-diag", lambda x: scipy.linalg.block_diag(*x), lambda x: ops.block_diag(*x), x=(M, V)),
        pair("offsets", lambda x: np.array([[0, 0, 0], [0, 3, 0]]), G.ConcatOffset(2, 1)),
        pair(
            "offsets-of-shapes",
            lambda x: np.int32([[0, 0], [0, 2]]),
            lambda x: ops.stack(array_ops.ConcatOffsetV1()(Tensor(1), x)),
            x=(np.int32([1, 2]), np.int32([1, 3])),
        ),
        row(
            "split-by-size",
            lambda x: np.split(x, [3], 2),
            lambda x: ops.split(x, 3, 2),
            lambda x: x.split([3, 1], -1),
            lambda x: mint.split(x, 3, 2),
            array_ops.SplitV([-1, 1], 2, 2),
            lambda x: ops.dsplit(x, [3]),
            lambda x: x.dsplit([-1]),
        ),
        row(
            "split-by-count",
            lambda x: np.split(x, 2, 2),
            ops.Split(2, 2),
            lambda x: ops.split(x, axis=2, output_num=2),
            lambda x: ops.chunk(x, 3, 2),
            lambda x: x.chunk(2, dim=2),
            lambda x: mint.chunk(x, 2, 2),
        ),
        row(
            "split-nearly-evenly",
            lambda x: np.array_split(x, 2, 1),
            lambda x: ops.tensor_split(x, 2, 1),
            lambda x: ops.hsplit(x, 2),
            lambda x: x.hsplit(2),
        ),
        row(
            "split-past-the-end",
            lambda x: np.split(x, [1, 5]),
            lambda x: ops.vsplit(x, [1, 5]),
            lambda x: x.vsplit([1, 5]),
        ),
        row(
            "unstack",
            lambda x: tuple(x.swapaxes(0, 1)),
            lambda x: ops.unstack(x, 1),
            ops.Unstack(1, 3),
            ops.Unpack(1),
            lambda x: x.unbind(1),
            lambda x: mint.unbind(x, 1),
        ),
    )


def spread(x, channel_of):
    """Fill each cell of 2 by 2 blocks from the channel that `channel_of(channel, cell)` names."""
    result = np.empty((len(x), 2, 2 * x.shape[2], 2 * x.shape[3]), x.dtype)
    for channel, cell in np.ndindex(2, 4):
        result[:, channel, cell // 2 :: 2, cell % 2 :: 2] = x[:, channel_of(channel, cell)]
    return result


SHUFFLED, DEEPENED = spread(IMAGES, lambda c, cell: 4 * c + cell), spread(IMAGES, lambda c, cell: 2 * cell + c)
MARGINS = [[1, 1], [0, 2]]
PADDED = np.pad(IMAGES, [(0, 0), (0, 0), *MARGINS])
BATCHED = np.concatenate([PADDED[..., i::2, j::2] for i, j in np.ndindex(2, 2)])


class TestBlocks(ValueTable):
    cases = (
        row("pixel-shuffle", lambda _: SHUFFLED, lambda x: ops.pixel_shuffle(x, 2), x=IMAGES),
        row("pixel-unshuffle", lambda _: IMAGES, lambda x: ops.pixel_unshuffle(x, 2), x=SHUFFLED),
        row("depth-to-space", lambda _: DEEPENED, ops.DepthToSpace(2), x=IMAGES),
        row("space-to-depth", lambda _: IMAGES, ops.SpaceToDepth(2), x=DEEPENED),
        row(
            "to-batch",
            lambda _: BATCHED,
            ops.SpaceToBatch(2, MARGINS),
            ops.SpaceToBatchND([2, 2], MARGINS),
            lambda x: ops.space_to_batch_nd(x, 2, MARGINS),
            x=IMAGES,
        ),
        row(
            "from-batch",
            lambda _: IMAGES,
            ops.BatchToSpace(2, MARGINS),
            lambda x: ops.batch_to_space_nd(x, [2, 2], MARGINS),
            lambda x: ops.BatchToSpaceNDV2()(x, Tensor([2, 2]), Tensor(MARGINS)),
            x=BATCHED,
        ),
        row(
            "channel-shuffle",
            lambda x: x[:, [0, 4, 1, 5, 2, 6, 3, 7]],
            lambda x: ops.channel_shuffle(x, 2),
            ops.ChannelShuffle(2),
            x=IMAGES,
        ),
    )


PAIRS, FLAT = ((0, 0), (2, 0), (1, 2)), (1, 2, 2, 0)
DY = noise(2, 5, 7)


def padded(mode, **options):
    return lambda x: np.pad(x, PAIRS, mode, **options)


def folded(mode):
    def reference(dy):
        sources = np.pad(np.arange(1, X.size + 1).reshape(X.shape), PAIRS, mode)
        return np.bincount(sources.ravel(), dy.ravel())[1:].reshape(X.shape).astype(dy.dtype)

    return reference


class TestPadding(ValueTable):
    cases = (
        row(
            "zeros",
            padded("constant"),
            lambda x: ops.pad(x, FLAT),
            lambda x: ops.pad(x, PAIRS),
            ops.Pad(PAIRS),
            nn.Pad(PAIRS),
            nn.ZeroPad2d(FLAT),
            mint.nn.ZeroPad3d((*FLAT, 0, 0)),
            lambda x: mint.nn.functional.pad(x, FLAT),
        ),
        row(
            "value",
            padded("constant", constant_values=7),
            nn.ConstantPad2d(FLAT, 7),
            lambda x: ops.PadV3("constant", False)(x, Tensor([1, 2, 2, 0]), Tensor(7.0)),
        ),
        row(
            "split-list",
            lambda x: np.pad(x, ((0, 0), (2, 4), (1, 3))),
            lambda x: ops.PadV3("constant", False)(x, [1, 2, 3, 4]),
        ),
        Case(
            "tensor-value",
            lambda x, v: ops.pad(x, FLAT, value=v),
            lambda x, v: np.pad(x, PAIRS, constant_values=v),
            X,
            noise(),
        ),
        row(
            "reflect",
            padded("reflect"),
            lambda x: ops.pad(x, FLAT, "reflect"),
            nn.ReflectionPad2d(FLAT),
            nn.Pad(PAIRS, "REFLECT"),
            lambda x: ops.MirrorPad()(x, Tensor(PAIRS)),
        ),
        row("symmetric", padded("symmetric"), lambda x: ops.mirror_pad(x, Tensor(PAIRS), "SYMMETRIC")),
        row(
            "edge",
            padded("edge"),
            lambda x: ops.pad(x, FLAT, "replicate"),
            nn.ReplicationPad2d(FLAT),
            lambda x: ops.PadV3("edge")(x, FLAT),
        ),
        row("circular", padded("wrap"), lambda x: ops.pad(x, FLAT, "circular")),
        row(
            "crop",
            lambda x: np.pad(x[..., 1:], ((0, 0), (0, 0), (0, 2))),
            lambda x: ops.pad(x, (-1, 2)),
            nn.ConstantPad1d((-1, 2), 0),
        ),
        row("every-side", lambda x: np.pad(x, 1, "reflect"), nn.ReflectionPad3d(1)),
        row("last-axis", lambda x: np.pad(x, ((0, 0), (0, 2))), ops.Padding(3), x=noise(2, 1)),
        row("constant-grad", folded("constant"), lambda dy: G.PadV3Grad("constant")(dy, FLAT), x=DY),
        row(
            "reflect-grad",
            folded("reflect"),
            lambda dy: G.PadV3Grad()(dy, FLAT),
            lambda dy: G.MirrorPadGrad()(dy, Tensor(PAIRS)),
            x=DY,
        ),
        row("edge-grad", folded("edge"), lambda dy: G.PadV3Grad("edge")(dy, FLAT), x=DY),
    )


def test_flip_gives_a_copy_and_split_gives_views():
    x = Tensor(V)
    x.flip(0)[0] = 9
    assert_close(x, V)
    x.chunk(3)[1][0] = 9
    assert_close(x, np.float32([V[0], 9, V[2]]))


@pytest.mark.parametrize(
    "call",
    [
        lambda x: ops.roll(x, 1, 0),
        lambda x: ops.tile(x, (2, 1)),
        lambda x: x.chunk(2)[1],
        lambda x: x.repeat_interleave(2, 0),
        ops.flipud,
        ops.tril,
    ],
)
def test_empty_tensors_pass(call, mode):
    assert mode.run(call, ops.zeros((0, 3))).shape == (0, 3)


class TestRefusals(RefusalTable):
    refusals = (
        Refusal("uneven", lambda: ops.Split(1, 2)(Tensor(X)), ValueError, "'output_num'"),
        Refusal("sizes", lambda: ops.split(Tensor(X), [1, 2]), ValueError, "add up"),
        Refusal("mixed", lambda: ops.cat([Tensor(X), Tensor(X).half()]), TypeError, "one dtype"),
        Refusal("no-list", lambda: ops.vstack(Tensor(X)), TypeError, "tuple or list"),
        Refusal("roll", lambda: ops.roll(Tensor(X), (1, 1), 0), ValueError, "equally long"),
        Refusal("repeats", lambda: ops.repeat_interleave(Tensor(X), [1, 2], 1), ValueError, "1 or 3"),
        Refusal("t", lambda: Tensor(X).t(), ValueError, "dimensions"),
        Refusal("odd-padding", lambda: ops.pad(Tensor(X), (1, 1, 1)), ValueError, "even length"),
        Refusal("unused-value", lambda: ops.pad(Tensor(X), (1, 1), "reflect", 2), ValueError, "'value'"),
        Refusal("too-far", lambda: ops.pad(Tensor(X), (4, 0), "reflect"), ValueError, "up to 3"),
        Refusal("layer-padding", lambda: nn.ReflectionPad2d((1, 1)), ValueError, "4 ints"),
        Refusal("channels", lambda: ops.pixel_shuffle(Tensor(IMAGES), 3), ValueError, "multiple of 9"),
    )
