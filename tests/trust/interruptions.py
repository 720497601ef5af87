"""Interrupts tracing, compiling and running at random moments, and checks each time that all still works.

`python -m tests.trust.interruptions COUNT` does so that many times.
"""

import contextlib
import random
import signal
import sys

import numpy as np

import mindspore as ms
from mindspore import Parameter, Tensor
from sporeling.runtime.state import state
from tests.harness import assert_close, noise


def main(count):
    signal.signal(signal.SIGALRM, signal.default_int_handler)
    draw, weight, x = random.Random(0), Parameter(noise(200, 200)), noise(200, 200, seed=1)
    differentiate = ms.grad(lambda x: (x * weight * x)[1:].sum(), None, weight)
    compiled = ms.jit(differentiate)
    expected = np.concatenate([0 * x[:1], (x * x)[1:]])
    for turn in range(count):
        with contextlib.suppress(KeyboardInterrupt):
            signal.setitimer(signal.ITIMER_REAL, 0.004 * draw.random() + 1e-5, 0.5)
            while True:  # The timer repeats, since Python swallows an interruption of a finalizer.
                draw.choice([differentiate, compiled, ms.jit(differentiate)])(Tensor(x))
        signal.setitimer(signal.ITIMER_REAL, 0)
        assert state.is_plain, turn
        if turn > 20:
            assert_close([differentiate(Tensor(x)), compiled(Tensor(x))], [expected] * 2)


if __name__ == "__main__":
    main(int(sys.argv[1]))
