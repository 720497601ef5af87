"""Training, evaluation and prediction over datasets."""

from __future__ import annotations

from collections.abc import Callable, Collection, Mapping, Sequence
from typing import Any

from mindspore import context as context, nn
from mindspore.common.tensor import Tensor
from mindspore.context import ParallelMode as ParallelMode
from mindspore.nn.cell import Cell
from mindspore.parallel import _utils
from mindspore.train import amp
from mindspore.train.callback._callback import Callback, CallbackManager, InternalCallbackParam, RunContext
from mindspore.train.callback._monitors import ProgressBar
from mindspore.train.dataset_helper import DatasetHelper
from mindspore.train.loss_scale_manager import LossScaleManager
from mindspore.train.metrics import Loss, Metric, get_metrics
from sporeling.base import check
from sporeling.base.dtypes import DType

Callbacks = Callback | Sequence[Callback] | None


class Model:
    """A network with its loss, optimizer and metrics. It runs in the context's mode.

    Without `loss_fn`, the network computes its own loss; without `optimizer` too, it takes its own steps. Metrics get
    the outputs of `eval_network`, or those at `eval_indexes`: the places of the loss, the prediction and the label.
    With an `optimizer`, `amp_level` and the keywords after it go to `amp.build_train_network`.
    """

    def __init__(
        self,
        network: Cell,
        loss_fn: Callable[..., Any] | None = None,
        optimizer: Cell | None = None,
        metrics: Mapping[str, Metric] | Collection[str] | None = None,
        eval_network: Cell | None = None,
        eval_indexes: list[int] | None = None,
        amp_level: str = "O0",
        boost_level: str = "O0",
        *,
        loss_scale_manager: LossScaleManager | None = amp.UNSET,
        keep_batchnorm_fp32: bool | None = None,
        cast_model_type: DType | None = None,
        boost_config_dict: dict[str, Any] | None = None,
    ) -> None:
        self._network, self._loss_fn, self._optimizer = network, loss_fn, optimizer
        self._amp_level = check.choice("Model", "amp_level", amp_level, amp._LEVELS)
        amp.check_boost_level("Model", boost_level, boost_config_dict)
        if optimizer is None and loss_scale_manager not in (None, amp.UNSET):
            raise ValueError("For 'Model', a 'loss_scale_manager' needs an 'optimizer'.")
        self._loss_scale_manager = None if optimizer is None else amp.manager_for(self._amp_level, loss_scale_manager)
        self._parallel_mode, self._device_number = _utils._get_parallel_mode(), _utils._get_device_num()
        self._train_network = network if loss_fn is None else nn.WithLossCell(network, loss_fn)
        if optimizer is not None:
            self._train_network = amp.build_train_network(
                network,
                optimizer,
                loss_fn,
                self._amp_level,
                cast_model_type=cast_model_type,
                keep_batchnorm_fp32=keep_batchnorm_fp32,
                loss_scale_manager=self._loss_scale_manager,
            )
        self._predict_network = network
        self._metric_fns = get_metrics(metrics)
        self._eval_network, self._eval_indexes = eval_network, eval_indexes
        if eval_network is not None and eval_indexes is not None:
            if not isinstance(eval_indexes, list) or len(eval_indexes) != 3:
                raise ValueError(f"For 'Model', 'eval_indexes' must be a list of three ints, but got {eval_indexes}.")
        elif eval_network is None and self._metric_fns:
            if loss_fn is None:
                raise ValueError("For 'Model', 'metrics' need a 'loss_fn' or an 'eval_network'.")
            self._eval_network, self._eval_indexes = nn.WithEvalCell(network, loss_fn), [0, 1, 2]
        self._is_training = False

    @property
    def train_network(self) -> Cell:
        """The cell that takes a training step."""
        return self._train_network

    @property
    def eval_network(self) -> Cell | None:
        """The cell whose outputs go to the metrics."""
        return self._eval_network

    @property
    def predict_network(self) -> Cell:
        """The cell that `predict` calls."""
        return self._predict_network

    def _parameters(self, mode: str, callbacks: CallbackManager, is_sunk: bool) -> InternalCallbackParam:
        return InternalCallbackParam(
            mode=mode,
            network=self._network,
            train_network=self._train_network,
            eval_network=self._eval_network,
            loss_fn=self._loss_fn,
            optimizer=self._optimizer,
            loss_scale_mananger=self._loss_scale_manager,  # Compat: MindSpore spells it so.
            parallel_mode=self._parallel_mode,
            device_number=self._device_number,
            list_callback=callbacks.callbacks,
            dataset_sink_mode=is_sunk,
            cur_step_num=0,
            net_outputs=None,
            initial_step=0,
            latest_ckpt_file=None,
            last_save_ckpt_step=None,
        )

    def train(
        self,
        epoch: int,
        train_dataset: Any,
        callbacks: Callbacks = None,
        dataset_sink_mode: bool = False,
        sink_size: int = -1,
        initial_epoch: int = 0,
    ) -> None:
        """Run the epochs after `initial_epoch` up to `epoch`. On a terminal, a long run shows a progress bar.

        With `dataset_sink_mode` and a `sink_size`, an epoch is that many batches. Callbacks see every step either way.
        """
        self.fit(epoch, train_dataset, None, 1, callbacks, dataset_sink_mode, False, sink_size, initial_epoch)

    def fit(
        self,
        epoch: int,
        train_dataset: Any,
        valid_dataset: Any = None,
        valid_frequency: int | list[int] = 1,
        callbacks: Callbacks = None,
        dataset_sink_mode: bool = False,
        valid_dataset_sink_mode: bool = False,
        sink_size: int = -1,
        initial_epoch: int = 0,
    ) -> None:
        """Like `train`, and evaluate after every `valid_frequency` epochs, or after those that it lists.

        Callbacks find the results in `eval_results`. Only their `on_eval_*` methods see the evaluation's steps.
        """
        op = "Model.train" if valid_dataset is None else "Model.fit"
        if check.integer(op, "initial_epoch", initial_epoch, 0) >= check.positive_int(op, "epoch", epoch):
            raise ValueError(f"For '{op}', 'epoch' must exceed 'initial_epoch', but got {epoch} and {initial_epoch}.")
        checked = check.integers(op, "valid_frequency", valid_frequency, 1)
        due = checked if isinstance(valid_frequency, list | tuple) else range(0, epoch + 1, checked[0])
        if valid_dataset is not None:
            self._require_metrics(op)
        batches = DatasetHelper(train_dataset, dataset_sink_mode, sink_size, epoch - initial_epoch)
        manager = CallbackManager(callbacks)
        params = self._parameters("train", manager, dataset_sink_mode)
        params.update(epoch_num=epoch, cur_epoch_num=initial_epoch, batch_num=batches.sink_size(), sink_size=sink_size)
        params.update(train_dataset=train_dataset, valid_dataset=valid_dataset, metrics=None, eval_results={})
        run, listeners = RunContext(params), CallbackManager([*manager.callbacks, ProgressBar()])
        self._start_training()
        with listeners:
            listeners.on_train_begin(run)
            while params.cur_epoch_num < epoch and not run.get_stop_requested():
                params.update(cur_epoch_num=params.cur_epoch_num + 1, metrics=None, eval_results={})
                listeners.on_train_epoch_begin(run)
                self._train_epoch(batches, listeners, run)
                if valid_dataset is not None and params.cur_epoch_num in due:
                    self._validate(manager, params, valid_dataset_sink_mode)
                listeners.on_train_epoch_end(run)
            listeners.on_train_end(run)

    def _start_training(self) -> None:
        self._train_network.set_train(True)
        self._is_training = True

    def _train_epoch(self, batches: DatasetHelper, listeners: CallbackManager, run: RunContext) -> None:
        params, scaler = run.original_args(), self._loss_scale_manager
        is_scaled = scaler is not None and scaler.get_drop_overflow_update()
        first = params.cur_step_num
        for batch in batches:
            if self._loss_fn is not None and len(batch) != 2:
                raise ValueError(
                    f"For 'Model', a 'loss_fn' needs a dataset of two columns, data and label, but got {len(batch)}."
                )
            params.cur_step_num += 1
            params.train_dataset_element = batch
            listeners.on_train_step_begin(run)
            if not (self._is_training and self._network.training):  # A callback may have run an evaluation.
                self._start_training()
            params.net_outputs = outputs = self._train_network(*batch)
            if scaler is not None and is_scaled:
                scaler.update_loss_scale(bool(outputs[1]))
            listeners.on_train_step_end(run)
            if run.get_stop_requested():
                return
        if params.cur_step_num == first:
            raise ValueError("For 'Model', 'train_dataset' has no batches. Check its source and its batch size.")

    def _validate(self, manager: CallbackManager, training: InternalCallbackParam, is_sunk: bool) -> None:
        params = InternalCallbackParam(training, mode="eval", cur_step_num=0, dataset_sink_mode=is_sunk)
        self._evaluate(training.valid_dataset, CallbackManager(manager.callbacks, own_methods_only=True), params)
        training.update(metrics=params.metrics, eval_results=params.eval_results)

    def _require_metrics(self, op: str) -> None:
        if not self._metric_fns:
            raise ValueError(f"For '{op}', the model must have been made with 'metrics'.")

    def eval(self, valid_dataset: Any, callbacks: Callbacks = None, dataset_sink_mode: bool = False) -> dict[str, Any]:
        """Return each metric's value over the dataset, by its name."""
        self._require_metrics("Model.eval")
        with CallbackManager(callbacks) as manager:
            params = self._parameters(
                "eval", manager, check.boolean("Model.eval", "dataset_sink_mode", dataset_sink_mode)
            )
            params.update(epoch_num=1, cur_epoch_num=1)
            return self._evaluate(valid_dataset, manager, params)

    def _evaluate(self, dataset: Any, listeners: CallbackManager, params: InternalCallbackParam) -> dict[str, Any]:
        assert self._eval_network is not None
        batches, run, losses = DatasetHelper(dataset, False), RunContext(params), Loss()
        params.update(valid_dataset=dataset, batch_num=batches.sink_size())
        self._is_training = False
        self._eval_network.set_train(False)
        for metric in self._metric_fns.values():
            metric.clear()
        listeners.on_eval_begin(run)
        listeners.on_eval_epoch_begin(run)
        for batch in batches:
            params.cur_step_num += 1
            params.eval_dataset_element = batch
            listeners.on_eval_step_begin(run)
            params.net_outputs = outputs = self._eval_network(*batch)
            listeners.on_eval_step_end(run)
            self._update_metrics(outputs)
            if self._eval_indexes is not None and isinstance(loss := outputs[self._eval_indexes[0]], Tensor):
                losses.update(loss.reshape(-1))
            if run.get_stop_requested():
                break
        listeners.on_eval_epoch_end(run)
        results = params.metrics = {name: metric.eval() for name, metric in self._metric_fns.items()}
        params.eval_results = ({"eval_loss": losses.eval()} if losses.count else {}) | results
        listeners.on_eval_end(run)
        return results

    def _update_metrics(self, outputs: Any) -> None:
        values = tuple(outputs) if isinstance(outputs, tuple | list) else (outputs,)
        places = self._eval_indexes
        if places is not None and max(places) >= len(values):
            raise ValueError(
                f"For 'Model', 'eval_indexes' {places} must fit the {len(values)} outputs of 'eval_network'."
            )
        for metric in self._metric_fns.values():
            if places is None:
                metric.update(*values)
            else:
                metric.update(*[values[place] for place in (places[:1] if isinstance(metric, Loss) else places[1:])])

    def predict(self, *predict_data: Any, backend: str | None = None, config: dict[str, Any] | None = None) -> Any:
        """Return the network's output in inference mode. `backend` and `config` choose among MindSpore's runtimes."""
        self._is_training = False
        return self._predict_network.set_train(False)(*predict_data)

    def build(
        self,
        train_dataset: Any = None,
        valid_dataset: Any = None,
        sink_size: int = -1,
        epoch: int = 1,
        sink_mode: bool = True,
    ) -> None:
        """Compile the training and evaluation steps for the datasets' first batches, and change no weight."""
        for network, dataset, is_training in (
            (self._eval_network, valid_dataset, False),
            (self._train_network, train_dataset, True),
        ):
            if network is not None and dataset is not None:
                network.set_train(is_training).compile(*next(iter(DatasetHelper(dataset, False))))

    def infer_train_layout(
        self, train_dataset: Any, dataset_sink_mode: bool = True, sink_size: int = -1
    ) -> dict[str, Any]:
        """Return the layouts of the parameters that are cut across processes. None ever is."""
        return {}

    def infer_predict_layout(self, *predict_data: Any, skip_backend_compile: bool = False) -> dict[str, Any]:
        """Return the layouts of the parameters that are cut across processes. None ever is."""
        return {}
