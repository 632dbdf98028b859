"""Tables as people save them, in CSV or a workbook: with a title above the header, and with empty rows."""

import io
import warnings
import zipfile
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from datetime import date, datetime, time
from itertools import islice

from memcore.formats import delimited
from memcore.formats.context import Context
from memcore.formats.document import Node
from memcore.formats.sources import Source, limit_size
from memcore.model.errors import InputError

ROWS_BEFORE_HEADER = 20
SHEET = "sheet"
"""The column that each row gains if several sheets are read."""
Fit = Callable[[Sequence[str]], int]
"""Scores how well a row would serve as the header. 0 means not at all."""


def has_header(source: Source, fit: Fit) -> bool:
    return any(fit(cells) for cells in _first_rows(source))


def is_table(source: Source, min_columns: int = 2) -> bool:
    """Text is a table only if it is named as CSV and its rows have equal widths, since any prose has some commas."""
    if source.is_workbook or not is_named_as_csv(source):
        return source.is_workbook
    widths: dict[str, set[int]] = defaultdict(set)
    for delimiter, cells in delimited.first_rows(source.opening, ROWS_BEFORE_HEADER):
        widths[delimiter] |= {len(cells)} - {0}
    if all(some == {1} for some in widths.values()):
        return min_columns == 1
    return any(len(some) == 1 and some != {1} for some in widths.values())


def is_named_as_csv(source: Source) -> bool:
    return source.name.lower().removesuffix(".gz").endswith((".csv", ".tsv"))


def columns(source: Source) -> list[str]:
    """Guesses the columns of a table that no reader knows: the cells of the first of its fullest rows."""
    rows = ([cell.strip() for cell in cells if cell.strip()] for cells in _first_rows(source))
    return max(rows, key=len, default=[])


def records(source: Source, context: Context, fit: Fit) -> Iterator[Node]:
    """The rows under the header, with its cells as their keys."""
    if source.is_workbook:
        yield from _sheet_records(source, context, fit)
        return
    text = source.text()
    delimiter, header = max(delimited.first_rows(text, ROWS_BEFORE_HEADER), key=lambda each: fit(each[1]))
    skips_spaces = all(name.startswith(" ") for name in header[1:])
    yield from _rows_under_header(delimited.rows(text, source.name, delimiter, skips_spaces=skips_spaces), context, fit)


def _first_rows(source: Source) -> Iterator[list[str]]:
    if source.is_workbook:
        return (cells for rows in _sheets(source, ROWS_BEFORE_HEADER).values() for cells in rows)
    return (cells for _, cells in delimited.first_rows(source.opening, ROWS_BEFORE_HEADER))


def _sheet_records(source: Source, context: Context, fit: Fit) -> Iterator[Node]:
    sheets = _sheets(source)
    wanted = [title for title, rows in sheets.items() if any(map(fit, islice(rows, ROWS_BEFORE_HEADER)))]
    for title, rows in sheets.items():
        place, width = f"{source.name}, sheet {title}", max(map(len, rows), default=0)
        if title not in wanted:
            context.skip("Sheets without the columns that are needed", place, any(map(any, rows)))
            continue
        placed = ((f"{place}, row {n}", cells + [""] * (width - len(cells))) for n, cells in enumerate(rows, 1))
        for record in _rows_under_header(placed, context, fit):
            yield record.holding(record.value | {SHEET: title}) if wanted[1:] else record


def _rows_under_header(rows: Iterable[tuple[str, list[str]]], context: Context, fit: Fit) -> Iterator[Node]:
    header: list[str] = []
    for place, cells in rows:
        if not any(cell.strip() for cell in cells) or cells == header:
            continue
        if not header and fit(cells):
            header, keys = cells, _keys(cells)
        elif not header:
            context.skip("Rows above the header", place)
        elif any(cells[len(header) :]):
            cause = f"the row has {len(cells)} cells, and the header {len(header)}. Are quotes missing?"
            raise Node(None, place).error(cause)
        else:
            named = zip(keys, header, cells, strict=False)
            yield Node({key: cell for key, heading, cell in named if heading or cell}, place, context=context)


def _keys(header: Sequence[str]) -> list[str]:
    """A column whose heading is blank or repeated is named by its number."""
    return [name if name.strip() and name not in header[:i] else f"column {i + 1}" for i, name in enumerate(header)]


def _sheets(source: Source, max_rows: int | None = None) -> dict[str, list[list[str]]]:
    """Returns each sheet's rows, by the sheet's title. A formula gives the value that was saved with it."""
    import openpyxl

    content = io.BytesIO(source.content())
    with zipfile.ZipFile(content) as archive:
        limit_size(sum(entry.file_size for entry in archive.infolist()), source.name)
    try:
        with warnings.catch_warnings(action="ignore"):  # about styles and extensions, which do not matter here
            found = {}
            for sheet in openpyxl.load_workbook(content, read_only=True, data_only=True).worksheets:
                sheet.reset_dimensions()  # some programs save wrong dimensions
                found[sheet.title] = [list(map(_cell_text, row)) for row in islice(sheet.values, max_rows)]
            return found
    except Exception as error:  # openpyxl has no base class for a damaged file
        raise InputError(f"{source.name}: the workbook is damaged ({str(error)[:100]})") from None


def _cell_text(value: object) -> str:
    from openpyxl.utils.escape import unescape

    match value:
        case None:
            return ""
        case datetime() if value.time() == time():  # Excel has no date without a time
            return value.date().isoformat()
        case date() | time():
            return value.isoformat()
        case _:
            return unescape(str(value))
