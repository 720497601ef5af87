"""One of the paths that programs import operators from. Each of these paths offers them all."""

from mindspore._paths import MINT_FUNCTIONS, OPERATOR_CLASSES, offer

__getattr__ = offer(__name__, "mindspore.ops", *OPERATOR_CLASSES, *MINT_FUNCTIONS)
