import signal
import subprocess
import sys
import tracemalloc
import zlib
from pathlib import Path

import ml_dtypes
import numpy as np
import pytest

import mindspore as ms
from mindspore import Parameter, Tensor, nn
from mindspore._formats import checkpoints, ckpt, safe
from mindspore.train import serialization
from mindspore.train.serialization import load_checkpoint, load_param_into_net, save_checkpoint
from sporeling.base import dtypes
from tests.harness import noise

GOLDEN = Path(__file__).parent.parent / "data" / "golden"
formats = pytest.mark.parametrize("format", checkpoints.FORMATS)


class Net(nn.Cell):
    def __init__(self, classes=3):
        super().__init__()
        self.conv = nn.Conv2d(2, 4, 3)
        self.fc = nn.Dense(4, classes)


def values(net):
    return {name: np.array(value.value().asnumpy()) for name, value in net.parameters_dict().items()}


def assert_same(loaded, expected):
    assert set(loaded) == set(expected)
    for name, wanted in expected.items():
        got, wanted = np.asarray(loaded[name]), np.asarray(wanted)
        assert (name, got.shape, got.dtype, got.tobytes()) == (name, wanted.shape, wanted.dtype, wanted.tobytes())


@pytest.mark.parametrize("path", sorted([*GOLDEN.glob("*.ckpt"), *GOLDEN.glob("*.safetensors")]), ids=lambda p: p.name)
def test_reads_mindspores_files(path):
    expected = dict(np.load(GOLDEN / (path.stem.removesuffix("_crc") + ".npz")))
    if "bfloat16" in expected:
        expected["bfloat16"] = expected["bfloat16"].astype(ml_dtypes.bfloat16)
    if path.suffix == ".safetensors":
        del expected["note"]
    assert_same(load_checkpoint(path), expected)


def test_writes_the_bytes_of_mindspore_after_the_length(tmp_path):
    source = GOLDEN / "ms2_10_0_net_adam.ckpt"
    save_checkpoint(load_checkpoint(source), tmp_path / "a")
    assert (tmp_path / "a.ckpt").read_bytes()[10:] == source.read_bytes()


@formats
@pytest.mark.parametrize("settings", [{}, {"crc_check": True}, {"async_save": True}], ids=str)
def test_round_trip(tmp_path, format, settings):
    arrays = {dtype.name: noise(2, 3, dtype=dtype.numpy, low=0, high=9) for dtype in dtypes.ORDERED}
    arrays |= {"empty": noise(0), "hollow": noise(2, 0), "scalar": noise(), "世界": noise(1)}
    if format == "ckpt":
        arrays |= {"complex": noise(2, dtype=np.complex128), "words": np.array(["a", "bcd"])}
    extras = {"step": 10**15, "offset": -2, "rate": 0.5, "done": True, "note": "é", "blank": ""}
    given = {name: Tensor(array) for name, array in arrays.items()} | {"turned": Tensor(noise(3, 4)).transpose()}
    save_checkpoint(given, tmp_path / "new" / "a", append_dict=extras, format=format, **settings)
    loaded = load_checkpoint(tmp_path / "new" / f"a.{format}")
    assert_same(loaded, arrays | extras | {"rate": np.float32(0.5), "turned": noise(3, 4).T})
    assert (type(loaded["note"]), type(loaded["step"]), loaded["step"].name) == (str, Parameter, "step")


def test_large_tensors_are_sliced(tmp_path, monkeypatch):
    monkeypatch.setattr(ckpt, "_SLICE_BYTES", 16)
    save_checkpoint([{"name": "big", "data": Tensor(noise(3, 5))}], tmp_path / "a")
    assert (tmp_path / "a.ckpt").read_bytes().count(b"big") == 4
    assert_same(load_checkpoint(tmp_path / "a.ckpt"), {"big": noise(3, 5)})


def test_crc_of_zeros():
    for count in (0, 1, 7, 1000, 65537):
        assert safe._crc_of_zeros(count, 1234) == zlib.crc32(bytes(count), 1234)


@formats
@pytest.mark.parametrize("crc_check", [False, True])
def test_every_cut_is_refused(tmp_path, format, crc_check):
    path = tmp_path / f"a.{format}"
    save_checkpoint(nn.Dense(2, 2), path, append_dict={"note": "x"}, crc_check=crc_check, format=format)
    whole = path.read_bytes()
    for length in range(len(whole)):
        path.write_bytes(whole[:length])
        with pytest.raises(ValueError, match="cut short" if length else "empty"):
            load_checkpoint(path)


def test_shape_at_odds_with_content(tmp_path):
    path = tmp_path / "a.ckpt"
    save_checkpoint({"w": Tensor(noise(2, 3))}, path)
    path.write_bytes(path.read_bytes().replace(b"\x08\x02\x08\x03", b"\x08\x02\x08\x04"))
    with pytest.raises(ValueError, match=r"'w' of shape \(2, 4\) and type Float32 cannot have 24 bytes"):
        load_checkpoint(path)


@pytest.mark.skipif(sys.platform == "win32", reason="needs a limit on the size of files")
@pytest.mark.parametrize(
    ("action", "call"),
    [("SIG_DFL", "format='ckpt'"), ("SIG_IGN", "format='safetensors'"), ("SIG_IGN", "async_save=True")],
)
def test_a_kill_or_a_full_disk_leaves_the_old_file(tmp_path, action, call):
    format = "safetensors" if "safetensors" in call else "ckpt"
    save_checkpoint({"w": Tensor(noise(2))}, tmp_path / "a", format=format)
    program = f"""
import resource, signal, sys, numpy
from mindspore.train.serialization import Tensor, load_checkpoint, save_checkpoint
signal.signal(signal.SIGXFSZ, signal.{action})
resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
resource.setrlimit(resource.RLIMIT_FSIZE, (4096, 4096))
save_checkpoint({{"w": Tensor(numpy.zeros(9999))}}, sys.argv[1], {call})
load_checkpoint(sys.argv[1] + ".ckpt")
"""
    done = subprocess.run([sys.executable, "-c", program, tmp_path / "a"], capture_output=True, text=True)
    if action == "SIG_DFL":
        assert done.returncode == -signal.SIGXFSZ
    else:
        assert (done.returncode, "OSError" in done.stderr, len(list(tmp_path.iterdir()))) == (1, True, 1)
    assert_same(load_checkpoint(tmp_path / f"a.{format}"), {"w": noise(2)})


def test_background_save_takes_the_values_of_its_call(tmp_path):
    net = Net()
    before = values(net)
    save_checkpoint(net, tmp_path / "a", async_save="thread")
    net.fc.weight[...] = 0
    assert_same(serialization.load_checkpoint_async(tmp_path / "a.ckpt").result(), before)
    assert not serialization.async_ckpt_thread_status()


def test_saving_copies_nothing_and_loading_once(tmp_path):
    given = {f"w{n}": Tensor(np.zeros(1 << 18, np.float32)) for n in range(8)}
    tracemalloc.start()
    save_checkpoint(given, tmp_path / "a")
    saving = tracemalloc.get_traced_memory()[1]
    load_checkpoint(tmp_path / "a.ckpt")
    loading = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert saving < 1 << 20 and loading < 9 << 20


def test_loading_keeps_layouts_and_reaches_compiled_code(tmp_path, mode):
    source, target, x = nn.Conv2d(2, 4, 3), nn.Conv2d(2, 4, 3), Tensor(noise(1, 2, 4, 4))
    target(x)
    layouts = source.weight._layout, target.weight._layout
    save_checkpoint(source, tmp_path / "a")
    load_checkpoint(tmp_path / "a.ckpt", target)
    assert (source.weight._layout, target.weight._layout) == layouts
    np.testing.assert_array_equal(target(x).asnumpy(), source(x).asnumpy())


def test_selection(tmp_path):
    path = tmp_path / "a.ckpt"
    save_checkpoint(Net(), path, choice_func=lambda name: name != "fc.bias", append_dict={"epoch": 1})
    assert list(load_checkpoint(path)) == ["conv.weight", "fc.weight", "epoch"]
    assert list(load_checkpoint(path, filter_prefix=["fc", "ep"])) == ["conv.weight"]
    assert list(load_checkpoint(path, specify_prefix="fc")) == ["fc.weight"]
    assert list(load_checkpoint(path, choice_func=lambda name: "." not in name)) == ["epoch"]
    with pytest.raises(ValueError, match="leave nothing"):
        load_checkpoint(path, specify_prefix="x")
    with pytest.warns(UserWarning, match="without a checksum"):
        load_checkpoint(path, crc_check=True)


def test_all_conflicts_are_reported_and_nothing_changes():
    net = Net()
    before = values(net)
    with pytest.raises(RuntimeError, match=r"(?s)'fc.weight' has shape \(3, 4\).*\(5, 4\).*'fc.bias' has shape"):
        load_param_into_net(net, Net(5).parameters_dict())
    with pytest.raises(RuntimeError, match="no key of the checkpoint"):
        load_param_into_net(net, {"other": Parameter(1.0)})
    for dtype, is_strict in ((ms.int32, False), (ms.float16, True)):
        with pytest.raises(RuntimeError, match="has dtype Float32"):
            load_param_into_net(net, Net().parameters_dict() | {"fc.bias": Tensor([1, 2, 3], dtype)}, is_strict)
    assert_same(values(net), before)


def test_prefixes_paths_casts_and_trailing_ones():
    source, target = Net(), Net()
    given = {f"backbone.{name}": value for name, value in source.parameters_dict().items()}
    given["backbone.fc.weight"] = source.fc.weight.astype(ms.float64).reshape(3, 4, 1, 1)
    assert load_param_into_net(target, given | {"note": "x"}) == ([], ["note"])
    assert_same(values(target), values(source))
    with pytest.raises(RuntimeError, match="no key"):
        load_param_into_net(target, given, strict_load=True)
    target.update_parameters_name("outer.")
    assert load_param_into_net(target, source.parameters_dict()) == ([], [])


@pytest.mark.parametrize("prefix", ["moments", "ema"])
def test_a_head_left_out_is_not_filled_from_a_copy(prefix):
    source, target = Net().parameters_dict(), Net()
    given = {f"{prefix}.{name}": value for name, value in source.items()} | {"conv.weight": source["conv.weight"]}
    with pytest.warns(UserWarning, match="2 parameters are not in the checkpoint"):
        assert load_param_into_net(target, given)[0] == ["fc.weight", "fc.bias"]


def test_keys_of_containers_that_mindspore_filled_late():
    net = nn.Cell()
    net.stages, net.left, net.right = [nn.CellList() for _ in range(3)]
    net.stages.extend([nn.SequentialCell(nn.Dense(1, 1, has_bias=False)) for _ in range(2)])
    net.left.append(nn.Dense(1, 1, has_bias=False))
    net.right.append(nn.Dense(1, 1, has_bias=False))
    given = {"0.0.weight": Tensor([[1.0]]), "0.1.0.weight": Tensor([[2.0]]), "0.weight": Tensor([[3.0]])}
    with pytest.warns(UserWarning, match="2 parameters"):
        assert load_param_into_net(net, given, strict_load=True) == (["left.0.weight", "right.0.weight"], ["0.weight"])
    assert [float(stage[0].weight) for stage in net.stages] == [1, 2]


def test_parameters_with_one_name_all_survive(tmp_path):
    source, target = nn.Cell(auto_prefix=False), nn.Cell(auto_prefix=False)
    for net in (source, target):
        net.a, net.b = nn.Dense(2, 2), nn.Dense(2, 2)
    save_checkpoint(source, tmp_path / "a")
    assert list(load_checkpoint(tmp_path / "a.ckpt", target)) == ["a.weight", "a.bias", "weight", "bias"]
    assert_same(dict(target.parameters_and_names()), dict(source.parameters_and_names()))


def test_conversion_between_formats(tmp_path):
    save_checkpoint({"a": Tensor(noise(2))}, tmp_path / "in" / "rank_0" / "x")
    serialization.ckpt_to_safetensors(tmp_path / "in", tmp_path / "out", {"a": "b"})
    serialization.safetensors_to_ckpt(tmp_path / "out" / "rank_0" / "x.safetensors")
    assert_same(load_checkpoint(tmp_path / "out" / "rank_0" / "x.ckpt"), {"b": noise(2)})


def test_merging_slices():
    merged = serialization.merge_sliced_parameter([Parameter(noise(2, 3), "w"), Parameter(noise(1, 3), "w")])
    assert_same({merged.name: merged}, {"w": np.concatenate([noise(2, 3), noise(1, 3)])})


@pytest.mark.parametrize(
    ("call", "error", "pattern"),
    [
        (lambda path: save_checkpoint(Net(), path, enc_key=b"0" * 16), NotImplementedError, "encryption"),
        (lambda path: load_checkpoint(path, dec_key=b"0" * 16), NotImplementedError, "encryption"),
        (lambda path: save_checkpoint("net", path), TypeError, "'save_obj' must be a Cell"),
        (lambda path: save_checkpoint(Net(), path, append_dict={"a": [1]}), TypeError, "'a' must be a Tensor"),
        (lambda path: save_checkpoint([Parameter(1, "a"), Parameter(2, "a")], path), ValueError, "two values"),
        (lambda path: save_checkpoint(Net(), path.parent), IsADirectoryError, "directory"),
        (lambda path: save_checkpoint(Net(), 3), TypeError, "ckpt_file_name"),
        (lambda path: load_checkpoint(path), ValueError, "does not exist"),
        (lambda path: load_checkpoint(path.with_suffix(".pth")), ValueError, "must end with"),
        (lambda path: load_param_into_net(Net(), {"fc.bias": 1}), TypeError, "parameter_dict"),
    ],
)
def test_refusals(tmp_path, call, error, pattern):
    with pytest.raises(error, match=pattern):
        call(tmp_path / "a.ckpt")
    assert not list(tmp_path.iterdir())
