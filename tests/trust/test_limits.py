"""Files that claim more than they hold, or hold more than the machine can, are refused before memory is taken."""

import contextlib
import gzip
import shutil
import sqlite3
import struct
import sys
import tracemalloc

import numpy as np
import pytest

import mindspore as ms
import mindspore.dataset as ds
from mindspore import Tensor
from mindspore._formats import ckpt
from mindspore.dataset import vision
from sporeling.base import bounded
from tests.data.helpers import rows
from tests.data.record_cases import WRITTEN
from tests.data.tfrecords import EXAMPLES, field, framed, masked_crc

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="only Linux states the machine's memory")
HUGE = 1 << 40


@contextlib.contextmanager
def refused_at_once(error, pattern):
    tracemalloc.start()
    try:
        with pytest.raises(error, match=pattern):
            yield
        assert tracemalloc.get_traced_memory()[1] < 30 << 20
    finally:
        tracemalloc.stop()


def idx_files(folder, shape, pack, count=0):
    (folder / "train-images-idx3-ubyte").write_bytes(pack(struct.pack(">4I", 2051, *shape) + bytes(count)))
    (folder / "train-labels-idx1-ubyte").write_bytes(struct.pack(">2IB", 2049, 1, 7))


def test_headers_that_claim_too_much(tmp_path):
    head, _ = next(ckpt._heads("w", np.broadcast_to(np.int8(0), HUGE)))
    described = b'{"w":{"dtype":"I8","shape":[%d],"data_offsets":[0,%d]}}' % (HUGE, HUGE)
    length = struct.pack("<Q", HUGE)
    for name, content, read, error in [
        ("a.ckpt", head, ms.load_checkpoint, ValueError),
        ("a.safetensors", struct.pack("<Q", len(described)) + described, ms.load_checkpoint, ValueError),
        ("b.safetensors", length + described, ms.load_checkpoint, ValueError),
        ("a.mindir", b"\x3a\xff\xff\xff\xff\x07", ms.load, ValueError),
        ("a.tfrecord", length + struct.pack("<I", masked_crc(length)), ds.TFRecordDataset, RuntimeError),
    ]:
        (tmp_path / name).write_bytes(content + bytes(50))
        with refused_at_once(error, f"{name}.*cut short"):
            read(tmp_path / name)


@pytest.mark.parametrize("pack", [bytes, gzip.compress])
@pytest.mark.parametrize(("shape", "count"), [((2**32 - 1, 28, 28), 784), ((1, 28, 27), 784), ((1, 2, 2), 50 << 20)])
def test_an_idx_header_must_fit_its_file(tmp_path, pack, shape, count):
    idx_files(tmp_path, shape, pack, count)
    with refused_at_once(RuntimeError, "train-images.*shape"):
        len(ds.MnistDataset(tmp_path))


def test_data_larger_than_the_machine(tmp_path, monkeypatch):
    assert bounded.machine_memory() > 100 << 20
    monkeypatch.setattr(bounded, "machine_memory", lambda: 3000)
    for format in ("ckpt", "safetensors"):
        path = tmp_path / f"a.{format}"
        ms.save_checkpoint({name: Tensor(np.zeros(200)) for name in "ab"}, path, format=format)
        with refused_at_once(MemoryError, f"{path.name}.*3,200 bytes.*3,000"):
            ms.load_checkpoint(path)
        assert list(ms.load_checkpoint(path, specify_prefix="a")) == ["a"]
    idx_files(tmp_path, (1, 60, 60), gzip.compress, 3600)
    (tmp_path / "data_batch_1.bin").write_bytes(bytes(3073))
    for kind in (ds.MnistDataset, ds.Cifar10Dataset):
        with refused_at_once(MemoryError, tmp_path.name):
            len(kind(tmp_path))
    monkeypatch.setattr(bounded, "machine_memory", lambda: 1000)
    uneven = field(1, b"x") + field(2, field(1, field(1, bytes(50)) + field(1, b"") * 25))
    (tmp_path / "rows").write_bytes(framed(field(1, field(1, uneven))))
    with refused_at_once(MemoryError, "'x' in record 1"):
        rows(ds.TFRecordDataset(tmp_path / "rows"))


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ("DELETE FROM INDEXES WHERE ROW_ID = 4", "rows are missing"),
        ("UPDATE INDEXES SET PAGE_OFFSET_BLOB_END = 1 << 40", "outside the file"),
        ("UPDATE INDEXES SET PAGE_OFFSET_RAW = 0", "overlap"),
        ("ALTER TABLE INDEXES RENAME TO OLD; CREATE VIEW INDEXES AS SELECT * FROM OLD", "no plain table"),
    ],
)
def test_an_index_must_fit_its_mindrecord(tmp_path, change, cause):
    for end in ("", ".db"):
        shutil.copyfile(f"{WRITTEN}{end}", tmp_path / f"rows{end}")
    with contextlib.closing(sqlite3.connect(tmp_path / "rows.db")) as index:
        index.executescript(change)
    with refused_at_once(RuntimeError, f"rows.*{cause}"):
        ds.MindDataset(tmp_path / "rows")


@pytest.mark.parametrize("content", [b"{}", b'{"cut', EXAMPLES])
def test_other_files_of_data_sets_are_named(tmp_path, content):
    path = tmp_path / "train_32x32.mat"
    path.write_bytes(content)
    for read in (ds.ManifestDataset, lambda x: ds.CocoDataset(tmp_path, x), lambda x: len(ds.SVHNDataset(tmp_path))):
        with pytest.raises(RuntimeError, match=path.name):
            read(path)


@pytest.mark.parametrize(
    "call",
    [
        lambda: ms.ops.tensor_split(ms.ops.ones(3), HUGE),
        lambda: ms.nn.TransformerEncoder(ms.nn.ReLU(), HUGE),
        lambda: ms.nn.LSTM(1, 1, HUGE),
        lambda: vision.CutOut(1, HUGE),
    ],
)
def test_counts_that_no_machine_could_go_through(call):
    with pytest.raises(MemoryError, match=f"' = {HUGE} would take"):
        call()
