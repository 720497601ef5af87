"""Transforms for data of any kind."""

from mindspore._paths import deferred
from mindspore.dataset.transforms.transforms import (
    Compose as Compose,
    Concatenate as Concatenate,
    Duplicate as Duplicate,
    Fill as Fill,
    Mask as Mask,
    OneHot as OneHot,
    PadEnd as PadEnd,
    RandomApply as RandomApply,
    RandomChoice as RandomChoice,
    RandomOrder as RandomOrder,
    Relational as Relational,
    Slice as Slice,
    TensorOperation as TensorOperation,
    TypeCast as TypeCast,
    Unique as Unique,
    not_random as not_random,
)

__getattr__ = deferred(__name__, {})
