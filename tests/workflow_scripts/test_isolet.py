import ncompress
from samples import assert_holds, isolet_files, zip_bytes


def test_reads_the_archive(script, tmp_path):
    files, parts = isolet_files()
    (tmp_path / "i.zip").write_bytes(zip_bytes({f"{name}.Z": ncompress.compress(data) for name, data in files.items()}))
    assert_holds(script("isolet", {"path": "i.zip"}, tmp_path / "i.zip"), parts)
