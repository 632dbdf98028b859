"""The filters on units that Memory and Annotate share."""

import base64
import zlib
from collections.abc import Collection, Iterable
from dataclasses import dataclass

import numpy as np

from memcore.model.units import Brief
from memcore.services.traces import TraceView


@dataclass(frozen=True)
class UnitFilter:
    status: str = "all"
    """A unit's status, "flagged" or "all"."""
    person: str | None = None
    picked: str | None = None
    """Versions from a lasso on the map, encoded."""

    def apply(self, trace: TraceView, step: int, versions: Collection[str], flagged: Collection[str]) -> list[Brief]:
        """`versions` are the ids of all that were made by `step`, oldest first."""
        picked = versions if self.picked is None else decode_picked(self.picked, versions)
        return [
            unit
            for unit in trace.briefs(step, self.person)
            if unit.id in picked
            and (self.status in ("all", unit.status) or (self.status == "flagged" and unit.id in flagged))
        ]


def encode_picked(picked: Collection[str], ids: Iterable[str]) -> str:
    """Encodes a set of a run's versions compactly enough for a URL: one bit per version, oldest first."""
    bits = np.packbits(np.array([id in picked for id in ids], dtype=np.bool_)).tobytes()
    return base64.urlsafe_b64encode(zlib.compress(bits)).decode().rstrip("=")


def decode_picked(code: str, ids: Collection[str]) -> set[str]:
    """A truncated code selects nothing."""
    try:
        bits = zlib.decompressobj().decompress(base64.urlsafe_b64decode(code + "=="), len(ids) // 8 + 1)
    except (ValueError, zlib.error):
        return set()
    return {id for id, bit in zip(ids, np.unpackbits(np.frombuffer(bits, np.uint8)), strict=False) if bit}
