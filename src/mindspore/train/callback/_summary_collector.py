"""A callback that writes a run's progress for TensorBoard."""

from __future__ import annotations

import os
import re
from typing import Any, Self

import numpy as np

from mindspore.common.tensor import Tensor
from mindspore.train.callback._callback import Callback, RunContext, _handle_loss, optimizer_of
from mindspore.train.summary.summary_record import SummaryRecord
from sporeling.base import check

_DEFAULTS: dict[str, Any] = {
    "collect_metric": True,
    "collect_graph": True,
    "collect_train_lineage": True,
    "collect_eval_lineage": True,
    "collect_input_data": False,
    "collect_dataset_graph": True,
    "histogram_regular": None,
    "collect_landscape": None,
}


class SummaryCollector(Callback):
    """Every `collect_freq` steps, records the loss, histograms of weights and what the summary operators were given.

    It also records each evaluation's metrics, and the run's settings as text. `collect_specified_data` turns parts on
    or off; its "histogram_regular" chooses weights by name, in place of the first five. Graphs are not recorded.
    """

    def __init__(
        self,
        summary_dir: str | os.PathLike[str],
        collect_freq: int = 10,
        num_process: int = 32,
        collect_specified_data: dict[str, Any] | None = None,
        keep_default_action: bool = True,
        custom_lineage_data: dict[str, Any] | None = None,
        collect_tensor_freq: int | None = None,
        max_file_size: int | None = None,
        export_options: dict[str, Any] | None = None,
    ) -> None:
        op = "SummaryCollector"
        self._freq = check.positive_int(op, "collect_freq", collect_freq)
        self._tensor_freq = (
            self._freq
            if collect_tensor_freq is None
            else check.positive_int(op, "collect_tensor_freq", collect_tensor_freq)
        )
        chosen = check.instance(op, "collect_specified_data", collect_specified_data or {}, dict)
        if unknown := chosen.keys() - _DEFAULTS.keys():
            raise ValueError(f"For '{op}', 'collect_specified_data' may have {list(_DEFAULTS)}, but got {unknown}.")
        if chosen.get("collect_landscape"):
            raise NotImplementedError(f"For '{op}', 'collect_landscape' is not supported.")
        self._keeps_defaults = check.boolean(op, "keep_default_action", keep_default_action)
        self._wanted = (_DEFAULTS if keep_default_action else {}) | chosen
        self._lineage = check.instance(op, "custom_lineage_data", custom_lineage_data or {}, dict)
        self._settings: dict[str, Any] = {
            "log_dir": summary_dir,
            "max_file_size": max_file_size,
            "export_options": export_options,
        }

    def __enter__(self) -> Self:
        self._record = SummaryRecord(**self._settings)
        return self

    def __exit__(self, *err: Any) -> None:
        self._record.close()

    def on_train_step_end(self, run_context: RunContext) -> None:
        params = run_context.original_args()
        step = params.cur_step_num
        has_scalars, has_tensors = [step == 1 or step % freq == 0 for freq in (self._freq, self._tensor_freq)]
        if has_scalars:
            self._collect(params)
        if has_scalars or has_tensors:
            self._record.record(step, plugin_filter=lambda plugin: has_tensors if plugin == "tensor" else has_scalars)

    def _collect(self, params: Any) -> None:
        if self._wanted.get("collect_metric") and isinstance(loss := _handle_loss(params.net_outputs), float):
            self._record.add_value("scalar", "loss/auto", Tensor(loss))
        optimizer, pattern = optimizer_of(params), self._wanted.get("histogram_regular")
        weights = list(params.network.trainable_params() if optimizer is None else optimizer.parameters)
        chosen = [w for w in weights if re.match(pattern, w.name)] if pattern else weights[: 5 * self._keeps_defaults]
        for weight in chosen:
            self._record.add_value("histogram", f"{weight.name}/auto", weight)
        data = params.train_dataset_element[0]
        if self._wanted.get("collect_input_data") and data.ndim == 4 and data.shape[1] in (1, 3):
            self._record.add_value("image", "input_data/auto", data)

    def on_train_epoch_end(self, run_context: RunContext) -> None:
        self._record_metrics(run_context.original_args())

    def on_train_end(self, run_context: RunContext) -> None:
        params = run_context.original_args()
        if self._wanted.get("collect_train_lineage"):
            names = {"optimizer": type(optimizer_of(params)).__name__, "loss_function": type(params.loss_fn).__name__}
            counts = {
                "epoch": params.cur_epoch_num,
                "step_num": params.cur_step_num,
                "device_num": params.device_number,
            }
            self._record.add_value("train_lineage", "train_lineage", names | counts)
        if self._lineage:
            self._record.add_value("custom_lineage_data", "custom_lineage_data", self._lineage)
        self._record.record(params.cur_step_num)

    def end(self, run_context: RunContext) -> None:
        self._record_metrics(run_context.original_args())

    def _record_metrics(self, params: Any) -> None:
        if self._wanted.get("collect_eval_lineage") and (results := params.get("eval_results")):
            for name, value in results.items():
                if isinstance(value, int | float | np.number):
                    self._record.add_value("scalar", f"eval/{name}", Tensor(float(value)))
            self._record.record(params.cur_step_num)
        self._record.flush()
