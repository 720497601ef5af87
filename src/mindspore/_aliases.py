"""Further import paths of a module."""

import sys


def also_at(module: str, parent: str, *names: str) -> None:
    """Let programs import `module` as the submodules `names` of `parent`. Call this while `parent` is imported."""
    sys.modules.update({f"{parent}.{name}": sys.modules[module] for name in names})
