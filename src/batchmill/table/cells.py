"""Turn rows of cells into features and labels. Every rule about a cell, and every message, is here."""

import math
from array import array
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from batchmill.errors import BatchmillError
from batchmill.sources.classes import Texts, text_of
from batchmill.table.columns import Columns, Row, is_blank
from batchmill.table.numbers import Numbers

_TOO_LARGE = 2.0**128 - 2.0**103  # from here on, float32 rounds to infinity


@dataclass(frozen=True)
class Block:
    """Some rows of a table."""

    x: NDArray[np.float32]
    texts: list[Texts]  # the labels, then any groups


def read_cells(rows: Iterable[tuple[int, Row]], columns: Columns, numbers: Numbers) -> Block:
    """`rows` come with their numbers in the file. Those with nothing in them are passed over."""
    x, texts, width = array("f"), [list[str]() for _ in columns.texts], len(columns.titles)
    for number, row in rows:
        if all(map(is_blank, row)):
            continue
        if len(row) != width:
            row = _fitted(row, number, columns)
        for at in columns.unnamed:
            if not is_blank(row[at]):
                raise BatchmillError(
                    f"{_place(columns, number, at, row)} is in a column without a name, as row numbers often are; "
                    f'name it, or leave it out with `drop: ["{columns.titles[at]}"]`'
                )
        values = numbers.plain([row[at] for at in columns.features])
        if not values or not math.hypot(*values) < _TOO_LARGE:
            values = [_feature(row, at, number, columns, numbers) for at in columns.features]
        x.fromlist(values)
        for at, found in zip(columns.texts, texts, strict=True):
            if is_blank(row[at]) or row[at] != row[at]:
                raise BatchmillError(f"{_place(columns, number, at, row)} is empty; fill it in, or remove the row")
            if type(row[at]).__name__ == "CellError":
                raise BatchmillError(f"{_place(columns, number, at, row)} is an error of a formula; correct it")
            found.append(text_of(row[at]))
    return Block(np.frombuffer(x, np.float32).reshape(-1, len(columns.features)), [*map(Texts.of, texts)])


def _fitted(row: Row, number: int, columns: Columns) -> Row:
    """Only empty cells at the end may be lacking or spare. Any other would shift the columns."""
    width = len(columns.titles)
    if lacking := [columns.titles[at] for at in range(len(row), width) if at not in columns.unnamed]:
        advice = f"it ends at {str(row[-1])[:60]!r}, before the column {lacking[0]!r}"
    elif not all(map(is_blank, row[width:])):
        advice = "a cell that holds the separator, such as a decimal comma, needs quotes"
    else:
        return [*row, *[""] * (width - len(row))]
    raise BatchmillError(f"{columns.file}, row {number} has {len(row)} cells and the header has {width}; {advice}")


def _feature(row: Row, at: int, number: int, columns: Columns, numbers: Numbers) -> float:
    value = cell = row[at]
    try:
        if type(cell) not in (float, int):
            if is_blank(cell):
                raise ValueError("is empty; fill it in, remove the row, or `drop` the column")
            value, doubted = numbers.read(str(cell))
            if doubted:
                numbers.doubt(doubted, _place(columns, number, at, row))
        if not abs(value) < _TOO_LARGE:
            raise ValueError("is not a finite number that fits float32; correct it, or `drop` the column")
    except ValueError as error:
        raise BatchmillError(f"{_place(columns, number, at, row)} {error}") from None
    return float(value)


def _place(columns: Columns, number: int, at: int, row: Row) -> str:
    value = "the cell" if is_blank(row[at]) else repr(str(row[at])[:60])
    return f"{columns.file}, row {number}, column {columns.titles[at]!r}: {value}"
