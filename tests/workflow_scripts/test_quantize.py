import numpy as np
from samples import stored, write_source

import batchmill


def test_clips_and_counts_what_lies_outside_the_range(script, tmp_path):
    parent = write_source(tmp_path / "p.h5", train=np.array([[-1.1, -1, 0, 1, np.inf]], "f4"))
    output = script("quantize", {"from": "p", "range": [-1, 1]}, parent)
    assert stored(output, "train/x").tolist() == [[0, 0, 127, 254, 254]]
    assert batchmill.manifest(output)["parts"]["train"]["clipped"] == 2
