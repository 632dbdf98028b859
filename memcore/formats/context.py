"""The options for reading some files, and the notes that readers collect for the preview."""

from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from datetime import datetime
from typing import Protocol, TypeVar

from memcore.model.errors import AmbiguousDateError, InputError
from memcore.model.projects import DEFAULT_PROJECT

MAX_LISTED_NAMES = 30
Result = TypeVar("Result")


def listed(names: Iterable[str]) -> str:
    every = [name[:40] for name in names]
    shown, hidden = ", ".join(every[:MAX_LISTED_NAMES]), len(every) - MAX_LISTED_NAMES
    return f"{shown} and {hidden:,} more" if hidden > 0 else shown


class KnownUsers(Protocol):
    """The stored users of a system. An event that names no user may be about a memory from an earlier log."""

    def names(self, system: str) -> Iterable[str]: ...

    def holders(self, system: str, field: str, value: str) -> Mapping[str, bool]:
        """The users who have had a memory with this "id" or "text", and whether each still does."""


@dataclass
class Context:
    day_first: bool | None = None
    skips_faulty: bool = False
    """Whether a conversation that cannot be read is reported and left out, instead of stopping the whole file."""
    is_preview: bool = False
    """Whether to keep only the start of each message, so that a large export takes little memory."""
    known_users: KnownUsers | None = None
    project: str = DEFAULT_PROJECT
    """The project that the files go into."""
    _skipped: dict[str, tuple[int, str]] = field(default_factory=dict, init=False)
    _is_field_used: dict[str, bool] = field(default_factory=dict, init=False)
    """For each field that has had a value, whether any reader used it."""
    _notes: dict[str, None] = field(default_factory=dict, init=False)
    _last_time: datetime = field(default=datetime.min, init=False)
    _is_in_order: bool = field(default=True, init=False)

    def skip(self, what: str, place: str, count: int = 1) -> None:
        """Records that something was left out. `what` is a plural, such as "Attachments"."""
        so_far, first = self._skipped.get(what, (0, place))
        if count:
            self._skipped[what] = so_far + count, first

    def saw_fields(self, fields: Mapping[str, object], used: Iterable[str]) -> None:
        """Records which fields a reader used, so that the preview can list the others."""
        if not fields.keys() <= self._is_field_used.keys():
            self._is_field_used |= {name: self._is_field_used.get(name, False) for name in fields if fields[name]}
        self._is_field_used |= dict.fromkeys(used, True)

    def note(self, warning: str) -> None:
        self._notes[warning] = None

    @property
    def skipped(self) -> tuple[str, ...]:
        counted = [
            f"{what}: {count:,}, {'at' if count == 1 else 'the first at'} {place}"
            for what, (count, place) in self._skipped.items()
        ]
        unused = listed(name for name, is_used in self._is_field_used.items() if not is_used)
        return (*counted, f"Fields that are not used: {unused}") if unused else tuple(counted)

    @property
    def notes(self) -> tuple[str, ...]:
        return tuple(self._notes)

    def saw_time(self, time: datetime) -> None:
        day = datetime(time.year, time.month, time.day)
        self._is_in_order &= self._last_time <= day
        self._last_time = day

    def run(self, read: Callable[["Context"], Result]) -> Result:
        """Calls `read`. If a date such as 03/04 is ambiguous, tries both day first and month first.

        It keeps the only reading in which all dates are valid or, failing that, the only one in which they are in
        order.
        """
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
