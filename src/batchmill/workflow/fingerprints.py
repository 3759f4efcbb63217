"""Short stand-ins for code and raw files. Snakemake reruns a job when one of them changes."""

import hashlib
import os
import re
from collections.abc import Iterator
from pathlib import Path

_PACKAGE = Path(__file__).parents[1]
_IMPORT = re.compile(rb"^\s*from batchmill([\w.]*) import (\([^)]*|.*)", re.MULTILINE)
# What the config decides is tracked as parameters, and the rest of these decides no bytes.
_UNTRACKED = ("config", "workflow")
_HASHED_UP_TO_BYTES = 1 << 20


def code_fingerprint(script: Path) -> str:
    """A hash of a script and of all the batchmill modules that it imports, wherever they are installed."""
    sources, pending = {}, [script]
    while pending:
        file = pending.pop()
        if file in sources or not file.is_file():
            continue
        sources[file] = file.read_bytes()
        for module, names in _IMPORT.findall(sources[file]):
            steps = module.decode().split(".")[1:]
            if not (steps and steps[0] in _UNTRACKED):
                place = _PACKAGE.joinpath(*steps)
                pending += [
                    place.with_suffix(".py"),
                    *(place / f"{n}.py" for n in re.findall(r"\w+", names.decode())),
                ]
    return hashlib.sha256(b"".join(sorted(sources.values()))).hexdigest()[:16]


def file_fingerprint(file: Path) -> str:
    """Snakemake alone would miss a file that was replaced by an older one, as `mv` and `unzip` can do."""
    if file.is_dir():
        listing = sorted(f"{name} {status.st_size}@{status.st_mtime_ns}" for name, status in files_below(str(file)))
        return hashlib.sha256(os.fsencode("\0".join(listing))).hexdigest()[:16]
    if not file.is_file():
        return "missing"
    status = file.stat()
    if status.st_size <= _HASHED_UP_TO_BYTES:
        return hashlib.sha256(file.read_bytes()).hexdigest()[:16]
    return f"{status.st_size}@{status.st_mtime_ns}"


def files_below(
    folder: str, prefix: str = "", above: frozenset[str] = frozenset()
) -> Iterator[tuple[str, os.stat_result]]:
    """The name and status of each file that is not hidden. Links are followed, but not in a circle."""
    above = above | {os.path.realpath(folder)}
    with os.scandir(folder) as entries:
        for entry in entries:
            if entry.name.startswith("."):
                continue
            if entry.is_file():
                yield prefix + entry.name, entry.stat()
            elif entry.is_dir() and os.access(entry, os.R_OK | os.X_OK) and os.path.realpath(entry) not in above:
                yield from files_below(entry.path, f"{prefix}{entry.name}/", above)
