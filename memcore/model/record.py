"""The base of every record."""

import hashlib

from pydantic import BaseModel, ConfigDict


class Record(BaseModel):
    """An immutable value that refuses unknown fields."""

    model_config = ConfigDict(frozen=True, extra="forbid")


def digest(*parts: str) -> str:
    """A short id that depends on `parts` alone."""
    return hashlib.sha256("\0".join(parts).encode()).hexdigest()[:12]
