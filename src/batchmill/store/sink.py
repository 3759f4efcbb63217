"""The file that HDF5 writes to. HDF5 must never see a failed write: it then crashes when the process exits."""

import io
from pathlib import Path
from typing import Any

from batchmill.errors import BatchmillError


class Sink(io.FileIO):
    """Keeps its first error, such as a full disk, until `check` is called."""

    def __init__(self, draft: Path, target: Path) -> None:
        super().__init__(draft, "w+")
        self._target = target
        self._error: OSError | None = None

    def write(self, data: Any, /) -> int:
        whole = rest = memoryview(data).cast("B")
        try:
            while rest and not self._error:
                rest = rest[super().write(rest) :]
        except OSError as error:
            self._error = error
        return len(whole)

    def truncate(self, size: int | None = None, /) -> int:
        try:
            return super().truncate(size)
        except OSError as error:
            self._error = self._error or error
            return size or 0

    def check(self) -> None:
        if self._error:
            raise BatchmillError(f"cannot write {self._target}: {self._error.strerror}; make room, and run again")
