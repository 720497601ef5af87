"""Operations that treat each row by itself."""

from __future__ import annotations

import functools
import itertools
import warnings
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np

from mindspore.dataset import _checks, _values, config
from mindspore.dataset._checks import Names
from mindspore.dataset.engine import _flow
from mindspore.dataset.engine._chunks import Chunk, Column, cells, regrouped
from mindspore.dataset.engine._columns import Replacement
from mindspore.dataset.engine._flow import Flow, Run, Stage
from mindspore.dataset.engine.datasets import Dataset
from mindspore.dataset.transforms import _base, _fusion


class _Map:
    """Passes some columns of a chunk through operations."""

    def __init__(self, operations: list[_base.Operation], replacement: Replacement) -> None:
        self.operations, self.replacement = operations, replacement
        self.is_built_in = all(map(_base.is_built_in, operations))
        self.is_simple = self.is_built_in and len(replacement.sources) == replacement.count == 1
        """Whether it changes one column in place, with no users' code."""
        self.chain = _fusion.Chain(operations)

    def __call__(self, chunk: Chunk) -> Chunk:
        inputs = [chunk.columns[position] for position in self.replacement.sources]
        results: Sequence[Column]
        if self.is_simple and self.chain.takes_columns:
            results = [self.chain.on_column(inputs[0])]
        else:
            rows = [self.chain.on_row(row) for row in zip(*map(cells, inputs))]
            wrong = [row for row in rows if len(row) != self.replacement.count]
            results = list(map(list, zip(*wrong[:1] or rows)))
        return chunk.holding(self.replacement.apply(chunk.columns, results))

    def skipping_errors(self, chunk: Chunk) -> Chunk:
        """Map the rows one by one, and drop those that fail."""
        done = []
        for row in range(chunk.size):
            try:
                done.append(self(chunk.part(row, row + 1)))
            except Exception as error:
                warnings.warn(f"A row was skipped, since 'map' raised {error!r}.", stacklevel=1)
        joined = next(regrouped(done, itertools.repeat(chunk.size)), Chunk([], 0))
        return chunk.holding(joined.columns, joined.size)


def _merged(flow: Flow, added: _Map, workers: int | None) -> Flow | None:
    """Join a simple map to an earlier one of the same column, so that their operations fuse."""
    for position in reversed(range(len(flow.stages)) if added.is_simple else ()):
        stage = flow.stages[position]
        earlier = stage.apply
        if not isinstance(earlier, _Map) or not earlier.is_simple:
            break
        if earlier.replacement.sources == added.replacement.sources:
            if any(map(_base.uses_pillow, earlier.operations)):
                break
            joined = _Map(earlier.operations + added.operations, added.replacement)
            stage = stage._replace(apply=joined, workers=max(stage.workers or 0, workers or 0) or None)
            return flow._replace(stages=(*flow.stages[:position], stage, *flow.stages[position + 1 :]))
    return None


def mapped(
    flow: Flow, operations: list[_base.Operation], where: Replacement, workers: int | None, in_processes: bool = False
) -> Flow:
    """Add the stage that maps the rows of `flow`."""
    step = _Map(operations, where)
    is_strict = config.get_error_samples_mode() is config.ErrorSamplesMode.RETURN
    apply = step if is_strict else step.skipping_errors
    if not step.is_built_in:
        return flow.then(_flow.user_stage(apply, workers, in_processes, is_strict))
    merged = _merged(flow, step, workers) if is_strict else None
    return merged or flow.then(Stage(apply, workers=workers, keeps_rows=is_strict))


class MapDataset(Dataset):
    """The result of `map`."""

    def __init__(
        self,
        input_dataset: Dataset,
        operations: Any = None,
        input_columns: Names | None = None,
        output_columns: Names | None = None,
        num_parallel_workers: int | None = None,
        python_multiprocessing: bool = False,
        cache: object = None,
        callbacks: Any = None,
        max_rowsize: object = None,
        offload: bool | None = None,
    ) -> None:
        super().__init__(input_dataset, num_parallel_workers, cache)
        self.operations = _base.listed("map", "operations", operations)
        self.input_columns = _checks.names("map", "input_columns", input_columns)
        self.output_columns = _checks.names("map", "output_columns", output_columns)
        self.python_multiprocessing = python_multiprocessing
        self.callbacks = [] if callbacks is None else callbacks if isinstance(callbacks, list) else [callbacks]

    def _replacement(self) -> Replacement:
        names = super().get_col_names()
        return Replacement("map", names, self.input_columns or names[:1], self.output_columns)

    def get_col_names(self) -> list[str]:
        return self._replacement().names

    def _size(self) -> int | None:
        return super()._size() if config.get_error_samples_mode() is config.ErrorSamplesMode.RETURN else None

    def _needs_lockstep(self) -> bool:
        return bool(self.callbacks) or super()._needs_lockstep()

    def _plan(self, run: Run) -> Flow:
        options = self.operations, self._replacement(), self.num_parallel_workers, self.python_multiprocessing
        if not self.callbacks:
            return mapped(self.children[0]._plan(run), *options)
        from mindspore.dataset.callback import Observer

        source, observer = run.settle(self.children[0]._plan(run)), Observer(self.callbacks, run.passes)

        def open_(epoch: int, rows: int | None) -> Iterator[Chunk]:
            return observer.observed(regrouped(source.open(epoch, 1), itertools.repeat(1)), epoch)

        return run.settle(mapped(Flow(open_), *options))


def _filter(predicate: Callable[..., Any], sources: list[int], chunk: Chunk) -> Chunk:
    rows = zip(*[map(_values.owned, cells(chunk.columns[position])) for position in sources])
    return chunk.pick([number for number, row in enumerate(rows) if np.asarray(predicate(*row))])


class FilterDataset(Dataset):
    """The result of `filter`."""

    def __init__(
        self,
        input_dataset: Dataset,
        predicate: Callable[..., Any],
        input_columns: Names | None = None,
        num_parallel_workers: int | None = None,
    ) -> None:
        super().__init__(input_dataset, num_parallel_workers)
        self.predicate = _checks.function("filter", "predicate", predicate)
        self.input_columns = _checks.names("filter", "input_columns", input_columns)

    def _size(self) -> None:
        return None

    def _plan(self, run: Run) -> Flow:
        names = self.get_col_names()
        apply = functools.partial(
            _filter, self.predicate, _checks.positions("filter", self.input_columns or names, names)
        )
        return self.children[0]._plan(run).then(_flow.user_stage(apply, self.num_parallel_workers, False, False))


class ProjectDataset(Dataset):
    """The result of `project`."""

    def __init__(self, input_dataset: Dataset, columns: Names) -> None:
        super().__init__(input_dataset)
        self.columns = _checks.names("project", "columns", columns)
        if not self.columns:
            raise ValueError("For 'project', 'columns' must not be empty.")

    def get_col_names(self) -> list[str]:
        return list(self.columns)

    def _plan(self, run: Run) -> Flow:
        flow, names = self.children[0]._plan(run), super().get_col_names()
        kept = _checks.positions("project", self.columns, names)
        if names == self.columns:
            return flow
        return flow.then(Stage(lambda chunk: chunk.holding([chunk.columns[position] for position in kept])))


class RenameDataset(Dataset):
    """The result of `rename`."""

    def __init__(self, input_dataset: Dataset, input_columns: Names, output_columns: Names) -> None:
        super().__init__(input_dataset)
        self.input_column_names = _checks.names("rename", "input_columns", input_columns)
        self.output_column_names = _checks.names("rename", "output_columns", output_columns)
        if len(self.input_column_names) != len(self.output_column_names):
            raise ValueError(f"For 'rename', {input_columns} and {output_columns} must be equally many names.")

    def get_col_names(self) -> list[str]:
        return Replacement("rename", super().get_col_names(), self.input_column_names, self.output_column_names).names

    def _plan(self, run: Run) -> Flow:
        return self.children[0]._plan(run)
