"""The usual names of parts, and their order."""

import re
from collections.abc import Mapping
from typing import TypeVar

T = TypeVar("T")

WHOLE = "all"  # the one part of a source that is not divided
_ORDER = {"train": 0, "val": 1, "test": 2}
_SPELLINGS = {
    **dict.fromkeys(("train", "training"), "train"),
    **dict.fromkeys(("val", "valid", "validation"), "val"),
    **dict.fromkeys(("test", "testing"), "test"),
}


def in_usual_order(parts: Mapping[str, T]) -> dict[str, T]:
    """`train`, `val` and `test`, then the others by name."""
    return {name: parts[name] for name in sorted(parts, key=lambda name: (_ORDER.get(name, len(_ORDER)), name))}


def usual_part(word: str) -> str | None:
    """The part that a word such as `Training` or `valid` stands for."""
    return _SPELLINGS.get(word.lower())


def part_in(name: str) -> str | None:
    """The one part that a name such as `iris_train.csv` mentions."""
    found = {usual_part(word) for word in re.findall("[A-Za-z]+", name)} - {None}
    return found.pop() if len(found) == 1 else None
