"""Shorthands for the parallel settings, which programs' own training cells import."""

from __future__ import annotations

from mindspore.parallel._auto_parallel_context import (
    ParallelMode,
    auto_parallel_context as auto_parallel_context,
    get_auto_parallel_context,
)


def _get_parallel_mode() -> str:
    return str(get_auto_parallel_context("parallel_mode"))


def _get_device_num() -> int:
    return int(get_auto_parallel_context("device_num"))


def _get_global_rank() -> int:
    return int(get_auto_parallel_context("global_rank"))


def _get_pipeline_stages() -> int:
    return int(get_auto_parallel_context("pipeline_stages"))


def _get_gradients_mean() -> bool:
    return bool(get_auto_parallel_context("gradients_mean"))


def _get_full_batch() -> bool:
    return bool(get_auto_parallel_context("full_batch"))


def _get_parameter_broadcast() -> bool:
    return bool(get_auto_parallel_context("parameter_broadcast"))


def _get_enable_parallel_optimizer() -> bool:
    return bool(get_auto_parallel_context("enable_parallel_optimizer"))


def _is_sharding_propagation() -> bool:
    return bool(get_auto_parallel_context("search_mode") == "sharding_propagation")


def _is_in_data_parallel_mode() -> bool:
    return _get_parallel_mode() == ParallelMode.DATA_PARALLEL


def _is_in_hybrid_parallel_mode() -> bool:
    return _get_parallel_mode() == ParallelMode.HYBRID_PARALLEL


def _is_in_auto_parallel_mode() -> bool:
    return _get_parallel_mode() in (ParallelMode.SEMI_AUTO_PARALLEL, ParallelMode.AUTO_PARALLEL)


_get_mirror_mean, _get_stage_device_num = _get_gradients_mean, _get_device_num
