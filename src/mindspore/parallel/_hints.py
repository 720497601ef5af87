"""Tables of settings that are set, read and reset by name."""

from __future__ import annotations

import copy
from typing import Any


class Hints:
    """Named values with their defaults. `title` is what follows `set_` and `get_` in the public functions' names."""

    def __init__(self, title: str, **defaults: Any) -> None:
        self.title, self.defaults = title, defaults
        self.chosen: dict[str, Any] = {}

    def check(self, values: dict[str, Any]) -> None:
        """Require known names, and values of their defaults' types where those are flags, counts or text."""
        for name, value in values.items():
            if name not in self.defaults:
                raise ValueError(f"For 'set_{self.title}', there is no setting '{name}'.")
            kind = type(self.defaults[name])
            if kind in (bool, int, str) and not isinstance(value, kind):
                raise TypeError(f"For 'set_{self.title}', '{name}' must be of type {kind.__name__}, but got {value!r}.")

    def set(self, **values: Any) -> None:
        """Remember settings."""
        self.check(values)
        self.chosen.update(values)

    def get(self, attr_key: str) -> Any:
        """Return a setting."""
        if attr_key not in self.defaults:
            raise ValueError(f"For 'get_{self.title}', there is no setting {attr_key!r}.")
        return copy.deepcopy(self.chosen.get(attr_key, self.defaults[attr_key]))

    def reset(self) -> None:
        """Go back to the defaults."""
        self.chosen.clear()
