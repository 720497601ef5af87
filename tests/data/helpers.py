import numpy as np

import mindspore.dataset as ds


def rows(dataset):
    """Return an epoch as lists of Python values."""
    return [[value.tolist() for value in row] for row in dataset.create_tuple_iterator(None, 1, output_numpy=True)]


def column(dataset, position=0):
    return [row[position] for row in rows(dataset)]


def arrays(dataset, position=0):
    return [row[position] for row in dataset.create_tuple_iterator(None, 1, output_numpy=True)]


def numbers(count, **options):
    """Return 0, 1, 2, ... in the column "x", in order unless `options` say otherwise."""
    return ds.NumpySlicesDataset({"x": np.arange(count)}, **(options or {"shuffle": False}))
