"""The artifacts in released/ were written at format version 1, from tests/every_kind.py. Never rewrite them."""

import hashlib
import json
from pathlib import Path

import numpy as np
import pytest
from torch.utils._pytree import tree_leaves

import batchmill
from batchmill.store.verifying import verify

FOLDER = Path(__file__).with_name("released") / "v1"
EXPECTED = json.loads((FOLDER / "expected.json").read_text())


def as_read(path):
    """A hash of all that a user's program gets from an artifact."""
    manifest, values = batchmill.manifest(path), []
    if manifest["content"] == "cells":
        table = batchmill.NasBench101(path)
        values = [value for name in table.hashes() for value in table.query(name, epochs=36, repeat=1).values()]
    else:
        for part in manifest["parts"]:
            values += tree_leaves([batchmill.dataset(path, part).ids, *batchmill.loader(path, part, 3)])
    if "encoder" in manifest:
        values.append(batchmill.encoder(path)([[0.5, 3.0], [2.0, 9.0]]))
    return hashlib.sha256(json.dumps([np.asarray(value).tolist() for value in values]).encode()).hexdigest()[:16]


@pytest.mark.parametrize("kind", EXPECTED)
def test_it_opens_whole(kind):
    path = FOLDER / f"{kind}.h5"
    assert (batchmill.manifest(path)["kind"], batchmill.manifest(path)["format_version"]) == (kind, 1)
    assert {"digest": verify(path), "read": as_read(path)} == EXPECTED[kind]


@pytest.mark.parametrize("kind", sorted(set(EXPECTED) - {"milp", "images", "torchvision"}))  # those record a version
def test_a_rebuild_today_has_its_digest(kind, every_kind):
    assert batchmill.manifest(every_kind / f"{kind}.h5")["digest"] == EXPECTED[kind]["digest"]
