"""Jobs of two real MPI ranks on this machine, and the world of one."""

import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import mindspore as ms
import sporeling
from mindspore import Tensor, communication, nn, ops
from sporeling import launcher
from tests.distribution import ranks


def launch(*arguments, options=()):
    environment = {name: value for name, value in os.environ.items() if name != "SPORELING_THREADS"}
    environment["PYTHONPATH"] = str(Path(sporeling.__file__).parent.parent)
    command = [sys.executable, "-m", "sporeling.launcher", "--worker_num=2", *options, ranks.__file__, *arguments]
    return subprocess.run(list(map(str, command)), env=environment, capture_output=True, text=True, timeout=240)


def succeed(*arguments):
    job = launch(*arguments)
    assert job.returncode == 0, job.stderr


def assert_equal_to_one_process(folder):
    expected = ranks.train(0, slice(None), nn.BatchNorm2d)
    for mode in ranks.MODES:
        first, second = [np.load(folder / f"{mode}{rank}.npz") for rank in (0, 1)]
        for name, value in expected.items():
            np.testing.assert_array_equal(first[name], second[name])
            np.testing.assert_allclose(first[name], value, rtol=1e-4, atol=1e-5, err_msg=f"{name} in {mode} mode")


def test_two_ranks_get_the_weights_of_one_process_on_the_joined_batch(tmp_path):
    succeed("data_parallel", tmp_path)
    assert_equal_to_one_process(tmp_path)


@pytest.mark.skipif(sys.platform != "linux", reason="the emulated GPU needs Linux")
def test_ranks_on_emulated_gpus_sum_through_nccl(tmp_path):
    succeed("on_gpus", tmp_path)
    assert_equal_to_one_process(tmp_path)


def test_automatic_mode(tmp_path):
    succeed("automatic", tmp_path)
    assert_equal_to_one_process(tmp_path)


@pytest.mark.parametrize("scenario", ["collectives", "bookkeeping", "uneven_and_objects", "model"])
def test_ranks_pass_their_own_checks(scenario):
    succeed(scenario)


@pytest.mark.parametrize(
    ("how", "message"),
    [
        ("raises", "KeyError: 'lost'"),
        ("is-killed", ""),
        ("exits", "whose programs have ended"),
        ("differs", "equal shapes"),
    ],
)
def test_a_failing_rank_ends_the_job_with_an_error(how, message, tmp_path):
    assert launch("failing", how, options=["--log_dir", tmp_path]).returncode != 0
    assert message in "".join((tmp_path / f"worker_{rank}.log").read_text() for rank in (0, 1))


def test_msrun_points_to_mpirun_for_several_machines(capsys):
    with pytest.raises(SystemExit):
        launcher.main(["--worker_num=4", "--local_worker_num=2", "train.py"])
    assert "mpirun -hosts" in capsys.readouterr().err


@pytest.fixture
def alone():
    communication.init()
    yield
    communication.release()
    ms.reset_auto_parallel_context()


def test_without_a_launcher_the_world_is_one(alone, mode):
    ms.set_auto_parallel_context(parallel_mode=ms.ParallelMode.DATA_PARALLEL, device_num=8, mirror_mean=True)
    assert (communication.get_rank(), communication.get_group_size()) == (0, 1)
    assert [ms.get_auto_parallel_context(name) for name in ("device_num", "gradients_mean")] == [1, True]
    x = Tensor([[1.0, 2.0]])
    for operator in (ops.AllReduce(), ops.AllGather(), ops.ReduceScatter("max"), ops.CollectiveScatter()):
        assert mode.run(lambda x, operator=operator: operator(x), x).tolist() == x.tolist()


def test_ranks_are_unknown_before_init():
    with pytest.raises(RuntimeError, match="init"):
        communication.get_rank()


@pytest.mark.parametrize(
    ("settings", "error"),
    [
        ({"pipeline_stages": 2}, NotImplementedError),
        ({"dataset_strategy": ((2, 1),)}, NotImplementedError),
        ({"parallel_mode": "sideways"}, ValueError),
        ({"gradients_mean": "yes"}, TypeError),
        ({"colour": 1}, ValueError),
    ],
)
def test_refused_settings(settings, error):
    with pytest.raises(error):
        ms.set_auto_parallel_context(**settings)
