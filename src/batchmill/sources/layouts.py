"""The files that each source kind needs, and how to find them in a folder. Planning uses it, so it is light."""

import os
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from pathlib import Path

MAX_DEPTH = 4
ARCHIVE_SUFFIXES = (".zip", ".tar", ".tar.gz", ".tgz", ".tar.bz2", ".tar.xz")


@dataclass(frozen=True)
class Layout:
    """Official file names. Any one of `forms` is a whole data set."""

    forms: tuple[tuple[str, ...], ...]
    optional: tuple[str, ...] = ()

    def role(self, path: str) -> str | None:
        """The official name of a file, which may be compressed, in another case, or spelled with `.idx`."""
        name = path.replace("\\", "/").rpartition("/")[2].lower()
        name = name.removesuffix(".gz").removesuffix(".z").replace(".idx", "-idx")
        return next((role for form in (*self.forms, self.optional) for role in form if role.lower() == name), None)

    def complete_form(self, roles: Collection[str | None]) -> tuple[str, ...] | None:
        return next((form for form in self.forms if all(role in roles for role in form)), None)

    def files_at(self, path: Path) -> list[Path]:
        """The files to read for a user's `path`. Archives count only if unpacked files are not enough."""
        if not path.is_dir():
            return [path]
        found = sorted(_walk(path, MAX_DEPTH))
        loose = [Path(file) for file in found if self.role(file)]
        if self.complete_form({self.role(file.name) for file in loose}):
            return loose
        return loose + [Path(file) for file in found if is_archive(file)]


def is_archive(path: str) -> bool:
    """Whether it is named like an archive, and is not macOS metadata about one."""
    return path.lower().endswith(ARCHIVE_SUFFIXES) and not os.path.basename(path).startswith("._")


def _walk(folder: str | Path, depth: int) -> Iterator[str]:
    with os.scandir(folder) as entries:
        for entry in entries:
            if entry.name.startswith("."):
                continue
            if entry.is_file():
                yield entry.path
            elif depth and entry.is_dir() and os.access(entry, os.R_OK | os.X_OK):
                yield from _walk(entry.path, depth - 1)


CIFAR_TRAIN = tuple(f"data_batch_{number}" for number in range(1, 6))
IDX_PARTS = {
    "train": ("train-images-idx3-ubyte", "train-labels-idx1-ubyte"),
    "test": ("t10k-images-idx3-ubyte", "t10k-labels-idx1-ubyte"),
}
ISOLET_PARTS = {"train": "isolet1+2+3+4.data", "test": "isolet5.data"}

LAYOUTS = {
    "idx": Layout(((*IDX_PARTS["train"], *IDX_PARTS["test"]),)),
    "cifar": Layout(((*CIFAR_TRAIN, "test_batch", "batches.meta"),)),
    "isolet": Layout((tuple(ISOLET_PARTS.values()), ("isolet.pkl",))),
    "ucihar": Layout(
        (("X_train.txt", "y_train.txt", "X_test.txt", "y_test.txt"),),
        optional=("subject_train.txt", "subject_test.txt", "activity_labels.txt"),
    ),
}
