from samples import assert_holds, idx_files, write_files

import batchmill


def test_writes_the_images_with_their_class_names(script, tmp_path):
    files, parts = idx_files()
    raw = write_files(tmp_path / "raw", files)
    output = script("idx", {"path": "raw", "classes": ["x", "y", "z"]}, *raw.iterdir())
    assert_holds(output, parts)
    assert batchmill.manifest(output)["classes"] == ["x", "y", "z"]


def test_names_the_files_that_are_missing(script):
    assert "datasets.mine: raw lacks train-images-idx3-ubyte" in script("idx", {"path": "raw"}, ok=False)
