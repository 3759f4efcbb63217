import io
import re
import struct
import zlib

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image, ImageOps
from samples import assert_holds, build_own, image_bytes, pixels, stored, tar_bytes, under, zip_bytes

import batchmill
from batchmill import BatchmillError
from batchmill.images.plain_png import plain_png

RGB, GREY = pixels(6, 4, 5, 3), pixels(4, 5)
FILES = {f"{name}/{n}.png": image_bytes(RGB[n]) for n, name in enumerate(["cat", "cat", "dog", "dog", "dog", "emu"])}
X, Y = RGB.transpose(0, 3, 1, 2), np.array([0, 0, 1, 1, 1, 2])
STRAYS = {".DS_Store": b"", "cat/._0.png": b"", "dog/Thumbs.db": b"x", "labels.csv": b"a,b", "__MACOSX/cat/0.png": b""}


@pytest.fixture
def images(tmp_path):
    return lambda files, path="", **settings: build_own(tmp_path, "images", files, path, **settings)


@pytest.fixture
def row(images):
    return lambda data, **settings: stored(images({"c/1.png": data}, **settings), "all/x")[0]


@pytest.mark.parametrize(
    ("files", "path"),
    [
        (FILES | STRAYS, ""),
        ({name.replace(".png", ".PNG"): data for name, data in FILES.items()}, ""),
        ({name.removesuffix(".png"): data for name, data in FILES.items()}, ""),
        ({"a.zip": zip_bytes(under("pets/v1", dict(reversed(FILES.items())) | STRAYS))}, "a.zip"),
        ({"a.tgz": tar_bytes(under(".", FILES))}, "a.tgz"),
    ],
)
def test_class_folders_are_the_part_all(images, files, path):
    output = images(files, path)
    assert_holds(output, {"all": (X, Y)})
    manifest = batchmill.manifest(output)
    assert manifest["classes"] == ["cat", "dog", "emu"]
    assert manifest["decoder"].startswith("Pillow ")


@pytest.mark.parametrize("path", ["", {"train": "Training", "val": "valid"}])
def test_part_folders_share_one_numbering(images, path):
    output = images(under("Training", FILES) | {"valid/emu/5.png": FILES["emu/5.png"]}, path)
    assert_holds(output, {"train": (X, Y), "val": (X[5:], Y[5:])})
    assert batchmill.manifest(output)["parts"]["val"]["duplicates"] == 1


def test_threads_do_not_change_the_bytes_and_a_file_does(images):
    files = {f"c{n % 3}/{n}.jpg": image_bytes(pixels(40, 30 + n % 5, 3, seed=n), "JPEG") for n in range(200)}
    one = images(files, threads=1, size=8).read_bytes()
    output = images(files, threads=3, size=8)
    assert output.read_bytes() == one
    before = batchmill.manifest(output)["files"]
    assert batchmill.manifest(images({"c0/0.jpg": files["c0/0.jpg"] + b"\0"}, size=8))["files"] != before


@pytest.mark.parametrize("format", ["JPEG", "PNG", "TIFF"])
@pytest.mark.parametrize("orientation", [2, 3, 4, 5, 6, 7, 8])
def test_exif_rotation_is_applied(row, format, orientation):
    exif = Image.Exif()
    exif[0x0112] = orientation
    data = image_bytes(RGB[0], format, exif=exif)
    upright = np.asarray(ImageOps.exif_transpose(Image.open(io.BytesIO(data))))
    assert upright.shape[:2] == ((5, 4) if orientation > 4 else (4, 5))
    np.testing.assert_array_equal(row(data), upright.transpose(2, 0, 1))


@pytest.mark.parametrize("format", ["PNG", "TIFF", "PPM"])
def test_sixteen_bits_are_scaled_and_not_clipped(row, format):
    np.testing.assert_array_equal(row(image_bytes(GREY.astype("u2") * 257, format)), GREY[None])


def test_a_palette_gives_its_colours(row):
    image = Image.fromarray(RGB[0]).quantize(32)
    np.testing.assert_array_equal(row(image_bytes(image)), np.asarray(image.convert("RGB")).transpose(2, 0, 1))
    np.testing.assert_array_equal(row(image_bytes(Image.fromarray(GREY).convert("P"))), GREY[None])


def test_what_is_transparent_shows_the_background(row):
    data = image_bytes(np.array([[[10, 20, 30, 255], [10, 20, 30, 0], [0, 0, 0, 51]]], "u1"))
    assert row(data)[:, 0].T.tolist() == [[10, 20, 30], [255, 255, 255], [204, 204, 204]]
    assert row(data, background=0)[:, 0, 1].tolist() == [0, 0, 0]
    assert row(image_bytes(np.array([[[9, 255], [9, 0]]], "u1"))).tolist() == [[[9, 255]]]


def test_one_colour_image_gives_all_three_channels(images):
    files = {"train/a/1.png": image_bytes(GREY), "test/a/2.png": image_bytes(RGB[0])}
    assert_holds(images(files), {"train": (np.tile(GREY, (1, 3, 1, 1)), Y[:1]), "test": (X[:1], Y[:1])})
    assert stored(images(files, channels=1), "test/x").shape == (1, 1, 4, 5)


def test_size_is_height_and_width_and_crop_keeps_the_middle(row):
    wide = pixels(8, 16)
    resized = Image.fromarray(wide).resize((6, 3), Image.Resampling.BILINEAR)
    np.testing.assert_array_equal(row(image_bytes(wide), size=[3, 6])[0], resized)
    np.testing.assert_array_equal(row(image_bytes(wide), size=8, crop=True)[0], wide[:, 4:12])


def claiming(width, height):
    data = bytearray(image_bytes(GREY))
    data[16:24] = struct.pack(">II", width, height)
    data[29:33] = struct.pack(">I", zlib.crc32(data[12:29]))
    return bytes(data)


@pytest.mark.parametrize(
    ("more", "message"),
    [
        ({"dog/9.png": image_bytes(pixels(2, 2, 3))}, r"cat/0\.png is 4 x 5, and \S+dog/9\.png is 2 x 2; give `size`"),
        ({"dog/pug/9.png": FILES["cat/0.png"]}, r"dog/pug/9\.png is nested too deep"),
        ({"9.png": FILES["cat/0.png"]}, r"9\.png is in no class folder"),
        ({"dog/9.png": FILES["cat/0.png"][:-40]}, r"9\.png is cut short or damaged"),
        ({"dog/9.jpg": b""}, r"9\.jpg is empty"),
        ({"dog/9.HEIC": b"\0\0\0\x18ftypheic"}, r"9\.HEIC is damaged, or not an image in one of the formats"),
        ({"dog/9.tif": image_bytes(GREY.astype("f4"), "TIFF")}, "float pixels"),
        ({"dog/9.png": claiming(50000, 50000)}, r"9\.png is too large"),
    ],
)
def test_a_refusal_names_the_file(images, more, message):
    with pytest.raises(BatchmillError, match=message):
        images(FILES | more)


@pytest.mark.parametrize(
    ("files", "message"),
    [
        (under("pets", FILES) | under("farm", FILES), "is nested too deep"),
        ({"train/1.png": FILES["cat/0.png"], "test/1.png": FILES["cat/0.png"]}, "is in no class folder"),
        (under("val", FILES) | under("valid", FILES), "would both be the part val"),
        ({"notes.txt": b""}, "holds no images"),
    ],
)
def test_folders_are_never_merged(images, files, message):
    with pytest.raises(BatchmillError, match=re.escape(message)):
        images(files)


@given(st.integers(1, 40), st.integers(1, 40), st.sampled_from([(), (3,)]), st.integers(0, 9))
def test_a_plain_png_is_decoded_as_pillow_opens_it(height, width, channels, level):
    x = pixels(height, width, *channels).cumsum(0, dtype="u1")
    np.testing.assert_array_equal(plain_png(image_bytes(x, compress_level=level, dpi=(72, 72))), x)
    assert plain_png(image_bytes(x, transparency=(0, 0, 0) if channels else 0)) is None
