"""Exchange of tensors with other libraries."""

from mindspore.common.tensor import Tensor

from_dlpack, to_dlpack = Tensor.from_dlpack, Tensor.to_dlpack
