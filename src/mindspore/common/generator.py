"""Random generators whose state programs can seed, save and restore."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, Self

import numpy as np

from sporeling.base import check, dtypes
from sporeling.lib import creation, random, subscripts, views
from sporeling.runtime import exchange

if TYPE_CHECKING:
    from mindspore.common.tensor import Tensor


def _entropy(seed: int) -> tuple[int, ...]:
    # The tag keeps this stream apart from that of an operator that has the same seed.
    return 0x67656E, seed % 2**64


class Generator:
    """A stream of random numbers, for the operators that take a `generator`. A new one has seed 0."""

    def __init__(self) -> None:
        self._seed, self._stream = 0, random.Generator(_entropy(0))

    def manual_seed(self, seed: int) -> Self:
        """Restart from `seed`."""
        self._seed = check.integer("manual_seed", "seed", seed)
        self._stream.seed(_entropy(self._seed))
        return self

    def seed(self) -> int:
        """Restart from a seed that the system picks, and return that."""
        return self.manual_seed(int(np.random.default_rng().integers(2**63))).initial_seed()

    def initial_seed(self) -> int:
        """Return the seed from which the stream last started."""
        return self._seed

    def get_state(self) -> Tensor:
        """Return the seed and the present position, as 16 bytes."""
        return creation.as_tensor(np.array([self._seed % 2**64, int(self._stream.state)], "<u8").view(np.uint8))

    def set_state(self, state: Tensor) -> None:
        """Go back to a state that `get_state` returned."""
        check.dtype("set_state", "state", views.require_tensor("set_state", "state", state).dtype, {dtypes.uint8})
        check.shape("set_state", "state", state.shape, (16,))
        content = exchange.peek(state).tobytes()
        self._seed = int.from_bytes(content[:8], "little", signed=True)
        subscripts.assign(self._stream.state, np.frombuffer(content[8:], "<u8"))


default_generator = Generator()
"""The stream of every random operator that is given no generator or seed of its own."""
default_generator._stream = random.default

get_rng_state = default_generator.get_state
initial_seed = default_generator.initial_seed
manual_seed = default_generator.manual_seed
seed = default_generator.seed
set_rng_state = default_generator.set_state


def key_from(op: str, generator: Generator | None) -> Any:
    """Return the key for the next draw from `generator`, or with None from the default one."""
    chosen = default_generator if generator is None else check.instance(op, "generator", generator, Generator)
    return chosen._stream.next_key()
