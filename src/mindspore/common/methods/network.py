"""Activations and other parts of networks, as methods."""

from __future__ import annotations

from sporeling.lib import activations
from sporeling.lib.tensor import TensorBase


class NetworkMethods(TensorBase):
    sigmoid = activations.sigmoid
