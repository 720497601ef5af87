"""Linear algebra under the names of `torch.linalg`."""

from mindspore._arguments import renamed
from mindspore.ops.functions import factorizations
from sporeling.lib.linalg import norms

inv = factorizations.inverse
qr = renamed(A="input")(factorizations.qr)
norm = norms.norm
vector_norm = renamed(dim="axis", keepdim="keepdims")(norms.vector_norm)
matrix_norm = renamed(dim="axis", keepdim="keepdims")(norms.matrix_norm)
