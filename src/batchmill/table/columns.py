"""Find a table's header, and tell what each column is for."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

from batchmill.config.fields import choices
from batchmill.config.own_data import Table
from batchmill.errors import BatchmillError
from batchmill.sources.classes import folded, text_of
from batchmill.table.numbers import is_number

SEARCHED_ROWS = 100
UNNAMED = "unnamed: "  # and the position, as pandas calls such a column

Row = Sequence[Any]


def column_key(name: object) -> str:
    """Names match whatever their letter case and spacing."""
    return folded(text_of(name))


def is_blank(cell: object) -> bool:
    return cell is None or (isinstance(cell, str) and not cell.strip())


def header_position(spec: Table, rows: Sequence[Row]) -> int | None:
    """The first row that names the label and some other column."""
    label = column_key(spec.label)
    return next((at for at, row in enumerate(rows) if _filled(row) > 1 and label in map(column_key, row)), None)


def no_header(spec: Table, file: str, rows: Sequence[Row]) -> BatchmillError:
    widest = max(rows, key=_filled, default=())
    if not _filled(widest):
        return BatchmillError(f"{file} is empty")
    if _filled(widest) == 1:
        return BatchmillError(f"{file} has one column only; cells must be set apart by commas, semicolons, tabs or |")
    names = [text_of(cell)[:40] for cell in widest]
    advice = "its first row must name the columns" if any(map(is_number, widest)) else choices(spec.label, names)
    return BatchmillError(f"label: {file} has no column {spec.label!r}; {advice}")


def check_title(file: str, above: Sequence[Row], header: Row) -> None:
    """What stands above the header is passed over, so it must not be data."""
    for number, row in enumerate(above, 1):
        if _filled(row) >= max(_filled(header), 3) and any(map(is_number, row)):
            raise BatchmillError(
                f"{file}, row {number} looks like data, but the header is row {len(above) + 1}; move it to the top"
            )


class Columns:
    """Positions in one file's rows. `features` follow `order`, the names of an earlier part, if there is one."""

    def __init__(self, spec: Table, file: str, header: Row, order: Sequence[str] | None) -> None:
        self.file = file
        self.titles = [text_of(cell) or f"{UNNAMED.title()}{at}" for at, cell in enumerate(header)]
        self._keys = [column_key(title) for title in self.titles]
        label = self._one("label", spec.label)
        self.texts = [label, self._one("group", spec.group)] if spec.group else [label]
        self.dropped = {name: self._matching(name) for name in spec.drop}
        ignored = {at for found in self.dropped.values() for at in found}
        free = [at for at in range(len(header)) if at not in ignored and at not in self.texts]
        named = self._by_name([at for at in free if not self._keys[at].startswith(UNNAMED)])
        self.names = list(order or named)
        if not named:
            raise BatchmillError(f"{file} has no column left to be a feature")
        for name in (*self.names, *named):
            if name not in named or name not in self.names:
                has = "has" if name in named else "lacks"
                raise BatchmillError(f"{file} {has} the column {name!r}, unlike the first part; add it, or `drop` it")
        self.features = [named[name] for name in self.names]
        self.unnamed = [at for at in free if self._keys[at].startswith(UNNAMED)]  # these must be empty

    def _matching(self, name: str) -> list[int]:
        exact = [at for at, title in enumerate(self.titles) if title == text_of(name)]
        return exact or [at for at, key in enumerate(self._keys) if key == column_key(name)]

    def _one(self, key: str, name: str) -> int:
        found = self._matching(name)
        if not found:
            raise BatchmillError(f"{key}: {self.file} has no column {name!r}; {choices(name, self.titles)}")
        if len(found) > 1:
            raise BatchmillError(f"{key}: {self.file} has {len(found)} columns named {name!r}; rename all but one")
        return found[0]

    def _by_name(self, positions: list[int]) -> dict[str, int]:
        """Columns such as `t` and `T` keep their spelling."""
        counts, named = Counter(self._keys[at] for at in positions), dict[str, int]()
        for at in positions:
            name = self._keys[at] if counts[self._keys[at]] == 1 else self.titles[at]
            if named.setdefault(name, at) != at:
                raise BatchmillError(
                    f"{self.file}: columns {named[name] + 1} and {at + 1} are both {name!r}; rename one"
                )
        return named


def _filled(row: Row) -> int:
    return sum(not is_blank(cell) for cell in row)
