from graph_samples import TINY

import batchmill


def test_solves_what_no_shard_has_kept(script):
    output = script("milp", {**TINY, "parts": {"train": {"size": 3}}})
    assert len(batchmill.dataset(output)) == 3
    assert list(output.parent.glob("shards/*/*.h5"))
