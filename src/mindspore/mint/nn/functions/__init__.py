"""The functions of `mindspore.mint.nn.functional`, by family."""
