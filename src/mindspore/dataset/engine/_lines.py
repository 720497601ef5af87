"""Text files, which are UTF-8 with or without a byte-order mark, and have any kind of line ending."""

from __future__ import annotations

import codecs
from collections.abc import Iterator

from mindspore.dataset._checks import Location


class Lines:
    """Iterates over a file's lines, with their endings. `offset` is the byte after the last line given."""

    def __init__(self, path: Location) -> None:
        self.path, self.number = path, 0
        with open(path, "rb") as file:
            self.offset = len(codecs.BOM_UTF8) * (file.read(3) == codecs.BOM_UTF8)

    def __iter__(self) -> Iterator[str]:
        try:
            with open(self.path, encoding="utf-8-sig", newline="") as file:
                for line in file:
                    self.offset, self.number = self.offset + len(line.encode()), self.number + 1
                    yield line
        except UnicodeDecodeError as error:
            raise RuntimeError(f"The file {self.path} is not UTF-8 text ({error.reason}). Save it as UTF-8.") from None


def read(path: Location) -> list[str]:
    """List the lines that are not blank, without their endings."""
    return [line.rstrip("\r\n") for line in Lines(path) if line.strip()]
