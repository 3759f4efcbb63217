def test_links_to_the_checked_file(script, server, tmp_path):
    link = script("download", {"download": server.offer("a.bin", b"data"), "folder": str(tmp_path / "raw")})
    assert link.read_bytes() == b"data"
    assert link.resolve().is_relative_to(tmp_path / "raw")


def test_says_how_to_use_a_local_copy(script, server, tmp_path):
    spec = {"download": server.offer("a.bin", b"data", "403"), "folder": str(tmp_path / "raw")}
    assert "datasets: {mine: {path: " in script("download", spec, ok=False)
