"""Operators with PyTorch's signatures."""

from mindspore.mint import nn as nn

# The rest of this file is written by tools/exports.py.
# isort: split


__all__ = []
