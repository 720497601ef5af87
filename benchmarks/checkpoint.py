"""Times saving and loading a checkpoint of 1 GiB with whichever `mindspore` this Python imports."""

from __future__ import annotations

import resource
import subprocess
import sys
import tempfile
import time

import numpy as np

import mindspore as ms


def peak() -> int:
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss >> 10


def measure(action: str, path: str) -> None:
    save, load = ms.save_checkpoint, ms.load_checkpoint
    weights = [
        {"name": f"w{at}", "data": ms.Tensor(np.full((2048, 2048), at, np.float32))}
        for at in range(64 if action == "save" else 0)
    ]
    before, start = peak(), time.perf_counter()
    if action == "save":
        save(weights, path)
    else:
        assert sum(float(weight.asnumpy()[-1, -1]) for weight in load(path).values()) == sum(range(64))
    print(f"{action}: {time.perf_counter() - start:.2f} s, peak memory +{peak() - before} MB")


def main() -> None:
    if sys.argv[1:]:
        measure(*sys.argv[1:])
        return
    with tempfile.TemporaryDirectory() as folder:
        for action in ("save", "load") * 3:
            subprocess.run([sys.executable, __file__, action, f"{folder}/large.ckpt"], check=True)


if __name__ == "__main__":
    main()
