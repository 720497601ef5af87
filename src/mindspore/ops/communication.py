"""Another path to the collectives of `mint.distributed`."""

from mindspore._paths import offer

__getattr__ = offer(__name__, "mindspore.mint.distributed")
