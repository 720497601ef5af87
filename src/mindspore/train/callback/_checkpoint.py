"""Callbacks that save a run's state."""

from __future__ import annotations

import os
import re
import signal
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, Self

from mindspore import train
from mindspore._formats import checkpoints
from mindspore.common.tensor import Tensor
from mindspore.nn.cell import Cell
from mindspore.train import serialization
from mindspore.train._utils import _make_directory
from mindspore.train.callback._callback import Callback, InternalCallbackParam, RunContext, step_in_epoch
from sporeling.base import check

_COUNTERS = ("epoch_num", "step_num")
_Place = str | os.PathLike[str]


class CheckpointConfig:
    """When `ModelCheckpoint` saves, what it saves, and how many files it keeps.

    Steps take precedence over seconds, and `keep_checkpoint_max` over one file per so many minutes. `append_info` lists
    "epoch_num", "step_num" and a dict of other entries. With `exception_save`, a run that fails is saved too.
    """

    def __init__(
        self,
        save_checkpoint_steps: int | None = 1,
        save_checkpoint_seconds: int | None = 0,
        keep_checkpoint_max: int | None = 5,
        keep_checkpoint_per_n_minutes: int | None = 0,
        integrated_save: bool = True,
        async_save: bool | str = False,
        saved_network: Cell | None = None,
        append_info: Sequence[str | dict[str, Any]] | None = None,
        enc_key: bytes | None = None,
        enc_mode: str = "AES-GCM",
        exception_save: bool = False,
        crc_check: bool = False,
        remove_redundancy: bool = False,
        format: str = "ckpt",
    ) -> None:
        op = "CheckpointConfig"
        policy = {
            "save_checkpoint_steps": save_checkpoint_steps,
            "save_checkpoint_seconds": save_checkpoint_seconds,
            "keep_checkpoint_max": keep_checkpoint_max,
            "keep_checkpoint_per_n_minutes": keep_checkpoint_per_n_minutes,
        }
        steps, seconds, count, minutes = [
            0 if x is None else check.integer(op, name, x, 0) for name, x in policy.items()
        ]
        if not (steps or seconds or count or minutes):
            raise ValueError(f"For '{op}', at least one of {list(policy)} must be positive.")
        serialization._refuse_key(op, "enc_key", enc_key)
        self.save_checkpoint_steps, self.save_checkpoint_seconds = steps or None, None if steps else seconds
        self.keep_checkpoint_max = count or (None if minutes else 1)
        self.keep_checkpoint_per_n_minutes = None if count else minutes
        self.integrated_save, self.async_save = check.boolean(op, "integrated_save", integrated_save), async_save
        self.saved_network = None if saved_network is None else check.instance(op, "saved_network", saved_network, Cell)
        self.append_dict, self.enc_key, self.enc_mode = _appended(append_info), enc_key, enc_mode
        self.exception_save = check.boolean(op, "exception_save", exception_save)
        self.crc_check, self.remove_redundancy = check.boolean(op, "crc_check", crc_check), remove_redundancy
        self.format = check.choice(op, "format", format, checkpoints.FORMATS)

    def get_checkpoint_policy(self) -> dict[str, Any]:
        """Return when to save, how many files to keep, and of which network."""
        return {
            "save_checkpoint_steps": self.save_checkpoint_steps,
            "save_checkpoint_seconds": self.save_checkpoint_seconds,
            "keep_checkpoint_max": self.keep_checkpoint_max,
            "keep_checkpoint_per_n_minutes": self.keep_checkpoint_per_n_minutes,
            "saved_network": self.saved_network,
        }


def _appended(append_info: object) -> dict[str, Any] | None:
    entries: dict[str, Any] = {}
    for item in [] if append_info is None else check.instance("CheckpointConfig", "append_info", append_info, list):
        if isinstance(item, str):
            entries.setdefault(check.choice("CheckpointConfig", "append_info", item, _COUNTERS), 0)
        else:
            entries |= check.instance("CheckpointConfig", "append_info", item, dict)
    for name, value in entries.items():
        if not isinstance(name, str) or not isinstance(value, int | float | str | Tensor):
            raise TypeError(
                "For 'CheckpointConfig', 'append_info' must map names to numbers, strings or Tensors,"
                f" but maps {name!r} to {value!r}."
            )
    return entries or None


def _unused(directory: str, prefix: str) -> str:
    """Return `prefix`, with a number after it if the files of an earlier run have it."""
    checkpoints.wait()
    pattern = re.compile(re.escape(prefix) + r"(?:_(\d+))?-\d+_\d+(?:_breakpoint)?\.(?:ckpt|safetensors)")
    numbers = [int(found[1] or 0) for name in os.listdir(directory) if (found := pattern.fullmatch(name))]
    return f"{prefix}_{max(numbers) + 1}" if numbers else prefix


def _is_evaluation(params: InternalCallbackParam) -> bool:
    return params.get("mode") == "eval"


class ModelCheckpoint(Callback):
    """Saves the network with its optimizer as `<prefix>-<epoch>_<step>.ckpt`, as `config` says and at the end.

    Each run gets a prefix that no file has, unless it goes on from the epoch that this callback saved last. It deletes
    only the run's own files, and only once a newer one is whole. `prefix` and `directory` may be functions of the run's
    state; such a prefix is the file's whole name, and those files are all kept.
    """

    def __init__(
        self,
        prefix: str | Callable[[Any], str] = "CKP",
        directory: _Place | Callable[[Any], str] | None = None,
        config: CheckpointConfig | None = None,
    ) -> None:
        if not callable(prefix) and (not isinstance(prefix, str) or "/" in prefix):
            raise ValueError(f"For 'ModelCheckpoint', 'prefix' must be a string without '/', but got {prefix!r}.")
        self._prefix = prefix
        self._directory = directory if callable(directory) else _make_directory(directory or ".", "directory")
        self._config = check.instance("ModelCheckpoint", "config", config or CheckpointConfig(), CheckpointConfig)
        self._latest_ckpt_file_name, self._last_triggered_step, self._last_time = "", 0, time.time()
        self._saved: dict[str, float] = {}
        self._params: InternalCallbackParam | None = None
        self._last_epoch = 0
        self._stems: dict[str, str] = {}
        """The run's numbered prefix in each directory."""

    @property
    def latest_ckpt_file_name(self) -> str:
        """The path of the last file that was saved."""
        return self._latest_ckpt_file_name

    def on_train_begin(self, run_context: RunContext) -> None:
        self._last_triggered_step = 0
        if not 0 < self._last_epoch <= run_context.original_args().get("cur_epoch_num", 0):
            self._saved, self._stems, self._last_epoch = {}, {}, 0
            if not (callable(self._prefix) or callable(self._directory)):
                # Ranks that share the directory all choose before one of them saves.
                self._stem(_make_directory(self._directory), self._prefix)
        self.begin(run_context)

    def step_end(self, run_context: RunContext) -> None:
        params = run_context.original_args()
        self._params = None if _is_evaluation(params) else params
        self._save_ckpt(params)

    def end(self, run_context: RunContext) -> None:
        self._save_ckpt(run_context.original_args(), True)
        self._prune()

    def __exit__(self, *err: Any) -> None:
        params, self._params = self._params, None
        if err and err[0] is not None and self._config.exception_save and params is not None:
            self._write(params, self._path(params, "_breakpoint"))

    def _check_save_ckpt(self, cb_params: InternalCallbackParam, force_to_save: bool) -> bool:
        steps, seconds = self._config.save_checkpoint_steps, self._config.save_checkpoint_seconds
        if force_to_save:
            return True
        if steps:
            return bool(cb_params.cur_step_num >= self._last_triggered_step + steps)
        return bool(seconds and time.time() - self._last_time >= seconds)

    def _save_ckpt(self, cb_params: InternalCallbackParam, force_to_save: bool = False) -> None:
        is_unchanged = _is_evaluation(cb_params) or cb_params.cur_step_num == self._last_triggered_step
        if is_unchanged or not self._check_save_ckpt(cb_params, force_to_save):
            return
        self._prune()
        path = self._path(cb_params)
        self._write(cb_params, path)
        self._last_triggered_step, self._last_time = cb_params.cur_step_num, time.time()
        cb_params.update(latest_ckpt_file=path, last_save_ckpt_step=cb_params.cur_step_num)
        self._saved.pop(path, None)
        self._latest_ckpt_file_name, self._saved[path] = path, self._last_time
        if not self._config.async_save:
            self._prune()

    def _stem(self, directory: str, prefix: str) -> str:
        if directory not in self._stems:
            self._stems[directory] = _unused(directory, prefix)
        return self._stems[directory]

    def _path(self, params: InternalCallbackParam, ending: str = "") -> str:
        directory = _make_directory(self._directory(params) if callable(self._directory) else self._directory)
        if callable(self._prefix):
            name = self._prefix(params)
        else:
            name = f"{self._stem(directory, self._prefix)}-{params.cur_epoch_num}_{step_in_epoch(params)}"
        return os.path.join(directory, f"{name}{ending}.{self._config.format}")

    def _write(self, params: InternalCallbackParam, path: str) -> None:
        config, entries = self._config, dict(self._config.append_dict or {})
        for name in entries.keys() & _COUNTERS:
            entries[name] = int(entries[name]) + params[f"cur_{name}"]
        network = params.train_network if config.saved_network is None else config.saved_network
        serialization.save_checkpoint(
            network,
            path,
            async_save=config.async_save,
            append_dict=entries,
            crc_check=config.crc_check,
            format=config.format,
        )
        self._last_epoch = params.get("cur_epoch_num", 0)

    def _prune(self) -> None:
        if self._config.async_save:
            checkpoints.wait()
        directory, count = os.path.dirname(self._latest_ckpt_file_name), self._config.keep_checkpoint_max
        paths = [path for path in self._saved if os.path.dirname(path) == directory]
        # Compat: the limits hold for each directory, and not for files that a function names.
        if callable(self._prefix) or not paths or not os.path.exists(paths[-1]):
            return
        if count:
            stale = paths[:-count]
        else:
            gap = 60 * (self._config.keep_checkpoint_per_n_minutes or 0)
            stale = paths[-2:-1] if len(paths) > 2 and self._saved[paths[-2]] - self._saved[paths[-3]] < gap else []
        for path in stale:
            Path(path).unlink(missing_ok=True)
            del self._saved[path]


class BackupAndRestore(Callback):
    """Keeps `backup.ckpt`, saved after each "epoch" or every `save_freq` epochs, and loads it when training begins.

    With `delete_checkpoint`, training that comes to its end deletes it.
    """

    def __init__(self, backup_dir: _Place, save_freq: str | int = "epoch", delete_checkpoint: bool = True) -> None:
        op = "BackupAndRestore"
        self.backup_file = os.path.join(_make_directory(backup_dir, "backup_dir"), "backup.ckpt")
        if isinstance(save_freq, str):
            check.choice(op, "save_freq", save_freq, ("epoch",))
        self.save_freq = 1 if isinstance(save_freq, str) else check.positive_int(op, "save_freq", save_freq)
        self.delete_checkpoint = check.boolean(op, "delete_checkpoint", delete_checkpoint)

    def on_train_begin(self, run_context: RunContext) -> None:
        if os.path.exists(self.backup_file):
            serialization.load_checkpoint(self.backup_file, run_context.original_args().train_network)

    def on_train_epoch_end(self, run_context: RunContext) -> None:
        params = run_context.original_args()
        if params.cur_epoch_num % self.save_freq == 0:
            serialization.save_checkpoint(params.train_network, self.backup_file)

    def on_train_end(self, run_context: RunContext) -> None:
        if self.delete_checkpoint:
            Path(self.backup_file).unlink(missing_ok=True)


class OnRequestExit(Callback):
    """On the signal `sig`, ends the run after its step and saves `<file_name>_train` or `_eval` in `directory`.

    The checkpoint has the whole state. The MindIR file has the network for inference.
    """

    def __init__(
        self,
        save_ckpt: bool = True,
        save_mindir: bool = True,
        file_name: str = "Net",
        directory: _Place = "./",
        config_file: str | None = None,
        sig: int = signal.SIGTERM,
    ) -> None:
        op = "OnRequestExit"
        if config_file is not None:
            raise NotImplementedError(f"For '{op}', 'config_file' is not supported. Send the signal 'sig' instead.")
        self.save_ckpt = check.boolean(op, "save_ckpt", save_ckpt)
        self.save_mindir = check.boolean(op, "save_mindir", save_mindir)
        self.sig, self.exit = check.integer(op, "sig", sig), False
        self._stem = os.path.join(directory, check.instance(op, "file_name", file_name, str))

    def __enter__(self) -> Self:
        self.exit, self._previous = False, signal.signal(self.sig, self._note)
        return self

    def __exit__(self, *err: Any) -> None:
        signal.signal(self.sig, self._previous)

    def _note(self, number: int, frame: object) -> None:
        self.exit = True

    def step_end(self, run_context: RunContext) -> None:
        if self.exit:
            run_context.request_stop()

    def end(self, run_context: RunContext) -> None:
        if not self.exit:
            return
        params = run_context.original_args()
        stem = f"{self._stem}_{params.mode}"
        _make_directory(os.path.dirname(stem) or ".")
        if self.save_ckpt:
            serialization.save_checkpoint(params[f"{params.mode}_network"], stem + ".ckpt")
        if self.save_mindir:
            batch = params[f"{params.mode}_dataset_element"]
            inputs = batch if params.loss_fn is None else batch[:1]
            train.export(params.network.set_train(False), *inputs, file_name=stem, file_format="MINDIR")
