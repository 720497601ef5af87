"""Datasets' operations and samplers, against plain lists."""

import itertools
import random

import numpy as np
import pytest

import mindspore as ms
import mindspore.dataset as ds
from mindspore.dataset import transforms
from tests.data.helpers import arrays, column, numbers, rows

SOURCES = [
    numbers,
    lambda count: ds.GeneratorDataset(list(range(count)), "x", shuffle=False),
    lambda count: ds.GeneratorDataset(lambda: iter(range(count)), ["x"]),
    lambda count: ds.GeneratorDataset((n for n in range(count)), ["x"]),
]
STEPS = [
    (lambda d, k: d.map(lambda x: x + k), lambda xs, k: [x + k for x in xs]),
    (lambda d, k: d.map(transforms.TypeCast(ms.int32), "x"), lambda xs, k: xs),
    (lambda d, k: d.filter(lambda x: x % (k + 1) > 0), lambda xs, k: [x for x in xs if x % (k + 1)]),
    (lambda d, k: d.skip(k), lambda xs, k: xs[k:]),
    (lambda d, k: d.take(20 * k), lambda xs, k: xs[: 20 * k]),
    (lambda d, k: d.repeat(2), lambda xs, k: xs * 2),
    (lambda d, k: d + numbers(k), lambda xs, k: xs + list(range(k))),
    (lambda d, k: d.zip(numbers(30 * k).rename("x", "y")).project("x"), lambda xs, k: xs[: 30 * k]),
    (lambda d, k: d.batch(k).map(np.sum), lambda xs, k: [sum(xs[n : n + k]) for n in range(0, len(xs), k)]),
]


@pytest.mark.parametrize("seed", range(60))
def test_random_pipelines_match_lists(seed):
    draws = random.Random(seed)
    count, size, drops = draws.randint(1, 200), draws.choice([1, 3, 32, 70]), draws.random() < 0.5
    dataset, expected = draws.choice(SOURCES)(count), list(range(count))
    for _ in range(draws.randint(0, 4)):
        (step, model), k = draws.choice(STEPS), draws.randint(1, 5)
        dataset, expected = step(dataset, k), model(expected, k)
    assert sorted(column(dataset.shuffle(7))) == sorted(expected)
    batches = [expected[start : start + size] for start in range(0, len(expected), size)]
    batches = [batch for batch in batches if len(batch) == size or not drops]
    batched = dataset.batch(size, drops)
    iterator = batched.create_tuple_iterator(num_epochs=2)
    assert [[x.tolist() for (x,) in iterator] for _ in range(2)] == [batches] * 2
    assert batched.get_dataset_size() == len(batches)


def table():
    return ds.NumpySlicesDataset({"a": [1, 2], "b": [10, 20], "c": [100, 200]}, shuffle=False)


@pytest.mark.parametrize(
    ("build", "names", "first"),
    [
        (lambda d: d.map(lambda b: -b, "b", "z"), "azc", [1, -10, 100]),
        (lambda d: d.map(lambda b: (b, -b), "b", ["y", "z"]), "yzac", [10, -10, 1, 100]),
        (lambda d: d.map(lambda c, a: c + a, ["c", "a"], "z"), "zb", [101, 10]),
        (lambda d: d.map([lambda a: [a, a], np.sum], "a", column_order=["c", "a"]), "ca", [100, 2]),
        (lambda d: d.map(transforms.Duplicate(), "a", ["a", "z"]), "azbc", [1, 1, 10, 100]),
        (lambda d: d.rename(["a", "b"], ["b", "a"]), "bac", [1, 10, 100]),
        (
            lambda d: d.batch(
                2,
                per_batch_map=lambda b, info: (b[::-1], [info.get_batch_num()]),
                input_columns="b",
                output_columns=["y", "z"],
            ),
            "yzac",
            [[20, 10], [0], [1, 2], [100, 200]],
        ),
    ],
)
def test_columns(build, names, first):
    dataset = build(table())
    assert (dataset.get_col_names(), rows(dataset)[0]) == (list(names), first)


@pytest.mark.parametrize(
    ("build", "error", "message"),
    [
        (lambda: table().map(abs, "q"), RuntimeError, "no column 'q'"),
        (lambda: table().map(lambda a: (a, a)), RuntimeError, "output_columns"),
        (lambda: table().map(lambda a: None), TypeError, "None"),
        (lambda: table().map(3), TypeError, "callable"),
        (lambda: table().zip(table()), RuntimeError, "distinct names"),
        (lambda: table() + numbers(1), RuntimeError, "same columns"),
        (lambda: table().batch(0), ValueError, "batch_size"),
        (lambda: table().split([0.5, 0.6]), ValueError, "add up"),
        (lambda: ds.GeneratorDataset([np.ones(1), np.ones(2)], "x").batch(2), RuntimeError, "one shape"),
        (lambda: ds.GeneratorDataset([(1, 2)], "x"), RuntimeError, "one has 2"),
        (lambda: ds.GeneratorDataset([1], "x", [ms.int32]), RuntimeError, "Int32"),
        (lambda: ds.GeneratorDataset(lambda: iter([1]), "x", num_shards=2, shard_id=0), ValueError, "__getitem__"),
        (lambda: numbers(2, sampler=[2]), RuntimeError, r"\[0, 2\)"),
        (lambda: numbers(2, sampler=[0], shuffle=True), RuntimeError, "either"),
        (lambda: numbers(2, num_shards=2, shard_id=2), ValueError, "shard_id"),
    ],
)
def test_refusals(build, error, message):
    with pytest.raises(error, match=message):
        rows(build())


class Backwards(ds.Sampler):
    def __iter__(self):
        return reversed(range(self.dataset_size))


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ({"shuffle": False, "num_shards": 2, "shard_id": 1}, [1, 3, 0]),
        ({"shuffle": False, "num_samples": 9}, [0, 1, 2, 3, 4]),
        ({"sampler": ds.SequentialSampler(3, 4)}, [3, 4]),
        ({"sampler": ds.SubsetSampler([4, 0])}, [4, 0]),
        ({"sampler": ds.DistributedSampler(2, 0, False, offset=1)}, [1, 3]),
        ({"sampler": ds.WeightedRandomSampler([0, 0, 1], 3)}, [2, 2, 2]),
        ({"sampler": ds.PKSampler(2, class_column="x", num_samples=4)}, [0, 0, 1, 1]),
        ({"sampler": Backwards(2)}, [4, 3]),
        ({"sampler": (n for n in (3, 1))}, [3, 1]),
    ],
)
def test_samplers(options, expected):
    dataset = numbers(5, **options)
    assert (len(dataset), column(dataset)) == (len(expected), expected)


def epochs(dataset, count=2):
    iterator = dataset.create_tuple_iterator(num_epochs=count, output_numpy=True)
    return [[int(row[0]) for row in iterator] for _ in range(count)]


def test_shuffled_shards_cover_the_rows_afresh_in_each_epoch():
    shards = [epochs(numbers(30, num_shards=3, shard_id=shard)) for shard in range(3)]
    assert all(sorted(itertools.chain(*parts)) == list(range(30)) for parts in zip(*shards))
    assert set(shards[0][0]) != set(shards[0][1])


@pytest.mark.parametrize(
    "prepare", [lambda d: d, lambda d: d.map(abs), lambda d: d.shuffle(9).map(transforms.TypeCast(ms.int32))]
)
def test_the_parts_of_a_shuffled_dataset_never_share_a_row(prepare):
    train, test = prepare(numbers(40, shuffle=True)).split([0.75, 0.25])
    (first, second), (held, again) = epochs(train), epochs(numbers(1).skip(1) + test)
    assert first != second and sorted(first) == sorted(second) and sorted(held) == sorted(again)
    assert sorted(first + held) == list(range(40)) and (len(train), len(test)) == (30, 10)


def test_padded_rows_even_out_shards():
    def shard(number):
        joined = numbers(5) + ds.PaddedDataset([{"x": -1}])
        joined.use_sampler(ds.DistributedSampler(2, number, shuffle=False))
        return len(joined), column(joined)

    assert [shard(0), shard(1)] == [(3, [0, 2, 4]), (3, [1, 3, -1])]


def test_padding_and_buckets():
    ragged = ds.GeneratorDataset([np.full(n, n) for n in (1, 3, 1, 2)], "x", shuffle=False)
    assert column(ragged.padded_batch(2, pad_info={})) == [[[1, 0, 0], [3, 3, 3]], [[1, 0], [2, 2]]]
    assert column(ragged.batch(2, pad_info={"x": ([2], 9)}))[0] == [[1, 9], [3, 3]]
    for pad_info, padded in [({"x": ([None], 9)}, [[3, 3, 3, 9], [2, 2, 9, 9]]), (None, [[3, 3, 3], [2, 2, 0]])]:
        buckets = ragged.bucket_batch_by_length("x", [2, 5], [2, 3, 1], None, pad_info, pad_to_bucket_boundary=True)
        assert column(buckets) == [[[1], [1]], padded]
    assert ragged.output_shapes(estimate=True) == [[None]]


def test_values_keep_numpys_dtypes_and_text_stays_numpy():
    dataset = ds.GeneratorDataset([(1.5, 2, "é", {"k": ms.Tensor([1.0])})] * 2, list("abcd")).batch(2)
    (row,) = dataset.create_dict_iterator(1)
    assert (row["a"].dtype, row["b"].dtype, row["c"].tolist()) == (ms.float64, ms.int64, ["é", "é"])
    assert (row["d"]["k"].dtype, row["d"]["k"].shape) == (ms.float32, (2, 1))


def test_rows_share_no_memory_with_the_program():
    def reusing():
        buffer = np.zeros(1)
        for _ in range(3):
            buffer += 1
            yield buffer

    assert column(ds.GeneratorDataset(reusing, "x").batch(3)) == [[[1], [2], [3]]]
    data = np.ones((2, 2))
    for dataset in (ds.NumpySlicesDataset(data), ds.GeneratorDataset(data, "x")):
        for array in arrays(dataset.map(lambda x: np.negative(x, out=x))) + arrays(dataset):
            array[:] = 0
    assert data.all()


def test_iterators_count_epochs_and_resume():
    iterator = numbers(2).create_tuple_iterator(num_epochs=1)
    assert len(list(iterator)) == 2
    with pytest.raises(RuntimeError, match="1 epochs"):
        next(iterator)
    dataset = numbers(6, shuffle=True)
    whole = epochs(dataset, 3)
    dataset.set_init_step(8)
    assert epochs(dataset) == [whole[1][2:], whole[2]]


def test_endless_sources_can_be_cut():
    endless = ds.GeneratorDataset(itertools.count, "x").batch(2).take(2)
    assert (len(endless), column(endless)) == (2, [[0, 1], [2, 3]])
    assert len(numbers(2).repeat().take(5)) == 5


def test_later_rows_see_sync_updates_and_callbacks():
    state = {"shift": 0}
    dataset = numbers(4).sync_wait("shift", callback=state.update).map(lambda x: x + state["shift"]).batch(2)
    seen = []
    for (batch,) in dataset:
        seen.append(batch.tolist())
        dataset.sync_update("shift", data={"shift": 10})
    assert seen == [[0, 1], [12, 13]]

    class Steps(ds.DSCallback):
        def ds_step_begin(self, context):
            state["shift"] = context.cur_step_num

    assert column(numbers(3).map(lambda x: state["shift"], callbacks=Steps()).batch(3)) == [[1, 2, 3]]


def test_a_repeat_is_no_new_epoch():
    told = []

    class Epochs(ds.DSCallback):
        def ds_epoch_end(self, context):
            told.append((context.cur_epoch_num, context.cur_step_num_in_epoch))

    dataset = numbers(2).map(abs, callbacks=Epochs())
    dataset = dataset.batch(lambda info: info.get_epoch_num() + 1, per_batch_map=lambda x, info: info.get_epoch_num())
    assert epochs(dataset.repeat(2)) == [[0, 0, 0, 0], [1, 1]]
    assert told == [(1, 4), (2, 4)]


@pytest.mark.parametrize(
    ("act", "error", "message"),
    [
        (lambda: rows(numbers(3, sampler=[1.5])), TypeError, "ints"),
        (lambda: rows(numbers(3, sampler=ds.SequentialSampler(3))), RuntimeError, "start_index"),
        (lambda: rows(numbers(1, sampler=ds.WeightedRandomSampler([1, 0]))), RuntimeError, "weights"),
        (lambda: ds.RandomSampler(shuffle=ds.Shuffle.FALSE), TypeError, "shuffle"),
        (lambda: ds.RandomSampler(shuffle=ds.Shuffle.FILES), NotImplementedError, "FILES"),
        (lambda: ds.NumpySlicesDataset((1, 2)), ValueError, "length"),
        (lambda: transforms.Concatenate(0, np.array([300]))(np.int8([1])), RuntimeError, "int8"),
        (lambda: transforms.Fill(1)(["a"]), RuntimeError, "text and numbers"),
        (lambda: transforms.PadEnd([2], 1)(["a"]), RuntimeError, "text and numbers"),
    ],
)
def test_values_that_would_be_misread_are_refused(act, error, message):
    with pytest.raises(error, match=message):
        act()


def test_failing_rows_can_be_skipped():
    ds.config.set_error_samples_mode(ds.ErrorSamplesMode.SKIP)
    try:
        with pytest.warns(UserWarning, match="ZeroDivisionError"):
            assert column(numbers(4).map(lambda x: 6 // int(x)).batch(2)) == [[6, 3], [2]]
    finally:
        ds.config.set_error_samples_mode(ds.ErrorSamplesMode.RETURN)


@pytest.mark.parametrize(
    ("transform", "value", "expected"),
    [
        (transforms.OneHot(3), [[1], [2]], [[0, 1, 0], [0, 0, 1]]),
        (transforms.OneHot(2, 0.5), 1, [0.25, 0.75]),
        (transforms.PadEnd([3], "pad"), ["a"], ["a", "pad", "pad"]),
        (transforms.Slice(0, [2, 0]), [[1, 2, 3], [4, 5, 6]], [[3, 1]]),
        (transforms.Mask(transforms.Relational.GE, 2, ms.int8), [1, 2], [0, 1]),
        (transforms.Slice(True, np.int64(1)), [[1, 2], [4, 5]], [[2], [5]]),
        (transforms.Concatenate(0, np.array([7]), np.array([9])), [1], [7, 1, 9]),
        (transforms.Fill(4), [1, 2], [4, 4]),
        (transforms.Compose([lambda x: x + 1, transforms.RandomApply([np.negative], 1.0)]), [1], [-2]),
        (transforms.RandomOrder([np.negative, transforms.RandomChoice([lambda x: 2 * x])]), [1], [-2]),
    ],
)
def test_general_transforms_called_and_mapped(transform, value, expected):
    assert transform(np.array(value)).tolist() == expected
    assert column(ds.NumpySlicesDataset(np.array([value] * 2)).map(transform).batch(2)) == [[expected] * 2]


def test_unique_keeps_the_order_of_appearance():
    assert [part.tolist() for part in transforms.Unique()([[3, 1], [3, 3]])] == [[3, 1], [0, 1, 0, 0], [3, 1]]


def test_flat_map_joins_a_dataset_for_each_row():
    assert column(table().flat_map(lambda a, b, c: numbers(a))) == [0, 0, 1]


def test_a_stray_stop_iteration_drops_no_batch():
    dataset = ds.GeneratorDataset([1, 2], "x", batch_sampler=[[0], [], [1]], collate_fn=lambda xs: next(iter(xs)))
    with pytest.raises(RuntimeError, match="StopIteration"):
        rows(dataset)
