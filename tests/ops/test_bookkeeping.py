"""Replay buffers, caches, measures of agreement and conjugate transposes."""

from collections import deque
from functools import cache

import numpy as np
import pytest

import mindspore as ms
from mindspore import Parameter, Tensor, ops
from tests.harness import Case, Refusal, RefusalTable, ValueTable, assert_close, noise

Z = noise(2, 3, dtype=np.complex64)
KEYS = np.array([7, 2, 9, 4], np.int32)


def _update_cache(table, indices, rows):
    table = table * 1
    ops.UpdateCache()(table, indices, rows, 2)
    return table


class TestValues(ValueTable):
    cases = (
        Case(
            "adjoint",
            (
                ops.adjoint,
                lambda x: x.H,
                lambda x: x.mH,
                lambda x: x.conj().mT,
                lambda x: ops.ConjugateTranspose()(x, (1, 0)),
            ),
            lambda x: x.conj().T,
            Z,
        ),
        Case(
            "confusion",
            ops.ConfusionMatrix(2),
            lambda *_: np.array([[0, 1], [0, 2]], np.int32),
            np.array([0, 1, 1]),
            np.array([1, 1, 1]),
        ),
        Case(
            "update-cache",
            _update_cache,
            lambda x, _, rows: np.stack([x[0], rows[1], x[2]]),
            noise(3, 2),
            np.array([-1, 1, 2]),
            noise(3, 2, seed=1),
        ),
        Case(
            "filter", lambda x: ops.SubAndFilter()(x, 5, 3), lambda x: (x[[0, 3]] - 3, np.array([0, 3], np.int32)), KEYS
        ),
        Case("map-uniform", lambda x: ops.MapUniform()(x, 5, 2), lambda x: np.array([8, 1, 9, 2], np.int32), KEYS),
    )


class TestRefusals(RefusalTable):
    refusals = (
        Refusal("class", lambda: ops.ConfusionMatrix(2)(Tensor([0]), Tensor([2])), IndexError, "'predictions'"),
        Refusal("vector", lambda: Tensor([1]).mT, ValueError, "mT"),
    )


@cache
def _distance(a, b):
    if not (a and b):
        return len(a) + len(b)
    return min(_distance(a[1:], b) + 1, _distance(a, b[1:]) + 1, _distance(a[1:], b[1:]) + (a[0] != b[0]))


def test_edit_distance(mode):
    generator = np.random.default_rng(0)
    sides = [[tuple(generator.integers(3, size=generator.integers(least, 7))) for _ in range(20)] for least in (0, 1)]
    operands = []
    for side in sides:
        indices = [[row, column] for row, sequence in enumerate(side) for column in range(len(sequence))]
        operands += [Tensor(indices), Tensor(np.concatenate(side).astype(int)), Tensor([20, 7])]
    expected = np.array(list(map(_distance, *sides)), np.float32)
    assert_close(mode.run(ops.EditDistance(False), *operands), expected)
    assert_close(mode.run(ops.EditDistance(), *operands), expected / np.float32(list(map(len, sides[1]))))


def test_replay_buffer_follows_a_queue(mode):
    settings = [(2,)], [ms.float32]
    state, queue = ([Parameter(np.zeros((4, 2), "f"))], Parameter(0), Parameter(0)), deque(maxlen=4)
    for step, shape in enumerate([(2,), (2, 2), (3, 2), (2,)]):
        rows = noise(*shape, seed=step)
        queue.extend(rows.reshape(-1, 2))
        mode.run(ops.BufferAppend(4, *settings), state[0], [Tensor(rows)], *state[1:])
        for index in (0, -1):
            assert_close(mode.run(ops.BufferGetItem(4, *settings), *state, index), [queue[index]])
        with pytest.raises(ValueError, match="among those that it holds"):
            mode.run(ops.BufferGetItem(4, *settings), *state, len(queue))
        held = sorted(np.array(queue).tolist())
        (each,) = mode.run(ops.BufferSample(4, len(queue), *settings, unique=True), *state)
        (some,) = mode.run(ops.BufferSample(4, 4, *settings), *state)
        assert sorted(each.tolist()) == held and all(row in held for row in some.tolist())


def test_tensordump(mode, tmp_path):
    mode.run(lambda x: ops.TensorDump()(str(tmp_path / "new" / "keys"), x + 1), Tensor(KEYS))
    (path,) = (tmp_path / "new").glob("keys_int32_*.npy")
    assert_close(np.load(path), KEYS + 1)
