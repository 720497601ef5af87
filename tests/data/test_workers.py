"""Prefetching on threads and processes."""

import multiprocessing
import os
import random
import signal
import subprocess
import sys
import threading
import time
from pathlib import Path

import numpy as np
import pytest

import mindspore as ms
import mindspore.dataset as ds
from mindspore.dataset import vision
from mindspore.dataset.engine import _flow, _workers
from tests.data.helpers import column, numbers, rows

forks = pytest.mark.skipif(not _workers.can_fork(), reason="worker processes are forked")


@pytest.fixture(autouse=True)
def _eager_workers(monkeypatch):
    """Have three cores, and hand even the cheapest work to threads."""
    monkeypatch.setattr(_flow, "usable_cores", lambda: 3)
    monkeypatch.setattr(_flow, "_THREAD_SECONDS", 1e-12)
    monkeypatch.setattr(_flow, "_THREAD_SECONDS_PER_ROW", 0)


class Source:
    def __init__(self, row, count=24):
        self.row, self.count = row, count

    def __getitem__(self, index):
        return self.row(index)

    def __len__(self):
        return self.count


def noisy(index):
    return np.full((6, 6), index, np.uint8) + np.random.randint(0, 200, (6, 6), np.uint8), random.random()


@pytest.mark.parametrize("batch", [1, 4, 100])
def test_a_seed_gives_the_same_rows_at_any_number_of_workers(batch):
    def two_epochs(workers, in_processes):
        ms.set_seed(5)
        options = {"num_parallel_workers": workers, "python_multiprocessing": in_processes}
        dataset = ds.GeneratorDataset(Source(noisy), ["image", "draw"], **options)
        dataset = dataset.map([vision.RandomCrop(3), vision.RandomHorizontalFlip()], num_parallel_workers=workers)
        dataset = dataset.map(lambda draw: draw + np.random.rand(), "draw", **options).batch(batch)
        return rows(dataset), rows(dataset), np.random.rand()

    first, second, _ = expected = two_epochs(1, False)
    assert len({draw for epoch in (first, second) for _, draws in epoch for draw in draws}) == 48
    for workers, in_processes in ((2, True), (64, True), (3, False)):
        assert two_epochs(workers, in_processes) == expected


@forks
def test_work_goes_where_it_was_asked_to_and_is_capped_at_the_cores():
    def places(**options):
        source = Source(lambda _: (time.sleep(0.002), (os.getpid(), threading.get_ident()))[1])
        return [set(values) for values in zip(*rows(ds.GeneratorDataset(source, ["process", "thread"], **options)))]

    assert places() == [{os.getpid()}, {threading.get_ident()}]
    processes, _ = places(num_parallel_workers=64)
    assert os.getpid() not in processes and 1 <= len(processes) <= 3
    processes, threads = places(num_parallel_workers=2, python_multiprocessing=False)
    assert processes == {os.getpid()} and len(threads) > 1
    assert not multiprocessing.active_children()


@forks
def test_large_rows_arrive_whole_and_writable():
    dataset = ds.GeneratorDataset(Source(lambda n: np.full(300_000, n), 4), "x", num_parallel_workers=2, shuffle=False)
    for number, (x,) in enumerate(dataset.create_tuple_iterator(output_numpy=True)):
        assert x.flags.writeable and (x == number).all()


class PickyError(Exception):
    def __init__(self, row, reason):
        super().__init__(f"{reason} in row {row}")


def failing(index):
    if index == 9:
        raise PickyError(index, "trouble")
    return index


@pytest.mark.parametrize(
    "build",
    [
        lambda: ds.GeneratorDataset(Source(failing), "x", shuffle=False),
        lambda: ds.GeneratorDataset(Source(failing), "x", shuffle=False, num_parallel_workers=2),
        lambda: numbers(24).map(failing, num_parallel_workers=2),
        lambda: ds.GeneratorDataset(lambda: map(failing, range(24)), "x").map(abs, num_parallel_workers=2),
    ],
)
def test_an_exception_arrives_as_itself_after_the_rows_before_it(build):
    seen = []
    with pytest.raises(PickyError, match="trouble in row 9") as caught:
        for (x,) in build():
            seen.append(x.item())
    assert seen == list(range(9))
    assert "in failing" in str(caught.getrepr(style="native"))
    assert not multiprocessing.active_children()


@forks
def test_a_dead_worker_is_an_error():
    source = Source(lambda index: os.kill(os.getpid(), signal.SIGKILL) if index == 5 else index)
    with pytest.raises(RuntimeError, match="died with exit code -9"):
        column(ds.GeneratorDataset(source, "x", num_parallel_workers=2))


@forks
def test_an_abandoned_iterator_stops_its_workers():
    for _ in ds.GeneratorDataset(Source(abs), "x", num_parallel_workers=2).map(abs).batch(2):
        assert len(multiprocessing.active_children()) == 2
        break
    assert not multiprocessing.active_children()


def test_reading_stays_a_few_batches_ahead():
    made = []
    dataset = ds.GeneratorDataset(Source(lambda n: made.append(n) or n, 10**6), "x").map(abs, num_parallel_workers=3)
    for taken, _ in zip(range(1, 30), dataset.batch(4)):
        assert len(made) <= 4 * (taken + 16)


_STUCK = """
import os, time, mindspore.dataset as ds
ds.engine._flow.usable_cores = lambda: 2
def stuck(x):
    os.write(1, b"%d\\n" % os.getpid())
    time.sleep(600)
list(ds.NumpySlicesDataset([1, 2]).map(stuck, num_parallel_workers=2, python_multiprocessing=True))
"""


def is_running(process):
    status = Path(f"/proc/{process}/status")
    try:
        return "zombie" not in status.read_text()
    except OSError:
        return False


@forks
@pytest.mark.parametrize("interruption", [signal.SIGINT, signal.SIGTERM])
def test_an_interrupted_program_leaves_no_process(interruption):
    environment = os.environ | {"PYTHONPATH": str(Path(ms.__file__).parent.parent)}
    code = "import signal; signal.signal(signal.SIGINT, signal.default_int_handler)" + _STUCK
    with subprocess.Popen([sys.executable, "-c", code], env=environment, stdout=subprocess.PIPE) as program:
        workers = [int(program.stdout.readline()) for _ in range(2)]
        program.send_signal(interruption)
        assert program.wait(30) != 0
    deadline = time.monotonic() + 30
    while any(map(is_running, workers)):
        assert time.monotonic() < deadline
        time.sleep(0.05)
