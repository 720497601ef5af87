import gzip

import numpy as np
import pytest

import mindspore as ms
from examples import fashion_mnist


@pytest.fixture
def run(tmp_path):
    """Runs the example on pictures whose class is the place of a bright stripe."""
    for prefix, count in (("train", 60), ("t10k", 20)):
        labels = np.arange(count, dtype=np.uint8) % 10
        images = np.random.default_rng(count).integers(0, 40, (count, 28, 28), np.uint8)
        images[np.arange(28) // 3 == labels[:, None]] = 255
        for name, array in (("images-idx3", images), ("labels-idx1", labels)):
            header = np.array([0x800 + array.ndim, *array.shape], ">u4").tobytes()
            (tmp_path / f"{prefix}-{name}-ubyte.gz").write_bytes(gzip.compress(header + array.tobytes()))
    options = ["--data", str(tmp_path), "--epochs", "6", "--batch-size", "10"]
    return lambda name, *more: fashion_mnist.main([*options, "--checkpoints", str(tmp_path / name), *more])


def test_it_learns_and_resumes_to_the_same_weights(run, tmp_path):
    assert run("whole") >= 0.9
    run("broken", "--stop-after", "2")
    with pytest.raises(SystemExit, match="--resume"):
        run("broken")
    run("broken", "--resume")
    whole, broken = (ms.load_checkpoint(str(tmp_path / name / "epoch-6.ckpt")) for name in ("whole", "broken"))
    for name, value in whole.items():
        np.testing.assert_array_equal(broken[name].asnumpy(), value.asnumpy(), err_msg=name)


def test_missing_data_is_explained(tmp_path):
    with pytest.raises(SystemExit, match="no files"):
        fashion_mnist.main(["--data", str(tmp_path), "--checkpoints", str(tmp_path)])
