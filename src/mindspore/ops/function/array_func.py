"""One of the paths that programs import functions from. Each of these paths offers them all."""

from mindspore._aliases import also_at
from mindspore._paths import offer

# The paths that programs often use are files, so that editors find them.
_RARE_PATHS = (
    "clip_func debug_func image_func linalg_func other_func parameter_func random_func sparse_func"
    " sparse_unary_func spectral_func vmap_func"
)
also_at(__name__, "mindspore.ops.function", *_RARE_PATHS.split())
__getattr__ = offer(__name__, "mindspore.ops.functional")
