"""Which steps a thread is working on, so that its calls to a model are recorded under those steps."""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from contextvars import ContextVar
from typing import TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")


_steps = ContextVar("steps", default=(0, 0))


@contextmanager
def at(first: int, last: int | None = None) -> Iterator[None]:
    token = _steps.set((first, last or first))
    try:
        yield
    finally:
        _steps.reset(token)


def steps() -> tuple[int, int]:
    """The first and the last."""
    return _steps.get()


def concurrently(work: Callable[[Item], Result], items: Sequence[Item], limit: int) -> Iterator[Result]:
    """In order. If one raises, those before it have been handed over, and those not yet begun never are."""
    with ThreadPoolExecutor(limit, thread_name_prefix="memlens-call") as pool:
        yield from pool.map(work, items)
