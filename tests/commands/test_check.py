import json
import os
import re
import subprocess
import sys
from pathlib import Path
from textwrap import dedent

import pytest

from sporeling.commands import main

SOURCE = str(Path(__file__).parents[2] / "src")


@pytest.fixture
def check(tmp_path, monkeypatch, capsys):
    """Write files, check them, and return the exit status and the lines before the summary."""
    monkeypatch.chdir(tmp_path)

    def run(files, *arguments):
        for name, content in files.items():
            Path(name).parent.mkdir(parents=True, exist_ok=True)
            Path(name).write_bytes(content if isinstance(content, bytes) else content.encode())
        status = main(["check", *(arguments or files)])
        return status, capsys.readouterr().out.splitlines()[:-1]

    return run


# A line that must be reported ends in a comment with the kind and a part of the text. `?` marks a doubt.
PROGRAMS = {
    "imports": """
        import mindspore.absent  # missing mindspore.absent
        import mindspore.nn.absent as other  # missing mindspore.nn.absent
        from mindspore.absent.deeper import name  # missing mindspore.absent.deeper
        from mindspore.nn import (
            Dense,
            Absent,  # missing mindspore.nn.Absent
        )
        from mindspore.dataset.vision import c_transforms
        import mindspore_lite, mindspore.dataset.transforms.c_transforms as C
        Absent(), other.x, name.y, mindspore.absent.z, mindspore_lite.absent, C.TypeCast
    """,
    "aliases and chains": """
        import mindspore as ms
        from mindspore.ops import operations as P, signbit as is_negative
        layers = ms.nn
        layers.Absent()  # missing mindspore.nn.Absent
        P.Absent()(1)  # missing mindspore.ops.operations.Absent
        (ms.dataset.vision
            .Absent.more)  # missing mindspore.dataset.vision.Absent
        ms.dataset.vision.Inter.ABSENT  # missing Inter.ABSENT
        ms.Tensor.absent  # missing mindspore.Tensor.absent
        ms.__version__.split("."), ms.float32.anything, ms.Tensor(1).shape
        is_negative(1)  # differs signbit(-0.0)
        P.FloorDiv()  # differs ZeroDivisionError
        f"{ms.absent}"  # missing mindspore.absent
    """,
    "star imports": """
        from mindspore.ops import *
        def own(x): return relu(x), len(x), own(x), later
        signbit(1)  # differs signbit(-0.0)
        absent(1)  # missing absent, from the star import of mindspore.ops
        later = 1
    """,
    "a star import from elsewhere may hold any name": """
        from mindspore.ops import *
        from helpers import *
        absent(1)
    """,
    "arguments": """
        import mindspore as ms
        from mindspore import nn, ops
        nn.Dense(1, 2,
                 absent=True)  # missing Dense takes no keyword 'absent'
        ops.exp(1, 2)  # missing has positions for 1 of these 2 arguments
        ops.relu(*x, **y), ops.MaxPool(ksize=2, padding="same"), nn.Identity(1, anything=2)
        ms.set_context(mode=0, device_id=1, save_graphs=False)
        ms.set_context(absent=1)  # missing takes no keyword 'absent'
        model = ms.Model(net)
        model.train(1, data, absent=1)  # missing Model.train takes no keyword 'absent'
        model.train(1, data, [], True), model.train_network(x, y=1)
        model.train(1, data, [], True, 100)  # differs sink_size
    """,
    "refusals": """
        import mindspore as ms
        from mindspore.nn.optim import thor
        thor(net, 0.1, 0.1, 0.9)  # refused nn.thor
        ms.load("a.mindir", dec_key=None), ms.ops.Custom(f, func_type="pyfunc"), ms.ops.Custom(f, func_type=kind)
        ms.load_checkpoint("a.ckpt", None, False, None, key)  # refused Encryption
        ms.ops.Custom(f, func_type="aot")  # refused func_type
        ms.set_auto_parallel_context(pipeline_stages=1)
        ms.set_auto_parallel_context(pipeline_stages=2)  # refused pipeline
    """,
    "scopes": """
        def before():
            return dataset.Absent  # missing mindspore.dataset.Absent
        from mindspore import dataset, nn
        def parameter(dataset, default=nn.Absent):  # missing mindspore.nn.Absent
            return dataset.absent, lambda nn: nn.absent
        def local():
            dataset = load()
            for nn in dataset.absent:
                nn.absent
        [nn.absent for nn in range(2)]
        class Net(nn.Cell):
            nn = 1
            def construct(self, x):
                from mindspore import ops
                return ops.absent(x), self.nn.absent  # missing mindspore.ops.absent
            def other(self):
                return ops.absent, nn.Absent  # missing mindspore.nn.Absent
        if flag:
            layer = Own
        else:
            layer = nn.Dense
            layer(absent=1)  # missing takes no keyword
        layer(absent=1)
    """,
    "a name that the program adds": """
        from mindspore import ops
        ops.extra = lambda x: x
        ops.extra(x=1)
    """,
    "methods": """
        import numpy as np
        from mindspore import Tensor
        from mindspore.nn import Cell
        x = Tensor([1])
        x.absent()  # missing Tensor.absent
        Cell().absent()  # missing? Cell.absent
        y.untyped_storage()  # missing? Tensor.untyped_storage
        y.std(dim=1)  # differs? N - 1
        y.std(axis=1), np.signbit(y), data.repeat(2), "a b".split()
        def construct(self, x):
            return x.repeat(2, 1)  # differs? Tiles
    """,
    "instances": """
        import mindspore as ms
        def pipeline():
            data = ms.dataset.MnistDataset("mnist")
            data = data.map(f, "image").shuffle(10)
            data = data.batch(32, absent=1)  # missing Dataset.batch takes no keyword 'absent'
            data.absent()  # missing Dataset.absent
            data.own = print
            data.own()
            while more:
                data = wrap(data)
            data.absent()
        ms.nn.Adam(weights).hyper_map(f, x), ms.nn.TransformerEncoderLayer(4, 2).dense1(x)
    """,
    "guards": """
        import mindspore as ms
        try:
            from mindspore.nn import Absent as Layer  # missing? nn.Absent
        except ImportError:
            from mindspore.nn import Dense as Layer
        Layer(1, 2, absent=1)  # missing Dense takes no keyword
        try:
            from mindspore import ops
        except:
            from mindspore import absent as ops  # missing? mindspore.absent
        ops.absent  # missing mindspore.ops.absent
        try:
            from mindspore import first  # missing? mindspore.first
        except ImportError:
            from mindspore import second  # missing mindspore.second
        try:
            ms.third()  # missing mindspore.third
        except ValueError:
            pass
        if hasattr(ms, "fourth"):
            ms.fourth()  # missing? mindspore.fourth
    """,
    "no mindspore": """
        from . import mindspore
        from .mindspore import absent
        mindspore.absent, x.untyped_storage()
    """,
    "a long sum": "import mindspore as ms\nx = ms.absent" + " + 1" * 600 + "  # missing mindspore.absent",
}


@pytest.mark.parametrize("program", list(map(dedent, PROGRAMS.values())), ids=PROGRAMS)
def test_reports_the_marked_lines_and_no_others(check, program):
    marks = [(number, re.search(r"# (\w+)(\??) (.*)", line)) for number, line in enumerate(program.split("\n"), 1)]
    marks = [(number, *mark.groups()) for number, mark in marks if mark]
    status, lines = check({"a.py": program})
    assert len(lines) == len(marks), lines
    for line, (number, kind, doubt, text) in zip(lines, marks):
        assert line.startswith(f"a.py:{number}: {kind}{' (' if doubt else ':'}")
        assert text in line
    decisive = [line for line, (_, kind, doubt, _) in zip(lines, marks) if kind != "differs" and not doubt]
    assert status == bool(decisive)
    assert check({}, "--quiet", "a.py") == (status, decisive)


TEXT = "{}\nimport mindspore as ms  # 训练\nname = '模型'\nms.absent\n"


@pytest.mark.parametrize(
    "content",
    [
        TEXT.format("").encode(),
        TEXT.format("").encode("utf-8-sig"),
        TEXT.format("").replace("\n", "\r\n").encode(),
        TEXT.format("").replace("\n", "\r").encode(),
        TEXT.format("# -*- coding: gbk -*-").replace("\n", "\r\n").encode("gbk"),
        TEXT.format("pattern = '\\d'\f").rstrip().encode(),
    ],
    ids=["plain", "mark", "crlf", "cr", "gbk", "escape"],
)
@pytest.mark.filterwarnings("error")
def test_reads_files_as_python_does(check, content):
    assert check({"a.py": content}) == (1, ["a.py:4: missing: mindspore.absent"])


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.py", TEXT.format("\n").encode("gbk"), r"a.py:3: unreadable: .*cannot decode.*coding: gbk"),
        ("a.py", TEXT.format("").encode("utf-16"), r"a.py:1: unreadable: .*cannot decode.*UTF-8"),
        ("a.py", b"# coding: absent\n", r"a.py:1: unreadable: .*unknown encoding"),
        ("a.py", b"import mindspore\nprint 'a'\n", r"a.py:2: unreadable: .*not valid Python 3.*Missing parentheses"),
        ("a.py", b"x = (\n", r"a.py:1: unreadable: .*never closed"),
        ("a.py", b"x\0", r"a.py(:1)?: unreadable: .*null bytes"),
        ("a.py", b"import mindspore\nx" + b".y()" * 2000, r"a.py: unreadable: it nests too deeply"),
        ("a.ipynb", b'{"cells": [', r"a.ipynb: unreadable: it is not valid JSON"),
        ("a.ipynb", b'{"worksheets": []}', r"a.ipynb: unreadable: it is not a notebook of format 4"),
        ("a.ipynb", b"[]", r"a.ipynb: unreadable: it is not a notebook of format 4"),
    ],
    ids=["gbk", "utf-16", "coding", "python 2", "syntax", "null", "deep", "cut", "format 3", "list"],
)
def test_names_why_a_file_is_unreadable_and_goes_on(check, name, content, message):
    status, lines = check({name: content, "b.py": "import mindspore.absent"})
    assert status == 2
    assert re.match(message, lines[0]), lines
    assert lines[1:] == ["b.py:1: missing: mindspore.absent"]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig"])
def test_reads_notebooks(check, encoding):
    cells = [
        ("markdown", "ms.prose 文字"),
        ("code", ["%matplotlib inline\n", "!pip install \\\n", "  a-b c\n", "import mindspore as ms\n", "ms.nn?"]),
        ("code", "%%bash\nls ms.shell -l"),
        ("code", "%%time\nif x:\n    !ls\nfiles = !ls\nz = (1\n  % ms.first)\n%time ms.second()\nawait z"),
        ("code", "for"),
        ("code", []),
        ("code", "%%writefile b.py\r\nms.third"),
    ]
    notebook = {"cells": [{"cell_type": kind, "source": source} for kind, source in cells]}
    status, lines = check({"a.ipynb": json.dumps(notebook, ensure_ascii=False).encode(encoding)})
    assert status == 2
    assert [line.partition(": it")[0] for line in lines] == [
        "a.ipynb:cell 4:6: missing: mindspore.first",
        "a.ipynb:cell 4:7: missing: mindspore.second",
        "a.ipynb:cell 5:1: unreadable",
        "a.ipynb:cell 7:2: missing: mindspore.third",
    ]


def test_walks_folders_but_not_environments_or_litter(check):
    names = ["b.py", "a/c.py", "notes.txt", "._b.py", ".ipynb_checkpoints/d.py", "env/pyvenv.cfg", "env/e.py"]
    status, lines = check(dict.fromkeys(names, "import mindspore.absent"), ".", "b.py")
    assert (status, [line.partition(":")[0] for line in lines]) == (1, ["b.py", os.path.join("a", "c.py")])


def test_follows_names_through_the_programs_own_modules(check):
    files = {
        "main.py": "from src.common import *\nfrom src import Linear\nnn.First\nLinear(absent=1)",
        "src/__init__.py": "from .common import Layer as Linear",
        "src/common.py": "from mindspore import nn, gone\nfrom .net import *\nLayer = nn.Dense",
        "src/net.py": "from .common import gone\nfrom ..absent import nn\ngone.x, nn.x",
        "src/tools/run.py": "from ..common import nn as layers\nlayers.Second",
    }
    assert [line.replace(os.sep, "/") for line in check(files, ".")[1]] == [
        "main.py:3: missing: mindspore.nn.First",
        "main.py:4: missing: mindspore.nn.Dense takes no keyword 'absent'",
        "src/common.py:1: missing: mindspore.gone",
        "src/tools/run.py:2: missing: mindspore.nn.Second",
    ]


def test_a_wrong_path_is_no_pass(check):
    assert check({}, "absent.py") == (2, ["absent.py: unreadable: No such file or directory"])
    assert check({"empty/notes.txt": ""}, "empty") == (2, [])


def test_runs_nothing_in_the_working_folder(tmp_path):
    for name in ("train", "argparse", "json", "numpy", "mindspore"):
        (tmp_path / f"{name}.py").write_text("open('ran', 'w')\nimport mindspore\nmindspore.模型", "utf-8")
    environment = {**os.environ, "PYTHONPATH": SOURCE, "PYTHONIOENCODING": "ascii"}
    command = [sys.executable, "-m", "sporeling", "check", "train.py"]
    result = subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True, text=True)
    assert (result.returncode, result.stderr) == (1, "")
    assert result.stdout.splitlines() == [
        r"train.py:3: missing: mindspore.\u6a21\u578b",
        "1 file: 1 missing, 0 refused, 0 unreadable, 0 to note.",
    ]
    assert not (tmp_path / "ran").exists()
