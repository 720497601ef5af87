"""Seeded shares of the surveys that are run in full by hand."""

import sys

import pytest

from tests.trust import children

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="needs fork and caps on memory")


def test_damaged_files_are_read_or_named():
    children.finish(children.start("-m", "tests.trust.readers", 150))


@pytest.mark.parametrize(
    "options",
    [
        "--part 0/9 --calls 8 --tests tests/arrays/test_shape.py",
        "--names (?i)^ops.(.*gather|.*scatter|.*pool) --part 0/4 --calls 6 --kernels --tests tests/ops/test_pooling.py",
    ],
)
def test_awkward_arguments_are_accepted_or_refused(options):
    assert "'accepted'" in children.finish(children.start("-m", "tests.trust.arguments", *options.split()))


def test_the_caps_catch_what_they_are_for():
    code = """
import ctypes
from tests.trust.children import outcomes
items = ["1", "ctypes.string_at(0)", "sum(range(10**12))", "len(b'x' * (400 << 20))", "bytes(2 << 30)", "2"]
print(*outcomes(lambda text: eval(text, {"ctypes": ctypes}), items, 1), sep="\\n")
"""
    lines = children.finish(children.start("-c", code)).splitlines()
    assert [line[:11] for line in lines] == ["1", "FAULT crash", "FAULT hangs", "FAULT takes", "FAULT Memor", "2"]
