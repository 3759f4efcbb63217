import json
import subprocess
import sys
from itertools import chain

import numpy as np
import pytest
from samples import write_source

import batchmill


def numbered(count):
    return np.arange(count, dtype="f4")[:, None]


@pytest.mark.parametrize("how", ["gloo", "lightning-distributed", "lightning-injects"])
def test_two_ranks_share_each_epoch(how, root, tmp_path):
    injected = how == "lightning-injects"  # its sampler repeats rows to fill the ranks, so it gets even numbers
    train, val = (18, 10) if injected else (17, 9)
    path = write_source(tmp_path / "a.h5", train=numbered(train), val=numbered(val))
    command = [sys.executable, root / "tests/programs/ranks.py", how, path, tmp_path]
    subprocess.run(command, cwd=tmp_path, check=True, timeout=300)
    first, second = (json.loads((tmp_path / f"{rank}.json").read_text()) for rank in (0, 1))
    for epoch in (0, 1):
        assert [*map(len, first[f"train {epoch}"])] == [*map(len, second[f"train {epoch}"])]
        rows = list(chain(*first[f"train {epoch}"], *second[f"train {epoch}"]))
        assert len(rows) == len(set(rows)) == train // 2 * 2
        assert sorted(chain(*first[f"val {epoch}"], *second[f"val {epoch}"])) == list(range(val))
    assert first["train 0"] != first["train 1"]


def test_without_a_process_group_it_says_so(tmp_path):
    path = write_source(tmp_path / "a.h5", train=numbered(4))
    with pytest.raises(batchmill.BatchmillError, match="needs a process group"):
        list(batchmill.loader(path, distributed=True))
