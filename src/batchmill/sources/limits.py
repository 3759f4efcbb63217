"""Refuse, before the work starts, what would fill the memory or the disk."""

import shutil
from pathlib import Path

from batchmill.errors import BatchmillError

MAX_UNPACKED_BYTES = 2 << 30
MAX_EXPANSION = 100


class Allowance:
    """How many more bytes may be unpacked."""

    def __init__(self, limit: int, advice: str) -> None:
        self._limit, self._advice = limit, advice
        self.left = limit

    @classmethod
    def in_memory(cls) -> "Allowance":
        return cls(MAX_UNPACKED_BYTES, "convert data of this size to .npy files, and use the kind `arrays`")

    @classmethod
    def on_disk(cls, packed: str | Path, folder: Path | None = None) -> "Allowance":
        """For a file that is streamed, or unpacked into `folder`."""
        limit = max(MAX_UNPACKED_BYTES, MAX_EXPANSION * Path(packed).stat().st_size)
        if folder and (free := shutil.disk_usage(folder).free) < limit:
            return cls(free, "that is all the free space on the disk of the results")
        return cls(limit, "if you trust it, unpack it yourself or save it uncompressed")

    def spend(self, size: int, name: str) -> None:
        self.left -= size
        if self.left < 0:
            raise BatchmillError(f"{name} unpacks to more than the limit of {self._limit:,} bytes; {self._advice}")
