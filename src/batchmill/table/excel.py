"""Excel and OpenDocument workbooks."""

import zipfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from python_calamine import CalamineError, CalamineWorkbook, SheetTypeEnum

from batchmill.config.fields import choices
from batchmill.config.own_data import Table
from batchmill.errors import BatchmillError
from batchmill.sources.archives import naming
from batchmill.sources.gathering import File
from batchmill.sources.limits import Allowance
from batchmill.table.cells import Block, read_cells
from batchmill.table.columns import SEARCHED_ROWS, Columns, Row, check_title, header_position, no_header
from batchmill.table.numbers import Numbers


@contextmanager
def opened(
    spec: Table, file: File, order: Sequence[str] | None, threads: int
) -> Iterator[tuple[Columns, Iterator[Block]]]:
    sheets = _sheets(spec, file)
    found = {n: at for n, rows in sheets.items() if (at := header_position(spec, rows[:SEARCHED_ROWS])) is not None}
    if not found:
        raise no_header(spec, file.name, [row for rows in sheets.values() for row in rows[:SEARCHED_ROWS]])
    if len(found) > 1:
        raise BatchmillError(f"{file.name} has a table on each of the sheets {', '.join(found)}; name one in `sheet`")
    ((sheet, at),) = found.items()
    rows, name = sheets[sheet], f"{file.name}, sheet {sheet!r}" if len(sheets) > 1 else file.name
    check_title(name, rows[:at], rows[at])
    columns, numbers = Columns(spec, name, rows[at], order), Numbers(spec.decimal, usual=None)
    block = read_cells(enumerate(rows[at + 1 :], at + 2), columns, numbers)
    numbers.finish()
    yield columns, iter([block])


def _sheets(spec: Table, file: File) -> dict[str, Sequence[Row]]:
    with naming(file.name), open(file.path, "rb") as stream:
        if zipfile.is_zipfile(file.path):
            with zipfile.ZipFile(file.path) as archive:
                Allowance.in_memory().spend(sum(member.file_size for member in archive.infolist()), file.name)
        try:
            book = CalamineWorkbook.from_filelike(stream)
            names = [sheet.name for sheet in book.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]
            if spec.sheet and spec.sheet not in names:
                raise BatchmillError(f"sheet: {file.name} has no sheet {spec.sheet!r}; {choices(spec.sheet, names)}")
            wanted = [spec.sheet] if spec.sheet else names
            sheets = (book.get_sheet_by_name(name, load_merged_cells=False) for name in wanted)
            return {sheet.name: sheet.to_python(skip_empty_area=False, preserve_errors=True) for sheet in sheets}
        except CalamineError as error:
            raise ValueError(error) from None
