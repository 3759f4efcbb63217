import gzip
import shutil

import ncompress
import pytest
from samples import build_own, image_bytes, npz_bytes, pixels, tar_bytes, write_files, zip_bytes

import batchmill
from batchmill import BatchmillError
from batchmill.sources import limits
from batchmill.sources.layouts import LAYOUTS
from batchmill.sources.unpack import unpack

ZEROS, PNG = bytes(1 << 20), image_bytes(pixels(2, 2))


@pytest.fixture
def low_limits(monkeypatch):
    monkeypatch.setattr(limits, "MAX_UNPACKED_BYTES", 1000)
    monkeypatch.setattr(limits, "MAX_EXPANSION", 2)


@pytest.mark.parametrize(
    ("name", "data"),
    [
        ("test_batch.gz", gzip.compress(ZEROS)),
        ("test_batch.Z", ncompress.compress(ZEROS)),
        ("a.zip", zip_bytes({"b.zip": zip_bytes({"test_batch": ZEROS[:5000]})})),
        ("a.tar.gz", tar_bytes({"unwanted": ZEROS})),
    ],
    ids=["gzip", "compress", "zip in zip", "tar"],
)
@pytest.mark.usefixtures("low_limits")
def test_what_is_unpacked_in_memory_is_limited(tmp_path, name, data):
    with pytest.raises(BatchmillError, match="unpacks to more than the limit of 1,000 bytes"):
        unpack([write_files(tmp_path, {name: data}) / name], LAYOUTS["cifar"], "here")


@pytest.mark.parametrize(
    ("kind", "name", "data", "settings"),
    [
        ("images", "a.zip", zip_bytes({"c/1.png": ZEROS}), {}),
        ("images", "a.tar.xz", tar_bytes({"c/1.png": ZEROS}, "xz"), {}),
        ("table", "a.csv.gz", gzip.compress(ZEROS), {"label": "y"}),
        ("table", "a.xlsx", zip_bytes({"xl/workbook.xml": ZEROS}), {"label": "y"}),
        ("arrays", "a.npz", npz_bytes(x=[0] * 9999, y=[0]), {}),
    ],
    ids=["zip", "tar", "gzip", "workbook", "npz"],
)
@pytest.mark.usefixtures("low_limits")
def test_own_data_is_limited_too(tmp_path, kind, name, data, settings):
    with pytest.raises(BatchmillError, match=f"{name}.* unpacks to more than the limit"):
        build_own(tmp_path, kind, {name: data}, name, **settings)


def test_all_parts_must_fit_the_disk_before_any_is_decoded(tmp_path, monkeypatch):
    usage = shutil.disk_usage(tmp_path)._replace(free=15000)
    monkeypatch.setattr(shutil, "disk_usage", lambda _: usage)
    with pytest.raises(BatchmillError, match="needs 30,000 bytes, and the disk has 15,000 free"):
        build_own(tmp_path, "images", {"train/c/1.png": PNG, "train/c/2.png": b"", "test/c/1.png": PNG}, size=100)


@pytest.mark.parametrize(("name", "pack"), [("a.zip", zip_bytes), ("a.tgz", tar_bytes)])
def test_a_member_never_lands_where_its_name_points(tmp_path, name, pack):
    with pytest.raises(BatchmillError, match="points outside the archive"):
        build_own(tmp_path / "work", "images", {name: pack({"c/../../../1.png": PNG})}, name)
    output = build_own(tmp_path / "work", "images", {name: pack({f"{tmp_path}/c/1.png": PNG})}, name)
    assert batchmill.manifest(output)["classes"] == ["c"]
    assert not list(tmp_path.rglob("*.png"))


@pytest.mark.parametrize(("target", "message"), [("..", "a folder above it"), ("gone.png", "where there is no file")])
def test_a_link_that_leads_nowhere_is_refused(tmp_path, target, message):
    (write_files(tmp_path / "raw", {"c/1.png": PNG}) / "c/link").symlink_to(target)
    with pytest.raises(BatchmillError, match=message):
        build_own(tmp_path, "images", {})
