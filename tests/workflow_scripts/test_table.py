from samples import stored

import batchmill


def test_goes_through_the_workflow_to_batches(snakemake, tmp_path):
    (tmp_path / "my data.csv").write_text("a;b;kind\n" + "".join(f"{n},5;{n % 7};c{n % 2}\n" for n in range(40)))
    datasets = {
        "mine": {"kind": "table", "path": "my data.csv", "label": "kind"},
        "parts": {"kind": "split", "from": "mine", "parts": {"train": {}, "test": {"fraction": 0.25}}},
        "levels": {"kind": "quantize", "from": "parts"},
    }
    snakemake(tmp_path, {"build": ["levels"], "datasets": datasets})
    assert stored(tmp_path / "results/mine.h5", "all/x")[8].tolist() == [8.5, 1]
    assert stored(tmp_path / "results/levels.h5", "test/x").shape == (10, 2)
    assert batchmill.manifest(tmp_path / "results/levels.h5")["features"] == ["a", "b"]


def test_names_the_cell_that_is_no_number(script, tmp_path):
    (tmp_path / "t.csv").write_text("a,kind\n1,x\n?,y\n")
    message = script("table", {"path": "t.csv", "label": "kind"}, tmp_path / "t.csv", ok=False)
    assert "t.csv, row 3, column 'a': '?' is not a number" in message
