"""Operators that MindSpore keeps out of its public list."""

# The rest of this file is written by tools/exports.py.
# isort: split

__all__ = []
