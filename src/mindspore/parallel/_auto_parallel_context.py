"""The parallel mode and its settings."""

from __future__ import annotations

import functools
import warnings
from collections.abc import Callable
from typing import Any, ClassVar

from mindspore import _groups
from mindspore.parallel._hints import Hints
from sporeling.base import check


class ParallelMode:
    """The values of the setting `parallel_mode`."""

    STAND_ALONE = "stand_alone"
    DATA_PARALLEL = "data_parallel"
    HYBRID_PARALLEL = "hybrid_parallel"
    SEMI_AUTO_PARALLEL = "semi_auto_parallel"
    AUTO_PARALLEL = "auto_parallel"
    MODE_LIST: ClassVar[list[str]] = [STAND_ALONE, DATA_PARALLEL, HYBRID_PARALLEL, SEMI_AUTO_PARALLEL, AUTO_PARALLEL]


_OP = "set_auto_parallel_context"
_OLD_NAMES = {"mirror_mean": "gradients_mean", "auto_parallel_search_mode": "search_mode"}
_hints = Hints(
    "auto_parallel_context",
    all_reduce_fusion_config=[],
    auto_pipeline=False,
    comm_fusion={
        "openstate": True,
        **{name: {"mode": "auto", "config": None} for name in ("allreduce", "allgather", "reducescatter")},
    },
    communi_parallel_mode="all_group_parallel",
    dataset_strategy=None,
    device_num=1,
    dump_device_local_norm=False,
    dump_local_norm=False,
    dump_local_norm_path="",
    enable_alltoall=False,
    enable_parallel_optimizer=False,
    force_fp32_communication=False,
    full_batch=False,
    global_rank=0,
    grad_accumulation_step=1,
    gradient_fp32_sync=True,
    gradients_mean=False,
    group_ckpt_save_file="",
    loss_repeated_mean=True,
    optimizer_weight_shard_aggregated_save=False,
    optimizer_weight_shard_size=-1,
    parallel_mode=ParallelMode.STAND_ALONE,
    parallel_optimizer_config={},
    parameter_broadcast=False,
    pipeline_config={},
    pipeline_interleave=False,
    pipeline_result_broadcast=False,
    pipeline_scheduler="1f1b",
    pipeline_segments=1,
    pipeline_stages=1,
    search_mode="recursive_programming",
    sharding_propagation=False,
    strategy_ckpt_config={"load_file": "", "save_file": "", "only_trainable_params": True},
    strategy_ckpt_load_file="",
    strategy_ckpt_save_file="",
)


def set_auto_parallel_context(**settings: Any) -> None:
    """Choose the `parallel_mode`, `gradients_mean` and `parameter_broadcast`. Other settings are accepted as hints."""
    values = {_OLD_NAMES.get(name, name): value for name, value in settings.items()}
    _hints.check(values)
    if "parallel_mode" in values:
        values["parallel_mode"] = check.choice(_OP, "parallel_mode", values["parallel_mode"], ParallelMode.MODE_LIST)
    for name, least in (("device_num", 1), ("global_rank", 0), ("pipeline_stages", 1)):
        check.integer(_OP, name, values.get(name, least), least)
    if values.get("pipeline_stages", 1) > 1:
        raise NotImplementedError(f"For '{_OP}', 'pipeline_stages' must be 1: a model is not split among ranks.")
    if "dataset_strategy" in values:
        if values["dataset_strategy"] not in ("data_parallel", "full_batch"):
            raise NotImplementedError(f"For '{_OP}', 'dataset_strategy' must be 'data_parallel' or 'full_batch'.")
        values["full_batch"] = values.pop("dataset_strategy") == "full_batch"
    _hints.set(**values)
    if values.get("parallel_mode") in (ParallelMode.SEMI_AUTO_PARALLEL, ParallelMode.AUTO_PARALLEL):
        warnings.warn(
            f"The parallel mode '{values['parallel_mode']}' runs with a whole copy of the model on each rank.",
            stacklevel=2,
        )


def get_auto_parallel_context(attr_key: str) -> Any:
    """Return a setting. After `communication.init`, "device_num" and "global_rank" are those of the job."""
    if _groups.GlobalComm.INITED and attr_key in ("device_num", "global_rank"):
        return _groups.world().size if attr_key == "device_num" else _groups.world().rank
    if attr_key == "dataset_strategy":
        return "full_batch" if _hints.get("full_batch") else "data_parallel"
    return _hints.get(_OLD_NAMES.get(attr_key, attr_key))


def reset_auto_parallel_context() -> None:
    """Go back to the default settings."""
    _hints.reset()


class _Accessors:
    """Offers each setting as a pair of methods, such as `get_device_num` and `set_device_num`."""

    reset = staticmethod(reset_auto_parallel_context)

    def __getattr__(self, name: str) -> Callable[..., Any]:
        verb, _, setting = name.partition("_")
        if verb == "get" and setting.endswith("_is_set"):
            return lambda: setting.removesuffix("_is_set") in _hints.chosen
        if verb not in ("get", "set") or setting not in _hints.defaults:
            raise AttributeError(f"The parallel context has no attribute {name!r}.")
        if verb == "get":
            return functools.partial(get_auto_parallel_context, setting)
        return lambda value: set_auto_parallel_context(**{setting: value})

    def set_all_reduce_fusion_split_indices(self, indices: list[int], group: str = "") -> None:
        """Remember a hint on which gradients to reduce together."""
        _hints.set(all_reduce_fusion_config=indices)

    def get_all_reduce_fusion_split_indices(self, group: str = "") -> Any:
        """Return that hint."""
        return _hints.get("all_reduce_fusion_config")

    def get_enable_all_reduce_fusion(self) -> bool:
        """Gradients are always reduced in buckets."""
        return True


def auto_parallel_context() -> _Accessors:
    """Return the settings as an object."""
    return _Accessors()
