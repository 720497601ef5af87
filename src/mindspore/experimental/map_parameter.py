"""A table of rows by integer keys, which grows as keys are used."""

from __future__ import annotations

import sys

import numpy as np

from mindspore.common.initializer import Init, initializer
from mindspore.common.tensor import Tensor
from sporeling.base import check, dtypes
from sporeling.base.dtypes import DType
from sporeling.ir.graph import Array
from sporeling.runtime.state import state


class MapParameter:
    """Maps keys to rows of `value_shape`. A new key's row comes from `default_value`, a number or an initializer.

    The table is on the host and cannot be trained: reading it while differentiating needs `requires_grad=False`.
    """

    def __init__(
        self,
        key_dtype: DType | None = None,
        value_dtype: DType | None = None,
        value_shape: int | tuple[int, ...] | None = None,
        key_tensor: Tensor | None = None,
        value_tensor: Tensor | None = None,
        default_value: Init | None = None,
        permit_filter_value: int = 1,
        evict_filter_value: int = sys.maxsize,
        name: str | None = None,
        requires_grad: bool = True,
    ) -> None:
        op = "MapParameter"
        if (permit_filter_value, evict_filter_value) != (1, sys.maxsize):
            raise NotImplementedError(f"For '{op}', 'permit_filter_value' and 'evict_filter_value' are not supported.")
        if (key_tensor is None) != (value_tensor is None):
            raise ValueError(f"For '{op}', 'key_tensor' and 'value_tensor' must be given together.")
        self.key_dtype = (key_dtype or dtypes.int32) if key_tensor is None else key_tensor.dtype
        self.value_dtype = (value_dtype or dtypes.float32) if value_tensor is None else value_tensor.dtype
        self.value_shape = (
            check.integers(op, "value_shape", value_shape or 1, 1) if value_tensor is None else value_tensor.shape[1:]
        )
        self.default_value = "normal" if default_value is None else default_value
        self.name, self.requires_grad = name, check.boolean(op, "requires_grad", requires_grad)
        self._rows: dict[int, Array] = {}
        if key_tensor is not None and value_tensor is not None:
            self.put(key_tensor, value_tensor)

    def _keys(self, key_tensor: Tensor) -> list[int]:
        check.dtype("MapParameter", "key_tensor", key_tensor.dtype, dtypes.INTEGERS)
        self._note_use()
        return [*key_tensor.asnumpy().ravel().tolist()]

    def _note_use(self) -> None:
        if state.trace is not None:
            state.trace.forbid_replay()

    def _stacked(self, rows: list[Array]) -> Tensor:
        if state.tapes and self.requires_grad:
            raise NotImplementedError("For 'MapParameter', gradients are not supported. Use nn.Embedding instead.")
        return Tensor(np.array(rows, self.value_dtype.numpy).reshape(len(rows), *self.value_shape))

    def get(self, key_tensor: Tensor, insert_default_value: bool = True) -> Tensor:
        """Return the keys' rows. With `insert_default_value`, the rows made for new keys are kept."""
        keys = self._keys(key_tensor)
        missing = [key for key in dict.fromkeys(keys) if key not in self._rows]
        shape = (len(missing), *self.value_shape)
        fresh = (
            dict(zip(missing, initializer(self.default_value, shape, self.value_dtype).asnumpy())) if missing else {}
        )
        if insert_default_value:
            self._rows |= fresh
        rows = self._stacked([fresh[key] if key in fresh else self._rows[key] for key in keys])
        return rows.reshaped((*key_tensor.shape, *self.value_shape))

    def put(self, key_tensor: Tensor, value_tensor: Tensor) -> MapParameter:
        """Set the keys' rows."""
        check.shape("MapParameter", "value_tensor", value_tensor.shape, (*key_tensor.shape, *self.value_shape))
        self._rows.update(zip(self._keys(key_tensor), value_tensor.asnumpy().reshape(-1, *self.value_shape).copy()))
        return self

    def erase(self, key_tensor: Tensor) -> MapParameter:
        """Remove the keys that are there."""
        for key in self._keys(key_tensor):
            self._rows.pop(key, None)
        return self

    def get_keys(self) -> Tensor:
        """Return all keys."""
        self._note_use()
        return Tensor(np.array(list(self._rows), self.key_dtype.numpy))

    def get_values(self) -> Tensor:
        """Return all rows, in the order of `get_keys`."""
        self._note_use()
        return self._stacked(list(self._rows.values()))

    def get_data(self) -> tuple[Tensor, Tensor]:
        """Return all keys and all rows."""
        return self.get_keys(), self.get_values()

    __getitem__, __setitem__ = get, put
