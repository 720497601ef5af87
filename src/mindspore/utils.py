"""Exchange of tensors with other libraries."""

from mindspore._aliases import also_at
from mindspore.common.tensor import Tensor

also_at(__name__, __name__, "dlpack")

from_dlpack, to_dlpack = Tensor.from_dlpack, Tensor.to_dlpack
