from pathlib import Path

import numpy as np
import onnx
import onnxruntime
import pytest

import mindspore as ms
from mindspore import Tensor, nn, ops
from mindspore._formats import mindir
from sporeling.base import trees
from tests.files.networks import NETWORKS, ResNet
from tests.harness import assert_close, noise

GOLDEN = Path(__file__).parent.parent / "data" / "golden" / "ms2_10_0_cnn.mindir"
networks = pytest.mark.parametrize("kind", NETWORKS, ids=lambda kind: kind.__name__)


def results(net, x):
    return [y.asnumpy() for y in trees.leaves(net(Tensor(x)), Tensor)]


def run_onnx(path, x):
    onnx.checker.check_model(path, full_check=True)
    session = onnxruntime.InferenceSession(path, providers=["CPUExecutionProvider"])
    return session.run(None, {session.get_inputs()[0].name: x})


@networks
def test_onnx_agrees_at_any_batch_size(tmp_path, kind):
    net = kind().set_train()
    ms.export(net, Tensor(NETWORKS[kind](1)), file_name=tmp_path / "a", file_format="ONNX")
    assert net.training
    for x in map(NETWORKS[kind], (1, 3)):
        assert_close(run_onnx(tmp_path / "a.onnx", x), results(net.set_train(False), x))


@networks
def test_mindir_round_trip(tmp_path, kind):
    net, x = kind(), NETWORKS[kind](2)
    ms.export(net, Tensor(x), file_name=tmp_path / "a", file_format="MINDIR")
    loaded = nn.GraphCell(ms.load(tmp_path / "a.mindir"))
    assert_close(results(loaded, x), results(net, x))
    assert loaded.parameters_dict().keys() >= net.parameters_dict().keys()


def test_mindir_with_a_dynamic_batch(tmp_path):
    net, x = ResNet(), NETWORKS[ResNet](3)
    ms.export(net, Tensor(shape=[None, 3, 15, 16], dtype=ms.float32), file_name=tmp_path / "a", file_format="MINDIR")
    assert_close(results(nn.GraphCell(ms.load(tmp_path / "a.mindir")), x), results(net, x))


def test_runs_mindspores_mindir(mode):
    expected, net = np.load(GOLDEN.with_suffix(".npz")), nn.GraphCell(ms.load(GOLDEN))
    assert_close(results(net, expected["x"])[0], expected["y"])
    with pytest.raises(ValueError, match=r"must have shape \(2, 1, 6, 6\)"):
        net(Tensor(expected["x"][:1]))
    zeroed = nn.GraphCell(ms.load(GOLDEN), {"f.weight": ops.zeros((3, 2)), "f.bias": ops.zeros(3)})
    assert_close(results(zeroed, expected["x"])[0], np.full((2, 3), 1 / 3, np.float32))


@pytest.mark.parametrize("function", [lambda x: x.reshape(3) * 2, lambda x: x.squeeze(), lambda x: ops.stack(list(x))])
def test_a_batch_that_cannot_vary_stays_fixed(tmp_path, function):
    with pytest.warns(UserWarning, match="which stays 1"):
        ms.export(function, Tensor(noise(1, 3)), file_name=tmp_path / "a", file_format="ONNX")
    assert_close(run_onnx(tmp_path / "a.onnx", noise(1, 3)), results(function, noise(1, 3)))


@pytest.mark.parametrize(
    ("function", "file_format", "pattern"),
    [
        (lambda x: ops.bessel_i0(x) + ops.digamma(ops.dropout(x)), "AIR", r"(?s)AIR.*i0.*digamma.*random numbers"),
        (lambda x: x if x.sum() > 0 else -x, "ONNX", "control flow"),
        (lambda x: ops.digamma(x), "MINDIR", "digamma"),
    ],
)
def test_one_error_lists_everything_and_no_file_is_written(tmp_path, function, file_format, pattern):
    with pytest.raises(NotImplementedError, match=pattern):
        ms.export(function, Tensor(noise(2, 3)), file_name=tmp_path / "a", file_format=file_format)
    assert not list(tmp_path.iterdir())


def test_a_file_cannot_name_operators_with_effects(tmp_path):
    model = mindir.Model.FromString(GOLDEN.read_bytes())
    model.primitives[0].op_type, model.primitives[1].op_type = "PyFunc", "TensorDump"
    (tmp_path / "a.mindir").write_bytes(model.SerializeToString())
    with pytest.raises(NotImplementedError, match=r"'PyFunc'.*'TensorDump'"):
        ms.load(tmp_path / "a.mindir")
