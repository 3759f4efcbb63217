"""CSV and TSV files, read in pieces of whole rows."""

import csv
import io
import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from itertools import islice
from typing import TextIO

import numpy as np

from batchmill.config.own_data import Table
from batchmill.errors import BatchmillError
from batchmill.parallel import ordered_map
from batchmill.sources.gathering import File
from batchmill.table.cells import Block, read_cells
from batchmill.table.columns import SEARCHED_ROWS, Columns, Row, check_title, header_position, no_header
from batchmill.table.numbers import Numbers

DELIMITERS = ",;\t|"
PIECE_CHARACTERS = 1 << 19
SCANNED_FROM_BYTES = 1 << 23  # a smaller file is read before the compiled scanner has loaded

Scan = Callable[[bytes, str | None], tuple[Block, int] | None]


@contextmanager
def opened(
    spec: Table, file: File, order: Sequence[str] | None, threads: int
) -> Iterator[tuple[Columns, Iterator[Block]]]:
    csv.field_size_limit(1 << 30)
    try:
        with open(file.path, encoding=spec.encoding) as text:
            head = [text.readline().removeprefix("\ufeff"), *islice(text, SEARCHED_ROWS)]
            delimiter, header, lines = _header(spec, file.name, head)
            columns = Columns(spec, file.name, header, order)
            numbers = Numbers(spec.decimal, usual=None if delimiter == ";" else ".")
            scan = _scanner(columns, delimiter) if os.path.getsize(file.path) >= SCANNED_FROM_BYTES else None
            text.seek(0)
            for _ in range(lines):
                text.readline()
            yield columns, _blocks(_pieces(text), lines, delimiter, columns, numbers, scan, threads)
    except UnicodeError as error:
        raise _wrong_encoding(spec, file.name, getattr(error, "reason", str(error))) from None


def _header(spec: Table, file: str, head: list[str]) -> tuple[str, Row, int]:
    """The delimiter under which some row names the label; that row; and the number of lines up to its end."""
    if "\0" in "".join(head[:2]):
        raise _wrong_encoding(spec, file, "it holds zero bytes")
    readings = []
    for delimiter in DELIMITERS:
        reader = csv.reader(head, delimiter=delimiter, skipinitialspace=True)
        ends, rows = zip(*((reader.line_num, row) for row in reader), strict=True)
        readings.append((header_position(spec, rows), delimiter, rows, ends))
    found = [(at, delimiter, rows, ends) for at, delimiter, rows, ends in readings if at is not None]
    if not found:
        raise no_header(spec, file, max((rows for _, _, rows, _ in readings), key=lambda rows: sum(map(len, rows))))
    at, delimiter, rows, ends = max(found, key=lambda reading: len(reading[2][reading[0]]))
    check_title(file, rows[:at], rows[at])
    return delimiter, rows[at], ends[at]


def _pieces(text: TextIO) -> Iterator[bytes]:
    """Each ends with a line, and outside quotes. The first is one row: it is read cell by cell to learn the mark."""
    piece = text.readline().encode()
    while piece:
        lines, length = [piece], 0
        quotes = np.count_nonzero(np.frombuffer(piece, np.uint8) == ord('"'))
        while quotes % 2 and length < PIECE_CHARACTERS and (line := text.readline()):  # an inch sign never closes
            lines.append(line.encode())
            quotes, length = quotes + line.count('"'), length + len(line)
        yield b"".join(lines)
        piece = (text.read(PIECE_CHARACTERS) + text.readline()).encode()


def _scanner(columns: Columns, delimiter: str) -> Scan:
    from batchmill.table.scanning import Scanner

    return Scanner(columns, delimiter)


def _blocks(
    pieces: Iterator[bytes],
    line: int,
    delimiter: str,
    columns: Columns,
    numbers: Numbers,
    scan: Scan | None,
    threads: int,
) -> Iterator[Block]:
    """The scanner takes the pieces that are plain. It gives the same as the cell by cell reading of the rest."""

    def attempt(piece: bytes) -> tuple[bytes, str | None, tuple[Block, int] | None]:
        mark = numbers.mark
        return piece, mark, scan(piece, mark) if scan else None

    for piece, mark, scanned in ordered_map(attempt, pieces, threads if scan else 1):
        if not scanned and mark != numbers.mark:
            scanned = attempt(piece)[2]
        yield scanned[0] if scanned else read_cells(_rows(piece, line, delimiter, columns.file), columns, numbers)
        line += scanned[1] if scanned else piece.count(b"\n")
    numbers.finish()


def _rows(piece: bytes, lines_before: int, delimiter: str, file: str) -> Iterator[tuple[int, Row]]:
    """Strictly, or a quote that is never closed would swallow the rows after it."""
    reader, start = csv.reader(io.StringIO(piece.decode()), delimiter=delimiter, skipinitialspace=True, strict=True), 1
    try:
        for row in reader:
            yield lines_before + start, row
            start = reader.line_num + 1
    except csv.Error as error:
        raise BatchmillError(
            f"{file}, row {lines_before + start}: a cell opens with a quote and does not end with one ({error})"
        ) from None


def _wrong_encoding(spec: Table, file: str, reason: str) -> BatchmillError:
    return BatchmillError(
        f"{file} is not {spec.encoding.upper()} text ({reason}); save it as UTF-8, or name its encoding, "
        "as in `encoding: cp1252` or `encoding: utf-16`"
    )
