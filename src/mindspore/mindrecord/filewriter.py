"""Writing MindRecord files."""

from __future__ import annotations

import enum
import itertools
import os
from collections.abc import Mapping, Sequence
from typing import Any

from mindspore.mindrecord._rows import RowFormat
from mindspore.mindrecord._shards import Design, ShardWriter, open_shards
from sporeling.base import check


class MSRStatus(enum.IntEnum):
    """What the writer's methods return. They raise rather than fail."""

    SUCCESS = 0
    FAILED = 1


SUCCESS, FAILED = MSRStatus


class FileWriter:
    """Writes rows to `file_name`, or to `shard_num` files whose names add a number to it.

    Nothing appears under those names before `commit`, so files that are overwritten stay whole until then.
    """

    def __init__(self, file_name: str | os.PathLike[str], shard_num: int = 1, overwrite: bool = False) -> None:
        path, count = os.path.abspath(file_name), int(check.number("FileWriter", "shard_num", shard_num, 1, 1000))
        if not os.path.isdir(os.path.dirname(path)):
            raise RuntimeError(f"For 'FileWriter', the folder {os.path.dirname(path)} does not exist.")
        self._paths = [path] if count == 1 else [f"{path}{number:0{len(str(count - 1))}}" for number in range(count)]
        self._overwrite = check.boolean("FileWriter", "overwrite", overwrite)
        self._format: RowFormat | None = None
        self._description, self._header_size, self._page_size = "", 2**24, 2**25
        self._index_fields: list[str] = []
        self._writers: list[ShardWriter] = []
        self._is_committed = False

    @classmethod
    def open_for_append(cls, file_name: str | os.PathLike[str]) -> FileWriter:
        """Return a writer that already holds the rows of a file and of its fellow shards."""
        shards = open_shards(file_name)
        writer, design = cls(file_name, overwrite=True), shards[0].design
        writer._paths = [shard.path for shard in shards]
        writer._format, writer._description, writer._index_fields, writer._header_size, writer._page_size, _ = design
        for shard, target in zip(shards, writer._start()):
            rows = map(design.format.encode, shard.rows(design.format.schema))
            while group := list(itertools.islice(rows, 256)):
                target.write(group)
        return writer

    def _require_unstarted(self, op: str) -> None:
        if self._writers:
            raise RuntimeError(f"For 'FileWriter', '{op}' must come before the first rows.")

    def add_schema(self, content: Mapping[str, Any], desc: str | None = None) -> int:
        """Describe the fields: each by a "type", and an array of numbers also by a "shape", which may have a -1."""
        if self._format is not None:
            raise RuntimeError("For 'FileWriter', there can be only one schema.")
        self._format, self._description = RowFormat(content), desc or ""
        return 0

    def add_index(self, index_fields: Sequence[str]) -> MSRStatus:
        """Choose the numbers and strings to copy into the index. By default they all are."""
        self._require_unstarted("add_index")
        allowed = self._format.plain_fields if self._format else []
        if not isinstance(index_fields, tuple | list) or not set(index_fields) <= set(allowed):
            raise ValueError(f"For 'add_index', 'index_fields' must be a list among {allowed}, but got {index_fields}.")
        self._index_fields = list(dict.fromkeys([*self._index_fields, *index_fields]))
        return SUCCESS

    def _size(self, name: str, value: int, least: int, most: int) -> int:
        self._require_unstarted(f"set_{name}")
        if check.number(f"set_{name}", name, check.integer(f"set_{name}", name, value), least, most) % 4:
            raise ValueError(f"For 'set_{name}', '{name}' must be a multiple of 4, but got {value}.")
        return int(value)

    def set_header_size(self, header_size: int) -> MSRStatus:
        """Set the bytes kept for the header, from 16 KiB to 128 MiB."""
        self._header_size = self._size("header_size", header_size, 2**14, 2**27)
        return SUCCESS

    def set_page_size(self, page_size: int) -> MSRStatus:
        """Set the bytes of a page, from 32 KiB to 256 MiB. Each row must fit into one."""
        self._page_size = self._size("page_size", page_size, 2**15, 2**28)
        return SUCCESS

    def _require_free_names(self) -> None:
        for path in () if self._overwrite else self._paths:
            if os.path.exists(path) or os.path.exists(path + ".db"):
                raise RuntimeError(f"For 'FileWriter', {path} exists. Remove it, or pass overwrite=True.")

    def _start(self) -> list[ShardWriter]:
        if self._format is None or self._is_committed:
            raise RuntimeError("For 'FileWriter', rows go after 'add_schema' and before 'commit'.")
        if not self._writers:
            self._require_free_names()
            fields, names = self._index_fields or self._format.plain_fields, list(map(os.path.basename, self._paths))
            design = Design(self._format, self._description, fields, self._header_size, self._page_size, names)
            self._writers = [ShardWriter(path, design, number) for number, path in enumerate(self._paths)]
        return self._writers

    def write_raw_data(self, raw_data: Sequence[Mapping[str, Any]], parallel_writer: bool = False) -> MSRStatus:
        """Add rows, spread evenly over the shards. If one does not match the schema, this raises and adds none."""
        if not isinstance(raw_data, tuple | list):
            raise TypeError(
                f"For 'write_raw_data', 'raw_data' must be a list of dicts, but got {type(raw_data).__name__}."
            )
        writers = self._start()
        rows = [writers[0].design.format.encode(row) for row in raw_data]
        largest = max((8 + len(record) for row in rows for record in row[1:]), default=0)
        if largest > self._page_size:
            raise RuntimeError(f"A row of {largest} bytes exceeds a page of {self._page_size}. Use 'set_page_size'.")
        (share, spare), remaining = divmod(len(rows), len(writers)), iter(rows)
        emptiest = {writer.number for writer in sorted(writers, key=lambda writer: writer.count)[:spare]}
        for writer in writers:
            if part := list(itertools.islice(remaining, share + (writer.number in emptiest))):
                writer.write(part)
        return SUCCESS

    def commit(self) -> MSRStatus:
        """Complete the files and give them their names."""
        if not self._is_committed:
            for writer in self._start():
                writer.finish()
            self._require_free_names()  # Another writer may have taken them meanwhile.
            for writer in self._writers:
                writer.publish()
            self._is_committed = True
        return SUCCESS
