"""Vector kernels on all cores."""
