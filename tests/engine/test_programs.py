import pytest

from tests.engine.programs import check


@pytest.mark.parametrize("seed", range(150))
def test_numpy_eager_and_graph_agree(seed):
    check(seed)
