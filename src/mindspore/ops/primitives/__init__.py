"""The operator classes of `mindspore.ops`, by family."""
