"""The CPU back end as a whole: threads, processes, the cache and other processors."""

import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import mindspore as ms
from mindspore import Tensor, nn, ops
from sporeling.backends.cpu import loader, target, threads
from sporeling.backends.cpu.program import Program
from sporeling.backends.llvm.recipes import Launch
from tests.engine.test_kernels import request_for, with_gradients
from tests.harness import noise

pytestmark = pytest.mark.cpu

TRAINING = """
import hashlib, numpy as np, mindspore as ms
from mindspore import nn
ms.set_context(mode=ms.GRAPH_MODE)
ms.set_seed(0)
layers = nn.Conv2d(24, 40, 3), nn.BatchNorm2d(40), nn.GELU(), nn.MaxPool2d(3, 2), nn.Flatten(), nn.Dense(6760, 9)
net = nn.SequentialCell(*layers)
step = nn.TrainOneStepCell(nn.WithLossCell(net, nn.CrossEntropyLoss()), nn.Adam(net.trainable_params())).set_train()
x, labels = ms.Tensor(np.random.randn(5, 24, 28, 28), ms.float32), ms.Tensor([0, 1, 2, 3, 4])
losses = [step(x, labels).item() for _ in range(2)]
print(losses, hashlib.sha256(b"".join(p.asnumpy().tobytes() for p in net.get_parameters())).hexdigest())
"""


def output_of(code, **settings):
    environment = {**os.environ, "PYTHONPATH": str(Path(ms.__file__).parents[1]), "SPORELING_DEVICE": "CPU", **settings}
    return subprocess.run(
        [sys.executable, "-c", code], env=environment, capture_output=True, text=True, check=True
    ).stdout


def test_results_do_not_depend_on_the_number_of_threads():
    assert len({output_of(TRAINING, SPORELING_THREADS=count) for count in ("1", "2", "5")}) == 1


def test_new_lengths_compile_nothing():
    norm, dense = nn.LayerNorm((64,)), nn.Dense(64, 64)

    def attend(length):
        x = dense(norm(Tensor(noise(length, 64))))
        return (ops.softmax(x @ x.T / length) @ x).asnumpy()

    for length in range(66, 80):
        attend(length)
    before = loader.Library.loads
    for length in range(80, 128):
        attend(length)
    assert loader.Library.loads == before


def test_import_leaves_the_heavy_libraries_alone():
    code = "import sys, mindspore; print(list({'llvmlite', 'scipy', 'ml_dtypes', 'PIL'} & set(sys.modules)))"
    assert output_of(code) == "[]\n"


@pytest.mark.parametrize(
    "machine",
    [
        target.Target.of("aarch64-unknown-linux-gnu", "neoverse-n1", "+neon"),
        target.Target.of("x86_64-unknown-linux-gnu", "skylake-avx512", "+avx,+avx2,+avx512f"),
    ],
    ids=["neon", "avx512"],
)
def test_kernels_compile_for_other_processors(machine, monkeypatch):
    def network(x, weight):
        pooled = ops.max_pool2d(ops.gelu(ops.conv2d(x, weight, pad_mode="same")), 3, 2, 1)
        return ops.softmax(pooled.reshape(4, -1) @ pooled.reshape(4, -1).T).astype(ms.float16)

    monkeypatch.setattr(target, "current", lambda: machine)
    monkeypatch.setattr(loader.Library, "load", lambda _, text: len(machine.compile(text)))
    program = Program(request_for(with_gradients(network, 2), [noise(4, 35, 21, 21), noise(35, 35, 3, 3)]), True)
    assert all(isinstance(step, Launch) for step in program.steps)
    assert f"<{machine.vector_bytes // 4} x float>" in program.steps[0].code + program.steps[1].code
    assert all(map(machine.compile, threads.module_texts(machine)))


@pytest.mark.parametrize("strict", ["0", "1"])
def test_a_missing_device_gives_one_warning_or_an_error(strict):
    code = """
import warnings, mindspore as ms
with warnings.catch_warnings(record=True) as caught:
    warnings.simplefilter("always")
    try:
        ms.set_context(device_target="Ascend"), ms.set_device("Ascend")
    except RuntimeError:
        print("refused", end=" ")
print(len(caught), ms.get_context("device_target"))
"""
    assert output_of(code, SPORELING_STRICT_DEVICE=strict, CUDA_VISIBLE_DEVICES="") == (
        "refused 0 CPU\n" if strict == "1" else "1 CPU\n"
    )


def test_memory_goes_back_to_the_pool():
    addresses = {np.asarray(ops.ones(1 << 20) * step).ctypes.data for step in range(50)}
    assert len(addresses) < 4
