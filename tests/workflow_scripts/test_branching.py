from graph_samples import state, write

import batchmill


def test_packs_a_folder(script, tmp_path):
    write(tmp_path / "samples" / "valid" / "a.pkl", state(), "ecole")
    output = script("branching", {"path": "samples"}, tmp_path / "samples")
    assert batchmill.dataset(output, "val")[0].candidates.tolist() == state().candidates.tolist()


def test_names_a_bad_file(script, tmp_path):
    write(tmp_path / "samples" / "a.pkl", state(chosen=99))
    message = script("branching", {"path": "samples"}, tmp_path / "samples", ok=False)
    assert "a.pkl: its label, variable 99, is not a candidate" in message
