"""Functions on sparse tensors."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import TypeVar

from mindspore._arguments import needs_tensors
from mindspore.common.sparse_tensor import COOTensor, CSRTensor, RowTensor, SparseTensor, _compress
from mindspore.common.tensor import Tensor
from mindspore.ops.primitives import sparse, sparse_matrices, sparse_segments
from sporeling.base import check
from sporeling.base.dtypes import DType
from sporeling.base.shapes import Shape
from sporeling.lib import activations, arithmetic, elementary, joining, logic, trigonometry
from sporeling.lib.sparse import coordinates

_S = TypeVar("_S", COOTensor, CSRTensor)


def _on_values(kind: type[_S], function: Callable[[Tensor], Tensor]) -> Callable[[_S], _S]:
    name = f"{kind.__name__[:3].lower()}_{function.__name__}"

    def apply(x: _S) -> _S:
        return check.instance(name, "x", x, kind)._holding(function(x.values))

    apply.__name__ = apply.__qualname__ = name
    apply.__doc__ = f"Apply `{function.__name__}` to the values that a {kind.__name__} stores."
    return apply


coo_abs = _on_values(COOTensor, arithmetic.abs)
coo_acos = _on_values(COOTensor, trigonometry.acos)
coo_acosh = _on_values(COOTensor, trigonometry.acosh)
coo_asin = _on_values(COOTensor, trigonometry.asin)
coo_asinh = _on_values(COOTensor, trigonometry.asinh)
coo_atan = _on_values(COOTensor, trigonometry.atan)
coo_atanh = _on_values(COOTensor, trigonometry.atanh)
coo_ceil = _on_values(COOTensor, elementary.ceil)
coo_cos = _on_values(COOTensor, elementary.cos)
coo_cosh = _on_values(COOTensor, trigonometry.cosh)
coo_exp = _on_values(COOTensor, elementary.exp)
coo_expm1 = _on_values(COOTensor, elementary.expm1)
coo_floor = _on_values(COOTensor, elementary.floor)
coo_inv = _on_values(COOTensor, arithmetic.inv)
coo_isfinite = _on_values(COOTensor, logic.isfinite)
coo_isinf = _on_values(COOTensor, logic.isinf)
coo_isnan = _on_values(COOTensor, logic.isnan)
coo_log = _on_values(COOTensor, elementary.log)
coo_log1p = _on_values(COOTensor, elementary.log1p)
coo_neg = _on_values(COOTensor, arithmetic.neg)
coo_relu = _on_values(COOTensor, activations.relu)
coo_relu6 = _on_values(COOTensor, activations.relu6)
coo_round = _on_values(COOTensor, elementary.rint)
coo_sigmoid = _on_values(COOTensor, activations.sigmoid)
coo_sin = _on_values(COOTensor, elementary.sin)
coo_sinh = _on_values(COOTensor, trigonometry.sinh)
coo_softsign = _on_values(COOTensor, activations.softsign)
coo_sqrt = _on_values(COOTensor, elementary.sqrt)
coo_square = _on_values(COOTensor, arithmetic.square)
coo_tan = _on_values(COOTensor, trigonometry.tan)
coo_tanh = _on_values(COOTensor, elementary.tanh)

csr_abs = _on_values(CSRTensor, arithmetic.abs)
csr_acos = _on_values(CSRTensor, trigonometry.acos)
csr_acosh = _on_values(CSRTensor, trigonometry.acosh)
csr_asin = _on_values(CSRTensor, trigonometry.asin)
csr_asinh = _on_values(CSRTensor, trigonometry.asinh)
csr_atan = _on_values(CSRTensor, trigonometry.atan)
csr_atanh = _on_values(CSRTensor, trigonometry.atanh)
csr_ceil = _on_values(CSRTensor, elementary.ceil)
csr_cos = _on_values(CSRTensor, elementary.cos)
csr_cosh = _on_values(CSRTensor, trigonometry.cosh)
csr_exp = _on_values(CSRTensor, elementary.exp)
csr_expm1 = _on_values(CSRTensor, elementary.expm1)
csr_floor = _on_values(CSRTensor, elementary.floor)
csr_inv = _on_values(CSRTensor, arithmetic.inv)
csr_isfinite = _on_values(CSRTensor, logic.isfinite)
csr_isinf = _on_values(CSRTensor, logic.isinf)
csr_isnan = _on_values(CSRTensor, logic.isnan)
csr_log = _on_values(CSRTensor, elementary.log)
csr_log1p = _on_values(CSRTensor, elementary.log1p)
csr_neg = _on_values(CSRTensor, arithmetic.neg)
csr_relu = _on_values(CSRTensor, activations.relu)
csr_relu6 = _on_values(CSRTensor, activations.relu6)
csr_round = _on_values(CSRTensor, elementary.rint)
csr_sigmoid = _on_values(CSRTensor, activations.sigmoid)
csr_sin = _on_values(CSRTensor, elementary.sin)
csr_sinh = _on_values(CSRTensor, trigonometry.sinh)
csr_softsign = _on_values(CSRTensor, activations.softsign)
csr_sqrt = _on_values(CSRTensor, elementary.sqrt)
csr_square = _on_values(CSRTensor, arithmetic.square)
csr_tan = _on_values(CSRTensor, trigonometry.tan)
csr_tanh = _on_values(CSRTensor, elementary.tanh)

make_coo_tensor = COOTensor
make_csr_tensor = CSRTensor
make_sparse_tensor = SparseTensor
make_row_tensor = RowTensor
make_row_tensor_inner = RowTensor

coalesce = sparse.Coalesce()
coo2csr = sparse_matrices.COO2CSR()
csr2coo = sparse_matrices.CSR2COO()
csr_gather = sparse_matrices.CSRGather()
sparse_segment_mean = sparse_segments.SparseSegmentMean()


@needs_tensors
def coo_tensor_get_indices(x: COOTensor | CSRTensor | RowTensor) -> Tensor:
    """Return the indices of a sparse tensor."""
    return x.indices


@needs_tensors
def coo_tensor_get_values(x: COOTensor | CSRTensor | RowTensor) -> Tensor:
    """Return the values of a sparse tensor."""
    return x.values


@needs_tensors
def coo_tensor_get_dense_shape(x: COOTensor | CSRTensor | RowTensor) -> Shape:
    """Return the shape of a sparse tensor."""
    return x.shape


@needs_tensors
def csr_tensor_get_indptr(x: CSRTensor) -> Tensor:
    """Return the row pointers of a sparse matrix."""
    return x.indptr


csr_tensor_get_indices = row_tensor_get_indices = coo_tensor_get_indices
csr_tensor_get_values = row_tensor_get_values = coo_tensor_get_values
csr_tensor_get_dense_shape = row_tensor_get_dense_shape = coo_tensor_get_dense_shape


@needs_tensors
def row_tensor_add(x: RowTensor, y: RowTensor) -> RowTensor:
    """Add two tensors of one shape, by listing the rows of both."""
    check.shape("row_tensor_add", "y", y.shape, x.shape)
    return RowTensor(joining.concat([x.indices, y.indices]), joining.concat([x.values, y.values]), x.shape)


def dense_to_sparse_coo(tensor: Tensor) -> COOTensor:
    """List the elements that are not zero."""
    return check.instance("dense_to_sparse_coo", "tensor", tensor, Tensor).to_coo()


def dense_to_sparse_csr(tensor: Tensor) -> CSRTensor:
    """List a matrix's elements that are not zero, as compressed rows."""
    return check.instance("dense_to_sparse_csr", "tensor", tensor, Tensor).to_csr()


def coo_add(x1: COOTensor, x2: COOTensor, thresh: Tensor) -> COOTensor:
    """Add two sparse tensors. Where entries meet, a sum whose magnitude is below `thresh` is dropped."""
    return check.instance("coo_add", "x1", x1, COOTensor).add(x2, thresh)


def coo_concat(sp_input: Sequence[COOTensor], concat_dim: int = 0) -> COOTensor:
    """Join sparse tensors along an axis."""
    parts = [check.instance("coo_concat", "sp_input", x, COOTensor)._entries for x in sp_input]
    return COOTensor(*coordinates.concat("coo_concat", parts, concat_dim))


def csr_to_coo(tensor: CSRTensor) -> COOTensor:
    """Convert compressed rows to coordinates."""
    return check.instance("csr_to_coo", "tensor", tensor, CSRTensor).to_coo()


def csr_to_dense(csr_tensor: CSRTensor) -> Tensor:
    """Return the dense form of a sparse matrix."""
    return check.instance("csr_to_dense", "csr_tensor", csr_tensor, CSRTensor).to_dense()


def csr_add(a: CSRTensor, b: CSRTensor, alpha: Tensor, beta: Tensor) -> CSRTensor:
    """Return `alpha * a + beta * b`."""
    return check.instance("csr_add", "a", a, CSRTensor).add(b, alpha, beta)


def csr_mul(x: CSRTensor, y: Tensor) -> CSRTensor:
    """Multiply each entry by the element of `y` in its place."""
    return check.instance("csr_mul", "x", x, CSRTensor) * y


def csr_div(x: CSRTensor, y: Tensor) -> Tensor:
    """Divide each entry by the element of `y` in its place, and return only the values."""
    return (check.instance("csr_div", "x", x, CSRTensor) / y).values


def csr_mv(csr_tensor: CSRTensor, dense: Tensor) -> Tensor:
    """Multiply a sparse matrix by a dense one of one column."""
    return check.instance("csr_mv", "csr_tensor", csr_tensor, CSRTensor).mv(dense)


def csr_mm(
    a: CSRTensor,
    b: CSRTensor | Tensor,
    trans_a: bool = False,
    trans_b: bool = False,
    adjoint_a: bool = False,
    adjoint_b: bool = False,
) -> CSRTensor | Tensor:
    """Multiply matrices, either of which may be transposed, or conjugated too. The result is sparse if `b` is."""
    left, flags = check.instance("csr_mm", "a", a, CSRTensor)._entries, (trans_a, trans_b, adjoint_a, adjoint_b)
    if not isinstance(b, CSRTensor):
        return sparse_matrices.SparseMatrixMatMul(*flags)._product(left, b)
    return _compress(sparse_matrices.SparseMatrixSparseMatMul(*flags)._product(left, b._entries))


def csr_reduce_sum(csr_tensor: CSRTensor, axis: int) -> Tensor:
    """Return the dense sums along an axis, which stays with length 1."""
    return check.instance("csr_reduce_sum", "csr_tensor", csr_tensor, CSRTensor).sum(axis)


def csr_softmax(logits: CSRTensor, dtype: DType) -> CSRTensor:
    """Take the softmax of each row's entries, in `dtype`."""
    converted = check.instance("csr_softmax", "logits", logits, CSRTensor).astype(dtype)
    return converted._holding(coordinates.softmax("csr_softmax", converted._entries))
