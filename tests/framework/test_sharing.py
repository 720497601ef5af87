import gc

import numpy as np
import pytest

import mindspore as ms
from mindspore import Parameter, Tensor, nn
from tests.harness import assert_close, noise

VIEWS = {
    "whole": lambda x: x,
    "rows": lambda x: x[1:],
    "gaps": lambda x: x[:, 1::2],
    "transposed": lambda x: x.T,
    "element": lambda x: x[1, 2, ...],
}


@pytest.mark.parametrize("kind", [Tensor, Parameter])
@pytest.mark.parametrize("export", [np.asarray, lambda x: np.asarray(ms.from_dlpack(x))])
@pytest.mark.parametrize("view", ["whole", "rows", "transposed", "element"])
def test_writes_to_an_export_reach_the_tensor(kind, export, view):
    tensor, expected = kind(noise(3, 4)), noise(3, 4)
    export(VIEWS[view](tensor))[...] = VIEWS[view](expected)[...] = 7
    assert_close(tensor, expected)


@pytest.mark.parametrize("export", [np.asarray, np.from_dlpack])
@pytest.mark.parametrize("view", VIEWS)
def test_an_export_sees_writes(export, view):
    tensor = Tensor(noise(3, 4))
    array = export(VIEWS[view](tensor))
    tensor[...] = Tensor(noise(3, 4, seed=1))
    assert_close(array, VIEWS[view](noise(3, 4, seed=1)))


def test_views_that_need_a_copy():
    tensor = Tensor(noise(3))
    assert_close(np.from_dlpack(tensor[::-1]), noise(3)[::-1])
    assert_close(np.from_dlpack(tensor.broadcast_to((2, 3))), np.tile(noise(3), (2, 1)))
    with pytest.raises(ValueError, match="without a copy"):
        np.asarray(tensor.broadcast_to((2, 3)), copy=False)
    with pytest.raises(BufferError, match="without a copy"):
        tensor[::-1].__dlpack__(copy=False)
    np.array(tensor)[...] = 0
    assert_close(tensor, noise(3))


@pytest.mark.parametrize("dtype", [ms.bool_, ms.uint16, ms.int64, ms.float16, ms.bfloat16, ms.complex64], ids=str)
@pytest.mark.parametrize("offer", [lambda x: x, ms.to_dlpack])
def test_round_trip_shares_and_keeps_the_memory_alive(dtype, offer):
    source = Tensor([0, 1, 1], dtype)
    twin = ms.from_dlpack(offer(source))
    twin[2] = 0
    assert source.tolist() == [0, 1, 0]
    del source
    gc.collect()
    assert (twin.dtype, twin.tolist()) == (dtype, [0, 1, 0])


def test_imports_of_other_layouts():
    array = noise(2, 3, 4)
    turned, gaps = ms.from_dlpack(array.transpose(2, 0, 1)), ms.from_dlpack(array[..., ::2])
    array += 1
    assert_close((turned, gaps), (array.transpose(2, 0, 1), noise(2, 3, 4)[..., ::2]))


@pytest.mark.cpu
def test_a_weight_in_another_layout_can_be_written_through_an_export(mode):
    layer, x = nn.Conv2d(2, 2, 3, pad_mode="valid"), Tensor(np.ones((1, 2, 3, 3), np.float32))
    first, second = np.asarray(layer.weight[0]), np.asarray(layer.weight[:, :, ::2])
    layer(x)
    layer.weight.asnumpy()[...] = 0
    first[...], second[1] = 1, 2
    assert_close(layer(x).reshape(-1), np.float32([18, 24]))


def test_bad_sources():
    capsule = ms.to_dlpack(Tensor([1]))
    ms.from_dlpack(capsule)
    with pytest.raises(ValueError, match="unused"):
        ms.from_dlpack(capsule)
    with pytest.raises(TypeError, match="must be a DLPack capsule"):
        ms.from_dlpack([1])


def test_swap_tensors():
    first, second = Tensor([1, 2]), Tensor(noise(3))
    ms.swap_tensors(first, second)
    assert_close((first, second), (noise(3), np.array([1, 2])))


def test_python_protocols():
    x = Tensor([[1.26, 2.0]])
    assert (2 in x, 3 in x) == (True, False)
    assert_close((round(x), round(x, 1)), (np.float32([[1, 2]]), np.float32([[1.3, 2]])))
    assert_close(np.float32([[2]]) @ x, np.float32([[2.52, 4]]))
