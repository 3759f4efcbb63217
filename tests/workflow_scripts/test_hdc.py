import numpy as np
from samples import pixels, stored, write_source

import batchmill


def test_stores_the_plain_sum(script, tmp_path):
    x = pixels(5, 1, 2, 3)
    spec = {"from": "p", "encoder": "rff-gvsa", "order": 32, "dim": 50}
    output = script("hdc", spec, write_source(tmp_path / "p.h5", train=x))
    memory = batchmill.encoder(output).item_memory.astype(int)
    expected = sum(np.roll(memory[level], 783 - i, axis=1) for i, level in enumerate(x.reshape(5, 6).T)) % 32
    np.testing.assert_array_equal(stored(output, "train/x"), expected)


def test_refuses_a_dim_below_the_features(script, tmp_path):
    parent = write_source(tmp_path / "p.h5", train=pixels(2, 3, 4, 4))
    message = script("hdc", {"from": "p", "encoder": "rff-hdc", "dim": 15}, parent, ok=False)
    assert "dim: 15 is below the 16 features per channel" in message
