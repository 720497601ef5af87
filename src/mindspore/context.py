"""The mode, the device and other settings of the process."""

from __future__ import annotations

from typing import Any

from mindspore.parallel._auto_parallel_context import (
    ParallelMode as ParallelMode,
    get_auto_parallel_context as get_auto_parallel_context,
    reset_auto_parallel_context as reset_auto_parallel_context,
    set_auto_parallel_context as set_auto_parallel_context,
)
from mindspore.parallel._ps_context import (
    get_ps_context as get_ps_context,
    reset_ps_context as reset_ps_context,
    set_ps_context as set_ps_context,
)
from sporeling.backends import devices
from sporeling.base import check
from sporeling.base.settings import settings

GRAPH_MODE, PYNATIVE_MODE = 0, 1
STRICT, COMPATIBLE, LAX = 0, 1, 2
RELEASE, DEBUG = 0, 1

_hints: dict[str, Any] = {
    "aoe_config": {},
    "aoe_tune_mode": "",
    "ascend_config": {},
    "auto_tune_mode": "NO_TUNE",
    "check_bprop": False,
    "compile_cache_path": "",
    "debug_level": RELEASE,
    "deterministic": "OFF",
    "device_id": 0,
    "disable_format_transform": False,
    "enable_auto_mixed_precision": False,
    "enable_compile_cache": False,
    "enable_dump": False,
    "enable_dynamic_memory": False,
    "enable_gpu_summary": False,
    "enable_graph_kernel": False,
    "enable_hccl": False,
    "enable_ir_fusion": True,
    "enable_loop_sink": True,
    "enable_mem_reuse": True,
    "enable_profiling": False,
    "enable_reduce_precision": True,
    "enable_sparse": False,
    "enable_task_sink": True,
    "env_config_path": "",
    "exec_order": "bfs",
    "gpu_config": {},
    "grad_for_scalar": False,
    "graph_kernel_flags": "",
    "graph_memory_max_size": "0GB",
    "inter_op_parallel_num": 0,
    "jit_config": {},
    "jit_level": "O0",
    "jit_syntax_level": LAX,
    "max_call_depth": 1000,
    "max_device_memory": "1024GB",
    "memory_offload": "OFF",
    "memory_optimize_level": "O0",
    "mempool_block_size": "1GB",
    "op_timeout": 900,
    "precompile_only": False,
    "print_file_path": "",
    "profiling_options": "",
    "pynative_synchronize": False,
    "reserve_class_name_in_scope": True,
    "runtime_num_threads": 30,
    "save_dump_path": "",
    "save_graphs": False,
    "save_graphs_path": ".",
    "save_ms_model": False,
    "save_ms_model_path": ".",
    "support_binary": False,
    "variable_memory_max_size": "0GB",
}
"""Settings that tune or debug MindSpore's own back ends. All but the GPU's are only remembered."""

_TF32 = {"conv_allow_tf32": "conv_tf32", "matmul_allow_tf32": "matmul_tf32"}
_REFUSED = ("grad_for_scalar", "precompile_only")


def _target(op: str, value: object) -> str:
    return check.choice(op, "device_target", "Ascend" if value == "Davinci" else value, devices.TARGETS)


def _gpu_options(hints: dict[str, Any]) -> dict[str, bool]:
    """Pick out the settings that change what a GPU computes."""
    config = check.instance("set_context", "gpu_config", hints.get("gpu_config", {}), dict)
    options = {ours: check.boolean("set_context", name, config[name]) for name, ours in _TF32.items() if name in config}
    if "deterministic" in hints:
        choice = check.choice("set_context", "deterministic", hints["deterministic"], ("ON", "OFF"))
        options["deterministic"] = choice == "ON"
    return options


def set_context(*, mode: int | None = None, device_target: str | None = None, **hints: Any) -> None:
    """Choose `GRAPH_MODE` or `PYNATIVE_MODE`, and the device. MindSpore's other settings are accepted as `hints`."""
    for name, value in hints.items():
        if name not in _hints:
            raise ValueError(f"For 'set_context', there is no setting '{name}'.")
        if name in _REFUSED and value:
            raise NotImplementedError(f"For 'set_context', '{name}' is not supported.")
    number = check.integer("set_context", "device_id", hints.get("device_id", _hints["device_id"]), 0)
    options = _gpu_options(hints)
    if mode is not None and check.integer("set_context", "mode", mode) not in (GRAPH_MODE, PYNATIVE_MODE):
        raise ValueError(f"For 'set_context', 'mode' must be GRAPH_MODE (0) or PYNATIVE_MODE (1), but got {mode}.")
    if device_target is not None:
        devices.select(_target("set_context", device_target), number)
    elif "device_id" in hints and devices.current() == "GPU":
        devices.select("GPU", number)
    devices.configure(**options)
    if mode is not None:
        settings.graph_mode = mode == GRAPH_MODE
    if "gpu_config" in hints:
        hints["gpu_config"] = _hints["gpu_config"] | hints["gpu_config"]
    _hints.update(hints)


def set_device(device_target: str, device_id: int | None = None) -> None:
    """Choose the device. One that is not there gives a warning, and the best that is there is used."""
    number = _hints["device_id"] if device_id is None else check.integer("set_device", "device_id", device_id, 0)
    devices.select(_target("set_device", device_target), number)
    _hints["device_id"] = number


def get_context(attr_key: str) -> Any:
    """Return a setting. "device_target" is the device in use, whichever was asked for."""
    current = {
        "mode": GRAPH_MODE if settings.graph_mode else PYNATIVE_MODE,
        "device_target": devices.current(),
        **_hints,
    }
    if attr_key not in current:
        raise ValueError(f"For 'get_context', there is no setting {attr_key!r}.")
    return current[attr_key]
