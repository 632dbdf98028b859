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
    """The first and last step that this thread is working on."""
    return _steps.get()


def concurrently(work: Callable[[Item], Result], items: Sequence[Item], limit: int) -> Iterator[Result]:
    """Yields results in order. If an item raises, earlier results have been yielded and unstarted items never run."""
    with ThreadPoolExecutor(limit, thread_name_prefix="memlens-call") as pool:
        yield from pool.map(work, items)
