"""Policies for the loss scale of a `Model`."""

from __future__ import annotations

from mindspore.nn.cell import Cell
from mindspore.nn.wrap.loss_scale import DynamicLossScaleUpdateCell, FixedLossScaleUpdateCell
from sporeling.base import check

_HOPELESS = 1000


class LossScaleManager:
    """The base of policies."""

    def get_loss_scale(self) -> float:
        """Return the loss scale."""
        return 1.0

    def get_drop_overflow_update(self) -> bool:
        """Return whether steps that overflow are skipped."""
        return self.get_update_cell() is not None

    def update_loss_scale(self, overflow: bool) -> None:
        """Take note of a step."""

    def get_update_cell(self) -> Cell | None:
        """Return a cell for `nn.TrainOneStepWithLossScaleCell`, or None if no step is to be skipped."""
        return None


class FixedLossScaleManager(LossScaleManager):
    """One scale throughout. Without `drop_overflow_update`, the optimizer must have it as its `loss_scale`."""

    def __init__(self, loss_scale: float = 128.0, drop_overflow_update: bool = True) -> None:
        check.number("FixedLossScaleManager", "loss_scale", loss_scale, 1)
        self._loss_scale, self._drop_overflow_update = loss_scale, drop_overflow_update

    def get_loss_scale(self) -> float:
        return self._loss_scale

    def get_drop_overflow_update(self) -> bool:
        return self._drop_overflow_update

    def get_update_cell(self) -> Cell | None:
        return FixedLossScaleUpdateCell(self._loss_scale) if self._drop_overflow_update else None


class DynamicLossScaleManager(LossScaleManager):
    """A scale that is divided by `scale_factor` on overflow, and multiplied after `scale_window` steps with none."""

    def __init__(self, init_loss_scale: float = 2**24, scale_factor: float = 2, scale_window: int = 2000) -> None:
        op = "DynamicLossScaleManager"
        check.number(op, "init_loss_scale", init_loss_scale, 1)
        check.number(op, "scale_factor", scale_factor, 0, ends="()")
        self.loss_scale, self.scale_factor = init_loss_scale, scale_factor
        self.scale_window = check.positive_int(op, "scale_window", scale_window)
        self.cur_iter, self.last_overflow_iter, self.bad_step = 1, 0, 0

    def get_loss_scale(self) -> float:
        return self.loss_scale

    def update_loss_scale(self, overflow: bool) -> None:
        self.bad_step = self.bad_step + 1 if overflow else 0
        if overflow:
            self.loss_scale, self.last_overflow_iter = max(self.loss_scale / self.scale_factor, 1), self.cur_iter
        elif (self.cur_iter - self.last_overflow_iter) % self.scale_window == 0:
            self.loss_scale *= self.scale_factor
        self.cur_iter += 1
        if self.bad_step > _HOPELESS:
            raise RuntimeError(
                f"For 'DynamicLossScaleManager', the gradients overflowed in {self.bad_step} steps in a row."
                " Check the data, the learning rate and the loss for infinities and NaN."
            )

    def get_drop_overflow_update(self) -> bool:
        return True

    def get_update_cell(self) -> Cell:
        return DynamicLossScaleUpdateCell(self.loss_scale, self.scale_factor, self.scale_window)
