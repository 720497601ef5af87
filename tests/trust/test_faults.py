"""What MindSpore 2.0.0 or 2.10.0 gets wrong under stress, numbered. Here each gives the right value or a clear error.

Those that other tests pin are listed in `ELSEWHERE`.
"""

import numpy as np
import pytest

import mindspore as ms
import mindspore.dataset as ds
from mindspore import Parameter, Tensor, nn, ops
from mindspore.ops.operations import _grad_ops
from tests.data.helpers import rows
from tests.harness import assert_close, noise
from tests.trust.children import ROOT

ELSEWHERE = {
    1: "files/test_checkpoints.py::test_a_kill_or_a_full_disk_leaves_the_old_file",
    2: "files/test_checkpoints.py::test_every_cut_is_refused",
    4: "files/test_checkpoints.py::test_shape_at_odds_with_content",
    6: "files/test_checkpoints.py::test_round_trip",
    7: "files/test_checkpoints.py::test_all_conflicts_are_reported_and_nothing_changes",
    8: "files/test_checkpoints.py::test_prefixes_paths_casts_and_trailing_ones",
    17: "data/test_workers.py::test_an_exception_arrives_as_itself_after_the_rows_before_it",
    20: "training/test_optimizers.py::test_a_list_of_rates_that_runs_out_is_an_error",
}
NAN, INF = np.nan, np.inf


def floats(values):
    return np.array(values, np.float32)


def test_every_fault_has_a_test():
    for path, name in (place.split("::") for place in ELSEWHERE.values()):
        assert f"def {name}(" in (ROOT / "tests" / path).read_text()
    here = {int(word) for name in globals() for word in name.split("_")[1:2] if word.isdigit()}
    assert here | set(ELSEWHERE) == set(range(1, 24))


@pytest.mark.parametrize("format", ["ckpt", "safetensors"])
def test_3_a_checksum_is_checked_unasked(tmp_path, format):
    path, content = tmp_path / f"a.{format}", noise(9).tobytes()
    ms.save_checkpoint({"w": Tensor(noise(9))}, path, crc_check=True, format=format)
    path.write_bytes(path.read_bytes().replace(content, bytes([content[0] ^ 1]) + content[1:]))
    with pytest.raises(ValueError, match="does not match its CRC"):
        ms.load_checkpoint(path)


@pytest.mark.parametrize("name", ["a.ckpt", "a.safetensors"])
@pytest.mark.parametrize(("content", "cause"), [(b"", "empty"), (b"<html>Not found</html>", "another format")])
def test_5_a_file_of_something_else_says_so(tmp_path, name, content, cause):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(ValueError, match=f"{name}.*{cause}"):
        ms.load_checkpoint(tmp_path / name)


LOOKUPS = {
    "gather": lambda x, at: ops.gather(x, at, 0),
    "subscript": lambda x, at: x[at],
    "embedding": lambda x, at: nn.Embedding(3, 2)(at),
    "gather_elements": lambda x, at: ops.gather_elements(x, 0, at[:, None]),
    "gather_nd": lambda x, at: ops.gather_nd(x, at[:, None]),
    "assignment": lambda x, at: x.__setitem__(at, 1),
}


@pytest.mark.parametrize("name", LOOKUPS)
def test_9_an_index_out_of_range_raises(mode, name):
    with pytest.raises(IndexError, match="57"):
        mode.run(LOOKUPS[name], Tensor(noise(3, 2)), Tensor([0, 57]))


def test_10_an_error_comes_at_its_call_and_only_there(mode):
    x = Tensor(noise(3, 2))
    for bad, error in ((Tensor([57]), IndexError), (Tensor([0.5]), TypeError)):
        with pytest.raises(error):
            mode.run(LOOKUPS["gather"], x, bad)
        assert_close(mode.run(LOOKUPS["gather"], x, Tensor([1])), noise(3, 2)[[1]])


@pytest.mark.parametrize("label", [-1, 57])
@pytest.mark.parametrize("reduction", ["none", "mean"])
@pytest.mark.parametrize("loss", [nn.SoftmaxCrossEntropyWithLogits, nn.CrossEntropyLoss])
def test_11_a_label_out_of_range_raises(mode, loss, reduction, label):
    cell = loss(reduction=reduction, **({} if loss is nn.CrossEntropyLoss else {"sparse": True}))
    with pytest.raises(IndexError, match=f"(?i)entropy.*{label}"):
        mode.run(cell, Tensor(noise(2, 3)), Tensor([0, label]))


@pytest.mark.parametrize("index", [-1, 57])
def test_12_an_unpooling_index_is_shown_as_given(mode, index):
    with pytest.raises(IndexError, match=f"(?i)unpool.* {index}"):
        mode.run(nn.MaxUnpool2d(2), Tensor(noise(1, 1, 1, 2)), Tensor([[[[0, index]]]]))


@pytest.mark.parametrize("name", ["MaxPoolGradWithArgmax", "MaxPoolGradWithArgmaxV2"])
def test_13_a_wild_pooling_index_raises(mode, name):
    x, gradient = Tensor(noise(1, 1, 2, 2)), Tensor(noise(1, 1, 1, 1))
    with pytest.raises(IndexError, match="1000000000"):
        mode.run(getattr(_grad_ops, name)(2, 2), x, gradient, Tensor([[[[10**9]]]]))


def test_14_reductions_of_nothing(mode):
    x = Tensor(noise(0, 3))
    assert_close(mode.run(lambda x: (x.mean(), x.sum(0)), x), [floats(NAN), floats([0, 0, 0])])
    with pytest.raises(ValueError, match=r"empty|no elements"):
        mode.run(Tensor.max, x)


def test_15_an_empty_batch_passes_through(mode):
    layers = nn.Conv2d(1, 2, 3), nn.BatchNorm2d(2), nn.MaxPool2d(2, 2), nn.Flatten(), nn.Dense(8, 3), nn.Softmax()
    net = nn.SequentialCell(*layers)
    assert mode.run(lambda x: net(x).argmax(1), Tensor(noise(0, 1, 4, 4))).shape == (0,)
    net.set_train()(Tensor(noise(0, 1, 4, 4)))
    assert_close([layers[1].moving_mean, layers[1].moving_variance], [floats([0, 0]), floats([1, 1])])
    with pytest.raises(ValueError, match=r"empty|no elements"):
        mode.run(lambda x: x.argmax(0), Tensor(noise(0, 3)))
    assert rows(ds.GeneratorDataset([], "x")) == []


@pytest.mark.parametrize("operator", [ops.floor_divide, ops.remainder, Tensor.__floordiv__, Tensor.__mod__])
def test_16_an_integer_divided_by_zero_raises(mode, operator):
    with pytest.raises(ZeroDivisionError):
        mode.run(operator, Tensor([1], ms.int32), Tensor([0], ms.int32))


def test_18_arguments_are_not_dropped_or_rounded(mode):
    weight = Parameter(floats([1]), "w")
    mode.run(nn.Momentum([weight], 0.5, 0.5, use_nesterov=True), (Tensor(floats([1])),))
    assert_close(weight, floats([1 - 0.5 * 1.5]))
    assert_close(mode.run(lambda: ops.full((1,), 3.5)), floats([3.5]))
    assert_close(mode.run(lambda x: x * 0.1 + 0.3, Tensor(np.ones(1))), np.ones(1) * 0.1 + 0.3, 0)


@pytest.mark.parametrize("place", range(4))
def test_19_a_maximum_keeps_nan_and_infinity(mode, place):
    x = np.where(np.arange(4) == place, NAN, floats([1, 2, 3, 4])).reshape(1, 1, 2, 2)
    pool = nn.MaxPool2d(2, 2)
    found = mode.run(lambda x: (x.max(), ops.relu(x), pool(x), pool(ops.full_like(x, -INF))), Tensor(x))
    assert_close(found, [floats(NAN), x, floats([[[[NAN]]]]), floats([[[[-INF]]]])])


def test_20_dropout_follows_set_train_after_a_call(mode):
    net, x = nn.SequentialCell(nn.Dropout(p=0.5)), ops.ones(200)
    assert [set(net.set_train(flag)(x).tolist()) for flag in (False, True, False)] == [{1}, {0, 2}, {1}]


def test_21_containers_keep_their_prefixes():
    net = nn.Cell()
    net.body, net.late = nn.SequentialCell([nn.Dense(1, 1, has_bias=False) for _ in range(2)]), nn.CellList()
    net.late.append(nn.Dense(1, 1, has_bias=False))
    assert len(net.body[1:]) == 1
    assert [x.name for x in net.get_parameters()] == ["body.0.weight", "body.1.weight", "late.0.weight"]


def test_22_self_may_have_any_name(mode):
    class Net(nn.Cell):
        def construct(this, x):
            return x + this.training

    assert_close(Net()(Tensor(floats([2]))), floats([2]))


def test_23_rows_may_hold_scalars():
    """`test_round_trip` saves bfloat16 as safetensors."""
    assert rows(ds.GeneratorDataset([(1, 2.5, np.float32(3), True)], list("abcd"))) == [[1, 2.5, 3, True]]
    assert_close(Tensor(noise(4)).reshape(2, 2), noise(4).reshape(2, 2))
