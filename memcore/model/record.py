"""The base of every record."""

import hashlib
from functools import cache

from pydantic import BaseModel, ConfigDict


class Record(BaseModel):
    """An immutable value that refuses unknown fields."""

    model_config = ConfigDict(frozen=True, extra="forbid")


class CompactRecord(Record):
    """A record of which one file may hold a million. Pydantic's set of the given fields is half of a record's size."""

    def model_post_init(self, _: object) -> None:
        object.__setattr__(self, "__pydantic_fields_set__", _shared_set(frozenset(self.model_fields_set)))


@cache
def _shared_set(fields: frozenset[str]) -> set[str]:
    return set(fields)


def digest(*parts: str) -> str:
    """A short id that depends on `parts` alone."""
    return hashlib.sha256("\0".join(parts).encode()).hexdigest()[:12]
