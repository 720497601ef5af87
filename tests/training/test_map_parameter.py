import pytest

import mindspore as ms
from mindspore import Tensor
from mindspore.experimental import MapParameter


def test_rows_are_put_made_and_erased(mode):
    table = MapParameter(key_tensor=Tensor([7, 9]), value_tensor=Tensor([[1.0], [2.0]]), default_value=5.0)
    assert mode.run(table.get, Tensor([9, 3])).tolist() == [[2], [5]]
    table.erase(Tensor([7]))[Tensor([9])] = Tensor([[4.0]])
    assert [part.tolist() for part in table.get_data()] == [[9, 3], [[4], [5]]]


def test_training_is_refused():
    with pytest.raises(NotImplementedError, match="gradients"):
        ms.grad(lambda x: x * MapParameter().get(Tensor([1])))(Tensor(1.0))
