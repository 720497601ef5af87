"""The base of operator classes."""

from __future__ import annotations

from typing import Any, Self


class Primitive:
    """An operator with its settings fixed. Its public attributes are its `attrs`."""

    def __init__(self, name: str | None = None) -> None:
        self._name = name

    @property
    def name(self) -> str:
        """The operator's name."""
        return getattr(self, "_name", None) or type(self).__name__

    @property
    def attrs(self) -> dict[str, Any]:
        """The settings."""
        return {name: value for name, value in vars(self).items() if not name.startswith("_")}

    def add_prim_attr(self, name: str, value: Any) -> Self:
        """Set an attribute."""
        setattr(self, name, value)
        return self

    def set_device(self, device_target: str) -> Self:
        """Accept a hint on placement. Every operator runs on the current device."""
        return self

    def shard(self, in_strategy: Any = None, out_strategy: Any = None) -> Self:
        """Accept a hint on partitioning, which does not change results."""
        return self

    def __repr__(self) -> str:
        settings = ", ".join(f"{name}={value}" for name, value in self.attrs.items())
        return f"Prim[{self.name}]" + (f"<{settings}>" if settings else "")
