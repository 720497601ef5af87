"""Chooses a kernel's CPU schedule."""

from __future__ import annotations

from sporeling.backends.cpu import nest, product, target
from sporeling.backends.llvm.recipes import Launch, recall
from sporeling.base.settings import settings
from sporeling.ir.loops import Kernel


def generate(kernel: Kernel, specialized: bool) -> list[Launch]:
    """Return the launches that carry out `kernel`."""
    write = product.launches if kernel.product else nest.launches
    return recall(kernel, specialized, (target.current(), settings.threads), lambda: write(kernel, specialized))
