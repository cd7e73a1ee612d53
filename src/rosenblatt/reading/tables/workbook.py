"""A sheet of a workbook, as text."""

from collections.abc import Collection, Iterator

import numpy as np
import polars as pl

from rosenblatt.errors import RosenblattError, listing
from rosenblatt.notes import Notes
from rosenblatt.reading.files import Input
from rosenblatt.reading.options import ReadOptions
from rosenblatt.reading.tables.cells import name_key
from rosenblatt.reading.tables.heading import ROWS_SEEN, Expected, find_heading
from rosenblatt.reading.tables.table import Rows, Sheet, numbered


class Workbook(Sheet):
    def __init__(self, file: Input, options: ReadOptions, expected: Expected, notes: Notes) -> None:
        name, cells = _sheet_cells(file, options.sheet, notes)
        filled = cells.select(pl.any_horizontal(pl.all().str.strip_chars() != "")).to_series()
        places = filled.arg_true().to_numpy()
        first = [[(cell or "").strip() for cell in row] for row in cells[places[:ROWS_SEEN]].rows()]
        lines = (places[:ROWS_SEEN] + 1).tolist()
        heading = find_heading(first, lines, options.header, expected, f"{file.name}, row", notes)
        body = places[heading.rows :]
        start, end = (int(body[0]), int(body[-1]) + 1) if len(body) else (0, 0)
        if any(column.has_nulls() for column in cells[start:end]):
            cells = _unmerged(cells, start, file, name)
        self._rows = Rows(numbered(cells[start:end]), np.arange(start, end) + 1)
        super().__init__(file.name, heading.names, cells.width, notes)

    def read_all(self, floats: Collection[int], sampling: bool) -> Iterator[Rows]:
        self.fraction_read = 1.0
        yield self._rows


def _sheet_cells(file: Input, wanted: str | None, notes: Notes) -> tuple[str, pl.DataFrame]:
    """The chosen sheet, or else the first visible one that holds a table, as text."""
    import fastexcel

    try:
        with file.seekable() as stream:
            book = fastexcel.read_excel(stream.read())
        names = book.sheet_names
        choices = names if wanted is None else [_sheet_named(str(wanted), names, file)]
        tables = {}
        for name in choices:
            sheet = book.load_sheet(name, header_row=None, skip_rows=0, dtypes="string")
            if sheet.height and sheet.width and (wanted or sheet.visible == "visible"):
                tables[name] = sheet.to_polars()
                if sheet.height > 2 and sheet.width > 1:  # more than a cover or a note
                    tables = {name: tables[name]}
                    break
    except (fastexcel.FastExcelError, pl.exceptions.PolarsError) as error:
        raise file.unreadable("a workbook", error) from error
    if not tables:
        raise RosenblattError(f"{file.name} is empty. Give a sheet with rows of data.")
    name, cells = next(iter(tables.items()))
    if wanted is None and len(names) > 1:
        notes.remark(f"{file.name}: sheet {name!r} is read, of {listing(names)}. See --sheet.")
    return name, cells


def _unmerged(cells: pl.DataFrame, first_row: int, file: Input, name: str) -> pl.DataFrame:
    """Give a cell that is merged down the rows to each of them. fastexcel cannot see merges."""
    from python_calamine import CalamineError, CalamineWorkbook, MergedCellsNotSupported

    try:
        with file.seekable() as stream:
            book = CalamineWorkbook.from_filelike(stream)
            sheet = book.get_sheet_by_name(name, load_merged_cells=True)
    except MergedCellsNotSupported:  # OpenDocument
        return cells
    except CalamineError as error:
        raise file.unreadable("a workbook", error) from error
    margin, sources = (sheet.start or (0, 0))[1], dict[int, np.ndarray]()
    for (top, left), (bottom, _) in sheet.merged_cell_ranges or ():
        if first_row <= top < bottom and 0 <= left - margin < cells.width:
            if left - margin not in sources:
                sources[left - margin] = np.arange(len(cells))
            sources[left - margin][top : bottom + 1] = top
    return cells.with_columns(cells.to_series(column)[rows] for column, rows in sources.items())


def _sheet_named(wanted: str, names: list[str], file: Input) -> str:
    choices = {str(number): name for number, name in enumerate(names, 1)}
    choices |= {name_key(name): name for name in names}
    if name_key(wanted) not in choices:
        raise RosenblattError(f"{file.name} has no sheet {wanted!r}. It has {listing(names)}.")
    return choices[name_key(wanted)]
