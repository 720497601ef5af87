"""The assignment problem."""

from __future__ import annotations

import numpy as np

from sporeling.base import dtypes
from sporeling.ir.graph import Array, Spec
from sporeling.lib.host import host_call
from sporeling.lib.types import T
from sporeling.runtime.composite import composite


def _host_assignment(costs: Array, limit: int, maximize: bool) -> list[Array]:
    from scipy import optimize

    matches = optimize.linear_sum_assignment(costs[:, :limit], maximize)
    return [np.pad(side, (0, min(costs.shape) - len(side)), constant_values=-1) for side in matches]


@composite(accepts=dtypes.ORDERED, widen=True)
def linear_sum_assignment(costs: T, limit: int, maximize: bool) -> tuple[T, T]:
    """Return the rows and columns of the best matching within the first `limit` columns. -1 fills what is left."""
    rows, columns = host_call(_host_assignment, [costs], [Spec((min(costs.shape),), dtypes.int64)] * 2, limit, maximize)
    return rows, columns
