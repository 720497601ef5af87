"""Parts of SciPy's interface, on tensors and with gradients."""

from mindspore.scipy import fft as fft, linalg as linalg, ops as ops, optimize as optimize
