"""Tables, images and arrays beside the fastest usual reader, on synthetic data at two sizes.

Each figure is from a fresh process on one thread. batchmill reads, checks, hashes and writes the artifact. The
pandas peers only read; the others also save what they read. Loading libraries and kernels counts as start-up.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import synthetic
from measure import header, row
from pyarrow import csv, parquet

from batchmill.table.delimited import SCANNED_FROM_BYTES

CHILD = """
import json, re, sys, time
from pathlib import Path
import numpy as np
path, out = map(Path, sys.argv[1:])
{setup}
start = time.process_time()
{work}
peak = int(re.search(r"VmHWM:\\s*(\\d+)", Path("/proc/self/status").read_text())[1]) / 1024
print(json.dumps([time.process_time() - start, time.process_time(), peak]))
"""
PANDAS = "import pandas as pd, pyarrow.csv, pyarrow.parquet, python_calamine; pyarrow.set_cpu_count(1)"
LOADED = {  # what a job loads only once it has seen the file
    ".csv": "from batchmill.table.delimited import opened",
    ".parquet": "import pyarrow.compute; from batchmill.table.parquet import opened",
    ".xlsx": "from batchmill.table.excel import opened",
}
SCANNER = """
from batchmill.table import columns, scanning
scanning.Scanner(columns.Columns(Table(path="t", label="y"), "t", "xy", None), ",")(b"1,a", ".")
"""
READING = """
from batchmill.sources.gathering import File
with opened(Table(path="t", label="label"), File("t", ("t",), str(path)), None, 1) as (_, blocks):
    assert sum(len(np.ascontiguousarray(block.x)) for block in blocks)
"""
FOLDER = "import torch; from torchvision import datasets, io; from torchvision.transforms import v2"

Code = tuple[str, str]  # the imports, and the work


def measured(code: Code, path: Path) -> list[float]:
    """CPU seconds of the work and of the whole process, and the peak memory in MB."""
    program = CHILD.format(setup=code[0], work=code[1])
    with tempfile.TemporaryDirectory(dir=path.parent) as folder:
        command = [sys.executable, "-P", "-c", program, str(path), f"{folder}/out"]
        environment = os.environ | {"OMP_NUM_THREADS": "1"}
        return json.loads(subprocess.run(command, stdout=subprocess.PIPE, check=True, env=environment).stdout)


def ours(kind: str, path: Path, **settings: object) -> Code:
    setup = f"from batchmill.{kind}.build import build_{kind}; from batchmill.config.own_data import {kind.title()}"
    work = f"build_{kind}({kind.title()}.check({{'path': str(path), **{settings!r}}}), [path], out)"
    if path.suffix == ".csv" and path.stat().st_size >= SCANNED_FROM_BYTES:
        setup += f"\n{SCANNER}"
    return f"{setup}\n{LOADED.get(path.suffix, '')}", work


def compare(jobs: dict[str, Code], path: Path, peers: dict[str, Code]) -> None:
    (their_work, their_whole, their_peak), peer = min((measured(own, path), name) for name, own in peers.items())
    for what, code in jobs.items():
        work, whole, peak = measured(code, path)
        figures = [f"{work:.2f}", f"{peak:.0f}", peer, f"{their_work:.2f}", f"{their_peak:.0f}"]
        row([what, *figures, f"{their_work / work:.1f}x", f"{their_whole / whole:.1f}x"])


def table(rows: int, columns: int, seed: int = 0, digits: int | None = 6) -> pa.Table:
    random = np.random.default_rng(seed)
    x = random.standard_normal((columns, rows))
    labels = pa.array([f"class {number}" for number in range(10)]).take(random.integers(10, size=rows))
    return pa.table({f"f{at}": own.round(digits) if digits else own for at, own in enumerate(x)} | {"label": labels})


def tables(folder: Path, rows: int, columns: int, suffixes: list[str], digits: int | None = 6) -> None:
    data = table(rows, columns, digits=digits)
    for suffix in suffixes:
        path = folder / f"table{suffix}"
        if suffix == ".csv":
            csv.write_csv(data, path)
            peers = {f"pandas, {e}": (PANDAS, f"pd.read_csv(path, engine={e!r})") for e in ("c", "pyarrow")}
        elif suffix == ".parquet":
            parquet.write_table(data, path)
            peers = {"pandas, pyarrow": (PANDAS, "pd.read_parquet(path)")}
        else:
            pd.DataFrame(data.to_pydict()).to_excel(path, index=False)
            peers = {"pandas, calamine": (PANDAS, "pd.read_excel(path, engine='calamine')")}
        what = f"`table`, {suffix}, {rows:,} x {columns}" + ("" if digits else ", 17 digits")
        setup, work = ours("table", path, label="label")
        compare({what: (setup, work), "  its reading alone": (setup, READING)}, path, peers)
        path.unlink()


def images(folder: Path, count: int, side: tuple[int, int], suffix: str, size: int | None) -> None:
    root = synthetic.image_folder(folder / f"{count}{suffix}", count, side, suffix)
    resize = f"v2.Resize(({size}, {size}))" if size else "None"
    save = "np.save(out, np.stack([np.asarray(x) for x, _ in datasets.ImageFolder(path, {}, loader={})]))".format
    peers = {
        "ImageFolder, Pillow": (FOLDER, save(resize, "datasets.folder.pil_loader")),
        "ImageFolder, `decode_image`": (FOLDER, save(resize, "io.decode_image")),
    }
    what = f"`images`, {count:,} {suffix} of {side[0]} x {side[1]}" + (f" to {size}" if size else "")
    compare({what: ours("images", root, size=size)}, root, peers)


def arrays(folder: Path, rows: int) -> None:
    random, path = np.random.default_rng(0), folder / "arrays.npz"
    np.savez(path, x=random.integers(256, size=(rows, 32, 32, 3), dtype=np.uint8), y=random.integers(10, size=rows))
    peer = "", "a = np.load(path); np.savez(out, np.ascontiguousarray(a['x'].transpose(0, 3, 1, 2)), a['y'])"
    compare({f"`arrays`, {rows:,} x 32 x 32 x 3": ours("arrays", path)}, path, {"NumPy": peer})


def main(folder: Path, scales: list[int]) -> None:
    csv.write_csv(table(10_000, 100), warm := folder / "warm.csv")
    measured(ours("table", warm, label="label"), warm)  # compiles the scanner
    header("Job", "CPU s", "Peak MB", "Fastest peer", "CPU s", "Peak MB", "Speed over peer", "With start-up")
    tables(folder, 2_000, 100, [".csv"])
    for scale in scales:
        tables(folder, 100_000 * scale, 100, [".csv", ".parquet"])
        tables(folder, 5_000 * scale, 617, [".csv"], digits=None)
        tables(folder, 500_000 * scale, 4, [".csv"])
        tables(folder, 3_000 * scale, 30, [".xlsx"])
        images(folder, 10_000 * scale, (32, 32), ".png", None)
        images(folder, 100 * scale, (1024, 768), ".jpg", 64)
        arrays(folder, 10_000 * scale)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--scales", type=int, nargs="+", default=[1, 10], help="10 is a million rows, 100,000 images")
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch), parser.parse_args().scales)
