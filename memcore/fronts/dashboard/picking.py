"""Encodes a set of a run's versions compactly enough for a URL: one bit per version, oldest first."""

import base64
import zlib
from collections.abc import Collection, Iterable

import numpy as np


def encode(picked: Collection[str], ids: Iterable[str]) -> str:
    bits = np.packbits(np.array([id in picked for id in ids], dtype=np.bool_)).tobytes()
    return base64.urlsafe_b64encode(zlib.compress(bits)).decode().rstrip("=")


def decode(code: str, ids: Collection[str]) -> set[str]:
    """A truncated code selects nothing."""
    try:
        bits = zlib.decompressobj().decompress(base64.urlsafe_b64decode(code + "=="), len(ids) // 8 + 1)
    except (ValueError, zlib.error):
        return set()
    return {id for id, bit in zip(ids, np.unpackbits(np.frombuffer(bits, np.uint8)), strict=False) if bit}
