"""The functions of `mindspore.ops`, by family."""
