from nasbench_files import assert_holds, random_cells, records_of, table_of, write_tfrecord


def test_writes_the_table(script, tmp_path):
    table = table_of(random_cells(3))
    assert_holds(script("nasbench101", {"path": "raw"}, write_tfrecord(tmp_path / "raw", records_of(table))), table)


def test_refuses_a_download_that_has_changed(script, tmp_path):
    raw = write_tfrecord(tmp_path / "raw", records_of(table_of(random_cells(1))))
    spec = {"download": [{"urls": ["https://mirror.example/raw"], "sha256": "0" * 64}]}
    assert "has changed since it was downloaded" in script("nasbench101", spec, raw, ok=False)
