from concurrent.futures import ThreadPoolExecutor

import pytest

from batchmill import BatchmillError, download
from batchmill.config.sources import Download

DATA = bytes(range(256)) * 5000
FAULTS = ("403", "html", "cut", "stall")


@pytest.fixture
def fetch(server, tmp_path, monkeypatch):
    monkeypatch.setattr(download, "TIMEOUT_SECONDS", 1)
    return lambda *mirrors, data=DATA: download.fetch(
        Download.check(server.offer("a.gz", data, *mirrors)), tmp_path, "d"
    )


def files_in(folder):
    return [path for path in folder.rglob("*") if path.is_file()]


def test_mirrors_are_tried_in_turn_with_a_progress_bar(fetch, server, tmp_path, capsys):
    file = fetch(*FAULTS, "good", "unused")
    assert file.read_bytes() == DATA
    assert server.requests == [f"/{how}/a.gz" for how in (*FAULTS, "good")]
    assert files_in(tmp_path) == [file]
    assert "1.28M/1.28M" in capsys.readouterr().err


def test_if_none_answers_each_is_named_and_nothing_is_kept(fetch, tmp_path):
    with pytest.raises(BatchmillError) as error:
        fetch(*FAULTS)
    first, *mirrors, advice = str(error.value).splitlines()
    assert "a.gz" in first
    for line, how, cause in zip(mirrors, FAULTS, ("403", "wrong checksum", "IncompleteRead", "timed out"), strict=True):
        assert cause in line.partition(f"/{how}/a.gz: ")[2]
    assert "{d: {path: " in advice
    assert files_in(tmp_path) == []


def test_a_file_is_fetched_once_even_by_several_at_a_time(fetch, server):
    with ThreadPoolExecutor(4) as pool:
        assert len(set(pool.map(lambda _: fetch(), range(8)))) == 1
    assert len(server.requests) == 1


def test_a_damaged_copy_is_replaced(fetch):
    fetch().write_bytes(b"oops")
    assert fetch().read_bytes() == DATA


def test_different_files_of_one_name_are_kept_apart(fetch):
    assert [file.read_bytes() for file in (fetch(data=b"digits"), fetch(data=b"shoes"))] == [b"digits", b"shoes"]
