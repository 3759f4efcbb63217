"""A working directory in which to time `batchmill run`, and a plain Snakemake workflow beside it."""

import shlex
import sys
from pathlib import Path

import yaml
from measure import row, whole_process

BATCHMILL = Path(sys.executable).with_name("batchmill")
COLUMNS = "Seconds", "Peak MB", "Limit, seconds", "Time over the limit"

# What no job can do without: hash its input, and hash, write and sync its output.
_PASS_THROUGH = """import hashlib, os, pathlib, shutil, sys
made, *read = map(pathlib.Path, sys.argv[1:])
for file in (made, *(file for path in read for file in ([path] if path.is_file() else path.rglob("*.*")))):
    with file.open("rb") as source:
        hashlib.file_digest(source, "sha256")
os.fsync(os.open(shutil.copyfile(made, "copy"), os.O_RDONLY))
"""

# Snakemake waits up to a second for a timer before it exits. batchmill does not, so neither may its limit.
_NO_WAIT = """
import threading
onsuccess:
    [thread.cancel() for thread in threading.enumerate() if isinstance(thread, threading.Timer)]
"""

Timing = tuple[float, float]


def best(*command: object, folder: Path, repeats: int = 3) -> Timing:
    return min(whole_process(*command, folder=folder) for _ in range(repeats))


def compare(what: str, ours: Timing, limit: float) -> None:
    row([what, f"{ours[0]:.2f}", f"{ours[1]:,.0f}", f"{limit:.2f}", f"{ours[0] / limit:.1f}x"])


class Project:
    def __init__(self, folder: Path) -> None:
        self.folder, self.datasets = folder, {}
        (folder / "plain").mkdir(parents=True)
        (folder / "plain/pass_through.py").write_text(_PASS_THROUGH)

    def artifact(self, name: str) -> Path:
        return self.folder / f"results/{name}.h5"

    def run(self, *arguments: object, repeats: int = 3, **config: object) -> Timing:
        (self.folder / "my.yaml").write_text(yaml.safe_dump({"datasets": self.datasets, **config}))
        command = [BATCHMILL, "run", *arguments, "--cores", 2, "--configfile", "my.yaml"]
        return best(*command, folder=self.folder, repeats=repeats)

    def plain(self, snakefile: str, *arguments: object) -> float:
        (self.folder / "plain/Snakefile").write_text(snakefile + _NO_WAIT)
        command = [sys.executable, "-m", "snakemake", *arguments, "--cores", 2, "--scheduler", "greedy"]
        return best(*command, folder=self.folder / "plain")[0]

    def passing_through(self, made: Path, read: object) -> float:
        job = shlex.join([sys.executable, "pass_through.py", str(made), str(read)])
        return self.plain(f"rule copy:\n    output: 'copy'\n    shell: {job!r}", "--forceall")

    def time_kind(self, what: str, name: str, entry: dict[str, object]) -> None:
        """The run that has only this data set's job to do."""
        self.datasets[name] = entry
        ours = self.run("--forcerun", f"results/{name}.h5", build=name, repeats=2)
        limit = self.passing_through(self.artifact(name), entry.get("path") or self.artifact(str(entry["from"])))
        compare(f"`{entry['kind']}`, {what}", ours, limit)
