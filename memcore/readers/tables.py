"""CSV as people save it: with any usual delimiter, any spelling of a header, a title above it, and empty rows."""

import csv
import io
import re
from collections.abc import Collection, Iterator
from itertools import islice

from memcore.model.errors import InputError
from memcore.readers.document import Node

DELIMITERS = ",;\t|"
ROWS_BEFORE_HEADER = 20
csv.field_size_limit(2**24)


def rows(text: str, name: str, columns: Collection[str]) -> Iterator[Node]:
    """Each row, by its column's name in lower case. The header is the first row that has all of `columns`."""
    for delimiter in DELIMITERS:
        reader = csv.reader(io.StringIO(text, newline=""), delimiter=delimiter)
        try:
            headers = (list(map(_column, row)) for row in islice(reader, ROWS_BEFORE_HEADER))
            if not (header := next((row for row in headers if set(columns) <= set(row)), None)):
                continue
            line = reader.line_num
            for cells in reader:
                node, line = Node(dict(zip(header, cells, strict=False)), f"{name}, line {line + 1}"), reader.line_num
                if any(cells[len(header) :]):
                    raise node.error(f"the row has {len(cells)} cells, and the header {len(header)}")
                if any(cell.strip() for cell in cells):
                    yield node
        except csv.Error as error:
            raise InputError(f"{name}, line {reader.line_num}: {error}") from None
        return
    raise InputError(f"{name}: found no header with the columns {' and '.join(sorted(columns))}")


def _column(heading: str) -> str:
    return re.sub(r"\W+", "_", heading.strip().lower()).strip("_")
