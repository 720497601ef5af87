"""Options of compilation."""

from __future__ import annotations

from typing import Any

from sporeling.base import check


class JitConfig:
    """Chooses among MindSpore's compilers. The choice is remembered, and changes no result here."""

    def __init__(
        self,
        jit_level: str = "",
        exc_mode: str = "auto",
        jit_syntax_level: str = "",
        debug_level: str = "RELEASE",
        infer_boost: str = "off",
        **kwargs: Any,
    ) -> None:
        self.jit_config_dict = {
            "jit_level": check.choice("JitConfig", "jit_level", jit_level, ("", "O0", "O1", "O2", "O3")),
            "exc_mode": check.choice("JitConfig", "exc_mode", exc_mode, ("auto", "sink", "no_sink")),
            "jit_syntax_level": jit_syntax_level,
            "debug_level": debug_level,
            "infer_boost": infer_boost,
            **kwargs,
        }
