import json

import pytest

from mindspore import ops
from mindspore.profiler import Profiler


@pytest.mark.cpu
def test_writes_a_table_and_a_trace(tmp_path):
    x = ops.ones((80, 80))
    profiler = Profiler(output_path=str(tmp_path))
    x @ x @ x
    profiler.stop()
    x + x
    profiler.analyse()
    _, row = (tmp_path / "profiler" / "kernels.txt").read_text().splitlines()
    assert row.split()[1:3] == ["100.0%", "2"]
    first, second = json.loads((tmp_path / "profiler" / "trace.json").read_text())["traceEvents"]
    assert first["name"] == "Matmul [80, 80]"
    assert first["ts"] + first["dur"] <= second["ts"]
