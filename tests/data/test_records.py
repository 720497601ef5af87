"""MindRecord and TFRecord files."""

import contextlib
import gzip
import json
import random
import sqlite3
import zlib

import numpy as np
import pytest

import mindspore as ms
import mindspore.dataset as ds
from mindspore.dataset.engine import _tfrecord
from mindspore.mindrecord import FileReader, FileWriter
from tests.data.helpers import column, rows
from tests.data.record_cases import SCHEMA, WRITTEN, records, write
from tests.data.tfrecords import EXAMPLES, masked_crc


def read(files):
    return sorted(FileReader(files).get_next(), key=lambda row: row["id"])


def test_reads_what_mindspore_wrote():
    np.testing.assert_equal(read(WRITTEN), records(5))
    row = next(ds.MindDataset(WRITTEN, shuffle=False).skip(2).create_dict_iterator(output_numpy=True))
    assert [(name, value.dtype.str, value.shape) for name, value in row.items()] == [
        ("data", "|S6", (1,)),
        ("id", "<i4", ()),
        ("matrix", "<f4", (3, 2)),
        ("name", "<U2", ()),
        ("score", "<f8", ()),
        ("tokens", "<i8", (11,)),
    ]
    assert row["data"].tobytes() == records(3)[2]["data"]


def test_writes_what_mindspore_wrote(tmp_path):
    def contents(path):
        data = path.read_bytes()
        header = json.loads(data[8 : 8 + int.from_bytes(data[:8], "little")])
        pages = {
            page["page_type"]: (data[2**14 + 2**15 * page.pop("page_id") :][: page["page_size"]], page)
            for page in header.pop("page")
        }
        with contextlib.closing(sqlite3.connect(f"file:{path}.db?immutable=1", uri=True)) as index:
            entries = [row[2:5] + row[6:] for row in index.execute("SELECT * FROM INDEXES")]
        del header["compression_size"]
        return header, pages["BLOB_DATA"], pages["RAW_DATA"][1] | {"page_size": 0}, [entry[2:] for entry in entries]

    write(tmp_path / WRITTEN.name, records(5))
    assert contents(tmp_path / WRITTEN.name) == contents(WRITTEN)


def test_shards_and_many_pages(tmp_path):
    expected = records(90, 600)
    write(tmp_path / "é", expected[:80], 11)
    writer = FileWriter.open_for_append(tmp_path / "é00")
    for row in expected[80:]:
        writer.write_raw_data([row])
    writer.commit()
    assert sorted(path.name for path in tmp_path.iterdir()) == [
        f"é{n:02}{end}" for n in range(11) for end in ("", ".db")
    ]
    np.testing.assert_equal(read(tmp_path / "é07"), expected)
    assert len(ds.MindDataset([tmp_path / "é00", tmp_path / "é10"])) in (16, 17)
    shards = [ds.MindDataset(tmp_path / "é00", ["id"], None, True, 4, n, None, {"id": -1}, 2) for n in range(4)]
    assert sorted(number for shard in shards for number in column(shard)) == [-1, -1, *range(90)]


def test_files_stay_whole_until_the_commit(tmp_path):
    path = tmp_path / "rows"
    write(path, records(2))
    with pytest.raises(RuntimeError, match="overwrite=True"):
        write(path, records(3))
    writer = FileWriter(path, overwrite=True)
    writer.add_schema(SCHEMA)
    writer.write_raw_data(records(3))
    assert len(read(path)) == 2
    writer.commit()
    assert len(read(path)) == 3


@pytest.mark.parametrize(
    ("change", "error"),
    [
        ({"id": 2**31}, ValueError),
        ({"id": 0.5}, TypeError),
        ({"name": 3}, TypeError),
        ({"matrix": np.ones(3)}, ValueError),
        ({"data": bytes(2**15)}, RuntimeError),
    ],
)
def test_a_row_that_does_not_fit_is_refused(tmp_path, change, error):
    with pytest.raises(error):
        write(tmp_path / "rows", [records(1)[0] | change])


def test_a_dataset_can_be_saved(tmp_path):
    dataset = ds.NumpySlicesDataset(
        {"a": np.uint32([2**32 - 1, 2]), "b": np.ones((2, 2, 3), np.uint8), "c": ["é", ""]}, shuffle=False
    )
    dataset.save(tmp_path / "rows", 2)
    assert rows(ds.MindDataset(tmp_path / "rows0", shuffle=False)) == rows(dataset)


def test_a_graph(tmp_path):
    numbers, vector = {"type": "int64"}, {"type": "int32", "shape": [-1]}
    writer = FileWriter(tmp_path / "graph")
    ids = dict.fromkeys(["first_id", "second_id", "third_id", "type"], numbers) | {"attribute": {"type": "string"}}
    writer.add_schema(ids | dict.fromkeys(["node_feature_index", "edge_feature_index", "node_feature_1"], vector))
    items = [*[(n, 0, 0, 1, "n") for n in (1, 2, 3)], (7, 1, 2, 0, "e"), (8, 1, 3, 0, "e"), (9, 2, 3, 0, "e")]
    features = {"node_feature_index": [1], "edge_feature_index": [-1]}
    writer.write_raw_data([dict(zip(ids, item), **features, node_feature_1=[item[0], 5]) for item in items])
    writer.commit()
    graph = ds.GraphData(tmp_path / "graph")
    assert graph.get_all_neighbors(graph.get_all_nodes(1), 1).tolist() == [[1, 2, 3], [2, 3, -1], [3, -1, -1]]
    assert graph.get_node_feature([2, -1], [1])[0].tolist() == [[2, 5], [0, 0]]
    assert graph.get_sampled_neighbors([2], [2, 1], [1, 1]).tolist() == [[2, 3, 3, -1, -1]]
    assert graph.get_neg_sampled_neighbors([2], 2, 1).tolist() == [[2, 1, 1]]


@pytest.mark.parametrize("size", [0, 1, 3, 4, 5, 1023, 1024, 1025, 1027, 3000, 262144 + 1030])
def test_checksums(size):
    data = random.Random(size).randbytes(size)
    assert _tfrecord.checksum(data) == masked_crc(data)


@pytest.mark.parametrize(("compression", "pack"), [(None, bytes), ("GZIP", gzip.compress), ("ZLIB", zlib.compress)])
def test_tfrecords(tmp_path, compression, pack):
    (tmp_path / "rows").write_bytes(pack(EXAMPLES))

    def load(**options):
        return ds.TFRecordDataset(tmp_path / "rows", shuffle=False, compression_type=compression, **options)

    assert rows(load())[1] == [[1, 2, 3, 4], [1], list("é".encode())]
    schema = ds.Schema()
    schema.add_column("text", "string", [])
    schema.add_column("floats", ms.float32, [2, -1])
    assert rows(load(schema=schema))[1] == ["é", [[1, 2], [3, 4]]]
    shards = [load(columns_list=["id"], num_shards=2, shard_id=1, shard_equal_rows=equal) for equal in (False, True)]
    assert list(map(column, shards)) == [[[3], [4]], [[3], [4], [0]]]


def test_a_renamed_shard_is_not_taken_for_its_namesakes(tmp_path):
    writer = FileWriter(tmp_path / "a", 2)
    writer.add_schema({"x": {"type": "int32"}})
    writer.write_raw_data([{"x": 1}, {"x": 2}])
    writer.commit()
    for suffix in ("", ".db"):
        (tmp_path / f"b1{suffix}").write_bytes((tmp_path / f"a1{suffix}").read_bytes())
    for opener in (ds.MindDataset, FileWriter.open_for_append):
        with pytest.raises(RuntimeError, match="renamed"):
            opener(tmp_path / "b1")
    assert rows(ds.MindDataset([tmp_path / "b1"])) == [[2]]


def test_two_writers_do_not_share_a_name(tmp_path):
    writers = [FileWriter(tmp_path / "a") for _ in range(2)]
    for number, writer in enumerate(writers):
        writer.add_schema({"x": {"type": "int32"}})
        writer.write_raw_data([{"x": number}])
    writers[0].commit()
    with pytest.raises(RuntimeError, match="exists"):
        writers[1].commit()
    assert rows(ds.MindDataset(tmp_path / "a")) == [[0]]
    (tmp_path / "a").unlink()
    (tmp_path / "a.db").unlink()
    writers[1].commit()
    assert rows(ds.MindDataset(tmp_path / "a", padded_sample={"x": -1}, num_padded=1, shuffle=False)) == [[1], [-1]]
    with pytest.raises(RuntimeError, match="needs 'num_padded'"):
        ds.MindDataset(tmp_path / "a", padded_sample={"x": -1})
