"""Tensors, views, eager dispatch, tracing and the tape."""
