"""Cells that join a network with its loss, its gradient and its optimizer."""

from __future__ import annotations

import functools
import operator
from collections.abc import Callable, Sequence
from typing import Any

from mindspore.common.parameter import Parameter, ParameterTuple
from mindspore.common.tensor import Tensor
from mindspore.nn.cell import Cell
from mindspore.nn.wrap.grad_reducer import DistributedGradReducer
from mindspore.ops import _gradient
from mindspore.ops.composite.base import GradOperation
from mindspore.parallel import _utils
from sporeling.base import check, dtypes, trees
from sporeling.lib import creation, subscripts, views


def _as_float32(outputs: Any) -> Any:
    return trees.map_leaves(lambda x: x.astype(dtypes.float32) if x.dtype in dtypes.HALVES else x, outputs, Tensor)


def _unchanged(gradients: Sequence[Tensor]) -> Sequence[Tensor]:
    return gradients


class WithLossCell(Cell):
    """Computes `loss_fn(backbone(data), label)`."""

    def __init__(self, backbone: Cell, loss_fn: Callable[..., Any]) -> None:
        super().__init__(auto_prefix=False)
        self._backbone, self._loss_fn = backbone, loss_fn

    def construct(self, data: Any, label: Any) -> Any:
        return self._loss_fn(self._backbone(data), label)

    @property
    def backbone_network(self) -> Cell:
        """The network without its loss."""
        return self._backbone


class WithEvalCell(Cell):
    """Returns the loss, the network's output and the label. With `add_cast_fp32`, 16-bit floats are widened first."""

    def __init__(self, network: Cell, loss_fn: Callable[..., Any], add_cast_fp32: bool = False) -> None:
        super().__init__(auto_prefix=False)
        self._network, self._loss_fn = network, loss_fn
        self.add_cast_fp32 = check.boolean("WithEvalCell", "add_cast_fp32", add_cast_fp32)

    def construct(self, data: Any, label: Any) -> tuple[Any, Any, Any]:
        outputs = self._network(data)
        if self.add_cast_fp32:
            outputs, label = _as_float32((outputs, label))
        return self._loss_fn(outputs, label), outputs, label


class WithGradCell(Cell):
    """Returns the gradients of the trainable parameters, for the loss or else the output, weighted by `sens`."""

    def __init__(self, network: Cell, loss_fn: Callable[..., Any] | None = None, sens: Any = None) -> None:
        super().__init__(auto_prefix=False)
        self.network, self.loss_fn, self.sens = network, loss_fn, sens
        self.weights = ParameterTuple(network.trainable_params())
        self.network_with_loss = (network if loss_fn is None else WithLossCell(network, loss_fn)).set_train()

    def construct(self, *inputs: Any) -> tuple[Tensor, ...]:
        recorded = _gradient.record("WithGradCell", self.network_with_loss, inputs, (), self.weights, has_aux=False)
        return tuple(
            _gradient.go_back("WithGradCell", recorded, self.weights, [] if self.sens is None else [self.sens])[1]
        )


class ForwardValueAndGrad(Cell):
    """Returns the network's output, and its gradients as `ops.GradOperation` gives them."""

    def __init__(
        self,
        network: Callable[..., Any],
        weights: ParameterTuple | None = None,
        get_all: bool = False,
        get_by_list: bool = False,
        sens_param: bool = False,
    ) -> None:
        super().__init__(auto_prefix=False)
        if not callable(network):
            raise TypeError(f"For 'ForwardValueAndGrad', 'network' must be callable, but got {network!r}.")
        self.grad = GradOperation(get_all, get_by_list, sens_param)
        if get_by_list:
            check.instance("ForwardValueAndGrad", "weights", weights, ParameterTuple)
        self.network, self.weights = network, weights
        self.get_all, self.get_by_list, self.sens_param = get_all, get_by_list, sens_param

    def construct(self, *inputs: Any) -> tuple[Any, Any]:
        positions = [at for at, x in enumerate(inputs[: len(inputs) - self.sens_param]) if trees.leaves(x, Tensor)]
        positions = positions if self.get_all else [] if self.get_by_list else positions[:1]
        weights = self.weights if self.get_by_list else None
        result, by_input, by_weight = _gradient.differentiate(
            "ForwardValueAndGrad", self.network, inputs, positions, weights, False, self.sens_param
        )
        if self.get_by_list:
            return result, (tuple(by_input), tuple(by_weight)) if self.get_all else tuple(by_weight)
        return result, tuple(by_input) if self.get_all or not by_input else by_input[0]


class TrainOneStepCell(Cell):
    """Returns the loss that `network` computes, and lets `optimizer` take a step along its gradient times `sens`.

    In data-parallel mode the gradients of all processes are combined first. With `return_grad`, it also returns the
    gradients by their parameters' names.
    """

    def __init__(
        self, network: Cell, optimizer: Cell, sens: float | Tensor | None = None, return_grad: bool = False
    ) -> None:
        super().__init__(auto_prefix=False)
        op = type(self).__name__
        self.network, self.optimizer = network, optimizer
        self.weights = ParameterTuple(optimizer.parameters)
        self.grad, self.grad_no_sens = GradOperation(get_by_list=True, sens_param=True), GradOperation(get_by_list=True)
        self.sens: Any = 1.0 if sens is None else sens if isinstance(sens, Tensor) else check.number(op, "sens", sens)
        self.sense_flag, self.return_grad = sens is None, check.boolean(op, "return_grad", return_grad)
        self.parallel_mode = _utils._get_parallel_mode()
        self.reducer_flag = _utils._is_in_data_parallel_mode() or _utils._is_in_hybrid_parallel_mode()
        self.grad_reducer: Callable[[Sequence[Tensor]], Sequence[Tensor]] = _unchanged
        if self.reducer_flag:
            self.mean, self.degree = _utils._get_gradients_mean(), _utils._get_device_num()
            self.grad_reducer = DistributedGradReducer(self.weights, self.mean, self.degree)

    def _loss_and_gradients(self, inputs: Sequence[Any], sens: float | Tensor) -> tuple[Any, tuple[Tensor, ...]]:
        op = type(self).__name__
        recorded = _gradient.record(op, self.network, inputs, (), self.weights, has_aux=False)
        outputs = trees.leaves(recorded.outputs, Tensor)
        scale = sens.reshape(()) if isinstance(sens, Tensor) and sens.size == 1 else sens
        seeds: list[Tensor] = [
            views.broadcast_to(creation.as_tensor(scale, output.dtype), output.shape) for output in outputs
        ]
        return recorded.result, tuple(_gradient.go_back(op, recorded, self.weights, [seeds])[1])

    def construct(self, *inputs: Any) -> Any:
        loss, gradients = self._loss_and_gradients(inputs, self.sens)
        reduced = tuple(self.grad_reducer(gradients))
        self.optimizer(reduced)
        if self.return_grad:
            return loss, {weight.name: gradient for weight, gradient in zip(self.weights, reduced)}
        return loss


class ParameterUpdate(Cell):
    """Writes its input to `param`, and returns the input."""

    def __init__(self, param: Parameter) -> None:
        super().__init__(auto_prefix=False)
        self._param = check.instance("ParameterUpdate", "param", param, Parameter)

    def construct(self, x: Tensor) -> Tensor:
        subscripts.assign(self._param, x, "ParameterUpdate")
        return x


class GradAccumulationCell(Cell):
    """Cuts the batch into `micro_size` equal parts, and returns the sum of the network's results for them."""

    def __init__(self, network: Cell, micro_size: int) -> None:
        super().__init__(auto_prefix=False)
        self.network = check.instance(type(self).__name__, "network", network, Cell)
        self.micro_size = check.positive_int(type(self).__name__, "micro_size", micro_size)

    def construct(self, *inputs: Tensor) -> Any:
        if any(not x.ndim or len(x) % self.micro_size for x in inputs):
            raise ValueError(
                f"For '{type(self).__name__}', the batch must divide into {self.micro_size} equal parts,"
                f" but the inputs have shapes {[x.shape for x in inputs]}."
            )
        parts = zip(*[views.split(x, [len(x) // self.micro_size] * self.micro_size) for x in inputs])
        return functools.reduce(operator.add, [self.network(*part) for part in parts])


class MicroBatchInterleaved(GradAccumulationCell):
    """The same as `GradAccumulationCell`."""

    def __init__(self, network: Cell, interleave_num: int = 2) -> None:
        super().__init__(network, interleave_num)
        self.interleave_num = interleave_num


class PipelineCell(GradAccumulationCell):
    """The same as `GradAccumulationCell`. All stages run in one process, so their placement changes nothing."""

    def __init__(
        self,
        network: Cell,
        micro_size: int,
        stage_config: dict[str, int] | None = None,
        segment_config: dict[str, int] | None = None,
    ) -> None:
        super().__init__(network, micro_size)


class _VirtualDatasetCell(Cell):
    """Calls `backbone`. In MindSpore it marks where the automatic parallel modes cut the batch."""

    def __init__(self, backbone: Cell) -> None:
        super().__init__(auto_prefix=False)
        self._backbone = backbone

    def construct(self, *inputs: Any) -> Any:
        return self._backbone(*inputs)


class VirtualDatasetCellTriple(_VirtualDatasetCell):
    """Calls `backbone` with three inputs."""
