"""Image transforms."""

import io

import numpy as np
import pytest
from PIL import ExifTags, Image

import mindspore.dataset as ds
from mindspore.dataset import transforms, vision as v
from mindspore.dataset.transforms import py_transforms as py_general
from mindspore.dataset.vision import c_transforms, py_transforms
from tests.data import transform_cases
from tests.data.helpers import arrays
from tests.data.transform_cases import MEAN, STD


def noise(*shape):
    return np.random.default_rng(1).integers(1, 256, shape, np.uint8)


@pytest.mark.parametrize("name", transform_cases.CASES)
def test_matches_mindspore(name):
    with np.load(transform_cases.RECORDED) as recorded:
        actual, expected = transform_cases.result(name), recorded[name]
    assert (actual.shape, actual.dtype) == (expected.shape, expected.dtype)
    np.testing.assert_allclose(actual.astype(float), expected, rtol=0, atol=1 if name.startswith("~") else 1e-6)


@pytest.mark.parametrize("shape", [(5, 7), (5, 7, 1), (5, 7, 3), (80, 90, 3), (3, 6, 3), (130, 130, 1)])
@pytest.mark.parametrize("dtype", [np.uint8, np.float32])
def test_whole_batches_equal_single_images(shape, dtype):
    count = shape[2] if len(shape) > 2 else 1
    images, mean, std = noise(5, *shape).astype(dtype), MEAN[:count], STD[:count]
    for steps in (
        [v.Normalize(mean, std), v.HWC2CHW()],
        [v.Rescale(0.3, 1.0), v.Normalize(mean, std)],
        [v.Resize((4, 6)), v.ToTensor(), v.Normalize(mean, std, is_hwc=False)],
        [v.HWC2CHW(), transforms.TypeCast("float16")],
        [v.RandomCrop((shape[0] + 2, shape[1] + 2), 1), v.RandomHorizontalFlip(1.0), v.NormalizePad(mean, std)],
    ):
        dataset = ds.NumpySlicesDataset(images, shuffle=False)
        for step in steps:
            dataset = dataset.map(step)
        (batch,) = arrays(dataset.batch(5))
        np.testing.assert_array_equal(batch, np.array(list(map(transforms.Compose(steps), images))), strict=True)


def encoded(pixels, kind="jpeg", **options):
    buffer = io.BytesIO()
    Image.fromarray(pixels).save(buffer, kind, **options)
    return np.frombuffer(buffer.getvalue(), np.uint8)


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"subsampling": 0},
        {"subsampling": 1},
        {"progressive": True},
        {"restart_marker_rows": 1},
        {"keep_rgb": True},
        {"kind": "png"},
    ],
)
def test_decoding_only_a_crop_gives_the_same_pixels(options, capfd):
    data = encoded(noise(101, 45, 3), **options)
    whole = np.asarray(Image.open(io.BytesIO(data)))
    np.testing.assert_array_equal(v.Decode()(data), whole)
    for bottom in range(3, 102, 3):
        (part,) = arrays(ds.NumpySlicesDataset(data[None]).map([v.Decode(), v.Crop((bottom - 3, 5), (3, 30))]))
        np.testing.assert_array_equal(part, whole[bottom - 3 : bottom, 5:35])
    results = []
    for transform in (v.RandomCropDecodeResize(9), transforms.Compose([v.Decode(), v.RandomResizedCrop(9)])):
        np.random.seed(0)
        results.append([transform(data) for _ in range(9)])
    np.testing.assert_array_equal(*results)
    assert not capfd.readouterr().err


@pytest.mark.parametrize("count", [1, 200])
def test_random_crops_reach_every_place_and_share_it_among_columns(count):
    image = np.arange(12, dtype=np.uint8).reshape(3, 4, 1)
    dataset = ds.NumpySlicesDataset((np.array([image] * 200),) * 2, ["image", "mask"])
    crops = np.concatenate(arrays(dataset.map(v.RandomCrop(2), "image").batch(count)))
    assert set(crops[:, 0, 0, 0].tolist()) == {0, 1, 2, 4, 5, 6}
    both = dataset.map([v.RandomCrop(2), v.RandomVerticalFlip(), v.RandomResizedCrop(3)], ["image", "mask"])
    assert all((image == mask).all() for image, mask in both.create_tuple_iterator(output_numpy=True))


RANDOM = [
    v.RandomCrop(12, 2, padding_mode=v.Border.EDGE),
    v.RandomResizedCrop(12),
    v.RandomRotation(30),
    v.RandomAffine(10, (-0.1, 0.1), (0.9, 1.1), 5),
    v.RandomPerspective(),
    v.RandomColorAdjust(0.4, 0.4, 0.4, 0.1),
    v.RandomGrayscale(0.5),
    v.RandomLighting(0.5),
    v.RandomPosterize((2, 7)),
    v.RandomSolarize(),
    v.RandomInvert(),
    v.RandomEqualize(),
    v.RandomAutoContrast(10.0),
    v.RandomAdjustSharpness(2.0),
    v.CutOut(3, 2),
    v.RandAugment(),
    v.TrivialAugmentWide(),
    *map(v.AutoAugment, v.AutoAugmentPolicy),
    v.UniformAugment([v.Invert(), v.Equalize()], 1),
    v.RandomSelectSubpolicy([[(v.Invert(), 0.5)], [(v.HorizontalFlip(), 1.0)]]),
    transforms.Compose([v.HWC2CHW(), v.RandomErasing(value=(1, 2, 3)), lambda x: x.transpose(1, 2, 0)]),
]


@pytest.mark.parametrize("transform", RANDOM, ids=lambda transform: type(transform).__name__)
@pytest.mark.parametrize("form", [np.asarray, Image.fromarray])
def test_random_transforms_vary_follow_the_seed_and_spare_their_input(transform, form):
    pixels, runs = noise(12, 12, 3), []
    for _ in range(2):
        ds.config.set_seed(3)
        runs.append(np.array([np.asarray(transform(form(pixels))) for _ in range(40)]).reshape(40, 12, 12, 3))
    np.testing.assert_array_equal(*runs)
    assert runs[0].dtype == np.uint8 and len(np.unique(runs[0], axis=0)) > 1
    np.testing.assert_array_equal(pixels, noise(12, 12, 3))


@pytest.mark.parametrize(
    "transform",
    [
        v.RandomHorizontalFlipWithBBox(1.0),
        v.RandomVerticalFlipWithBBox(1.0),
        v.ResizeWithBBox((40, 90), v.Inter.NEAREST),
        v.RandomCropWithBBox(17, 2),
        v.RandomResizedCropWithBBox(40, (0.6, 1.0), interpolation=v.Inter.NEAREST),
        v.BoundingBoxAugment(v.HorizontalFlip(), 1.0),
    ],
    ids=lambda transform: type(transform).__name__,
)
def test_boxes_stay_on_their_objects(transform):
    image = np.zeros((20, 30, 3), np.uint8)
    image[4:15, 8:23] = 255
    for _ in range(5):
        moved, ((*box, label),) = transform(image, np.array([[8, 4, 15, 11, 7]]))
        rows, columns, _ = np.nonzero(moved)
        np.testing.assert_allclose(box, [columns.min(), rows.min(), np.ptp(columns) + 1, np.ptp(rows) + 1], atol=1)
        assert label == 7


@pytest.mark.parametrize("transform", [v.MixUpBatch(), v.CutMixBatch(v.ImageBatchFormat.NHWC), v.MixUp(4, 1.0)])
def test_labels_are_mixed_as_the_images_are(transform):
    levels = np.array([1, 10, 100, 1000], np.float32)
    images, labels = transform(levels[:, None, None, None] * np.ones((9, 8, 3), np.float32), np.eye(4))
    np.testing.assert_allclose(images.mean((1, 2, 3)), labels @ levels, rtol=1e-5)
    assert not np.allclose(labels, np.eye(4))


RECOLOURING = [
    v.AdjustGamma(0.5),
    v.AdjustHue(0.2),
    v.AutoContrast(9.0),
    v.Equalize(),
    v.Invert(),
    v.RandomGrayscale(1),
]


@pytest.mark.parametrize("transform", RECOLOURING, ids=lambda transform: type(transform).__name__)
def test_colour_changes_keep_transparency_and_look_through_a_palette(transform):
    pixels = noise(20, 30, 4)
    opaque = Image.fromarray(pixels[..., :3])
    np.testing.assert_array_equal(transform(Image.fromarray(pixels)), np.dstack([transform(opaque), pixels[..., 3]]))
    np.testing.assert_array_equal(transform(opaque.quantize(9)), transform(opaque.quantize(9).convert("RGB")))


def test_other_dtypes_and_more_axes():
    pixels = noise(2, 4, 5, 5)
    np.testing.assert_array_equal(
        v.Pad(1, 7)(pixels[0]), np.pad(pixels[0], [(1, 1), (1, 1), (0, 0)], constant_values=7)
    )
    np.testing.assert_array_equal(v.AdjustGamma(2)(np.int32([[51, 255]])), np.int32([[10, 255]]), strict=True)
    resize = v.Resize(3, v.Inter.PILCUBIC)
    np.testing.assert_array_equal(resize(pixels[..., :3]), list(map(resize, pixels[..., :3])))
    assert (v.get_image_size(pixels), v.get_image_num_channels(pixels)) == ([4, 5], 5)


@pytest.mark.parametrize("pixels", [noise(4, 5, 3), noise(4, 5, 4), noise(4, 5) * np.uint16(255), noise(4, 5) > 99])
def test_reading_unchanged_keeps_depth_and_channels(pixels, tmp_path):
    Image.fromarray(pixels).save(tmp_path / "a.png")
    expected = np.atleast_3d(pixels * np.uint8(255) if pixels.dtype == bool else pixels)
    np.testing.assert_array_equal(v.read_image(tmp_path / "a.png"), expected, strict=True)


def test_reading_in_colour_turns_a_photo_upright(tmp_path):
    path, exif = tmp_path / "a.jpg", Image.Exif()
    exif[ExifTags.Base.Orientation] = 6
    Image.fromarray(noise(4, 5, 3)).save(path, exif=exif)
    np.testing.assert_array_equal(v.read_image(path, v.ImageReadMode.COLOR), np.rot90(v.read_image(path), -1))
    path.write_bytes(b"no image")
    with pytest.raises(RuntimeError, match=r"a\.jpg"):
        v.read_image(path)


@pytest.mark.parametrize(
    "steps",
    [[transforms.Mask(transforms.Relational.GT, "a")], [v.ToPIL()], [np.asarray, v.ToPIL()]],
    ids=["by-batch", "by-image", "by-row"],
)
def test_what_a_library_refuses_is_reported_under_the_transform(steps):
    with pytest.raises(RuntimeError, match=rf"'{type(steps[-1]).__name__}'.*float64 of shape \(4, 5, 3\)"):
        arrays(ds.NumpySlicesDataset(np.zeros((2, 4, 5, 3))).map(steps))


def test_colour_spaces():
    import colorsys

    pixels = noise(3, 2, 2) / np.float32(255)
    hsv = v.RgbToHsv()(pixels)
    np.testing.assert_allclose(hsv, np.vectorize(colorsys.rgb_to_hsv)(*pixels), atol=1e-5)
    np.testing.assert_allclose(v.HsvToRgb()(hsv), pixels, atol=1e-5)


def test_the_old_modules_keep_their_layouts_and_types():
    pixels = noise(4, 5, 3)
    data, expected = encoded(pixels, "png"), ((pixels / 255 - 0.5) / [1, 2, 4]).transpose(2, 0, 1)
    assert isinstance(py_transforms.Decode()(data), Image.Image)
    steps = [py_transforms.Decode(), py_transforms.ToTensor(), py_transforms.Normalize([0.5] * 3, [1, 2, 4])]
    (result,) = py_general.Compose(steps)(data)
    np.testing.assert_allclose(result, expected, atol=1e-6)
    steps = [c_transforms.Decode(), c_transforms.Normalize([127.5] * 3, [255, 510, 1020]), c_transforms.HWC2CHW()]
    np.testing.assert_allclose(arrays(ds.NumpySlicesDataset(data[None]).map(steps))[0], expected, atol=1e-6)


@pytest.mark.parametrize(
    ("act", "error", "message"),
    [
        (lambda: v.Resize(0), ValueError, "size"),
        (lambda: v.Resize(4, "linear"), TypeError, "Inter"),
        (lambda: v.RandomHorizontalFlip(2), ValueError, "prob"),
        (lambda: v.Normalize([1], [0]), ValueError, "std"),
        (lambda: v.RandomCrop(9)(noise(4, 4, 3)), RuntimeError, "pad_if_needed"),
        (lambda: v.Normalize(MEAN, STD)(noise(3, 4, 4)), RuntimeError, "is_hwc"),
        (lambda: v.Resize(4)(noise(99)), RuntimeError, "decoded"),
        (lambda: v.Decode()(noise(4, 4, 3)), RuntimeError, "decoded already"),
        (lambda: v.HorizontalFlip()(noise(0, 4, 3)), RuntimeError, "empty"),
        (lambda: v.RandomCrop(2)(noise(4, 4, 3), noise(5, 5)), RuntimeError, "one size"),
        (lambda: v.SlicePatches(5, 1, v.SliceMode.DROP)(noise(4, 4, 3)), RuntimeError, "5x1 patches"),
        (lambda: v.Erase(5, 0, 1, 1)(noise(4, 4, 3)), RuntimeError, "outside"),
        (lambda: v.Erase(0, 0, 1, 1, (1, 2))(noise(4, 4, 3)), RuntimeError, "'Erase'"),
        (lambda: v.Erase(0, 0, 1, 1, 300), ValueError, "value"),
        (lambda: v.RandomErasing()(noise(4, 4)), ValueError, "3 dimensions"),
        (lambda: v.GaussianBlur(3, (1, 2, 3)), TypeError, "sigma"),
        (lambda: v.Affine(0, (0,), 1, 0), TypeError, "translate"),
        (lambda: v.Rotate(9, center=(1,)), TypeError, "center"),
        (lambda: v.encode_png(np.zeros((2, 2))), RuntimeError, "uint8"),
        (lambda: transforms.Compose([lambda image: 1 // 0])(noise(4)), ZeroDivisionError, "zero"),
    ],
)
def test_refusals(act, error, message):
    with pytest.raises(error, match=message):
        act()
