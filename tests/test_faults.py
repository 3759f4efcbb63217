"""Rebuilds under other conditions, and after faults, give the same bytes and leave no litter."""

import os
import resource
import subprocess
import sys

import pytest
from every_kind import CONFIG, DATASETS, write_raw_files
from samples import idx_files, zip_bytes

from batchmill.config.catalogue import KINDS
from batchmill.store.verifying import verify


def files_in(work):
    return {
        str(file.relative_to(work)): file.read_bytes()
        for file in (work / "results").rglob("*")
        if file.is_file() and "logs" not in file.parts
    }


def killing(root, marks, **more):
    marks.mkdir()
    return {"PYTHONPATH": str(root / "tests/programs"), "KILL_MARKS": str(marks), **more}


def test_the_tiny_data_sets_cover_every_kind():
    assert set(DATASETS) == set(KINDS)


def test_every_kind_has_the_same_bytes_under_other_conditions(snakemake, every_kind, tmp_path):
    env = {"PYTHONHASHSEED": "7", "TZ": "Asia/Tokyo", "LC_ALL": "C", "OPENBLAS_CORETYPE": "Nehalem"}
    work = write_raw_files(tmp_path / "a folder")
    snakemake(work, CONFIG, cores=1, env=env)
    assert files_in(work) == files_in(every_kind.parent)


def test_each_kind_of_job_is_killed_once_and_retried(snakemake, root, server, every_kind, tmp_path):
    more = {
        "fetched": {"kind": "idx", "download": [server.offer("a.zip", zip_bytes(idx_files()[0]))]},
        "made-up": {"kind": "nasbench101", "synthetic": {"vertices": 3}},
    }
    config = {"build": [*DATASETS, *more], "datasets": CONFIG["datasets"] | more, "evaluate": ["hdc"]}
    work = write_raw_files(tmp_path / "work")
    snakemake(work, config, "--retries", 1, env=killing(root, tmp_path / "marks"))
    killed = {mark.name for mark in (tmp_path / "marks").iterdir()}
    assert killed == {script.stem for script in root.glob("workflow_scripts/*.py")} - {"lock"}  # it writes no bytes
    assert files_in(every_kind.parent).items() <= files_in(work).items()
    assert all(map(verify, work.glob("results/*.h5")))
    hidden = [file.name for folder in ("results", "resources") for file in (work / folder).rglob(".*")]
    assert sorted(hidden) == [".downloads", ".synthetic"]


def test_after_snakemake_is_killed_too_the_documented_commands_recover(cli, root, demo, tmp_path):
    def build(*more, **options):
        return cli("run", "results/demo-fashion.h5", "--cores", "1", *more, cwd=tmp_path, **options)

    env = os.environ | killing(root, tmp_path / "marks", KILL_GROUP="1")
    assert build(env=env, start_new_session=True).returncode == -9
    assert list(files_in(tmp_path)) == ["results/.demo-fashion.h5.partial"]
    assert "--unlock" in build().stderr
    assert build("--unlock").returncode == build().returncode == 0
    assert files_in(tmp_path) == {"results/demo-fashion.h5": (demo / "demo-fashion.h5").read_bytes()}


def split_command(root, demo, output):
    spec = '{"from": "a", "parts": {"train": {}, "test": {}}}'
    arguments = ["--name", "x", "--spec", spec, "--input", demo / "demo-fashion.h5", "--output", output]
    return [sys.executable, "-P", root / "workflow_scripts/split.py", *arguments, "--log", output.with_suffix(".log")]


@pytest.mark.parametrize("room", [100, 500_000, 2_005_000])
def test_a_write_that_is_refused_half_way_gives_one_line(root, demo, tmp_path, room):
    def limit():
        resource.setrlimit(resource.RLIMIT_FSIZE, (room, room))

    command = split_command(root, demo, tmp_path / "x.h5")
    result = subprocess.run(command, preexec_fn=limit, capture_output=True, text=True)
    assert result.returncode == 1
    assert (
        result.stderr
        == f"Error in datasets.x: cannot write {tmp_path}/x.h5: File too large; make room, and run again\n"
    )
    assert [file.name for file in tmp_path.iterdir()] == ["x.log"]


@pytest.mark.parametrize(("size", "message"), [("1m", "the disk has"), ("1960k", "No space left on device")])
def test_a_full_disk_gives_one_line(root, demo, tmp_path, size, message):
    private = ["unshare", "--map-root-user", "--mount", "sh", "-c"]
    mount = f'mount -t tmpfs -o size={size} none "$0"'
    if sys.platform != "linux" or subprocess.run([*private, mount, tmp_path]).returncode:
        pytest.skip("this user cannot mount a small disk in a namespace of its own")
    command = [*private, f'{mount} && ! "$@" && ls -A "$0"', tmp_path, *split_command(root, demo, tmp_path / "x.h5")]
    result = subprocess.run(command, capture_output=True, text=True)
    assert result.stdout == "x.log\n"
    assert message in result.stderr
    assert result.stderr.count("\n") == 1
