"""Another path to the functions of `mint`."""

from mindspore._paths import MINT_FUNCTIONS, offer

__getattr__ = offer(__name__, *MINT_FUNCTIONS, "mindspore._extended")
