"""The manual's Python runs and prints what it says, and its links lead somewhere."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
PAGES = sorted(path.relative_to(ROOT).as_posix() for path in [*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")])
BLOCK = re.compile(r"^```python\n(.*?)^```", re.DOTALL | re.MULTILINE)

TRAINING = """
import mindspore as ms
net, x, y = ms.nn.Dense(64, 64), ms.ops.ones((64, 64)), ms.ops.ones((64, 64))
optimizer = ms.nn.SGD(net.trainable_params())
gradients = ms.grad(net, None, optimizer.parameters)(x)
step = ms.jit(lambda x, y: ms.ops.mse_loss(net(x), y))
"""
PHOTOS = """
import os
from PIL import Image
for kind in ("cats", "dogs"):
    os.makedirs(f"photos/{kind}")
    Image.new("RGB", (64, 48), "red").save(f"photos/{kind}/0.jpg")
"""
MNIST = """
import pathlib, struct
pathlib.Path("mnist").mkdir()
pathlib.Path("mnist/train-images-idx3-ubyte").write_bytes(struct.pack(">4i", 2051, 2, 28, 28) + bytes(2 * 28 * 28))
pathlib.Path("mnist/train-labels-idx1-ubyte").write_bytes(struct.pack(">2i", 2049, 2) + bytes(2))
"""
LIBRARY = """
from sporeling.lib import arithmetic
from sporeling.lib.types import T
from sporeling.runtime.composite import composite
"""
ASSUMED = {
    "docs/architecture.md": LIBRARY,
    "docs/checkpoints.md": TRAINING,
    "docs/data.md": PHOTOS,
    "docs/distribution.md": TRAINING + MNIST,
    "docs/performance.md": TRAINING,
}
"""What a page leaves to the reader: code that runs before its blocks."""


def read(page):
    return (ROOT / page).read_text("utf-8")


def program(page):
    """Return a page's blocks, each at its own lines, so that a traceback gives the line of the page."""
    text, code = read(page), ""
    for block in BLOCK.finditer(text):
        code += "\n" * (text.count("\n", 0, block.start(1)) - code.count("\n")) + block[1]
    return code


@pytest.mark.parametrize("page", [page for page in PAGES if program(page)])
def test_code_runs(page, tmp_path):
    code = program(page)
    script = f"{ASSUMED.get(page, '')}\nexec(compile({code!r}, {str(ROOT / page)!r}, 'exec'))"
    environment = {**os.environ, "PYTHONPATH": str(ROOT / "src")}
    # Pages set the mode, seeds and the parallel context, so each gets a process.
    done = subprocess.run([sys.executable, "-c", script], cwd=tmp_path, env=environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    printed = iter(done.stdout.splitlines())
    for expected in re.findall(r"# Prints (.*)", code):
        assert expected in printed, f"{expected!r} is not in its place in:\n{done.stdout}"


def anchors(path):
    prose = re.sub(r"^```.*?^```", "", path.read_text("utf-8"), flags=re.DOTALL | re.MULTILINE)
    return {re.sub(r"[^\w -]", "", title).lower().replace(" ", "-") for title in re.findall(r"(?m)^#+ (.*)", prose)}


@pytest.mark.parametrize("page", PAGES)
def test_links_lead_somewhere(page):
    prose = re.sub(r"`[^`]*`", "", BLOCK.sub("", read(page)))
    for target, anchor in re.findall(r"\]\((?!\w+:)([^)#]*)#?([^)]*)\)", prose):
        path = (ROOT / page).parent / target if target else ROOT / page
        assert path.exists(), target
        assert not anchor or anchor in anchors(path), f"{target}#{anchor}"
