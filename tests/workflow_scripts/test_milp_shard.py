from graph_samples import TINY

import batchmill


def test_notes_the_files_that_hold_its_samples(script, tmp_path):
    entry = {**TINY, "shard_size": 10, "parts": {"train": {"size": 14}}}
    note = script("milp_shard", {"entry": entry, "part": "train", "shard": 1, "folder": str(tmp_path / "kept")})
    lines = [line.split() for line in note.read_text().splitlines()]
    assert sum(int(rows) for _, _, rows in lines) == 4
    assert all(batchmill.manifest(tmp_path / "kept" / file)["outcome"] == outcome for file, outcome, _ in lines)


def test_says_why_it_gives_up(script, tmp_path):
    entry = {"problem": {"family": "indset", "nodes": 5}, "patience": 2, "parts": {"train": {"size": 1}}}
    message = script("milp_shard", {"entry": entry, "part": "train", "shard": 0, "folder": str(tmp_path)}, ok=False)
    assert "2 closed at the root" in message
