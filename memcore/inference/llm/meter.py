"""Counting tokens against the user's cap."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager

from memcore.model.errors import CapError


class Meter:
    """Near the cap, calls go one at a time, so that at most one reply can take the count past it."""

    def __init__(self, cap: int | None) -> None:
        self._cap = cap or float("inf")
        self._spent = self._reserved = 0
        self._changed = threading.Condition()

    @contextmanager
    def room_for(self, prompt: int, reply_limit: int) -> Iterator[None]:
        most = prompt + reply_limit
        with self._changed:
            self._changed.wait_for(lambda: not self._reserved or self._spent + self._reserved + most <= self._cap)
            if self._spent + prompt > self._cap:
                raise CapError(f"Stopped at the cap of {self._cap:,} tokens. What is done is kept, and can be resumed.")
            self._reserved += most
        try:
            yield
        finally:
            with self._changed:
                self._reserved -= most
                self._changed.notify_all()

    def spend(self, tokens: int) -> None:
        with self._changed:
            self._spent += tokens
