"""NumPy's interface on tensors. Python's ints become int32 here, and its floats float32."""

from mindspore.numpy import fft as fft

# The rest of this file is written by tools/exports.py.
