"""The second-order optimizer THOR, which programs import but which is not supported."""

from __future__ import annotations

from typing import Any, NoReturn


def thor(
    net: Any,
    learning_rate: Any,
    damping: Any,
    momentum: float,
    weight_decay: float = 0.0,
    loss_scale: float = 1.0,
    batch_size: int = 32,
    use_nesterov: bool = False,
    decay_filter: Any = None,
    split_indices: Any = None,
    enable_clip_grad: bool = False,
    frequency: int = 100,
) -> NoReturn:
    """Refuse, since THOR is not supported."""
    raise NotImplementedError("The optimizer 'thor' is not supported. Use nn.Momentum with the same momentum instead.")
