"""The operator classes of `mindspore.ops.operations._grad_ops`, by family."""
