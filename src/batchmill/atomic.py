"""Files that appear whole or not at all."""

import fcntl
import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path


@contextmanager
def drafting(target: Path) -> Iterator[Path]:
    """Yield a temporary path beside `target`, and remove it afterwards unless it was published.

    The name is fixed, so the next attempt takes over what a killed one left. A lock makes a second writer wait.
    """
    target.parent.mkdir(parents=True, exist_ok=True)
    draft = target.with_name(f".{target.name}.partial")
    while True:
        with draft.open("ab") as held:
            with suppress(OSError):  # some cluster file systems have no locks
                fcntl.flock(held, fcntl.LOCK_EX)
            if not _names(draft, held.fileno()):
                continue  # the writer we waited for has published or removed it
            try:
                yield draft
            finally:
                if _names(draft, held.fileno()):
                    draft.unlink()
            return


def publish(draft: Path, target: Path) -> None:
    """Give a finished draft its real name, once its bytes would survive a power cut."""
    with draft.open("rb") as file:
        os.fsync(file.fileno())
    draft.replace(target)


def write_text(target: Path, text: str) -> None:
    with drafting(target) as draft:
        draft.write_text(text, "utf-8")
        publish(draft, target)


def _names(path: Path, descriptor: int) -> bool:
    try:
        return os.path.samestat(path.stat(), os.fstat(descriptor))
    except FileNotFoundError:
        return False
