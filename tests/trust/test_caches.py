"""The kernel cache on disk comes through anything, and no cache grows without bound."""

import errno
import gc
import os
import signal
import stat
import sys

import numpy as np
import pytest

import mindspore as ms
from mindspore import Tensor, ops
from sporeling.backends.cpu import loader
from sporeling.backends.cpu.program import Program
from sporeling.backends.llvm import cache
from sporeling.base.settings import settings
from tests.engine.test_kernels import request_for
from tests.trust.children import finish, start

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="needs owners, modes and limits on files")
SUM = "import mindspore as ms; assert (ms.ops.ones(5000) + 1).sum().item() == 10000"
SMALL_DISK = """
import resource, signal, sys
sys.dont_write_bytecode = True
signal.signal(signal.SIGXFSZ, signal.{})
resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100))
"""


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.setattr(settings, "cache", str(tmp_path))
    return tmp_path / "kernels"


def inodes(folder):
    return {path.name: path.stat().st_ino for path in folder.iterdir()}


def test_a_full_disk_then_a_kill_then_a_crowd(folder):
    def run(code=""):
        return start("-c", code + SUM, SPORELING_CACHE=str(folder.parent))

    finish(run(SMALL_DISK.format("SIG_IGN")))
    assert not inodes(folder)
    with run(SMALL_DISK.format("SIG_DFL")) as killed:
        assert killed.wait() == -signal.SIGXFSZ
    assert len(inodes(folder)) == 1
    for process in [run() for _ in range(3)]:
        finish(process)
    before = inodes(folder)
    finish(run())
    assert len(before) > 1
    assert inodes(folder) == before


def test_a_home_that_cannot_be_written(tmp_path):
    (tmp_path / "home").touch()
    finish(start("-c", SUM, HOME=str(tmp_path / "home"), XDG_CACHE_HOME="", SPORELING_CACHE=""))


def test_a_read_only_cache_is_still_read(folder, monkeypatch):
    def refuse(**options):
        raise OSError(errno.EROFS, "Read-only file system")

    cache.fetch("a1", lambda: b"old")
    monkeypatch.setattr(cache.tempfile, "mkstemp", refuse)  # Modes would not stop root.
    assert [cache.fetch(key, lambda: b"new") for key in ("a1", "b1")] == [b"old", b"new"]


@pytest.mark.parametrize(
    "spoil",
    [
        lambda path: path.write_bytes(b""),
        lambda path: path.write_bytes(path.read_bytes()[:-1]),
        lambda path: path.with_name("b1").replace(path),
        lambda path: path.chmod(0o666),
    ],
)
def test_a_damaged_or_exposed_entry_is_replaced(folder, spoil):
    for key in ("a1", "b1"):
        cache.fetch(key, lambda: b"old")
    spoil(folder / "a1")
    assert [cache.fetch("a1", produce) for produce in (lambda: b"new", pytest.fail)] == [b"new", b"new"]


def test_the_cache_is_private(folder, monkeypatch):
    cache.fetch("a1", lambda: b"old")
    assert [stat.S_IMODE(path.stat().st_mode) for path in (folder, folder / "a1")] == [0o700, 0o600]
    with monkeypatch.context() as patch:
        patch.setattr(os, "getuid", lambda: folder.stat().st_uid + 1)
        assert cache.fetch("a1", lambda: b"new") == b"new"
    folder.chmod(0o777)
    cache._open.cache_clear()
    assert cache.fetch("a1", lambda: b"own") == b"own"


def test_the_oldest_entries_make_room(folder, monkeypatch):
    monkeypatch.setattr(cache, "LARGEST_SIZE", 3 * 4096)
    for age, key in enumerate(["a1", "b1", "c1", "d1", "e1", "f00"]):
        cache.fetch(key, lambda: b"code")
        os.utime(folder / key, (age, age))
    assert sorted(inodes(folder)) == ["c1", "d1", "e1", "f00"]


def test_ever_new_shapes_and_values_take_no_more_memory():
    x, halved = Tensor(np.ones(9, np.float32)), ms.jit(lambda x, n: x / n)

    def most_objects(numbers):
        counts = []
        for n in numbers:
            ops.clamp(x, 0, n), x * (n + 0.5), x[n : n + 1], Tensor(np.zeros((0, n))).T
            if n % 8 == 0:
                halved(x, n), ops.TensorSummary()("name", Tensor(np.zeros((0, n))))
            if n % 512 == 0:
                gc.collect()
                counts.append(len(gc.get_objects()))
        return max(counts)

    # The largest cache holds 4,096 entries, so after one stretch all are full, and with entries of this test alone.
    most_objects(range(1, 4097))
    first = most_objects(range(4097, 8193))
    assert most_objects(range(8193, 12289)) < first + 1000


@pytest.mark.cpu
def test_machine_code_lasts_as_long_as_its_programs(monkeypatch):
    monkeypatch.setattr(loader, "_MOST_FUNCTIONS", 1)
    x = np.arange(5000, dtype=np.float32)

    def program(size):
        return Program(request_for(lambda x: x[:size] * 2, [x]), True)

    kept = program(4999)
    gc.collect()
    before = len(loader._engines)
    for size in range(3000, 3006):
        assert (program(size)(x)[0] == x[:size] * 2).all()
        gc.collect()
    assert len(loader._engines) <= before + 2  # The thread pool may have got its own.
    assert (kept(x)[0] == x[:4999] * 2).all()
