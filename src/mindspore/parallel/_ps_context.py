"""Settings of parameter-server training. There are no servers here, so every process is a worker."""

from __future__ import annotations

import os
from typing import Any

from mindspore.parallel._hints import Hints

_hints = Hints(
    "ps_context", client_password="", config_file_path="", enable_ps=False, enable_ssl=False, server_password=""
)

get_ps_context, reset_ps_context = _hints.get, _hints.reset


def set_ps_context(**settings: Any) -> None:
    """Remember the settings. Taking a role in a parameter-server job is refused."""
    if settings.get("enable_ps") and "MS_ROLE" in os.environ:
        raise NotImplementedError(
            "For 'set_ps_context', parameter servers are not supported. Unset MS_ROLE and train data-parallel."
        )
    _hints.set(**settings)


def _is_role_worker() -> bool:
    return True


def _is_role_pserver() -> bool:
    return False


_is_role_sched = _is_ps_mode = _is_role_pserver
