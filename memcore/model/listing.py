"""Which runs a list shows, and in what order."""

from typing import Literal, get_args

from memcore.model.record import Record

Column = Literal[
    "added",
    "name",
    "project",
    "messages",
    "questions",
    "memories",
    "merged",
    "updated",
    "dropped",
    "findings",
    "compression",
]
COLUMNS: tuple[Column, ...] = get_args(Column)


class Listing(Record):
    project: str | None = None
    words: str = ""
    column: Column = "added"
    is_reversed: bool = False
    """Names go from A to Z, and all else from the highest down, unless this is set."""

    @property
    def is_by_name(self) -> bool:
        return self.column in ("name", "project")

    @property
    def is_descending(self) -> bool:
        return self.is_by_name == self.is_reversed
