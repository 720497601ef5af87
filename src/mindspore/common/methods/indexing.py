"""Methods that gather, scatter, sort and search."""

from __future__ import annotations

from sporeling.lib import gathering
from sporeling.lib.tensor import TensorBase


class IndexingMethods(TensorBase):
    gather_elements = gathering.gather_elements
