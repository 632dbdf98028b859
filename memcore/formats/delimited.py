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
"""A spreadsheet takes a cell that starts so for a formula, unless the guard comes first."""
csv.field_size_limit(2**24)


def write(columns: Sequence[str], rows: Iterable[Sequence[object]]) -> bytes:
    """With no text that could be a formula, and with the byte-order mark by which Excel knows UTF-8."""

    def guarded(cell: object) -> object:
        is_risky = isinstance(cell, str) and (cell.startswith(NEEDS_GUARD) or cell[:1].isspace())
        return f"{GUARD}{cell}" if is_risky else cell

    file = io.StringIO()
    csv.writer(file, quoting=csv.QUOTE_ALL).writerows(map(guarded, row) for row in (columns, *rows))
    return file.getvalue().encode("utf-8-sig")


def first_rows(text: str, count: int) -> Iterator[tuple[str, list[str]]]:
    """As each delimiter would split them, with that delimiter."""
    for delimiter in DELIMITERS:
        with suppress(csv.Error):
            for row in islice(csv.reader(io.StringIO(text, newline=""), delimiter=delimiter), count):
                yield delimiter, row


def rows(text: str, name: str, delimiter: str, *, is_spaced: bool) -> Iterator[tuple[str, list[str]]]:
    """Each with its place. If it `is_spaced`, a space after a delimiter is no part of the cell."""
    dialect: dict[str, Any] = {"delimiter": delimiter, "quoting": _quoting(text, delimiter)}
    reader, line = csv.reader(io.StringIO(text, newline=""), strict=True, skipinitialspace=is_spaced, **dialect), 0
    try:
        for cells in reader:
            yield f"{name}, line {line + 1}", cells
            line = reader.line_num
    except csv.Error as error:
        raise InputError(f"{name}, line {line + 1}: a quotation mark is out of place ({error})") from None


def _quoting(text: str, delimiter: str) -> int:
    """With tabs, quotation marks are often just text."""
    try:
        deque(
            csv.reader(io.StringIO(text, newline=""), delimiter=delimiter, strict=True) if delimiter == "\t" else (), 0
        )
    except csv.Error:
        return csv.QUOTE_NONE
    return csv.QUOTE_MINIMAL
