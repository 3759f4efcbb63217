"""Tell each image's part and class from the folders that it lies in."""

from collections.abc import Sequence
from pathlib import Path

from pydantic import TypeAdapter, ValidationError

from batchmill.config.fields import Name
from batchmill.config.own_data import Images
from batchmill.config.part_names import WHOLE, in_usual_order, part_in, usual_part
from batchmill.errors import BatchmillError
from batchmill.images.decoding import identified
from batchmill.sources.classes import text_of
from batchmill.sources.gathering import File

# The last are not decoded. They are listed so that they are refused, and not passed over as stray files.
SUFFIXES = frozenset(
    [
        ".jpg",
        ".jpeg",
        ".jpe",
        ".jfif",
        ".png",
        ".bmp",
        ".gif",
        ".pbm",
        ".pgm",
        ".ppm",
        ".pnm",
        ".tif",
        ".tiff",
        ".webp",
        ".avif",
        ".jp2",
        ".heic",
        ".heif",
        ".jxl",
        ".dng",
        ".cr2",
        ".cr3",
        ".nef",
        ".arw",
        ".dcm",
        ".svg",
        ".psd",
        ".tga",
        ".exr",
        ".eps",
    ]
)
_EXPECTED = "images must lie in CLASS/ or in PART/CLASS/, where a part is named train, val or test"


def is_image(file: File) -> bool:
    """By its name, or else by its first bytes."""
    if file.suffix in SUFFIXES:
        return True
    with open(file.path, "rb") as stream:
        start = stream.read(1 << 18)
    try:
        identified(start)
    except Exception:  # whatever Pillow makes of a stray file
        return False
    return True


def by_part(spec: Images, paths: Sequence[Path], found: Sequence[Sequence[File]]) -> dict[str, list[File]]:
    """Each part's images, by class folder and then by name. `found` holds the images at each path."""
    parts: dict[str, list[File]] = {}
    origins: dict[str, str] = {}
    for number, (path, files) in enumerate(zip(paths, found, strict=True)):
        if not files:
            raise BatchmillError(f"{path} holds no images; {_EXPECTED}")
        named = spec.named_paths[number] if spec.named_paths else None
        top = 0 if path.is_dir() else _wrappers(files, keep_part=not named)
        for folder, own in _part_folders(files, top, may_divide=not named).items():
            part = named or (_part(folder, own[0]) if folder else (len(paths) > 1 and part_in(path.name)) or WHOLE)
            if origins.setdefault(part, origin := str(path / folder)) != origin:
                raise BatchmillError(f"{origins[part]} and {origin} would both be the part {part}; rename one")
            parts[part] = sorted(own, key=lambda file: (text_of(file.steps[-2]), text_of(file.steps[-1]), file.steps))
    return in_usual_order(parts)


def _wrappers(files: Sequence[File], keep_part: bool) -> int:
    """How many folders an archive has around all its contents."""
    top, depth = 0, min(len(file.steps) for file in files)
    while depth - top > 2 and len(folders := {file.steps[top] for file in files}) == 1:
        if keep_part and depth - top == 3 and usual_part(*folders):
            break
        top += 1
    return top


def _part_folders(files: Sequence[File], top: int, may_divide: bool) -> dict[str, list[File]]:
    """The images under each part folder, or all under '' if there is none."""
    tops = {file.steps[top] for file in files if len(file.steps) > top + 1}
    deep = {file.steps[top] for file in files if len(file.steps) > top + 2}
    divided = may_divide and (any(map(part_in, deep)) or (len(tops) > 1 and all(map(usual_part, tops))))
    folders: dict[str, list[File]] = {}
    for file in files:
        if extra := len(file.steps) - top - 2 - divided:
            problem = "is nested too deep" if extra > 0 else "is in no class folder"
            raise BatchmillError(f"{file.name} {problem}; {_EXPECTED}")
        folders.setdefault(file.steps[top] if divided else "", []).append(file)
    return folders


def _part(folder: str, example: File) -> str:
    try:
        return part_in(folder) or TypeAdapter(Name).validate_python(folder)
    except ValidationError:
        raise BatchmillError(
            f"{example.name}: {folder!r} cannot name a part; use letters, digits and . _ + -"
        ) from None
