"""The graph of primitives, and the loop IR that kernels are written in."""
