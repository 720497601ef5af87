"""Training aids."""

from mindspore.boost.grad_accumulation import GradientAccumulation as GradientAccumulation
