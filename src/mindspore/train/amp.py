"""Mixed precision: which layers compute in 16 bits, and the training step that goes with it."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import Any

from mindspore import nn, ops
from mindspore.common.tensor import Tensor
from mindspore.nn.cell import Cell
from mindspore.nn.wrap.loss_scale import TrainOneStepWithLossScaleCell
from mindspore.train.loss_scale_manager import DynamicLossScaleManager, LossScaleManager
from sporeling.base import check, dtypes, trees
from sporeling.base.dtypes import DType

_LEVELS = ("O0", "O1", "O2", "O3", "auto")


def get_white_list() -> list[type]:
    """Return the layers and operators that level "O1" runs in 16 bits."""
    convolutions = [nn.Conv1d, nn.Conv2d, nn.Conv3d, nn.Conv1dTranspose, nn.Conv2dTranspose, nn.Conv3dTranspose]
    operators = [ops.Conv2D, ops.Conv3D, ops.Conv2DTranspose, ops.Conv3DTranspose, ops.Conv2DBackpropInput]
    others = [ops.MatMul, ops.BatchMatMul, ops.PReLU, ops.ReLU, ops.Ger]
    return [*convolutions, nn.Dense, nn.LSTMCell, nn.RNNCell, nn.GRUCell, *operators, *others]


def get_black_list() -> list[type]:
    """Return the layers that level "O2" keeps in float32."""
    return [nn.BatchNorm1d, nn.BatchNorm2d, nn.BatchNorm3d, nn.LayerNorm]


def _converted(values: Any, dtype: DType) -> Any:
    return trees.map_leaves(lambda x: x.astype(dtype) if x.dtype.is_float else x, values, Tensor)


def _convert_output(dtype: DType, cell: Cell, inputs: Any, output: Any) -> Any:
    return _converted(output, dtype)


def _call_in(operator: Callable[..., Any], inner: DType, outer: DType, *args: Any, **kwargs: Any) -> Any:
    return _converted(operator(*_converted(args, inner), **_converted(kwargs, inner)), outer)


def _compute_in(cell: Cell, inner: DType, outer: DType) -> None:
    cell.to_float(inner).register_forward_hook(partial(_convert_output, outer))


def _set_apart(cell: Cell, kinds: tuple[type, ...], inner: DType, outer: DType) -> None:
    """Make the cells and operators of these `kinds` compute in `inner`, and hand their results on in `outer`."""
    if isinstance(cell, kinds):
        _compute_in(cell, inner, outer)
        return
    for name, member in list(vars(cell).items()):
        if isinstance(member, ops.Primitive) and isinstance(member, kinds):
            setattr(cell, name, partial(_call_in, member, inner, outer))
    for child in cell.cells():
        _set_apart(child, kinds, inner, outer)


def _half(op: str, dtype: object) -> DType:
    if dtype not in (dtypes.float16, dtypes.bfloat16) or not isinstance(dtype, DType):
        raise ValueError(f"For '{op}', 'dtype' must be float16 or bfloat16, but got {dtype!r}.")
    return dtype


def custom_mixed_precision(
    network: Cell,
    *,
    white_list: list[type] | None = None,
    black_list: list[type] | None = None,
    dtype: DType = dtypes.float16,
) -> Cell:
    """Run either the kinds of layer in `white_list`, or all but those in `black_list`, in `dtype`.

    The network is changed in place and returned. Its weights and its results stay float32.
    """
    op = "custom_mixed_precision"
    check.instance(op, "network", network, Cell)
    if (white_list is None) == (black_list is None):
        raise ValueError(f"For '{op}', exactly one of 'white_list' and 'black_list' must be given.")
    name, given = ("white_list", white_list) if black_list is None else ("black_list", black_list)
    kinds = tuple([check.instance(op, name, kind, type) for kind in check.instance(op, name, given, list)])
    if black_list is None:
        _set_apart(network, kinds, _half(op, dtype), dtypes.float32)
    elif not isinstance(network, kinds):
        _compute_in(network, _half(op, dtype), dtypes.float32)
        _set_apart(network, kinds, dtypes.float32, dtype)
    return network


def auto_mixed_precision(network: Cell, amp_level: str = "O0", dtype: DType = dtypes.float16) -> Cell:
    """Run in `dtype` nothing ("O0"), the white list ("O1", "auto"), all but the black list ("O2") or all ("O3").

    The network is changed in place and returned. Its weights and its results stay float32.
    """
    op = "auto_mixed_precision"
    check.instance(op, "network", network, Cell)
    level, half = check.choice(op, "amp_level", amp_level, _LEVELS), _half(op, dtype)
    if level == "O0":
        return network
    if level in ("O1", "auto"):
        return custom_mixed_precision(network, white_list=get_white_list(), dtype=half)
    return custom_mixed_precision(network, black_list=get_black_list() if level == "O2" else [], dtype=half)


class _Unset(LossScaleManager):
    """Stands for a policy that was not given, which None does not: that turns loss scaling off."""


UNSET = _Unset()


def check_boost_level(op: str, boost_level: str, boost_config_dict: object = None) -> None:
    """Accept a level of MindSpore's speed-ups for Ascend cards, but no request for those that change results."""
    if check.choice(op, "boost_level", boost_level, ("O0", "O1", "O2")) != "O0" and boost_config_dict:
        raise NotImplementedError(f"For '{op}', the algorithms of 'boost_config_dict' are not supported.")


def manager_for(level: str, given: LossScaleManager | None) -> LossScaleManager | None:
    """Return the policy for the loss scale that was given, or else the level's own."""
    if given is UNSET:
        return DynamicLossScaleManager() if level == "O2" else None
    return given if given is None else check.instance("Model", "loss_scale_manager", given, LossScaleManager)


def _set_precision(network: Cell, level: str, keep_batchnorm_fp32: bool | None, cast_model_type: DType | None) -> None:
    """Apply a level to a network, with what the other two arguments override."""
    is_half = level in ("O2", "O3") if cast_model_type is None else cast_model_type is not dtypes.float32
    if is_half:
        keeps_norms = level == "O2" if keep_batchnorm_fp32 is None else keep_batchnorm_fp32
        auto_mixed_precision(network, "O2" if keeps_norms else "O3", cast_model_type or dtypes.float16)
    elif level in ("O1", "auto"):
        auto_mixed_precision(network, level)


def build_train_network(
    network: Cell,
    optimizer: Cell,
    loss_fn: Callable[..., Any] | None = None,
    level: str = "O0",
    boost_level: str = "O0",
    *,
    cast_model_type: DType | None = None,
    keep_batchnorm_fp32: bool | None = None,
    loss_scale_manager: LossScaleManager | None = UNSET,
    boost_config_dict: dict[str, Any] | None = None,
) -> Cell:
    """Return a cell that takes one training step at a `level` of `auto_mixed_precision`, with the loss in float32.

    "O2" scales the loss dynamically, unless `loss_scale_manager` is given or None.
    """
    op = "build_train_network"
    check.instance(op, "network", network, Cell)
    check.instance(op, "optimizer", optimizer, Cell)
    check_boost_level(op, boost_level, boost_config_dict)
    level = check.choice(op, "level", level, _LEVELS)
    _set_precision(network, level, keep_batchnorm_fp32, cast_model_type)
    network = network if loss_fn is None else nn.WithLossCell(network, loss_fn)
    manager = manager_for(level, loss_scale_manager)
    if manager is not None and (update_cell := manager.get_update_cell()) is not None:
        return TrainOneStepWithLossScaleCell(network, optimizer, update_cell).set_train()
    return nn.TrainOneStepCell(network, optimizer, None if manager is None else manager.get_loss_scale()).set_train()
