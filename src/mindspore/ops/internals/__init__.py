"""The operator classes of `mindspore.ops.operations._inner_ops`, by family."""
