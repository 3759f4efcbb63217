from samples import assert_holds, cifar_files, tar_bytes, under


def test_reads_the_archive(script, tmp_path):
    files, parts = cifar_files()
    (tmp_path / "c.tar.gz").write_bytes(tar_bytes(under("cifar-10-batches-py", files)))
    assert_holds(script("cifar", {"path": "c.tar.gz"}, tmp_path / "c.tar.gz"), parts)
