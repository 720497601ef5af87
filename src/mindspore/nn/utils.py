"""Helpers for building networks."""

from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def no_init_parameters() -> Iterator[None]:
    """Accept the hint that the parameters made in a block will be loaded afterwards. They are filled all the same."""
    yield
