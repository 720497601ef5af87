"""The functions of `mindspore.mint`, by family."""
