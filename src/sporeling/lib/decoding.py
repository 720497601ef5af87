"""Rules for choosing the next token of a sequence."""

from __future__ import annotations

import numpy as np

from sporeling.base import check, dtypes
from sporeling.base.dtypes import INTEGERS
from sporeling.lib import gathering
from sporeling.lib.creation import full_like
from sporeling.lib.logic import where
from sporeling.lib.types import T
from sporeling.runtime.composite import composite


@composite(accepts=INTEGERS)
def forbid_repeats(state_seq: T, log_probs: T, size: int) -> T:
    """Give the lowest finite score to each token that would repeat a run of `size` tokens in `state_seq`."""
    op = "NoRepeatNGram"
    check.rank(op, "state_seq", state_seq.shape, 3)
    check.shape(op, "log_probs", log_probs.shape, (*state_seq.shape[:2], *log_probs.shape[-1:]))
    starts = state_seq.shape[2] - size + 1
    if starts < 1:
        return log_probs
    endings = gathering.checked(op, "state_seq", state_seq[..., size - 1 :], log_probs.shape[2], wrap=False)
    repeats = full_like(endings, True, dtypes.bool_)
    for place in range(size - 1):
        repeats = repeats & (state_seq[..., place : place + starts] == state_seq[..., starts + place, None])
    is_banned = gathering.scatter_elements(full_like(log_probs, False, dtypes.bool_), 2, endings, repeats, "max")
    return where(is_banned, float(np.nan_to_num(np.array(-np.inf, log_probs.dtype.numpy))), log_probs)
