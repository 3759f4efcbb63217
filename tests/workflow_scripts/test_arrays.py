import numpy as np
from samples import assert_holds, pixels


def test_reads_keras_names(script, tmp_path):
    x, y = pixels(4, 5, 6), np.array([0, 1, 1, 0])
    np.savez(tmp_path / "a.npz", x_train=x, y_train=y)
    assert_holds(script("arrays", {"path": "a.npz"}, tmp_path / "a.npz"), {"train": (x[:, None], y)})
