"""Cells that hold other cells by position or by key."""

from __future__ import annotations

import itertools
import operator
from collections.abc import Iterable, Iterator, Mapping, MutableSequence
from typing import Any, Self

from mindspore.nn.cell import Cell
from sporeling.base import check


class _Container(Cell):
    def insert_child_to_cell(self, child_name: str, child_cell: Cell | None) -> None:
        """Hold a cell. Its parameters get this container's whole path, even if that was given before they came."""
        super().insert_child_to_cell(child_name, child_cell)
        if self._auto_prefix and child_cell is not None:
            child_cell.update_parameters_name(f"{self._prefix}{child_name}.")

    def _adopt(self, name: str, cell: Cell) -> None:
        self.insert_child_to_cell(name, check.instance(type(self).__name__, "cell", cell, Cell))

    def __len__(self) -> int:
        return len(self._cells)

    def __bool__(self) -> bool:
        return bool(self._cells)


class _Sequence(_Container):
    def _name_at(self, index: int) -> str:
        names = list(self._cells)
        if not -len(names) <= operator.index(index) < len(names):
            raise IndexError(
                f"For '{type(self).__name__}', the index must be in [{-len(names)}, {len(names)}), but got {index}."
            )
        return names[index]

    def _refill(self, members: Iterable[tuple[str, Cell]]) -> None:
        """Hold `members`, numbering afresh those whose names are numbers."""
        listed = list(members)
        for name in list(self._cells):
            del self._cells[name]
        for position, (name, cell) in enumerate(listed):
            self._adopt(str(position) if name.isdigit() else name, cell)

    def __getitem__(self, index: int | slice) -> Any:
        if not isinstance(index, slice):
            return self._cells[self._name_at(index)]
        part = SequentialCell() if isinstance(self, SequentialCell) else CellList()
        # A slice shares its cells, so it leaves their parameters' names alone.
        for position, (name, cell) in enumerate(list(self._cells.items())[index]):
            part._cells[str(position) if name.isdigit() else name] = cell
        return part

    def __setitem__(self, index: int, cell: Cell) -> None:
        self._adopt(self._name_at(index), cell)

    def __delitem__(self, index: int | slice) -> None:
        gone = list(self._cells)[index] if isinstance(index, slice) else [self._name_at(index)]
        self._refill((name, cell) for name, cell in self._cells.items() if name not in gone)

    def __iter__(self) -> Iterator[Any]:
        return iter(list(self._cells.values()))

    def append(self, cell: Cell) -> Self:
        """Add a cell at the end."""
        self._adopt(next(name for name in map(str, itertools.count(len(self))) if name not in self._cells), cell)
        return self

    def extend(self, cells: Iterable[Cell]) -> Self:
        """Add cells at the end."""
        for cell in list(cells):
            self.append(cell)
        return self

    def insert(self, index: int, cell: Cell) -> None:
        """Add a cell before position `index`."""
        members = list(self._cells.items())
        members.insert(index, ("0", check.instance(type(self).__name__, "cell", cell, Cell)))
        self._refill(members)

    def __iadd__(self, cells: Iterable[Cell]) -> Self:
        return self.extend(cells)


class _ListView(MutableSequence[Any]):
    """A container's cells as a list, whose changes are the container's."""

    def __init__(self, owner: _Sequence) -> None:
        self._owner = owner

    def __len__(self) -> int:
        return len(self._owner)

    def __getitem__(self, index: int | slice) -> Any:
        return list(self._owner)[index]

    def __setitem__(self, index: Any, cell: Any) -> None:
        self._owner[index] = cell

    def __delitem__(self, index: int | slice) -> None:
        del self._owner[index]

    def insert(self, index: int, cell: Cell) -> None:
        self._owner.insert(index, cell)

    def __add__(self, cells: Iterable[Cell]) -> list[Cell]:
        return [*self, *cells]

    def __radd__(self, cells: Iterable[Cell]) -> list[Cell]:
        return [*cells, *self]

    def __eq__(self, other: object) -> bool:
        return list(self) == other

    def __repr__(self) -> str:
        return repr(list(self))


class SequentialCell(_Sequence):
    """Applies cells one after the other. They are given one by one, as a list, or as a dict from names."""

    def __init__(self, *args: Cell | Iterable[Cell] | Mapping[str, Cell]) -> None:
        super().__init__()
        given: Any = args[0] if len(args) == 1 and not isinstance(args[0], Cell) else args
        for name, cell in given.items() if isinstance(given, Mapping) else enumerate(given):
            self._adopt(str(name), cell)

    @property
    def cell_list(self) -> MutableSequence[Cell]:
        """The cells, in order. Changing it changes this container."""
        return _ListView(self)

    def construct(self, input_data: Any) -> Any:
        for cell in self._cells.values():
            input_data = cell(input_data)
        return input_data


class CellList(_Sequence):
    """Holds cells as a list does."""

    _is_ensemble = True
    """Tells `vmap` that there is one cell for each example."""

    def __init__(self, cells: Iterable[Cell] = (), auto_prefix: bool = True) -> None:
        super().__init__(auto_prefix)
        self.extend(cells)

    def construct(self, *inputs: Any) -> Any:
        raise NotImplementedError("A 'CellList' only holds cells. Call them one by one, or use 'SequentialCell'.")


class CellDict(_Container):
    """Holds cells as a dict does."""

    def __init__(self, cells: Mapping[str, Cell] | Iterable[tuple[str, Cell]] = (), auto_prefix: bool = True) -> None:
        super().__init__(auto_prefix)
        self.update(cells)

    def __getitem__(self, key: str) -> Any:
        return self._cells[key]

    def __setitem__(self, key: str, cell: Cell) -> None:
        self._adopt(key, cell)

    def __delitem__(self, key: str) -> None:
        del self._cells[key]

    def __iter__(self) -> Iterator[str]:
        return iter(self._cells)

    def keys(self) -> Iterable[str]:
        """Return the keys."""
        return self._cells.keys()

    def values(self) -> Iterable[Any]:
        """Return the cells."""
        return self._cells.values()

    def items(self) -> Iterable[tuple[str, Any]]:
        """Return the keys with their cells."""
        return self._cells.items()

    def update(self, cells: Mapping[str, Cell] | Iterable[tuple[str, Cell]]) -> None:
        """Add or replace cells."""
        for key, cell in dict(cells).items():
            self[key] = cell

    def pop(self, key: str) -> Cell:
        """Remove a cell and return it."""
        cell = self._cells[key]
        del self[key]
        return cell

    def clear(self) -> None:
        """Remove all cells."""
        for key in list(self):
            del self[key]
