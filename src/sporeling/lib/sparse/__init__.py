"""Sparse tensors. Where entries go is worked out on the host; values move by operators, and so have gradients."""
