"""A path that programs import the general Python transforms from."""

from mindspore._paths import offer

__getattr__ = offer(__name__, "mindspore.dataset.transforms.py_transforms")
