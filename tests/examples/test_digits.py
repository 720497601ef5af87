import gzip
import re
import runpy
from pathlib import Path

import numpy as np
import pytest

SCRIPT = str(Path(__file__).parents[2] / "examples" / "digits.py")


@pytest.fixture
def run(monkeypatch, capsys):
    def accuracy(*arguments):
        monkeypatch.setattr("sys.argv", [SCRIPT, *map(str, arguments)])
        runpy.run_path(SCRIPT, run_name="__main__")
        return float(re.search(r"accuracy ([\d.]+)%", capsys.readouterr().out)[1])

    return accuracy


@pytest.mark.parametrize("mode_name", ["graph", "pynative"])
def test_reads_digits(run, mode_name):
    assert run("--mode", mode_name, "--epochs", 8) >= 97


def write_idx(path, array):
    content = bytes([0, 0, 8, array.ndim]) + np.array(array.shape, ">u4").tobytes() + array.astype(np.uint8).tobytes()
    path.write_bytes(gzip.compress(content) if path.suffix == ".gz" else content)


def test_reads_files_in_mnists_format(run, tmp_path):
    labels = np.arange(128) % 2
    images = np.eye(8) * 255 * labels[:, None, None]
    for prefix, end in (("train", ".gz"), ("t10k", "")):
        write_idx(tmp_path / f"{prefix}-images-idx3-ubyte{end}", images)
        write_idx(tmp_path / f"{prefix}-labels-idx1-ubyte{end}", labels)
    assert run("--data", tmp_path, "--epochs", 20) == 100
    (tmp_path / "t10k-labels-idx1-ubyte").write_bytes(b"\0\0\x08\x01\0\0\0\x80cut")
    with pytest.raises(SystemExit, match="t10k-labels-idx1-ubyte is cut short"):
        run("--data", tmp_path)
