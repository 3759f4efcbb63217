import numpy as np
from samples import pixels, stored, write_source

import batchmill


def test_writes_the_drawn_rows_under_their_new_labels(script, tmp_path):
    x = pixels(30, 1, 2, 2)
    spec = {"from": "p", "groups": {"late": ["c"], "early": [0, 1]}, "parts": {"val": {"size": 8}, "train": {}}}
    output = script("split", spec, write_source(tmp_path / "p.h5", train=x))
    ids = stored(output, "val/ids")
    np.testing.assert_array_equal(stored(output, "val/x"), x[ids])
    np.testing.assert_array_equal(stored(output, "val/y"), ids % 3 != 2)
    manifest = batchmill.manifest(output)
    assert manifest["classes"] == ["late", "early"]
    assert manifest["parts"] == {
        "train": {"rows": 22, "class_counts": [6, 16], "duplicates": 0},
        "val": {"rows": 8, "class_counts": [4, 4], "duplicates": 0},
    }


def test_gives_the_numbers_when_a_class_is_too_small(script, tmp_path):
    parent = write_source(tmp_path / "p.h5", train=pixels(30, 1, 2, 2))
    message = script("split", {"from": "p", "parts": {"train": {"size": 33}}}, parent, ok=False)
    assert "parts.train.size: 33 needs 11 rows of class 0 (a), but train has 10" in message
