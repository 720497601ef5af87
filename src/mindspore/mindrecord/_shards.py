"""One MindRecord file and its index.

The file is a JSON header and then pages of one size. A row has a record in a "raw" page and one in a "blob" page, and
the rows of one blob page are a group. The index is an SQLite file beside it that says where each record lies.
"""

from __future__ import annotations

import contextlib
import itertools
import json
import os
import sqlite3
import tempfile
from collections.abc import Collection, Iterator, Sequence
from pathlib import Path
from typing import Any, BinaryIO, NamedTuple

import numpy as np

from mindspore.mindrecord._rows import RowFormat
from sporeling.base.bounded import require_room

_PLACES = (
    "PAGE_ID_RAW PAGE_OFFSET_RAW PAGE_OFFSET_RAW_END ROW_GROUP_ID PAGE_ID_BLOB PAGE_OFFSET_BLOB PAGE_OFFSET_BLOB_END"
)
_SQL_TYPES = {"int32": "INTEGER", "int64": "INTEGER", "float32": "REAL", "float64": "REAL", "string": "TEXT"}
_DAMAGE = (ValueError, TypeError, LookupError, OverflowError, RecursionError, sqlite3.Error)
_HEADER_BYTES_PER_PAGE = 250


class Design(NamedTuple):
    """What all shards of a data set have in common."""

    format: RowFormat
    description: str
    index_fields: list[str]
    header_size: int
    page_size: int
    names: list[str]


class Shard:
    """A file, opened for reading."""

    def __init__(self, path: str) -> None:
        self.path = path
        for needed in (path, path + ".db"):
            if not os.path.isfile(needed):
                raise RuntimeError(f"There is no file {needed}. A MindRecord is a data file and its index, '.db'.")
        try:
            self.design, count = self._read_header()
            self.spans = self._read_index(count)
            """For each row, the start and the end of its raw record, and of its blob."""
        except _DAMAGE as error:
            cause = f"its header lacks {error}" if isinstance(error, KeyError) else error
            raise RuntimeError(f"The MindRecord {path} or its index is damaged: {cause}") from None

    def _read_header(self) -> tuple[Design, int]:
        """Return the design, and the number of rows."""
        with open(self.path, "rb") as file:
            length = int.from_bytes(file.read(8), "little")
            if length > min(os.path.getsize(self.path), 2**27):
                raise ValueError("it does not begin with a header")
            header = json.loads(file.read(length))
        if header["version"] != "3.0":
            raise ValueError(f"its format is {header['version']}, not 3.0")
        (schema,) = header["schema"]
        return Design(
            RowFormat(schema["schema"], schema["blob_fields"]),
            schema["desc"],
            [entry["index_field"] for entry in header["index_fields"] or ()],
            int(header["header_size"]),
            int(header["page_size"]),
            list(map(os.path.basename, header["shard_addresses"])),
        ), max([int(page["end_row_id"]) for page in header["page"] or ()], default=0)

    def _read_index(self, count: int) -> np.ndarray[Any, Any]:
        address = Path(self.path + ".db").absolute().as_uri() + "?immutable=1"
        with contextlib.closing(sqlite3.connect(address, uri=True)) as index:
            # A view in the table's place could compute for ever.
            if index.execute("SELECT 1 FROM sqlite_master WHERE type LIKE 'view'").fetchone():
                raise ValueError("the index is no plain table")
            query = f"SELECT ROW_ID, {_PLACES.replace(' ', ', ')} FROM INDEXES ORDER BY ROW_ID LIMIT ?"
            rows = index.execute(query, [os.path.getsize(self.path) // 16])
            table = np.fromiter(itertools.chain.from_iterable(rows), np.int64).reshape(-1, 8)
        spans = self.design.header_size + table[:, [1, 1, 5, 5]] * self.design.page_size + table[:, [2, 3, 6, 7]]
        if len(table) < count or (table[:, 0] != np.arange(len(table))).any():
            raise ValueError("rows are missing from the index")
        if (
            (spans[:, ::2] + 8 > spans[:, 1::2]).any()
            or (spans < 0).any()
            or (spans > os.path.getsize(self.path)).any()
        ):
            raise ValueError("rows lie outside the file, which may be cut short")
        records = spans.reshape(-1, 2)[np.argsort(spans[:, ::2].ravel())]
        if (records[1:, 0] < records[:-1, 1]).any():
            raise ValueError("rows overlap")
        return spans

    def read(self, file: BinaryIO, row: int, wanted: Collection[str]) -> dict[str, Any]:
        """Return some fields of a row, given the open file."""
        spans, form, values = self.spans[row].tolist(), self.design.format, {}
        try:
            for fields, decode, (start, stop) in (
                (form.plain_fields, form.decode_plain, spans[:2]),
                (form.blob_fields, form.decode_blob, spans[2:]),
            ):
                if any(name in wanted for name in fields):
                    require_room(self.path, stop - start)
                    file.seek(start)
                    if int.from_bytes(file.read(8), "little") != stop - start - 8:
                        raise ValueError("its length is not the one in the index")
                    values.update(decode(file.read(stop - start - 8), wanted))
        except _DAMAGE as error:
            raise RuntimeError(f"Record {row + 1} of the MindRecord {self.path} is damaged: {error}") from None
        return values

    def rows(self, wanted: Collection[str]) -> Iterator[dict[str, Any]]:
        """Yield some fields of all rows."""
        with open(self.path, "rb") as file:
            yield from (self.read(file, row, wanted) for row in range(len(self.spans)))


def open_shards(files: str | os.PathLike[str] | Sequence[str | os.PathLike[str]]) -> list[Shard]:
    """Open the listed files, or for one path all the shards that were written with it."""
    if isinstance(files, str | os.PathLike):
        first = Shard(os.path.abspath(files))
        paths = [os.path.join(os.path.dirname(first.path), name) for name in first.design.names]
        if len(paths) > 1 and not any(os.path.exists(path) and os.path.samefile(path, first.path) for path in paths):
            raise RuntimeError(
                f"The MindRecord {first.path} was written as one of {first.design.names}, and has been renamed. "
                "Give the files those names again, or pass a list of them all."
            )
        shards = [first] if len(paths) < 2 else [first if path == first.path else Shard(path) for path in paths]
    else:
        shards = [Shard(os.path.abspath(path)) for path in files]
    if not shards:
        raise ValueError("The list of MindRecord files must not be empty.")
    for shard in shards:
        if shard.design.format.schema != shards[0].design.format.schema:
            raise RuntimeError(f"The MindRecords {shards[0].path} and {shard.path} have different schemas.")
    return shards


class ShardWriter:
    """Writes a file and its index in a hidden folder, from which `publish` moves them to `path`."""

    def __init__(self, path: str, design: Design, number: int) -> None:
        self.path, self.design, self.number, self.count = path, design, number, 0
        self._folder = tempfile.TemporaryDirectory(prefix=".mindrecord-", dir=os.path.dirname(path))
        self._draft = os.path.join(self._folder.name, "draft")
        self._pages: list[dict[str, Any]] = []
        self._raw: dict[str, Any] = {}
        self._blob: dict[str, Any] = {}
        self._groups = 0
        Path(self._draft).touch()
        keys = [f"INC_{position}" for position in range(len(design.index_fields))]
        columns = [f"{name} INT NOT NULL" for name in ("ROW_ID", *_PLACES.split())]
        for key, name in zip(keys, design.index_fields):
            columns += [f"{key} INT", f'"{name}_0" {_SQL_TYPES[design.format.schema[name]["type"]]}']
        self._insert = f"INSERT INTO INDEXES VALUES ({', '.join('?' * len(columns))})"
        with self._index() as index:
            index.execute(f"CREATE TABLE INDEXES({', '.join(columns)}, PRIMARY KEY({', '.join(['ROW_ID', *keys])}))")
            index.execute("CREATE TABLE SHARD_NAME(NAME TEXT NOT NULL)")
            index.execute("INSERT INTO SHARD_NAME VALUES (?)", [os.path.basename(path)])
        self._entries: list[list[Any]] = []

    @contextlib.contextmanager
    def _index(self) -> Iterator[sqlite3.Connection]:
        with contextlib.closing(sqlite3.connect(self._draft + ".db")) as index, index:
            index.execute("PRAGMA synchronous = OFF")
            yield index

    def _flush_index(self) -> None:
        with self._index() as index:
            index.executemany(self._insert, self._entries)
        self._entries = []

    def _new_page(self, kind: str, number: int) -> dict[str, Any]:
        page = {"page_id": len(self._pages), "page_type": kind, "page_type_id": number, "shard_id": self.number}
        self._pages.append(page | {"start_row_id": 0, "end_row_id": 0, "page_size": 0, "row_group_ids": []})
        if len(self._pages) * _HEADER_BYTES_PER_PAGE + len(self._header([])) > self.design.header_size:
            raise RuntimeError("The header has no room for more pages. Use 'set_header_size' or 'set_page_size'.")
        return self._pages[-1]

    def _make_room(self, raw: int, blob: int) -> None:
        is_raw_full, is_blob_full = [
            not page or page["page_size"] + 8 + size > self.design.page_size
            for page, size in ((self._raw, raw), (self._blob, blob))
        ]
        if is_raw_full:
            self._raw = self._new_page("RAW_DATA", self._raw.get("page_type_id", -1) + 1)
        if is_raw_full or is_blob_full:
            self._blob = self._new_page("BLOB_DATA", self._groups)
            self._blob.update(start_row_id=self.count, row_group_ids=[{"id": 0, "offset": 0}])
            self._raw["row_group_ids"].append({"id": self._groups, "offset": self._raw["page_size"]})
            self._groups += 1

    def _put(self, file: BinaryIO, page: dict[str, Any], record: bytes) -> list[int]:
        start, page["page_size"] = page["page_size"], page["page_size"] + 8 + len(record)
        file.seek(self.design.header_size + page["page_id"] * self.design.page_size + start)
        file.write(len(record).to_bytes(8, "little") + record)
        return [page["page_id"], start, page["page_size"]]

    def write(self, rows: Sequence[tuple[dict[str, Any], bytes, bytes]]) -> None:
        """Add encoded rows, each of which fits a page."""
        with open(self._draft, "r+b") as file:
            for plain, raw, blob in rows:
                self._make_room(len(raw), len(blob))
                places = [*self._put(file, self._raw, raw), self._groups - 1, *self._put(file, self._blob, blob)]
                self._entries.append(
                    [self.count, *places, *[x for f in self.design.index_fields for x in (0, plain[f])]]
                )
                self.count = self._blob["end_row_id"] = self.count + 1
        if len(self._entries) > 1000:
            self._flush_index()

    def _header(self, pages: list[dict[str, Any]]) -> bytes:
        design, form = self.design, self.design.format
        header = {
            "header_size": design.header_size,
            "index_fields": [{"index_field": name, "schema_id": 0} for name in design.index_fields],
            "page": pages or None,
            "page_size": design.page_size,
            "compression_size": 0,
            "schema": [{"blob_fields": form.blob_fields, "desc": design.description, "schema": form.schema}],
            "shard_addresses": design.names,
            "shard_id": self.number,
            "statistics": None,
            "version": "3.0",
        }
        text = json.dumps(header, ensure_ascii=False, separators=(",", ":")).encode()
        return len(text).to_bytes(8, "little") + text

    def finish(self) -> None:
        """Complete the draft."""
        self._flush_index()
        with open(self._draft, "r+b") as file:
            file.write(self._header(self._pages))
            file.flush()
            os.fsync(file.fileno())

    def publish(self) -> None:
        """Replace whatever is at `path` with the finished draft."""
        for suffix in ("", ".db"):
            os.replace(self._draft + suffix, self.path + suffix)
        self._folder.cleanup()
