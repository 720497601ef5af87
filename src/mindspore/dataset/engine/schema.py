"""Descriptions of a dataset's columns."""

from __future__ import annotations

import json
import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from mindspore.dataset import _checks
from sporeling.base import check, dtypes
from sporeling.base.dtypes import DType


class Field(NamedTuple):
    """A column. Its shape may have one extent of -1, and is None for a vector of any length."""

    dtype: DType
    shape: tuple[int, ...] | None


class Schema:
    """Names, dtypes and shapes of columns, and perhaps a number of rows. `schema_file` holds them as JSON."""

    def __init__(self, schema_file: str | os.PathLike[str] | None = None) -> None:
        self.fields: dict[str, Field] = {}
        self.num_rows = 0
        if schema_file is not None:
            if not os.path.isfile(schema_file):
                raise ValueError(f"For 'Schema', there is no file {os.fspath(schema_file)!r}.")
            with _checks.parsing("Schema", schema_file):
                described = json.loads(Path(schema_file).read_bytes())
            self.from_json(described)

    def add_column(self, name: str, de_type: DType | str, shape: Sequence[int] | None = None) -> None:
        """Add a column."""
        dtype = dtypes.string if de_type == "string" else dtypes.resolve("add_column", "de_type", de_type)
        extents = None if shape is None else check.integers("add_column", "shape", shape, -1)
        self.fields[check.instance("add_column", "name", name, str)] = Field(dtype, extents)

    def parse_columns(self, columns: Mapping[str, Mapping[str, Any]] | Sequence[Mapping[str, Any]]) -> None:
        """Replace the columns by a list of their descriptions, or by a dictionary of those, sorted by name."""
        self.fields = {}
        for name, column in (
            sorted(columns.items()) if isinstance(columns, Mapping) else [(c["name"], c) for c in columns]
        ):
            self.add_column(name, column["type"], column.get("shape", () if column.get("rank") == 0 else None))

    def from_json(self, json_obj: Mapping[str, Any]) -> None:
        """Take the columns and the number of rows from parsed JSON."""
        if "columns" not in json_obj:
            raise RuntimeError("For 'Schema', the JSON must have the key 'columns'.")
        self.parse_columns(json_obj["columns"])
        self.num_rows = json_obj.get("numRows", 0)

    def to_json(self) -> str:
        """Return the schema as JSON text."""
        columns = [
            {"name": name, "rank": 1 if shape is None else len(shape)}
            | ({} if shape is None else {"shape": shape})
            | {"type": dtype.name}
            for name, (dtype, shape) in self.fields.items()
        ]
        return json.dumps({"columns": columns} | ({"numRows": self.num_rows} if self.num_rows else {}), indent=2)

    __str__ = to_json

    @staticmethod
    def get_num_rows(schema: SchemaSource) -> int:
        """Return the number of rows that a schema states, or 0."""
        return to_schema(schema).num_rows


SchemaSource = Schema | str | os.PathLike[str]


def to_schema(schema: SchemaSource) -> Schema:
    """Return a schema, given it or its file."""
    return schema if isinstance(schema, Schema) else Schema(schema)
