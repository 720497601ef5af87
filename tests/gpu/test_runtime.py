"""Tensors on a GPU as users meet them: where they are, errors, memory, sharing, and whole training steps."""

import copy
import gc
import os
import pickle
import sys
import warnings
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import mindspore as ms
from mindspore import Parameter, Tensor, nn, ops
from sporeling.backends import devices
from sporeling.backends.cuda import api, discovery, dnn, transfers
from sporeling.backends.cuda.detours import HostDetourWarning
from sporeling.commands import main
from tests.engine.test_kernels import agree, with_gradients
from tests.harness import assert_close, noise

pytestmark = pytest.mark.gpu


@pytest.fixture
def emulated():
    """The emulator, for tests that count its calls or change the machine."""
    return sys.modules.get("tests.gpu.emulated") or pytest.skip("needs the emulated GPU")


def test_a_tensor_moves_with_its_views_when_an_operator_reads_it():
    x = Tensor(noise(4, 6))
    row, column = x[1], x[:, 2]
    assert x.device == "CPU" and (row + 1).device == x.device == column.device == "GPU:0"
    column[...] += 10
    expected = noise(4, 6)
    expected[:, 2] += 10
    assert_close([x, row, column], [expected, expected[1], expected[:, 2]])
    ms.set_context(device_target="CPU")
    row[...] *= 2
    assert x.device == "CPU" and x[1, 2] == column[1] == 2 * expected[1, 2]
    x.asnumpy()[0, 2] = 5
    assert column[0] == 5


def test_move_to_gives_a_copy_that_gradients_pass_through():
    x = Tensor(noise(3, 2))
    there = x.move_to("GPU")
    back = there.T.move_to("CPU")
    assert (x.device, there.device, back.device) == ("CPU", "GPU:0", "CPU") and there.move_to("GPU") is there
    assert_close(back, noise(3, 2).T)
    assert_close(ms.grad(lambda x: (x * 3).move_to("CPU").square())(x), 18 * noise(3, 2))


def test_another_device_id(emulated):
    x = Tensor([1.0]) + 1
    ms.set_context(device_id=1)
    assert (x * 2).device == "GPU:1" and (x * 2).item() == 4
    with pytest.warns(RuntimeWarning, match="no GPU number 5 among the 2"):
        ms.set_device("GPU", 5)
    assert (x * 2).device == "GPU:0"


def test_an_upload_is_unchanged_by_later_writes_to_its_source():
    array = np.zeros(transfers.PART_BYTES // 2 + 3, np.uint8)
    moved = []
    for turn in range(20):
        array[:] = turn
        moved.append(Tensor.from_numpy(array).move_to("GPU"))
    assert [set(x.asnumpy()[::4099]) for x in moved] == [{turn} for turn in range(20)]


def _network():
    ms.set_seed(0)
    convolutions = (
        nn.Conv2d(4, 16, 3),
        nn.BatchNorm2d(16),
        nn.ReLU(),
        nn.MaxPool2d(3, 2),
        nn.Conv2d(16, 16, 3, group=16),
    )
    net = nn.SequentialCell(*convolutions, nn.Flatten(), nn.Dense(400, 128), nn.Dropout(p=0.2), nn.Dense(128, 5))
    optimizer = nn.Momentum(net.trainable_params(), 0.02, 0.9)
    return net, nn.TrainOneStepCell(nn.WithLossCell(net, nn.CrossEntropyLoss()), optimizer).set_train()


def _batch(seed):
    return Tensor(noise(6, 4, 12, 12, seed=seed)), Tensor(noise(6, low=0, high=5, dtype=np.int32, seed=seed))


def test_training_agrees_with_the_cpu(mode):
    def train(device):
        ms.set_context(device_target=device)
        (net, step), batches = _network(), [_batch(seed) for seed in range(7)]
        losses = [step(*batch) for batch in batches]
        return [x.asnumpy() for x in (*losses, *net.get_parameters())]

    with warnings.catch_warnings():
        warnings.simplefilter("error", HostDetourWarning)
        assert_close(train("GPU"), train("CPU"), 1e-3)


def test_a_compiled_step_replays_as_cuda_graphs(emulated):
    ms.set_context(mode=ms.GRAPH_MODE)
    (_, step), kept = _network(), []
    for seed in range(9):
        emulated.driver.calls.clear()
        kept += _batch(seed)
        kept.append(step(*kept[-2:]))
    calls = emulated.driver.calls
    # The host waits once, for the check of the labels, between two graphs.
    assert (calls["cuGraphLaunch"], calls["cuMemcpyDtoHAsync_v2"], calls["cuMemcpyHtoDAsync_v2"]) == (2, 1, 2)
    assert not (calls["cuLaunchKernel"] or calls["cublasGemmEx"] or calls["cuStreamBeginCapture_v2"])


def test_an_index_out_of_range_is_reported_and_changes_nothing():
    ms.set_context(mode=ms.GRAPH_MODE)
    (net, step), (x, labels) = _network(), _batch(0)
    for _ in range(4):
        step(x, labels)
    before = [parameter.asnumpy() for parameter in net.get_parameters()]
    with pytest.raises((IndexError, ValueError, RuntimeError), match="1000000"):
        step(x, Tensor(np.int32([0, 1, 10**6, 2, 3, 4])))
    assert_close([parameter.asnumpy() for parameter in net.get_parameters()], before, 0)
    assert np.isfinite(step(x, labels).item())


def test_out_of_memory_gives_the_sizes_and_leaves_the_process_usable():
    x = ops.ones(1000)
    with pytest.raises(RuntimeError, match=r"GPU 0 is out of memory: 3,814,697\.3 MiB are needed, but [\d,.]+ MiB of"):
        x.reshape(-1, 1, 1, 1) * x.reshape(-1, 1, 1) * x.reshape(-1, 1)[:1] + ops.broadcast_to(x, (1000,) * 4)
    assert x.sum().item() == 1000


def test_memory_is_counted_and_comes_back():
    gc.collect()
    ms.runtime.empty_cache()
    ms.runtime.reset_peak_memory_stats()
    source = Tensor(np.zeros(1 << 20, np.float32))
    before = ms.runtime.memory_allocated()
    x = source.move_to("GPU")
    assert ms.runtime.memory_allocated() - before == x.nbytes <= ms.runtime.memory_reserved()
    del x
    assert ms.runtime.memory_allocated() == before <= ms.runtime.max_memory_allocated() - source.nbytes


def test_tf32_follows_the_switches():
    if discovery.survey()[0][0].capability < (8, 0):
        pytest.skip("the card has no TF32")
    x, near_one = Tensor(np.full((4, 64, 16, 16), 1 + 2**-14, np.float32)), 64 * (1 + 2**-14)
    weight = ops.ones((64, 64, 1, 1))
    products = {"conv": lambda: ops.conv2d(x, weight), "matmul": lambda: x.reshape(-1, 64) @ weight.reshape(64, 64)}
    assert devices.Options() == (False, True, False)
    for name, product in products.items():
        for is_allowed in (False, True, False):
            getattr(ms.device_context.gpu.op_precision, f"{name}_allow_tf32")(is_allowed)
            assert product().max().item() in ((64, near_one) if is_allowed else (near_one,))
            assert not (is_allowed and "tests.gpu.emulated" in sys.modules) or product().max().item() == 64


def test_cudnn_algorithms_follow_deterministic_and_a_kernel_stands_in_for_none(emulated, monkeypatch):
    weight, calls = ops.ones((16, 16, 3, 3)), emulated.driver.calls
    for size, setting in enumerate(["OFF", "ON"]):
        ms.set_context(deterministic=setting)
        calls.clear()
        ops.conv2d(ops.ones((1, 16, 17, 17)), weight)
        assert calls[f"algorithm {size}"] and not calls[f"algorithm {1 - size}"]
    monkeypatch.setattr(emulated.libraries["cudnn"], "supports", lambda image: False)
    with pytest.warns(RuntimeWarning, match="slower kernel"):
        assert_close(ops.conv2d(ops.ones((1, 16, 19, 19)), weight), np.full((1, 16, 17, 17), 144, np.float32))


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    ("size", "supports"),
    [(20, lambda image: image.strides[-1] == 1), (21, lambda image: image.dtype == np.float32)],
    ids=["channels first", "float32"],
)
def test_cudnn_is_asked_in_the_form_that_it_supports(size, supports, emulated, monkeypatch):
    monkeypatch.setattr(emulated.libraries["cudnn"], "supports", supports)
    arrays = [noise(*shape, dtype=np.float16) for shape in [(1, 16, size, size), (16, 16, 3, 3)]]
    agree(with_gradients(ops.conv2d, 2), arrays, True)


@pytest.mark.filterwarnings("error")
def test_cudnn_may_have_room_for_copies_of_large_operands(emulated, monkeypatch):
    monkeypatch.setattr(dnn, "_AMPLE_WORKSPACE", 100)
    assert ops.conv2d(ops.ones((1, 16, 22, 22)), ops.ones((16, 16, 3, 3))).min() == 144


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    ("size", "method", "statuses", "raises"),
    [
        (23, "_suggest", [4003], False),
        (24, "_suggest", [4004] * 2, True),
        (25, "_measure", [4004] * 2, True),
        (26, "_run", [4004], False),
        (27, "_run", [4004] * 2, True),
    ],
)
def test_a_shortage_of_memory_does_not_rule_cudnn_out(size, method, statuses, raises, emulated, monkeypatch):
    cudnn, left, calls = emulated.libraries["cudnn"], list(statuses), emulated.driver.calls
    usual = getattr(cudnn, method)
    monkeypatch.setattr(cudnn, method, lambda *x: left.pop() if left else usual(*x))
    x, weight = ops.ones((1, 16, size, size)), ops.ones((16, 16, 3, 3))
    if raises:
        with pytest.raises(MemoryError, match="cuDNN is out of memory"):
            ops.conv2d(x, weight)
    calls.clear()
    assert ops.conv2d(x, weight).min() == 144
    assert not left and calls["algorithm 0"]


def test_bfloat16_is_multiplied_in_float32_before_ampere(emulated, monkeypatch):
    gpu, kinds, cublas = devices.target().gpu, [], emulated.libraries["cublas"]
    multiply = cublas.cublasGemmStridedBatchedEx
    monkeypatch.setattr(gpu, "card", gpu.card._replace(capability=(7, 5)))
    monkeypatch.setattr(cublas, "cublasGemmStridedBatchedEx", lambda *x: kinds.append(x[8]) or multiply(*x))
    x = ops.ones((66, 66), ms.bfloat16)
    assert (x @ x).dtype == ms.bfloat16 and (x @ x).min() == 66 and set(kinds) == {api.CUDA_R_32F}


def test_a_capture_that_fails_costs_only_speed(emulated, monkeypatch):
    monkeypatch.setattr(emulated.driver, "spoils_captures", True)
    function, x = ms.jit(lambda x: x.cumsum(0).cumsum(1).cumsum(0).cumsum(1)), noise(5, 5)
    tensor = Tensor(x)
    with pytest.warns(RuntimeWarning, match="could not be recorded"):
        results = [function(tensor) for _ in range(3)]
    assert_close(results, [x.cumsum(0).cumsum(1).cumsum(0).cumsum(1)] * 3, 1e-4)


def test_emptying_the_cache_frees_cupys_and_retires_graphs(emulated):
    function, x = ms.jit(lambda x: x.cumsum(0).cumsum(1).cumsum(0).cumsum(1)), ops.ones((2, 2))
    for _ in range(2):
        ms.runtime.empty_cache()
        calls = emulated.driver.calls
        assert calls["free_all_blocks"]
        calls.clear()
        assert [function(x)[1, 1] for _ in range(3)] == [9] * 3 and calls["cuStreamBeginCapture_v2"] == 1


def test_lent_memory_outlasts_the_borrowers_work(emulated):
    x, seen = ops.ones(100) * 3, []
    address, capsule = x.data_ptr(), x.to_dlpack()
    emulated.driver.foreign.append(lambda: seen.extend(emulated.driver.machine.bytes_at(address, 400).view(np.float32)))
    del x, capsule
    gc.collect()
    assert (ops.ones(100) * 5).sum() == 500
    devices.target().gpu.wait_for_all_streams()
    assert seen == [3] * 100


def test_a_detour_to_the_host_is_not_silent():
    with pytest.warns(HostDetourWarning, match="'eig' has no GPU kernel, so its data goes to the host"):
        values = ms.jit(lambda x: ops.eig(x * 2)[0].real() + 1)(Tensor(np.diag(np.float32([1, 2]))))
    assert sorted(values.tolist()) == [3, 5]


@pytest.mark.parametrize("dtype", [ms.float32, ms.bfloat16, ms.int64, ms.bool_], ids=str)
def test_dlpack_shares_device_memory(dtype):
    x = ops.zeros((3, 4), dtype)
    assert x.__dlpack_device__() == (2, 0)
    shared, by_capsule = ms.from_dlpack(x.T), ms.from_dlpack(x.to_dlpack())
    x[1, 2] = 1
    assert shared.device == "GPU:0" and shared.dtype == dtype and shared[2, 1] == by_capsule[1, 2] == 1
    del x
    gc.collect()
    assert ops.ones((3, 4), dtype).all() and shared.astype(ms.float32).sum() == 1


def test_dlpack_with_pytorch():
    torch = pytest.importorskip("torch")
    x = ops.arange(6.0) * 2
    theirs = torch.from_dlpack(x)
    assert theirs.is_cuda and theirs.data_ptr() == x.data_ptr() and theirs.tolist() == x.tolist()
    assert (ms.from_dlpack(theirs + 1) * 2).tolist() == [2, 6, 10, 14, 18, 22]


def test_copies_pickles_and_checkpoints(tmp_path):
    net, step = _network()
    step(*_batch(0))
    ms.save_checkpoint(net, str(tmp_path / "net.ckpt"))
    loaded = _network()[0]
    ms.load_param_into_net(loaded, ms.load_checkpoint(str(tmp_path / "net.ckpt")))
    expected = net.set_train(False)(_batch(1)[0]).asnumpy()
    for twin in (loaded, copy.deepcopy(net), pickle.loads(pickle.dumps(net))):
        assert_close(twin.set_train(False)(_batch(1)[0]), expected)
    assert_close(Parameter(ops.ones(3)).clone("zeros"), np.zeros(3, np.float32))


def test_calls_from_several_threads():
    matrices = [noise(70, 70, seed=seed) for seed in range(12)]
    square = ms.jit(ms.grad(lambda x: ops.cumsum(x, 0) * 0 + x @ x))
    with ThreadPoolExecutor(4) as pool:
        results = list(pool.map(lambda x: square(Tensor(x)), matrices))
    assert_close(results, [x.sum(1)[None] + x.sum(0)[:, None] for x in matrices])


@pytest.mark.filterwarnings("ignore::DeprecationWarning")
def test_a_forked_child_computes_on_the_cpu():
    x = ops.ones(3) + 0 * ops.randn(3)
    if not (child := os.fork()):
        status = 1
        try:
            with pytest.raises(RuntimeError, match="forked"):
                x.asnumpy()
            assert 0 < ops.rand(100).mean() < 1
            status = int((Tensor([2.0]) * 3).item() != 6 or ms.get_context("device_target") != "CPU")
        finally:
            os._exit(status)
    assert os.waitpid(child, 0)[1] == 0 and x.sum() == 3


def test_events_and_the_profiler(tmp_path):
    start, end = ms.runtime.Event(True), ms.runtime.Event(True)
    start.record()
    with ms.Profiler(str(tmp_path)) as profiler:
        ops.softmax(ops.ones((8, 300)))
    end.record()
    assert start.elapsed_time(end) > 0 and end.query() and "Reduce" in profiler.table()


@pytest.mark.parametrize(
    ("changes", "reason"),
    [
        ({}, "GPU 0 (Emulated GPU, compute capability 9.0): usable, the default."),
        ({"version": 12040}, "GPU: not usable: the driver serves CUDA 12.4, but 13.0 is needed"),
        ({"cards": []}, "GPU: not usable: cuInit failed with CUDA_ERROR_NO_DEVICE."),
        ({"cards": [("Old", 6, 1, 1)]}, "not usable: on the Old, its compute capability is 6.1, below 7.5."),
    ],
)
def test_doctor_says_why(changes, reason, emulated, monkeypatch, capsys):
    with monkeypatch.context() as patch:
        for name, value in changes.items():
            patch.setattr(emulated.driver, name, value)
        discovery.survey.cache_clear()
        assert main(["doctor"]) == 0
    discovery.survey.cache_clear()
    assert reason in capsys.readouterr().out
