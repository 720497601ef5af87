"""Methods of linear algebra."""

from __future__ import annotations

from sporeling.lib import products
from sporeling.lib.tensor import TensorBase


class LinalgMethods(TensorBase):
    matmul = products.matmul
