from nasbench_files import convert, random_cells, records_of, table_of, write_tfrecord

import batchmill
from batchmill.exports.formats import export


def test_the_demo_and_the_published_set_up_go_through_the_rules(snakemake, tmp_path):
    work, results = tmp_path / "my work", tmp_path / "my work/results"
    raw = write_tfrecord(tmp_path / "my cells.tfrecord", records_of(table_of(random_cells(20))))
    config = {"build": ["demo-predictor-synthetic", "nb101-published"], "datasets": {"nb101": {"path": str(raw)}}}
    snakemake(work, config)
    assert len(batchmill.dataset(results / "nb101-published.h5", "all")) == 20
    assert len(batchmill.NasBench101(results / "demo-nb101-synthetic.h5")) == 2532
    manifest = batchmill.manifest(results / "demo-predictor-synthetic.h5")
    left_out = manifest["counts"]["left_out_as_diverged"]
    assert left_out > 0
    assert {part: facts["rows"] for part, facts in manifest["parts"].items()} == {"train": 172, "test": 2360 - left_out}
    assert manifest["synthetic"]
    assert "Synthetic" in manifest["credit"]
    assert batchmill.manifest(convert(export(results / "demo-nb101-synthetic.h5", tmp_path)[0]))["synthetic"]

    assert "Nothing to be done" in snakemake(work, config, "--dry-run")
    config["datasets"]["demo-nb101-synthetic"] = {"synthetic": {"seed": 1}}
    assert "rule nasbench101_synthetic" in snakemake(work, config, "--dry-run")
