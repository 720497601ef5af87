"""Linear algebra. A tensor is a stack of matrices in its last two axes, unless an operator says otherwise."""
