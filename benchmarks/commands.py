"""Planning, `verify`, `export` and a baseline as users call them, in wall seconds on two cores, on synthetic data."""

import sys
import tempfile
from pathlib import Path

import synthetic
from measure import header, real_data, row
from projects import BATCHMILL, COLUMNS, Project, best, compare

HASH = "import hashlib, sys, h5py; hashlib.file_digest(open(sys.argv[1], 'rb'), 'sha256')"
WRITE = """import os, pathlib, sys, h5py
if sys.argv[2] == "pt":
    import torch
left, block = sum(file.stat().st_size for file in pathlib.Path(sys.argv[1]).iterdir()), memoryview(os.urandom(1 << 20))
with open("written", "wb", buffering=0) as file:
    while left:
        left -= file.write(block[:left])
    os.fsync(file.fileno())
"""
MANY_JOBS = "rule all:\n    input: expand('{n}.txt', n=range(500))\nrule one:\n    output: '{n}.txt'\n    shell: 'true'"


def planning(project: Project) -> None:
    """The limits are an empty workflow, one of 500 empty jobs, and the empty one plus `find`."""
    project.run(repeats=1)
    empty = project.plain("rule all:\n    input: 'Snakefile'")
    compare("The demo, with nothing to do", project.run(), empty)
    project.datasets["many"] = {"kind": "hdc", "from": "demo-levels", "encoder": "rff-hdc"}
    project.datasets["many"]["sweep"] = {"seed": list(range(500))}
    compare("Planning 500 data sets", project.run("--dry-run", build="many"), project.plain(MANY_JOBS, "--dry-run"))
    (folder := project.folder / "samples").mkdir()
    for number in range(200_000):
        (folder / f"sample_{number}.pkl").touch()
    project.datasets = {"samples": {"kind": "branching", "path": "samples"}}
    listing = best("find", "samples", "-size", "+1", folder=project.folder)[0]
    compare("Planning over 200,000 samples", project.run("--dry-run", build="samples"), empty + listing)


def files(folder: Path, rows: int) -> None:
    """The limits are a Python that loads the same libraries, and hashes the file or writes and syncs as many bytes."""
    images = synthetic.images(folder / "images.h5", rows, (3, 32, 32))
    what = f"{rows:,} images of 3 x 32 x 32"
    hashing = best(sys.executable, "-c", HASH, images, folder=folder)[0]
    compare(f"`verify`, {what}", best(BATCHMILL, "verify", images, folder=folder), hashing)
    few = synthetic.images(folder / "few.h5", rows // 20, (3, 32, 32))
    for name, path, content in (
        ("npz", images, what),
        ("json", few, f"{rows // 20:,} of them"),
        ("pt", synthetic.hypervectors(few, encoder="rff-gvsa"), f"{rows // 20:,} hypervectors of 30,000"),
    ):
        ours = best(BATCHMILL, "export", path, name, "--format", name, "--overwrite", folder=folder)
        compare(f"`export` as {name}, {content}", ours, best(sys.executable, "-c", WRITE, name, name, folder=folder)[0])


def baseline(project: Project) -> None:
    project.datasets = {"mnist": {"path": str(real_data() / "mnist")}}
    project.run(build="mnist-rff-gvsa", repeats=1)
    seconds, peak = project.run(evaluate="mnist-rff-gvsa", repeats=1)
    row(["`evaluate`: one epoch of the group classifier on real MNIST", f"{seconds:.2f}", f"{peak:,.0f}", "", ""])


if __name__ == "__main__":
    header("Command", *COLUMNS)
    with tempfile.TemporaryDirectory() as scratch:
        planning(Project(Path(scratch, "planning")))
        for size in (2_000, 200_000):
            files(Path(scratch), size)
        baseline(Project(Path(scratch, "baseline")))
