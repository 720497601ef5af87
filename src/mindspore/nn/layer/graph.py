"""Running a loaded model as a cell."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from mindspore.common.parameter import Parameter
from mindspore.common.tensor import Tensor
from mindspore.nn.cell import Cell
from sporeling.base import check

if TYPE_CHECKING:
    from mindspore._formats.mindir_reader import FuncGraph


class GraphCell(Cell):
    """Runs a graph from `mindspore.load`. Its weights become parameters, with the values in `params_init` if given."""

    def __init__(
        self, graph: FuncGraph, params_init: dict[str, Tensor] | None = None, obf_random_seed: int | None = None
    ) -> None:
        from mindspore._formats.mindir_reader import FuncGraph

        super().__init__()
        if obf_random_seed is not None:
            raise NotImplementedError(
                "For 'GraphCell', obfuscation is not supported, so 'obf_random_seed' must be None."
            )
        self.graph = check.instance("GraphCell", "graph", graph, FuncGraph)
        for name, array in graph.weights.items():
            self.insert_param_to_cell(name, Parameter(array, name), check_name_contain_dot=False)
        for name, value in check.instance("GraphCell", "params_init", params_init or {}, dict).items():
            check.instance("GraphCell", "a value of params_init", value, Tensor)
            if name not in graph.weights:
                raise ValueError(f"For 'GraphCell', 'params_init' has {name!r}, which is no weight of the graph.")
            check.shape("GraphCell", name, value.shape, self._params[name].shape)
            self._params[name].set_data(value)

    def construct(self, *inputs: Any) -> Any:
        return self.graph.run(self._params, inputs)
