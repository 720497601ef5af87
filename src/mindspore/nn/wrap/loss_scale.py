"""Training with a scaled loss, which skips the steps whose gradients overflow."""

from __future__ import annotations

from typing import Any

from mindspore import ops
from mindspore.common.parameter import Parameter
from mindspore.common.tensor import Tensor
from mindspore.nn.cell import Cell
from mindspore.nn.optim._shared import step_unless
from mindspore.nn.wrap.cell_wrapper import TrainOneStepCell
from mindspore.parallel import _replicas
from sporeling.base import check, dtypes, trees
from sporeling.lib import creation, floats, logic, loss_scaling
from sporeling.lib.subscripts import assign

grad_scale = ops.MultitypeFuncGraph("grad_scale")
"""Maps a scale and a gradient to the gradient divided by the scale."""
shard_grad_scale = ops.MultitypeFuncGraph("shard_grad_scale")
"""Maps a scale, a gradient and its accumulated value to the gradient divided by the scale, and clears the third."""
_grad_scale = grad_scale


def _unscaled(scale: Tensor, grad: Tensor) -> Tensor:
    return loss_scaling.scaled(grad, scale, True)


def _unscaled_and_cleared(scale: Tensor, grad: Tensor, accu_grad: Tensor) -> Tensor:
    result = _unscaled(scale, grad)
    assign(accu_grad, creation.zeros_like(accu_grad))
    return result


grad_scale.register("Tensor", "Tensor")(_unscaled)
shard_grad_scale.register("Tensor", "Tensor", "Tensor")(_unscaled_and_cleared)


class FixedLossScaleUpdateCell(Cell):
    """Leaves the loss scale as it is, and returns `overflow`."""

    def __init__(self, loss_scale_value: float) -> None:
        super().__init__()
        self.loss_scale_value = loss_scale_value

    def get_loss_scale(self) -> float:
        """Return the first loss scale."""
        return self.loss_scale_value

    def construct(self, loss_scale: Tensor, overflow: Tensor) -> Tensor:
        return overflow


class DynamicLossScaleUpdateCell(FixedLossScaleUpdateCell):
    """Divides the loss scale by `scale_factor` on overflow, and multiplies it after `scale_window` steps with none."""

    def __init__(self, loss_scale_value: float, scale_factor: float, scale_window: int) -> None:
        super().__init__(loss_scale_value)
        self.scale_factor = check.number(type(self).__name__, "scale_factor", scale_factor, 0, ends="()")
        self.scale_window = check.number(type(self).__name__, "scale_window", scale_window, 0)
        self.cur_iter = Parameter(1, "current_iterator_step", False)
        self.last_overflow_iter = Parameter(0, "last_overflow_iterator_step", False)

    def construct(self, loss_scale: Tensor, overflow: Tensor) -> Tensor:
        flag: Tensor = creation.as_tensor(overflow, dtypes.bool_)
        is_due = self.cur_iter - self.last_overflow_iter >= self.scale_window
        assign(loss_scale, loss_scaling.next_scale(loss_scale, flag, is_due, self.scale_factor))
        assign(self.last_overflow_iter, logic.where(flag | is_due, self.cur_iter, self.last_overflow_iter))
        assign(self.cur_iter, self.cur_iter + 1)
        return overflow


class TrainOneStepWithLossScaleCell(TrainOneStepCell):
    """Takes a step with the loss times `scale_sense`, a tensor or a cell that updates it, unless a gradient overflows.

    It returns the loss, whether there was an overflow, and the loss scale.
    """

    def __init__(self, network: Cell, optimizer: Cell, scale_sense: Tensor | Cell) -> None:
        super().__init__(network, optimizer)
        op = type(self).__name__
        self.hyper_map, self.base = ops.HyperMap(), Tensor(1, dtypes.float32)
        self.is_distributed, self.gpu_target = self.parallel_mode != "stand_alone", True
        self.loss_scaling_manager = scale_sense if isinstance(scale_sense, Cell) else None
        if isinstance(scale_sense, Cell):
            scale_sense = Tensor(scale_sense.get_loss_scale(), dtypes.float32)
        elif not isinstance(scale_sense, Tensor):
            raise TypeError(f"For '{op}', 'scale_sense' must be a Cell or a Tensor, but got {scale_sense!r}.")
        if scale_sense.shape not in ((), (1,)):
            raise ValueError(f"For '{op}', 'scale_sense' must have shape () or (1,), but got {scale_sense.shape}.")
        self.scale_sense = Parameter(scale_sense, "scale_sense", False)

    def construct(self, *inputs: Any) -> tuple[Any, Tensor, Tensor]:
        scale = self.scale_sense.value()
        loss, scaled = self._loss_and_gradients(inputs, scale)
        gradients = tuple(self.grad_reducer(tuple([_unscaled(scale, gradient) for gradient in scaled])))
        found = self.get_overflow_status(None, gradients)
        step_unless(self.process_loss_scale(found), self.optimizer, gradients)
        return loss, found, self.scale_sense.value()

    def set_sense_scale(self, sens: Tensor) -> None:
        """Replace the loss scale."""
        assign(self.scale_sense, check.instance("set_sense_scale", "sens", sens, Tensor), "set_sense_scale")

    def start_overflow_check(self, pre_cond: Any, compute_input: Any) -> tuple[Tensor, Any]:
        """Return a status for `get_overflow_status`, and `compute_input`."""
        return Tensor([0] * 8, dtypes.int32), compute_input

    def get_overflow_status(self, status: Any, compute_output: Any) -> Tensor:
        """Return whether any tensor in `compute_output`, in any process, has an infinity or a NaN."""
        found: Tensor = floats.has_overflow(trees.leaves(compute_output, Tensor))
        if not self.is_distributed:
            return found
        group = _replicas.group_or_alone(type(self).__name__)
        return _replicas.total([found.astype(dtypes.float32)], [True], group, 1)[0] > 0

    def process_loss_scale(self, overflow: Tensor) -> Tensor:
        """Update the loss scale, and return whether to skip the step."""
        manager = self.loss_scaling_manager
        verdict: Tensor = overflow if manager is None else manager(self.scale_sense, overflow)
        return verdict
