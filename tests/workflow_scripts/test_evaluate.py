import json

import numpy as np
from samples import write_source


def test_it_saves_the_score_of_the_named_parts(script, tmp_path):
    x = np.eye(3, dtype="f4")[np.arange(30) % 3]
    parent = write_source(tmp_path / "a.h5", train=x, shifted=np.roll(x, 1, axis=1))
    trial = {"dataset": "a", "test": "shifted", "seed": 0}
    assert json.loads(script("evaluate", {"trial": trial, "swept": {}}, parent).read_text())["metrics"] == {
        "accuracy": 0
    }
