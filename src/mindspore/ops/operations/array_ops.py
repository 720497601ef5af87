"""One of the paths that programs import operator classes from. Each of these paths offers them all."""

from mindspore._aliases import also_at
from mindspore._paths import OPERATOR_CLASSES, offer

# The paths that programs often use are files, so that editors find them.
_RARE_PATHS = (
    "_csr_ops _embedding_cache_ops _ocr_ops _quant_ops _rl_inner_ops _scalar_ops _sequence_ops _sparse_grad_ops"
    " _tensor_array _thor_ops control_ops custom_ops debug_ops inner_ops linalg_ops other_ops rl_ops spectral_ops"
)
also_at(__name__, "mindspore.ops.operations", *_RARE_PATHS.split())
__getattr__ = offer(__name__, *OPERATOR_CLASSES)
