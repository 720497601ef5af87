import importlib
import pkgutil
import subprocess
import sys

import pytest


@pytest.mark.parametrize("path", ["", ".dataset", ".mint", ".mint.nn", ".nn", ".numpy", ".ops", ".train"])
def test_no_submodule_hides_a_public_name(path):
    package = importlib.import_module("mindspore" + path)
    submodules = {module.name for module in pkgutil.iter_modules(package.__path__)}
    public = {name: vars(package)[name] for name in submodules & set(vars(package))}
    for name in submodules:
        importlib.import_module(f"{package.__name__}.{name}")
    assert public == {name: getattr(package, name) for name in public}


def test_further_paths_in_a_new_process():
    program = """
from mindspore.nn.transformer.layers import _LayerNorm
from mindspore.nn.layer.math import CosineSimilarity, Range
from mindspore.nn.layer.normalization import SyncBatchNorm
from mindspore.nn.sparse.sparse import SparseToDense
from mindspore.nn.grad.cell_grad import Jvp
from mindspore.nn.cell import GraphCell
from mindspore.nn.reinforcement.tensor_array import TensorArray
from mindspore.nn.probability.distribution.log_normal import LogNormal
from mindspore.experimental.optim.adamw import AdamW
from mindspore.common.mutable import mutable
import mindspore.utils.dlpack as dlpack
import mindspore.dataset.transforms.vision.c_transforms as old_vision
from mindspore.dataset.transforms.vision import Inter, py_transforms
from mindspore.train.parallel_utils import ParallelMode
import mindspore.ops.operations.linalg_ops as linalg_ops
from mindspore.ops.operations._csr_ops import CSRMul
from mindspore.ops.function import clip_func
from mindspore.ops.composite.clip_ops import clip_by_value
import mindspore as ms
assert old_vision is ms.dataset.vision.c_transforms and Inter is ms.dataset.vision.Inter
assert linalg_ops.Svd is ms.ops.operations.other_ops.Svd is ms.ops.Svd and clip_func.clip_by_value is clip_by_value
assert ms.common.mutable is mutable and dlpack.from_dlpack is ms.from_dlpack
assert abs(float(CosineSimilarity()(ms.Tensor([[3., 4.]]), ms.Tensor([[1., 0.]]))) - 0.6) < 1e-6
"""
    subprocess.run([sys.executable, "-c", program], check=True)
