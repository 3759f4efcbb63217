import gzip
import hashlib
import pickle
import re
from importlib import import_module

import ncompress
import numpy as np
import pytest
import samples
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays
from samples import assert_holds, idx_bytes, stored, tar_bytes, under, write_files, zip_bytes

import batchmill
from batchmill import BatchmillError
from batchmill.config.catalogue import KINDS
from batchmill.sources.build import build_source
from batchmill.sources.layouts import LAYOUTS
from batchmill.sources.numbers import read_table
from batchmill.sources.unpack import RawFile


@pytest.fixture
def build(tmp_path):
    def run(kind, files, path="", **settings):
        raw = write_files(tmp_path / "raw", files) / path
        spec = KINDS[kind].check({"path": str(raw), **settings})
        parse = import_module(f"batchmill.sources.{kind}").parse
        build_source(spec, parse, LAYOUTS[kind].files_at(raw), tmp_path / "out.h5")
        return tmp_path / "out.h5"

    return run


def made(kind):
    return getattr(samples, f"{kind}_files")()


def each(files, name=lambda name: name, data=lambda data: data):
    return {name(old): data(content) for old, content in files.items()}


def gzipped(files):
    return each(files, lambda name: f"{name}.gz", gzip.compress)


FORMS = {
    "folder": lambda files: files,
    "gzipped": gzipped,
    "compress": lambda files: each(files, lambda name: f"{name}.Z", ncompress.compress),
    "unpacked by a browser": lambda files: each(files, lambda name: f"{name}.gz"),
    "torchvision's root": lambda files: under("MNIST/raw", files | gzipped(files)),
    "dots and lower case": lambda files: each(files, lambda name: name.replace("-idx", ".idx").lower()),
    "zip": lambda files: {"a.zip": zip_bytes(under("top", files))},
    "tar.gz": lambda files: {"a.tar.gz": tar_bytes(files)},
    "tar": lambda files: {"a.tar": tar_bytes(files, "")},
    "beside its archive": lambda files: {**under("top", files), "a.tar.gz": tar_bytes(files)},
    "stray files": lambda files: {**files, ".DS_Store": b"", "._a.zip": b"", "notes.txt": b"hello"},
}


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("kind", LAYOUTS)
def test_every_form_gives_the_same_rows(build, kind, form):
    files, parts = made(kind)
    assert_holds(build(kind, FORMS[form](files)), parts)


@pytest.mark.parametrize(
    "save",
    [
        lambda data: b"\xef\xbb\xbf" + data,
        lambda data: data.replace(b"\r", b"").replace(b"\n", b"\r\n"),
        lambda data: data.replace(b"\r", b"").replace(b"\n", b"\r"),
        lambda data: b"\n" + data.replace(b"\n", b"\n \n"),
        lambda data: data.rstrip(),
    ],
)
@pytest.mark.parametrize("kind", ["isolet", "ucihar"])
def test_text_as_people_save_it(build, kind, save):
    files, parts = made(kind)
    assert_holds(build(kind, each(files, data=save)), parts)


@given(arrays("f4", array_shapes(min_dims=2, max_dims=2)), st.sampled_from([(None, " \t"), (",", ", ")]))
def test_a_table_keeps_every_float32(table, separators):
    delimiter, written = separators
    text = "\n".join(written.join(map(str, row)) for row in table)
    np.testing.assert_array_equal(read_table(RawFile("f", text.encode()), table.shape[1], delimiter), table)


def test_ids_count_across_parts_and_the_manifest_has_checksums_but_no_path(build, tmp_path):
    files, _ = made("idx")
    output = build("idx", files)
    assert stored(output, "test/ids").tolist() == list(range(30, 39))
    manifest = batchmill.manifest(output)
    assert manifest["classes"] == ["0", "1", "2"]
    assert manifest["files"] == [{"name": n, "sha256": hashlib.sha256(files[n]).hexdigest()} for n in sorted(files)]
    assert str(tmp_path).encode() not in output.read_bytes()


@pytest.mark.parametrize("first", [0, 1])
def test_an_isolet_pickle(build, first):
    _, parts = made("isolet")
    content = [item for x, y in parts.values() for item in (x.tolist(), y + first)]
    output = build("isolet", {"isolet.pkl": pickle.dumps(content)}, "isolet.pkl")
    assert_holds(output, parts)
    assert batchmill.manifest(output)["classes"][25] == "Z"


def test_ucihar_needs_only_rows_and_labels(build):
    files, parts = made("ucihar")
    output = build("ucihar", {name: data for name, data in files.items() if re.search("/[Xy]_", name)})
    assert_holds(output, parts)
    assert batchmill.manifest(output)["classes"][5] == "LAYING"


def test_two_data_sets_in_one_folder_are_never_mixed(build):
    files = under("MNIST/raw", samples.idx_files(0)[0]) | under("FashionMNIST/raw", samples.idx_files(1)[0])
    with pytest.raises(BatchmillError, match=r"FashionMNIST/raw/\S+ and \S+/MNIST/raw/\S+ differ"):
        build("idx", files)


@pytest.mark.parametrize(
    ("kind", "name", "damage", "message"),
    [
        ("idx", "train-images-idx3-ubyte", lambda data: data[:-1], "needs 600 bytes, and it has 599"),
        ("idx", "train-images-idx3-ubyte", lambda data: gzip.compress(data)[:-9], "cut short"),
        ("idx", "train-images-idx3-ubyte", lambda _: b"<html>", "not an IDX file"),
        ("idx", "t10k-images-idx3-ubyte", lambda _: idx_bytes(np.ones((9, 4, 5))), "has images of size (4, 5)"),
        ("idx", "t10k-labels-idx1-ubyte", lambda _: idx_bytes(np.ones(8)), "8 labels for 9 rows"),
        ("cifar", "test_batch", lambda _: pickle.dumps({"data": 1}), "it has no labels"),
        ("cifar", "test_batch", lambda _: pickle.dumps({"data": [[1]], "labels": [0]}), "N x 3072"),
        ("cifar", "data_batch_2", lambda data: pickle.dumps(pickle.loads(data) | {"labels": [0, 3]}), "the label 3"),
        ("isolet", "isolet5.data", lambda data: data[:-50], "line 26: expected 618 values"),
        ("isolet", "isolet5.data", lambda data: b"?" + data[data.index(b",") :], "line 1, column 1: '?' is not"),
        ("isolet", "isolet5.data", lambda data: data.decode().encode("utf-16"), "not UTF-8"),
        ("ucihar", "train/y_train.txt", lambda data: b"0" + data[1:], "the label 0 is not a whole number from 1 to 3"),
        ("ucihar", "train/y_train.txt", lambda data: b"1.5" + data[1:], "the label 1.5"),
        ("ucihar", "train/subject_train.txt", lambda data: data + b"1\n", "13 labels for 12 rows"),
        ("ucihar", "test/X_test.txt", lambda _: b"\n", "is empty"),
        ("ucihar", "activity_labels.txt", lambda _: b"WALKING\n", "a label and its name"),
    ],
)
def test_a_bad_file_is_named_with_the_cause(build, tmp_path, kind, name, damage, message):
    files, _ = made(kind)
    with pytest.raises(BatchmillError, match=f"{re.escape(name)}.*{re.escape(message)}"):
        build(kind, files | {name: damage(files[name])})
    assert not (tmp_path / "out.h5").exists()


@pytest.mark.parametrize("pack", [zip_bytes, tar_bytes])
@pytest.mark.parametrize("damage", [lambda d: d[:15], lambda d: d[:-30], lambda d: d[:9000] + b"\0\1" + d[9002:]])
def test_a_damaged_archive_is_refused(build, pack, damage):
    with pytest.raises(BatchmillError, match=r"download\.bin is cut short, damaged"):
        build("cifar", {"download.bin": damage(pack(made("cifar")[0]))}, "download.bin")
