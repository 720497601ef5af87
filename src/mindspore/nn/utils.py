"""Helpers for building networks."""

from collections.abc import Iterator
from contextlib import contextmanager

from mindspore._aliases import also_at

also_at(__name__, __name__, "init")


@contextmanager
def no_init_parameters() -> Iterator[None]:
    """Accept the hint that the parameters made in a block will be loaded afterwards. They are filled all the same."""
    yield
