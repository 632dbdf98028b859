"""The cells of an Excel workbook, as text."""

import io
import warnings
import zipfile
from datetime import date, datetime, time
from itertools import islice

from memcore.formats.sources import Source, limit_size
from memcore.model.errors import InputError


def sheets(source: Source, max_rows: int | None = None) -> dict[str, list[list[str]]]:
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
                found[sheet.title] = [list(map(_text, row)) for row in islice(sheet.values, max_rows)]
            return found
    except Exception as error:  # openpyxl has no base class for a damaged file
        raise InputError(f"{source.name}: the workbook is damaged ({str(error)[:100]})") from None


def _text(value: object) -> str:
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
