"""`matrix_set_diag` under the keywords that it has in this package."""

from mindspore import ops
from mindspore._arguments import renamed

matrix_set_diag = renamed(input_x="x", alignment="align")(ops.matrix_set_diag)
