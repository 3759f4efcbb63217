"""Number the labels that are text, alike in all parts."""

import re
import unicodedata
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from decimal import Decimal
from typing import Any

import numpy as np
from numpy.typing import NDArray

from batchmill.config.fields import choices
from batchmill.errors import BatchmillError

Indices = NDArray[np.int64]

_NUMBER = re.compile(r"[+-]?[0-9]+([.,][0-9]*)?")


@dataclass(frozen=True)
class Texts:
    """One text a row: row `i` has `names[codes[i]]`. A name may be listed more than once."""

    names: Sequence[str]
    codes: NDArray[np.integer[Any]]

    @classmethod
    def of(cls, texts: Iterable[str]) -> "Texts":
        numbers: dict[str, int] = {}
        codes = [numbers.setdefault(text, len(numbers)) for text in texts]
        return cls(list(numbers), np.array(codes, np.int64))

    @classmethod
    def joined(cls, pieces: Sequence["Texts"]) -> "Texts":
        names = cls.of(name for piece in pieces for name in piece.names)
        renumbered = np.split(names.codes, np.cumsum([len(piece.names) for piece in pieces]))
        return cls(names.names, np.concatenate([new[p.codes] for new, p in zip(renumbered, pieces, strict=False)]))


def text_of(value: object) -> str:
    """A label as text. Spreadsheets and arrays hold 1 as 1.0, and macOS spells accents in its own way."""
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    return unicodedata.normalize("NFC", str(value)).strip()


def folded(text: str) -> str:
    """Without differences of letter case, spacing and character width."""
    return " ".join(unicodedata.normalize("NFKC", text).casefold().split())


def numbered(parts: Mapping[str, Texts], given: Sequence[str] | None = None) -> tuple[list[str], dict[str, Indices]]:
    """The classes in the order `given`, or else sorted, and each row's position among them."""
    names = [*map(text_of, given)] if given else _sorted(parts)
    if not given:
        _check_spellings(parts, names)
    numbers = {name: number for number, name in enumerate(names)}
    for part, texts in parts.items():
        for name in texts.names:
            if name not in numbers:
                raise BatchmillError(f"classes: the part {part} has the label {name!r}; {choices(name, names)}")
    return names, _looked_up(parts, numbers)


def grouped(parts: Mapping[str, Texts]) -> dict[str, Indices]:
    """Each row's group. Names that look alike are one group, since to part them could leak and to join them cannot."""
    meanings = dict[object, int]()
    return _looked_up(parts, {name: meanings.setdefault(_meaning(name), len(meanings)) for name in _sorted(parts)})


def _sorted(parts: Mapping[str, Texts]) -> list[str]:
    names = sorted({name for texts in parts.values() for name in texts.names})
    return sorted(names, key=_meaning) if all(map(_NUMBER.fullmatch, names)) else names


def _looked_up(parts: Mapping[str, Texts], numbers: Mapping[str, int]) -> dict[str, Indices]:
    return {part: np.array([numbers[name] for name in own.names], np.int64)[own.codes] for part, own in parts.items()}


def _check_spellings(parts: Mapping[str, Texts], names: Sequence[str]) -> None:
    """Codes in one part, such as `a` and `A` or `1.1` and `1.10`, are two classes. `Cat` and `cat` are a slip."""
    held, first = {part: set(texts.names) for part, texts in parts.items()}, dict[object, str]()
    for name in names:
        if (other := first.setdefault(meaning := _meaning(name), name)) == name:
            continue
        is_code = isinstance(meaning, Decimal) or max(len(name), len(other)) <= 2
        if not (is_code and any({name, other} <= own for own in held.values())):
            here, there = (next(part for part, own in held.items() if one in own) for one in (other, name))
            raise BatchmillError(
                f"the classes {other!r} (in the part {here}) and {name!r} (in {there}) look alike; spell them the "
                "same or, if they do differ, list all classes in `classes`"
            )


def _meaning(name: str) -> Any:
    if _NUMBER.fullmatch(name):
        return Decimal(name.replace(",", "."))
    return folded(name).removesuffix(".")
