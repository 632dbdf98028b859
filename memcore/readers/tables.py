"""CSV as people save it: with any usual delimiter, any spelling of a header, a title above it, and empty rows."""

import csv
import io
import re
from collections import deque
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import islice
from typing import Any

from memcore.model.errors import InputError
from memcore.readers.context import Context
from memcore.readers.document import Node
from memcore.readers.sources import Source

DELIMITERS = ",;\t|"
ROWS_BEFORE_HEADER = 20
GUARD = "'"
NEEDS_GUARD = ("=", "+", "-", "@", "＝", "＋", "－", "＠", GUARD)
"""A spreadsheet takes a cell that starts so for a formula, unless the guard comes first."""
csv.field_size_limit(2**24)


Columns = Mapping[str, Collection[str]]
"""For each column that is wanted, its spellings, the best first."""


def write(columns: Sequence[str], rows: Iterable[Sequence[object]]) -> bytes:
    """With no text that could be a formula, and with the byte-order mark by which Excel knows UTF-8."""

    def guarded(cell: object) -> object:
        is_risky = isinstance(cell, str) and (cell.startswith(NEEDS_GUARD) or cell[:1].isspace())
        return f"{GUARD}{cell}" if is_risky else cell

    file = io.StringIO()
    csv.writer(file, quoting=csv.QUOTE_ALL).writerows(map(guarded, row) for row in (columns, *rows))
    return file.getvalue().encode("utf-8-sig")


def has_header(text: str, columns: Columns, needed: Collection[str]) -> bool:
    return _header(text, columns, needed) is not None


def rows(source: Source, context: Context, columns: Columns, needed: Collection[str]) -> Iterator[Node]:
    """Each row, by the names in `columns`. The header is the first row that has all that are `needed`."""
    text = source.text()
    if not (found := _header(text, columns, needed)):
        raise InputError(f"{source.name}: found no header with the columns {' and '.join(needed)}")
    delimiter, header, places = found
    is_spaced = all(name.startswith(" ") for name in header[1:])
    dialect: dict[str, Any] = {
        "delimiter": delimiter,
        "quoting": _quoting(text, delimiter),
        "skipinitialspace": is_spaced,
    }
    reader, line = csv.reader(io.StringIO(text, newline=""), strict=True, **dialect), 0
    header = [name.lstrip(" ") for name in header] if is_spaced else header
    try:
        for cells in reader:
            if cells == header:
                break
        for unused in (name for i, name in enumerate(header) if name.strip() and i not in places.values()):
            context.skip(f'The column "{unused[:40]}"', f"{source.name}, line {reader.line_num}")
        line = reader.line_num
        for cells in reader:
            values = {name: cells[i] for name, i in places.items() if i < len(cells)}
            node, line = Node(values, f"{source.name}, line {line + 1}", context=context), reader.line_num
            if any(cells[len(header) :]):
                raise node.error(f"the row has {len(cells)} cells, and the header {len(header)}. Are quotes missing?")
            if cells != header and any(cell.strip() for cell in cells):
                yield node
    except csv.Error as error:
        raise InputError(f"{source.name}, line {line + 1}: a quotation mark is out of place ({error})") from None


def _quoting(text: str, delimiter: str) -> int:
    """With tabs, quotation marks are often just text."""
    try:
        deque(
            csv.reader(io.StringIO(text, newline=""), delimiter=delimiter, strict=True) if delimiter == "\t" else (), 0
        )
    except csv.Error:
        return csv.QUOTE_NONE
    return csv.QUOTE_MINIMAL


def _header(text: str, columns: Columns, needed: Collection[str]) -> tuple[str, list[str], dict[str, int]] | None:
    found = []
    for delimiter in DELIMITERS:
        with suppress(csv.Error):
            for row in islice(csv.reader(io.StringIO(text, newline=""), delimiter=delimiter), ROWS_BEFORE_HEADER):
                headings = [re.sub(r"[\W_]+", "", heading.lower()) for heading in row]
                spelled = {name: [each.replace("_", "") for each in spellings] for name, spellings in columns.items()}
                places = {
                    name: next((headings.index(s) for s in spelled[name] if s in headings), -1) for name in columns
                }
                if all(places[name] >= 0 for name in needed):
                    found.append((delimiter, row, {name: i for name, i in places.items() if i >= 0}))
                    break
    return max(found, key=lambda each: len(each[2]), default=None)
