import pytest
from samples import idx_files, write_files

from batchmill import BatchmillError, manifest
from batchmill.lock import check_lock, read_lock, write_lock


def test_a_build_that_differs_from_the_lock_fails_and_says_why(snakemake, cli, tmp_path):
    def config(**more):
        return {"build": "q", "datasets": {"src": {"kind": "idx", "path": "raw"}, "q": {**levels, **more}}}

    levels = {"kind": "quantize", "from": "src"}
    write_files(tmp_path / "raw", idx_files()[0])
    snakemake(tmp_path, config())
    assert cli("lock", "--configfile", "my.yaml", cwd=tmp_path).returncode == 0
    lock, digest = tmp_path / "batchmill.lock", manifest(tmp_path / "results/q.h5")["digest"]
    snakemake(tmp_path, config(), "--forceall")

    lock.write_text(lock.read_text().replace(digest, "0" * 64))
    assert "q differs from batchmill.lock: its content changed" in snakemake(tmp_path, config(), ok=False)

    assert "q differs from batchmill.lock: its parameters changed" in snakemake(tmp_path, config(bits=4), ok=False)
    assert not (tmp_path / "results/q.h5").exists()

    write_files(tmp_path / "raw", idx_files(seed=1)[0])
    output = snakemake(tmp_path, config(), "results/src.h5", ok=False)
    assert "src differs from batchmill.lock: its input changed" in output


def test_locking_keeps_other_lines_and_reads_a_file_saved_on_windows(demo, tmp_path):
    lock, found = tmp_path / "batchmill.lock", manifest(demo / "demo-hdc.h5")
    write_lock(lock, {"a": found})
    lock.write_bytes(b"\xef\xbb\xbf" + lock.read_bytes().replace(b"\n", b"\r\n"))
    write_lock(lock, {"b": found})
    assert list(read_lock(lock)) == ["a", "b"]
    check_lock(lock, {"a": found, "unlisted": manifest(demo / "demo-split.h5")})


def test_a_merge_conflict_is_refused_with_its_line(tmp_path):
    (tmp_path / "batchmill.lock").write_text("# comment\n<<<<<<< HEAD\n")
    with pytest.raises(BatchmillError, match="line 2"):
        read_lock(tmp_path / "batchmill.lock")
