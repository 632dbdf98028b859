"""CSV as people save it: with any usual delimiter, and with quotation marks that may be just text."""

import csv
import io
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import islice
from typing import Any

from memcore.model.errors import InputError

DELIMITERS = ",;\t|"
GUARD = "'"
NEEDS_GUARD = ("=", "+", "-", "@", "＝", "＋", "－", "＠", GUARD)
"""A spreadsheet treats a cell that starts with one of these as a formula, unless GUARD comes first."""
csv.field_size_limit(2**24)


def write(columns: Sequence[str], rows: Iterable[Sequence[object]]) -> bytes:
    """Writes CSV in which no cell can be taken for a formula, with the byte-order mark that Excel needs for UTF-8."""

    def guarded(cell: object) -> object:
        is_risky = isinstance(cell, str) and (cell.startswith(NEEDS_GUARD) or cell[:1].isspace())
        return f"{GUARD}{cell}" if is_risky else cell

    file = io.StringIO()
    csv.writer(file, quoting=csv.QUOTE_ALL).writerows(map(guarded, row) for row in (columns, *rows))
    return file.getvalue().encode("utf-8-sig")


def first_rows(text: str, count: int) -> Iterator[tuple[str, list[str]]]:
    """Yields (delimiter, row) for the first `count` rows, as each possible delimiter would split them."""
    for delimiter in DELIMITERS:
        with suppress(csv.Error):
            for row in islice(csv.reader(io.StringIO(text, newline=""), delimiter=delimiter), count):
                yield delimiter, row


def rows(text: str, name: str, delimiter: str, *, skips_spaces: bool) -> Iterator[tuple[str, list[str]]]:
    """Yields (place, cells) for each row. With `skips_spaces`, spaces after a delimiter are dropped."""
    dialect: dict[str, Any] = {"delimiter": delimiter, "quoting": _quoting(text, delimiter)}
    reader, line = csv.reader(io.StringIO(text, newline=""), strict=True, skipinitialspace=skips_spaces, **dialect), 0
    try:
        for cells in reader:
            yield f"{name}, line {line + 1}", cells
            line = reader.line_num
    except csv.Error as error:
        raise InputError(f"{name}, line {line + 1}: a quotation mark is out of place ({error})") from None


def _quoting(text: str, delimiter: str) -> int:
    """In tab-separated files, quotation marks are often just text."""
    try:
        if delimiter == "\t":
            deque(csv.reader(io.StringIO(text, newline=""), delimiter=delimiter, strict=True), maxlen=0)
    except csv.Error:
        return csv.QUOTE_NONE
    return csv.QUOTE_MINIMAL
