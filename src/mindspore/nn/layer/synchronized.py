"""Batch normalisation across ranks."""

from __future__ import annotations

from collections.abc import Sequence

from mindspore import _groups
from mindspore.common.initializer import Init
from mindspore.common.tensor import Tensor
from mindspore.nn.layer.normalization import _BatchNorm
from mindspore.parallel import _replicas
from sporeling.base import check, dtypes
from sporeling.base.dtypes import DType
from sporeling.lib import views
from sporeling.transforms import synchronized


class SyncBatchNorm(_BatchNorm):
    """Batch normalisation that trains on the statistics of all ranks, or of this rank's list in `process_groups`."""

    def __init__(
        self,
        num_features: int,
        eps: float = 1e-5,
        momentum: float = 0.9,
        affine: bool = True,
        gamma_init: Init = "ones",
        beta_init: Init = "zeros",
        moving_mean_init: Init = "zeros",
        moving_var_init: Init = "ones",
        use_batch_statistics: bool | None = None,
        process_groups: Sequence[Sequence[int]] | None = None,
        dtype: DType = dtypes.float32,
    ) -> None:
        inits = gamma_init, beta_init, moving_mean_init, moving_var_init
        super().__init__(num_features, eps, momentum, affine, *inits, use_batch_statistics, "NCHW", dtype)
        self.process_groups, self._group_name = process_groups, None
        if process_groups is not None and (everyone := _replicas.group_or_alone(type(self).__name__)).size > 1:
            from mindspore.communication import create_group

            if sorted(rank for ranks in process_groups for rank in ranks) != list(range(everyone.size)):
                raise ValueError(
                    f"For '{type(self).__name__}', 'process_groups' must list each of the {everyone.size} ranks once, "
                    f"but got {process_groups}."
                )
            (mine,) = [sorted(ranks) for ranks in process_groups if everyone.rank in ranks]
            self._group_name = f"batch norm {mine}"
            create_group(self._group_name, mine)

    def construct(self, x: Tensor) -> Tensor:
        op = type(self).__name__
        training = self.training if self.use_batch_statistics is None else self.use_batch_statistics
        if not training or (group := _replicas.group_or_alone(op, self._group_name)).size == 1:
            return super().construct(x)
        check.rank(op, "x", views.require_tensor(op, "x", x).shape, *self._ranks)
        state = self.moving_mean, self.moving_variance, self.gamma, self.beta
        return synchronized.batch_norm(x, *state, 1 - self.momentum, self.eps, group)


class GlobalBatchNorm(SyncBatchNorm):
    """`SyncBatchNorm` within runs of `device_num_each_group` consecutive ranks."""

    def __init__(
        self,
        num_features: int,
        eps: float = 1e-5,
        momentum: float = 0.9,
        affine: bool = True,
        gamma_init: Init = "ones",
        beta_init: Init = "zeros",
        moving_mean_init: Init = "zeros",
        moving_var_init: Init = "ones",
        use_batch_statistics: bool | None = None,
        device_num_each_group: int = 2,
    ) -> None:
        size = check.positive_int("GlobalBatchNorm", "device_num_each_group", device_num_each_group)
        ranks = range(_groups.world().size)
        groups = [list(ranks[start : start + size]) for start in ranks[::size]]
        inits = gamma_init, beta_init, moving_mean_init, moving_var_init
        super().__init__(num_features, eps, momentum, affine, *inits, use_batch_statistics, groups)
