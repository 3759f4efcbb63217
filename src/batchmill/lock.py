"""The lock file: what each data set came out as, for later builds to match."""

import hashlib
import json
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

from batchmill.atomic import write_text
from batchmill.errors import BatchmillError

Manifest = Mapping[str, Any]

LOCK_FILE = Path("batchmill.lock")

_HEADER = "# Written by `batchmill lock`. A build fails if one of these data sets comes out differently.\n"
_LINE = re.compile(r"(\S+)\s+digest=([0-9a-f]{64})\s+parameters=([0-9a-f]{16})\s+input=([0-9a-f]{16})")


class Entry(NamedTuple):
    """The last two are short hashes, which only serve to say why the digest changed."""

    digest: str
    parameters: str
    input: str

    @classmethod
    def of(cls, manifest: Manifest) -> "Entry":
        parameters, inputs = [manifest["kind"], manifest["parameters"]], [manifest.get("parent"), manifest.get("files")]
        return cls(manifest["digest"], _short_hash(parameters), _short_hash(inputs))


def read_lock(file: Path) -> dict[str, Entry]:
    """No entries, if there is no file."""
    entries: dict[str, Entry] = {}
    for number, line in enumerate(file.read_text("utf-8-sig", "replace").splitlines() if file.exists() else [], 1):
        if not line.strip() or line.lstrip().startswith("#"):
            continue
        if not (match := _LINE.fullmatch(line.strip())):
            raise BatchmillError(f"{file}, line {number}: expected `NAME digest=... parameters=... input=...`")
        name, *values = match.groups()
        if entries.setdefault(name, Entry(*values)) != Entry(*values):
            raise BatchmillError(f"{file}, line {number}: {name} is listed twice, with different values")
    return entries


def write_lock(file: Path, manifests: Mapping[str, Manifest]) -> None:
    """Record these data sets, and keep the lines of others."""
    entries = read_lock(file) | {name: Entry.of(manifest) for name, manifest in manifests.items()}
    lines = [f"{name} digest={e.digest} parameters={e.parameters} input={e.input}\n" for name, e in entries.items()]
    write_text(file, _HEADER + "".join(sorted(lines)))


def check_lock(file: Path, manifests: Mapping[str, Manifest]) -> None:
    locked, problems = read_lock(file), []
    for name, manifest in manifests.items():
        found = Entry.of(manifest)
        if (entry := locked.get(name, found)).digest != found.digest:
            causes = [cause for cause in ("parameters", "input") if getattr(entry, cause) != getattr(found, cause)]
            problems.append(
                f"{name} differs from {file}: its {' and '.join(causes) or 'content'} changed "
                f"(digest {found.digest[:12]}, locked {entry.digest[:12]})"
            )
    if problems:
        raise BatchmillError(
            "\n".join(problems) + f"\nIf you meant that, remove its line and those of the data sets made from it "
            f"from {file}, build, and run `batchmill lock`"
        )


def _short_hash(value: object) -> str:
    return hashlib.sha256(json.dumps(value).encode()).hexdigest()[:16]
