"""Rows for MindRecord files.

`written.mindrecord` holds them as MindSpore 2.10.0 wrote them. Running this file with its Python writes it again.
"""

from pathlib import Path

import numpy as np

from mindspore.mindrecord import FileWriter

WRITTEN = Path(__file__).with_name("written.mindrecord")
SCHEMA = {
    "id": {"type": "int32"},
    "score": {"type": "float64"},
    "name": {"type": "string"},
    "data": {"type": "bytes"},
    "tokens": {"type": "int64", "shape": [-1]},
    "matrix": {"type": "float32", "shape": [-1, 2]},
}
EDGES = [0, -1, 127, 128, -128, -129, 2**15, -(2**15), 2**31 - 1, 2**31, -(2**31) - 1, 2**63 - 1, -(2**63)]


def records(count, size=1):
    return [
        {
            "id": number,
            "score": number / 3,
            "name": "世" * size * (number % 7),
            "data": bytes([number, 0]) * size * (number % 11 + 1),
            "tokens": np.array(EDGES[number % 5 :]),
            "matrix": np.full((number % 3 + 1, 2), number / 4, np.float32),
        }
        for number in range(count)
    ]


def write(path, rows, shards=1, overwrite=False):
    writer = FileWriter(str(path), shards, overwrite)
    writer.add_schema(SCHEMA, "rows for tests")
    writer.set_header_size(2**14)
    writer.set_page_size(2**15)
    writer.write_raw_data(rows)
    writer.commit()


if __name__ == "__main__":
    write(WRITTEN, records(5), overwrite=True)
