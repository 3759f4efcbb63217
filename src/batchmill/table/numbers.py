"""Read numbers as people write them, and never guess between `1,234` the fraction and `1,234` the thousand."""

import re
from contextlib import suppress
from typing import Any

from batchmill.errors import BatchmillError

_PLAIN = re.compile(r"[+-]?(?=[.,]?[0-9])[0-9]*(?:([.,])[0-9]*)?(?:[eE][+-]?[0-9]+)?")
_GROUPED = re.compile(r"[+-]?[1-9][0-9]{0,2}([.,' \xa0\u202f\u2019])[0-9]{3}(?:\1[0-9]{3})*(?:(?!\1)([.,])[0-9]+)?")
_CHARACTERS = {mark: re.compile(f"[-+0-9eE {mark or ''}]*") for mark in (None, ".", ",")}
_OTHER = {".": ",", ",": "."}


def is_number(cell: object) -> bool:
    return isinstance(cell, int | float) or (isinstance(cell, str) and bool(_PLAIN.fullmatch(cell.strip())))


class Numbers:
    """The decimal mark of one file: the one `given`, or else the one that its cells show.

    A cell such as `1,234` shows nothing, unless its mark is the `usual` one. It is read as a fraction, and the
    file is refused at the end if no other cell has borne that out.
    """

    def __init__(self, given: str | None, usual: str | None) -> None:
        self._given, self._usual = given, usual
        self.mark = given
        self._doubts: dict[str, str] = {}  # for each mark, the first place where it could be either

    def plain(self, cells: list[Any]) -> list[float] | None:
        """A whole row at once, if no cell needs a judgement."""
        if not isinstance(cells[0], str):
            return cells if set(map(type, cells)) <= {float, int} else None
        with suppress(TypeError, ValueError):
            if _CHARACTERS[self.mark].fullmatch("".join(cells)):
                return [*map(float, [cell.replace(",", ".") for cell in cells] if self.mark == "," else cells)]
        return None

    def read(self, cell: str) -> tuple[float, str | None]:
        """The value, and the mark if it is in doubt. A ValueError says what is wrong with the cell."""
        text = cell.strip().replace("\u2212", "-")
        plain = _PLAIN.fullmatch(text)
        if plain and plain[1] in (None, self.mark):
            return float(text.replace(",", ".")), None
        grouped = _GROUPED.fullmatch(text)
        if plain and not (grouped and self._given):
            in_doubt = bool(grouped) and plain[1] != self._usual
            if self.mark or not in_doubt:
                self._settle(plain[1])
            return float(text.replace(",", ".")), plain[1] if in_doubt else None
        if not grouped:
            raise ValueError("is not a number; correct it, or `drop` the column")
        if mark := grouped[2] or _OTHER.get(grouped[1]):
            self._settle(mark)
        return float(text.replace(grouped[1], "").replace(",", ".")), None

    def doubt(self, mark: str, place: str) -> None:
        self._doubts.setdefault(mark, place)

    def finish(self) -> None:
        for mark, place in self._doubts.items():
            if mark != self.mark:
                raise BatchmillError(
                    f'{place} could be a fraction or thousands; give the decimal mark: `decimal: "{mark}"` for a '
                    f'fraction, or `decimal: "{_OTHER[mark]}"` for thousands'
                )

    def _settle(self, mark: str) -> None:
        if self.mark not in (None, mark):
            if self._given:
                raise ValueError(f"is not a number with the decimal mark {self._given!r}, which `decimal` gives")
            raise ValueError(
                f"does not fit the decimal mark {self.mark!r} of earlier cells; write all numbers alike, or "
                "name the decimal mark in `decimal` if the other sets thousands apart"
            )
        self.mark = mark
