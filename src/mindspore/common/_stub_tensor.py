"""The class of eager results in MindSpore 2.0 to 2.5, which here is `Tensor` itself."""

from mindspore.common.tensor import Tensor

StubTensor = Tensor
