"""The result of a user's SQL query, and the default limits on one."""

from dataclasses import dataclass
from typing import Any

MAX_SECONDS, MAX_ROWS = 10, 10_000


@dataclass(frozen=True)
class Table:
    columns: list[str]
    rows: list[list[Any]]
    """Numbers, text, lists and dictionaries. Dates are text."""
    is_cut: bool
