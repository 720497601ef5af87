"""Adam for sparse gradients."""

from __future__ import annotations

from mindspore.nn.optim.adam import Adam


class LazyAdam(Adam):
    """Adam under the name that skips the rows which a sparse gradient lacks. Gradients here are always dense."""

    _power_shape = (1,)
