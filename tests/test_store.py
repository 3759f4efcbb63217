import hashlib
import json
import pickle
import shutil

import h5py
import numpy as np
import pytest
from samples import pixels, stored, write_source

import batchmill
from batchmill import BatchmillError
from batchmill.store.reader import Artifact
from batchmill.store.verifying import verify
from batchmill.store.writer import Stream, create


@pytest.fixture
def path(tmp_path):
    return write_source(tmp_path / "a.h5", train=pixels(7, 1, 3, 3), test=pixels(0, 1, 3, 3))


def test_arrays_are_aligned_plain_hdf5_with_their_checksums(path):
    artifact = Artifact(path)
    assert len(artifact.manifest["arrays"]) == 6
    for name, entry in artifact.manifest["arrays"].items():
        array = artifact.array(name)
        np.testing.assert_array_equal(array, stored(path, name), strict=True)
        assert hashlib.sha256(array.tobytes()).hexdigest() == entry["sha256"]
        assert array.ctypes.data % 64 == 0


def test_the_digest_follows_the_arrays(path, tmp_path):
    x = pixels(7, 1, 3, 3)
    assert write_source(tmp_path / "same.h5", train=x, test=x[:0]).read_bytes() == path.read_bytes()
    x[6, 0, 2, 2] ^= 1
    other = write_source(tmp_path / "other.h5", train=x, test=x[:0])
    assert batchmill.manifest(other)["digest"] != batchmill.manifest(path)["digest"]


def test_a_failed_write_keeps_the_old_file_and_leaves_nothing(path):
    before = path.read_bytes()
    columns = {"y": np.zeros(4, int)}
    with pytest.raises(RuntimeError, match="got 2 of its 4 rows"), create(path, {"classes": ["a"]}) as artifact:
        artifact.add_part("train", Stream((4, 2), "u1", [pixels(2, 2)]), columns)
    assert list(path.parent.iterdir()) == [path]
    assert path.read_bytes() == before


def test_what_a_killed_job_left_is_taken_over(path):
    before = path.read_bytes()
    (path.parent / ".a.h5.partial").write_bytes(b"junk" * 100_000)
    write_source(path, train=pixels(7, 1, 3, 3), test=pixels(0, 1, 3, 3))
    assert list(path.parent.iterdir()) == [path]
    assert path.read_bytes() == before


def test_more_than_the_disk_holds_is_refused_at_once(path):
    too_large = Stream((1, shutil.disk_usage(path.parent).total + 1), "u1", [])
    with pytest.raises(BatchmillError, match=r"train/x needs .* free"), create(path, {"classes": ["a"]}) as artifact:
        artifact.add_part("train", too_large, {"y": np.zeros(1, int)})


def test_a_rebuild_never_mixes_with_an_open_artifact(path):
    artifact = Artifact(path)
    copy = pickle.dumps(artifact)
    write_source(path, train=pixels(7, 1, 3, 3, seed=1))
    np.testing.assert_array_equal(artifact.array("train/x"), pixels(7, 1, 3, 3))
    with pytest.raises(BatchmillError, match="was rebuilt"):
        pickle.loads(copy)


@pytest.mark.parametrize("keep", [0, 5, 600, -1])
def test_a_cut_file_is_refused(path, keep):
    path.write_bytes(path.read_bytes()[:keep])
    with pytest.raises(BatchmillError, match=r"a\.h5 is damaged"):
        Artifact(path)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"format_version": 2}, "upgrade batchmill"),
        ({"classes": ["x"]}, "does not match its digest"),
        (None, "no manifest"),
    ],
)
def test_a_foreign_or_edited_file_is_refused(path, change, message):
    with h5py.File(path, "r+") as file:
        manifest = json.loads(file.attrs.pop("manifest"))
        if change:
            file.attrs["manifest"] = json.dumps(manifest | change)
    with pytest.raises(BatchmillError, match=message):
        Artifact(path)


def test_verify_finds_a_flipped_bit_in_any_byte(path):
    whole = path.read_bytes()
    assert verify(path) == batchmill.manifest(path)["digest"]
    for place in range(len(whole)):
        path.write_bytes(whole[:place] + bytes([whole[place] ^ 1 << place % 8]) + whole[place + 1 :])
        with pytest.raises(BatchmillError, match="is damaged"):
            verify(path)
