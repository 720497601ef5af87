"""Settings of all datasets. Those that tune MindSpore's own engine are remembered, and change no result."""

from __future__ import annotations

import enum
import json
from collections.abc import Callable
from pathlib import Path
from typing import Any, Generic, TypeVar

from mindspore.dataset import _seeds
from sporeling.base import check

V = TypeVar("V")


class ErrorSamplesMode(enum.IntEnum):
    """What happens to a row for which an operation of `map` raises."""

    RETURN = 0
    REPLACE = 1
    SKIP = 2


class _Setting(Generic[V]):
    def __init__(self, name: str, value: V, clean: Callable[[str, str, Any], V]) -> None:
        self.name, self.value, self.clean = name, value, clean

    def set(self, value: V | None = None, /, **keyword: V) -> None:
        """Change the setting."""
        (given,) = keyword.values() if keyword else (value,)
        self.value = self.clean(f"set_{self.name}", self.name, given)

    def get(self) -> V:
        """Return the setting."""
        return self.value


def _setting(name: str, value: V, clean: Callable[[str, str, Any], V]) -> tuple[Callable[..., None], Callable[[], V]]:
    setting = _Setting(name, value, clean)
    return setting.set, setting.get


def _count(op: str, name: str, value: object) -> int:
    return check.integer(op, name, value, 0)


def _error_mode(op: str, name: str, value: object) -> ErrorSamplesMode:
    mode = check.instance(op, name, value, ErrorSamplesMode)
    if mode is ErrorSamplesMode.REPLACE:
        raise NotImplementedError(f"For '{op}', ErrorSamplesMode.REPLACE is not supported. Use SKIP.")
    return mode


def _start_method(op: str, name: str, value: object) -> str:
    return check.choice(op, name, value, ("fork", "spawn"))


set_num_parallel_workers, get_num_parallel_workers = _setting("num_parallel_workers", 8, check.positive_int)
set_prefetch_size, get_prefetch_size = _setting("prefetch_size", 16, check.positive_int)
set_error_samples_mode, get_error_samples_mode = _setting("error_samples_mode", ErrorSamplesMode.RETURN, _error_mode)
set_multiprocessing_start_method, get_multiprocessing_start_method = _setting("start_method", "fork", _start_method)
_set_debug_mode, get_debug_mode = _setting("debug_mode", False, check.boolean)

set_auto_num_workers, get_auto_num_workers = _setting("auto_num_workers", False, check.boolean)
set_auto_offload, get_auto_offload = _setting("auto_offload", False, check.boolean)
set_autotune_interval, get_autotune_interval = _setting("autotune_interval", 0, _count)
set_callback_timeout, get_callback_timeout = _setting("callback_timeout", 60, check.positive_int)
set_dynamic_shape, get_dynamic_shape = _setting("dynamic_shape", False, check.boolean)
_set_enable_autotune, get_enable_autotune = _setting("enable_autotune", False, check.boolean)
set_enable_shared_mem, get_enable_shared_mem = _setting("enable_shared_mem", True, check.boolean)
set_enable_watchdog, get_enable_watchdog = _setting("enable_watchdog", True, check.boolean)
set_fast_recovery, get_fast_recovery = _setting("fast_recovery", True, check.boolean)
set_monitor_sampling_interval, get_monitor_sampling_interval = _setting("sampling_interval", 1000, check.positive_int)
set_multiprocessing_timeout_interval, get_multiprocessing_timeout_interval = _setting(
    "multiprocessing_timeout_interval", 300, check.positive_int
)
set_numa_enable, get_numa_enable = _setting("numa_enable", False, check.boolean)
set_sending_batches, _ = _setting("sending_batches", 0, _count)
_iterator_mode = {"do_copy": False, "parallel_convert": False}


def set_seed(seed: int) -> None:
    """Seed the order of rows, random transforms, and the global generators of Python and NumPy."""
    _seeds.choose(check.integer("set_seed", "seed", seed, 0))


def get_seed() -> int:
    """Return the seed of datasets. Until one is set, this is 5489 and datasets draw from the system's entropy."""
    seed = _seeds.current()
    return _seeds.SHARED_DEFAULT if seed is None else seed


def set_debug_mode(debug_mode_flag: bool, debug_hook_list: list[Any] | None = None) -> None:
    """Run whole pipelines in the thread that iterates, with no prefetching."""
    if debug_hook_list:
        raise NotImplementedError("For 'set_debug_mode', 'debug_hook_list' is not supported.")
    _set_debug_mode(debug_mode_flag)


def set_enable_autotune(enable: bool, filepath_prefix: str | None = None) -> None:
    """Remember the wish. Pipelines always choose by measurement whether threads pay."""
    _set_enable_autotune(enable)


def set_iterator_mode(do_copy: bool = False, parallel_convert: bool = False) -> None:
    """Remember the wish. Iterators always return memory of their own, and convert it without copying."""
    _iterator_mode.update(do_copy=do_copy, parallel_convert=parallel_convert)


def get_iterator_mode() -> dict[str, bool]:
    """Return what `set_iterator_mode` was given."""
    return dict(_iterator_mode)


def load(file: str) -> None:
    """Take the seed, the number of workers and the prefetch size from a JSON file."""
    stored = json.loads(Path(file).read_bytes())
    setters = {"seed": set_seed, "numParallelWorkers": set_num_parallel_workers, "opConnectorSize": set_prefetch_size}
    for name in setters.keys() & stored.keys():
        setters[name](stored[name])
