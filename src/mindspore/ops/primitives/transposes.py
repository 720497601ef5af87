"""Transposes of complex tensors."""

from collections.abc import Sequence

from mindspore._arguments import plain
from mindspore.common.tensor import Tensor
from mindspore.ops.primitive import Primitive
from sporeling.lib import complexes, views


class ConjugateTranspose(Primitive):
    """Reorders all axes, and conjugates."""

    def __call__(self, x: Tensor, perm: Sequence[int]) -> Tensor:
        return complexes.conj(views.permute(x, plain(perm)))
