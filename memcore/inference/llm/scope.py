"""Which steps the work in hand is for, so that an engine's calls and failures land there, on whatever thread."""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from typing import TypeVar

from memcore.model.events import Failed

Item = TypeVar("Item")
Result = TypeVar("Result")


@dataclass(frozen=True)
class Scope:
    first: int
    last: int
    failures: list[Failed] = field(default_factory=list)


_current: ContextVar[Scope] = ContextVar("scope")


@contextmanager
def at(first: int, last: int | None = None) -> Iterator[Scope]:
    token = _current.set(scope := Scope(first, last or first))
    try:
        yield scope
    finally:
        _current.reset(token)


def current() -> Scope:
    return _current.get(Scope(0, 0))


def concurrently(work: Callable[[Item], Result], items: Sequence[Item], limit: int) -> Iterator[Result]:
    """In order. If one raises, those before it have been handed over, and those not yet begun never are."""
    with ThreadPoolExecutor(limit, thread_name_prefix="memlens-call") as pool:
        yield from pool.map(work, items)
