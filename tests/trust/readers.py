"""Reads damaged copies of files of each format. The outcome must be the data, or an error that names the file.

`python -m tests.trust.readers COUNT [FORMAT ...]` tries that many copies of each.
"""

import gzip
import json
import random
import struct
import sys
import tempfile
import zlib
from collections import Counter
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import numpy as np

import mindspore as ms
import mindspore.dataset as ds
from mindspore import Tensor, nn
from tests.data import record_cases
from tests.data.tfrecords import EXAMPLES, example, framed
from tests.harness import noise
from tests.trust.children import outcomes

GOLDEN = Path(__file__).parents[1] / "data" / "golden"
WORDS = (
    b"\0",
    b"\xff",
    b"9",
    b"-",
    b"\x80",
    b"\xff" * 4,
    b"\xff" * 7 + b"\x7f",
    b"\x80" * 8 + b"\x40",
    b"9" * 19,
    bytes(8),
)


class Format(NamedTuple):
    """`read` gives a list of values from the `files` in the current folder, of which the first gets damaged."""

    files: dict[str, bytes]
    read: Callable[[], list]
    spoilt: int | None = 0
    """How many values one edit may change unnoticed, which is none under a checksum. None allows any result."""
    wrap: Callable[[bytes], bytes] = bytes


def _gzipped(content):
    return gzip.compress(content, mtime=0)


def _values(*arrays):
    return [(x.shape, x.dtype, x.tobytes()) for x in map(np.asarray, arrays)]


def _rows(kind, *args, **options):
    def read():
        rows = kind(*args, shuffle=False, **options).create_tuple_iterator(None, 1, output_numpy=True)
        return [tuple(_values(*row)) for row in rows]

    return read


def _checkpoint(path, spoilt):
    name, content = "fuzzed" + path.suffix, path.read_bytes()
    if path.suffix == ".safetensors":  # Its library orders the metadata anew in each run.
        end = 8 + int.from_bytes(content[:8], "little")
        header = json.dumps(json.loads(content[8:end]), ensure_ascii=False, separators=(",", ":"), sort_keys=True)
        content = content[:8] + header.encode().ljust(end - 8) + content[end:]
    return Format({name: content}, lambda: _values(*ms.load_checkpoint(name).values()), spoilt)


def _model(path, x):
    def read():
        net = nn.GraphCell(ms.load("fuzzed.mindir"))
        try:
            return _values(net(Tensor(x)))
        except (TypeError, ValueError, IndexError, RuntimeError, NotImplementedError, MemoryError) as error:
            return [str(error)]  # The operator that was given a wrong setting complains of it.

    return Format({"fuzzed.mindir": path.read_bytes()}, read, None)


def formats(folder):
    """Return the formats by name, after writing some of their files into `folder`."""
    ms.set_seed(0)
    layers = (
        nn.Conv2d(1, 2, 2),
        nn.BatchNorm2d(2),
        nn.ReLU(),
        nn.MaxPool2d(2, 2),
        nn.Flatten(),
        nn.Dense(8, 2),
        nn.Softmax(),
    )
    net, x, extras = nn.SequentialCell(*layers), noise(1, 1, 4, 4), {"step": 3, "note": "é", "done": True}
    ms.export(net, Tensor(x), file_name=folder / "net", file_format="MINDIR")
    found = {"mindir": _model(folder / "net.mindir", x)}
    found["mindspores-mindir"] = _model(GOLDEN / "ms2_10_0_cnn.mindir", np.load(GOLDEN / "ms2_10_0_cnn.npz")["x"])
    found["mindspores-ckpt"] = _checkpoint(GOLDEN / "ms2_10_0_dtypes.ckpt", None)
    for format in ("ckpt", "safetensors"):
        for has_crc in (False, True):
            ms.save_checkpoint(net, folder / "net", append_dict=extras, crc_check=has_crc, format=format)
            found[format + "-crc" * has_crc] = _checkpoint(folder / f"net.{format}", 0 if has_crc else 5)

    record_cases.write(folder / "fuzzed", record_cases.records(9))
    for suffix, name in (("", "mindrecord"), (".db", "mindrecord-index")):
        files = {f"fuzzed{end}": (folder / f"fuzzed{end}").read_bytes() for end in (suffix, "", ".db")}
        found[name] = Format(files, _rows(ds.MindDataset, "fuzzed"), 9 if name == "mindrecord" else 0)
    found["tfrecord"] = Format({"fuzzed": EXAMPLES}, _rows(ds.TFRecordDataset, "fuzzed"))
    found["tfrecord-example"] = Format({"fuzzed": example(1)}, found["tfrecord"].read, None, framed)
    for name, pack in (("GZIP", _gzipped), ("ZLIB", zlib.compress)):
        read = _rows(ds.TFRecordDataset, "fuzzed", compression_type=name)
        found[f"tfrecord-{name.lower()}"] = Format({"fuzzed": pack(EXAMPLES)}, read)

    pixels = bytes(range(1, 21)).ljust(28 * 28, b"\0")
    images = {"train-images-idx3-ubyte": struct.pack(">4I", 2051, 3, 28, 28) + pixels * 3}
    labels = {"train-labels-idx1-ubyte": struct.pack(">2I3B", 2049, 3, 7, 8, 9)}
    packed = {f"{name}.gz": _gzipped(content) for name, content in images.items()}
    found["idx-images"] = Format(images | labels, _rows(ds.MnistDataset, "."), 3)
    found["idx-labels"] = Format(labels | images, _rows(ds.MnistDataset, "."), 3)
    found["idx-gzip"] = Format(packed | labels, _rows(ds.MnistDataset, "."))
    found["cifar"] = Format({"data_batch_1.bin": pixels.ljust(3073, b"\0") * 3}, _rows(ds.Cifar10Dataset, "."), 3)
    files = {"train_y.bin": b"\1\2", "train_X.bin": bytes(2 * 3 * 96 * 96)}
    found["stl10"] = Format(files, _rows(ds.STL10Dataset, ".", "train"), 2)
    return found


def damaged(data, draw):
    """Return `data` cut short or with a few edits near the bytes in use, and the number of edits."""
    used, changed, count = np.flatnonzero(np.frombuffer(data, np.uint8)), bytearray(data), draw.choice([1, 1, 1, 2, 3])
    if draw.random() < 0.1:
        return data[: draw.choice(used)], 0
    for _ in range(count):
        at = min(max(draw.choice(used[: draw.choice([24, None, None])]) + draw.randint(-2, 2), 0), len(changed) - 1)
        flipped = bytes([changed[at] ^ 1 << draw.randrange(8)])
        word = draw.choice([flipped, flipped, draw.randbytes(1), draw.choice(WORDS)])
        if draw.random() < 0.1:
            changed[at : at + draw.randrange(min(len(changed), 3))] = word
        else:
            changed[at : at + len(word)] = word[: len(changed) - at]
    return bytes(changed), count


def survey(name, format, count):
    """Print each fault among `count` damaged copies, and return how often each outcome came."""
    (target, whole), expected = next(iter(format.files.items())), []

    def attempt(seed):
        if not expected:
            for other, content in format.files.items():
                Path(other).write_bytes(format.wrap(content))
            expected.extend(format.read())
        content, edits = damaged(whole, random.Random(f"{name}{seed}"))
        Path(target).write_bytes(format.wrap(content))
        try:
            found = format.read()
        except (ValueError, RuntimeError) as error:
            if not any(other in str(error) for other in format.files):
                raise
            return "refused"
        # These formats do not say how many records they hold, so a cut between two cannot be noticed.
        if found == expected or (name in ("tfrecord", "cifar") and not edits and found == expected[: len(found)]):
            return "right"
        if format.spoilt is None:
            return "changed"
        lost = max((Counter(expected) - Counter(found)).total(), len(found) - len(expected), 1)
        return "changed" if lost <= format.spoilt * edits else "FAULT gives wrong data"

    counts = Counter()
    for seed, outcome in enumerate(outcomes(attempt, range(count))):
        counts[outcome.split()[0]] += 1
        if outcome.startswith("FAULT"):
            print(outcome, f"({name}, seed {seed})", flush=True)
    print(name, dict(counts), flush=True)
    return counts


def main(count, *names):
    with tempfile.TemporaryDirectory() as folder:
        chosen = {name: format for name, format in formats(Path(folder)).items() if name in names or not names}
    results = [survey(name, format, int(count)) for name, format in chosen.items()]
    return any(counts["FAULT"] or not counts["refused"] for counts in results)


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
