"""The framework's log. It goes to standard error, from the level that `GLOG_v` gives: 0 is debug, 4 critical."""

from __future__ import annotations

import logging as logging
import os

_LEVELS = {"0": logging.DEBUG, "1": logging.INFO, "2": logging.WARNING, "3": logging.ERROR, "4": logging.CRITICAL}
_level = os.environ.get("GLOG_v", "2")  # noqa: SIM112
if _level not in _LEVELS:
    raise ValueError(f"The environment variable GLOG_v must be one of {list(_LEVELS)}, but got {_level!r}.")

_handler = logging.StreamHandler()
_handler.setFormatter(logging.Formatter("[%(levelname)s] %(asctime)s [%(filename)s:%(lineno)d] %(message)s"))
_logger = logging.getLogger("mindspore")
_logger.addHandler(_handler)
_logger.setLevel(_LEVELS[_level])
_logger.propagate = False

debug, info, warning, error, critical = _logger.debug, _logger.info, _logger.warning, _logger.error, _logger.critical


def get_level() -> str:
    """Return the level, as `GLOG_v` spells it."""
    return str(_logger.level // 10 - 1)


def get_log_config() -> dict[str, str]:
    """Return the log's settings, by the names of MindSpore's environment variables."""
    return {"GLOG_v": get_level(), "GLOG_logtostderr": "1"}
