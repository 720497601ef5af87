from operator import attrgetter

import pytest

import mindspore as ms
from sporeling.base.settings import settings
from tests.harness import Mode


@pytest.fixture(autouse=True)
def _device(request):
    """Tests run on the default device, but for those that are marked for one kind."""
    default = ms.get_context("device_target")
    if request.node.get_closest_marker("gpu") and default != "GPU":
        pytest.skip("needs a GPU, or -p tests.gpu.emulated")
    ms.set_context(device_target="CPU" if request.node.get_closest_marker("cpu") else default)
    ms.set_context(deterministic="OFF", gpu_config={"conv_allow_tf32": False, "matmul_allow_tf32": False})
    yield
    ms.set_context(device_target=default, device_id=0)


@pytest.fixture(autouse=True)
def _fresh_context():
    ms.set_seed(0)
    yield
    ms.set_context(mode=ms.PYNATIVE_MODE)


@pytest.fixture(params=["eager", "graph"])
def mode(request, monkeypatch):
    """Eager mode runs small tensors in NumPy; graph mode is made to generate kernels for them, so both are tested."""
    if request.param == "graph":
        ms.set_context(mode=ms.GRAPH_MODE)
        monkeypatch.setattr(settings, "tiny", -1)
    return Mode(request.param == "graph")


def pytest_generate_tests(metafunc):
    for name, table in (("case", "cases"), ("refusal", "refusals")):
        if name in metafunc.fixturenames and hasattr(metafunc.cls, table):
            metafunc.parametrize(name, getattr(metafunc.cls, table), ids=attrgetter("name"))
