"""Where the transforms of images were before MindSpore 1.0."""

from mindspore._aliases import also_at
from mindspore._paths import offer
from mindspore.dataset.vision import c_transforms as c_transforms, py_transforms as py_transforms, utils as utils

also_at(c_transforms.__name__, __name__, "c_transforms")
also_at(py_transforms.__name__, __name__, "py_transforms")
also_at(utils.__name__, __name__, "utils")
__getattr__ = offer(__name__, "mindspore.dataset.vision")
