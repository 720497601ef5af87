"""The classes behind mint's functions on arrays, which libraries import from `ops.auto_generate`."""

from __future__ import annotations

from collections.abc import Sequence

from mindspore import mint
from mindspore.common.tensor import Tensor
from mindspore.mint.nn import functional
from mindspore.ops.primitive import Primitive
from sporeling.base import check
from sporeling.base.dtypes import DType
from sporeling.lib import sets


class NewOnes(Primitive):
    """The class form of `Tensor.new_ones`."""

    __call__ = staticmethod(Tensor.new_ones)


class NewZeros(Primitive):
    """The class form of `Tensor.new_zeros`."""

    __call__ = staticmethod(Tensor.new_zeros)


class NewFull(Primitive):
    """The class form of `Tensor.new_full`."""

    __call__ = staticmethod(Tensor.new_full)


class Clone(Primitive):
    """The class form of `mint.clone`."""

    __call__ = staticmethod(mint.clone)


class Contiguous(Primitive):
    """The class form of `Tensor.contiguous`."""

    __call__ = staticmethod(Tensor.contiguous)


class ExpandAs(Primitive):
    """The class form of `Tensor.expand_as`."""

    __call__ = staticmethod(Tensor.expand_as)


class ExpandDimsView(Primitive):
    """The class form of `mint.unsqueeze`."""

    __call__ = staticmethod(mint.unsqueeze)


class BroadcastToView(Primitive):
    """The class form of `mint.broadcast_to`."""

    __call__ = staticmethod(mint.broadcast_to)


class FlattenExt(Primitive):
    """The class form of `mint.flatten`."""

    __call__ = staticmethod(mint.flatten)


class Narrow(Primitive):
    """The class form of `mint.narrow`."""

    __call__ = staticmethod(mint.narrow)


class Chunk(Primitive):
    """The class form of `mint.chunk`."""

    __call__ = staticmethod(mint.chunk)


class SplitTensor(Primitive):
    """The class form of `mint.split`."""

    __call__ = staticmethod(mint.split)


class UnstackExtView(Primitive):
    """The class form of `mint.unbind`."""

    __call__ = staticmethod(mint.unbind)


class SelectExtView(Primitive):
    """The class form of `mint.select`."""

    __call__ = staticmethod(mint.select)


class IndexSelect(Primitive):
    """The class form of `mint.index_select`."""

    __call__ = staticmethod(mint.index_select)


class IndexFillScalar(Primitive):
    """The class form of `Tensor.index_fill`."""

    __call__ = staticmethod(Tensor.index_fill)


class ScatterAddExt(Primitive):
    """The class form of `mint.scatter_add`."""

    __call__ = staticmethod(mint.scatter_add)


class RepeatInterleaveInt(Primitive):
    """The class form of `mint.repeat_interleave`."""

    __call__ = staticmethod(mint.repeat_interleave)


class TrilExt(Primitive):
    """The class form of `mint.tril`."""

    __call__ = staticmethod(mint.tril)


class DiagExt(Primitive):
    """The class form of `mint.diag`."""

    __call__ = staticmethod(mint.diag)


class SortExt(Primitive):
    """The class form of `mint.sort`."""

    __call__ = staticmethod(mint.sort)


class ArgSort(Primitive):
    """The class form of `mint.argsort`."""

    __call__ = staticmethod(mint.argsort)


class Kthvalue(Primitive):
    """The class form of `mint.kthvalue`."""

    __call__ = staticmethod(mint.kthvalue)


class Take(Primitive):
    """The class form of `mint.take`."""

    __call__ = staticmethod(mint.take)


class Outer(Primitive):
    """The class form of `mint.outer`."""

    __call__ = staticmethod(mint.outer)


class Dot(Primitive):
    """The class form of `mint.dot`."""

    __call__ = staticmethod(mint.dot)


class Mv(Primitive):
    """The class form of `mint.mv`."""

    __call__ = staticmethod(mint.mv)


class Mm(Primitive):
    """The class form of `mint.mm`."""

    __call__ = staticmethod(mint.mm)


class MatMulExt(Primitive):
    """The class form of `mint.matmul`."""

    __call__ = staticmethod(mint.matmul)


class BatchMatMulExt(Primitive):
    """The class form of `mint.bmm`."""

    __call__ = staticmethod(mint.bmm)


class AvgPool2D(Primitive):
    """The class form of `mint.nn.functional.avg_pool2d`."""

    __call__ = staticmethod(functional.avg_pool2d)


class Conv2DExt(Primitive):
    """The class form of `mint.nn.functional.conv2d`."""

    __call__ = staticmethod(functional.conv2d)


class LeakyReLUExt(Primitive):
    """The class form of `mint.nn.functional.leaky_relu`."""

    __call__ = staticmethod(functional.leaky_relu)


class InplaceCopy(Primitive):
    """The class form of `Tensor.copy_`."""

    __call__ = staticmethod(Tensor.copy_)


class InplaceMaskedScatter(Primitive):
    """The class form of `Tensor.masked_scatter_`."""

    __call__ = staticmethod(Tensor.masked_scatter_)


class Arange(Primitive):
    """The class form of `mint.arange`."""

    def __call__(self, start: float, end: float, step: float, dtype: DType | None = None) -> Tensor:
        return mint.arange(start, end, step, dtype=dtype)


class LinSpaceExt(Primitive):
    """The class form of `mint.linspace`."""

    def __call__(self, start: float, end: float, steps: int, dtype: DType | None = None) -> Tensor:
        return mint.linspace(start, end, steps, dtype=dtype)


class SliceExt(Primitive):
    """Gives a view of `start:end:step` along one axis."""

    def __call__(self, input: Tensor, dim: int, start: int, end: int, step: int) -> Tensor:
        return input[(slice(None),) * check.axis(self.name, "dim", dim, input.ndim) + (slice(start, end, step),)]


class Index(Primitive):
    """Indexes the leading axes by tensors."""

    def __call__(self, input: Tensor, indices: Sequence[Tensor]) -> Tensor:
        return input[tuple(indices)]


class Unique2(Primitive):
    """Gives the distinct elements in order, each element's place there, and their counts, whatever the flags."""

    def __call__(
        self, input: Tensor, sorted: bool = True, return_inverse: bool = False, return_counts: bool = False
    ) -> Tensor | tuple[Tensor, ...]:
        return sets.unique(input, True, None).chosen(True, True)


class UniqueDim(Primitive):
    """Like `Unique2`, for the slices along an axis."""

    def __call__(self, input: Tensor, sorted: bool, return_inverse: bool, dim: int) -> Tensor | tuple[Tensor, ...]:
        return sets.unique(input, True, dim).chosen(True, True)


ChunkView = Chunk
IndexFillTensor = IndexFillScalar
InnerIndex = Index
NarrowView = Narrow
RepeatInterleaveTensor = RepeatInterleaveInt
SliceExtView = SliceExt
SplitTensorView = SplitWithSize = SplitWithSizeView = SplitTensor
index = Index()
