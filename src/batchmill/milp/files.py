"""Find the user's instances, and give each to one part."""

import hashlib
from collections.abc import Callable
from itertools import cycle
from pathlib import Path

from batchmill.config.milp import Milp
from batchmill.errors import BatchmillError
from batchmill.milp.instances import FORMATS, File, format_of, key_of, read_text

TRAIN_SHARES = 5  # to one for each other part, as in the papers


def files_by_part(spec: Milp, gives_samples: Callable[[File], bool]) -> dict[str, list[File]]:
    """The parts' sizes play no role, so that raising one moves no instance to another part."""
    folders, sharing = spec.folders(), dict[Path, list[str]]()
    for part, folder in folders.items():
        sharing.setdefault(folder.resolve(), []).append(part)
    dealt: dict[str, list[File]] = {}
    seen: dict[str, File] = {}
    for parts in sharing.values():
        files = sorted(_distinct_files(folders[parts[0]]), key=lambda file: key_of(spec.seed, file.sha256))
        for file in files:
            if (first := seen.setdefault(file.sha256, file)) is not file:
                raise BatchmillError(
                    f"{first.path} and {file.path} are one instance in two parts, which is a leak; remove one"
                )
        dealt |= _deal(files, parts, gives_samples, spec.patience) if len(parts) > 1 else {parts[0]: files}
    return dealt


def _deal(
    files: list[File], parts: list[str], gives_samples: Callable[[File], bool], patience: int
) -> dict[str, list[File]]:
    """First each part gets one instance that is known to give samples."""
    good: list[File] = []
    for file in (tried := files[: patience + len(parts)]):
        if gives_samples(file):
            good.append(file)
            if len(good) == len(parts):
                break
    else:
        raise BatchmillError(
            f"instances: the parts {', '.join(parts)} need an instance each, and of the {len(tried)} tried in "
            f"{files[0].path.parent}, {len(good)} gave samples; the others are infeasible or closed at the root"
        )
    dealt = {part: [file] for part, file in zip(parts, good, strict=True)}
    turns = cycle(parts + ["train"] * (TRAIN_SHARES - 1) * ("train" in parts))
    for _ in parts:
        next(turns)
    for file in files:
        if file not in good:
            dealt[next(turns)].append(file)
    return dealt


def _distinct_files(folder: Path) -> list[File]:
    if not folder.is_dir():
        raise BatchmillError(f"instances: {folder} is no folder; give the folder that holds the .lp and .mps files")
    found: dict[str, File] = {}
    for path in sorted(folder.iterdir()):
        if path.is_dir() and not path.name.startswith(".") and any(map(_is_instance, path.rglob("*"))):
            raise BatchmillError(
                f"instances: {folder} has instances in its subfolder {path.name}, and folders are never merged; "
                "give each part its own `instances`"
            )
        if _is_instance(path):
            sha256 = hashlib.sha256(read_text(path)).hexdigest()
            found.setdefault(sha256, File(path, sha256))
    if not found:
        raise BatchmillError(f"instances: {folder} holds no {' or '.join(FORMATS)} files")
    return list(found.values())


def _is_instance(path: Path) -> bool:
    return format_of(path) in FORMATS and not path.name.startswith(".") and not path.is_dir()
