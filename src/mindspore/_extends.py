"""Hints to MindSpore's compiler that programs import from here."""

from mindspore.common.api import lazy_inline

cell_attr_register = lazy_inline
