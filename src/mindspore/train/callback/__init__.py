"""Objects that a `Model` tells of its progress."""

from mindspore.train.callback._callback import Callback, CallbackManager, InternalCallbackParam, RunContext, set_cur_net
from mindspore.train.callback._checkpoint import BackupAndRestore, CheckpointConfig, ModelCheckpoint, OnRequestExit
from mindspore.train.callback._control import EarlyStopping, LearningRateScheduler, ReduceLROnPlateau
from mindspore.train.callback._monitors import History, LambdaCallback, LossMonitor, TimeMonitor
from mindspore.train.callback._summary_collector import SummaryCollector

_CallbackManager, _InternalCallbackParam, _set_cur_net = CallbackManager, InternalCallbackParam, set_cur_net

__all__ = [
    "BackupAndRestore",
    "Callback",
    "CheckpointConfig",
    "EarlyStopping",
    "History",
    "LambdaCallback",
    "LearningRateScheduler",
    "LossMonitor",
    "ModelCheckpoint",
    "OnRequestExit",
    "ReduceLROnPlateau",
    "RunContext",
    "SummaryCollector",
    "TimeMonitor",
]
