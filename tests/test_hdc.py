import re

import numpy as np
import pytest
import torch
from samples import pixels, stored, write_source

import batchmill
from batchmill import BatchmillError
from batchmill.config.hdc import Hdc
from batchmill.config.quantize import Quantize
from batchmill.config.split import Split
from batchmill.hdc import encoding
from batchmill.hdc.build import build_hdc
from batchmill.quantize.build import build_quantize
from batchmill.split.build import build_split
from batchmill.store import reader

ENCODERS = ["rff-hdc", "rff-gvsa", "linear-hdc"]
X = pixels(41, 3, 4, 5)


@pytest.fixture
def build(tmp_path):
    images = write_source(tmp_path / "p.h5", train=X)

    def run(parent=images, name="h.h5", threads=1, **settings):
        build_hdc(Hdc.check({"from": "p", **settings}), parent, tmp_path / name, threads)
        return tmp_path / name

    return run


@pytest.mark.parametrize("name", ENCODERS)
def test_channels_are_encoded_apart_and_joined(build, tmp_path, name):
    whole = batchmill.dataset(build(encoder=name, dim=101))[:][0]
    grey = batchmill.encoder(build(write_source(tmp_path / "g.h5", train=X[:, :1]), encoder=name, dim=101))
    assert torch.equal(whole, torch.cat([grey(X[:, channel]) for channel in range(3)], dim=1))
    assert whole.unique().tolist() == (list(range(8)) if name == "rff-gvsa" else [-1, 1])


@pytest.mark.parametrize("name", ENCODERS)
def test_threads_and_blocks_do_not_change_the_bytes(build, monkeypatch, name):
    expected = build(encoder=name, dim=101).read_bytes()
    monkeypatch.setattr(reader, "BLOCK_BYTES", 2000)
    monkeypatch.setattr(encoding, "_UNPACKED_BYTES", 1)
    assert build(encoder=name, dim=101, threads=3).read_bytes() == expected


@pytest.mark.parametrize("name", ENCODERS)
def test_the_encoder_repeats_the_build_from_raw_values(build, tmp_path, name):
    raw = np.random.RandomState(0).randn(30, 11).astype("f4")
    source = write_source(tmp_path / "f.h5", train=raw[:20], test=raw[20:])
    build_quantize(Quantize.check({"from": "p", "bits": 4}), source, tmp_path / "q.h5")
    path = build(tmp_path / "q.h5", encoder=name, dim=77)
    encoder, (expected, _) = batchmill.encoder(path), batchmill.dataset(path, "test")[:]
    assert encoder.item_memory.shape == (16, 77)
    np.testing.assert_array_equal(encoder.encode(stored(tmp_path / "q.h5", "test/x")), stored(path, "test/x"))
    assert torch.equal(encoder.unpack(stored(path, "test/x")), expected)
    assert torch.equal(encoder(raw[20:]), expected)
    assert torch.equal(encoder(torch.tensor(raw[20:], dtype=torch.float64)), expected)
    assert torch.equal(encoder(raw[20].tolist()), expected[0])
    assert encoder(raw[:0]).shape == (0, 77)
    with pytest.raises(BatchmillError, match="levels run from 0 to 15; found 16 to 16"):
        encoder.encode(np.full((2, 11), 16, "u1"))
    with pytest.raises(BatchmillError, match=r"row 0, column 10 .* is NaN"):
        encoder([0] * 10 + [np.nan])


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda encoder: encoder.encode(X / 255), "takes integer levels"),
        (lambda encoder: encoder(X / 255), "integer pixels from 0 to 255"),
        (lambda encoder: encoder.encode(X.astype(int) - 1), "levels run from 0 to 255; found -1"),
        (lambda encoder: encoder.encode(X.transpose(0, 2, 3, 1)), "expected rows of shape (3, 4, 5)"),
        (lambda encoder: encoder.unpack(np.zeros((2, 5), "u1")), "a packed row is 12 uint8 values"),
    ],
)
def test_the_encoder_refuses_what_it_would_misread(build, call, message):
    with pytest.raises(BatchmillError, match=re.escape(message)):
        call(batchmill.encoder(build(encoder="rff-hdc", dim=32)))


def test_a_split_of_hypervectors_keeps_the_encoder(build, tmp_path):
    spec = Split.check({"from": "p", "parts": {"train": {"size": 9}}})
    build_split(spec, build(encoder="linear-hdc", dim=33), tmp_path / "s.h5")
    train = batchmill.dataset(tmp_path / "s.h5")
    assert torch.equal(batchmill.encoder(tmp_path / "s.h5")(X[train.ids]), train[:][0])


@pytest.mark.parametrize("name", ENCODERS)
@pytest.mark.parametrize("file", ["m.npy", "m.pt"])
def test_an_existing_item_memory_gives_the_same_rows(build, tmp_path, name, file):
    drawn = build(name="drawn.h5", encoder=name, dim=45)
    memory = batchmill.encoder(drawn).item_memory
    np.save(tmp_path / "m.npy", memory)
    torch.save(
        torch.tensor(memory.T.copy()).T.float() * (1 if name == "rff-gvsa" else 2) - (name != "rff-gvsa") * 1,
        tmp_path / "m.pt",
    )
    given = build(encoder=name, item_memory=str(tmp_path / file))
    np.testing.assert_array_equal(stored(given, "train/x"), stored(drawn, "train/x"))
    assert batchmill.manifest(given)["files"][0]["name"] == file


@pytest.mark.parametrize(
    ("memory", "settings", "message"),
    [
        (np.zeros((40, 256)), {}, "should have the shape (256, dim)"),
        (np.full((256, 40), 8), {}, "level 0, dimension 0 is 8.0"),
        (np.full((256, 40), 0.5), {}, "the whole numbers 0 to 7"),
        (np.zeros((256, 40)), {"dim": 50}, "dim: it is 50"),
        (np.array([print]), {}, "other pickled objects are never loaded"),
        (pixels(256, 40) % 2, {"encoder": "linear-hdc"}, "each flips once at most"),
    ],
)
def test_a_wrong_item_memory_is_refused(build, tmp_path, memory, settings, message):
    np.save(tmp_path / "m.npy", memory)
    with pytest.raises(BatchmillError, match=re.escape(message)):
        build(**{"encoder": "rff-gvsa", "item_memory": str(tmp_path / "m.npy"), **settings})


def test_a_pt_file_is_not_unpickled_freely(build, tmp_path):
    class Opener:
        def __reduce__(self):
            return open, (str(tmp_path / "made"), "w")

    torch.save(Opener(), tmp_path / "m.pt")
    with pytest.raises(BatchmillError, match=r"m\.pt is not one array"):
        build(encoder="rff-hdc", item_memory=str(tmp_path / "m.pt"))
    assert not (tmp_path / "made").exists()
