"""Errors that several families of operators raise."""


class MismatchError(ValueError, RuntimeError):
    """An operand does not fit the others. MindSpore raises either base class, by operator and mode."""
