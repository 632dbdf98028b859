"""What the reader of some files has been told, and what it has to report."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field, replace
from datetime import datetime
from typing import TypeVar

from memcore.model.errors import AmbiguousDateError, InputError

Result = TypeVar("Result")


@dataclass
class Context:
    day_first: bool | None = None
    skips_faulty: bool = False
    """Whether a conversation that cannot be read is reported and left out, instead of stopping the whole file."""
    is_preview: bool = False
    """Whether to keep only the start of each message, so that a large export takes little memory."""
    _skipped: dict[str, tuple[int, str]] = field(default_factory=dict, init=False)
    _last_time: datetime = field(default=datetime.min, init=False)
    _is_in_order: bool = field(default=True, init=False)

    def skip(self, what: str, place: str, count: int = 1) -> None:
        """`what` is a plural, such as "attachments"."""
        so_far, first = self._skipped.get(what, (0, place))
        if count:
            self._skipped[what] = so_far + count, first

    @property
    def skipped(self) -> tuple[str, ...]:
        return tuple(
            f"{what}: {count:,}, {'at' if count == 1 else 'the first at'} {place}"
            for what, (count, place) in self._skipped.items()
        )

    def saw(self, time: datetime) -> None:
        day = datetime(time.year, time.month, time.day)
        self._is_in_order &= self._last_time <= day
        self._last_time = day

    def run(self, read: Callable[["Context"], Result]) -> Result:
        """If a date could be two days, the other dates may settle it: by being impossible, or out of order."""
        try:
            return read(self)
        except AmbiguousDateError:
            possible = []
            for day_first in (True, False):
                with suppress(InputError):
                    possible.append((read(context := replace(self, day_first=day_first)), context._is_in_order))
            likely = possible if len(possible) == 1 else [each for each in possible if each[1]]
            if len(likely) != 1:
                raise
            return likely[0][0]
