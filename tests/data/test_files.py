"""Sources that read folders and files as people have them."""

import gzip
import json
import struct

import numpy as np
import pytest
from PIL import Image

import mindspore.dataset as ds
from mindspore.dataset import vision
from tests.data.helpers import arrays, column, rows

ORANGE = Image.new("RGB", (40, 48), (255, 153, 0))


def test_a_folder_with_litter_and_every_kind_of_image(tmp_path):
    root = tmp_path / "données"
    for name in ("猫", "dog", ".ipynb_checkpoints", "__MACOSX"):
        (root / name).mkdir(parents=True)
    for name in (".DS_Store", "dog/.DS_Store", "dog/._1.JPG", "dog/Thumbs.db", "dog/notes.txt", "__MACOSX/1.jpg"):
        (root / name).write_bytes(b"litter")
    for name, mode in {"1.JPG": "RGB", "2.jpeg": "CMYK", "3.png": "P", "4.PNG": "RGBA", "5.bmp": "RGB"}.items():
        ORANGE.convert(mode).save(root / "dog" / name)
    Image.new("L", (40, 48), 90).save(root / "猫/é.jpg")
    Image.new("LA", (40, 48), (90, 9)).save(root / "猫/ü.png")
    Image.fromarray(np.full((48, 40), 90 * 257, np.uint16)).save(root / "猫/深.png")
    dataset = ds.ImageFolderDataset(root, shuffle=False, decode=True)
    assert (dataset.get_class_indexing(), column(dataset, 1)) == ({"dog": 0, "猫": 1}, [0] * 5 + [1] * 3)
    expected = np.broadcast_to(np.array([(255, 153, 0)] * 5 + [(90, 90, 90)] * 3)[:, None, None], (8, 48, 40, 3))
    np.testing.assert_allclose(np.array(arrays(dataset), int), expected, atol=2)
    assert column(ds.ImageFolderDataset(root, extensions=[".jpg"], class_indexing={"dog": 7}), 1) == [7]


@pytest.mark.parametrize("steps", [[vision.Decode()], [vision.Decode(True)], [vision.Decode(), vision.Crop((0, 0), 4)]])
@pytest.mark.parametrize("kept", [0, 0.1, 0.8])
@pytest.mark.parametrize("name", ["broken.jpg", "broken.png"])
def test_a_broken_image_names_its_file(tmp_path, steps, kept, name):
    path = tmp_path / "a" / name
    path.parent.mkdir()
    Image.fromarray(np.random.default_rng(0).integers(256, size=(64, 64, 3), dtype=np.uint8)).save(path)
    path.write_bytes(path.read_bytes()[: int(kept * path.stat().st_size)])
    with pytest.raises(RuntimeError, match=name):
        rows(ds.ImageFolderDataset(tmp_path).shuffle(2).map(steps))


def test_saving_tells_image_files_from_small_numbers(tmp_path):
    images = ds.ImageFolderDataset(write(tmp_path, {"in/a/1.png": None}) / "in")
    ds.zip((images, ds.NumpySlicesDataset({"mask": np.uint8([[1, 255, 0]])}))).save(tmp_path / "rows")
    saved = ds.MindDataset(tmp_path / "rows").map(vision.Decode(), "image")
    assert rows(saved) == [[np.asarray(ORANGE).tolist(), 0, [1, 255, 0]]]


def test_a_folder_without_classes_says_so(tmp_path):
    ORANGE.save(tmp_path / "1.jpg")
    with pytest.raises(RuntimeError, match="one for each class"):
        len(ds.ImageFolderDataset(tmp_path))


@pytest.mark.parametrize(("suffix", "pack"), [("", bytes), (".gz", gzip.compress)])
def test_mnist(tmp_path, suffix, pack):
    images = np.random.default_rng(0).integers(256, size=(3, 28, 28, 1), dtype=np.uint8)
    path, content = (
        tmp_path / f"train-images-idx3-ubyte{suffix}",
        struct.pack(">4I", 2051, 3, 28, 28) + images.tobytes(),
    )
    path.write_bytes(pack(content))
    (tmp_path / f"train-labels-idx1-ubyte{suffix}").write_bytes(pack(struct.pack(">2I3B", 2049, 3, 7, 8, 9)))
    dataset = ds.FashionMnistDataset(tmp_path, shuffle=False).batch(3)
    assert (rows(dataset), dataset.output_types()) == ([[images.tolist(), [7, 8, 9]]], [np.uint8, np.uint32])
    path.write_bytes(pack(content)[:-20])
    with pytest.raises(RuntimeError, match=path.name):
        len(ds.MnistDataset(tmp_path))
    with pytest.raises(RuntimeError, match="no files"):
        len(ds.MnistDataset(tmp_path, "test"))


@pytest.mark.parametrize(
    ("kind", "name", "labels"),
    [(ds.Cifar10Dataset, "data_batch_1.bin", [4]), (ds.Cifar100Dataset, "train.bin", [4, 77])],
)
def test_cifar(tmp_path, kind, name, labels):
    planes = np.random.default_rng(0).integers(256, size=(3, 32, 32), dtype=np.uint8)
    (tmp_path / name).write_bytes(bytes(labels) + planes.tobytes())
    assert rows(kind(tmp_path, "train")) == [[planes.transpose(1, 2, 0).tolist(), *labels]]


def test_annotated_images(tmp_path):
    for folder in ("JPEGImages", "Annotations", "ImageSets/Main"):
        (tmp_path / folder).mkdir(parents=True)
    images = tmp_path / "JPEGImages"
    ORANGE.save(images / "1.jpg")
    box = "<bndbox><xmin>2</xmin><ymin>3</ymin><xmax>9</xmax><ymax>11</ymax></bndbox>"
    (tmp_path / "Annotations/1.xml").write_text(f"<a><object><name>x</name><difficult>1</difficult>{box}</object></a>")
    (tmp_path / "ImageSets/Main/train.txt").write_bytes(b"1\r\n\r\n")
    assert rows(ds.VOCDataset(tmp_path, "Detection"))[0][1:] == [[[2, 3, 7, 8]], [[0]], [[1]], [[0]]]
    objects = [{"image_id": 1, "bbox": [2, 3, 7, 8], "category_id": 5, "iscrowd": 0}]
    (tmp_path / "coco.json").write_text(
        json.dumps({"images": [{"id": 1, "file_name": "1.jpg"}], "annotations": objects})
    )
    assert rows(ds.CocoDataset(images, tmp_path / "coco.json"))[0][1:] == [[[2, 3, 7, 8]], [[5]], [[0]]]
    (images / "list_attr_celeba.txt").write_text("1\nyoung old\n1.jpg  1 -1\n")
    assert column(ds.CelebADataset(images), 1) == [[1, 0]]


@pytest.mark.parametrize("mark", ["", "\ufeff"])
@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
def test_text_and_csv_however_they_were_saved(tmp_path, mark, end):
    path = tmp_path / "données [1].csv"
    lines = ["n,text,score", '1,"é, ""b""\nc",0.5', "", ",,", "2.0,世界,1e3"]
    path.write_bytes((mark + end.join(lines)).encode())
    dataset = ds.CSVDataset(path, column_defaults=[0, "", 0.0], shuffle=False)
    assert (dataset.get_col_names(), rows(dataset)) == (
        ["n", "text", "score"],
        [[1, 'é, "b"\nc', 0.5], [2, "世界", 1000]],
    )
    assert column(ds.TextFileDataset(path, shuffle=False)) == [line for line in "\n".join(lines).split("\n") if line]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"a,b\n1,2\n3\n", "Line 3 of .*bad.csv has 1 fields"),
        (b'a,b\n1,"2\n', "bad.csv is not valid CSV"),
        (b"a,b\n1,2\n1,x\n", "record 2 of .*bad.csv: column 'b' must hold int32"),
        (b"", "bad.csv is empty"),
        (b"a;b\n1;2\n", "field_delim"),
        ("a,b\n1,2\n".encode("utf-16"), "bad.csv is not UTF-8"),
    ],
)
def test_a_bad_csv_names_its_file_and_the_cause(tmp_path, content, message):
    (tmp_path / "bad.csv").write_bytes(content)
    with pytest.raises(RuntimeError, match=message):
        rows(ds.CSVDataset(tmp_path / "bad.csv", column_defaults=[0, 0]))


def test_files_are_shuffled_and_sharded(tmp_path):
    for name in "abcd":
        (tmp_path / f"{name}.txt").write_text("".join(f"{name}{n}\n" for n in range(5)))
    pattern, everything = str(tmp_path / "*.txt"), [f"{name}{n}" for name in "abcd" for n in range(5)]
    shards = [column(ds.TextFileDataset(pattern, num_shards=2, shard_id=shard)) for shard in (0, 1)]
    assert sorted(shards[0] + shards[1]) == everything != shards[0] + shards[1]
    assert "".join(line[1] for line in column(ds.TextFileDataset(pattern, shuffle=ds.Shuffle.FILES))) == "01234" * 4


def write(root, files):
    """Make files from their texts; None stands for an image."""
    for name, text in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        ORANGE.save(root / name) if text is None else (root / name).write_text(text, "utf-8")
    return root


def csv(root, text, defaults):
    return ds.CSVDataset(write(root, {"a.csv": text}) / "a.csv", column_defaults=defaults, shuffle=False)


def clue(root, label):
    line = json.dumps({"sentence1": "a", "sentence2": "b", "label": label})
    return ds.CLUEDataset(write(root, {"a.json": line}) / "a.json").project("label")


def voc(root, objects, task="Detection", **options):
    files = {f"ImageSets/{kind}/train.txt": "\n".join(objects) for kind in ("Main", "Segmentation")}
    for stem, (name, box, flag) in objects.items():
        corners = "".join(f"<{key}>{n}</{key}>" for key, n in zip(("xmin", "ymin", "xmax", "ymax"), box))
        item = f"<object><name>{name}</name><truncated>{flag}</truncated><bndbox>{corners}</bndbox></object>"
        files |= {f"JPEGImages/{stem}.jpg": None, f"Annotations/{stem}.xml": f"<a>{item}</a>"}
    dataset = ds.VOCDataset(write(root, files), task, shuffle=False, extra_metadata=True, **options)
    return dataset.rename("_meta-filename", "name").project(["label", "truncate", "name"])


def coco(root, task, column, **item):
    document = {"images": [{"id": 1, "file_name": "a/1.jpg"}], "annotations": [{"image_id": 1} | item]}
    write(root, {"a/1.jpg": None, "coco.json": json.dumps(document)})
    dataset = ds.CocoDataset(root, root / "coco.json", task, extra_metadata=True)
    return dataset.rename("_meta-filename", "name").project([column, "name"])


def celeba(root, text, **options):
    files = {"1.jpg": None, "2.jpg": None, "list_attr_celeba.txt": text, "list_eval_partition.txt": "1.jpg 0"}
    return ds.CelebADataset(write(root, files), shuffle=False, **options).project("attr")


def manifest(root, **options):
    line = json.dumps({"source": str(root / "1.jpg"), "usage": "TRAIN", "annotation": [{"name": "x"}]})
    return ds.ManifestDataset(write(root, {"1.jpg": None, "m.json": line}) / "m.json", **options).project("label")


def folder(root, other="a/2.jpg", **options):
    return ds.ImageFolderDataset(write(root, {"a/1.jpg": None, other: None}), **options).project("label")


def dangling(root):
    dataset = folder(root)
    (root / "a/3.jpg").symlink_to(root / "gone.jpg")
    return dataset


BOX = (0, 1, 4, 5)
READINGS = {
    "csv-floats": (lambda p: csv(p, "a\n.0\n5.\n-inf", [0.0]), [[0], [5], [-np.inf]]),
    "csv-whole": (lambda p: csv(p, "a\n2.00\n1e3\n-2147483648", [0]), [[2], [1000], [-(2**31)]]),
    "csv-few-defaults": (lambda p: csv(p, "a,b\n1,2", [0]), [[1, "2"]]),
    "csv-quoted-nothing": (lambda p: csv(p, 'a\n""\n\nx', None), [[""], ["x"]]),
    "clue-negative": (lambda p: clue(p, -1), [[-1]]),
    "imdb-lines": (
        lambda p: ds.IMDBDataset(write(p, {"test/pos/1.txt": "so\ngood\n", "test/neg/.keep": ""}), "test"),
        [["so\ngood", 1]],
    ),
    "voc-subfolder": (
        lambda p: voc(p, {"s/1": ("z", BOX, 1), "1": ("a", BOX, 0)}),
        [[[[1]], [[1]], "s/1"], [[[0]], [[0]], "1"]],
    ),
    "voc-loose": (
        lambda p: voc(p, {"1": ("\n z\n", BOX, "Unspecified"), "2": ("", BOX, 0)}, class_indexing={"z": 3}),
        [[[[3]], [[0]], "1"]],
    ),
    "coco-no-crowd": (lambda p: coco(p, "Detection", "iscrowd", bbox=BOX, category_id=1), [[[[0]], "a/1"]]),
    "coco-no-shape": (lambda p: coco(p, "Stuff", "segmentation", segmentation=[]), [[[], "a/1"]]),
    "celeba-signs": (lambda p: celeba(p, "1\na b c\n1.jpg +1 1.0 -1"), [[[1, 1, 0]]]),
    "manifest": (lambda p: manifest(p, class_indexing={"x": 4, "y": 0}), [[4]]),
    "folder-hidden-copy": (lambda p: folder(p, "a/.ipynb_checkpoints/1.jpg"), [[0]]),
    "folder-nested-left-out": (lambda p: folder(p, "a/b/2.jpg", extensions=[".jpg"]), [[0]]),
}
REFUSALS = {
    "csv-overflow": (lambda p: csv(p, "a\n1e50", [0.0]), RuntimeError, "must hold float32"),
    "csv-large": (lambda p: csv(p, "a\n2147483648", [0]), RuntimeError, "must hold int32"),
    "csv-fraction": (lambda p: csv(p, "a\n1.5", [0]), RuntimeError, "must hold int32"),
    "csv-underscore": (lambda p: csv(p, "a\n2020_01", [0]), RuntimeError, "must hold int32"),
    "csv-default": (lambda p: csv(p, "a\n1", [None]), TypeError, "column_defaults"),
    "clue-null": (lambda p: clue(p, None), RuntimeError, "a.json: 'label' must be"),
    "voc-reversed": (lambda p: voc(p, {"1": ("z", BOX[::-1], 0)}), RuntimeError, "1.xml.*ends before"),
    "voc-no-class": (lambda p: voc(p, {"1": ("z", BOX, 0)}, class_indexing={"y": 0}), RuntimeError, "no images"),
    "voc-task": (lambda p: voc(p, {"1": ("z", BOX, 0)}, "Segmentation", class_indexing={}), ValueError, "Detection"),
    "coco-ids": (lambda p: coco(p, "Stuff", "iscrowd", image_id="1"), RuntimeError, "no images"),
    "coco-no-box": (lambda p: coco(p, "Detection", "bbox"), RuntimeError, "coco.json.*lacks the key 'bbox'"),
    "coco-null": (lambda p: coco(p, "Detection", "bbox", bbox=[None, 1, 2, 3]), RuntimeError, "lists of numbers"),
    "coco-packed": (lambda p: coco(p, "Stuff", "iscrowd", segmentation={"counts": "a"}), RuntimeError, "compressed"),
    "celeba-no-count": (lambda p: celeba(p, "a\n1.jpg 1\n2.jpg 1"), RuntimeError, "number of images"),
    "celeba-ragged": (lambda p: celeba(p, "2\na\n1.jpg 1\n2.jpg 1 1"), RuntimeError, "numbers of attributes"),
    "celeba-no-part": (lambda p: celeba(p, "1\na\n2.jpg 1", usage="train"), RuntimeError, "partition.*2.jpg"),
    "manifest-usage": (lambda p: manifest(p, usage="eval"), RuntimeError, "no images"),
    "folder-nested": (lambda p: folder(p, "a/b/c/2.jpg"), RuntimeError, "directly in their class's folder"),
    "folder-misspelt": (lambda p: folder(p, class_indexing={"a": 0, "A": 1}), RuntimeError, r"names \['A'\]"),
    "folder-fraction": (lambda p: folder(p, class_indexing={"a": 0.5}), TypeError, "class_indexing"),
    "folder-dangling": (dangling, (OSError, RuntimeError), "3.jpg"),
}


@pytest.mark.parametrize("name", READINGS)
def test_unusual_files_are_read(tmp_path, name):
    make, expected = READINGS[name]
    assert rows(make(tmp_path)) == expected


@pytest.mark.parametrize("name", REFUSALS)
def test_files_that_would_be_misread_are_refused(tmp_path, name):
    make, error, message = REFUSALS[name]
    with pytest.raises(error, match=message):
        rows(make(tmp_path))
