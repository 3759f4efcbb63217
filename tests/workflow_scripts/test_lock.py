from samples import pixels, write_source

from batchmill import manifest
from batchmill.lock import write_lock


def test_it_passes_only_what_matches(script, tmp_path):
    lock, path = tmp_path / "batchmill.lock", write_source(tmp_path / "a.h5", train=pixels(3, 1, 2, 2))
    write_lock(lock, {"a": manifest(path)})
    script("lock", {}, lock, path).unlink()
    write_source(path, train=pixels(3, 1, 2, 2, seed=1))
    assert "a differs" in script("lock", {}, lock, path, ok=False)
