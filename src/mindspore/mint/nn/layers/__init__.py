"""The layers of `mindspore.mint.nn`, by family."""
