"""Pick the sample files from those of a source, and sort them into parts."""

import re
from collections.abc import Iterable
from itertools import takewhile

from batchmill.config.part_names import WHOLE, in_usual_order, usual_part
from batchmill.errors import BatchmillError
from batchmill.sources.gathering import File

SUFFIXES = (".pkl", ".pkl.gz", ".pickle", ".pickle.gz")
_UNFINISHED = "tmp"  # what a stopped run of learn2branch or Hybrid leaves


def by_part(found: Iterable[File], where: str) -> dict[str, list[File]]:
    """Each part's files, in natural order."""
    files = [file for file in found if file.steps[-1].lower().endswith(SUFFIXES) and _UNFINISHED not in file.steps]
    if not files:
        raise BatchmillError(f"{where} holds no samples: expected files that end in {', '.join(SUFFIXES)}")
    if files[0].path != files[0].name:  # an archive may wrap its parts in folders
        levels = map(set, zip(*(file.steps[:-1] for file in files), strict=False))
        above = [names.pop() for names in takewhile(lambda names: len(names) == 1, levels)]
        wrappers = len(above) - bool(above and usual_part(above[-1]))
        files = [file._replace(steps=file.steps[wrappers:]) for file in files]
    folders: dict[str, list[File]] = {}
    for file in sorted(files, key=lambda file: _natural(file.steps[-1])):
        if len(file.steps) > 2:
            raise BatchmillError(
                f"{file.name} lies too deep, and folders are never merged; "
                "give the folder that holds the samples, or the one that holds a folder for each part"
            )
        folders.setdefault("".join(file.steps[:-1]), []).append(file)
    if "" in folders and len(folders) > 1:
        raise BatchmillError(f"{folders[''][0].name} lies beside the folders of parts; move it into one")
    parts: dict[str, str] = {}
    for folder in sorted(folders):
        part = usual_part(folder) or folder or WHOLE
        if not (part[0].isalnum() and part.isprintable()):
            raise BatchmillError(f"{where}: the folder {folder!r} cannot name a part; start it with a letter or digit")
        if parts.setdefault(part, folder) != folder:
            raise BatchmillError(f"{where}: both {parts[part]} and {folder} would be the part {part}; rename one")
    return in_usual_order({part: folders[folder] for part, folder in parts.items()})


def _natural(name: str) -> tuple[list[int | str], str]:
    """A sort key that puts sample_2 before sample_10."""
    return [int(piece) if place % 2 else piece for place, piece in enumerate(re.split("([0-9]+)", name))], name
