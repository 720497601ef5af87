"""Linear algebra."""

from __future__ import annotations

from sporeling.lib import products

matmul = products.matmul
